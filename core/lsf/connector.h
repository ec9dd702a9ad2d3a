/* LSF's Kubernetes connector: checking it and installing it. */
#pragma once

#include "core/lsf/tree.h"

#define KINDS_LSF                                                                                  \
    (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD) | KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_CRD))

/* `version` is the cluster's, such as "v1.20.3", or "" if that is unknown. Both add to the plan's
 * findings. */
bool lsf_check(struct plan *plan, const struct lsf_options *options, const char *version,
               struct error *err);
bool lsf_install(struct plan *plan, const struct lsf_options *options, const char *version,
                 struct error *err);

/* The node that is this host, by kube_name or by its name with or without a domain; or NULL. */
const struct object *lsf_node_of(const struct cluster *cluster, const struct lsf_host *host);

/* What must hold of the cluster; a newer Kubernetes has the severity `too_new`. */
void lsf_examine_cluster(struct plan *plan, const struct lsf_tree *tree, const char *version,
                         enum severity too_new);
/* The minor of a version such as "v1.20.3"; 0 if it is none. */
long kubernetes_minor(const char *version);
