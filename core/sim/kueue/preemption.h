/* Whom Kueue would preempt, without fair sharing. */
#pragma once

#include "core/sim/kueue/cohort.h"
#include "core/sim/kueue/workload_info.h"

/* In the order in which Kueue takes them. */
enum preemption_reason {
    PREEMPT_RECLAIM,  /* it borrows what the preemptor's part of the tree is entitled to */
    PREEMPT_BORROWER, /* it borrows, and so might the preemptor */
    PREEMPT_IN_QUEUE, /* it is in the preemptor's own queue */
};

struct victim {
    struct admitted_workload *admitted;
    enum preemption_reason reason;
    bool yields_to_borrower;           /* PREEMPT_BORROWER, under borrowWithinCohort */
    const struct quota_node *ancestor; /* the lowest that it shares with the preemptor */
};

typedef VEC(struct victim) victim_list;

struct preemptor {
    const struct workload_info *info;
    const struct quota_node *queue;
    usage_list wanted;
    usage_list lacking; /* those of the wanted pairs that do not fit */
};

/* Empty if no preemption makes room. It works on the tree, and leaves it as it was. */
victim_list find_victims(struct arena *arena, const struct preemptor *preemptor);
bool queue_preempts_while_borrowing(const struct quota_node *queue);
/* The reason in the victim's Preempted condition. */
const char *victim_reason(const struct victim *victim);
