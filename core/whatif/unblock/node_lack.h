/* What a pod lacks on a node, and which pods there hold it. Results borrow from the arguments. */
#pragma once

#include "core/sim/scheduler/devices.h"

enum { NEVER = 1 << 30 }; /* more pods than any plan disturbs */

struct node_lack {
    int64_t amount;             /* 0 if it lacks nothing */
    const char *resource;       /* NULL for the devices of its claims */
    struct claim_needs *claims; /* those */
};

/* The clearest one: a device before the others. `claims` are the pod's, or NULL. */
struct node_lack node_lack_of(const struct sim *sim, const struct sim_node *node,
                              const struct pod *pod, struct claim_needs *claims);
/* How much of what is lacking a pod on the node has. */
int64_t node_lack_held(const struct sim *sim, const struct sim_node *node, const struct pod *pod,
                       const struct node_lack *lack);
/* No fewer pods than this can free enough, or NEVER. It does not ask what may be done with them. */
size_t node_lack_least_pods(const struct sim *sim, const struct sim_node *node,
                            const struct node_lack *lack);
