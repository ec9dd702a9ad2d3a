/* What a plan will break: what could start before it and cannot after, and what the controllers do.
 */
#pragma once

#include "core/change/plan.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/runtime.h"
#include "core/sim/controllers/eviction.h"
#include "core/sim/kueue/workload_info.h"
#include "core/whatif/idle.h"

/* What must be loaded to assess a change to images, runtimes or profiles, besides their own kinds.
 */
#define KINDS_CATALOG_IMPACT                                                                       \
    (KINDS_IDLE | KINDS_KUEUE | KINDS_PROFILE | KINDS_PROFILE_USER | KINDS_DASHBOARD)
#define KINDS_PROFILE_IMPACT                                                                       \
    (KINDS_CATALOG_IMPACT | KINDS_PROFILE_JOB | KINDS_CAPACITY | KINDS_IMAGE | KINDS_RUNTIME)
/* The same for any change. */
#define KINDS_IMPACT                                                                               \
    (KINDS_PROFILE_IMPACT | KINDS_SIM | KINDS_WITH_PODS | KINDS_REACTION |                         \
     KIND_BIT(KIND_DAEMON_SET) | KIND_BIT(KIND_MACHINE))

/*
 * Completes `findings`, errors first, and marks those that are waived. It reads only the plan's own
 * clusters: a kind that it needs and that they lack is an error. Call it once.
 */
void plan_assess(struct plan *plan);
/* Whether it has been shown that the plan affects nothing. */
bool plan_is_all_clear(const struct plan *plan);
/* Whether the cluster or a step has changed since the plan was assessed. */
bool plan_is_outdated(const struct plan *plan);
/*
 * Assesses the same steps on the source's cluster as it is now, and frees the old findings. An
 * error that was there before stays waived or not; a new one is waived only by `waivers`. Returns
 * how many new errors stop the plan.
 */
size_t plan_reassess(struct plan *plan);
