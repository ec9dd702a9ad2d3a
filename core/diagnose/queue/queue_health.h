/* Why Kueue does not admit something, and what is wrong with its queues. Reads KINDS_KUEUE. */
#pragma once

#include "core/diagnose/diagnoser.h"
#include "core/diagnose/finding.h"
#include "core/sim/kueue/kueue.h"

/* For a Workload, or for a job or pod. Silent if Kueue lets it run. */
void examine_queueing(struct diagnoser *diagnoser, const struct object *object,
                      struct findings *findings);
/* Whether it names a queue, and is not admitted as a part of its owner. */
bool is_queued_by_itself(const struct object *object);
/* Why new workloads of a project would be refused or never admitted. */
void examine_project_queues(const struct cluster *cluster, const char *namespace,
                            struct findings *findings);
/* Inactive queues, and projects without a default queue. */
void examine_queues(const struct cluster *cluster, struct findings *findings);

/* One ClusterQueue or LocalQueue. */
void examine_queue(const struct quota_tree *tree, const struct object *queue,
                   struct findings *findings);
/* Adds the error for a workload that has to wait. `subject` starts its sentence. */
void explain_inadmissible(struct kueue *kueue, const struct admission_result *result,
                          struct target target, const char *subject, struct findings *findings);
/* The same for one of many: only those near the front of their queue get a fix. */
void explain_inadmissible_briefly(struct kueue *kueue, const struct admission_result *result,
                                  struct target target, const char *subject,
                                  struct findings *findings);
/* The same for one whose pods find no room in a topology; with `can_wait`, only for now. */
void explain_placement(struct kueue *kueue, const struct workload_info *info,
                       const struct placement *placement, bool can_wait, struct target target,
                       const char *subject, struct findings *findings);
/* Adds the finding for a job that names a queue, and that Kueue ignores for this reason. */
void explain_ignored(const char *reason, bool suspended, struct target target, const char *subject,
                     struct findings *findings);

/* Adds to the newest finding how an inactive queue is fixed. */
void advise_activation(const struct quota_tree *tree, const struct quota_node *queue,
                       struct findings *findings);
/* Adds to the newest finding how a project gets a queue called `name`, or a default one for "". */
void advise_local_queue(const struct cluster *cluster, const char *namespace, const char *name,
                        struct findings *findings);
