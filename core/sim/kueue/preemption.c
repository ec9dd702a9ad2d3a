#include "core/sim/kueue/preemption.h"

#include "core/base/quantity.h"

bool queue_preempts_while_borrowing(const struct quota_node *queue)
{
    return streq(doc_text(queue->object->doc, "spec.preemption.borrowWithinCohort.policy"),
                 "LowerPriority");
}

const char *victim_reason(const struct victim *victim)
{
    if (victim->claim == CLAIM_HOME)
        return "InClusterQueue";
    return victim->yields_to_borrower ? "InCohortReclaimWhileBorrowing" : "InCohortReclamation";
}

/* Whether the policy can take any Workload of that priority. */
static bool policy_reaches(const char *policy, const struct ticket *ticket, int64_t priority)
{
    if (streq(policy, "LowerOrNewerEqualPriority"))
        return priority <= ticket->priority;
    return streq(policy, "Any") || (starts_with(policy, "Lower") && priority < ticket->priority);
}

static bool policy_allows(const char *policy, const struct ticket *ticket,
                          const struct holder *holder)
{
    if (!policy_reaches(policy, ticket, holder->priority))
        return false;
    return holder->priority < ticket->priority || streq(policy, "Any") ||
           as_workload(holder->workload)->since > ticket->since;
}

static bool holds_any(const struct holder *holder, const share_list *pairs)
{
    vec_each(share, &holder->shares)
        vec_each(wanted, pairs)
            if (share->pair == wanted->pair)
                return true;
    return false;
}

static bool is_over(const struct quota_node *node, const share_list *pairs)
{
    vec_each(share, pairs)
        if (!quota_covers(node, share->pair, 0))
            return true;
    return false;
}

/* Whether every node from the queue up to below the ancestor is over its total. */
static bool still_borrows(const struct quota_node *queue, const struct quota_node *ancestor,
                          const share_list *pairs)
{
    for (const struct quota_node *node = queue; node != ancestor; node = node->parent)
        if (!is_over(node, pairs))
            return false;
    return true;
}

static const struct quota_node *common_ancestor(const struct quota_node *a,
                                                const struct quota_node *b)
{
    for (; a; a = a->parent)
        for (const struct quota_node *node = b; node; node = node->parent)
            if (node == a)
                return a;
    return NULL;
}

/* Whether the whole request fits the total of some node below `ancestor`. */
static bool is_entitled(const struct newcomer *newcomer, const struct quota_node *ancestor)
{
    for (const struct quota_node *node = newcomer->queue; node != ancestor; node = node->parent) {
        bool fits = true;

        vec_each(share, &newcomer->wanted) {
            int64_t rest = share->amount;

            for (const struct quota_node *below = newcomer->queue; below != node && rest > 0;
                 below = below->parent)
                rest -= quota_spare(below, share->pair);
            fits &= quota_covers(node, share->pair, max_int64(rest, 0));
        }
        if (fits)
            return true;
    }
    return false;
}

/* Adds those of one queue that the newcomer's policies let it preempt. */
static void add_candidates(struct arena *arena, const struct newcomer *newcomer,
                           const struct quota_node *queue, struct victim victim,
                           victim_list *candidates)
{
    const json_t *policies = doc_at(newcomer->queue->object->doc, "spec.preemption");
    const char *policy = doc_text(policies, victim.claim == CLAIM_HOME ? "withinClusterQueue"
                                                                       : "reclaimWithinCohort");
    int64_t threshold = doc_integer(policies, "borrowWithinCohort.maxPriorityThreshold", INT64_MAX);
    bool may_yield =
        victim.claim == CLAIM_BORROWED && queue_preempts_while_borrowing(newcomer->queue);

    if (queue->fault || !policy_reaches(policy, newcomer->ticket, queue->lowest_priority))
        return;
    vec_each(entry, &queue->holders) {
        struct holder *holder = victim.holder = *entry;

        if (holder->released || !policy_allows(policy, newcomer->ticket, holder) ||
            !holds_any(holder, &newcomer->lacking))
            continue;
        victim.yields_to_borrower = may_yield && holder->priority < newcomer->ticket->priority &&
                                    holder->priority <= threshold;
        vec_push(arena, candidates, victim);
    }
}

