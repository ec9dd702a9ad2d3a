/* What the search for room and the check of its plans share. */
#pragma once

#include "core/whatif/unblock/occupant.h"

/* The search keeps these in a list, so that it can put the simulation aside and back. */
struct room_action {
    enum { ROOM_MOVE, ROOM_LOSE, ROOM_STOP, ROOM_UNCORDON, ROOM_PLACE, ROOM_REPLACE } type;
    struct sim_node *node;
    const struct pod *pod;           /* that is placed */
    const struct occupant *occupant; /* that leaves */
};

typedef VEC(struct room_action) room_action_list;

/* Others' pods that wait and are alike. */
struct rival_group {
    const struct pod *pod;
    size_t count;
};

struct room_problem {
    struct arena *arena;
    struct sim *sim;
    const struct room_request *request;
    bool *liftable; /* by node: it is open in the simulation, but really cordoned */
    VEC(struct rival_group) rivals;
};

struct room_verdict {
    bool works;
    const struct pod *stranded; /* a replacement without a node */
    const struct pod *rival;    /* that took the room */
    bool in_doubt; /* it would work only if a pod got devices that could not be simulated */
};

void room_action_apply(struct sim *sim, const struct room_action *action);
/* Plays the actions out as the cluster would, from the state before them, and comes back to that.
 */
struct room_verdict room_check(const struct room_problem *problem, const room_action_list *actions,
                               struct room_plan *plan);
