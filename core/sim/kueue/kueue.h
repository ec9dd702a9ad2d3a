/* A model of Kueue's admission, which is bookkeeping of quota: it consults no node. */
#pragma once

#include "core/sim/kueue/flavors.h"

/* In the order in which Kueue looks. */
enum hindrance {
    HINDRANCE_NONE,
    HINDRANCE_NO_LOCAL_QUEUE,
    HINDRANCE_LOCAL_QUEUE_STOPPED,
    HINDRANCE_NO_CLUSTER_QUEUE,
    HINDRANCE_CLUSTER_QUEUE_INACTIVE,
    HINDRANCE_TURN, /* the head of a StrictFIFO queue waits, and so do all behind it */
    HINDRANCE_NAMESPACE,
    HINDRANCE_INVALID,
    HINDRANCE_FLAVORS,
};

struct ruling {
    const struct ticket *ticket;
    enum hindrance hindrance;
    const struct object *local_queue; /* these two are NULL if they do not exist */
    struct quota_node *queue;
    const struct object *head; /* HINDRANCE_TURN */
    struct assignment assignment;
    victim_list victims;
    const char *reason, *message; /* of its QuotaReserved condition; NULL if it gets none */
};

typedef VEC(struct ruling) ruling_list;

struct waiter {
    const struct object *workload;
    struct quota_node *queue;
    int64_t priority;
    moment since;
    size_t position; /* of the Workload in the cluster */
    bool served;     /* the simulation has admitted it */
};

/* Those that wait in one ClusterQueue, in turn. */
struct pending_queue {
    VEC(struct waiter *) waiters;
    size_t passed; /* how many at its front are known to hold up nobody */
};

struct kueue {
    struct arena *arena;
    const struct cluster *cluster;
    struct quota_tree *tree;
    struct kueue *idle;            /* the same queues without Workloads, made on demand */
    VEC(struct waiter) line;       /* of all queues, in turn */
    struct pending_queue *pending; /* by the position of each queue */
};

/* Lives in `arena` and borrows from `cluster`. A ruling lives with its ticket. Reads KINDS_KUEUE.
 */
struct kueue *kueue_new(struct arena *arena, const struct cluster *cluster);
/* What Kueue would do now. Quota that the ticket's own Workload holds counts as free. */
struct ruling kueue_judge(struct kueue *kueue, const struct ticket *ticket);
/* The same if nothing else ran or waited: what hinders it then, waiting cannot cure. */
struct ruling kueue_judge_idle(struct kueue *kueue, const struct ticket *ticket);
/* Admits all that wait and can be, or only those ahead of `last`. Returns their rulings. */
ruling_list kueue_run(struct kueue *kueue, const struct ticket *last);

/* "admitted", "preempts" or "pending". */
const char *ruling_verdict(const struct ruling *ruling);
/* Adds, once each, what could bear on the ruling but is not simulated. */
void kueue_note_limits(const struct kueue *kueue, const struct ruling *ruling, string_list *notes);
