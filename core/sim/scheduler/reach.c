#include "core/sim/scheduler/reach.h"

#include "core/model/kubernetes/machine_set.h"
#include "core/sim/admission/admission.h"

json_t *profile_pod(struct arena *arena, const struct profile *profile, int64_t count)
{
    resource_list amounts = resources_copy(arena, &profile->requests);
    json_t *pod =
        arena_json(arena, json_pack("{ss ss s{so} s{s[{ss}]}}", "apiVersion", "v1", "kind", "Pod",
                                    "metadata", "name", doc_string(profile->object->id.name),
                                    "spec", "containers", "name", "main"));

    vec_each(request, &amounts)
        if (count > 0 && strings_contain(&profile->accelerators, request->name))
            request->amount = count;
    doc_set(pod, "spec.containers[0].resources.requests", resources_encode(arena, &amounts));
    doc_set(pod, "spec.containers[0].resources.limits", resources_encode(arena, &amounts));
    doc_set(pod, "spec.tolerations", json_deep_copy(profile_stored_tolerations(profile)));
    labels_store(arena, &profile->node_selector, pod, "spec.nodeSelector");
    return pod;
}

static bool offers_all(const struct node *node, const string_list *identifiers)
{
    vec_each(identifier, identifiers)
        if (!node_offers(node, *identifier))
            return false;
    return true;
}

static void add_node(struct arena *arena, struct reach *reach, const struct profile *profile,
                     const struct node *node)
{
    struct reach_node entry = { node };

    if (!offers_all(node, &profile->accelerators))
        return;
    entry.idle = sim_filter_idle(arena, node, reach->pod);
    vec_push(arena, &reach->with_devices, entry);
    if (reach->refusal)
        return;
    reach->possible += entry.idle.filter == FILTER_PASSED;
    if (entry.idle.filter == FILTER_PASSED && node_admits_pod(node, reach->pod) && !node->can_come)
        vec_push(arena, &reach->eligible, node_name(node));
}

struct reach profile_reach_in(struct arena *arena, const struct cluster *cluster,
                              const struct profile *profile, const char *namespace)
{
    new_object_list to_come = nodes_that_can_come(arena, cluster);
    json_t *doc = profile_pod(arena, profile, 0);
    struct reach reach = { 0 };

    admission_tolerate_devices(cluster, doc);
    doc_set(doc, "metadata.namespace", doc_string(namespace));
    reach.refusal = admission_select_nodes(arena, cluster, doc);
    reach.pod = pod_from_doc(arena, doc);
    cluster_each(node, cluster, KIND_NODE)
        add_node(arena, &reach, profile, as_node(node));
    vec_each(node, &to_come)
        add_node(arena, &reach, profile, as_node(*node));
    return reach;
}

struct reach profile_reach(struct arena *arena, const struct cluster *cluster,
                           const struct profile *profile)
{
    return profile_reach_in(arena, cluster, profile, "");
}
