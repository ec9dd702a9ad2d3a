/* What else can be said of a pod that waits for a node, besides what the simulation says. */
#pragma once

#include "core/diagnose/diagnosis.h"

/* Karpenter sends this under the scheduler's own reason, FailedScheduling. */
#define KARPENTER_REFUSAL "Failed to schedule pod"

struct waiting_pod {
    struct diagnosis *diagnosis;
    const struct pod *pod;
    const char *subject;
    const char *message; /* its scheduler's, or "" */
    size_t first;        /* where its findings start */
};

/* Those that return a bool are true if they have added the pod's finding. */

/* autoscaler.c */
bool autoscaler_may_add_node(const struct waiting_pod *waiting);
bool explain_scale_up(const struct waiting_pod *waiting);
/* After the pod's other findings: puts a refusal before them, or into the first as evidence. */
void add_scale_up_refusal(const struct waiting_pod *waiting);

/* rollout.c and gang_deadlock.c, for a pod that fits nowhere */
bool explain_rollout(const struct waiting_pod *waiting);
bool explain_gang_deadlock(const struct waiting_pod *waiting);

/* device_claims.c */
bool explain_device_claims(const struct waiting_pod *waiting);

/* other_scheduler.c */
/* The pod without the resources that only its scheduler counts; or the pod itself. */
const struct pod *pod_as_nodes_count_it(const struct waiting_pod *waiting);
/* After what the simulation found for `counted`, if anything. */
bool explain_other_scheduler(const struct waiting_pod *waiting, const struct pod *counted);

/* scheduler_message.c */
/* From the pod's condition or its events, without the part about preemption. */
const char *scheduler_message(struct diagnosis *diagnosis, const struct pod *pod);
void explain_by_message(const struct waiting_pod *waiting);

/* The pod's first finding so far, or NULL. */
static inline struct finding *first_finding(const struct waiting_pod *waiting)
{
    struct findings *findings = waiting->diagnosis->findings;

    return findings->list.count > waiting->first ? &findings->list.items[waiting->first] : NULL;
}

static inline bool cause_is_crowding(enum cause cause)
{
    return cause == CAUSE_GPUS_EXHAUSTED || cause == CAUSE_GPUS_FRAGMENTED ||
           cause == CAUSE_CPU_MEMORY_EXHAUSTED;
}
