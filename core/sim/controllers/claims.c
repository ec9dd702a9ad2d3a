#include "core/sim/controllers/claims.h"

#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/scheduler/devices.h"

static void end_reservation(json_t *claim, const struct pod *pod)
{
    json_t *consumers = doc_at(claim, "status.reservedFor");
    bool was_reserved = false;

    for (size_t i = json_array_size(consumers); i-- > 0;)
        if (streq(doc_text(json_array_get(consumers, i), "name"), pod->object.id.name))
            was_reserved = json_array_remove(consumers, i) == 0;
    if (was_reserved && json_array_size(consumers) == 0)
        doc_set(claim, "status", json_object());
}

void cluster_release_claims(struct cluster *fork, const struct pod *pod)
{
    struct arena scratch = { 0 };

    vec_each(entry, &pod->rules->device_claims) {
        const struct object *claim = claim_of_pod(fork, pod, entry);
        json_t *doc;

        if (claim && *entry->template) {
            cluster_remove(fork, claim->id);
        } else if (claim) {
            end_reservation(doc = doc_copy(&scratch, claim->doc), pod);
            cluster_put(fork, object_new(claim->id.kind, doc, true));
        }
    }
    arena_release(&scratch);
}

/* Past the end if it is not there. */
static size_t position_in(json_t *items, struct target target)
{
    doc_each(doc, items)
        if (target_equal(target_of_doc(doc), target))
            return doc_index;
    return json_array_size(items);
}

void items_release_claims(json_t *items, const struct cluster *cluster, const struct pod *pod)
{
    vec_each(entry, &pod->rules->device_claims) {
        const struct object *claim = claim_of_pod(cluster, pod, entry);
        size_t at = claim ? position_in(items, claim->id) : json_array_size(items);

        if (*entry->template) {
            json_array_remove(items, at);
        } else {
            end_reservation(json_array_get(items, at), pod);
            doc_set(json_array_get(items, at), "metadata.resourceVersion", NULL);
        }
    }
}

static json_t *allocation_json(const struct allocation *allocation)
{
    json_t *doc = json_object();

    vec_each(grant, &allocation->grants)
        json_array_append_new(doc_array(doc, "devices.results"),
                              json_pack("{ss ss ss ss so*}", "request", grant->request, "driver",
                                        grant->driver, "pool", grant->pool, "device", grant->device,
                                        "adminAccess", grant->admin_access ? json_true() : NULL));
    if (allocation->node)
        doc_set(doc, "nodeSelector",
                json_pack("{s[{s[{ss ss s[s]}]}]}", "nodeSelectorTerms", "matchFields", "key",
                          "metadata.name", "operator", "In", "values", allocation->node));
    return doc;
}

static json_t *new_claim(const struct pod *pod, const char *name, const struct claim_spec *spec)
{
    const struct target *id = &pod->object.id;

    return json_pack(
        "{ss ss s{so ss s[{ss ss ss ss sb}]} s{so?}}", "apiVersion", "resource.k8s.io/v1", "kind",
        "ResourceClaim", "metadata", "name", json_sprintf("%s-%s", id->name, name), "namespace",
        id->namespace, "ownerReferences", "apiVersion", "v1", "kind", "Pod", "name", id->name,
        "uid", pod->object.uid, "controller", true, "spec", "devices", json_deep_copy(spec->doc));
}

void items_allocate_claims(json_t *items, const struct sim *sim, const struct sim_node *node,
                           const struct pod *pod, json_t *doc)
{
    const struct claim_binding *binding = sim_claims_of(sim, node, pod);

    if (!binding || binding->claims.count != pod->rules->device_claims.count)
        return;
    vec_each(entry, &pod->rules->device_claims) {
        const struct claim *claim = binding->claims.items[entry - pod->rules->device_claims.items];
        const struct object *stored = claim_of_pod(sim->cluster, pod, entry);
        json_t *made = stored ? json_array_get(items, position_in(items, stored->id)) : NULL;

        if (!made)
            json_array_append_new(items, made = new_claim(pod, entry->name, claim->spec));
        doc_set(made, "metadata.resourceVersion", NULL);
        if (claim->allocation && !doc_at(made, "status.allocation"))
            doc_set(made, "status.allocation", allocation_json(claim->allocation));
        json_array_append_new(doc_array(made, "status.reservedFor"),
                              json_pack("{ss ss ss}", "resource", "pods", "name",
                                        pod->object.id.name, "uid", pod->object.uid));
        if (*entry->template)
            json_array_append_new(doc_array(doc, "status.resourceClaimStatuses"),
                                  json_pack("{ss ss}", "name", entry->name, "resourceClaimName",
                                            doc_text(made, "metadata.name")));
    }
}
