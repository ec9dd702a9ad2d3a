/* The least harmful changes that start a stuck workload: through Kueue, the quotas and the nodes.
 */
#pragma once

#include "core/whatif/unblock/room.h"

struct unblock_option {
    struct room_plan room; /* its cost covers all of the option */
    json_t *edits;         /* an array of queues and quotas as they would be */
    string_list changes;   /* those in words, such as "resume ClusterQueue a" */
    const char *queue;     /* the LocalQueue that it moves to, or NULL */
    taint_list tolerated;  /* by `pods` */
    pod_list pods;         /* that wait for a node */
};

struct unblock_answer {
    VEC(struct unblock_option) options; /* at most three, the cheapest first */
    enum unblock_obstacle {
        UNBLOCK_NOTHING_WAITS, /* it lacks neither admission nor a node */
        UNBLOCK_NOT_ADMITTED,
        UNBLOCK_NO_NODE, /* even an empty one */
        UNBLOCK_NO_ROOM,
    } obstacle;              /* the last that was met, if there is no option */
    const struct pod *rival; /* as in room_answer */
    bool cut_short;
    string_list not_modelled;
};

/* `request` needs no pods. The nodes and pods must be known. All of the answer lives in `arena`. */
struct unblock_answer whatif_unblock(struct arena *arena, const struct cluster *cluster,
                                     const struct room_request *request);
