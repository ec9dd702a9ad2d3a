/* Topology-aware scheduling: the leaves in which Kueue would put a Workload's pods. */
#pragma once

#include "core/sim/kueue/topology.h"
#include "core/sim/kueue/workload_info.h"

struct leaf_count {
    const struct topology_domain *leaf;
    int64_t count;
};

/* Of one pod set. The caller fills the first three fields. */
struct placement {
    const struct topology *topology;
    const struct pod_set_request *request;
    int64_t count;

    VEC(struct leaf_count) leaves; /* in the order of their paths */
    /* If it fails. */
    size_t level;                          /* that it asked for */
    const struct topology_domain *largest; /* of that level; NULL if there is none */
    int64_t largest_room, total_room;      /* in pods, or in slices if it asks for those */
    resource_list excluded; /* leaves without room, by Kueue's words for the reason */
};

typedef VEC(struct placement) placement_list;

/* Whether the Topology has the levels that the request names. */
bool topology_has_levels(const struct topology *topology, const struct topology_request *request);
/*
 * Places them in turn, each beside those before it. Returns the first that fails, or NULL. With
 * `empty`, admitted Workloads take no room.
 */
struct placement *place_pod_sets(struct arena *arena, placement_list *placements, bool empty);
/* The same for a verdict alone; it leaves them as they are. */
bool pod_sets_have_room(const placement_list *placements, bool empty);
/* What they take once they are placed. */
leaf_claim_list placement_claims(struct arena *arena, const placement_list *placements);
/* Kueue 0.19's words for one that failed. */
const char *placement_message(struct arena *arena, const struct placement *placement);
/* Narrows a Pod's node affinity to the placement's leaves. */
void placement_pin(const struct placement *placement, json_t *pod);
