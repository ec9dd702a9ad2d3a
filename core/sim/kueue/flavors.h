/* One attempt of Kueue to give each resource of each pod set a flavor. */
#pragma once

#include "core/sim/kueue/preemption.h"

/* From worst to best. */
enum fit_mode { MODE_NO_FIT, MODE_NO_CANDIDATES, MODE_PREEMPT, MODE_RECLAIM, MODE_FIT };

enum no_fit_type {
    NO_FIT_UNCOVERED, /* no group covers the resource */
    NO_FIT_TAINT,
    NO_FIT_AFFINITY,
    NO_FIT_CAPACITY,          /* more than the queue could ever have */
    NO_FIT_UNUSED,            /* more than is free now */
    NO_FIT_TOPOLOGY_MISMATCH, /* the pod set and the flavor disagree about having one, or its levels
                               */
    NO_FIT_PLACEMENT,         /* no domain has room */
    NO_FIT_ERROR,             /* a pod set needs exactly one flavor with a topology */
};

/* Why a flavor does not simply fit. */
struct no_fit_reason {
    enum no_fit_type type;
    const char *resource, *flavor;
    struct taint taint;                /* NO_FIT_TAINT */
    int64_t earlier, wanted;           /* by the pod sets before this one, and by this one */
    int64_t there;                     /* the capacity, or what is free */
    const char *text;                  /* Kueue's words, for the last three types */
    const struct placement *placement; /* NO_FIT_PLACEMENT */
};

typedef VEC(struct no_fit_reason) no_fit_list;

struct flavor_assignment {
    const char *resource, *flavor;
    int64_t amount;
    size_t pair;
    enum fit_mode mode;
    size_t resume; /* where in its group's flavors a further attempt goes on */
};

typedef VEC(struct flavor_assignment) flavor_assignment_list;

struct set_assignment {
    const struct pod_set_request *request;
    int64_t count;
    flavor_assignment_list flavors;
    no_fit_list no_fit_reasons;
    const struct placement *placement; /* NULL unless it is placed by a topology */
};

struct assignment {
    VEC(struct set_assignment) sets; /* up to the first that fails */
    enum fit_mode mode;              /* the worst */
    int level;                       /* the height of the highest cohort that it borrows from */
    usage_list usage;
    placement_list placements;
    bool placement_unknown; /* it needs one, and the Topology or the nodes could not be read */
};

/* `counts` has one for each demand. `previous` is the attempt to go on from, or NULL. */
struct assignment assign_flavors(struct arena *arena, struct quota_tree *tree,
                                 struct quota_node *queue, const struct workload_info *info,
                                 const int64_t *counts, const struct assignment *previous);
/* Places its pod sets again, as things are now. False if there is no room. */
bool assignment_place(struct arena *arena, struct assignment *assignment);
/* Kueue 0.19's words for what does not fit. */
const char *assignment_message(struct arena *arena, const struct assignment *assignment);
/* The set's pod with its flavors' node labels and tolerations, and held to its leaves, as it is
 * started. */
json_t *assigned_pod(struct arena *arena, const struct cluster *cluster,
                     const struct set_assignment *set);
