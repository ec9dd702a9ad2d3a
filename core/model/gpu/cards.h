/* The NVIDIA cards of a node and how they are split now, as its labels and resources tell. */
#pragma once

#include "core/model/gpu/operator.h"
#include "core/model/kubernetes/node.h"

#define NVIDIA_GPU "nvidia.com/gpu"
#define NVIDIA_SLICE "nvidia.com/mig-"
#define SHARED_SUFFIX ".shared"

struct node_cards {
    const struct node *node;
    const char *product;         /* without what sharing adds to it; "" if unknown */
    const struct mig_card *card; /* NULL if it is not in the table */
    int64_t count;               /* 0 if unknown */
    int64_t memory;              /* of one card in MiB; 0 if unknown */
    bool mig_capable;
    bool geometry_known;
    struct geometry geometry;
};

/* Whether it names whole cards, slices or replicas of NVIDIA's device plugin. */
bool is_nvidia_device(const char *resource);
/* The resource's name before sharing renamed it. */
const char *unshared_name(struct arena *arena, const char *resource);
/* Whether it has such a resource, or labels that promise one. */
bool node_has_nvidia_cards(const struct node *node);
/* Those of these resources that it offers now. */
resource_list nvidia_devices(struct arena *arena, const struct node *node);
/* Borrows from the node. `op` may be NULL; its layouts tell how many cards are behind some slices.
 */
struct node_cards node_cards_of(struct arena *arena, struct gpu_operator *op,
                                const struct node *node);

/* What the devices of one identifier are. The first three add up to how many there are. */
struct device_units {
    int64_t whole, slices, replicas;
    double cards; /* that are behind them all */
};

/* Adds `amount` of the node's devices, of any vendor. */
void units_add(struct device_units *units, const struct node *node, const char *identifier,
               int64_t amount);
/* "8 cards", "7 slices of 1 card" or "16 cards + 56 slices of 8 cards". */
const char *units_text(struct arena *arena, const struct device_units *units);
