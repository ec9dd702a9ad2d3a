/* The hours that pods held accelerators, added up by project, model or workload. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/gpu/metrics.h"

enum hours_grouping { HOURS_BY_PROJECT, HOURS_BY_MODEL, HOURS_BY_WORKLOAD };

/* In hours of a whole card: a MIG slice or a replica counts as its share of one. */
struct hours_total {
    const char *name;
    const char *namespace, *kind; /* of a workload; else "" */
    double held;                  /* NAN if only the cluster knows that it holds any */
    double busy;                  /* NAN if none of it was measured */
    double coverage;              /* the share of its time that was */
};

struct hours_totals {
    VEC(struct hours_total) groups; /* the largest first */
    double missing;     /* hours of pods that still run, for which there are no samples */
    bool lacks_sharers; /* without kube-state-metrics, pods that shared a card and are gone are
                           missing */
};

/* `namespace` may be NULL. The result lives in `arena`, and borrows from the others. */
struct hours_totals add_up_hours(struct arena *arena, const struct cluster *cluster,
                                 const struct gpu_hours *hours, enum hours_grouping grouping,
                                 const char *namespace);
