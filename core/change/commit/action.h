/* The steps that store nothing: evicting a pod, and waiting for what the controllers do. */
#pragma once

#include "core/change/plan.h"
#include "core/sim/scheduler/disruption.h"
#include "core/source/logs.h"

/* Through the Eviction API, which it asks again for as long as a disruption budget refuses. */
void plan_evict(struct plan *plan, const struct pod *pod, bool intended);

/* A condition on the cluster. All of it lives in the plan's arena. */
struct wait_request {
    kind_set kinds; /* that it reads */
    /* What is still missing, or NULL. Sets `*hopeless` if waiting cannot help. */
    const char *(*obstacle)(struct arena *arena, const struct cluster *cluster, const void *context,
                            bool *hopeless);
    const void *context;
    /* Optional, once it has failed: how things stand. May set `*log` to one that says why. */
    const char *(*aftermath)(struct arena *arena, const struct cluster *cluster,
                             const void *context, struct log_request *log);
};

/* `until` goes on the word "until". The wait fails when the plan's time is up. */
void plan_wait(struct plan *plan, struct target subject, const char *until,
               const struct wait_request *request);

/* Until the workload has no pods, and holds no quota. */
void plan_wait_stopped(struct plan *plan, const struct object *workload);
/* Until it has all the pods that it wants and they are ready, or it has succeeded. */
void plan_wait_running(struct plan *plan, const struct object *workload);
enum drain_scope { DRAIN_ALL_PODS, DRAIN_GPU_PODS };
/* Until the nodes have no such pods but their own. Any that is not among the moves ends it. */
void plan_wait_drained(struct plan *plan, const string_list *nodes, const move_list *moves,
                       enum drain_scope scope);

enum replacement_state { REPLACEMENT_SCHEDULED, REPLACEMENT_READY };
/* Until the evicted pods are gone, and those that are MOVE_PLACED have replacements. */
void plan_wait_replaced(struct plan *plan, struct target subject, const move_list *moves,
                        enum replacement_state state);
