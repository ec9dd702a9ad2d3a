/* Whether a smaller GPU would hold what a workload has needed. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/gpu/metrics.h"

struct smaller_device {
    const char *model; /* NULL if there is none */
    int64_t memory;
    bool is_offered; /* by a node now; otherwise it is a slice that its own card could be split into
                      */
};

/* The smallest that leaves room above `peak` bytes, for a workload that is on `own` now. */
struct smaller_device whatif_smaller(struct arena *arena, const struct cluster *cluster,
                                     const struct gpu_device *own, double peak);
