/* What becomes of pods when nodes are drained or added. The nodes and pods must be known. */
#pragma once

#include "core/sim/scheduler/disruption.h"
#include "core/whatif/submit.h"

struct drain_result {
    move_list moves;
    size_t counts[MOVE_LOST + 1]; /* of the moves, by fate */
    pod_list staying;             /* DaemonSets' and static pods */
    budget_list overdrawn;        /* the budgets that allow fewer evictions than it takes */
    bool safe;                    /* every pod that leaves finds a node */
    string_list not_modelled;
};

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

/* Adds copies of `model`, with its DaemonSets' pods. Leaves the simulation as it was. */
struct added_nodes whatif_add_nodes(struct simulation *simulation, const struct node *model,
                                    size_t count);
