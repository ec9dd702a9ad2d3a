/* Whom Kueue would preempt. */
#pragma once

#include "core/sim/kueue/cohort.h"
#include "core/sim/kueue/placement.h"

/* In the order in which Kueue takes them. */
enum preemption_reason {
    PREEMPT_RECLAIM,    /* it borrows what the preemptor's part of the tree is entitled to */
    PREEMPT_BORROWER,   /* it borrows, and so might the preemptor */
    PREEMPT_IN_QUEUE,   /* it is in the preemptor's own queue */
    PREEMPT_FAIR_SHARE, /* its part of the tree has the higher share */
};

struct victim {
    struct admitted_workload *admitted;
    enum preemption_reason reason;
    bool yields_to_borrower;           /* PREEMPT_BORROWER, under borrowWithinCohort */
    const struct quota_node *ancestor; /* the lowest that it shares with the preemptor */
};

typedef VEC(struct victim) victim_list;

struct preemptor {
    struct quota_tree *tree;
    const struct workload_info *info;
    struct quota_node *queue;
    usage_list wanted;
    usage_list lacking;        /* those of the wanted pairs that do not fit */
    placement_list placements; /* which need room too */
};

/* Empty if no preemption makes room. It works on the tree, and leaves it as it was. */
victim_list find_victims(struct arena *arena, const struct preemptor *preemptor);
/* Whether any of its policies lets it. */
bool queue_preempts(const struct quota_node *queue);
bool queue_preempts_while_borrowing(const struct quota_tree *tree, const struct quota_node *queue);
/* The reason in the victim's Preempted condition. */
const char *victim_reason(const struct victim *victim);

/* What the two searches share; find_victims chooses between them. */
victim_list find_fair_victims(struct arena *arena, const struct preemptor *preemptor);
/* The preemptor's policy for that queue; POLICY_NEVER if it can take nobody there. */
enum preemption_policy preemption_policy(const struct preemptor *preemptor,
                                         const struct quota_node *queue);
bool is_preemption_candidate(const struct preemptor *preemptor, enum preemption_policy policy,
                             const struct admitted_workload *admitted);
/* Whether the node uses more than its total in one of the pairs. */
bool quota_is_over(const struct quota_node *node, const usage_list *pairs);
bool preemptor_fits(const struct preemptor *preemptor, bool borrowing);
/* Restores those of the released victims that can stay, and takes them off the list. */
void spare_some(const struct preemptor *preemptor, victim_list *victims, bool borrowing);
