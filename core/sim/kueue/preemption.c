#include "core/sim/kueue/preemption.h"

#include "core/base/quantity.h"

static bool borrows_by_preempting(const struct quota_node *queue)
{
    return streq(doc_text(queue->object->doc, "spec.preemption.borrowWithinCohort.policy"),
                 "LowerPriority");
}

bool queue_preempts(const struct quota_node *queue)
{
    return queue->reclaims != POLICY_NEVER || queue->preempts_own != POLICY_NEVER;
}

bool queue_preempts_while_borrowing(const struct quota_tree *tree, const struct quota_node *queue)
{
    return borrows_by_preempting(queue) ||
           (tree->config.fair_strategies && queue->reclaims != POLICY_NEVER);
}

const char *victim_reason(const struct victim *victim)
{
    if (victim->reason == PREEMPT_IN_QUEUE)
        return "InClusterQueue";
    if (victim->reason == PREEMPT_FAIR_SHARE)
        return "InCohortFairSharing";
    return victim->yields_to_borrower ? "InCohortReclaimWhileBorrowing" : "InCohortReclamation";
}

/* Whether the policy can take any Workload of that priority. */
static bool policy_reaches(enum preemption_policy policy, const struct workload_info *info,
                           int64_t priority)
{
    if (policy == POLICY_LOWER_OR_NEWER)
        return priority <= info->priority;
    return policy == POLICY_ANY || (policy == POLICY_LOWER && priority < info->priority);
}

static bool policy_allows(enum preemption_policy policy, const struct workload_info *info,
                          const struct admitted_workload *admitted)
{
    if (!policy_reaches(policy, info, admitted->priority))
        return false;
    return admitted->priority < info->priority || policy == POLICY_ANY ||
           as_workload(admitted->workload)->since > info->since;
}

static bool holds_any(const struct admitted_workload *admitted, const usage_list *pairs)
{
    vec_each(entry, &admitted->usage)
        vec_each(wanted, pairs)
            if (entry->pair == wanted->pair)
                return true;
    return false;
}

enum preemption_policy preemption_policy(const struct preemptor *preemptor,
                                         const struct quota_node *queue)
{
    enum preemption_policy policy =
        queue == preemptor->queue ? preemptor->queue->preempts_own : preemptor->queue->reclaims;

    return !queue->fault && policy_reaches(policy, preemptor->info, queue->lowest_priority)
               ? policy
               : POLICY_NEVER;
}

bool is_preemption_candidate(const struct preemptor *preemptor, enum preemption_policy policy,
                             const struct admitted_workload *admitted)
{
    return !admitted->released && policy_allows(policy, preemptor->info, admitted) &&
           holds_any(admitted, &preemptor->lacking);
}

bool quota_is_over(const struct quota_node *node, const usage_list *pairs)
{
    vec_each(entry, pairs)
        if (!quota_covers(node, entry->pair, 0))
            return true;
    return false;
}

/* Whether every node from the queue up to below the ancestor is over its total. */
static bool still_borrows(const struct quota_node *queue, const struct quota_node *ancestor,
                          const usage_list *pairs)
{
    for (const struct quota_node *node = queue; node != ancestor; node = node->parent)
        if (!quota_is_over(node, pairs))
            return false;
    return true;
}

/* Whether the whole request fits the total of some node below `ancestor`. */
static bool is_entitled(const struct preemptor *preemptor, const struct quota_node *ancestor)
{
    for (const struct quota_node *node = preemptor->queue; node != ancestor; node = node->parent) {
        bool fits = true;

        vec_each(entry, &preemptor->wanted) {
            int64_t rest = entry->amount;

            for (const struct quota_node *below = preemptor->queue; below != node && rest > 0;
                 below = below->parent)
                rest -= quota_spare(below, entry->pair);
            fits &= quota_covers(node, entry->pair, max_int64(rest, 0));
        }
        if (fits)
            return true;
    }
    return false;
}

