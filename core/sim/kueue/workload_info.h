/* What a Workload, or a job that will get one, asks of Kueue. */
#pragma once

#include "core/model/kueue/config.h"
#include "core/model/kueue/queue.h"
#include "core/model/kueue/workload.h"
#include "core/model/workloads/pod_set.h"
#include "core/sim/admission/admission.h"

/* All that Kueue's simulation reads, but for kinds_for_topologies. */
#define KINDS_KUEUE                                                                                \
    (KINDS_QUOTA | KINDS_POD_SET | KIND_BIT(KIND_ADMISSION_CHECK) | KINDS_KUEUE_CONFIG |           \
     KIND_BIT(KIND_TOPOLOGY) | KIND_BIT(KIND_WORKLOAD_PRIORITY) |                                  \
     (KINDS_ADMISSION & ~(KINDS_RESOURCE_QUOTA | KIND_BIT(KIND_SCHEDULER))))

enum topology_mode { TOPOLOGY_NONE, TOPOLOGY_REQUIRED, TOPOLOGY_PREFERRED, TOPOLOGY_UNCONSTRAINED };

/* Levels are node labels, and "" is the last. */
struct topology_request {
    enum topology_mode mode;
    const char *level;
    const char *slice_level; /* each `slice_size` pods must share a domain of it */
    int64_t slice_size;
    const char *not_modelled; /* what else it asks for; or NULL */
};

struct pod_set_request {
    struct pod_set set;
    const struct pod *pod; /* as it is written, for its tolerations and selectors */
    resource_list each;    /* what one pod is charged */
    int64_t least;         /* the count that it would settle for */
    resource_list on_node; /* what one pod takes of a node */
    struct topology_request topology;
};

struct workload_info {
    struct arena *arena;           /* that it lives in */
    const struct object *workload; /* the stored one, or NULL */
    const char *namespace, *queue; /* the LocalQueue; "" if it names none */
    const char *uid;
    int64_t priority;
    timestamp_ms since; /* its place in the line; one that is not stored yet is the newest */
    VEC(struct pod_set_request) requests;
    bool never_preempts; /* whatever its queue allows */
    const char *refusal; /* why it is not valid, starting with Kueue's words; or NULL */
};

/* From a Workload or a job, which must outlast the result. That lives in `arena`. */
struct workload_info *workload_info_new(struct arena *arena, const struct cluster *cluster,
                                        const json_t *doc);
/* The same without a search for its stored Workload, which is `workload` or, for NULL, none. */
struct workload_info *workload_info_for(struct arena *arena, const struct cluster *cluster,
                                        const json_t *doc, const struct object *workload);
/* The same with these pod sets in place of its own. */
struct workload_info *workload_info_with_sets(struct arena *arena, const struct cluster *cluster,
                                              const json_t *doc, const struct object *workload,
                                              pod_set_list sets);
/* Whether Kueue makes several Workloads of it, such as one for each pod of a Deployment. */
bool workload_info_has_parts(const struct workload_info *info);
/* A copy whose requests may be changed. It lives with `info`. */
struct workload_info *workload_info_copy(const struct workload_info *info);
/* A copy that settles for one such part. */
struct workload_info *workload_info_in_parts(const struct workload_info *info);

/* What all of its pods are charged together. */
resource_list workload_info_total(struct arena *arena, const struct workload_info *info);

/* What orders those that are otherwise equal. */
const char *workload_tie_breaker(const struct object *workload);
