/* Where workloads made from a profile can run. */
#pragma once

#include "core/model/dashboard/profile.h"
#include "core/sim/scheduler/sim.h"

struct reach_node {
    const struct node *node;
    struct filter_result idle; /* see sim_filter_idle */
};

struct reach {
    const struct pod *pod;
    VEC(struct reach_node)
    with_devices;         /* the nodes that offer all of the profile's accelerators */
    size_t possible;      /* those that could run it once idle and in service */
    string_list eligible; /* those of them that are in service now */
};

/* A Pod with the profile's defaults, and `count` of each accelerator unless that is 0. */
json_t *profile_pod(struct arena *arena, const struct profile *profile, int64_t count);
/* Reads only the nodes, and the MachineSets if they are loaded. */
struct reach profile_reach(struct arena *arena, const struct cluster *cluster,
                           const struct profile *profile);
