/* What becomes of ResourceClaims when their pods go, or get a node. */
#pragma once

#include "core/sim/scheduler/sim.h"

/* For a pod that leaves the fork. A claim that loses its last pod gives its devices back. */
void cluster_release_claims(struct cluster *fork, const struct pod *pod);

/*
 * These do the same to the documents of a cluster, and take the resource version from those that
 * they change. The pod is of a cluster that was made from those.
 */
void items_release_claims(json_t *items, const struct cluster *cluster, const struct pod *pod);
/* For a pod that the simulation has placed. `doc` is its document, with the status of its start. */
void items_allocate_claims(json_t *items, const struct sim *sim, const struct sim_node *node,
                           const struct pod *pod, json_t *doc);
