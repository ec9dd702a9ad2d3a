/* What the API server does to a pod before the scheduler sees it. */
#pragma once

#include "core/sim/admission/node_selector.h"
#include "core/sim/admission/resource_quota.h"

/* What these functions read, besides pods. */
#define KINDS_ADMISSION                                                                            \
    (KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_LIMIT_RANGE) | KINDS_RESOURCE_QUOTA |                \
     KIND_BIT(KIND_SCHEDULER) | KIND_BIT(KIND_PRIORITY_CLASS) | KIND_BIT(KIND_RUNTIME_CLASS))

/*
 * Gives a Pod its defaults: requests from limits, LimitRanges, the project's node selector and
 * tolerations, its RuntimeClass and its priority. Doing so twice changes nothing more. Returns why
 * the pod would be refused, or NULL; quotas are checked apart.
 */
const char *admission_apply(struct arena *arena, const struct cluster *cluster, json_t *pod);
/* A copy of the Pod with its defaults, decoded, whether or not it would be refused. */
const struct pod *admitted_pod(struct arena *arena, const struct cluster *cluster,
                               const json_t *doc);
/* Only the node selector of its project, or the cluster's default. Returns the same. */
const char *admission_select_nodes(struct arena *arena, const struct cluster *cluster, json_t *pod);
/* Only the tolerations that this cluster is known to add for the devices that a pod asks for. */
void admission_tolerate_devices(const struct cluster *cluster, json_t *pod);
