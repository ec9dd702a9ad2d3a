#include "core/change/sharing/share_quota.h"

#include "core/base/numbers.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/kueue/queue.h"
#include "core/model/kueue/queue_edit.h"

static resource_list devices_matching(const struct plan *plan, const string_list *nodes,
                                      const label_map *labels)
{
    resource_list all = { 0 };

    vec_each(name, nodes) {
        const struct object *node = cluster_find(plan->after, KIND_NODE, "", *name);
        resource_list devices = nvidia_devices(plan->arena, as_node(node));

        if (!labels_mismatch(&node->labels, labels))
            resources_add(plan->arena, &all, &devices, 1);
    }
    return all;
}

resource_list planned_devices(const struct plan *plan, const string_list *nodes)
{
    return devices_matching(plan, nodes, &(label_map){ 0 });
}

/* The queue's first flavor for GPUs that reaches the resource; `*offered` is how much it reaches.
 */
static const char *flavor_for(const struct plan *plan, const string_list *nodes,
                              const json_t *queue, const char *resource, int64_t *offered)
{
    json_t *covering = queue_group_for(queue, resource);

    doc_each(group, doc_at(queue, "spec.resourceGroups")) {
        string_list covered = doc_strings(plan->arena, group, "coveredResources");

        if (covering ? group != covering
                     : strings_starting_with(plan->arena, covered, "nvidia.com/").count == 0)
            continue;
        doc_each(flavor, doc_at(group, "flavors")) {
            const json_t *spec = flavor_spec(plan->after, doc_text(flavor, "name"));
            label_map labels = labels_decode(plan->arena, doc_at(spec, "nodeLabels"));
            resource_list devices = devices_matching(plan, nodes, &labels);

            if ((*offered = resources_get(&devices, resource)) > 0)
                return doc_keep(plan->arena, flavor, "name");
        }
    }
    return NULL;
}

static int64_t nominal_quota(const json_t *queue, const char *flavor, const char *resource)
{
    const json_t *entries = doc_at(
        doc_find(doc_at(queue_group_for(queue, resource), "flavors"), "name", flavor), "resources");
    int64_t amount = 0;

    amount_from_json(resource, doc_at(doc_find(entries, "name", resource), "nominalQuota"),
                     &amount);
    return amount;
}

static bool grant_in_queue(struct plan *plan, const string_list *nodes, json_t *doc,
                           struct resource wanted, int64_t sharers, struct error *err)
{
    int64_t offered;
    const char *flavor = flavor_for(plan, nodes, doc, wanted.name, &offered);

    if (!flavor)
        return fail_field(err, "--with-quota",
                          "no GPU flavor of ClusterQueue %s would match a node with %s; create one "
                          "with `queue create resourceflavor/NAME`, and then use `queue set-quota`",
                          doc_text(doc, "metadata.name"), wanted.name);
    return nominal_quota(doc, flavor, wanted.name) > 0 ||
           queue_set_amount(
               plan->arena, plan->after, doc, "nominalQuota",
               arena_printf(plan->arena, "%s:%s=%lld", flavor, wanted.name,
                            (long long)(wanted.amount < 0 ? offered / max_int64(sharers, 1)
                                                          : wanted.amount)),
               err);
}

static void grant_in_project(struct arena *arena, const struct quota_grant *grant, json_t *doc,
                             const struct resource *offered)
{
    const char *path = doc_path_join(arena, quota_hard_path(grant->quota),
                                     arena_printf(arena, "requests.%s", offered->name));

    if (!doc_at(doc, path))
        doc_set(
            doc, path,
            json_sprintf("%lld", (long long)(grant->amount < 0 ? offered->amount : grant->amount)));
}

bool plan_quota_grants(struct plan *plan, const string_list *nodes, const quota_grant_list *grants,
                       struct error *err)
{
    resource_list offered = planned_devices(plan, nodes);
    int64_t sharers = 0;

    vec_each(grant, grants)
        sharers += object_is(grant->quota, KIND_CLUSTER_QUEUE) && grant->amount < 0;
    vec_each(grant, grants) {
        json_t *doc = plan_edit(plan, grant->quota->id, err);

        vec_each(node, &plan->nodes)
            if (grant->amount < 0 && !prediction_is_exact(&node->prediction))
                return fail_field(err, "--with-quota",
                                  "how many devices %s will have is not known, so add =N",
                                  node->prediction.node);
        if (!doc)
            return false;
        vec_each(resource, &offered) {
            if (!object_is(grant->quota, KIND_CLUSTER_QUEUE))
                grant_in_project(plan->arena, grant, doc, resource);
            else if (!grant_in_queue(plan, nodes, doc,
                                     (struct resource){ resource->name, grant->amount }, sharers,
                                     err))
                return false;
        }
        if (!plan_put(plan, doc, err))
            return false;
    }
    return true;
}
