/* Taking running pods away: budgets, preemption, and where displaced pods go. */
#pragma once

#include "core/sim/scheduler/sim.h"

struct budget {
    const struct object *object; /* a PodDisruptionBudget */
    struct selector selector;
    int64_t allowed; /* evictions */
    int64_t taken;
};

typedef VEC(struct budget) budget_list;

budget_list cluster_budgets(struct arena *arena, const struct cluster *cluster);
/* Those of the cluster's budgets that are in the pod's namespace. It shares their items. */
budget_list budgets_near(const struct cluster *cluster, const budget_list *budgets,
                         const struct pod *pod);

struct preemption {
    const struct sim_node *node; /* NULL if evicting would not help */
    pod_list victims;            /* the most important first */
    size_t violations;           /* victims that a budget protects */
};

/* Whom the scheduler would evict to make room for `pod`, which fits nowhere now. */
struct preemption sim_preempt(struct arena *arena, const struct sim *sim, const struct pod *pod);

typedef VEC(struct preemption) preemption_list;

/*
 * Binds `count` copies of the pod, evicting for those that need it, and appends the preemptions.
 * False, with the simulation left part of the way, if that does not start them all.
 */
bool sim_preempt_copies(struct arena *arena, struct sim *sim, const struct pod *pod, int64_t count,
                        preemption_list *preemptions);

enum move_outcome {
    MOVE_PLACED,
    MOVE_STRANDED, /* its replacement finds no node */
    MOVE_LOST,     /* nothing would replace it */
};

struct move {
    const struct pod *pod;
    enum move_outcome outcome;
    const struct sim_node *to;   /* MOVE_PLACED */
    const struct pod *preemptor; /* that took its place, or NULL */
    bool never_preempts;         /* whatever its priority */
    uint64_t arrival;            /* for sim_schedule */
    const char *doubt;           /* MOVE_PLACED: see sim_doubt */
};

typedef VEC(struct move) move_list;

/*
 * Sorts the moves into the scheduler's order, and places all but the lost. If `victims` is not NULL
 * they may preempt: the pods that they take off a node are appended to it.
 */
void sim_schedule(struct arena *arena, struct sim *sim, move_list *moves, move_list *victims);
/* Those that the scheduler is trying to place, as MOVE_STRANDED. */
move_list waiting_pods(struct arena *arena, const struct cluster *cluster);
/*
 * The paths of those that find no node, and could preempt as things are. The scheduler is about to
 * do that whatever is changed, so no change is to blame for it.
 */
struct string_set waiting_preemptors(struct arena *arena, const struct sim *sim);
/* Places those, without preemption. None is MOVE_LOST. */
move_list sim_settle(struct arena *arena, struct sim *sim);
/* Seconds until the node's NoExecute taints evict the pod; -1 if they never do. */
int64_t eviction_delay(const struct node *node, const struct pod *pod);
