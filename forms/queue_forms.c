#include "forms/queue_forms.h"

#include "core/model/kueue/queue.h"
#include "core/model/workloads/pod_set.h"
#include "forms/general_forms.h"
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

static string_list suggest_queues_and_flavors(struct arena *arena, const struct cluster *cluster)
{
    string_list operands = suggest_queues(arena, cluster);

    cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR)
        vec_push(arena, &operands, arena_printf(arena, "resourceflavor/%s", flavor->id.name));
    return operands;
}

static string_list suggest_new_kinds(struct arena *arena, const struct cluster *cluster)
{
    (void)cluster;
    return strings_of(arena, (const char *[]){ "localqueue/", "clusterqueue/", "resourceflavor/",
                                               "cohort/", NULL });
}

static string_list suggest_cohorts(struct arena *arena, const struct cluster *cluster)
{
    string_list names = suggest_names(arena, cluster, KIND_BIT(KIND_COHORT));

    cluster_each(queue, cluster, KIND_CLUSTER_QUEUE)
        if (*queue_parent(queue->doc))
            strings_add_once(arena, &names, queue_parent(queue->doc));
    strings_sort(&names);
    return names;
}

/* The accelerators of the flavor's nodes, then what every node has. */
static string_list flavor_resources(struct arena *arena, const struct cluster *cluster,
                                    const struct object *flavor)
{
    label_map wanted = labels_decode(arena, doc_at(flavor->doc, "spec.nodeLabels"));
    string_list names = { 0 };

    cluster_each(node, cluster, KIND_NODE)
        if (!labels_mismatch(&node->labels, &wanted))
            vec_each(resource, &as_node(node)->allocatable)
                if (is_accelerator(resource->name))
                    strings_add_once(arena, &names, resource->name);
    vec_push(arena, &names, "cpu");
    vec_push(arena, &names, "memory");
    return names;
}

string_list suggest_quotas(struct arena *arena, const struct cluster *cluster)
{
    string_list starts = { 0 };

    cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR) {
        string_list resources = flavor_resources(arena, cluster, flavor);

        vec_each(resource, &resources)
            vec_push(arena, &starts, arena_printf(arena, "%s:%s=", flavor->id.name, *resource));
    }
    return starts;
}

/* clang-format off */
#define KINDS_QUOTA_PICKS (KIND_BIT(KIND_RESOURCE_FLAVOR) | KIND_BIT(KIND_NODE))
#define PICK_QUOTAS PICK(suggest_quotas, KINDS_QUOTA_PICKS)
#define IF_LOCAL_QUEUE .when = "kind=LocalQueue"
#define IF_CLUSTER_QUEUE .when = "kind=ClusterQueue"
#define IF_IN_COHORT .when = "kind=ClusterQueue|Cohort"
#define IF_FLAVOR .when = "kind=ResourceFlavor"
#define QUEUE_OPERAND \
    { "queue", "Queue", "QUEUE", "localqueue/[PROJECT/]NAME or clusterqueue/NAME", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK(suggest_queues, KINDS_QUEUE) }
#define QUOTA_OPERAND(more_flags, ...) \
    { "quota", "Quota", "QUOTA", "[FLAVOR:]RESOURCE=AMOUNT; those left out stay as they are", \
      .flags = FIELD_OPERAND | FIELD_REPEATED | (more_flags), .path = "nominalQuota", __VA_ARGS__ }
#define LIMIT_FIELDS \
    { "borrowing-limit", "May borrow", "LIMIT", \
      "[FLAVOR:]RESOURCE=AMOUNT, or =none for no limit", .flags = FIELD_REPEATED, \
      PICK_QUOTAS, .path = "borrowingLimit", IF_CLUSTER_QUEUE }, \
    { "lending-limit", "May lend", "LIMIT", "[FLAVOR:]RESOURCE=AMOUNT, or =none for no limit", \
      .flags = FIELD_REPEATED, PICK_QUOTAS, .path = "lendingLimit", IF_CLUSTER_QUEUE }
#define CLUSTER_QUEUE_FIELDS \
    { "projects", "Who may use it", "PROJECT", \
      "ClusterQueue: the projects, or KEY=VALUE for those with a label, or * for all", \
      .flags = FIELD_REPEATED, PICK_NAMESPACES, .path = "namespaceSelector", IF_CLUSTER_QUEUE }, \
    { "cohort", "Cohort", "NAME", "ClusterQueue or Cohort: the cohort that it shares quota with", \
      PICK(suggest_cohorts, KIND_BIT(KIND_COHORT) | KIND_BIT(KIND_CLUSTER_QUEUE)), \
      .path = "spec.cohort", IF_IN_COHORT }, \
    { "weight", "Weight", "NUMBER", \
      "ClusterQueue or Cohort: under fair sharing, twice the weight may borrow twice as much", \
      .path = "spec.fairSharing", IF_IN_COHORT }, \
    { "strategy", "Strategy", "STRATEGY", "ClusterQueue: whether others may pass one that waits", \
      FIELD_CHOICE, .initial = "BestEffortFIFO", .choices = strategies, IF_CLUSTER_QUEUE }
