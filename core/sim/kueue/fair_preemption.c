/* Whom Kueue would preempt under fair sharing: those of the highest share first. */
#include "core/sim/kueue/preemption.h"

#include "core/sim/kueue/share.h"

#include <stdlib.h>

/* How far a round has got with one queue or cohort. */
struct progress {
    size_t next; /* in a queue's order of eviction */
    bool done;
    bool has_victim; /* one of its candidates was seen to pass */
};

struct fair_search {
    struct arena *arena;
    const struct preemptor *preemptor;
    const struct quota_tree *tree;
    struct progress *progress;   /* by the index of each node */
    bool within_quota;           /* the preemptor need not borrow what it lacks */
    enum fair_strategy strategy; /* of the present round */
    victim_list victims;
};

static struct share share_of(const struct fair_search *search, struct quota_node *node)
{
    return dominant_share(search->tree, node);
}

/* The child of `ancestor` that the node is or is below; NULL if there is none. */
static struct quota_node *child_towards(const struct quota_node *ancestor, struct quota_node *node)
{
    while (node && node->parent != ancestor)
        node = node->parent;
    return node;
}

static bool was_over(const struct fair_search *search, const struct quota_node *queue)
{
    vec_each(victim, &search->victims)
        if (victim->admitted->queue == queue)
            return true;
    return quota_is_over(queue, &search->preemptor->lacking);
}

/* The queue's next candidate in this round, or NULL. */
static struct admitted_workload *next_candidate(const struct fair_search *search,
                                                struct quota_node *queue)
{
    const struct preemptor *preemptor = search->preemptor;
    size_t *next = &search->progress[queue->index].next;
    enum preemption_policy policy = preemption_policy(preemptor, queue);
    const admitted_list *order;

    if (policy == POLICY_NEVER || (queue != preemptor->queue && !was_over(search, queue)))
        return NULL;
    for (order = quota_eviction_order(search->tree, queue); *next < order->count; (*next)++)
        if (is_preemption_candidate(preemptor, policy, order->items[*next]))
            return order->items[*next];
    return NULL;
}

/* Of two children with equal shares. A queue without candidates loses, and so is dropped later. */
static bool wins_tie(const struct fair_search *search, struct quota_node *a, struct quota_node *b)
{
    const struct admitted_workload *first, *second;

    if (a->height > 0 || b->height > 0)
        return a->height > 0;
    first = next_candidate(search, a);
    second = next_candidate(search, b);
    if (!first || !second)
        return first != NULL;
    if (first->evicted == second->evicted &&
        (a == search->preemptor->queue || b == search->preemptor->queue))
        return b == search->preemptor->queue;
    return admitted_compare(first, second) < 0;
}

static bool passes(const struct fair_search *search, struct admitted_workload *candidate)
{
    const struct quota_node *ancestor =
        quota_common_ancestor(search->preemptor->queue, candidate->queue);
    struct quota_node *theirs = child_towards(ancestor, candidate->queue);
    struct share ours = share_of(search, child_towards(ancestor, search->preemptor->queue));
    bool passed;

    if (search->strategy == FAIR_INITIAL_SHARE)
        return share_compare(ours, share_of(search, theirs)) < 0;
    quota_charge_queue(candidate->queue, &candidate->usage, -1);
    passed = share_compare(ours, share_of(search, theirs)) <= 0;
    quota_charge_queue(candidate->queue, &candidate->usage, 1);
    return passed;
}

static bool holds_as_much(const struct admitted_workload *a, const struct admitted_workload *b)
{
    vec_each(entry, &b->usage)
        if (usage_get(&a->usage, entry->pair) < entry->amount)
            return false;
    return true;
}

/* Taking more leaves a lower share, so what holds as much as one that failed fails too. */
static bool any_passes(const struct fair_search *search, struct quota_node *queue)
{
    size_t *next = &search->progress[queue->index].next, start = *next;
    struct admitted_workload *candidate, *failed = NULL;

    for (; (candidate = next_candidate(search, queue)); (*next)++) {
        if (failed && holds_as_much(candidate, failed))
            continue;
        if (passes(search, candidate))
            break;
        failed = candidate;
    }
    *next = start;
    return candidate != NULL;
}

/*
 * Whether a child beside the preemptor's own would give up nothing if it were picked. The
 * preemptor's share stays as it is until all that go before its own side are done, and no strategy
 * takes from a lower one. Leaving such children out keeps a search in step with the cohort's size.
 */
static bool is_out_of_reach(const struct fair_search *search, struct quota_node *child,
                            struct quota_node *own)
{
    struct progress *progress = &search->progress[child->index];
    int order = share_compare(share_of(search, child), share_of(search, own));