/* Without `any_borrower`, only those whose quota is owed to the newcomer. */
static void add_cohort_candidates(struct arena *arena, const struct newcomer *newcomer,
                                  bool any_borrower, victim_list *candidates)
{
    const struct quota_node *root = quota_root(newcomer->queue);

    if (streq(text_or(doc_text(newcomer->queue->object->doc, "spec.preemption.reclaimWithinCohort"),
                      "Never"),
              "Never"))
        return;
    if (!any_borrower && !is_entitled(newcomer, root))
        return;
    vec_each(queue, &root->queues) {
        struct victim victim = { .ancestor = common_ancestor(newcomer->queue, *queue) };

        if (*queue == newcomer->queue ||
            !still_borrows(*queue, victim.ancestor, &newcomer->lacking))
            continue;
        victim.claim = is_entitled(newcomer, victim.ancestor) ? CLAIM_OWED : CLAIM_BORROWED;
        if (any_borrower || victim.claim == CLAIM_OWED)
            add_candidates(arena, newcomer, *queue, victim, candidates);
    }
}

static int compare_victims(const void *left, const void *right)
{
    const struct victim *first = left, *second = right;
    const struct holder *a = first->holder, *b = second->holder;

    if (a->evicted != b->evicted)
        return a->evicted ? -1 : 1;
    if (first->claim != second->claim)
        return first->claim < second->claim ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    if (a->reserved != b->reserved)
        return a->reserved > b->reserved ? -1 : 1;
    return strcmp(workload_tie_breaker(a->workload), workload_tie_breaker(b->workload));
}

static bool fits(const struct newcomer *newcomer, bool borrowing)
{
    vec_each(share, &newcomer->wanted)
        if (share->amount > quota_available(newcomer->queue, share->pair) ||
            (!borrowing && !quota_covers(newcomer->queue, share->pair, share->amount)))
            return false;
    return true;
}

/* The last victim made the difference, but some of those before it may not be needed. */
static void spare_some(const struct newcomer *newcomer, victim_list *victims, bool borrowing)
{
    for (size_t i = victims->count - 1; i-- > 0;) {
        holder_restore(victims->items[i].holder);
        if (fits(newcomer, borrowing))
            victims->items[i] = victims->items[--victims->count];
        else
            holder_release(victims->items[i].holder);
    }
}

static victim_list try_pass(struct arena *arena, const struct newcomer *newcomer,
                            const victim_list *candidates, bool borrowing)
{
    victim_list victims = { 0 };
    bool enough = false;

    vec_each(candidate, candidates) {
        if ((borrowing && candidate->claim == CLAIM_BORROWED && !candidate->yields_to_borrower) ||
            !still_borrows(candidate->holder->queue, candidate->ancestor, &newcomer->lacking))
            continue;
        holder_release(candidate->holder);
        vec_push(arena, &victims, *candidate);
        enough = fits(newcomer, borrowing);
        if (enough)
            break;
    }
    if (enough)
        spare_some(newcomer, &victims, borrowing);
    vec_each(victim, &victims)
        holder_restore(victim->holder);
    return enough ? victims : (victim_list){ 0 };
}

static bool is_below_nominal(const struct newcomer *newcomer)
{
    vec_each(share, &newcomer->lacking)
        if (newcomer->queue->quotas[share->pair].used >=
            newcomer->queue->quotas[share->pair].nominal)
            return false;
    return true;
}

/* Whether the newcomer would need no borrowing once all of these were gone from its queue. */
static bool could_stay_within_quota(const struct newcomer *newcomer, const victim_list *at_home)
{
    vec_each(share, &newcomer->wanted) {
        int64_t growth = share->amount;

        vec_each(victim, at_home)
            growth = quantity_add(growth, -shares_get(&victim->holder->shares, share->pair));
        if (!quota_covers(newcomer->queue, share->pair, growth))
            return false;
    }
    return true;
}

victim_list find_victims(struct arena *arena, const struct newcomer *newcomer)
{
    bool modest = !queue_preempts_while_borrowing(newcomer->queue);
    bool must_borrow = modest && !is_below_nominal(newcomer), elsewhere = false, owed = false;
    victim_list candidates = { 0 }, victims;

    add_candidates(arena, newcomer, newcomer->queue,
                   (struct victim){ .claim = CLAIM_HOME, .ancestor = newcomer->queue },
                   &candidates);
    /* One borrower takes nothing from another, which spares most searches the rest of the cohort.
     */
    add_cohort_candidates(
        arena, newcomer,
        !modest || (!must_borrow && could_stay_within_quota(newcomer, &candidates)), &candidates);
    vec_each(candidate, &candidates) {
        elsewhere |= candidate->claim != CLAIM_HOME;
        owed |= candidate->claim == CLAIM_OWED;
    }
    vec_sort(&candidates, compare_victims);
    if (!elsewhere || must_borrow)
        return try_pass(arena, newcomer, &candidates, true);
    victims = try_pass(arena, newcomer, &candidates, !modest || owed);
    return victims.count > 0 ? victims : try_pass(arena, newcomer, &candidates, modest && !owed);
}
