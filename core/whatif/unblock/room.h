/* The least harmful ways to make room on the nodes for the pods of one workload. */
#pragma once

#include "core/model/owners.h"
#include "core/sim/devices/use.h"
#include "core/sim/scheduler/disruption.h"

/* From the best to the worst. */
enum disturbance { DISTURBS_NOTHING, DISTURBS_REPLICAS, DISTURBS_WORK };

/* In the order in which they decide. */
struct room_cost {
    enum disturbance disturbance;
    size_t working;  /* pods that are stopped or lost and not idle, where any are idle */
    size_t pods;     /* that are evicted or stopped */
    size_t failed;   /* of those: evicted, and lost with their work */
    size_t stopped;  /* of those */
    size_t stateful; /* of those that move: not a ReplicaSet's */
    size_t changes;  /* to nodes and settings */
    int64_t devices; /* that the pods hold */
};

/* NULL if no pod is known to be idle, so that there is nothing to prefer. */
const struct use_index *idle_work_index(struct arena *arena, const struct cluster *cluster);
/* The `working` of stopping these pods together. `idle` is from that function. */
size_t working_pods(const struct use_index *idle, const pod_list *pods);
int room_cost_compare(const struct room_cost *a, const struct room_cost *b);

/*
 * Uncordon, cordon, stop, evict, wait for the replacements, lift the cordons: then the pods start,
 * in whatever order the scheduler takes them and however it breaks ties.
 */
struct room_plan {
    struct room_cost cost;
    string_list uncordoned;
    string_list cordoned; /* only meanwhile, so that no replacement takes the freed place */
    object_list stopped;  /* each is a controlling_workload */
    move_list moves;      /* MOVE_PLACED or MOVE_LOST */
    string_list nodes;    /* where the pods start */
};

typedef VEC(struct room_plan) room_plan_list;

struct room_request {
    const struct object *workload; /* whose own pods stay */
    pod_list pods;
    const struct string_set *barred; /* nodes that are out of service for a reason; or NULL */
    const struct use_index *idle;    /* see idle_work_index; or NULL */
    bool may_uncordon; /* the others. This lifts their cordons in the simulation for good */
    bool only_advises; /* so work counts as stoppable even where gpuadm knows no switch for it */
    bool may_fail;     /* work whose eviction is `would-fail` */
};

struct room_answer {
    room_plan_list plans;    /* the cheapest first; the first of each disturbance is its cheapest */
    const struct pod *rival; /* that waits too, and took room that was tried; or NULL */
    bool has_nodes;          /* some node could hold each of the pods if it were empty */
    bool cut_short;          /* there may be a cheaper plan, or one where none was found */
};

/* Leaves the pods of the simulation as they were. The answer lives in `arena`. */
struct room_answer whatif_room_for(struct arena *arena, struct sim *sim,
                                   const struct room_request *request);
