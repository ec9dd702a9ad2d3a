/* The answers of core/whatif as findings. Each needs the simulation as the question left it. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/diagnose/scheduling/placement.h"
#include "core/whatif/nodes.h"
#include "core/whatif/submit.h"

/* Why Kueue keeps it waiting, if it does. */
void explain_pending_submission(const struct submission *submission, struct findings *findings);
/* Why admission or a ResourceQuota refuses its pods, if they do. */
void explain_refused_pods(const struct cluster *cluster, const struct submission *submission,
                          const struct pending_pod *pending, struct findings *findings);
/* What else keeps it from starting: admission, a ResourceQuota, or the nodes if they are known. */
void explain_submitted_pods(const struct simulation *simulation,
                            const struct submission *submission, struct findings *findings);

/* Why a workload of the profile would not start now, in `namespace` unless that is NULL. */
void diagnose_profile(struct arena *arena, const struct cluster *cluster,
                      const struct profile *profile, const char *namespace,
                      struct findings *findings);

void explain_budgets(overdrawn_list overdrawn, struct findings *findings);
void explain_drain(const struct simulation *simulation, const struct drain_result *drain,
                   struct target target, struct findings *findings);
void explain_added_nodes(const struct added_nodes *added, struct findings *findings);
