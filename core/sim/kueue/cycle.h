/* Kueue's scheduling cycles: each takes the head of every queue, and lets in those that fit. */
#pragma once

#include "core/sim/kueue/kueue.h"

/* Quota that a Workload lacked when it was last tried. */
struct lack {
    size_t pair;
    int64_t amount;
    int64_t most_free; /* that it has been tried with */
};

/* Waiting Workloads that ask for the same. Kueue sets them all aside when one fails. */
struct equivalence_class {
    const struct workload_info *first; /* the one that was last tried, in `arena`; or NULL */
    struct arena *arena;
    VEC(struct lack) lacks;
    bool set_aside;
    bool may_preempt;   /* and so do with less */
    bool lacks_more;    /* than `lacks` says, such as room in a topology */
    bool must_be_tried; /* whatever is free */
};

/*
 * Admits all that wait and can be, and returns their results. With a `newcomer`, it stops where
 * that one's turn has come.
 */
admission_result_list kueue_run(struct kueue *kueue, const struct workload_info *newcomer);
/* After a Workload has given its quota back: lets the next run try those that this could help. */
void kueue_requeue_after(struct kueue *kueue, const struct admitted_workload *released);
/* Puts a preempted Workload back in its queue. */
void kueue_requeue_victim(struct kueue *kueue, const struct admitted_workload *victim);
