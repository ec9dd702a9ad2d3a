#include "core/sim/reclaim.h"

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

static bool policy_allows(const char *policy, const struct ticket *ticket,
                          const struct holder *holder)
{
    if (streq(policy, "LowerOrNewerEqualPriority") && holder->priority == ticket->priority)
        return workload_since(holder->workload) > ticket->since;
    return streq(policy, "Any") ||
           (starts_with(policy, "Lower") && holder->priority < ticket->priority);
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

/* Whether every node from the victim's queue up to below the common ancestor is over its total. */
static bool still_borrows(const struct victim *victim, const share_list *pairs)
{
    for (const struct quota_node *node = victim->holder->queue; node != victim->ancestor;
         node = node->parent)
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

static bool consider(const struct newcomer *newcomer, const json_t *policies, struct victim *victim)
{
    const struct holder *holder = victim->holder;
    bool at_home = holder->queue == newcomer->queue;

    victim->ancestor = common_ancestor(newcomer->queue, holder->queue);
    if (holder->released || holder->queue->fault || !victim->ancestor ||
        !holds_any(holder, &newcomer->lacking) || !still_borrows(victim, &newcomer->lacking) ||
        !policy_allows(doc_text(policies, at_home ? "withinClusterQueue" : "reclaimWithinCohort"),
                       newcomer->ticket, holder))
        return false;
    if (at_home)
        victim->claim = CLAIM_HOME;
    else
        victim->claim = is_entitled(newcomer, victim->ancestor) ? CLAIM_OWED : CLAIM_BORROWED;
    victim->yields_to_borrower =
        victim->claim == CLAIM_BORROWED && queue_preempts_while_borrowing(newcomer->queue) &&
        holder->priority < newcomer->ticket->priority &&
        holder->priority <=
            doc_integer(policies, "borrowWithinCohort.maxPriorityThreshold", INT64_MAX);
    return true;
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
            !still_borrows(candidate, &newcomer->lacking))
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

victim_list find_victims(struct arena *arena, const struct quota_tree *tree,
                         const struct newcomer *newcomer)
{
    const json_t *policies = doc_at(newcomer->queue->object->doc, "spec.preemption");
    bool modest = !queue_preempts_while_borrowing(newcomer->queue), elsewhere = false, owed = false;
    victim_list candidates = { 0 }, victims;

    if (streq(text_or(doc_text(policies, "withinClusterQueue"), "Never"), "Never") &&
        streq(text_or(doc_text(policies, "reclaimWithinCohort"), "Never"), "Never"))
        return candidates;
    vec_each(holder, &tree->holders) {
        struct victim victim = { *holder };

        if (!consider(newcomer, policies, &victim))
            continue;
        elsewhere |= victim.claim != CLAIM_HOME;
        owed |= victim.claim == CLAIM_OWED;
        vec_push(arena, &candidates, victim);
    }
    vec_sort(&candidates, compare_victims);
    if (!elsewhere || (modest && !is_below_nominal(newcomer)))
        return try_pass(arena, newcomer, &candidates, true);
    victims = try_pass(arena, newcomer, &candidates, !modest || owed);
    return victims.count > 0 ? victims : try_pass(arena, newcomer, &candidates, modest && !owed);
}
