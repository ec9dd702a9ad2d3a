/* Kueue's objects, in v1beta1 and v1beta2. Texts are borrowed from the documents. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/problems.h"

/* Without these, admission cannot be simulated. */
#define KINDS_QUOTA                                                                                \
    (KIND_BIT(KIND_WORKLOAD) | KIND_BIT(KIND_LOCAL_QUEUE) | KIND_BIT(KIND_CLUSTER_QUEUE) |         \
     KIND_BIT(KIND_RESOURCE_FLAVOR) | KIND_BIT(KIND_COHORT))

/* What a managed namespace refuses without a queue. */
#define KINDS_NEEDING_QUEUE                                                                        \
    (KIND_BIT(KIND_JOB) | KIND_BIT(KIND_RAY_CLUSTER) | KIND_BIT(KIND_RAY_JOB) |                    \
     KIND_BIT(KIND_PYTORCH_JOB) | KIND_BIT(KIND_NOTEBOOK) | KIND_BIT(KIND_INFERENCE_SERVICE))

#define LABEL_JOB_UID "kueue.x-k8s.io/job-uid"
#define QUEUE_LABEL LABEL("kueue.x-k8s.io/queue-name")
#define PRIORITY_LABEL LABEL("kueue.x-k8s.io/priority-class")
/* Marks the LocalQueue that the CodeFlare SDK uses. Kueue's own default is the one named so. */
#define DEFAULT_QUEUE ANNOTATION("kueue.x-k8s.io/default-queue")

enum workload_state {
    WORKLOAD_WAITING,
    WORKLOAD_RESERVED,
    WORKLOAD_ADMITTED,
    WORKLOAD_INACTIVE,
    WORKLOAD_FINISHED
};

enum workload_state workload_state(const json_t *doc);
const char *workload_state_name(enum workload_state state);

/* "namespace/name" of the Workload's job, or of the Workload if it has none. */
const char *workload_label(struct arena *arena, const struct object *workload);

/* The cohort above a ClusterQueue or Cohort, or "". */
const char *queue_parent(const json_t *doc);
/* Where this version of either keeps that. */
const char *queue_cohort_path(const json_t *doc);
bool queue_is_stopped(const json_t *doc);
/* Whether a ClusterQueue is StrictFIFO. */
bool queue_is_strict(const json_t *doc);
/* The AdmissionChecks that a ClusterQueue lists. */
string_list queue_checks(struct arena *arena, const json_t *doc);
/* The controllers of checks that find nodes of their own, after quota is reserved. */
#define MULTI_KUEUE "kueue.x-k8s.io/multikueue"
#define PROVISIONING_REQUEST "kueue.x-k8s.io/provisioning-request"
bool queue_has_check_by(struct arena *arena, const struct cluster *cluster, const json_t *doc,
                        const char *controller);
/* The ResourceFlavors that a ClusterQueue lists. */
string_list queue_flavors(struct arena *arena, const json_t *doc);
/* Of a ClusterQueue or Cohort, for fair sharing. `doc` may be NULL. */
double queue_weight(const json_t *doc);
/* The entry of spec.resourceGroups that covers a resource, or NULL. */
json_t *queue_group_for(const json_t *doc, const char *resource);
/* The spec of a ResourceFlavor, or NULL. */
const json_t *flavor_spec(const struct cluster *cluster, const char *name);

/* The LocalQueues of a namespace. */
string_list project_queues(struct arena *arena, const struct cluster *cluster,
                           const char *namespace);
/* The one that is annotated as the default, or NULL. */
const struct object *project_default_queue(const struct cluster *cluster, const char *namespace);
/* Whether OpenShift AI refuses workloads without a queue in this namespace. Also reads its release.
 */
bool project_requires_queue(const struct cluster *cluster, const char *namespace);
/* The same for one kind. Kueue gives a job the queue called default first, but not a workbench or a
 * model. */
bool project_refuses_unlabelled(const struct cluster *cluster, const char *namespace,
                                const struct kind *kind);
/* Why Red Hat's Kueue passes over this kind in this namespace; NULL if it does not, or is not
 * there. `kind` may be NULL. */
const char *kueue_ignores(struct arena *arena, const struct cluster *cluster, const char *namespace,
                          const struct kind *kind);

/* The hooks of struct kind: the rules of Kueue's webhooks, which a dry run may not reach. */
void cluster_queue_check(const json_t *doc, struct problems *problems);
void local_queue_check(const json_t *doc, struct problems *problems);
void flavor_check(const json_t *doc, struct problems *problems);
void admission_check_check(const json_t *doc, struct problems *problems);
void workload_priority_check(const json_t *doc, struct problems *problems);
