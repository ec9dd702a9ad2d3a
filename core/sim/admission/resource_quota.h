/* Quotas of both kinds, as they bear on new pods. The lines live in the arena that is passed. */
#pragma once

#include "core/model/kubernetes/pod.h"
#include "core/model/kubernetes/quota.h"

/* One line of a quota, and what some pods would add to it. */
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
void quota_refund(const struct cluster *cluster, quota_list *lines, const struct pod *pod);
/* The first line that would refuse the pods, or NULL. */
const struct quota_line *quota_exceeded(const quota_list *lines);
/* The quota controller's figure, or where there is none the sum over the pods. */
int64_t quota_used(const struct cluster *cluster, const struct object *quota, const char *key);
/* The unfinished pods in the quota's projects and scopes. */
pod_list quota_holders(struct arena *arena, const struct cluster *cluster,
                       const struct object *quota);
/* What a pod of the cluster counts for under a quota's key. */
int64_t quota_share(const char *key, const struct pod *pod);