    if (order < 0)
        return true;
    if (child->height > 0 || progress->has_victim || (order == 0 && !wins_tie(search, child, own)))
        return false;
    progress->has_victim = any_passes(search, child);
    progress->done = !progress->has_victim;
    return progress->done;
}

/* The child with the highest share among those that are still open, or NULL. */
static struct quota_node *highest_child(const struct fair_search *search,
                                        const struct quota_node *cohort)
{
    struct quota_node *own = child_towards(cohort, search->preemptor->queue), *best = NULL;

    vec_each(entry, &cohort->children) {
        struct quota_node *child = *entry;
        bool *done = &search->progress[child->index].done;
        int order;

        *done = *done || (child != own && !share_of(search, child).borrows);
        if (*done)
            continue;
        order = best ? share_compare(share_of(search, child), share_of(search, best)) : 1;
        if (order < 0 ||
            (own && child != own && !search->within_quota && is_out_of_reach(search, child, own)))
            continue;
        if (child->height == 0 && !next_candidate(search, child))
            *done = true;
        else if (order > 0 || wins_tie(search, child, best))
            best = child;
    }
    return best;
}

/* The queue below `node` that gives up a Workload next, or NULL. */
static struct quota_node *pick_queue(const struct fair_search *search, struct quota_node *node)
{
    struct quota_node *child, *queue;

    if (node->height == 0)
        return !search->progress[node->index].done && next_candidate(search, node) ? node : NULL;
    while ((child = highest_child(search, node))) {
        if ((queue = pick_queue(search, child)))
            return queue;
        search->progress[child->index].done = true;
    }
    return NULL;
}

/* True if the preemptor then fits. */
static bool evict(struct fair_search *search, struct admitted_workload *admitted,
                  enum preemption_reason reason)
{
    const struct preemptor *preemptor = search->preemptor;
    bool fits;

    quota_release(admitted);
    *vec_add(search->arena, &search->victims) = (struct victim){ admitted, reason };
    quota_charge_queue(preemptor->queue, &preemptor->wanted, -1);
    fits = preemptor_fits(preemptor, true);
    quota_charge_queue(preemptor->queue, &preemptor->wanted, 1);
    return fits;
}

static bool first_round(struct fair_search *search, struct quota_node *root)
{
    for (struct quota_node *queue; (queue = pick_queue(search, root));) {
        enum preemption_reason reason = queue == search->preemptor->queue ? PREEMPT_IN_QUEUE
                                        : search->within_quota            ? PREEMPT_RECLAIM
                                                                          : PREEMPT_FAIR_SHARE;
        struct admitted_workload *candidate;

        while ((candidate = next_candidate(search, queue)) && reason == PREEMPT_FAIR_SHARE &&
               !passes(search, candidate))
            search->progress[queue->index].next++;
        if (candidate && evict(search, candidate, reason))
            return true;
    }
    return false;
}

/* Among those that the first round set aside, which are all that it left. */
static bool second_round(struct fair_search *search, struct quota_node *root)
{
    search->strategy = FAIR_INITIAL_SHARE;
    memset(search->progress, 0, search->tree->node_count * sizeof(*search->progress));
    for (struct quota_node *queue; (queue = pick_queue(search, root));) {
        struct admitted_workload *candidate = next_candidate(search, queue);

        search->progress[queue->index].done = true;
        if (queue != search->preemptor->queue && passes(search, candidate) &&
            evict(search, candidate, PREEMPT_FAIR_SHARE))
            return true;
    }
    return false;
}

victim_list find_fair_victims(struct arena *arena, const struct preemptor *preemptor)
{
    const struct quota_tree *tree = preemptor->tree;
    unsigned strategies = tree->config.fair_strategies;
    struct fair_search search = { arena, preemptor, tree,
                                  xcalloc(tree->node_count, sizeof(struct progress)) };
    struct quota_node *root = child_towards(NULL, preemptor->queue);
    bool fits;

    quota_charge_queue(preemptor->queue, &preemptor->wanted, 1);
    search.within_quota = !quota_is_over(preemptor->queue, &preemptor->lacking);
    search.strategy = strategies & FAIR_FINAL_SHARE ? FAIR_FINAL_SHARE : FAIR_INITIAL_SHARE;
    fits = first_round(&search, root) ||
           (strategies == (FAIR_FINAL_SHARE | FAIR_INITIAL_SHARE) && second_round(&search, root));
    quota_charge_queue(preemptor->queue, &preemptor->wanted, -1);
    free(search.progress);
    if (fits)
        spare_some(preemptor, &search.victims, true);
    vec_each(victim, &search.victims)
        quota_restore(victim->admitted);
    return fits ? search.victims : (victim_list){ 0 };
}
