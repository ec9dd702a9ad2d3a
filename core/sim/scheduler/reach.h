/* Where workloads made from a profile can run. */
#pragma once

#include "core/model/dashboard/profile.h"
#include "core/sim/scheduler/sim.h"

#define KINDS_REACH (KIND_BIT(KIND_MACHINE_SET) | KIND_BIT(KIND_SCHEDULER))

struct reach_node {
    const struct node *node;
    struct filter_result idle; /* see sim_filter_idle */
};

struct reach {
    const struct pod *pod;
    const char
        *refusal; /* if its node selector conflicts with the project's; it then has no node */
    VEC(struct reach_node)
    with_devices;         /* the nodes that offer all of the profile's accelerators */
    size_t possible;      /* those that could run it once idle and in service */
    string_list eligible; /* those of them that are in service now */
};

/* A Pod with the profile's defaults, and `count` of each accelerator unless that is 0. */
json_t *profile_pod(struct arena *arena, const struct profile *profile, int64_t count);
/* Reads only the nodes, and KINDS_REACH if they are loaded. Of a project, only its node selector
 * counts. */
struct reach profile_reach_in(struct arena *arena, const struct cluster *cluster,
                              const struct profile *profile, const char *namespace);
/* In a project that has no node selector of its own. */
struct reach profile_reach(struct arena *arena, const struct cluster *cluster,
                           const struct profile *profile);
