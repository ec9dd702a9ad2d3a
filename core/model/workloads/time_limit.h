/* When a Kueue Workload must have given its quota back, by its own time limit or its job's. */
#pragma once

#include "core/model/workloads/workload_kind.h"

/* The kinds of job that can have a limit. */
#define KINDS_TIME_LIMIT                                                                           \
    (KIND_BIT(KIND_JOB) | KIND_BIT(KIND_RAY_JOB) | KIND_BIT(KIND_TRAIN_JOB) | KINDS_TRAINING_JOB)

#define NO_END INT64_MAX

/* Besides KINDS_TIME_LIMIT: the pods, if a Workload is that of a pod with a deadline. */
kind_set kinds_for_time_limits(const struct cluster *cluster);
/* For one that is admitted. It may lie in the past. NO_END if no limit is known. */
timestamp_ms workload_ends_by(const struct cluster *cluster, const struct object *workload);
/* The same for one that starts anew at `start`. */
timestamp_ms workload_would_end_by(const struct cluster *cluster, const struct object *workload,
                                   timestamp_ms start);
/* The longest that its pods may take to stop, in milliseconds. */
int64_t workload_grace(const struct object *workload);
