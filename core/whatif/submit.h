/*
 * The way of a workload from its submission to its nodes: Kueue, then the API server's admission
 * and ResourceQuotas, then the scheduler. Every what-if about starting a workload goes through
 * here.
 */
#pragma once

#include "core/base/map.h"
#include "core/model/owners.h"
#include "core/sim/admission/resource_quota.h"
#include "core/sim/kueue/kueue.h"
#include "core/sim/scheduler/sim.h"
#include "core/whatif/candidate.h"

/* Gives a Pod the spec that a real server would store. If not, `why` says why, or has ERROR_NONE.
 */
struct admission_hook {
    bool (*dry_run)(const void *context, json_t *pod, struct error *why);
    const void *context;
};

/* A cluster's simulators. One serves many questions, and all their answers live in its arena. */
struct simulation {
    struct arena *arena;
    const struct cluster *cluster;
    struct sim *sim;            /* NULL if the nodes or the pods are unknown */
    struct admission_hook hook; /* optional */
    bool for_lsf;               /* see simulation_for */
    string_list uncounted;      /* then, the nodes that do not say how many GPUs they have */

    struct owner_index *owners;
    MAP(struct admitted_pod) admitted; /* by the text of the pod as it was written */
    MAP(struct queue_state) queues;    /* by the place in the queue that they were run up to */
    VEC(struct admitted_workload *) quota_changes; /* each was released or restored */
};

struct simulation_mark {
    struct sim_mark nodes;
    size_t quota_changes;
};

/* It borrows from `cluster`, which must not change meanwhile. */
struct simulation *simulation_new(struct arena *arena, const struct cluster *cluster);
/* The same, but for a candidate that asks LSF for GPUs it sees the cluster as LSF does. The
 * candidate's `companions` are part of it. */
struct simulation *simulation_for(struct arena *arena, const struct cluster *cluster,
                                  const struct candidate *candidate);
/* As sim_mark and sim_rollback, for Kueue's quota too. */
struct simulation_mark simulation_mark(struct simulation *simulation);
void simulation_rollback(struct simulation *simulation, struct simulation_mark mark);

/* One of a candidate's pod sets. */
struct submitted_set {
    const char *name;
    const struct pod *pod; /* with its flavors and its defaults */
    int64_t each, count;   /* in one replica, and in all */
    host_list nodes;       /* where each pod went */
    const json_t *job;     /* that it belongs to */
};

struct submission {
    const struct candidate *candidate;
    int64_t replicas; /* fewer than were asked for, if Kueue admits only some */

    struct kueue *kueue;                    /* NULL if no job went there */
    admission_result_list results;          /* for each job that did, up to the first that waits */
    const struct admission_result *pending; /* that one, or NULL */
    const char *ignored;  /* why Kueue passes over a job that names a queue; or NULL */
    bool stays_suspended; /* so nothing will start that job */
    bool flavors_unknown; /* so its pods lack the labels and tolerations that they would start with
                           */

    VEC(struct submitted_set) sets;
    const char *refusal; /* why admission refuses its pods, or NULL */
    quota_list quota;    /* charged with one replica */
    size_t replaced_pods;

    bool placed;       /* every pod has a node */
    const char *doubt; /* then, see sim_doubt */
    bool room_unknown; /* nodes that do not say how many GPUs they have might hold more */
    string_list not_modelled;
};

/*
 * Takes the candidate as far as the scheduler, with what it replaces or preempts in Kueue gone and
 * what Kueue admits before it started. `replicas` is 0 for the candidate's own number.
 */
struct submission *submit(struct simulation *simulation, const struct candidate *candidate,
                          int64_t replicas);
/* Binds its pods one replica after another, as far as they fit. The nodes must be known. */
void submission_place(struct simulation *simulation, struct submission *submission);
/* Binds the pods of one more replica; false if one finds no node. */
bool submission_place_replica(struct simulation *simulation, struct submission *submission);
/* How many replicas admission and the ResourceQuotas let through. */
int64_t submission_most_replicas(const struct submission *submission);
/* Whether Kueue, admission and the ResourceQuotas let all of it through. */
bool submission_is_admitted(const struct submission *submission);
/* That, and every pod has a node. */
bool submission_starts(const struct submission *submission);
