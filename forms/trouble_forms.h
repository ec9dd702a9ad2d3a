/* The forms of `why` and of the `trouble`, `pod` and `event` commands. */
#pragma once

#include "core/model/dashboard/profile.h"
#include "core/model/workloads/pod_set.h"
#include "forms/form.h"

#define KINDS_TROUBLE (KINDS_WORKLOAD | KIND_BIT(KIND_NODE))
#define KINDS_WHY                                                                                  \
    (KINDS_TROUBLE | KINDS_PROFILE | KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_CLUSTER_POLICY))

extern const struct field why_form[], trouble_form[], pod_list_form[], pod_form[], logs_form[],
    event_list_form[], event_form[];
