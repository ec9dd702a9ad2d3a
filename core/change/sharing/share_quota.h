/* Quota for the resource names that a change of sharing brings. */
#pragma once

#include "core/change/plan.h"

struct quota_grant {
    const struct object *quota; /* a ClusterQueue, or either kind of resource quota */
    /* Of each new resource. With -1 the ClusterQueues divide what the nodes offer among them, and a
     * resource quota allows it all. */
    int64_t amount;
};

typedef VEC(struct quota_grant) quota_grant_list;

/* NVIDIA's devices on those nodes together, as the plan leaves them. */
resource_list planned_devices(const struct plan *plan, const string_list *nodes);
/* Gives each quota an entry for those of them that it has none for. Call it after plan_share. */
bool plan_quota_grants(struct plan *plan, const string_list *nodes, const quota_grant_list *grants,
                       struct error *err);
