/* A node, as far as it bears on scheduling. */
#pragma once

#include "core/model/attribution.h"
#include "core/model/kubernetes/taint.h"
#include "core/model/object.h"
#include "core/model/resources.h"

#define LABEL_HOSTNAME "kubernetes.io/hostname"

/* An image that is already on a node, under one of its names. */
struct node_image {
    uint64_t name; /* see image_name_hash */
    int64_t bytes;
};

/* Absent texts are "". */
struct node_condition {
    const char *type, *reason, *message;
    bool holds; /* its status is True */
};

struct node {
    struct object object;
    resource_list capacity, allocatable;
    taint_list taints;
    VEC(struct node_image) images;
    VEC(struct node_condition) conditions; /* besides Ready, those that report a problem */
    label_map annotations;                 /* only those that may say why it is cordoned */
    struct attribution cordon;             /* of its present cordon, if gpuadm set that */
    string_list single_replica; /* the shared devices of which a container may have only one */
    timestamp_ms ready_changed; /* when its Ready condition last changed */
    const char *trouble;        /* the message of a Ready condition that is not True, or "" */
    timestamp_ms heartbeat;     /* its latest heartbeat */
    bool can_come;              /* it stands for the nodes that a MachineSet can add */
    bool cordoned;
    bool not_ready; /* it has a Ready condition that is not True */
};

extern const struct field_mask node_mask[];
void node_decode(struct object *object, const json_t *doc);

static inline const struct node *as_node(const struct object *object)
{
    return (const struct node *)object;
}

static inline const char *node_name(const struct node *node)
{
    return node->object.id.name;
}

/* Whether it has any of that resource to allocate. */
bool node_offers(const struct node *node, const char *identifier);
/* Equal for the names that the scheduler takes for one image. */
uint64_t image_name_hash(const char *name);
/* A new node like `model`, in service and without images. The caller owns the reference. */
struct object *node_clone(const struct node *model, const char *name);
