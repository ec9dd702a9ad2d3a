/* What the files that decode a pod share. */
#pragma once

#include "core/model/kubernetes/pod.h"

enum container_role { CONTAINERS_INIT, CONTAINERS_MAIN, CONTAINER_ROLES };

/* The lists of a pod's spec, and of its status, for each role. */
static inline json_t *containers_in(const json_t *spec, enum container_role role)
{
    return json_object_get(spec, role == CONTAINERS_INIT ? "initContainers" : "containers");
}

static inline json_t *statuses_in(const json_t *status, enum container_role role)
{
    return json_object_get(status,
                           role == CONTAINERS_INIT ? "initContainerStatuses" : "containerStatuses");
}

/* Sets the requests, the scored amounts and the limits. */
void pod_decode_resources(struct pod *pod, const json_t *spec, const json_t *status);
