/* A ResourceQuota, or OpenShift's ClusterResourceQuota, which several projects share. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/resources.h"
#include "core/model/selector.h"

#define KINDS_RESOURCE_QUOTA (KIND_BIT(KIND_RESOURCE_QUOTA) | KIND_BIT(KIND_CLUSTER_QUOTA))

/* It keeps its document. A project must match both fields. */
struct cluster_quota {
    struct object object;
    struct selector labels;
    label_map annotations;
};

void cluster_quota_decode(struct object *object, const json_t *doc);

/* The lists live in `arena`, and all results borrow from the cluster. */
object_list resource_quotas(struct arena *arena, const struct cluster *cluster);
/* Those of both kinds that limit a project. */
object_list quotas_of_project(struct arena *arena, const struct cluster *cluster,
                              const char *namespace);
string_list projects_of_quota(struct arena *arena, const struct cluster *cluster,
                              const struct object *quota);
bool quota_limits_project(const struct cluster *cluster, const struct object *quota,
                          const char *namespace);

/* {hard, scopes, scopeSelector} */
const json_t *quota_spec(const struct object *quota);
const char *quota_hard_path(const struct object *quota);
resource_list quota_hard(struct arena *arena, const struct object *quota);
/* What its controller has counted, by key; NULL if it has no status. */
const json_t *quota_status_used(const struct object *quota);
/* "ResourceQuota NAME" or "ClusterResourceQuota NAME". */
const char *quota_title(struct arena *arena, const struct object *quota);
