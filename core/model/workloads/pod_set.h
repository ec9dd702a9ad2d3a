/* The pods that a workload of any kind asks for, grouped and named as Kueue does it. */
#pragma once

#include "core/model/cluster.h"

/* The kinds that have pod sets. */
#define KINDS_WITH_PODS                                                                            \
    (KIND_BIT(KIND_POD) | KIND_BIT(KIND_DEPLOYMENT) | KIND_BIT(KIND_REPLICA_SET) |                 \
     KIND_BIT(KIND_STATEFUL_SET) | KIND_BIT(KIND_JOB) | KIND_BIT(KIND_NOTEBOOK) |                  \
     KIND_BIT(KIND_INFERENCE_SERVICE) | KIND_BIT(KIND_RAY_CLUSTER) | KIND_BIT(KIND_RAY_JOB) |      \
     KIND_BIT(KIND_PYTORCH_JOB) | KIND_BIT(KIND_WORKLOAD))
/* What pod_sets_of reads of the cluster: a model server takes after its runtime. */
#define KINDS_POD_SET (KIND_BIT(KIND_SERVING_RUNTIME) | KIND_BIT(KIND_CLUSTER_SERVING_RUNTIME))

struct pod_set {
    const char *name;
    int64_t count;    /* may be 0 */
    const char *path; /* of its pod spec within the workload, for messages */
    json_t *pod;      /* a Pod in the workload's namespace, before admission; free to change */
    int64_t charged;  /* the count as Kueue reads it, which heeds no bounds of a Ray group */
};

typedef VEC(struct pod_set) pod_set_list;

/* Owned by `arena`. Empty for any other kind, and for a workload that has no template. */
pod_set_list pod_sets_of(struct arena *arena, const struct cluster *cluster, const json_t *doc);
/* Whether the workload is suspended or stopped, and so is not meant to have pods now. */
bool workload_is_paused(const json_t *doc);
