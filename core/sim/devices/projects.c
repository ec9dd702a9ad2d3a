#include "core/sim/devices/projects.h"

#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/kueue/queue.h"

typedef MAP(struct project_usage) project_map;

static struct project_usage *usage_of(struct arena *arena, project_map *projects,
                                      const char *namespace, const char *identifier)
{
    struct project_usage *usage =
        map_put(arena, projects, arena_printf(arena, "%s %s", namespace, identifier));

    if (!usage->namespace)
        *usage = (struct project_usage){ namespace, identifier, .quota = -1, .limit = "" };
    return usage;
}

static void limit_to(struct project_usage *usage, int64_t quota, const char *limit)
{
    if (usage->quota >= 0 && usage->quota <= quota)
        return;
    usage->quota = quota;
    usage->limit = limit;
}

/* One with scopes limits only some of the project's pods. */
static void add_resource_quota(struct arena *arena, project_map *projects, const char *namespace,
                               const struct object *quota)
{
    resource_list hard = quota_hard(arena, quota);

    if (!doc_is_empty(doc_at(quota_spec(quota), "scopes")) ||
        !doc_is_empty(doc_at(quota_spec(quota), "scopeSelector")))
        return;
    vec_each(line, &hard) {
        const char *identifier = text_after(arena, line->name, "requests.", "");

        if (identifier && is_accelerator(identifier))
            limit_to(usage_of(arena, projects, namespace, identifier), line->amount,
                     quota_title(arena, quota));
    }
}

/* Summed over its flavors; -1 if the queue does not cover the resource. */
static int64_t nominal_quota(const struct object *queue, const char *identifier)
{
    const json_t *group = queue ? queue_group_for(queue->doc, identifier) : NULL;
    int64_t sum = 0, amount;

    doc_each(flavor, doc_at(group, "flavors")) {
        const json_t *entry = doc_find(doc_at(flavor, "resources"), "name", identifier);

        if (amount_from_json(identifier, doc_at(entry, "nominalQuota"), &amount))
            sum = quantity_add(sum, amount);
    }
    return group ? sum : -1;
}

static void add_queues(struct arena *arena, const struct cluster *cluster,
                       struct project_usage *usage)
{
    struct object_span locals = cluster_within(cluster, KIND_LOCAL_QUEUE, usage->namespace);
    string_list names = { 0 };
    int64_t sum = 0;

    vec_each(local, &locals) {
        const char *name = doc_text((*local)->doc, "spec.clusterQueue");
        int64_t nominal =
            nominal_quota(cluster_find(cluster, KIND_CLUSTER_QUEUE, "", name), usage->identifier);

        if (nominal < 0 || strings_contain(&names, name))
            continue;
        vec_push(arena, &names, name);
        sum = quantity_add(sum, nominal);
    }
    if (names.count > 0)
        limit_to(usage, sum,
                 arena_printf(arena, "ClusterQueue%s %s", plural(names.count),
                              strings_phrase(arena, &names, 2)));
}

static int largest_first(const void *left, const void *right)
{
    const struct project_usage *a = left, *b = right;
    int order = compare_int64(b->used, a->used);

    order = order ? order : compare_int64(b->waiting, a->waiting);
    order = order ? order : strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->identifier, b->identifier);
}

project_usage_list inventory_by_project(struct arena *arena, const struct cluster *cluster,
                                        const demand_list *demands)
{
    namespace_usage_list held = inventory_by_namespace(arena, cluster);
    project_map projects = { 0 };
    project_usage_list usages;

    vec_each(usage, &held)
        usage_of(arena, &projects, usage->namespace, usage->identifier)->used = usage->used;
    vec_each(demand, demands) {
        struct project_usage *usage =
            usage_of(arena, &projects, demand->namespace, demand->identifier);

        usage->waiting = quantity_add(usage->waiting, demand->amount);
    }
    cluster_each(quota, cluster, KIND_RESOURCE_QUOTA)
        add_resource_quota(arena, &projects, quota->id.namespace, quota);
    cluster_each(quota, cluster, KIND_CLUSTER_QUOTA) {
        string_list sharing = projects_of_quota(arena, cluster, quota);

        vec_each(namespace, &sharing)
            add_resource_quota(arena, &projects, *namespace, quota);
    }
    vec_each(usage, &projects) {
        add_queues(arena, cluster, usage);
        if (!cluster_knows(cluster, KIND_BIT(KIND_POD)) && usage->used + usage->waiting == 0)
            usage->used = usage->waiting = -1;
    }
    usages = (project_usage_list){ projects.items, projects.count };
    vec_sort(&usages, largest_first);
    return usages;
}
