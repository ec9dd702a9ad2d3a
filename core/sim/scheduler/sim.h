/* A model of kube-scheduler over a cluster. Its answers are data; the diagnoser puts them in words.
 */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/node.h"
#include "core/model/kubernetes/pod.h"

/* Without these nothing can be simulated. */
#define KINDS_CAPACITY (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD))
#define KINDS_STORAGE                                                                              \
    (KIND_BIT(KIND_VOLUME) | KIND_BIT(KIND_VOLUME_CLAIM) | KIND_BIT(KIND_STORAGE_CLASS))
#define KINDS_DEVICES (KIND_BIT(KIND_RESOURCE_SLICE) | KIND_BIT(KIND_RESOURCE_CLAIM))
/* Only a pod with claims needs these, and its answer says so if they are unknown. */
#define KINDS_DEVICE_REQUEST (KIND_BIT(KIND_DEVICE_CLASS) | KIND_BIT(KIND_CLAIM_TEMPLATE))
#define KINDS_DRA (KINDS_DEVICES | KINDS_DEVICE_REQUEST)
/* What every placement depends on. */
#define KINDS_PLACEMENT                                                                            \
    (KINDS_CAPACITY | KINDS_STORAGE | KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_DISRUPTION_BUDGET))
/* All that the simulator reads. An answer names the further ones only where it needed them. */
#define KINDS_SIM (KINDS_PLACEMENT | KINDS_DRA | KIND_BIT(KIND_SCHEDULER))

/* In the scheduler's order; a node reports the first that it fails. */
enum filter {
    FILTER_PASSED,
    FILTER_DEVICE_CLAIM, /* a resource claim or its class is missing, which rules out every node */
    FILTER_CLAIM,        /* a volume claim is missing or unbound, which rules out every node */
    FILTER_NAME,         /* the node affinity lists other nodes by name */
    FILTER_CORDON,
    FILTER_TAINT,
    FILTER_SELECTOR,
    FILTER_SHARING, /* the scheduler would pass it, but the device plugin refuses several replicas
                     */
    FILTER_PORT,
    FILTER_RESOURCES,
    FILTER_VOLUME,
    FILTER_SPREAD_LABEL,
    FILTER_SPREAD,
    FILTER_AFFINITY,
    FILTER_ANTI_AFFINITY,
    FILTER_REPELLED, /* by the anti-affinity of a pod that is there */
    FILTER_DEVICES,
    FILTER_DEVICE_ERROR, /* on one node, this rules out every node */
};

/* The resources that every simulation counts; others follow as the nodes offer them. */
enum { SLOT_CPU, SLOT_MEMORY, SLOT_PODS };

/* No more copies of one pod than this are placed one by one. */
enum { SIM_MOST_COPIES = 2 * 1000 * 1000 };

struct sim_node {
    const struct node *node;
    const string_list *slots;    /* the names of the resources */
    int64_t *allocatable, *used; /* by slot */
    struct cpu_memory scored;
    size_t taint_set; /* shared by nodes with the same taints */
    pod_list pods;
    pod_list nominees; /* pending pods that have preempted others here */
};

struct bound_pod {
    const struct pod *pod;
    size_t node;
};

typedef VEC(struct bound_pod) bound_pod_list;

struct sim {
    struct arena *arena;
    const struct cluster *cluster;
    VEC(struct sim_node) nodes; /* in the cluster's order */
    string_list slots;
    struct sim_index *index;
    const struct scheduler_config *config; /* the cluster's, unless it is replaced */
    uint64_t luck; /* if set, it decides what the real scheduler leaves to chance */
};

struct shortfall {
    const char *resource;
    int64_t wanted, free;
};

/* What one of a pod's volume claims asks of a node. */
struct volume_need {
    const char *claim;
    term_list terms;
    const char *reason;    /* the scheduler's words for a node that fails */
    bool fails_everywhere; /* every node fails */
};

struct filter_result {
    const struct sim_node *node;
    const struct pod *pod;
    enum filter filter;
    const struct taint *taint;        /* FILTER_TAINT */
    const struct label *label;        /* FILTER_SELECTOR; NULL if it is the node affinity */
    const char *device;               /* FILTER_SHARING */
    const struct host_port *port;     /* FILTER_PORT */
    const struct volume_need *volume; /* FILTER_CLAIM and FILTER_VOLUME */
    const char *topology_key;         /* from FILTER_SPREAD_LABEL on */
    VEC(struct shortfall) shortfalls; /* FILTER_RESOURCES */
    int64_t score;                    /* FILTER_PASSED */
    const struct device_result
        *devices; /* see devices.h; NULL unless the pod's claims were examined */
};

struct fit {
    VEC(struct filter_result) results; /* one for each node, in order */
    size_t feasible, in_doubt;         /* nodes that pass without a doubt, and with one */
    int64_t top_score;
};

/* Whether the nodes are known, and are not mere manifests that say nothing of their size. */
bool cluster_knows_capacity(const struct cluster *cluster);
/* Whether the nodes and pods are known, or the pods are merely absent from files. `why` may be
 * NULL. */
