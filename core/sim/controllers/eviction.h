/* The whole course of an eviction: controllers replace pods, which may preempt further ones. */
#pragma once

#include "core/model/owners.h"
#include "core/sim/controllers/reaction.h"
#include "core/sim/scheduler/disruption.h"

/* What decides that course, besides KINDS_SIM. */
#define KINDS_REACTION                                                                             \
    (KIND_BIT(KIND_JOB) | KIND_BIT(KIND_RAY_CLUSTER) | KIND_BIT(KIND_PYTORCH_JOB))

/* A budget that allows fewer disruptions than there are. */
struct overdrawn_budget {
    struct budget budget;
    enum overdraft {
        BUDGET_SLOWS, /* each eviction waits for the replacement of an earlier one */
        BUDGET_BLOCKS,
        BUDGET_OVERLAPS, /* another budget selects the same pod, which no eviction then passes */
    } overdraft;
};

typedef VEC(struct overdrawn_budget) overdrawn_list;

struct eviction_result {
    move_list moves;   /* of the evicted pods, and then of those that were preempted */
    move_list waiting; /* of the pods that waited already */
    struct reaction reaction;
    /* Courses with other harm, which other orders of the replacements and other ties led to. */
    VEC(struct eviction_result) alternatives;
};

/*
 * Takes the pods off their nodes, and places their replacements and the waiting pods in the
 * scheduler's order. The `preemptors`, from waiting_preemptors before the change, take only room
 * that is free. Leaves the simulation in the state that results.
 */
struct eviction_result simulate_evictions(struct arena *arena, struct sim *sim,
                                          const pod_list *pods,
                                          const struct string_set *preemptors);
/* Says that their preemptions were left out, if any pod has to move. */
void note_preemptors(struct arena *arena, const struct eviction_result *result,
                     const struct string_set *preemptors, string_list *notes);
/* How the moves that were not preemptions stand to the disruption budgets. */
overdrawn_list overdrawn_budgets(struct arena *arena, const struct cluster *cluster,
                                 const move_list *moves);