#define FLAVOR_FIELDS \
    { "node-label", "Node labels", "KEY=VALUE", "ResourceFlavor: the labels of its nodes", \
      .flags = FIELD_REPEATED, PICK_NODE_LABELS, .path = "nodeLabels", IF_FLAVOR }, \
    { "toleration", "Tolerations", "TOLERATION", "ResourceFlavor: what its pods are given", \
      .flags = FIELD_REPEATED, PICK_TOLERATIONS, .path = "tolerations", IF_FLAVOR }
#define ANY_QUEUE_OPERAND(more_flags) \
    { "queue", "Queue", "QUEUE", "localqueue/[PROJECT/]NAME, or NAME after clusterqueue/, cohort/ or resourceflavor/", \
      .flags = FIELD_OPERAND | (more_flags), \
      PICK(suggest_queues_and_flavors, KINDS_QUEUE | KIND_BIT(KIND_RESOURCE_FLAVOR)) }
/* clang-format on */

static const char *const strategies[] = { "BestEffortFIFO", "StrictFIFO", NULL };

const struct field queue_list_form[] = {
    { "tree", "As a tree", NULL, "Put the queues below their cohorts, which get rows too",
      FIELD_SWITCH },
    { 0 },
};
const struct field queue_form[] = { QUEUE_OPERAND, { 0 } };
const struct field queue_quota_form[] = {
    { "queue", "Queue", "QUEUE",
      "localqueue/[PROJECT/]NAME, clusterqueue/NAME, resourcequota/[PROJECT/]NAME or "
      "clusterquota/NAME",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, PICK(suggest_queues, KINDS_QUEUE) },
    QUOTA_OPERAND(FIELD_DEPENDENT, .kinds = KINDS_QUOTA_PICKS),
    LIMIT_FIELDS,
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

static const struct field new_queue_parts[] = {
    { "kind", "Kind", "KIND",
      "Jobs go to a project's LocalQueue. It draws on a ClusterQueue, which has quota for "
      "ResourceFlavors: groups of nodes",
      FIELD_CHOICE, .initial = "LocalQueue",
      .choices =
          (const char *const[]){ "LocalQueue", "ClusterQueue", "ResourceFlavor", "Cohort", NULL } },
    { "project", "Project", "NAME", "The project whose jobs use it", .flags = FIELD_REQUIRED,
      PICK_NAMESPACES, .path = "metadata.namespace", IF_LOCAL_QUEUE },
    { "name", "Name", "NAME", "Lower-case letters, digits and dashes; it cannot be changed later",
      .flags = FIELD_REQUIRED, .path = "metadata.name" },
    { 0 },
};

const struct field queue_create_form[] = {
    { "queue", "Queue", "QUEUE",
      "localqueue/[PROJECT/]NAME, or NAME after clusterqueue/, cohort/ or resourceflavor/",
      .flags = FIELD_OPERAND | FIELD_REQUIRED, .suggest = suggest_new_kinds, .path = "metadata.",
      .parts = new_queue_parts },
    { "cluster-queue", "Cluster queue", "NAME", "LocalQueue: where its quota comes from",
      PICK_CLUSTER_QUEUES, .path = "spec.clusterQueue", IF_LOCAL_QUEUE },
    { "default", "Default", NULL, "LocalQueue: make it its project's default", FIELD_SWITCH,
      IF_LOCAL_QUEUE },
    QUOTA_OPERAND(0, PICK_QUOTAS, IF_CLUSTER_QUEUE),
    LIMIT_FIELDS,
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
      .flags = FIELD_OPERAND | FIELD_TYPED | FIELD_EITHER, .kinds = KINDS_WITH_PODS },
    { "filename", "File", "PATH", "A manifest of one, or - for standard input", FIELD_PATH,
      FIELD_EITHER, 'f' },
    KUSTOMIZE_FIELD,
    { "profile", "Profile", "PROFILE", "A workload made from this profile", .flags = FIELD_EITHER,
      PICK_PROFILES },
    { "count", "Accelerators", "N", "With a profile: accelerators in each replica", FIELD_NUMBER,
      .least = 1, .most = 999, .when = "profile" },
    { "replicas", "Replicas", "N", "How many; by default the workload's own number", FIELD_NUMBER,
      .least = 1, .most = 1000000 },
    { "queue", "Queue", "NAME", "[PROJECT/]NAME of a LocalQueue, instead of the workload's own",
      PICK_LOCAL_QUEUES },
    { "priority", "Priority", "N", "The priority class, instead of the workload's own",
      FIELD_NUMBER, FIELD_THEN_PROJECT, .least = INT32_MIN, .most = INT32_MAX },
    { 0 },
};
