/* Which pods and workloads hold the accelerators. Results borrow from the cluster. */
#pragma once

#include "core/sim/devices/inventory.h"

/* What one pod holds of one accelerator. */
struct hold {
    const struct pod *pod;
    const char *identifier;
    int64_t amount;
};

typedef VEC(struct hold) hold_list;

/* By their requests, and then by the claims that are reserved for them. */
hold_list inventory_holds(struct arena *arena, const struct cluster *cluster);

struct workload_usage {
    const struct object *workload; /* the top of its owners */
    const char *user;              /* for whom the dashboard made it, or "" */
    resource_list accelerators;
    int64_t total;
    string_list products; /* of those accelerators; the identifier where a node names none */
    string_list models;   /* the same, as accelerator_model calls them */
    pod_list pods;
    struct string_set nodes;
    timestamp_ms since; /* the start of its oldest pod; 0 if that is not known */
};

typedef VEC(struct workload_usage) workload_usage_list;

/* The largest first. Reads KINDS_INVENTORY and the owners. */
workload_usage_list inventory_by_workload(struct arena *arena, const struct cluster *cluster);
