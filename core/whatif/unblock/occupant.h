/* What the search for room may do with a running pod. */
#pragma once

#include "core/base/map.h"
#include "core/whatif/unblock/room.h"

struct occupant {
    const struct pod *pod;
    bool examined;   /* the next five are known */
    bool movable;    /* its replacement starts elsewhere, and no work is lost that may not be */
    bool expendable; /* it may be evicted though nothing replaces it */
    const struct object *workload;      /* that can be stopped, or NULL */
    pod_list siblings;                  /* all that hold a node and end with that */
    size_t working;                     /* of those: see room_cost */
    struct shape_choices *destinations; /* once the search has needed them */
    bool kept;                          /* an earlier branch has tried all plans that disturb it */
};

/* What stopping a workload would end. */
struct stop_effect {
    bool known;
    const struct object *workload; /* NULL if it cannot be stopped */
    pod_list pods;                 /* that hold a node */
    size_t working;
};

/* Serves one search. Set all but `stops`. */
struct occupant_examiner {
    struct arena *arena;
    const struct cluster *cluster;
    const struct room_request *request;
    struct owner_index *owners;
    MAP(struct stop_effect) stops; /* by workload */
};

/* Fills in what follows from its `pod`. */
void occupant_examine(struct occupant_examiner *examiner, struct occupant *occupant);
