/* The simulator's inside: what is worked out once for a pod, and then used for every node. */
#pragma once

#include "core/base/map.h"
#include "core/model/kubernetes/scheduler_config.h"
#include "core/sim/scheduler/devices.h"

#define NO_NODE SIZE_MAX
#define NO_SLOT SIZE_MAX
#define NO_DOMAIN SIZE_MAX

/* The nodes, grouped by the value of one label. */
struct topology {
    const char *key;
    size_t *domain_of; /* by node */
    size_t domains;
};

/* The bound pods of one namespace. */
struct namespace_pods {
    const char *namespace;
    label_map labels;
    bound_pod_list pods;
    bound_pod_list with_local_affinity; /* those with terms, all about this namespace only */
};

/* Where one image already is. */
struct image_spread {
    uint64_t name;
    bool *held;     /* by node; NULL if it is nowhere */
    int64_t weight; /* its size, times the share of the nodes that hold it */
};

/* One entry of the log that sim_rollback plays backwards. */
struct sim_change {
    enum { CHANGE_BIND, CHANGE_UNBIND, CHANGE_CLOSE } type;
    struct sim_node *node;
    const struct pod *pod;
    size_t position; /* that the pod had among the nominees (bind) or the node's pods (unbind) */
    const struct node *open; /* CHANGE_CLOSE: the node as it was, and how many pods it took */
    int64_t most_pods;
    size_t dra_changes; /* before this one, for a pod with resource claims */
};

struct sim_index {
    struct object_span node_objects;
    struct dra *dra;              /* see sim_dra */
    struct string_set node_names; /* in the order of the nodes */
    MAP(struct namespace_pods) namespaces;
    size_t last_namespace;
    bool marked;
    VEC(struct sim_change) changes;       /* since the first mark */
    bound_pod_list with_foreign_affinity; /* pods with terms that reach into other namespaces */
    VEC(const taint_list *) taint_sets;
    VEC(struct topology *) topologies;
    VEC(struct image_spread) images;
    bool *image_slots; /* true at the slot of each image that some node holds */
};

/* A number for each domain. */
struct domain_counts {
    const struct topology *topology;
    int64_t *counts;
};

typedef VEC(struct domain_counts) domain_counts_list;

struct spread_counts {
    const struct spread *spread;
    struct domain_counts per_domain;
    bool *counted; /* by node; not set for an implied spread */
    bool *present; /* by domain: it has a node that is counted */
    int64_t domains;
    int64_t least;
    size_t at_least; /* how many domains have that few; 0 if it must be worked out again */
};

/* What the pod takes of one resource. */
struct need {
    const char *resource;
    size_t slot;
    int64_t amount;
};

/* A resource that counts in a score, with what the pod adds to it. */
struct scored_resource {
    size_t slot;
    int64_t weight, wanted;
};

typedef VEC(struct scored_resource) scored_list;

/* How the pod stands to one set of taints. */
struct tolerance {
    const struct taint *blocking; /* or NULL */
    int64_t discouraging;         /* how many PreferNoSchedule taints it does not tolerate */
};

struct cycle_state {
    struct arena *arena;
    const struct sim *sim;
    const struct pod *pod;
    label_map home_labels;        /* of the pod's namespace */
    struct tolerance *tolerances; /* by taint set */
    bool discouraged;             /* by any of them */
    VEC(struct need) needs;
    VEC(struct volume_need) volumes;
    const struct volume_need *unusable;    /* FILTER_CLAIM */
    struct claim_needs *claims;            /* NULL without resource claims */
    struct device_result *unusable_claims; /* FILTER_DEVICE_CLAIM */
    bool in_doubt;                         /* about the node that last passed the filters */
    const struct scheduler_profile *profile;
    scored_list scored, balanced; /* once they are needed */

    VEC(struct spread_counts) spreads;
    domain_counts_list affinity, anti_affinity; /* one for each of the pod's terms */
    int64_t affinity_matches;                   /* the sum over `affinity` */
    bool matches_own_affinity;                  /* the pod matches its own affinity terms */
    domain_counts_list existing_anti_affinity,
        affinity_scores; /* one for each topology key that is in play */

    struct sim_node **assumed; /* by node: its private copy, once state_assume has changed it */
    struct ranking *ranking;
};

/* sim.c */
/* A number for the name that looks random, and follows from the simulation's `luck`. */
uint64_t sim_draw(const struct sim *sim, const char *name);
size_t sim_slot(const string_list *slots, const char *resource);
const struct topology *sim_topology(const struct sim *sim, const char *key);
/* Lasts until the next call. */
const struct image_spread *sim_image(const struct sim *sim, uint64_t name);
label_map sim_namespace_labels(const struct sim *sim, const char *namespace);
/* Changes the node alone, by one copy of the pod: `sign` is 1 or -1. */
void node_account(struct arena *arena, struct sim_node *node, const struct pod *pod, int sign);

/* filter.c */
struct cycle_state *cycle_state_new(struct arena *arena, const struct sim *sim,
                                    const struct pod *pod);
/* The node with all that has been assumed about it. */
const struct sim_node *state_node(const struct cycle_state *state, size_t node);
/* Supposes, for this attempt only, that a pod comes to a node (1) or leaves it (-1). */
void state_assume(struct cycle_state *state, size_t node, const struct pod *pod, int sign);
/* Room that a preemption is clearing is kept from pods that rank no higher than the preemptor. */
void state_assume_nominees(struct cycle_state *state, size_t node, int sign);
/* Fills in the details of `result`, unless that is NULL. */
enum filter run_filters(struct cycle_state *state, size_t node, struct filter_result *result);

/* inter_pod.c: the rules about other pods */
void inter_pod_prefilter(struct cycle_state *state);
void inter_pod_account(struct cycle_state *state, size_t node, const struct pod *pod, int sign);
enum filter inter_pod_filter(struct cycle_state *state, size_t node, const char **topology_key);
/* 0 for a node that is in no domain. */
int64_t counts_at(const struct domain_counts *per_domain, size_t node);

/* volumes.c */
void volumes_prefilter(struct cycle_state *state);
/* False if the pod's claims cannot be looked up, and so are passed over. */
bool volumes_are_known(const struct cluster *cluster);

/* devices.c. Preemption frees no devices, so state_assume has no bearing on these. */
void devices_prefilter(struct cycle_state *state);
enum filter devices_filter(struct cycle_state *state, size_t node, struct filter_result *detailed);
/* Whether any node gives FILTER_DEVICE_ERROR. */
bool has_device_error(struct cycle_state *state);

/* score.c */
struct ranking {
    size_t *nodes;   /* the feasible ones */
    int64_t *scores; /* beside them */
    int64_t *raw;
    size_t count;
};

/* Scores `attempt->ranking`, and returns the position in it of the first best node. */
size_t run_scores(struct cycle_state *state);
