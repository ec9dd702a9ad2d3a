#include "core/model/kind.h"

#include "core/encoding/doc.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile.h"
#include "core/model/dashboard/runtime.h"
#include "core/model/gpu/operator.h"
#include "core/model/kubernetes/admission_check.h"
#include "core/model/kubernetes/event.h"
#include "core/model/kubernetes/node.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/kueue/config.h"
#include "core/model/kueue/queue.h"
#include "core/model/kueue/workload.h"

#define ADMISSION "admissionregistration.k8s.io"
#define RBAC "rbac.authorization.k8s.io"
#define TRAINER "trainer.kubeflow.org"
#define KUEUE "kueue.x-k8s.io"
#define KUEUE_VERSIONS                                                                             \
    {                                                                                              \
        "v1beta2", "v1beta1"                                                                       \
    }
#define DRA "resource.k8s.io"
#define DRA_VERSIONS                                                                               \
    {                                                                                              \
        "v1", "v1beta2", "v1beta1"                                                                 \
    }

/* Schemas run to megabytes, and only their presence matters. */
static const struct field_mask names_only[] = { { "group" }, { "names" }, { "scope" }, { 0 } };
static const struct field_mask without_schemas[] = { { "apiVersion" },
                                                     { "kind" },
                                                     { "metadata", object_metadata_mask },
                                                     { "spec", names_only },
                                                     { 0 } };

