#pragma once

#include "core/model/object.h"
#include "core/model/resources.h"
#include "core/model/taint.h"

struct node {
    struct object object;
    resource_list capacity, allocatable;
    taint_list taints;
    bool cordoned;
    bool not_ready; /* it has a Ready condition that is not True */
};

extern const struct sieve node_sieve[];
void node_decode(struct object *object, const json_t *doc);

static inline const struct node *as_node(const struct object *object)
{
    return (const struct node *)object;
}

static inline const char *node_name(const struct node *node)
{
    return node->object.id.name;
}

bool node_offers(const struct node *node, const char *identifier);
