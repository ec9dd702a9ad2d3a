#include "forms/queue_forms.h"

#include "core/model/workloads/pod_set.h"
#include "forms/suggest.h"

static string_list suggest_queues(struct arena *arena, const struct cluster *cluster)
{
    string_list operands = { 0 };

    cluster_each(queue, cluster, KIND_CLUSTER_QUEUE)
        vec_push(arena, &operands, arena_printf(arena, "clusterqueue/%s", queue->id.name));
    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        vec_push(arena, &operands,
                 arena_printf(arena, "localqueue/%s", target_path(arena, queue->id)));
    return operands;
}

static string_list suggest_new_kinds(struct arena *arena, const struct cluster *cluster)
{
    (void)cluster;
    return strings_of(arena,
                      (const char *[]){ "localqueue/", "clusterqueue/", "resourceflavor/", NULL });
}

/* clang-format off */
#define QUEUE_OPERAND \
    { "queue", "Queue", "QUEUE", "localqueue/[PROJECT/]NAME or clusterqueue/NAME", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK(suggest_queues, KINDS_QUEUE) }
#define QUOTA_FIELDS \
    { "quota", "Quota", "QUOTA", "[FLAVOR:]RESOURCE=AMOUNT; those left out stay as they are", \
      .flags = FIELD_OPERAND | FIELD_REPEATED, .path = "nominalQuota" }, \
    { "borrowing-limit", "May borrow", "LIMIT", \
      "[FLAVOR:]RESOURCE=AMOUNT, or =none for no limit", .flags = FIELD_REPEATED, \
      .path = "borrowingLimit" }, \
    { "lending-limit", "May lend", "LIMIT", "[FLAVOR:]RESOURCE=AMOUNT, or =none for no limit", \
      .flags = FIELD_REPEATED, .path = "lendingLimit" }
#define CLUSTER_QUEUE_FIELDS \
    { "projects", "Who may use it", "PROJECT", \
      "ClusterQueue: the projects, or KEY=VALUE for those with a label, or * for all", \
      .flags = FIELD_REPEATED, PICK_NAMESPACES, .path = "namespaceSelector" }, \
    { "cohort", "Cohort", "NAME", "ClusterQueue: the cohort that it shares quota with", \
      .path = "spec.cohort" }, \
    { "strategy", "Strategy", "STRATEGY", "ClusterQueue: whether others may pass one that waits", \
      FIELD_CHOICE, .initial = "BestEffortFIFO", .choices = strategies }
#define FLAVOR_FIELDS \
    { "node-label", "Node labels", "KEY=VALUE", "ResourceFlavor: the labels of its nodes", \
      .flags = FIELD_REPEATED, .path = "nodeLabels" }, \
    { "toleration", "Tolerations", "TOLERATION", "ResourceFlavor: what its pods are given", \
      .flags = FIELD_REPEATED, PICK_TOLERATIONS, .path = "tolerations" }
#define ANY_QUEUE_OPERAND(more_flags) \
    { "queue", "Queue", "QUEUE", "localqueue/[PROJECT/]NAME, clusterqueue/NAME or resourceflavor/NAME", \
      .flags = FIELD_OPERAND | (more_flags), PICK(suggest_queues, KINDS_QUEUE) }
/* clang-format on */

static const char *const strategies[] = { "BestEffortFIFO", "StrictFIFO", NULL };

const struct field queue_form[] = { QUEUE_OPERAND, { 0 } };
const struct field queue_quota_form[] = {
    { "queue", "Queue", "QUEUE",
      "localqueue/[PROJECT/]NAME, clusterqueue/NAME or resourcequota/[PROJECT/]NAME",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK(suggest_queues, KINDS_QUEUE) },
    QUOTA_FIELDS,
    { 0 }
};

const struct field queue_edit_form[] = {
    ANY_QUEUE_OPERAND(FIELD_REQUIRED), CLUSTER_QUEUE_FIELDS, FLAVOR_FIELDS, { 0 }
};
const struct field queue_delete_form[] = { ANY_QUEUE_OPERAND(FIELD_REQUIRED | FIELD_REPEATED),
                                           { 0 } };
const struct field queue_export_form[] = { ANY_QUEUE_OPERAND(FIELD_REPEATED), { 0 } };

const struct field queue_hold_form[] = {
    QUEUE_OPERAND,
    { "drain", "Also evict", NULL, "Evict what it has admitted too", FIELD_SWITCH },
    { 0 },
};

const struct field queue_create_form[] = {
    { "queue", "Queue", "QUEUE",
      "localqueue/[PROJECT/]NAME, clusterqueue/NAME or resourceflavor/NAME",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .suggest = suggest_new_kinds, .path = "metadata." },
    { "cluster-queue", "Cluster queue", "NAME", "LocalQueue: where its quota comes from",
      PICK_CLUSTER_QUEUES, .path = "spec.clusterQueue" },
    { "default", "Default", NULL, "LocalQueue: make it its project's default", FIELD_SWITCH },
    QUOTA_FIELDS,
    CLUSTER_QUEUE_FIELDS,
    FLAVOR_FIELDS,
    { 0 },
};

const struct field workload_list_form[] = {
    { "queue", "Queue", "NAME", "Only Workloads of this LocalQueue or ClusterQueue",
      PICK_LOCAL_QUEUES },
    { 0 },
};

const struct field workload_form[] = {
    { "workload", "Workload", "WORKLOAD", "[PROJECT/]NAME of a Workload",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .kinds = KIND_BIT(KIND_WORKLOAD) },
    { 0 },
};

const struct field admit_form[] = {
    { "object", "Workload", "KIND/NAME", "A Workload or job of the cluster",
      .flags = FIELD_OPERAND | FIELD_TYPED, .kinds = KINDS_WITH_PODS },
    { "filename", "File", "PATH", "A manifest of one, or - for standard input", FIELD_PATH,
      .letter = 'f' },
    { "profile", "Profile", "PROFILE", "A workload made from this profile", PICK_PROFILES },
    { "count", "Accelerators", "N", "With a profile: accelerators in each replica", FIELD_NUMBER,
      .least = 1, .most = 999 },
    { "replicas", "Replicas", "N", "How many; by default the workload's own number", FIELD_NUMBER,
      .least = 1, .most = 1000000 },
    { "queue", "Queue", "NAME", "[PROJECT/]NAME of a LocalQueue, instead of the workload's own",
      PICK_LOCAL_QUEUES },
    { "priority", "Priority", "N", "The priority class, instead of the workload's own",
      FIELD_NUMBER, .least = INT32_MIN, .most = INT32_MAX },
    { 0 },
};
