#include "forms/simulate_forms.h"

#include "core/model/workloads/pod_set.h"
#include "forms/general_forms.h"
#include "forms/suggest.h"

const struct field fit_form[] = {
    { "profile", "Profile", "PROFILE", "A workload made from this profile", .flags = FIELD_EITHER,
      PICK_PROFILES },
    { "count", "Accelerators", "N", "With a profile: accelerators in each replica", FIELD_NUMBER,
      .least = 1, .most = 999, .when = "profile" },
    { "size", "Size", "SIZE", "With a profile: one of the dashboard's container sizes", PICK_SIZES,
      .when = "profile" },
    { "cpu", "CPU", "AMOUNT", "With a profile: cores in each replica, such as 4 or 500m",
      .when = "profile" },
    { "memory", "Memory", "AMOUNT", "With a profile: memory in each replica, such as 16Gi",
      .when = "profile" },
    { "replicas", "Replicas", "N",
      "How many must be placed together; by default the workload's own number", FIELD_NUMBER,
      .least = 1, .most = 1000000 },
    { "toleration", "Also tolerate", "TOLERATION",
      "Add a toleration for this simulation: KEY[=VALUE][:EFFECT]", .flags = FIELD_REPEATED,
      PICK_TOLERATIONS },
    { "pooled", "Pooled", NULL, "Let it use the GPUs of other nodes too", FIELD_SWITCH },
    { "object", "Or an object", "KIND/NAME",
      "A workload of the cluster, as if it were started again",
      .flags = FIELD_OPERAND | FIELD_TYPED | FIELD_EITHER, .kinds = KINDS_WITH_PODS },
    FILES_FIELD(FIELD_EITHER | FIELD_THEN_PROJECT),
    { 0 },
};

const struct field add_nodes_form[] = {
    { "like", "Like node", "NODE", "The node to copy, with its labels, taints and DaemonSet pods",
      .flags = FIELD_REQUIRED, PICK_NODES },
    { "count", "How many", "N", "How many to add", FIELD_NUMBER, .initial = "1", .least = 1,
      .most = 5000 },
    { 0 },
};

const struct field seats_form[] = {
    { "count", "Users", "N", "How many must have a part of a GPU at the same time", FIELD_NUMBER,
      .flags = FIELD_REQUIRED, .least = 1, .most = 5000 },
    { "memory", "GPU memory", "SIZE", "What each of them needs, such as 10Gi",
      .flags = FIELD_REQUIRED },
    { 0 },
};
