/* Where a quota does not mean what it seems to: it exceeds the hardware, or work goes around it. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/owners.h"
#include "core/model/workloads/workload_kind.h"

#define KINDS_QUOTA_SIZE                                                                           \
    (KIND_BIT(KIND_CLUSTER_QUEUE) | KIND_BIT(KIND_RESOURCE_FLAVOR) | KINDS_RESOURCE_QUOTA |        \
     KIND_BIT(KIND_NODE))

void examine_quota_size(const struct cluster *cluster, struct findings *findings);

/* What the next two read. Without the pods or the Workloads they find nothing. */
#define KINDS_BYPASS (KINDS_WITH_PODS | KIND_BIT(KIND_LOCAL_QUEUE) | KIND_BIT(KIND_RESOURCE_CLAIM))

/* The accelerators that a project with a queue holds outside it. */
void examine_bypass(const struct cluster *cluster, struct owner_index *owners,
                    const char *namespace, struct findings *findings);
void examine_bypasses(const struct cluster *cluster, struct findings *findings);
