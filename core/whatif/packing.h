/* How many whole nodes would be free, had the scheduler packed the pods that hold accelerators. */
#pragma once

#include "core/whatif/submit.h"

/* The nodes in service with one model of accelerator. A free one has none of them in use. */
struct packing_group {
    const char *model;
    int64_t nodes, pods;
    int64_t free_now;
    int64_t free_as_configured, free_packed; /* with the pods placed again, the oldest first */
};

struct packing_result {
    VEC(struct packing_group) groups;
    struct packing_group total;
    json_t *config; /* the KubeSchedulerConfiguration that `free_packed` is for */
    string_list not_modelled;
};

/*
 * A pod stays on its model, and where it is if it would find no node. The nodes and pods must be
 * known. Leaves the simulation as it was, and the answer lives in its arena.
 */
struct packing_result whatif_packing(struct simulation *simulation);