static const struct kind kinds[KIND_COUNT] = {
    [KIND_NAMESPACE] = { "Namespace",
                         "",
                         "namespaces",
                         { "v1" },
                         "ns",
                         .cluster_wide = true,
                         .check = namespace_check },
    [KIND_NODE] = { "Node",
                    "",
                    "nodes",
                    { "v1" },
                    "no",
                    .cluster_wide = true,
                    .mask = node_mask,
                    .size = sizeof(struct node),
                    .decode = node_decode },
    [KIND_POD] = { "Pod",
                   "",
                   "pods",
                   { "v1" },
                   "po",
                   .mask = pod_mask,
                   .size = sizeof(struct pod),
                   .decode = pod_decode },
    [KIND_EVENT] = { "Event",
                     "",
                     "events",
                     { "v1" },
                     "ev",
                     .mask = event_mask,
                     .size = sizeof(struct event),
                     .decode = event_decode },
    [KIND_VOLUME] = { "PersistentVolume",
                      "",
                      "persistentvolumes",
                      { "v1" },
                      "pv",
                      .cluster_wide = true },
    [KIND_VOLUME_CLAIM] = { "PersistentVolumeClaim",
                            "",
                            "persistentvolumeclaims",
                            { "v1" },
                            "pvc" },
    [KIND_STORAGE_CLASS] = { "StorageClass",
                             "storage.k8s.io",
                             "storageclasses",
                             { "v1" },
                             "sc",
                             .cluster_wide = true },
    [KIND_LIMIT_RANGE] = { "LimitRange",
                           "",
                           "limitranges",
                           { "v1" },
                           "limits",
                           .check = limit_range_check },
    [KIND_RESOURCE_QUOTA] = { "ResourceQuota",
                              "",
                              "resourcequotas",
                              { "v1" },
                              "quota",
                              .check = resource_quota_check },
    [KIND_PRIORITY_CLASS] = { "PriorityClass",
                              "scheduling.k8s.io",
                              "priorityclasses",
                              { "v1" },
                              "pc",
                              .cluster_wide = true },
    [KIND_RUNTIME_CLASS] = { "RuntimeClass",
                             "node.k8s.io",
                             "runtimeclasses",
                             { "v1" },
                             .cluster_wide = true },
    [KIND_DISRUPTION_BUDGET] = { "PodDisruptionBudget",
                                 "policy",
                                 "poddisruptionbudgets",
                                 { "v1", "v1beta1" },
                                 "pdb" },
    [KIND_RESOURCE_SLICE] = { "ResourceSlice", DRA, "resourceslices", DRA_VERSIONS,
                              .cluster_wide = true },
    [KIND_RESOURCE_CLAIM] = { "ResourceClaim", DRA, "resourceclaims", DRA_VERSIONS },
    [KIND_CLAIM_TEMPLATE] = { "ResourceClaimTemplate", DRA, "resourceclaimtemplates", DRA_VERSIONS,
                              .extra_role = true },
    [KIND_DEVICE_CLASS] = { "DeviceClass", DRA, "deviceclasses", DRA_VERSIONS, .cluster_wide = true,
                            .extra_role = true },
    [KIND_NODE_CLAIM] = { "NodeClaim",
                          "karpenter.sh",
                          "nodeclaims",
                          { "v1", "v1beta1" },
                          .cluster_wide = true,
                          .extra_role = true },
    [KIND_NODE_POOL] = { "NodePool",
                         "karpenter.sh",
                         "nodepools",
                         { "v1", "v1beta1" },
                         .cluster_wide = true,
                         .extra_role = true },

    [KIND_DEPLOYMENT] = { "Deployment", "apps", "deployments", { "v1" }, "deploy" },
    [KIND_REPLICA_SET] = { "ReplicaSet", "apps", "replicasets", { "v1" }, "rs" },
    [KIND_STATEFUL_SET] = { "StatefulSet", "apps", "statefulsets", { "v1" }, "sts" },
    [KIND_DAEMON_SET] = { "DaemonSet", "apps", "daemonsets", { "v1" }, "ds" },
    [KIND_JOB] = { "Job", "batch", "jobs", { "v1" } },

    [KIND_SERVICE] = { "Service", "", "services", { "v1" }, "svc" },
    [KIND_ENDPOINTS] = { "Endpoints", "", "endpoints", { "v1" }, "ep" },
    [KIND_ENDPOINT_SLICE] = { "EndpointSlice", "discovery.k8s.io", "endpointslices", { "v1" } },
    [KIND_MUTATING_WEBHOOKS] = { "MutatingWebhookConfiguration",
                                 ADMISSION,
                                 "mutatingwebhookconfigurations",
                                 { "v1" },
                                 .cluster_wide = true },
    [KIND_VALIDATING_WEBHOOKS] = { "ValidatingWebhookConfiguration",
                                   ADMISSION,
                                   "validatingwebhookconfigurations",
                                   { "v1" },
                                   .cluster_wide = true },
    [KIND_ROLE] = { "Role", RBAC, "roles", { "v1" } },
    [KIND_CLUSTER_ROLE] = { "ClusterRole", RBAC, "clusterroles", { "v1" }, .cluster_wide = true },
    [KIND_ROLE_BINDING] = { "RoleBinding", RBAC, "rolebindings", { "v1" } },
    [KIND_CLUSTER_ROLE_BINDING] = { "ClusterRoleBinding",
                                    RBAC,
                                    "clusterrolebindings",
                                    { "v1" },
                                    .cluster_wide = true },

    [KIND_DASHBOARD_CONFIG] = { "OdhDashboardConfig",
                                "opendatahub.io",
                                "odhdashboardconfigs",
                                { "v1alpha" },
                                .setting = true,
                                .check = dashboard_config_check },
    [KIND_DSC_INITIALIZATION] = { "DSCInitialization",
                                  "dscinitialization.opendatahub.io",
                                  "dscinitializations",
                                  { "v2", "v1" },
                                  .cluster_wide = true },
    [KIND_ACCELERATOR_PROFILE] = { "AcceleratorProfile",
                                   "dashboard.opendatahub.io",
                                   "acceleratorprofiles",
                                   { "v1", "v1alpha" },
                                   .setting = true,
                                   .check = profile_check,
                                   .complete = profile_complete,
                                   .display_name = profile_display_name,
                                   .dated = true },
    [KIND_HARDWARE_PROFILE] = { "HardwareProfile",
                                "infrastructure.opendatahub.io",
                                "hardwareprofiles",
                                { "v1", "v1alpha1" },
                                .setting = true,
                                .check = profile_check,
                                .complete = profile_complete,
                                .display_name = profile_display_name,
                                .dated = true },
    [KIND_LEGACY_HARDWARE_PROFILE] = { "HardwareProfile",
                                       "dashboard.opendatahub.io",
                                       "hardwareprofiles",
                                       { "v1alpha1" },
                                       .setting = true,
                                       .check = profile_check,
                                       .complete = profile_complete,
                                       .display_name = profile_display_name,
                                       .dated = true },
    [KIND_IMAGE_STREAM] = { "ImageStream",
                            "image.openshift.io",
                            "imagestreams",
                            { "v1" },
                            "is",
                            .setting = true,
                            .check = image_check,
                            .display_name = image_display_name },
    [KIND_TEMPLATE] = { "Template",
                        "template.openshift.io",
                        "templates",
                        { "v1" },
                        .setting = true,
                        .check = runtime_check,
                        .display_name = runtime_display_name,
                        .alias = runtime_name },
    [KIND_SERVING_RUNTIME] = { "ServingRuntime",
                               "serving.kserve.io",
                               "servingruntimes",
                               { "v1alpha1" },
                               .setting = true,
                               .check = runtime_check,
                               .display_name = runtime_display_name },
    [KIND_CLUSTER_SERVING_RUNTIME] = { "ClusterServingRuntime",
                                       "serving.kserve.io",
                                       "clusterservingruntimes",
                                       { "v1alpha1" },
                                       .cluster_wide = true,
                                       .check = runtime_check,
                                       .display_name = runtime_display_name },

    [KIND_NOTEBOOK] = { "Notebook", "kubeflow.org", "notebooks", { "v1", "v1beta1" } },
    [KIND_INFERENCE_SERVICE] = { "InferenceService",
                                 "serving.kserve.io",
                                 "inferenceservices",
                                 { "v1beta1" },
                                 "isvc" },
    [KIND_RAY_CLUSTER] = { "RayCluster", "ray.io", "rayclusters", { "v1" } },
    [KIND_RAY_JOB] = { "RayJob", "ray.io", "rayjobs", { "v1" } },
    [KIND_PYTORCH_JOB] = { "PyTorchJob", "kubeflow.org", "pytorchjobs", { "v1" } },

    [KIND_WORKLOAD] = { "Workload", KUEUE, "workloads", KUEUE_VERSIONS, "wl",
                        .size = sizeof(struct kueue_workload), .decode = kueue_workload_decode },
    [KIND_LOCAL_QUEUE] = { "LocalQueue", KUEUE, "localqueues", KUEUE_VERSIONS, "lq",
                           .check = local_queue_check },
    [KIND_CLUSTER_QUEUE] = { "ClusterQueue", KUEUE, "clusterqueues", KUEUE_VERSIONS, "cq",
                             .cluster_wide = true, .check = cluster_queue_check },
    [KIND_RESOURCE_FLAVOR] = { "ResourceFlavor", KUEUE, "resourceflavors", KUEUE_VERSIONS, "rf",
                               .cluster_wide = true, .check = flavor_check },
    [KIND_ADMISSION_CHECK] = { "AdmissionCheck", KUEUE, "admissionchecks", KUEUE_VERSIONS,
                               .cluster_wide = true, .check = admission_check_check },
    [KIND_WORKLOAD_PRIORITY] = { "WorkloadPriorityClass", KUEUE, "workloadpriorityclasses",
                                 KUEUE_VERSIONS, .cluster_wide = true,
                                 .check = workload_priority_check },
    [KIND_COHORT] = { "Cohort",
                      KUEUE,
                      "cohorts",
                      { "v1beta2", "v1beta1", "v1alpha1" },
                      .cluster_wide = true,
                      .check = cluster_queue_check },

    [KIND_CRD] = { "CustomResourceDefinition",
                   "apiextensions.k8s.io",
                   "customresourcedefinitions",
                   { "v1", "v1beta1" },
                   "crd",
                   .cluster_wide = true,
                   .mask = without_schemas },
    [KIND_LLM_SERVICE] = { "LLMInferenceService",
                           "serving.kserve.io",
                           "llminferenceservices",
                           { "v1alpha2", "v1alpha1" },
                           "llmisvc",
                           .extra_role = true },
    [KIND_LLM_CONFIG] = { "LLMInferenceServiceConfig",
                          "serving.kserve.io",
                          "llminferenceserviceconfigs",
                          { "v1alpha2", "v1alpha1" },
                          .extra_role = true },
    [KIND_CRON_JOB] = { "CronJob", "batch", "cronjobs", { "v1" }, "cj", .extra_role = true },
    [KIND_JOB_SET] = { "JobSet", "jobset.x-k8s.io", "jobsets", { "v1alpha2" }, .extra_role = true },
    [KIND_LEADER_WORKER_SET] = { "LeaderWorkerSet",
                                 "leaderworkerset.x-k8s.io",
                                 "leaderworkersets",
                                 { "v1" },
                                 "lws",
                                 .extra_role = true },
    [KIND_TRAIN_JOB] = { "TrainJob", TRAINER, "trainjobs", { "v1alpha1" }, .extra_role = true },
    [KIND_TRAINING_RUNTIME] = { "TrainingRuntime",
                                TRAINER,
                                "trainingruntimes",
                                { "v1alpha1" },
                                .extra_role = true },
    [KIND_CLUSTER_TRAINING_RUNTIME] = { "ClusterTrainingRuntime",
                                        TRAINER,
                                        "clustertrainingruntimes",
                                        { "v1alpha1" },
                                        .cluster_wide = true,
                                        .extra_role = true },
    [KIND_APP_WRAPPER] = { "AppWrapper",
                           "workload.codeflare.dev",
                           "appwrappers",
                           { "v1beta2" },
                           "aw",
                           .extra_role = true },
    [KIND_RAY_SERVICE] = { "RayService", "ray.io", "rayservices", { "v1" }, .extra_role = true },
    [KIND_TF_JOB] = { "TFJob", "kubeflow.org", "tfjobs", { "v1" }, .extra_role = true },
    [KIND_XGBOOST_JOB] = { "XGBoostJob",
                           "kubeflow.org",
                           "xgboostjobs",
                           { "v1" },
                           .extra_role = true },
    [KIND_PADDLE_JOB] = { "PaddleJob", "kubeflow.org", "paddlejobs", { "v1" }, .extra_role = true },
    [KIND_JAX_JOB] = { "JAXJob", "kubeflow.org", "jaxjobs", { "v1" }, .extra_role = true },
    [KIND_MPI_JOB] = { "MPIJob",
                       "kubeflow.org",
                       "mpijobs",
                       { "v2beta1", "v1" },
                       .extra_role = true },
    [KIND_KUEUE_OPERATOR] = { "Kueue",
                              "kueue.openshift.io",
                              "kueues",
                              { "v1" },
                              .cluster_wide = true,
                              .extra_role = true },
    [KIND_OTHER] = { "Owner", "", "owners of other kinds", { "v1" }, .extra_role = true },
    [KIND_MACHINE] = { "Machine",
                       "machine.openshift.io",
                       "machines",
                       { "v1beta1" },
                       .extra_role = true },
    [KIND_TOPOLOGY] = { "Topology",
                        KUEUE,
                        "topologies",
                        { "v1beta2", "v1beta1", "v1alpha1" },
                        .cluster_wide = true,
                        .extra_role = true },
    [KIND_KUEUE_CONFIG] = { "ConfigMap",
                            "",
                            "configmaps",
                            { "v1" },
                            .only_name = "kueue-manager-config",
                            .size = sizeof(struct kueue_config_map),
                            .decode = kueue_config_decode,
                            .extra_role = true },
    [KIND_CLUSTER_POLICY] = { "ClusterPolicy",
                              "nvidia.com",
                              "clusterpolicies",
                              { "v1" },
                              .cluster_wide = true,
                              .extra_role = true },
    [KIND_GPU_CONFIG] = { "ConfigMap",
                          "",
                          "configmaps",
                          { "v1" },
                          .extra_role = true,
                          .is_wanted = is_gpu_config },
    [KIND_MACHINE_SET] = { "MachineSet",
                           "machine.openshift.io",
                           "machinesets",
                           { "v1beta1" },
                           .extra_role = true },
    [KIND_SCHEDULER] = { "Scheduler",
                         "config.openshift.io",
                         "schedulers",
                         { "v1" },
                         .cluster_wide = true,
                         .extra_role = true },
    [KIND_CLUSTER_QUOTA] = { "ClusterResourceQuota",
                             "quota.openshift.io",
                             "clusterresourcequotas",
                             { "v1" },
                             "clusterquota",
                             .cluster_wide = true,
                             .extra_role = true,
                             .size = sizeof(struct cluster_quota),
                             .decode = cluster_quota_decode,
                             .check = cluster_quota_check },
};

