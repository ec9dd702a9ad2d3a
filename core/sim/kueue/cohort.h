/* Kueue's tree of quota: ClusterQueues are its leaves, and cohorts its inner nodes. */
#pragma once

#include "core/base/map.h"
#include "core/model/kueue/config.h"
#include "core/model/kueue/queue.h"
#include "core/model/kueue/workload.h"
#include "core/model/resources.h"
#include "core/sim/kueue/topology.h"

/* Quota is counted for each pair of a flavor and a resource; a pair is an index into this list. */
struct flavor_resource {
    const char *flavor, *resource;
};

#define NO_PAIR SIZE_MAX
#define NOT_STORED SIZE_MAX

enum { NO_LIMIT = -1 };

struct quota {
    int64_t nominal;
    int64_t borrowing_limit, lending_limit; /* or NO_LIMIT */
    int64_t total;                          /* the nominal quota, and what the children lend */
    int64_t used;                           /* of a cohort, what its children cannot cover alone */
    bool defined;
};

enum preemption_policy { POLICY_NEVER, POLICY_LOWER, POLICY_LOWER_OR_NEWER, POLICY_ANY };

/* See share.h. */
struct share {
    double ratio; /* thousandths, of the resource that it borrows most of */
    double weight;
    bool borrows;
};

typedef VEC(struct admitted_workload *) admitted_list;
typedef VEC(struct quota_node *) quota_node_list;

struct quota_node {
    const char *name;
    const struct object *object; /* NULL for a cohort that is merely named */
    struct quota_node *parent;
    quota_node_list children;
    size_t index;         /* among all of the tree's nodes */
    struct quota *quotas; /* by pair */
    int height;           /* 0 for a queue */
    bool in_cycle;        /* its cohorts are each other's parents, which Kueue does not accept */
    const char *fault;    /* of a queue: why it is inactive, after its name; or NULL */
    const char *missing_flavor;
    struct share share;
    bool share_is_current;

    /* Of a queue. */
    size_t position; /* among the tree's queues */
    admitted_list admitted;
    enum preemption_policy preempts_own, reclaims; /* its policies for itself and for its cohort */
    admitted_list by_eviction;                     /* see quota_eviction_order */
    int64_t lowest_priority;                       /* among those, if there are any */
    bool only_topologies;                          /* each of its flavors has one */

    /* Of a root. */
    quota_node_list queues;      /* all below it; or itself, if it is a queue */
    uint64_t state;              /* equal whenever the same quota is held by the same Workloads */
    resource_list *usage_by_job; /* by pair, as far as quota_usage_by_job has been asked */
};

struct usage_entry {
    size_t pair;
    int64_t amount;
};

typedef VEC(struct usage_entry) usage_list;

/* A Workload that has quota reserved. */
struct admitted_workload {
    const struct object *workload;
    struct quota_node *queue;
    usage_list usage;
    int64_t priority;
    timestamp_ms reserved;
    bool evicted;  /* it keeps its quota until its job has stopped */
    bool released; /* the simulation has taken its quota back */
    leaf_claim_list leaves;
};

struct quota_tree {
    struct arena *arena;
    const struct cluster *cluster;
    struct kueue_config config;
    struct topologies *topologies;
    size_t node_count;
    MAP(struct victim_search *) searches; /* the latest for each preemptor: see find_victims */
    VEC(struct flavor_resource) pairs;
    quota_node_list queues; /* in the cluster's order */
    MAP(struct quota_node *) cohorts;
    admitted_list admitted;
    struct admitted_workload *
        *by_workload; /* by its position in the cluster; NULL in an idle tree */
};

/* Lives in `arena` and borrows from `cluster`. An `idle` tree leaves out all Workloads. */
struct quota_tree *quota_tree_new(struct arena *arena, const struct cluster *cluster, bool idle);
/* NULL, and NO_PAIR, if there is none. */
struct quota_node *quota_tree_queue(const struct quota_tree *tree, const char *name);
struct quota_node *quota_tree_node(const struct quota_tree *tree, struct target queue_or_cohort);
size_t quota_tree_pair(const struct quota_tree *tree, const char *flavor, const char *resource);
struct admitted_workload *quota_tree_admitted(const struct quota_tree *tree,
                                              const struct object *workload);
const struct quota_node *quota_root(const struct quota_node *node);
/* The lowest that is above both, or is one of them; NULL if they are in different trees. */
const struct quota_node *quota_common_ancestor(const struct quota_node *a,
                                               const struct quota_node *b)
    __attribute__((nonnull(2)));
/* Of two that could be preempted for the same reason, below zero if `a` goes first. */
int admitted_compare(const struct admitted_workload *a, const struct admitted_workload *b);
/* The queue's Workloads in that order. */
const admitted_list *quota_eviction_order(const struct quota_tree *tree, struct quota_node *queue);
/* How much of a pair each job in the queue's cohort holds, the most first. It lives with the tree.
 */
resource_list quota_usage_by_job(struct quota_tree *tree, struct quota_node *queue, size_t pair);

void usage_add(struct arena *arena, usage_list *usage, size_t pair, int64_t amount);
int64_t usage_get(const usage_list *usage, size_t pair);
/* Counts a copy of `admitted` from now on. `position` is its Workload's in the cluster, or
 * NOT_STORED. */
void quota_tree_reserve(struct quota_tree *tree, struct admitted_workload admitted,
                        size_t position);
/* Counts usage that no Workload holds; `sign` is 1 to add it, and -1 to take it off again. */
void quota_charge_queue(struct quota_node *queue, const usage_list *usage, int sign);
void quota_release(struct admitted_workload *admitted);
void quota_restore(struct admitted_workload *admitted);

/* Adds what the node lends to its parent's totals; for building the tree, from the bottom up. */
void quota_lend_upwards(const struct quota_tree *tree, const struct quota_node *node);
/* What a queue could take now, and if nothing else ran. */
int64_t quota_available(const struct quota_node *queue, size_t pair);
int64_t quota_capacity(const struct quota_node *node, size_t pair);
/* What it could take now; negative where more is in use than there is. */
int64_t quota_balance(const struct quota_node *node, size_t pair);
/* Changes a queue's nominal quota by `amount`, which may be negative. */
void quota_raise(struct quota_node *queue, size_t pair, int64_t amount);
/* What the node keeps back from its parent and has not used. */
int64_t quota_spare(const struct quota_node *node, size_t pair);
/* Whether `amount` more would stay within the node's own total. */
bool quota_covers(const struct quota_node *node, size_t pair, int64_t amount);
/* The lowest node that covers `amount` more for the queue, or else the root. */
const struct quota_node *quota_lender(const struct quota_node *queue, size_t pair, int64_t amount);
