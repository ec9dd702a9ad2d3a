/* What keeps a pod's claims from being allocated on a node. */
#pragma once

#include "core/sim/dra/dra.h"

/* How a node's devices stand to one request or alternative. */
struct device_tally {
    int64_t wanted, suitable, free;
};

struct device_shortage {
    const char *claim;                          /* NULL if the requests fail only together */
    struct alternative *alternative;            /* that comes closest to having enough; or NULL */
    struct device_tally tally;                  /* of that */
    const struct device_constraint *constraint; /* that alone is in the way; or NULL */
};

bool device_may_suit(struct dra *dra, struct alternative *alternative, const struct device *device);
struct device_tally tally_devices(struct dra *dra, struct alternative *alternative, size_t node);
/* For a node where the claims cannot be allocated now, or if `idle` not even then. */
struct device_shortage needs_shortage(struct claim_needs *needs, size_t node, bool idle);
/* No fewer devices than this must be given back first. 0 if the claims can be allocated. */
int64_t needs_shortfall(struct claim_needs *needs, size_t node);
/* How many devices that the pod could use another pod has there. `binding` may be NULL. */
int64_t needs_held_by(struct claim_needs *needs, size_t node, const struct claim_binding *binding);
