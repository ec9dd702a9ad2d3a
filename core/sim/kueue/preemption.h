/* Whom Kueue would preempt, without fair sharing. */
#pragma once

#include "core/sim/kueue/cohort.h"
#include "core/sim/kueue/workload_info.h"

/* In the order in which Kueue takes them. */
enum claim {
    CLAIM_OWED,     /* it borrows what the newcomer's part of the tree is entitled to */
    CLAIM_BORROWED, /* it borrows, and so might the newcomer */
    CLAIM_HOME,     /* it is in the newcomer's own queue */
};

struct victim {
    struct holder *holder;
    enum claim claim;
    bool yields_to_borrower;           /* CLAIM_BORROWED, under borrowWithinCohort */
    const struct quota_node *ancestor; /* the lowest that it shares with the newcomer */
};

typedef VEC(struct victim) victim_list;

struct newcomer {
    const struct ticket *ticket;
    const struct quota_node *queue;
    share_list wanted;
    share_list lacking; /* those of the wanted pairs that do not fit */
};

/* Empty if no preemption makes room. It works on the tree, and leaves it as it was. */
victim_list find_victims(struct arena *arena, const struct newcomer *newcomer);
bool queue_preempts_while_borrowing(const struct quota_node *queue);
/* The reason in the victim's Preempted condition. */
const char *victim_reason(const struct victim *victim);
