/* Why a pod fits on no node, and what would make it fit. */
#pragma once

#include "core/diagnose/finding.h"
#include "core/model/dashboard/profile.h"
#include "core/sim/admission/admission.h"
#include "core/sim/scheduler/sim.h"

struct pending_pod {
    const struct pod *pod;
    struct target target;          /* what the findings are about */
    const char *subject;           /* starts their sentences: "Pod vision/trainer-0" */
    const struct profile *profile; /* that it was made from, or NULL */
    bool brief; /* leave out the evidence and remedies that take a search of the cluster */
};

/*
 * Adds the root cause as an error, and whatever else stands in the way as warnings. Returns false,
 * having added nothing, if the pod fits.
 */
bool explain_unplaced(const struct sim *sim, const struct pending_pod *pending,
                      struct findings *findings);
/* Adds the error for a quota line that refuses the pod. */
void explain_quota(const struct cluster *cluster, const struct pending_pod *pending,
                   const struct quota_line *line, struct findings *findings);
/* The node selector that a namespace gives its pods, if that holds `part`; else "". */
const char *namespace_node_selector(const struct cluster *cluster, const char *namespace,
                                    const char *part);
/* Adds to the newest finding how the device plugin's pods on that node are doing. */
void cite_device_plugin(const struct sim *sim, const struct node *node, struct findings *findings);
