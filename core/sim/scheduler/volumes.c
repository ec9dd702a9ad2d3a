/* What a pod's volume claims ask of a node. */
#include "core/sim/scheduler/cycle_state.h"

#include "core/base/quantity.h"

bool volumes_are_known(const struct cluster *cluster)
{
    /* Most dumps leave claims out, which does not mean that they are missing. */
    return cluster_knows(cluster, KINDS_STORAGE) &&
           (!cluster->recorded || cluster_count(cluster, KIND_VOLUME_CLAIM) > 0);
}

static term_list volume_terms(struct arena *arena, const struct object *volume)
{
    return terms_decode(arena, doc_at(volume->doc, "spec.nodeAffinity.required"));
}

static int64_t storage_at(const struct object *object, const char *path)
{
    int64_t bytes = 0;

    return quantity_from_json(doc_at(object->doc, path), QUANTITY_WHOLE, &bytes) ? bytes : 0;
}

static bool could_bind(struct arena *arena, const struct object *volume, const struct object *claim)
{
    const json_t *reference = doc_at(volume->doc, "spec.claimRef");
    const json_t *wanted = doc_at(claim->doc, "spec.selector");
    struct selector selector = selector_decode(arena, wanted);
    string_list offered = doc_strings(arena, volume->doc, "spec.accessModes");
    string_list modes = doc_strings(arena, claim->doc, "spec.accessModes");

    vec_each(mode, &modes)
        if (!strings_contain(&offered, *mode))
            return false;
    return (!reference || (streq(doc_text(reference, "name"), claim->id.name) &&
                           streq(doc_text(reference, "namespace"), claim->id.namespace))) &&
           (!wanted || selector_matches(&selector, volume)) &&
           streq(doc_text(volume->doc, "spec.storageClassName"),
                 doc_text(claim->doc, "spec.storageClassName")) &&
           storage_at(volume, "spec.capacity.storage") >=
               storage_at(claim, "spec.resources.requests.storage");
}

/* A claim that waits for its first pod goes where a volume is free, or can be made. */
static void need_first_binding(struct cycle_state *state, struct volume_need *need,
                               const struct object *claim, const struct object *class)
{
    struct arena *arena = state->arena;
    bool provisions = !streq(doc_text(class->doc, "provisioner"), "kubernetes.io/no-provisioner");
    json_t *topologies = provisions ? doc_at(class->doc, "allowedTopologies") : NULL;

    need->reason = "node(s) didn't find available persistent volumes to bind";
    if (provisions && json_array_size(topologies) == 0)
        return;
    doc_each(term, topologies)
        vec_push(arena, &need->terms, term_decode(arena, term));
    cluster_each(volume, state->sim->cluster, KIND_VOLUME) {
        term_list terms;

        if (!could_bind(arena, volume, claim))
            continue;
        terms = volume_terms(arena, volume);
        if (terms.count == 0)
            vec_add(arena, &need->terms);
        vec_each(term, &terms)
            vec_push(arena, &need->terms, *term);
    }
    need->fails_everywhere = need->terms.count == 0;
}

static void need_volume(struct cycle_state *state, struct volume_need *need, const char *name)
{
    const struct cluster *cluster = state->sim->cluster;
    const struct object *volume = cluster_find(cluster, KIND_VOLUME, "", name);

    need->fails_everywhere = !volume && !cluster->recorded;
    need->reason =
        volume ? "node(s) didn't match PersistentVolume's node affinity"
               : "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)";
    if (volume)
        need->terms = volume_terms(state->arena, volume);
}

/* False if the claim stops the scheduler before it looks at any node. */
static bool prefilter_claim(struct cycle_state *state, struct volume_need *need)
{
    const struct cluster *cluster = state->sim->cluster;
    const struct object *claim =
        cluster_find(cluster, KIND_VOLUME_CLAIM, state->pod->object.id.namespace, need->claim);
    const struct object *class;

    if (!claim || claim->terminating) {
        need->reason = arena_printf(state->arena, "persistentvolumeclaim \"%s\" %s", need->claim,
                                    claim ? "is being deleted" : "not found");
        return false;
    }
    if (*doc_text(claim->doc, "spec.volumeName") &&
        !streq(doc_text(claim->doc, "status.phase"), "Pending")) {
        need_volume(state, need, doc_text(claim->doc, "spec.volumeName"));
        return true;
    }
    class = cluster_find(cluster, KIND_STORAGE_CLASS, "",
                         doc_text(claim->doc, "spec.storageClassName"));
    need->reason = "pod has unbound immediate PersistentVolumeClaims";
    if (!class || !streq(doc_text(class->doc, "volumeBindingMode"), "WaitForFirstConsumer"))
        return false;
    need_first_binding(state, need, claim, class);
    return true;
}

void volumes_prefilter(struct cycle_state *state)
{
    const string_list *claims = &state->pod->rules->volume_claims;

    if (claims->count == 0 || !volumes_are_known(state->sim->cluster))
        return;
    vec_each(claim, claims) {
        struct volume_need *need = vec_add(state->arena, &state->volumes);

        need->claim = *claim;
        if (!prefilter_claim(state, need)) {
            state->unusable = need;
            return;
        }
    }
}