const struct kind *kind_get(enum kind_id id)
{
    return &kinds[id];
}

enum kind_id kind_id_of(const struct kind *kind)
{
    return kind->other ? KIND_OTHER : (enum kind_id)(kind - kinds);
}

static const char *guess_plural(struct arena *arena, const char *name)
{
    const char *word = lowered(arena, name);
    int length = (int)strlen(word);

    if (length > 1 && word[length - 1] == 'y' && !strchr("aeiou", word[length - 2]))
        return arena_printf(arena, "%.*sies", length - 1, word);
    return arena_printf(arena, "%s%s", word,
                        ends_with(word, "s") || ends_with(word, "x") ? "es" : "s");
}

static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');

    return slash ? (size_t)(slash - api_version) : 0;
}

struct kind *kind_new_other(struct arena *arena, const char *api_version, const char *name)
{
    struct kind *kind = arena_new(arena, struct kind);
    size_t length = group_length(api_version);

    *kind = (struct kind){ arena_strdup(arena, name),
                           arena_strndup(arena, api_version, length),
                           guess_plural(arena, name),
                           { arena_strdup(arena, api_version + (length ? length + 1 : 0)) },
                           .other = true };
    return kind;
}

bool kind_may_own_pods(const char *api_version, const char *name)
{
    return group_length(api_version) > 0 || streq(name, "ReplicationController");
}

