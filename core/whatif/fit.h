/* Whether a workload would be admitted and would start now, and how many of it. */
#pragma once

#include "core/sim/scheduler/disruption.h"
#include "core/whatif/submit.h"

struct capacity {
    int64_t replicas; /* the most that would start now */
    bool at_least;    /* counting stopped there */
    bool in_doubt;    /* it counts nodes whose devices could not be simulated */
    bool preempts;    /* that many make Kueue preempt others */
};

struct fit_result {
    const struct submission *submission;
    struct capacity capacity;
    struct fit nodes;            /* for its first pod, before any was placed */
    preemption_list preemptions; /* by the scheduler, if they would start all of it */
};

/*
 * Both leave the pods that found a node on it, so that the simulation shows what the next one
 * lacks. For whatif_fit the nodes must be known; without them whatif_admit places nothing.
 */
const struct submission *whatif_admit(struct simulation *simulation,
                                      const struct candidate *candidate);
struct fit_result whatif_fit(struct simulation *simulation, const struct candidate *candidate);

/*
 * The capacity for a profile's workloads with `count` of each accelerator, or its default for 0.
 * `namespace` may be NULL. -1 if the nodes, or the queue that the profile names, are unknown.
 * Leaves the simulation as it was.
 */
int64_t whatif_room(struct simulation *simulation, const struct profile *profile,
                    const char *namespace, int64_t count);
