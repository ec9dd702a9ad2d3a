/* One pod now, if it could use the GPUs of any node, as rCUDA lets it. */
#pragma once

#include "core/whatif/submit.h"

#define POOLED_RESOURCE "nvidia.com/gpu"

struct pooled_device {
    const struct sim_node *node;
    int64_t index;
    bool index_assumed; /* Kubernetes does not say which are taken, so the lowest are assumed to be
                         */
};

struct pooled_fit {
    const struct submission *submission;
    int64_t wanted, free;
    const struct sim_node *host; /* with room for all but its GPUs; or NULL */
    bool fits;
    VEC(struct pooled_device) devices; /* if it fits */
};

/* False unless the candidate is a single pod that asks for POOLED_RESOURCE. The nodes must be
 * known. */
bool whatif_pooled_fit(struct simulation *simulation, const struct candidate *candidate,
                       struct pooled_fit *result);
