/* The accelerators that work is waiting for, at the scheduler or in a queue. */
#pragma once

#include "core/sim/devices/inventory.h"

struct demand {
    const char *namespace, *identifier;
    int64_t amount;
    const struct pod *pod;       /* one of those that ask for it */
    const struct object *queue;  /* the ClusterQueue in which it waits, or NULL */
    const struct object *waiter; /* that pod, or the Workload */
    bool queued;
};

typedef VEC(struct demand) demand_list;

/* Reads the pods and KINDS_KUEUE. It lives in `arena`, and borrows from the cluster. */
demand_list inventory_demand(struct arena *arena, const struct cluster *cluster);
/* Adds up those that could use the same nodes; each sum keeps the rest of its first. */
demand_list demands_by_shape(struct arena *arena, const struct sim *sim,
                             const demand_list *demands);
/* Whether the work could run on the node if that had room. */
bool demand_could_use(const struct cluster *cluster, const struct demand *demand,
                      const struct node *node);
/* Sets `waiting` of totals by model. Work that could use several models counts for each. */
void count_waiting(struct arena *arena, const struct sim *sim, const demand_list *demands,
                   device_totals_list *models);
