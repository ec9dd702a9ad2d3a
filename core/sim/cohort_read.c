/* Building the tree of quota from a cluster's queues, cohorts and Workloads. */
#include "core/sim/cohort.h"

#include "core/base/quantity.h"

static void add_pair(struct quota_tree *tree, const char *flavor, const char *resource)
{
    if (quota_tree_pair(tree, flavor, resource) == NO_PAIR)
        vec_push(tree->arena, &tree->pairs, ((struct quota_pair){ flavor, resource }));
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
        name, object, .quotas = arena_alloc(tree->arena, tree->pairs.count, sizeof(struct quota))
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
    vec_each(cohort, &tree->cohorts)
        if (streq((*cohort)->name, name))
            return *cohort;
    vec_push(tree->arena, &tree->cohorts,
             node_new(tree, name, cluster_find(tree->cluster, KIND_COHORT, "", name)));
    return tree->cohorts.items[tree->cohorts.count - 1];
}

static void attach(struct quota_tree *tree, struct quota_node *node)
{
    const char *name = node->object ? queue_parent(node->object->doc) : "";
    struct quota_node *parent = *name ? cohort_named(tree, name) : NULL;

    node->in_cycle = parent && quota_root(parent) == node;
    node->parent = node->in_cycle ? NULL : parent;
}

static void raise_ancestors(const struct quota_node *node)
{
    for (; node->parent && node->parent->height <= node->height; node = node->parent)
        node->parent->height = node->height + 1;
}

static const char *check_fault(const struct quota_tree *tree, const json_t *doc)
{
    string_list checks = queue_checks(tree->arena, doc);
    /* Dumps often leave the AdmissionChecks out, so there a queue's own word counts. */
    bool believed = tree->cluster->recorded && condition_holding(doc, "Active");

    vec_each(name, &checks) {
        const struct object *check = cluster_find(tree->cluster, KIND_ADMISSION_CHECK, "", *name);

        if (!check && !believed && cluster_knows(tree->cluster, KIND_BIT(KIND_ADMISSION_CHECK)))
            return arena_printf(tree->arena, "lists the AdmissionCheck %s, which does not exist",
                                *name);
        if (check && !condition_holding(check->doc, "Active"))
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
        raise_ancestors(*queue);
        quota_lend_upwards(tree, *queue);
        (*queue)->fault = fault_of(tree, *queue);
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

static void add_assignment(struct quota_tree *tree, struct holder *holder, const json_t *assignment)
{
    const json_t *doc = holder->workload->doc;
    const char *name = doc_text(assignment, "name");
    resource_list usage = resources_decode(tree->arena, doc_at(assignment, "resourceUsage"));
    int64_t asked = doc_integer(doc_find(doc_at(doc, "spec.podSets"), "name", name), "count", 1);
    int64_t admitted = doc_integer(assignment, "count", asked);
    int64_t reclaimed =
        doc_integer(doc_find(doc_at(doc, "status.reclaimablePods"), "name", name), "count", 0);
    int64_t left = max_int64(asked, 0) - clamp_int64(reclaimed, 0, max_int64(asked, 0));

    vec_each(resource, &usage) {
        const char *flavor =
            json_string_value(json_object_get(doc_at(assignment, "flavors"), resource->name));
        size_t pair = quota_tree_pair(tree, text_or(flavor, ""), resource->name);

        if (pair != NO_PAIR)
            shares_add(tree->arena, &holder->shares, pair,
                       left < admitted && doc_at(doc, "status.reclaimablePods")
                           ? resource->amount / admitted * left
                           : resource->amount);
    }
}

static void add_holder(struct quota_tree *tree, const struct object *workload)
{
    const json_t *doc = workload->doc;
    moment reserved =
        moment_parse(doc_text(condition_holding(doc, "QuotaReserved"), "lastTransitionTime"));
    struct holder holder = {
        .workload = workload,
        .queue = quota_tree_queue(tree, doc_text(doc, "status.admission.clusterQueue")),
        .priority = doc_integer(doc, "spec.priority", 0),
        .reserved = reserved ? reserved : INT64_MAX,
        .evicted = condition_holding(doc, "Evicted") != NULL,
    };

    if (!holder.queue || workload_state(doc) == WORKLOAD_FINISHED)
        return;
    doc_each(assignment, doc_at(doc, "status.admission.podSetAssignments"))
        add_assignment(tree, &holder, assignment);
    quota_tree_hold(tree, holder);
}

struct quota_tree *quota_tree_new(struct arena *arena, const struct cluster *cluster, bool idle)
{
    struct quota_tree *tree = arena_new(arena, struct quota_tree);

    *tree = (struct quota_tree){ arena, cluster };
    collect_pairs(tree, KIND_CLUSTER_QUEUE);
    collect_pairs(tree, KIND_COHORT);
    build(tree);
    if (!idle)
        cluster_each(workload, cluster, KIND_WORKLOAD)
            add_holder(tree, workload);
    return tree;
}