/* Adds those of one queue that the preemptor's policies let it preempt. */
static void add_candidates(struct arena *arena, const struct preemptor *preemptor,
                           const struct quota_node *queue, struct victim victim,
                           victim_list *candidates)
{
    const json_t *policies = doc_at(preemptor->queue->object->doc, "spec.preemption");
    enum preemption_policy policy = preemption_policy(preemptor, queue);
    int64_t threshold = doc_integer(policies, "borrowWithinCohort.maxPriorityThreshold", INT64_MAX);
    bool may_yield = victim.reason == PREEMPT_BORROWER && borrows_by_preempting(preemptor->queue);

    if (policy == POLICY_NEVER)
        return;
    vec_each(entry, &queue->admitted) {
        struct admitted_workload *admitted = victim.admitted = *entry;

        if (!is_preemption_candidate(preemptor, policy, admitted))
            continue;
        victim.yields_to_borrower = may_yield && admitted->priority < preemptor->info->priority &&
                                    admitted->priority <= threshold;
        vec_push(arena, candidates, victim);
    }
}

/* Without `any_borrower`, only those whose quota is owed to the preemptor. */
static void add_cohort_candidates(struct arena *arena, const struct preemptor *preemptor,
                                  bool any_borrower, victim_list *candidates)
{
    const struct quota_node *root = quota_root(preemptor->queue);

    if (preemptor->queue->reclaims == POLICY_NEVER ||
        (!any_borrower && !is_entitled(preemptor, root)))
        return;
    vec_each(queue, &root->queues) {
        struct victim victim = { .ancestor = quota_common_ancestor(preemptor->queue, *queue) };

        if (*queue == preemptor->queue ||
            !still_borrows(*queue, victim.ancestor, &preemptor->lacking))
            continue;
        victim.reason =
            is_entitled(preemptor, victim.ancestor) ? PREEMPT_RECLAIM : PREEMPT_BORROWER;
        if (any_borrower || victim.reason == PREEMPT_RECLAIM)
            add_candidates(arena, preemptor, *queue, victim, candidates);
    }
}

static int compare_victims(const void *left, const void *right)
{
    const struct victim *first = left, *second = right;
    const struct admitted_workload *a = first->admitted, *b = second->admitted;

    if (a->evicted == b->evicted && first->reason != second->reason)
        return first->reason < second->reason ? -1 : 1;
    return admitted_compare(a, b);
}

bool preemptor_fits(const struct preemptor *preemptor, bool borrowing)
{
    vec_each(entry, &preemptor->wanted)
        if (entry->amount > quota_available(preemptor->queue, entry->pair) ||
            (!borrowing && !quota_covers(preemptor->queue, entry->pair, entry->amount)))
            return false;
    return pod_sets_have_room(&preemptor->placements, false);
}

/* The last victim made the difference, but some of those before it may not be needed. */
void spare_some(const struct preemptor *preemptor, victim_list *victims, bool borrowing)
{
    for (size_t i = victims->count - 1; i-- > 0;) {
        quota_restore(victims->items[i].admitted);
        if (preemptor_fits(preemptor, borrowing))
            victims->items[i] = victims->items[--victims->count];
        else
            quota_release(victims->items[i].admitted);
    }
}

static victim_list try_pass(struct arena *arena, const struct preemptor *preemptor,
                            const victim_list *candidates, bool borrowing)
{
    victim_list victims = { 0 };
    bool enough = false;

    vec_each(candidate, candidates) {
        if ((borrowing && candidate->reason == PREEMPT_BORROWER &&
             !candidate->yields_to_borrower) ||
            !still_borrows(candidate->admitted->queue, candidate->ancestor, &preemptor->lacking))
            continue;
        quota_release(candidate->admitted);
        vec_push(arena, &victims, *candidate);
        enough = preemptor_fits(preemptor, borrowing);
        if (enough)
            break;
    }
    if (enough)
        spare_some(preemptor, &victims, borrowing);
    vec_each(victim, &victims)
        quota_restore(victim->admitted);
    return enough ? victims : (victim_list){ 0 };
}

static bool is_below_nominal(const struct preemptor *preemptor)
{
    vec_each(entry, &preemptor->lacking)
        if (preemptor->queue->quotas[entry->pair].used >=
            preemptor->queue->quotas[entry->pair].nominal)
            return false;
    return true;
}

