/* The `resources` field of a container, or of a pod spec. */
#pragma once

#include "core/model/resources.h"

struct amounts {
    resource_list requests, limits;
};

/* `owner` is the container or the spec. The result lives in `arena`. */
struct amounts amounts_decode(struct arena *arena, const json_t *owner);
/* Gives it the requests and limits among these that it lacks. */
void amounts_default(struct arena *arena, json_t *owner, struct amounts defaults);
/* Lets each limit stand in for a missing request. */
void amounts_request_limits(struct arena *arena, json_t *owner);
/* Such as "container c requests more cpu than its limit of 2"; or NULL. */
const char *pod_spec_excess(struct arena *arena, const json_t *spec);
