/* A Kueue Workload. It keeps its document; these fields are those that every simulation reads. */
#pragma once

#include "core/model/kueue/queue.h"
#include "core/model/object.h"

struct flavor_usage {
    const char *flavor, *resource;
    int64_t amount;
};

struct kueue_workload {
    struct object object;
    enum workload_state state;
    const char *local_queue;
    const char *cluster_queue;      /* that has reserved quota for it, or "" */
    VEC(struct flavor_usage) usage; /* of that quota, less what its finished pods gave back */
    int64_t priority;
    timestamp_ms since;    /* by which it is ordered in its queue */
    timestamp_ms reserved; /* INT64_MAX if that is not known */
    bool evicted;
    bool has_topology; /* Kueue has assigned leaves to some of its pods */
    bool backs_off;    /* after an eviction, and is out of its queue meanwhile */
};

void kueue_workload_decode(struct object *object, const json_t *doc);

static inline const struct kueue_workload *as_workload(const struct object *object)
{
    return (const struct kueue_workload *)object;
}