const struct kind *kind_copy(struct arena *arena, const struct kind *kind)
{
    struct kind *copy;

    if (!kind || !kind->other)
        return kind;
    copy = kind_new_other(arena, kind_api_version(arena, kind, kind->versions[0]), kind->name);
    copy->plural = arena_strdup(arena, kind->plural);
    copy->short_name = kind->short_name ? arena_strdup(arena, kind->short_name) : NULL;
    return copy;
}

bool kind_equal(const struct kind *a, const struct kind *b)
{
    if (a && b && a->other && b->other)
        return streq(a->name, b->name) && streq(a->group, b->group);
    return a == b;
}

bool kind_is(const struct kind *kind, const char *api_version, const char *name)
{
    size_t length;

    /* Every owner reference is looked up, and the first letter settles most. */
    if (*kind->name != *name || !streq(kind->name, name))
        return false;
    length = group_length(api_version);
    return !*api_version ||
           (strlen(kind->group) == length && strncmp(kind->group, api_version, length) == 0);
}

bool kind_is_bulky(const struct kind *kind)
{
    return kind->decode && kind->mask;
}

enum kind_id kind_first(kind_set set)
{
    uint64_t low = (uint64_t)set, high = (uint64_t)(set >> 64);

    return (enum kind_id)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high));
}

