#pragma once

#include "core/model/object.h"
#include "core/model/resources.h"
#include "core/model/toleration.h"

enum pod_phase { POD_PENDING, POD_RUNNING, POD_SUCCEEDED, POD_FAILED, POD_UNKNOWN };

struct pod {
    struct object object;
    const char *node_name; /* "" until it is bound */
    enum pod_phase phase;
    resource_list requests; /* what the scheduler counts for the whole pod */
    toleration_list tolerations;
    label_map node_selector;
};

extern const struct sieve pod_sieve[];
void pod_decode(struct object *object, const json_t *doc);

static inline const struct pod *as_pod(const struct object *object)
{
    return (const struct pod *)object;
}

/* A pod outside any cluster, from a Pod or a pod template. It lasts as long as `arena`. */
const struct pod *pod_from_doc(struct arena *arena, json_t *doc);
/* Bound and not finished, so it holds its share of a node. */
bool pod_holds_resources(const struct pod *pod);
