/* Building the tree of quota from a cluster's queues, cohorts and Workloads. */
#include "core/sim/kueue/cohort.h"

#include "core/base/quantity.h"
#include "core/sim/kueue/workload_info.h"

static void add_pair(struct quota_tree *tree, const char *flavor, const char *resource)
{
    if (quota_tree_pair(tree, flavor, resource) == NO_PAIR)
        vec_push(tree->arena, &tree->pairs, ((struct flavor_resource){ flavor, resource }));
}

static void collect_pairs(struct quota_tree *tree, enum kind_id id)
{
    cluster_each(object, tree->cluster, id)
        doc_each(group, doc_at(object->doc, "spec.resourceGroups"))
            doc_each(flavor, doc_at(group, "flavors"))
                doc_each(covered, doc_at(group, "coveredResources"))
                    add_pair(tree, doc_text(flavor, "name"),
                             text_or(json_string_value(covered), ""));
}

static int64_t amount_at(const json_t *quota, const char *key, int64_t fallback)
{
    int64_t amount;
    bool given = amount_from_json(doc_text(quota, "name"), json_object_get(quota, key), &amount);

    return given && amount >= 0 ? amount : fallback;
}

static void read_flavor(const struct quota_tree *tree, struct quota_node *node,
                        const json_t *flavor)
{
    const char *name = doc_text(flavor, "name");

    if (!node->missing_flavor && !cluster_find(tree->cluster, KIND_RESOURCE_FLAVOR, "", name) &&
        cluster_knows(tree->cluster, KIND_BIT(KIND_RESOURCE_FLAVOR)))
        node->missing_flavor = name;
    doc_each(entry, doc_at(flavor, "resources")) {
        size_t pair = quota_tree_pair(tree, name, doc_text(entry, "name"));
        int64_t nominal = amount_at(entry, "nominalQuota", 0);

        if (pair != NO_PAIR)
            node->quotas[pair] =
                (struct quota){ nominal, amount_at(entry, "borrowingLimit", NO_LIMIT),
                                amount_at(entry, "lendingLimit", NO_LIMIT), .total = nominal,
                                .defined = true };
    }
}

