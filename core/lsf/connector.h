/* LSF's Kubernetes connector: checking it and installing it. */
#pragma once

#include "core/lsf/hosts.h"

#define KINDS_LSF                                                                                  \
    (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_POD) | KIND_BIT(KIND_NAMESPACE) | KIND_BIT(KIND_CRD))

/* `version` is the cluster's, such as "v1.20.3", or "" if that is unknown. Both add to the plan's
 * findings. */
bool lsf_check(struct plan *plan, const struct lsf_options *options, const char *version,
               struct error *err);
bool lsf_install(struct plan *plan, const struct lsf_options *options, const char *version,
                 struct error *err);

/* What the site has set that works against the connector, or that these checks cannot follow. */
void lsf_examine_settings(const struct lsf_tree *tree, struct findings *findings);
/* What makes the list of hosts incomplete or wrong. */
void lsf_examine_host_list(const struct lsf_tree *tree, const struct lsf_hosts *hosts,
                           struct findings *findings);
/* What must hold of the cluster; a newer Kubernetes has the severity `too_new`. */
void lsf_examine_cluster(struct plan *plan, const struct lsf_tree *tree, const char *version,
                         enum severity too_new);
/* The minor of a version such as "v1.20.3"; 0 if it is none. */
long kubernetes_minor(const char *version);
