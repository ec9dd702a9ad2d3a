/* The pods that a workload of any kind asks for, grouped and named as Kueue does it. */
#pragma once

#include "core/model/workloads/workload_kind.h"

/* What pod_sets_of reads of the cluster: the runtimes and presets that workloads take after. */
#define KINDS_POD_SET                                                                              \
    (KIND_BIT(KIND_SERVING_RUNTIME) | KIND_BIT(KIND_CLUSTER_SERVING_RUNTIME) |                     \
     KIND_BIT(KIND_LLM_CONFIG) | KIND_BIT(KIND_TRAINING_RUNTIME) |                                 \
     KIND_BIT(KIND_CLUSTER_TRAINING_RUNTIME))

struct pod_set {
    const char *name;
    int64_t count;       /* may be 0 */
    const char *path;    /* of its pod spec within the workload, for messages */
    json_t *pod;         /* a Pod in the workload's namespace, before admission; free to change */
    int64_t charged;     /* the count as Kueue reads it, which heeds no bounds of a Ray group */
    int64_t together;    /* the pods in each Workload, if Kueue admits them in parts; else 0 */
    bool optional;       /* a workload that is well may lack these pods */
    bool has_added_init; /* its last init container is the controller's, which Kueue does not see */
    const char *not_modelled; /* what else its controller does that bears on placement; or NULL */
};

typedef VEC(struct pod_set) pod_set_list;

/* Owned by `arena`. Empty for any other kind, and for a workload that has no template. */
pod_set_list pod_sets_of(struct arena *arena, const struct cluster *cluster, const json_t *doc);
/* Why pod_sets_of misses some or all of the pods that this object would get; NULL if it does not.
 */
const char *pod_sets_gap(struct arena *arena, const struct cluster *cluster, const json_t *doc);
