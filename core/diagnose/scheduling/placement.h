/* Why a pod fits on no node, and what would make it fit. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/dashboard/profile.h"
#include "core/sim/admission/admission.h"
#include "core/sim/scheduler/sim.h"

struct diagnoser;

struct pending_pod {
    const struct pod *pod;
    struct target target;          /* what the findings are about */
    const char *subject;           /* starts their sentences: "Pod vision/trainer-0" */
    const struct profile *profile; /* that it was made from, or NULL */
    bool brief;          /* leave out the evidence and remedies that take a search of the cluster */
    pod_list others;     /* the workload's other waiting pods, which a remedy should start too */
    bool may_get_node;   /* from an autoscaler, so a device need not be on any node now */
    bool without_advice; /* it is itself part of trying a remedy */
};

/* The first becomes its `pod`, and the rest its `others`, up to the most that a remedy is tried on.
 */
void pending_add_copies(struct arena *arena, struct pending_pod *pending, const struct pod *pod,
                        int64_t count);

/*
 * Adds the root cause as an error, and whatever else stands in the way as warnings. Returns false,
 * having added nothing, if the pod fits. It tries remedies on the diagnoser's simulation, which it
 * leaves as it was.
 */
bool explain_unplaced(struct diagnoser *diagnoser, const struct pending_pod *pending,
                      struct findings *findings);
/*
 * Adds the error for the quota lines that refuse the pods. Unless `pending->pod` is NULL, it also
 * says what else they would need.
 */
void explain_quota(struct diagnoser *diagnoser, const struct pending_pod *pending,
                   const quota_list *lines, struct findings *findings);
