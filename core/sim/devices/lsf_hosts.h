/* The nodes whose GPUs LSF hands out, often without a device plugin to count them. */
#pragma once

#include "core/sim/devices/inventory.h"

/* Adds those GPUs to the lists of inventory_by_node, which has counted the pods' requests. */
void count_lsf_gpus(struct arena *arena, const struct cluster *cluster,
                    const devices_by_node *by_node, struct object_span nodes);
/*
 * A fork in which nodes offer those GPUs and pods request them, so that the scheduler's model can
 * stand in for LSF. It goes with `arena`. Nodes whose GPUs are `uncounted` offer none there.
 */
const struct cluster *cluster_as_lsf_sees_it(struct arena *arena, const struct cluster *cluster,
                                             string_list *uncounted);
/* A pod as it is in that fork. The caller owns the reference. */
struct object *pod_requesting_lsf_gpus(const struct pod *original);
