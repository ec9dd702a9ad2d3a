/* The ResourceClaims of pods, as a cluster has them. Results borrow from it. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/pod.h"

/* The claim that the entry names, or that was made for the pod from its template; or NULL. */
const struct object *claim_of_pod(const struct cluster *cluster, const struct pod *pod,
                                  const struct pod_claim *entry);
/* The pod that an item of the claim's status.reservedFor means; NULL if it is none that is known.
 */
const struct pod *reserving_pod(const struct cluster *cluster, const struct object *claim,
                                const json_t *consumer);
/* Whether one result of a claim's allocation takes an accelerator from others. */
bool claims_accelerator(const json_t *result);
/* Whether it requests an accelerator or has a claim, which may be for one. */
bool pod_wants_accelerators(struct arena *arena, const struct pod *pod);
/* "4 cpu, claim gpu" */
const char *requests_text(struct arena *arena, const struct pod *pod);
/* Those that it requests, and under their drivers' names those that its claims have. */
resource_list pod_accelerators(struct arena *arena, const struct cluster *cluster,
                               const struct pod *pod);
/* The same for those of the pods that have not ended. A claim that they share counts once. */
resource_list pods_accelerators(struct arena *arena, const struct cluster *cluster,
                                const pod_list *pods);
