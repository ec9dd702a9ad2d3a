/* What becomes of pods when nodes are drained or added. The nodes and pods must be known. */
#pragma once

#include "core/sim/controllers/eviction.h"
#include "core/sim/scheduler/disruption.h"
#include "core/whatif/submit.h"

struct drain_result {
    struct eviction_result evictions;
    size_t counts[MOVE_LOST + 1]; /* of the moves, by outcome */
    pod_list staying;             /* DaemonSets' and static pods */
    overdrawn_list overdrawn;
    bool hangs;       /* on a budget */
    bool in_doubt;    /* a pod may not get devices on its new node */
    kind_set unknown; /* the kinds that bear on it and could not be read */
    bool safe;        /* it is known to end, with every pod on another node and no work lost */
    string_list not_modelled;
};

#define KINDS_DRAIN (KINDS_SIM | KINDS_REACTION)

/* Leaves the nodes closed and the pods moved. `names` must be nodes of the cluster, each once. */
struct drain_result whatif_drain(struct simulation *simulation, const string_list *names);

struct added_nodes {
    struct sim *sim;         /* with the new nodes, and the pods that found a node bound */
    string_list added, used; /* the new nodes, and those of them that get a pod */
    move_list moves;         /* of the pods that wait */
    bool *fit_already;       /* beside the moves: it finds a node even without the new ones */
    size_t started;          /* pods that start only thanks to them */
    string_list not_modelled;
};

/* Adds copies of `model`, with its DaemonSets' pods and its ResourceSlices. Leaves the simulation
 * as it was. */
struct added_nodes whatif_add_nodes(struct simulation *simulation, const struct node *model,
                                    size_t count);
