/* Checking a deployment before any money is spent, and running det as the last step of a plan. */
#pragma once

#include "core/change/plan.h"
#include "core/determined/pools.h"

static inline struct target deployment_target(const struct deployment *deployment)
{
    return file_target(deployment->folder);
}

/* The template that was named, else the saved one. `file->path` is NULL if there is neither. */
bool deployment_template(const struct plan *plan, const struct deployment *deployment,
                         struct pool_file *file, struct error *err);
/* Adds to the plan's findings. Fails without the two ids, or if the template cannot be read. */
bool examine_deployment(struct plan *plan, const struct deployment *deployment, struct error *err);

/* `password` is the first one of the users admin and determined, or NULL. */
bool plan_deployment_up(struct plan *plan, struct deployment *deployment, const char *password,
                        struct error *err);
/* `id` is the cluster that the user means, or NULL for the folder's. */
bool plan_deployment_down(struct plan *plan, const struct deployment *deployment, const char *id,
                          struct error *err);
