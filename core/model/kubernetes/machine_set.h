/* OpenShift's MachineSets, as nodes that are not there now but can come. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/node.h"

typedef VEC(struct object *) new_object_list;

/*
 * One node for each MachineSet that is at zero or that the autoscaler may grow, named
 * "machineset/NAME". They last as long as `arena`.
 */
new_object_list nodes_that_can_come(struct arena *arena, const struct cluster *cluster);
/* Whether one of those would offer the resource. */
bool machine_sets_offer(const struct cluster *cluster, const char *resource);
