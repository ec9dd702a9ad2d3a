/* What controllers and Kueue do when a workload is stopped. */
#pragma once

#include "core/model/owners.h"

/* Whether a workload's own switch is off, or a Kueue Workload is deactivated. False for NULL. */
bool switch_is_off(const json_t *doc);

/*
 * The workload that an action on `object` is for: the top of its owners, since controllers revert
 * anything lower. A CronJob leaves its Jobs alone, so it stops short of one.
 */
const struct object *controlling_workload(const struct cluster *cluster,
                                          const struct object *object);
/*
 * The object whose switch stops and starts that workload. Kueue undoes a job's own, so there it is
 * the job's Workload. NULL if there is none.
 */
const struct object *switch_holder(struct owner_index *owners, const struct object *workload);

/* Why that switch would not work, to follow the workload's name; or NULL. */
const char *switch_obstacle(const struct object *workload, const struct object *holder);

/* The switch_holder, if turning that off would stop the workload for good; else NULL. */
const struct object *working_switch(const struct cluster *cluster, struct owner_index *owners,
                                    const struct object *workload);

/* The unfinished pods that end when this switch is turned off. */
pod_list pods_ended_by(struct arena *arena, struct owner_index *owners,
                       const struct object *holder);
/* Takes them out of `fork`, and gives back their quota. `owners` must index another cluster. */
void cluster_stop(struct cluster *fork, struct owner_index *owners, const struct object *holder);
