/* Whether workloads that are made from a profile could run. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/dashboard/profile.h"

/* Why workloads made from the profile would be refused or could never run. Reads only the nodes. */
void examine_profile(const struct cluster *cluster, const struct profile *profile,
                     struct findings *findings);
/* The same for every profile. */
void examine_profiles(const struct cluster *cluster, struct findings *findings);
/* Adds to the newest finding the remedy and the fix that let the profile tolerate `taint`. */
void advise_toleration(const struct profile *profile, const struct taint *taint,
                       struct findings *findings);
