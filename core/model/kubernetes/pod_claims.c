#include "core/model/kubernetes/pod_claims.h"

#include "core/base/map.h"
#include "core/model/gpu/vendor.h"

/* A pod's status may not name it yet. */
static const struct object *owned_claim(const struct cluster *cluster, const struct pod *pod,
                                        const struct pod_claim *entry)
{
    const struct target *id = &pod->object.id;
    struct object_span all = cluster_span(cluster, KIND_RESOURCE_CLAIM);

    for (size_t i = cluster_position(cluster, KIND_RESOURCE_CLAIM, id->namespace, id->name);
         i < all.count && streq(all.items[i]->id.namespace, id->namespace) &&
         starts_with(all.items[i]->id.name, id->name);
         i++) {
        const struct object *claim = all.items[i];

        if (streq(claim->owner.kind, "Pod") && streq(claim->owner.name, id->name) &&
            streq(claim->owner.uid, pod->object.uid) &&
            streq(doc_text(claim->doc, ANNOTATION("resource.kubernetes.io/pod-claim-name")),
                  entry->name))
            return claim;
    }
    return NULL;
}

const struct object *claim_of_pod(const struct cluster *cluster, const struct pod *pod,
                                  const struct pod_claim *entry)
{
    if (*entry->claim)
        return cluster_find(cluster, KIND_RESOURCE_CLAIM, pod->object.id.namespace, entry->claim);
    return *pod->object.uid ? owned_claim(cluster, pod, entry) : NULL;
}

const struct pod *reserving_pod(const struct cluster *cluster, const struct object *claim,
                                const json_t *consumer)
{
    if (!streq(text_or(doc_text(consumer, "resource"), "pods"), "pods"))
        return NULL;
    return as_pod(cluster_find(cluster, KIND_POD, claim->id.namespace, doc_text(consumer, "name")));
}

bool claims_accelerator(const json_t *result)
{
    return !doc_flag(result, "adminAccess", false) &&
           drives_accelerators(doc_text(result, "driver"));
}

bool pod_wants_accelerators(struct arena *arena, const struct pod *pod)
{
    return pod_has_claims(pod) || accelerators_among(arena, &pod->requests).count > 0;
}

const char *requests_text(struct arena *arena, const struct pod *pod)
{
    string_list parts = { 0 };

    if (pod->requests.count > 0 || !pod_has_claims(pod))
        vec_push(arena, &parts, resources_text(arena, &pod->requests));
    vec_each(entry, &pod->rules->device_claims)
        vec_push(arena, &parts, arena_printf(arena, "claim %s", entry->name));
    return strings_join(arena, &parts, ", ");
}

static void add_claimed(struct arena *arena, const struct cluster *cluster, const struct pod *pod,
                        struct string_set *counted, resource_list *all)
{
    vec_each(entry, &pod->rules->device_claims) {
        const struct object *claim = claim_of_pod(cluster, pod, entry);

        if (!claim || !set_add(arena, counted, target_path(arena, claim->id)))
            continue;
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results")) {
            const char *driver = doc_text(result, "driver");

            if (claims_accelerator(result))
                resources_set(arena, all, driver, resources_get(all, driver) + 1);
        }
    }
}

resource_list pod_accelerators(struct arena *arena, const struct cluster *cluster,
                               const struct pod *pod)
{
    resource_list all = accelerators_among(arena, &pod->requests);

    add_claimed(arena, cluster, pod, &(struct string_set){ 0 }, &all);
    return all;
}

resource_list pods_accelerators(struct arena *arena, const struct cluster *cluster,
                                const pod_list *pods)
{
    struct string_set counted = { 0 };
    resource_list all = { 0 };

    vec_each(pod, pods) {
        resource_list requested = accelerators_among(arena, &(*pod)->requests);

        if (pod_is_finished(*pod))
            continue;
        resources_add(arena, &all, &requested, 1);
        add_claimed(arena, cluster, *pod, &counted, &all);
    }
    return all;
}
