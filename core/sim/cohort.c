#include "core/sim/cohort.h"

#include "core/base/quantity.h"

static int64_t at_least_zero(int64_t amount)
{
    return amount > 0 ? amount : 0;
}

static int64_t kept_back(const struct quota *quota)
{
    return quota->lending_limit < 0 ? 0 : at_least_zero(quota->total - quota->lending_limit);
}

int64_t quota_spare(const struct quota_node *node, size_t pair)
{
    return at_least_zero(kept_back(&node->quotas[pair]) - node->quotas[pair].used);
}

static int64_t capped(const struct quota *quota, int64_t amount, int64_t used)
{
    int64_t cap = quantity_add(quota->total, at_least_zero(quota->borrowing_limit)) - used;

    return quota->borrowing_limit >= 0 && cap < amount ? cap : amount;
}

/* Negative where more is in use than there is. */
static int64_t balance(const struct quota_node *node, size_t pair)
{
    const struct quota *quota = &node->quotas[pair];

    if (!node->parent)
        return quota->total - quota->used;
    return capped(quota, quantity_add(quota_spare(node, pair), balance(node->parent, pair)),
                  quota->used);
}

int64_t quota_available(const struct quota_node *queue, size_t pair)
{
    return at_least_zero(balance(queue, pair));
}

int64_t quota_capacity(const struct quota_node *node, size_t pair)
{
    const struct quota *quota = &node->quotas[pair];

    if (!node->parent)
        return quota->total;
    return capped(quota, quantity_add(kept_back(quota), quota_capacity(node->parent, pair)), 0);
}

bool quota_covers(const struct quota_node *node, size_t pair, int64_t amount)
{
    return quantity_add(node->quotas[pair].used, amount) <= node->quotas[pair].total;
}

const struct quota_node *quota_lender(const struct quota_node *queue, size_t pair, int64_t amount)
{
    const struct quota_node *node = queue;

    for (; node->parent && !quota_covers(node, pair, amount); node = node->parent)
        amount -= quota_spare(node, pair);
    return node;
}

const struct quota_node *quota_root(const struct quota_node *node)
{
    return node->parent ? quota_root(node->parent) : node;
}

static void add_usage(struct quota_node *node, size_t pair, int64_t amount)
{
    for (; node && amount != 0; node = node->parent) {
        struct quota *quota = &node->quotas[pair];
        int64_t passed_up = at_least_zero(quota->used - kept_back(quota));

        quota->used = at_least_zero(quantity_add(quota->used, amount));
        amount = at_least_zero(quota->used - kept_back(quota)) - passed_up;
    }
}

static void set_released(struct holder *holder, bool released)
{
    if (holder->released != released)
        vec_each(share, &holder->shares)
            add_usage(holder->queue, share->pair, released ? -share->amount : share->amount);
    holder->released = released;
}

void holder_release(struct holder *holder)
{
    set_released(holder, true);
}

void holder_restore(struct holder *holder)
{
    set_released(holder, false);
}

void quota_tree_hold(struct quota_tree *tree, struct holder holder)
{
    struct holder *kept = arena_new(tree->arena, struct holder);

    *kept = holder;
    kept->released = true;
    holder_restore(kept);
    vec_push(tree->arena, &tree->holders, kept);
}

void shares_add(struct arena *arena, share_list *shares, size_t pair, int64_t amount)
{
    vec_each(share, shares) {
        if (share->pair == pair) {
            share->amount = quantity_add(share->amount, amount);
            return;
        }
    }
    vec_push(arena, shares, ((struct share){ pair, amount }));
}

int64_t shares_get(const share_list *shares, size_t pair)
{
    vec_each(share, shares)
        if (share->pair == pair)
            return share->amount;
    return 0;
}

size_t quota_tree_pair(const struct quota_tree *tree, const char *flavor, const char *resource)
{
    for (size_t i = 0; i < tree->pairs.count; i++)
        if (streq(tree->pairs.items[i].flavor, flavor) &&
            streq(tree->pairs.items[i].resource, resource))
            return i;
    return SIZE_MAX;
}

struct quota_node *quota_tree_queue(const struct quota_tree *tree, const char *name)
{
    size_t at = cluster_position(tree->cluster, KIND_CLUSTER_QUEUE, "", name);

    return at < tree->queues.count && streq(tree->queues.items[at]->name, name)
               ? tree->queues.items[at]
               : NULL;
}

static void add_pair(struct quota_tree *tree, const char *flavor, const char *resource)
{
    if (quota_tree_pair(tree, flavor, resource) == SIZE_MAX)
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

    return amount_from_json(doc_text(quota, "name"), json_object_get(quota, key), &amount) &&
                   amount >= 0
               ? amount
               : fallback;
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

        if (pair != SIZE_MAX)
            node->quotas[pair] = (struct quota){ nominal, amount_at(entry, "borrowingLimit", -1),
                                                 amount_at(entry, "lendingLimit", -1),
                                                 .total = nominal, .defined = true };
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
        node->quotas[pair].borrowing_limit = node->quotas[pair].lending_limit = -1;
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

static void lend_upwards(const struct quota_tree *tree, const struct quota_node *node)
{
    for (size_t pair = 0; node->parent && pair < tree->pairs.count; pair++) {
        struct quota *above = &node->parent->quotas[pair];

        above->total =
            quantity_add(above->total, node->quotas[pair].total - kept_back(&node->quotas[pair]));
    }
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
    static const char *const worked_out[] = { "",
                                              "Ready",
                                              "Stopped",
                                              "FlavorNotFound",
                                              "AdmissionCheckNotFound",
                                              "AdmissionCheckInactive",
                                              NULL };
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
        lend_upwards(tree, *queue);
        (*queue)->fault = fault_of(tree, *queue);
    }
    /* From the bottom up, so that each total is whole before it is lent. */
    for (int height = 0; height <= highest; height++) {
        vec_each(cohort, &tree->cohorts) {
            highest = (*cohort)->height > highest ? (*cohort)->height : highest;
            if ((*cohort)->height == height)
                lend_upwards(tree, *cohort);
        }
    }
}

static void add_assignment(struct quota_tree *tree, struct holder *holder, const json_t *assignment)
{
    const json_t *doc = holder->workload->doc;
    const char *name = doc_text(assignment, "name");
    resource_list usage = resources_decode(tree->arena, doc_at(assignment, "resourceUsage"));
    int64_t asked = doc_integer(entry_named(doc_at(doc, "spec.podSets"), name), "count", 1);
    int64_t admitted = doc_integer(assignment, "count", asked);
    int64_t left =
        at_least_zero(at_least_zero(asked) -
                      at_least_zero(doc_integer(
                          entry_named(doc_at(doc, "status.reclaimablePods"), name), "count", 0)));

    vec_each(resource, &usage) {
        const char *flavor =
            json_string_value(json_object_get(doc_at(assignment, "flavors"), resource->name));
        size_t pair = quota_tree_pair(tree, text_or(flavor, ""), resource->name);

        if (pair != SIZE_MAX)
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
