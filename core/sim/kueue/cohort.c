/* The arithmetic of quota that is lent and borrowed. */
#include "core/sim/kueue/cohort.h"

#include "core/base/quantity.h"
#include "core/sim/kueue/workload_info.h"

static int64_t at_least_zero(int64_t amount)
{
    return max_int64(amount, 0);
}

static int64_t kept_back(const struct quota *quota)
{
    return quota->lending_limit == NO_LIMIT ? 0
                                            : at_least_zero(quota->total - quota->lending_limit);
}

int64_t quota_spare(const struct quota_node *node, size_t pair)
{
    return at_least_zero(kept_back(&node->quotas[pair]) - node->quotas[pair].used);
}

static int64_t capped(const struct quota *quota, int64_t amount, int64_t used)
{
    if (quota->borrowing_limit == NO_LIMIT)
        return amount;
    return min_int64(amount, quantity_add(quota->total, quota->borrowing_limit) - used);
}

int64_t quota_balance(const struct quota_node *node, size_t pair)
{
    const struct quota *quota = &node->quotas[pair];

    if (!node->parent)
        return quota->total - quota->used;
    return capped(quota, quantity_add(quota_spare(node, pair), quota_balance(node->parent, pair)),
                  quota->used);
}

int64_t quota_available(const struct quota_node *queue, size_t pair)
{
    return at_least_zero(quota_balance(queue, pair));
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

const struct quota_node *quota_common_ancestor(const struct quota_node *a,
                                               const struct quota_node *b)
{
    for (; a; a = a->parent)
        for (const struct quota_node *node = b; node; node = node->parent)
            if (node == a)
                return a;
    return NULL;
}

void quota_lend_upwards(const struct quota_tree *tree, const struct quota_node *node)
{
    for (size_t pair = 0; node->parent && pair < tree->pairs.count; pair++) {
        struct quota *above = &node->parent->quotas[pair];

        above->total =
            quantity_add(above->total, node->quotas[pair].total - kept_back(&node->quotas[pair]));
    }
}

static void add_usage(struct quota_node *node, size_t pair, int64_t amount)
{
    for (; node && amount != 0; node = node->parent) {
        struct quota *quota = &node->quotas[pair];
        int64_t passed_up = at_least_zero(quota->used - kept_back(quota));

        node->share_is_current = false;
        quota->used = at_least_zero(quantity_add(quota->used, amount));
        amount = at_least_zero(quota->used - kept_back(quota)) - passed_up;
    }
}

static struct quota_node *changeable_root(struct quota_node *node)
{
    return node->parent ? changeable_root(node->parent) : node;
}

static void forget_shares(struct quota_node *node)
{
    node->share_is_current = false;
    vec_each(child, &node->children)
        forget_shares(*child);
}

void quota_raise(struct quota_node *queue, size_t pair, int64_t amount)
{
    forget_shares(changeable_root(queue));
    changeable_root(queue)->state += (uint64_t)amount * address_hash(&queue->quotas[pair].nominal);
    queue->quotas[pair].nominal = quantity_add(queue->quotas[pair].nominal, amount);
    for (struct quota_node *node = queue; node && amount != 0; node = node->parent) {
        struct quota *quota = &node->quotas[pair];
        int64_t lent = quota->total - kept_back(quota);
        int64_t passed_up = at_least_zero(quota->used - kept_back(quota));

        quota->total = quantity_add(quota->total, amount);
        add_usage(node->parent, pair, at_least_zero(quota->used - kept_back(quota)) - passed_up);
        amount = quota->total - kept_back(quota) - lent;
    }
}

void quota_charge_queue(struct quota_node *queue, const usage_list *usage, int sign)
{
    vec_each(entry, usage) {
        add_usage(queue, entry->pair, sign * entry->amount);
        changeable_root(queue)->state +=
            (uint64_t)(sign * entry->amount) * address_hash(&queue->quotas[entry->pair].used);
    }
}

static void set_released(struct admitted_workload *admitted, bool released)
{
    if (admitted->released == released)
        return;
    quota_charge_queue(admitted->queue, &admitted->usage, released ? -1 : 1);
    leaf_claims_apply(&admitted->leaves, released ? -1 : 1);
    changeable_root(admitted->queue)->state +=
        released ? -address_hash(admitted) : address_hash(admitted);
    admitted->released = released;
}

void quota_release(struct admitted_workload *admitted)
{
    set_released(admitted, true);
}

void quota_restore(struct admitted_workload *admitted)
{
    set_released(admitted, false);
}

int admitted_compare(const struct admitted_workload *a, const struct admitted_workload *b)
{
    if (a->evicted != b->evicted)
        return a->evicted ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    if (a->reserved != b->reserved)
        return a->reserved > b->reserved ? -1 : 1;
    return strcmp(workload_tie_breaker(a->workload), workload_tie_breaker(b->workload));
}

static int compare_entries(const void *left, const void *right)
{
    return admitted_compare(*(struct admitted_workload *const *)left,
                            *(struct admitted_workload *const *)right);
}

const admitted_list *quota_eviction_order(const struct quota_tree *tree, struct quota_node *queue)
{
    admitted_list *order = &queue->by_eviction;

    if (order->count == queue->admitted.count)
        return order;
    while (order->count < queue->admitted.count)
        vec_push(tree->arena, order, queue->admitted.items[order->count]);
    vec_sort(order, compare_entries);
    return order;
}

void quota_tree_reserve(struct quota_tree *tree, struct admitted_workload admitted, size_t position)
{
    struct admitted_workload *kept = arena_new(tree->arena, struct admitted_workload);
    struct quota_node *queue = admitted.queue;

    *kept = admitted;
    kept->released = true;
    quota_restore(kept);
    if (queue->admitted.count == 0 || admitted.priority < queue->lowest_priority)
        queue->lowest_priority = admitted.priority;
    vec_push(tree->arena, &queue->admitted, kept);
    vec_push(tree->arena, &tree->admitted, kept);
    if (position != NOT_STORED)
        tree->by_workload[position] = kept;
    changeable_root(queue)->usage_by_job = NULL;
}

struct admitted_workload *quota_tree_admitted(const struct quota_tree *tree,
                                              const struct object *workload)
{
    size_t at;

    if (!workload || !tree->by_workload)
        return NULL;
    at = cluster_position(tree->cluster, KIND_WORKLOAD, workload->id.namespace, workload->id.name);
    if (at == cluster_count(tree->cluster, KIND_WORKLOAD) ||
        cluster_items(tree->cluster, KIND_WORKLOAD)[at] != workload)
        return NULL;
    return tree->by_workload[at];
}

static resource_list sum_by_job(struct arena *arena, const struct quota_node *root, size_t pair)
{
    MAP(struct resource) jobs = { 0 };
    resource_list usage;

    vec_each(queue, &root->queues) {
        vec_each(admitted, &(*queue)->admitted) {
            int64_t amount = (*admitted)->released ? 0 : usage_get(&(*admitted)->usage, pair);
            struct resource *job;

            if (amount <= 0)
                continue;
            job = map_put(arena, &jobs, workload_label(arena, (*admitted)->workload));
            *job = (struct resource){ map_key(&jobs, job), quantity_add(job->amount, amount) };
        }
    }
    usage = (resource_list){ jobs.items, jobs.count, jobs.count };
    resources_sort_by_amount(&usage);
    return usage;
}

resource_list quota_usage_by_job(struct quota_tree *tree, struct quota_node *queue, size_t pair)
{
    struct quota_node *root = changeable_root(queue);

    if (!root->usage_by_job)
        root->usage_by_job = arena_alloc(tree->arena, tree->pairs.count, sizeof(resource_list));
    if (root->usage_by_job[pair].count == 0)
        root->usage_by_job[pair] = sum_by_job(tree->arena, root, pair);
    return root->usage_by_job[pair];
}

void usage_add(struct arena *arena, usage_list *usage, size_t pair, int64_t amount)
{
    vec_each(entry, usage) {
        if (entry->pair == pair) {
            entry->amount = quantity_add(entry->amount, amount);
            return;
        }
    }
    vec_push(arena, usage, ((struct usage_entry){ pair, amount }));
}

int64_t usage_get(const usage_list *usage, size_t pair)
{
    vec_each(entry, usage)
        if (entry->pair == pair)
            return entry->amount;
    return 0;
}

size_t quota_tree_pair(const struct quota_tree *tree, const char *flavor, const char *resource)
{
    for (size_t i = 0; i < tree->pairs.count; i++)
        if (streq(tree->pairs.items[i].flavor, flavor) &&
            streq(tree->pairs.items[i].resource, resource))
            return i;
    return NO_PAIR;
}

struct quota_node *quota_tree_queue(const struct quota_tree *tree, const char *name)
{
    size_t at = cluster_position(tree->cluster, KIND_CLUSTER_QUEUE, "", name);

    return at < tree->queues.count && streq(tree->queues.items[at]->name, name)
               ? tree->queues.items[at]
               : NULL;
}

struct quota_node *quota_tree_node(const struct quota_tree *tree, struct target queue_or_cohort)
{
    struct quota_node *const *cohort = map_get(&tree->cohorts, queue_or_cohort.name);

    if (queue_or_cohort.kind == kind_get(KIND_CLUSTER_QUEUE))
        return quota_tree_queue(tree, queue_or_cohort.name);
    return queue_or_cohort.kind == kind_get(KIND_COHORT) && cohort ? *cohort : NULL;
}
