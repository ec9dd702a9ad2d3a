/* The accelerators that waiting pods ask for, also through their resource claims. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/pod.h"

/* Set the first two fields, and zero the rest. It borrows from the cluster. */
struct wish_counter {
    struct arena *arena;
    const struct cluster *cluster;
    struct dra *dra;
    bool *counted; /* by claim */
};

/* For an item of these lists, which may be a driver. */
bool names_accelerator(const char *name);
/* pod_holdings, and by driver what its claims lack. A claim that pods share counts for the first.
 */
resource_list pod_wishes(struct wish_counter *counter, const struct pod *pod);
