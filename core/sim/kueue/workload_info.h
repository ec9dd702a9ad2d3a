/* What a Workload, or a job that will get one, asks of Kueue. */
#pragma once

#include "core/model/kueue/queue.h"
#include "core/model/kueue/workload.h"
#include "core/model/workloads/pod_set.h"
#include "core/sim/admission/admission.h"

/* All that Kueue's simulation reads. */
#define KINDS_KUEUE                                                                                \
    (KINDS_QUOTA | KINDS_POD_SET | KIND_BIT(KIND_ADMISSION_CHECK) |                                \
     KIND_BIT(KIND_KUEUE_OPERATOR) | KIND_BIT(KIND_WORKLOAD_PRIORITY) |                            \
     (KINDS_ADMISSION & ~(KINDS_RESOURCE_QUOTA | KIND_BIT(KIND_SCHEDULER))))

struct pod_set_request {
    struct pod_set set;
    const struct pod *pod; /* as it is written, for its tolerations and selectors */
    resource_list each;    /* what one pod is charged */
    int64_t least;         /* the count that it would settle for */
};

struct workload_info {
    struct arena *arena;           /* that it lives in */
    const struct object *workload; /* the stored one, or NULL */
    const char *namespace, *queue; /* the LocalQueue; "" if it names none */
    const char *uid;
    int64_t priority;
    timestamp_ms since; /* its place in the line; one that is not stored yet is the newest */
    VEC(struct pod_set_request) requests;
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
/* A copy that settles for one such part. */
struct workload_info *workload_info_in_parts(const struct workload_info *info);

/* What all of its pods are charged together. */
resource_list workload_info_total(struct arena *arena, const struct workload_info *info);

/* What orders those that are otherwise equal. */
const char *workload_tie_breaker(const struct object *workload);