bool cluster_can_simulate(const struct cluster *cluster, struct error *why);
/* Lives in `arena`, and borrows from `cluster`, which must not change meanwhile. */
struct sim *sim_new(struct arena *arena, const struct cluster *cluster);
/* The same as if there were no other node, which is much quicker. */
struct sim *sim_of_node(struct arena *arena, const struct cluster *cluster,
                        const struct object *node);
/* NULL if there is no such node. */
struct sim_node *sim_find_node(const struct sim *sim, const char *name);

static inline size_t sim_position(const struct sim *sim, const struct sim_node *node)
{
    return (size_t)(node - sim->nodes.items);
}

int64_t sim_used(const struct sim_node *node, const char *resource);
int64_t sim_free(const struct sim_node *node, const char *resource);

/* Puts a pod, which must outlast the simulation, on a node; and takes one copy of it off. */
void sim_bind(struct sim *sim, struct sim_node *node, const struct pod *pod);
void sim_unbind(struct sim *sim, struct sim_node *node, const struct pod *pod);

/* Takes a pod of the cluster off its node, if it is still there. */
void sim_evict(struct sim *sim, const struct pod *pod);
/* Cordons the node, and keeps off even the pods that tolerate a cordon. */
void sim_close_node(struct sim *sim, struct sim_node *node);
/* Takes a cordon and its taint off for good: no rollback puts them back. */
void sim_lift_cordon(struct sim *sim, struct sim_node *node);

/*
 * A state to come back to, as often as is wanted. Rolling back costs as much as the changes since
 * then did, and voids the marks that were taken later.
 */
struct sim_mark {
    size_t changes;
};

struct sim_mark sim_mark(struct sim *sim);
void sim_rollback(struct sim *sim, struct sim_mark mark);

/* Where one more `pod` could go now. */
struct fit sim_fit(struct arena *arena, const struct sim *sim, const struct pod *pod);
/* Whether it would pass all filters on that node. */
bool sim_fits_on(const struct sim *sim, const struct pod *pod, const struct sim_node *node);
/* How many copies of `pod` would start now. */
int64_t sim_capacity(const struct sim *sim, const struct pod *pod);
/* Binds `pod` to the best node, the first by name among equals. NULL if none fits. */
struct sim_node *sim_place(struct sim *sim, const struct pod *pod);

typedef VEC(struct sim_node *) host_list;

/* sim_place, as if there were no other nodes to choose. */
struct sim_node *sim_place_among(struct sim *sim, const struct pod *pod, const host_list *nodes);
/* Binds up to `count` copies in turn, and appends their nodes. False if not all found one. */
bool sim_place_copies(struct arena *arena, struct sim *sim, const struct pod *pod, int64_t count,
                      host_list *nodes);

/*
 * Whether `pod` could ever run on the node: with the node idle, and its cordon and condition
 * taints lifted. The result has no `node`.
 */
struct filter_result sim_filter_idle(struct arena *arena, const struct node *node,
                                     const struct pod *pod);
/* How many copies of a pod the nodes would hold if they were idle. Counting stops at `wanted`. */
struct idle_room {
    int64_t in_service, in_all; /* without and with the nodes that are cordoned or failing */
    const struct node *example; /* that would hold one, or NULL */
};

/* Volumes and devices count, and the rules about other pods do not. The search starts at node
 * `*hint`, and sets that. */
struct idle_room sim_idle_room(const struct sim *sim, const struct pod *pod, int64_t wanted,
                               size_t *hint);
/* Whether the pod's node selector and required node affinity admit the node. */
bool pod_selects_node(const struct pod *pod, const struct node *node);
/* The shared device of which a container asks for more than the node's plugin gives; or NULL. */
const char *overdrawn_share(const struct node *node, const struct pod *pod);
/* The first taint that keeps the pod off and will not pass by itself, or NULL. */
const struct taint *lasting_obstacle(const struct node *node, const struct pod *pod);
/* Neither a cordon nor a taint keeps the pod off the node now. */
bool node_admits_pod(const struct node *node, const struct pod *pod);

/* What was not modelled, if the pod, which is on the node, may not really get its devices there;
 * else NULL. */
const char *sim_doubt(const struct sim *sim, const struct sim_node *node, const struct pod *pod);
/* Whether any node has passed the filters with such a doubt so far. */
bool sim_has_assumed(const struct sim *sim);
/* Adds, once each, what the simulation has met in resource claims so far and does not model. */
void sim_note_doubts(struct arena *arena, const struct sim *sim, string_list *notes);

/* kube-scheduler 1.34's words for a result; several only for FILTER_RESOURCES, and none where it
 * counts no nodes. */
string_list filter_reasons(struct arena *arena, const struct filter_result *result);
#define NO_PODS_NOTE "the pods, which are unknown: the files hold none, so the nodes count as empty"
/* Adds, once each, what could bear on this pod's placement but is not simulated. */
void sim_note_limits(struct arena *arena, const struct cluster *cluster, const struct pod *pod,
                     string_list *notes);