bool kind_among(const struct kind *kind, kind_set set)
{
    return kind && (set & KIND_BIT(kind_id_of(kind)));
}

static bool is_all_of_its_api(const struct kind *kind)
{
    return kind != &kinds[KIND_OTHER] && !kind->only_name && !kind->is_wanted;
}

const struct kind *kind_named(const char *api_version, const char *name)
{
    for (const struct kind *kind = kinds; kind < kinds + KIND_COUNT; kind++)
        if (kind_is(kind, api_version, name) && is_all_of_its_api(kind))
            return kind;
    return NULL;
}

const struct kind *kind_of_doc(const json_t *doc)
{
    const char *api_version = text_or(doc_text(doc, "apiVersion"), "v1"),
               *name = doc_text(doc, "kind");
    const struct kind *config = &kinds[KIND_KUEUE_CONFIG];

    if (!kind_is(config, api_version, name))
        return kind_named(api_version, name);
    /* Helm puts the release's name in front. */
    return ends_with(doc_text(doc, "metadata.name"), config->only_name) ? config
                                                                        : &kinds[KIND_GPU_CONFIG];
}

const struct kind *kind_to_keep(const json_t *doc)
{
    const struct kind *kind = kind_of_doc(doc);

    return kind && kind->is_wanted && !kind->is_wanted(doc) ? NULL : kind;
}

static bool is_word(const char *word, size_t length, const char *name)
{
    return name && strncasecmp(word, name, length) == 0 && !name[length];
}

bool kind_is_called(const struct kind *kind, const char *word)
{
    size_t length = strcspn(word, ".");

    if (word[length] && !streq(word + length + 1, kind->group))
        return false;
    return is_word(word, length, kind->name) || is_word(word, length, kind->plural) ||
           is_word(word, length, kind->short_name);
}

const struct kind *kind_by_word(const char *word)
{
    for (const struct kind *kind = kinds; kind < kinds + KIND_COUNT; kind++)
        if (kind_is_called(kind, word) && is_all_of_its_api(kind))
            return kind;
    return NULL;
}

const char *kind_api_version(struct arena *arena, const struct kind *kind, const char *version)
{
    return *kind->group ? arena_printf(arena, "%s/%s", kind->group, version) : version;
}

const struct field_mask *kind_mask(const struct kind *kind)
{
    static const struct field_mask metadata[] = { { "managedFields", .drop = true },
                                                  { "*" },
                                                  { 0 } };
    static const struct field_mask nearly_all[] = { { "metadata", metadata }, { "*" }, { 0 } };

    return kind->mask ? kind->mask : nearly_all;
}
