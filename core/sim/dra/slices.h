/* The devices that ResourceSlices publish, and which of them each node can reach. */
#pragma once

#include "core/base/map.h"
#include "core/model/cluster.h"
#include "core/model/selector.h"

/* Who has a device. The generations of a pool share this. */
struct device_use {
    size_t takers;
    const struct claim *holder; /* the latest of them */
    bool supposed;              /* taken only while copies of a pod are counted */
    struct node_slices *home;   /* the one node that reaches it; NULL if there may be others */
};

struct slice {
    const char *driver, *pool;
    const json_t *spec;
    const char *node;   /* "" unless it is for one node */
    term_list terms;    /* of its node selector */
    bool is_per_device; /* each device says which nodes reach it */
    int64_t generation;
    VEC(struct device) devices;
};

struct device {
    const char *name;
    const struct slice *slice;
    const json_t *doc;      /* with its attributes and its capacity */
    const char *unmodelled; /* the field that the simulation does not follow, or NULL */
    size_t index;           /* among all devices */
    struct device_use *use;
};

typedef VEC(const struct device *) dra_device_list;
typedef VEC(const struct slice *) slice_list;

struct node_slices {
    const struct object *node;
    slice_list own;
    uint64_t changes; /* grows whenever a device whose home this is changes hands */

    bool gathered;           /* the rest is known */
    dra_device_list devices; /* of the valid pools, in the order in which they are tried */
    const struct slice *updating, *invalid; /* one of such a pool, or NULL */
    const char *repeated;                   /* the name that makes it invalid */
};

/* Lives in `arena`, and borrows from the cluster. */
struct slice_index {
    struct arena *arena;
    MAP(struct node_slices) nodes; /* in the order that was given */
    slice_list shared;             /* those that are not for one node */
    MAP(struct device_use *) uses;
    size_t devices;
};

struct slice_index *slice_index_new(struct arena *arena, const struct cluster *cluster,
                                    struct object_span nodes);
const struct node_slices *slices_of_node(struct slice_index *index, size_t node);
/* Also for a device that no slice publishes. */
struct device_use *device_use_of(struct slice_index *index, const char *driver, const char *pool,
                                 const char *name);

/* What holds the attributes of an item of spec.devices, in any version of the API. */
const json_t *device_fields(const json_t *item);
/* A name without a domain is in the driver's. The result is such as {"string": "a"}, or NULL. */
const json_t *attribute_in(const json_t *fields, const char *driver, const char *name);
const json_t *device_attribute(const struct device *device, const char *name);
/* The slices of `model`, as a node like it would publish them. They go into `fork`. */
void cluster_clone_slices(struct cluster *fork, const char *model, const string_list *clones);
