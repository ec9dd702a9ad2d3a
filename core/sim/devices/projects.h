/* What each project holds of each accelerator, beside its quota. */
#pragma once

#include "core/sim/devices/demand.h"

struct project_usage {
    const char *namespace, *identifier;
    int64_t used, waiting;
    int64_t quota;     /* the lowest that applies, or -1 if there is none */
    const char *limit; /* where that is set, such as "ClusterQueue llm"; or "" */
};

typedef VEC(struct project_usage) project_usage_list;

/*
 * The largest first, with the projects that have a ResourceQuota for an accelerator and use none.
 * Reads ResourceQuotas and queues too. It lives in `arena`, and borrows from the cluster.
 */
project_usage_list inventory_by_project(struct arena *arena, const struct cluster *cluster,
                                        const demand_list *demands);
