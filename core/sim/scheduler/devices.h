/* What a pod's resource claims ask of a node: the scheduler's DynamicResources plugin. */
#pragma once

#include "core/sim/dra/shortage.h"
#include "core/sim/scheduler/sim.h"

struct device_result {
    struct dra_verdict verdict;
    grant_list grants;               /* DRA_FITS, without a doubt */
    struct device_shortage shortage; /* DRA_NO_DEVICES */
};

/* What was not modelled, if the node passed only because of that; else NULL. */
static inline const char *result_doubt(const struct filter_result *result)
{
    return result->filter == FILTER_PASSED && result->devices ? result->devices->verdict.doubt
                                                              : NULL;
}

/* The claims and their devices as the simulation has them. They are read when first needed. */
struct dra *sim_dra(const struct sim *sim);
/* NULL for a pod without resource claims. */
struct claim_needs *sim_claim_needs(struct arena *arena, const struct sim *sim,
                                    const struct pod *pod);
/* These two are about a pod that is on the node. NULL if it has no resource claims. */
const struct claim_binding *sim_claims_of(const struct sim *sim, const struct sim_node *node,
                                          const struct pod *pod);
int64_t sim_devices_held(const struct sim *sim, const struct sim_node *node, const struct pod *pod);
