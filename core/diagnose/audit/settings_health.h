/* What is wrong with images, runtimes and hardware profiles, as the dashboard would read them. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/runtime.h"

/* Broken annotations, a failed import, and recommendations without a profile or a node. */
void examine_item(const struct cluster *cluster, const profile_list *profiles,
                  const struct catalog_item *item, struct findings *findings);
/* A hardware profile that pickers drop, or whose visibility cannot be read. */
void examine_hardware_profile(const struct profile *profile, struct findings *findings);
/* All of the above. Reads KINDS_IMAGE, KINDS_RUNTIME, KINDS_PROFILE, KINDS_DASHBOARD and nodes. */
void examine_settings(const struct cluster *cluster, struct findings *findings);

/* The workloads whose copied values are no longer the profile's. */
void examine_drift(const struct profile *profile, const profile_user_list *users,
                   struct findings *findings);
