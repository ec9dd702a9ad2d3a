/* OpenShift's security context constraints, which are named where they matter but not modelled. */
#pragma once

#include "core/model/cluster.h"

/* What OpenShift's admission writes on a pod: the SCC, and whose right to use it counted. */
#define SCC_NAME ANNOTATION("openshift.io/scc")
#define SCC_SUBJECT ANNOTATION("security.openshift.io/validated-scc-subject-type")

/*
 * A note for `notModelled`, if the pod needs more than the SCC that everyone has and nothing shows
 * that its service account has more; else NULL. `stored` is the result of a dry run, or NULL.
 */
const char *scc_note(struct arena *arena, const struct cluster *cluster, const json_t *written,
                     const json_t *stored);
