/* What the rules about a node share. */
#pragma once

#include "core/diagnose/node/node.h"

/* A DaemonSet; or a pod that has none, and has the name of a part of a device's stack. */
struct daemon {
    const char *path;          /* "namespace/name" */
    const struct object *set;  /* NULL if only its pods are known */
    const struct pod *sample;  /* one of its pods, or NULL */
    const struct pod *pattern; /* its pod template, once that has been needed */
    bool is_single_pod;
};

struct daemon_pod {
    const struct pod *pod;
    size_t daemon; /* its position among the index's */
};

/* What belongs to one node. */
struct node_record {
    const struct node *node;
    VEC(struct daemon_pod) daemon_pods; /* also those that still wait for this node */
    pod_list holders;                   /* of devices */
    pod_list rejected;                  /* by the kubelet, for their devices */
    event_list events;                  /* oldest first */
    const struct object *claim;         /* Karpenter's, or NULL */
    bool has_slices;                    /* so its devices need no plugin */
    bool has_lsf_pods;
    bool examined;
    struct findings findings;
};

struct node_index {
    MAP(struct node_record) nodes;
    MAP(struct daemon) daemons;
    MAP(struct deployed_stack *) stacks; /* by resource */
    bool has_lsf_pods;
};

/* index.c: the first call reads the cluster once. The node must be in the cluster. */
struct node_index *node_index_of(struct diagnoser *diagnoser);
struct node_record *node_record_of(struct diagnoser *diagnoser, const struct node *node);

/* Adds the workloads that hold the node's devices to the newest finding, if there are any. */
void cite_holders(const struct diagnoser *diagnoser, const struct node_record *record,
                  struct findings *findings);

/* node.c: whether it is a reason to keep pods off the node. */
bool finding_bars_node(const struct finding *finding);

/* The rules. Each adds at most one finding. */
/* stack.c */
void examine_device_stack(struct diagnoser *diagnoser, const struct node_record *record,
                          struct findings *findings);
/* Whether a device plugin for the resource runs well on the node. */
bool plugin_is_serving(struct diagnoser *diagnoser, const struct node_record *record,
                       const char *resource);
/* hardware.c */
void examine_gpu_health(struct diagnoser *diagnoser, const struct node_record *record,
                        struct findings *findings);
/* Adds a note for each reading that is worth knowing, and no present fault. */
void note_gpu_history(struct diagnoser *diagnoser, const struct node *node,
                      struct findings *findings);
/* For the newest finding, which is a GPU fault. */
void advise_cordon(const struct node *node, struct findings *findings);
/* Whether the node has started again, or has run a pod with devices, since it rejected this one. */
bool rejection_is_past(struct diagnoser *diagnoser, const struct node_record *record,
                       const struct pod *pod);
bool asked_too_many_replicas(const struct pod *pod);
/* service.c */
void examine_conditions(struct diagnoser *diagnoser, const struct node_record *record,
                        struct findings *findings);
/* Where there is a finding already, this one adds to it. */
void examine_service(struct diagnoser *diagnoser, const struct node_record *record,
                     struct findings *findings);
/* "it is still starting", for a purpose that is not TAINT_LASTING. */
const char *purpose_text(enum taint_purpose purpose);
const char *condition_text(struct arena *arena, const struct node_condition *condition);
