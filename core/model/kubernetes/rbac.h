/* Roles and their bindings, for a cluster that has no API server to ask. */
#pragma once

#include "core/model/cluster.h"

#define KINDS_RBAC                                                                                 \
    (KIND_BIT(KIND_ROLE) | KIND_BIT(KIND_CLUSTER_ROLE) | KIND_BIT(KIND_ROLE_BINDING) |             \
     KIND_BIT(KIND_CLUSTER_ROLE_BINDING))

enum access { ACCESS_UNKNOWN, ACCESS_DENIED, ACCESS_ALLOWED };

struct right {
    const char *verb;
    const struct kind *kind;
    const char *namespace;
};

/*
 * Unknown if there are no bindings at all, or if one that names the user refers to a role that is
 * not there. Of the user's groups, only those that Kubernetes itself assigns are known.
 */
enum access rbac_review(const struct cluster *cluster, const char *user, struct right right);