/* Whether the preemptor would need no borrowing once all of these were gone from its queue. */
static bool could_stay_within_quota(const struct preemptor *preemptor, const victim_list *at_home)
{
    vec_each(entry, &preemptor->wanted) {
        int64_t growth = entry->amount;

        vec_each(victim, at_home)
            growth = quantity_add(growth, -usage_get(&victim->admitted->usage, entry->pair));
        if (!quota_covers(preemptor->queue, entry->pair, growth))
            return false;
    }
    return true;
}

static victim_list find_classic_victims(struct arena *arena, const struct preemptor *preemptor)
{
    bool modest = !borrows_by_preempting(preemptor->queue);
    bool must_borrow = modest && !is_below_nominal(preemptor), elsewhere = false, owed = false;
    victim_list candidates = { 0 }, victims;

    add_candidates(arena, preemptor, preemptor->queue,
                   (struct victim){ .reason = PREEMPT_IN_QUEUE, .ancestor = preemptor->queue },
                   &candidates);
    /* One borrower takes nothing from another, which spares most searches the rest of the cohort.
     */
    add_cohort_candidates(
        arena, preemptor,
        !modest || (!must_borrow && could_stay_within_quota(preemptor, &candidates)), &candidates);
    vec_each(candidate, &candidates) {
        elsewhere |= candidate->reason != PREEMPT_IN_QUEUE;
        owed |= candidate->reason == PREEMPT_RECLAIM;
    }
    vec_sort(&candidates, compare_victims);
    if (!elsewhere || must_borrow)
        return try_pass(arena, preemptor, &candidates, true);
    victims = try_pass(arena, preemptor, &candidates, !modest || owed);
    return victims.count > 0 ? victims : try_pass(arena, preemptor, &candidates, modest && !owed);
}

/* Equal for preemptors that find the same victims. */
static void describe_preemptor(struct buf *key, const struct preemptor *preemptor)
{
    key_add_number(key, (int64_t)preemptor->queue->position);
    key_add_number(key, preemptor->info->priority);
    if (preemptor->queue->preempts_own == POLICY_LOWER_OR_NEWER)
        key_add_number(key, preemptor->info->since);
    vec_each(entry, &preemptor->wanted) {
        key_add_number(key, (int64_t)entry->pair);
        key_add_number(key, entry->amount);
    }
    key_add_text(key, "lacks");
    vec_each(entry, &preemptor->lacking)
        key_add_number(key, (int64_t)entry->pair);
}

struct victim_search {
    uint64_t state; /* of the cohort, plus one; 0 before the first search */
    victim_list victims;
};

static victim_list copy_victims(struct arena *arena, victim_list room, const victim_list *victims)
{
    room.count = 0;
    vec_each(victim, victims)
        vec_push(arena, &room, *victim);
    return room;
}

/* Many that wait are alike, and a search visits the whole cohort, so the latest are kept. */
victim_list find_victims(struct arena *arena, const struct preemptor *preemptor)
{
    struct quota_tree *tree = preemptor->tree;
    victim_list (*find)(struct arena *, const struct preemptor *) =
        tree->config.fair_strategies ? find_fair_victims : find_classic_victims;
    uint64_t state = quota_root(preemptor->queue)->state + 1;
    struct victim_search *latest;
    struct buf key = { 0 };

    if (!queue_preempts(preemptor->queue) || preemptor->info->never_preempts)
        return (victim_list){ 0 };
    if (preemptor->placements.count > 0)
        return find(arena, preemptor);
    describe_preemptor(&key, preemptor);
    if (!map_get(&tree->searches, buf_text(&key)))
        *map_put(tree->arena, &tree->searches, arena_strdup(tree->arena, buf_text(&key))) =
            arena_new(tree->arena, struct victim_search);
    latest = *map_get(&tree->searches, buf_text(&key));
    buf_release(&key);
    if (latest->state != state) {
        victim_list victims = find(arena, preemptor);

        *latest =
            (struct victim_search){ state, copy_victims(tree->arena, latest->victims, &victims) };
    }
    return copy_victims(arena, (victim_list){ 0 }, &latest->victims);
}
