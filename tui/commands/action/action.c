/* `unblock`, `stop`, `start`, `restart`, `requeue`, `reapply` and `pod evict`. */
#include "tui/commands/action/action.h"

#include "core/change/commit/action.h"
#include "core/change/impact/impact.h"
#include "core/change/unblock.h"
#include "core/change/workloads.h"
#include "core/diagnose/diagnoser.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/kueue/queue.h"
#include "core/sim/controllers/stop.h"
#include "forms/action_forms.h"
#include "forms/suggest.h"
#include "tui/cli/operand.h"
#include "tui/commands/profile/profile.h"

/* The controlling_workload of what the operand names, in the plan's `after`. NULL on failure. */
static const struct object *find_controlling(const struct call *call, struct plan *plan,
                                             const char *operand, struct error *err)
{
    const struct object *named = find_workload(call, operand, KINDS_WORKLOAD, err), *workload;

    if (!named)
        return NULL;
    workload = controlling_workload(plan->after, named);
    if (workload != named)
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_NEXT_STEP, workload->id,
                    "%s belongs to %s, so that is what the change is for",
                    target_text(call->arena, named->id), target_text(call->arena, workload->id));
    return workload;
}

static bool stop(const struct call *call, struct plan *plan, const struct object *workload,
                 struct error *err)
{
    (void)call;
    return plan_stop(plan, workload, err);
}

static bool start(const struct call *call, struct plan *plan, const struct object *workload,
                  struct error *err)
{
    return plan_start(plan, workload, values_number(&call->values, "replicas", 0), err);
}

/* Two operands may name parts of one workload. */
static bool for_each_workload(const struct call *call, struct plan *plan,
                              bool (*act)(const struct call *, struct plan *, const struct object *,
                                          struct error *),
                              struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "object");
    struct string_set done = { 0 };

    vec_each(operand, &operands) {
        const struct object *workload = find_controlling(call, plan, *operand, err);

        if (!workload || (set_add(call->arena, &done, target_key(call->arena, workload->id)) &&
                          !act(call, plan, workload, err)))
            return false;
    }
    return true;
}

static bool restart(const struct call *call, struct plan *plan, const struct object *workload,
                    struct error *err)
{
    (void)call;
    return plan_restart(plan, workload, err);
}

static bool stop_all(const struct call *call, struct plan *plan, struct error *err)
{
    return for_each_workload(call, plan, stop, err);
}

static bool start_all(const struct call *call, struct plan *plan, struct error *err)
{
    return for_each_workload(call, plan, start, err);
}

static bool restart_all(const struct call *call, struct plan *plan, struct error *err)
{
    return for_each_workload(call, plan, restart, err);
}

static bool requeue(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *workload =
        find_controlling(call, plan, values_text(&call->values, "object"), err);

    return workload && plan_requeue(plan, workload, values_text(&call->values, "queue"),
                                    values_text(&call->values, "priority"), err);
}

/* Those of the workload's project; all, while that is not clear. */
static string_list suggest_own_queues(const struct call *call)
{
    string_list path =
        strings_split(call->arena, text_or(values_text(&call->values, "object"), ""), '/');
    const char *project = path.count == 3 ? path.items[1] : call->namespace;

    return project ? project_queues(call->arena, call->cluster, project)
                   : suggest_local_queues(call->arena, call->cluster);
}

static bool find_own_profile(const struct call *call, const struct object *workload,
                             struct profile *found, struct error *err)
{
    profile_list profiles = cluster_profiles(call->arena, call->cluster);
    const struct user_index *index = user_index_new(call->arena, call->cluster);

    vec_each(profile, &profiles) {
        profile_user_list users = indexed_profile_users(call->arena, index, profile);

        vec_each(user, &users) {
            *found = *profile;
            if (user->object == workload)
                return true;
        }
    }
    return fail_field(err, "--profile", "%s names no profile that exists; choose one",
                      target_text(call->arena, workload->id));
}

static bool reapply(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *workload =
        find_controlling(call, plan, values_text(&call->values, "object"), err);
    const char *name = values_text(&call->values, "profile");
    struct call in_project = *call;
    struct profile profile;

    if (!workload)
        return false;
    in_project.namespace = workload->id.namespace;
    if (name ? !find_profile_for_project(&in_project, name, &profile, err)
             : !find_own_profile(call, workload, &profile, err))
        return false;
    return plan_reapply(plan, workload, &profile, err);
}

static bool unblock(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *workload =
        find_controlling(call, plan, values_text(&call->values, "object"), err);

    /* The search is slow, and a trial only asks whether the line is complete. */
    if (call->preview)
        return workload != NULL;
    call_measure(call, NULL, 0);
    return workload && plan_unblock(plan, workload, (size_t)call_number(call, "option"), err);
}

bool evict_pods(const struct call *call, struct plan *plan, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "pod");

    vec_each(operand, &operands) {
        const struct object *object = typed_kinds(call->arena, *operand) == KIND_BIT(KIND_POD)
                                          ? find_typed(call, *operand, KIND_BIT(KIND_POD), err)
                                          : find_named(call, KIND_POD, *operand, err);

        if (!object)
            return false;
        if (streq(object->owner.kind, "Node"))
            return fail(err, ERROR_INVALID,
                        "%s is a static pod, which only a file on its node can end",
                        target_text(call->arena, object->id));
        if (!pod_holds_resources(as_pod(object)) &&
            (pod_is_finished(as_pod(object)) || !*object->owner.kind))
            finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE, object->id,
                        "%s is deleted with its logs, and nothing makes it again",
                        target_text(call->arena, object->id));
        plan_evict(plan, as_pod(object), true);
    }
    return true;
}

const struct command action_commands[] = {
    { "unblock", "Find the least harmful way to start a stuck workload, and take it", unblock_form,
      KINDS_IMPACT | KINDS_DIAGNOSIS | KINDS_NODE_DIAGNOSIS, .change = unblock,
      .flags = COMMAND_ALONE },
    { "stop", "Stop workloads, and free their accelerators", stop_form, KINDS_IMPACT,
      .change = stop_all },
    { "start", "Start workloads that were stopped", start_form, KINDS_IMPACT, .change = start_all },
    { "restart", "Give workloads new pods", restart_form, KINDS_IMPACT, .change = restart_all },
    { "requeue", "Move a job to another queue or priority", requeue_form, KINDS_IMPACT,
      .change = requeue, .suggest = suggest_own_queues },
    { "reapply", "Give a workbench or a model its profile's present values", reapply_form,
      KINDS_IMPACT, .change = reapply },
    { 0 },
};
