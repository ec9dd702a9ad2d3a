/* What a plan will break: the findings after it, less those before it. */
#pragma once

#include "core/change/plan.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/runtime.h"
#include "core/sim/kueue/workload_info.h"
#include "core/sim/scheduler/sim.h"

/* What must be loaded to assess a change to profiles or nodes. */
#define KINDS_IMPACT (KINDS_SIM | KINDS_PROFILE | KINDS_PROFILE_USER | KINDS_DASHBOARD)
/* The same for images or runtimes, besides their own kinds; and for any of the settings. */
#define KINDS_CATALOG_IMPACT                                                                       \
    (KIND_BIT(KIND_NODE) | KINDS_PROFILE | KINDS_PROFILE_USER | KINDS_DASHBOARD)
#define KINDS_SETTINGS_IMPACT                                                                      \
    (KINDS_IMPACT | KINDS_IMAGE | KINDS_RUNTIME | KIND_BIT(KIND_LOCAL_QUEUE))

/*
 * Completes `findings`, errors first, and marks those that are waived. It reads only the plan's own
 * clusters. Call it once.
 */
void plan_assess(struct plan *plan);
/* Whether the cluster or a step has changed since the plan was assessed. */
bool plan_is_outdated(const struct plan *plan);
/*
 * Assesses the same steps on the source's cluster as it is now, and frees the old findings. An
 * error that was there before stays waived or not; a new one is waived only by `waivers`. Returns
 * how many new errors stop the plan.
 */
size_t plan_reassess(struct plan *plan);

/* For the rules: true if nodes and pods are known; if not, reports `target` as not simulated. */
bool impact_can_simulate(struct plan *plan, struct target target);
/* For the rules: reports the users of `target`, called `subject`, or that they are unknown. */
void impact_in_use(struct plan *plan, struct target target, const char *subject,
                   const profile_user_list *users, enum severity severity, const char *consequence);

/* For the rules: the nodes that a profile has lost or gained. `old` is NULL for a new profile. */
void impact_report_capacity(struct plan *plan, const struct sim *before_sim,
                            const struct sim *after_sim, const struct profile *old,
                            const struct profile *new);

/* The rules about the passage from before to after. Each adds to the plan's findings. */
void assess_profile_steps(struct plan *plan);
void assess_node_steps(struct plan *plan);
void assess_settings_steps(struct plan *plan);
void assess_queue_steps(struct plan *plan);
