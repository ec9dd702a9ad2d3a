/* Stopping, starting and moving workloads, as steps of a plan. Each takes a controlling_workload.
 */
#pragma once

#include "core/change/plan.h"
#include "core/model/dashboard/profile.h"

/* These fail, before anything is written, where the kind has no such switch or it would not work.
 */
bool plan_stop(struct plan *plan, const struct object *workload, struct error *err);
/* `replicas` is 0 for the number that it had when it was stopped. */
bool plan_start(struct plan *plan, const struct object *workload, int64_t replicas,
                struct error *err);
bool plan_restart(struct plan *plan, const struct object *workload, struct error *err);
/* Either name may be NULL. One that runs is stopped meanwhile, where Kueue insists on that. */
bool plan_requeue(struct plan *plan, const struct object *workload, const char *queue,
                  const char *priority_class, struct error *err);
/* reapply.c: gives a workbench or a model the values of a profile, and makes that its own. */
bool plan_reapply(struct plan *plan, const struct object *workload, const struct profile *profile,
                  struct error *err);
