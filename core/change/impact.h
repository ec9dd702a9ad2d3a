/* What a plan will break: the findings after it, less those before it. */
#pragma once

#include "core/change/plan.h"
#include "core/model/consumer.h"
#include "core/model/dashboard.h"
#include "core/sim/sim.h"

/* What must be loaded to assess a change to profiles or nodes. */
#define KINDS_IMPACT (KINDS_SIM | KINDS_PROFILE | KINDS_CONSUMER | KINDS_DASHBOARD)

/* Completes `findings`, errors first, and marks those that are waived. Call it once. */
void plan_assess(struct plan *plan);

/* For the rules: true if nodes and pods are known; if not, reports `target` as not simulated. */
bool impact_can_simulate(struct plan *plan, struct target target);

/* For the rules: the nodes that a profile has lost or gained. `old` is NULL for a new profile. */
void impact_report_capacity(struct plan *plan, const struct sim *before_sim,
                            const struct sim *after_sim, const struct profile *old,
                            const struct profile *new);

/* The rules about the passage from before to after. Each adds to the plan's findings. */
void assess_profile_steps(struct plan *plan);
void assess_node_steps(struct plan *plan);
