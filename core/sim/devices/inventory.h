/* How many accelerators there are, who holds them, and how many of the free ones are of use. */
#pragma once

#include "core/base/map.h"
#include "core/sim/scheduler/sim.h"

#define KINDS_INVENTORY (KINDS_CAPACITY | KINDS_DEVICES)

/* One kind of accelerator on one node. */
struct node_devices {
    const struct node *node;
    const char *identifier; /* a resource's name, or a DRA driver's */
    const char *product;
    const char *model; /* see accelerator_model */
    int64_t allocatable;
    int64_t lost;       /* installed, but not offered */
    int64_t used, free; /* -1 if unknown */
    bool dynamic;       /* from ResourceSlices */
    bool partitioned;   /* then, some of them are MIG devices */
    bool uncounted;     /* LSF hands them out, `allocatable` is only what is in use, and `free` is
                           unknown */
};

typedef VEC(struct node_devices) node_devices_list;
typedef MAP(node_devices_list) devices_by_node;

/* One list for each of `nodes`, in their order, each sorted by identifier. */
node_devices_list *inventory_by_node(struct arena *arena, const struct cluster *cluster,
                                     struct object_span nodes);

/* NULL if the node has none of them. */
struct node_devices *devices_named(const node_devices_list *device_list, const char *identifier);

/* One kind of accelerator over all nodes. What depends on pods is -1 if those are unknown. */
struct device_totals {
    const char *identifier;
    const char *model, *product; /* "" in totals by identifier */
    VEC(const struct node *) node_list;
    int64_t allocatable, used, free, lost;
    int64_t out_of_service;           /* free, on nodes that are cordoned or not ready */
    int64_t largest_block;            /* the most that is free on one node in service */
    int64_t stranded;                 /* free, but without `median_request` to go with each */
    int64_t pending;                  /* asked for by pods that wait for a node */
    int64_t waiting;                  /* see count_waiting */
    string_list uncounted;            /* the nodes of which only the devices in use are known */
    int64_t busy;                     /* see total_busy */
    struct cpu_memory median_request; /* the median for one device, over the pods that hold some */
};

typedef VEC(struct device_totals) device_totals_list;

/* By identifier. Only the nodes and the counts up to `lost` are set, which needs no simulation.
 */
device_totals_list inventory_totals(struct arena *arena, const struct cluster *cluster);
/* The same with all fields, and with the accelerators that pods wait for and no node offers. */
device_totals_list inventory_details(struct arena *arena, const struct sim *sim);
/* By model, the most plentiful first, with all fields but `pending`. */
device_totals_list inventory_by_model(struct arena *arena, const struct sim *sim);

/* What one namespace holds of one accelerator, and what it waits for. */
struct namespace_usage {
    const char *namespace, *identifier;
    int64_t used, pods, pending;
};

typedef VEC(struct namespace_usage) namespace_usage_list;

/* The largest first. */
namespace_usage_list inventory_by_namespace(struct arena *arena, const struct cluster *cluster);
/* Neither cordoned nor failing. */
bool node_in_service(const struct node *node);
