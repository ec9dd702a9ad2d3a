/* What it takes to share some nodes' GPUs in another way, and what they then offer. */
#pragma once

#include "core/model/dashboard/profile.h"
#include "core/model/gpu/prediction.h"
#include "core/model/kubernetes/pod.h"

enum share_method { SHARE_MIG, SHARE_TIME_SLICING, SHARE_MPS, SHARE_OFF };

/* MIG leaves a node's replicas as they are, and replicas leave its slices. SHARE_OFF ends both. */
struct share_request {
    enum share_method method;
    const char *layout; /* a name, or a mix as mig_mix_parse reads it */
    int64_t cards;      /* that get a mix; 0 for all */
    int64_t replicas;
    bool rename;
};

struct node_change {
    struct node_cards cards; /* as they are now */
    struct sharing sharing;  /* as it will be */
    bool moves_layout, moves_key;
    bool needs_idle_gpus; /* so it is cordoned meanwhile, and its GPU pods must leave */
    struct node_prediction prediction;
};

/* Set `op` and zero the rest. Everything lives in the operator's arena. */
struct share_result {
    struct gpu_operator *op;
    VEC(struct node_change) changes;
    json_t *new_layouts, *new_configs; /* that must be written first, by name; or NULL */
};

/* Adds the node's change, which may move no label. Fails with the reason if it cannot work. */
bool whatif_share(struct share_result *result, const struct node *node,
                  const struct share_request *request, struct error *err);

/* An earlier state of a node, and which parts of its sharing are to be as they were then. */
struct former_sharing {
    const struct node *node;
    bool slices, replicas;
};

/* The same for a return to that. */
bool whatif_share_as(struct share_result *result, const struct node *node,
                     const struct former_sharing *former, struct error *err);
/* The names, and then the mixes that fill a card, that whatif_share takes for all of the nodes. */
string_list legal_layouts(struct gpu_operator *op, const object_list *nodes);
/* Whether it has a node, and holds NVIDIA's devices there. */
bool pod_holds_nvidia_devices(const struct pod *pod);
/* Whether it is enabled, asks for the resource, and admits any of the nodes or leaves that to a
 * queue. */
bool profile_serves(struct arena *arena, const struct profile *profile, const char *resource,
                    const object_list *nodes);
/* Whether any of the cluster's profiles does. */
bool any_profile_serves(struct arena *arena, const struct cluster *cluster, const char *resource,
                        const object_list *nodes);
