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
/* clang-format on */

const struct field queue_form[] = { QUEUE_OPERAND, { 0 } };
const struct field queue_quota_form[] = { QUEUE_OPERAND, QUOTA_FIELDS, { 0 } };

const struct field queue_create_form[] = {
    { "queue", "Queue", "QUEUE",
      "localqueue/[PROJECT/]NAME, clusterqueue/NAME or resourceflavor/NAME",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .suggest = suggest_new_kinds, .path = "metadata." },
    { "cluster-queue", "Cluster queue", "NAME", "LocalQueue: where its quota comes from",
      PICK_CLUSTER_QUEUES, .path = "spec.clusterQueue" },
    { "default", "Default", NULL, "LocalQueue: make it its project's default", FIELD_SWITCH },
    QUOTA_FIELDS,
    { "cohort", "Cohort", "NAME", "ClusterQueue: the cohort that it shares quota with",
      .path = "spec.cohort" },
    { "strategy", "Strategy", "STRATEGY",
      "ClusterQueue: whether later workloads may start before a blocked one", FIELD_CHOICE,
      .initial = "BestEffortFIFO",
      .choices = (const char *const[]){ "BestEffortFIFO", "StrictFIFO", NULL } },
    { "node-label", "Node labels", "KEY=VALUE", "ResourceFlavor: the labels of its nodes",
      .flags = FIELD_REPEATED, .path = "nodeLabels" },
    { "toleration", "Tolerations", "TOLERATION", "ResourceFlavor: tolerations added to its pods",
      .flags = FIELD_REPEATED, PICK_TOLERATIONS, .path = "tolerations" },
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
