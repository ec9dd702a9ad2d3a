/* Keys that are equal for pods that schedule alike, so that one simulation serves them all. */
#pragma once

#include "core/sim/scheduler/sim.h"

/*
 * The keys live in `arena`, and compare only within one simulation. They cover what the filters
 * read, and not what the scores do: pods of one shape fit on the same nodes for the same reasons,
 * but may prefer different ones.
 */

/* All that any filter reads of the pod. */
const char *pod_shape(struct arena *arena, const struct sim *sim, const struct pod *pod);
/*
 * Only what the filters up to FILTER_RESOURCES and the one for devices read, which leaves out
 * labels and the rules about other pods. Where sim_lacks_room holds for one pod, it holds for all
 * of this shape, and each node gives them the same result. Binding pods that are not nominated
 * cannot end that.
 */
const char *pod_room_shape(struct arena *arena, const struct sim *sim, const struct pod *pod);

/* Whether every node refuses the pod by FILTER_RESOURCES or an earlier filter, or for lack of
 * devices for claims that it shares with nobody. */
bool sim_lacks_room(const struct sim *sim, const struct pod *pod);
/* Whether any node passes all filters. It is quicker than sim_fit. */
bool sim_has_node_for(const struct sim *sim, const struct pod *pod);
