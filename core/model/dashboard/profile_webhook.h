/*
 * The operator's webhook, which writes a hardware profile of the infrastructure group into a
 * workbench or a model whenever that is created or updated. No other profile reaches a workload
 * after the dashboard has copied its values.
 */
#pragma once

#include "core/model/cluster.h"
#include "core/model/dashboard/dashboard.h"

#define KINDS_PROFILE_WEBHOOK                                                                      \
    (KIND_BIT(KIND_HARDWARE_PROFILE) | KIND_BIT(KIND_LEGACY_HARDWARE_PROFILE) |                    \
     KINDS_DASHBOARD_SETTINGS)

/* The profile that the webhook would apply, or NULL. */
const struct object *webhook_profile(const struct cluster *cluster, const json_t *workload);
/* Whether it names a profile that is not there, so that the webhook refuses every write to it. */
bool webhook_profile_is_missing(const struct cluster *cluster, const json_t *workload);
/* Changes the workload as this cluster's release would. */
void profile_webhook_apply(struct arena *arena, const struct cluster *cluster, json_t *workload);