static struct quota_node *node_new(struct quota_tree *tree, const char *name,
                                   const struct object *object)
{
    struct quota_node *node = arena_new(tree->arena, struct quota_node);

    *node = (struct quota_node){
        name,
        object,
        .index = tree->node_count++,
        .quotas = arena_alloc(tree->arena, tree->pairs.count, sizeof(struct quota)),
        .share.weight = queue_weight(object ? object->doc : NULL),
    };
    for (size_t pair = 0; pair < tree->pairs.count; pair++)
        node->quotas[pair].borrowing_limit = node->quotas[pair].lending_limit = NO_LIMIT;
    doc_each(group, doc_at(object ? object->doc : NULL, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            read_flavor(tree, node, flavor);
    return node;
}

static struct quota_node *cohort_named(struct quota_tree *tree, const char *name)
{
    struct quota_node **cohort = map_put(tree->arena, &tree->cohorts, name);

    if (!*cohort)
        *cohort = node_new(tree, name, cluster_find(tree->cluster, KIND_COHORT, "", name));
    return *cohort;
}

static void attach(struct quota_tree *tree, struct quota_node *node)
{
    const char *name = node->object ? queue_parent(node->object->doc) : "";
    struct quota_node *parent = *name ? cohort_named(tree, name) : NULL;

    node->in_cycle = parent && quota_root(parent) == node;
    node->parent = node->in_cycle ? NULL : parent;
    if (node->parent)
        vec_push(tree->arena, &node->parent->children, node);
}

static void raise_ancestors(const struct quota_node *node)
{
    for (; node->parent && node->parent->height <= node->height; node = node->parent)
        node->parent->height = node->height + 1;
}

/* Dumps often leave AdmissionChecks and Topologies out, so there a queue's own word counts. */
static bool is_missing(const struct quota_tree *tree, const json_t *queue, enum kind_id id,
                       const char *name)
{
    return !cluster_find(tree->cluster, id, "", name) &&
           cluster_knows(tree->cluster, KIND_BIT(id)) &&
           !(tree->cluster->recorded && condition_holding(queue, "Active"));
}

/* Also finds out whether it has `only_topologies`. */
static const char *topology_fault(const struct quota_tree *tree, struct quota_node *queue)
{
    string_list flavors = queue_flavors(tree->arena, queue->object->doc);
    const char *fault = NULL;

    queue->only_topologies = flavors.count > 0;
    vec_each(flavor, &flavors) {
        const char *name = doc_text(flavor_spec(tree->cluster, *flavor), "topologyName");

        queue->only_topologies &= *name != '\0';
        if (*name && is_missing(tree, queue->object->doc, KIND_TOPOLOGY, name))
            fault = arena_printf(tree->arena,
                                 "lists the ResourceFlavor %s, whose Topology %s does not exist",
                                 *flavor, name);
    }
    return queue_has_check_by(tree->arena, tree->cluster, queue->object->doc, MULTI_KUEUE) ? NULL
                                                                                           : fault;
}

static const char *check_fault(const struct quota_tree *tree, const json_t *doc)
{
    string_list checks = queue_checks(tree->arena, doc);

    vec_each(name, &checks) {
        const struct object *check = cluster_find(tree->cluster, KIND_ADMISSION_CHECK, "", *name);

        if (is_missing(tree, doc, KIND_ADMISSION_CHECK, *name))
            return arena_printf(tree->arena, "lists the AdmissionCheck %s, which does not exist",
                                *name);
        /* A manifest has no status, which says nothing about its check. */
        if (check && !condition_holding(check->doc, "Active") &&
            !(tree->cluster->recorded && !*check->uid && !doc_at(check->doc, "status")))
            return arena_printf(tree->arena, "lists the AdmissionCheck %s, which is not active",
                                *name);
    }
    return NULL;
}

static const char *fault_of(const struct quota_tree *tree, const struct quota_node *queue)
{
    /* The reasons of an Active condition that are worked out here, from the objects. */
    static const char *const worked_out[] = {
        "Ready", "Stopped", "FlavorNotFound", "AdmissionCheckNotFound", "AdmissionCheckInactive",
        "",      NULL,
    };
    string_list reasons = strings_of(tree->arena, worked_out);
    const json_t *doc = queue->object->doc, *active = condition_named(doc, "Active");

    if (queue->missing_flavor)
        return arena_printf(tree->arena, "lists the ResourceFlavor %s, which does not exist",
                            queue->missing_flavor);
    if (queue_is_stopped(doc))
        return arena_printf(tree->arena, "is stopped (stopPolicy %s)",
                            doc_text(doc, "spec.stopPolicy"));
    if (queue->object->terminating)
        return "is being deleted";
    if (quota_root(queue)->in_cycle)
        return arena_printf(tree->arena, "is below the cohort %s, which is its own ancestor",
                            quota_root(queue)->name);
    if (!condition_holding(doc, "Active") && !strings_contain(&reasons, doc_text(active, "reason")))
        return arena_printf(tree->arena, "reports: %s", doc_text(active, "message"));
    return check_fault(tree, doc);
}

static enum preemption_policy policy_at(const json_t *doc, const char *path)
{
    static const char *const names[] = { "Never", "LowerPriority", "LowerOrNewerEqualPriority",
                                         "Any" };
    enum preemption_policy policy = POLICY_ANY;

    while (policy != POLICY_NEVER && !streq(doc_text(doc, path), names[policy]))
        policy--;
    return policy;
}

static void join_root(struct quota_tree *tree, struct quota_node *queue)
{
    struct quota_node *root = queue;

    while (root->parent)
        root = root->parent;
    vec_push(tree->arena, &root->queues, queue);
}

static void build(struct quota_tree *tree)
{
    int highest = 0;

    cluster_each(object, tree->cluster, KIND_COHORT)
        cohort_named(tree, object->id.name);
    cluster_each(object, tree->cluster, KIND_CLUSTER_QUEUE)
        vec_push(tree->arena, &tree->queues, node_new(tree, object->id.name, object));
    vec_each(queue, &tree->queues)
        attach(tree, *queue);
    for (size_t i = 0; i < tree->cohorts.count; i++)
        attach(tree, tree->cohorts.items[i]);
    vec_each(cohort, &tree->cohorts)
        raise_ancestors(*cohort);
    vec_each(queue, &tree->queues) {
        (*queue)->position = (size_t)(queue - tree->queues.items);
        (*queue)->preempts_own =
            policy_at((*queue)->object->doc, "spec.preemption.withinClusterQueue");
        (*queue)->reclaims =
            policy_at((*queue)->object->doc, "spec.preemption.reclaimWithinCohort");
        join_root(tree, *queue);
        raise_ancestors(*queue);
        quota_lend_upwards(tree, *queue);
        (*queue)->fault = topology_fault(tree, *queue);
        (*queue)->fault = text_or((*queue)->fault, fault_of(tree, *queue));
    }
    /* From the bottom up, so that each total is whole before it is lent. */
    for (int height = 0; height <= highest; height++) {
        vec_each(cohort, &tree->cohorts) {
            highest = (*cohort)->height > highest ? (*cohort)->height : highest;
            if ((*cohort)->height == height)
                quota_lend_upwards(tree, *cohort);
        }
    }
}

/* What it is charged says what a pod takes of a node, unless the configuration changes that. */
static resource_list pod_on_node(const struct quota_tree *tree, const struct object *workload,
                                 const json_t *assigned)
{
    const char *name = doc_text(assigned, "name");
    resource_list usage = resources_decode(tree->arena, doc_at(assigned, "resourceUsage")),
                  each = { 0 };
    int64_t count = doc_integer(
        assigned, "count",
        doc_integer(doc_find(doc_at(workload->doc, "spec.podSets"), "name", name), "count", 1));

    if (kueue_config_changes_requests(&tree->config)) {
        const struct workload_info *info =
            workload_info_for(tree->arena, tree->cluster, workload->doc, workload);

        vec_each(request, &info->requests)
            if (streq(request->set.name, name))
                return request->on_node;
    }
    vec_each(resource, &usage)
        if (!streq(resource->name, "pods"))
            resources_set(tree->arena, &each, resource->name,
                          resource->amount / max_int64(count, 1));
    return each;
}

static leaf_claim_list stored_claims(const struct quota_tree *tree, const struct object *workload)
{
    leaf_claim_list claims = { 0 };

    doc_each(assigned, doc_at(workload->doc, "status.admission.podSetAssignments")) {
        label_map flavors = labels_decode(tree->arena, doc_at(assigned, "flavors"));
        resource_list each = pod_on_node(tree, workload, assigned);
        const char *placed_in = "";

        vec_each(flavor, &flavors)
            if (doc_at(flavor_spec(tree->cluster, flavor->value), "topologyName"))
                placed_in = flavor->value;
        topologies_read_claims(tree->topologies, placed_in, doc_at(assigned, "topologyAssignment"),
                               &each, &claims);
    }
    return claims;
}

static void add_admitted(struct quota_tree *tree, size_t position)
{
    const struct kueue_workload *workload =
        as_workload(cluster_items(tree->cluster, KIND_WORKLOAD)[position]);
    struct admitted_workload admitted = { .workload = &workload->object,
                                          .priority = workload->priority,
                                          .reserved = workload->reserved,
                                          .evicted = workload->evicted };

    if (!*workload->cluster_queue || workload->state == WORKLOAD_FINISHED)
        return;
    admitted.queue = quota_tree_queue(tree, workload->cluster_queue);
    if (!admitted.queue)
        return;
    vec_each(usage, &workload->usage) {
        size_t pair = quota_tree_pair(tree, usage->flavor, usage->resource);

        if (pair != NO_PAIR)
            usage_add(tree->arena, &admitted.usage, pair, usage->amount);
    }
    if (workload->has_topology)
        admitted.leaves = stored_claims(tree, &workload->object);
    quota_tree_reserve(tree, admitted, position);
}

struct quota_tree *quota_tree_new(struct arena *arena, const struct cluster *cluster, bool idle)
{
    struct quota_tree *tree = arena_new(arena, struct quota_tree);

    *tree = (struct quota_tree){ arena, cluster, kueue_config_in_force(cluster),
                                 arena_new(arena, struct topologies) };
    *tree->topologies = (struct topologies){ arena, cluster };
    collect_pairs(tree, KIND_CLUSTER_QUEUE);
    collect_pairs(tree, KIND_COHORT);
    build(tree);
    if (idle)
        return tree;
    tree->by_workload = arena_alloc(arena, cluster_count(cluster, KIND_WORKLOAD),
                                    sizeof(struct admitted_workload *));
    for (size_t i = 0; i < cluster_count(cluster, KIND_WORKLOAD); i++)
        add_admitted(tree, i);
    return tree;
}
