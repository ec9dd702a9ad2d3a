/* A profile that OpenShift's default node selector keeps off its nodes. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/sim/scheduler/reach.h"

/* For a profile that can run on no node. False, with nothing added, if the default is not to blame.
 */
bool explain_default_selector(const struct cluster *cluster, const struct profile *profile,
                              const struct reach *reach, struct findings *findings);
