#include "forms/action_forms.h"

#include "core/model/dashboard/profile.h"
#include "core/model/workloads/workload_kind.h"
#include "forms/suggest.h"

/* clang-format off */
#define WORKLOAD_OPERAND(more_flags) \
    { "object", "Workload", "KIND/NAME", "The workload, or anything that it owns", \
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_TYPED | (more_flags), .kinds = KINDS_WORKLOAD }
/* clang-format on */

static string_list suggest_priorities(struct arena *arena, const struct cluster *cluster)
{
    return cluster_names(arena, cluster, KIND_WORKLOAD_PRIORITY);
}

const struct field unblock_form[] = {
    WORKLOAD_OPERAND(0),
    { "option", "Option", "N", "Which of the options to take", FIELD_NUMBER, .initial = "1",
      .least = 1, .most = 3 },
    { 0 },
};

const struct field stop_form[] = {
    WORKLOAD_OPERAND(FIELD_REPEATED),
    { "reason", "Reason", "TEXT", "Why; it is kept on the workload with your name and the time" },
    { 0 },
};

const struct field start_form[] = {
    WORKLOAD_OPERAND(FIELD_REPEATED),
    { "replicas", "Replicas", "N", "In place of the number that it had", FIELD_NUMBER, .least = 1,
      .most = 1000000 },
    { 0 },
};

const struct field restart_form[] = { WORKLOAD_OPERAND(FIELD_REPEATED), { 0 } };

const struct field requeue_form[] = {
    WORKLOAD_OPERAND(0),
    { "queue", "Queue", "NAME", "A LocalQueue of its project",
      .flags = FIELD_REQUIRED | FIELD_DEPENDENT, .kinds = KIND_BIT(KIND_LOCAL_QUEUE),
      .unless = "priority" },
    { "priority", "Priority", "CLASS", "A WorkloadPriorityClass",
      PICK(suggest_priorities, KIND_BIT(KIND_WORKLOAD_PRIORITY)) },
    { 0 },
};

const struct field reapply_form[] = {
    WORKLOAD_OPERAND(0),
    { "profile", "Profile", "PROFILE", "Another profile, in place of its own", PICK_PROFILES },
    { 0 },
};

const struct field evict_form[] = {
    { "pod", "Pods", "POD", "[PROJECT/]NAME",
      .flags = FIELD_OPERAND | FIELD_REQUIRED | FIELD_REPEATED, .kinds = KIND_BIT(KIND_POD) },
    { 0 },
};
