/* Whether a remedy would start the pods of a workload that wait for nodes. */
#pragma once

#include "core/sim/scheduler/disruption.h"

/* Zeroed, it changes nothing. */
struct pod_change {
    taint_list tolerated;
    bool any_node;       /* without its node selector and node affinity */
    const char *renamed; /* a resource that it asks for as `new_name`; or NULL */
    const char *new_name;
    resource_list at_most; /* larger requests are lowered to these */
};

/* A copy in `arena`, which borrows from the pod and the change. */
const struct pod *changed_pod(struct arena *arena, const struct pod *pod,
                              const struct pod_change *change);

/* Binds changed copies in turn, and appends their nodes. Returns the first that finds none, or
 * NULL. */
const struct pod *whatif_change_pods(struct arena *arena, struct sim *sim, const pod_list *pods,
                                     const struct pod_change *change, host_list *nodes);
