/* A model of Kueue's admission, which is bookkeeping of quota, and of nodes only for a topology. */
#pragma once

#include "core/sim/kueue/flavors.h"

/* In the order in which Kueue looks. */
enum inadmissible_reason {
    ADMISSIBLE,
    INADMISSIBLE_NO_LOCAL_QUEUE,
    INADMISSIBLE_LOCAL_QUEUE_STOPPED,
    INADMISSIBLE_NO_CLUSTER_QUEUE,
    INADMISSIBLE_CLUSTER_QUEUE_INACTIVE,
    INADMISSIBLE_TURN, /* the head of a StrictFIFO queue waits, and so do all behind it */
    INADMISSIBLE_NAMESPACE,
    INADMISSIBLE_INVALID,
    INADMISSIBLE_FLAVORS,
};

struct admission_result {
    const struct workload_info *info;
    enum inadmissible_reason inadmissible;
    const struct object *local_queue; /* these two are NULL if they do not exist */
    struct quota_node *queue;
    const struct object *head; /* INADMISSIBLE_TURN */
    struct assignment assignment;
    victim_list victims;
    size_t retries; /* with later flavors, which are all that the assignment speaks of */
    const char *reason, *message; /* of its QuotaReserved condition; NULL if it gets none */
};

typedef VEC(struct admission_result) admission_result_list;

struct pending_workload {
    const struct object *workload;
    struct quota_node *queue;
    int64_t priority;
    timestamp_ms since;
    size_t position;                 /* of the Workload in the cluster */
    bool served;                     /* the simulation has admitted it */
    size_t cycles;                   /* that it has spent on retries */
    struct equivalence_class *class; /* NULL until a cycle has met it */
};

/* Those that wait in one ClusterQueue, in turn. */
struct pending_queue {
    VEC(struct pending_workload *) workloads;
    size_t passed;        /* how many at its front are known to hold up nobody */
    admitted_list *ended; /* see kueue_ended_holders */
    size_t next;          /* those before it are admitted or set aside */
    VEC(struct equivalence_class *) classes;
};

struct kueue {
    struct arena *arena;
    const struct cluster *cluster;
    struct quota_tree *tree;
    struct kueue *idle;                /* the same queues without Workloads, made on demand */
    VEC(struct pending_workload) line; /* of all queues, in turn */
    struct pending_queue *pending;     /* by the position of each queue */
    MAP(struct kueue *) widened;       /* the same with one more resource covered, made on demand */
    MAP(struct equivalence_class *) classes;
    size_t tries; /* by its cycles so far */
};

/* Lives in `arena` and borrows from `cluster`. A result lives with its workload. Reads KINDS_KUEUE.
 */
struct kueue *kueue_new(struct arena *arena, const struct cluster *cluster);
/* What Kueue would do now. Quota that its own stored Workload holds counts as free. */
struct admission_result kueue_try(struct kueue *kueue, const struct workload_info *info);
/* The same if nothing else ran or waited: what hinders it then, waiting cannot cure. */
struct admission_result kueue_try_idle(struct kueue *kueue, const struct workload_info *info);
/* What an admitted workload holds from then on. It lives with the result. */
struct admitted_workload admitted_as(const struct admission_result *result,
                                     const struct object *workload);

/* The order within a queue. */
int compare_pending(const void *left, const void *right);
bool is_ahead_of(const struct pending_workload *waiting, const struct workload_info *info);
/* Whether its queue is a strict one, in which it keeps all behind it waiting. */
bool kueue_is_held_up_by(const struct kueue *kueue, const struct pending_workload *waiting);
/* The first `most` of those that wait in the queue, and would be tried before `info`. */
object_list kueue_ahead(const struct kueue *kueue, const struct quota_node *queue,
                        const struct workload_info *info, size_t most);
/* The Workloads in the queue's cohort that hold quota for a job which has ended. */
admitted_list kueue_ended_holders(struct kueue *kueue, const struct quota_node *queue);

/* "admitted", "preempts" or "pending". */
const char *admission_verdict(const struct admission_result *result);
/* Adds, once each, what could bear on the result but is not simulated. */
void kueue_note_limits(const struct kueue *kueue, const struct admission_result *result,
                       string_list *notes);
