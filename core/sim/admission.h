/* What the API server does to a pod before the scheduler sees it. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/pod.h"

/* What these functions read, besides pods. */
#define KINDS_ADMISSION                                                                            \
    (KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_LIMIT_RANGE) | KIND_BIT(KIND_RESOURCE_QUOTA) |       \
     KIND_BIT(KIND_PRIORITY_CLASS) | KIND_BIT(KIND_RUNTIME_CLASS))

/*
 * Gives a Pod its defaults: requests from limits, LimitRanges, the namespace's node selector and
 * tolerations, its RuntimeClass and its priority. Doing so twice changes nothing more. Returns why
 * the pod would be refused, or NULL; quotas are checked apart.
 */
const char *admission_apply(struct arena *arena, const struct cluster *cluster, json_t *pod);
/* A copy of the Pod with its defaults, decoded, whether or not it would be refused. */
const struct pod *admitted_pod(struct arena *arena, const struct cluster *cluster,
                               const json_t *doc);
/* Only the tolerations that this cluster is known to add for the devices that a pod asks for. */
void admission_tolerate_devices(const struct cluster *cluster, json_t *pod);

/* One line of a ResourceQuota, and what some pods would add to it. */
struct quota_line {
    const struct object *quota;
    const char *key; /* such as requests.nvidia.com/gpu */
    int64_t hard, used, wanted;
    bool unstated; /* a container does not state the amount, which the quota insists on */
};

typedef VEC(struct quota_line) quota_list;

/* Adds `count` copies of a pod from pod_from_doc to the lines that count it. */
void quota_charge(struct arena *arena, const struct cluster *cluster, quota_list *lines,
                  const struct pod *pod, int64_t count);
/* Gives back what a pod of the cluster is charged. */
void quota_refund(quota_list *lines, const struct pod *pod);
/* The first line that would refuse the pods, or NULL. */
const struct quota_line *quota_exceeded(const quota_list *lines);
/* Whether the pod is in the quota's namespace and scopes. */
bool quota_applies(const struct object *quota, const struct pod *pod);
/* What a pod of the cluster counts for under a quota's key. */
int64_t quota_share(const char *key, const struct pod *pod);
