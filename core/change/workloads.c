#include "core/change/workloads.h"

#include "core/change/commit/action.h"
#include "core/model/attribution.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/profile_webhook.h"
#include "core/model/kueue/workload.h"
#include "core/model/lookup.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/controllers/stop.h"
#include "core/whatif/candidate.h"

#define FORMER_REPLICAS ANNOTATION("gpuadm.io/replicas")

static const char *title_of(const struct plan *plan, const struct object *object)
{
    return target_text(plan->arena, object->id);
}

static struct owner_index *owners_now(struct plan *plan)
{
    return owner_index_new(plan->arena, cluster_fork(plan->arena, plan->after));
}

static const struct object *find_holder(struct plan *plan, const struct object *workload,
                                        struct error *err)
{
    const struct object *holder = switch_holder(owners_now(plan), workload);
    const char *title = title_of(plan, workload);

    if (workload_kind_get(workload->id.kind)->kueue_suspends &&
        !cluster_knows(plan->after, KIND_BIT(KIND_WORKLOAD)) && *job_queue(workload->doc)) {
        cluster_require(plan->after, KIND_BIT(KIND_WORKLOAD), err);
        return NULL;
    }
    if (!holder && object_is(workload, KIND_POD) && !*workload->owner.kind)
        error_set(err, ERROR_INVALID, "",
                  "%s has no controller, so it cannot be stopped and started; `pod evict` ends it",
                  title);
    else if (!holder && *workload->owner.kind)
        error_set(err, ERROR_INVALID, "", "%s belongs to %s %s, which is not known", title,
                  workload->owner.kind, workload->owner.name);
    else if (!holder)
        error_set(err, ERROR_INVALID, "",
                  "gpuadm knows no way to stop or start %s, and its controller would undo a change "
                  "to what it owns",
                  title);
    else if (switch_obstacle(workload, holder))
        error_set(err, ERROR_INVALID, "", "%s %s", title, switch_obstacle(workload, holder));
    else
        return holder;
    return NULL;
}

/* The webhook refuses every write while it names a profile that is gone. The dashboard does this
 * too. */
static void drop_missing_profile(struct plan *plan, json_t *doc)
{
    if (plan->after->recorded || !webhook_profile_is_missing(plan->after, doc))
        return;
    finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_PROFILE_DRIFT, target_of_doc(doc),
                "Its hardware profile %s is gone, so the link to that is removed",
                doc_text(doc, HARDWARE_LINK));
    doc_set(doc, HARDWARE_LINK, NULL);
    doc_set(doc, HARDWARE_LINK_NAMESPACE, NULL);
}

static int64_t former_replicas(struct plan *plan, const json_t *doc)
{
    int64_t count = 0;

    if (parse_integer(doc_text(doc, FORMER_REPLICAS), &count) && count > 0 && count <= INT32_MAX)
        return count;
    finding_add(
        &plan->findings, SEVERITY_WARNING, CAUSE_PAUSED, target_of_doc(doc),
        "gpuadm did not stop %s, so it does not know how many replicas that had, and starts one",
        target_text(plan->arena, target_of_doc(doc)));
    finding_remedy(&plan->findings, "Pass --replicas for more");
    return 1;
}

static bool turn_off(struct plan *plan, const struct object *holder, struct error *err)
{
    struct stop_switch stop = workload_stop_switch(holder->doc);
    json_t *doc = plan_edit(plan, holder->id, err);

    if (!doc || switch_is_off(doc))
        return doc != NULL;
    if (object_is(holder, KIND_WORKLOAD)) {
        doc_set(doc, "spec.active", json_false());
    } else if (stop.type == STOP_REPLICAS) {
        doc_set(doc, FORMER_REPLICAS,
                json_sprintf("%lld", (long long)doc_integer(doc, stop.path, 1)));
        doc_set(doc, stop.path, json_integer(0));
    } else if (stop.type == STOP_TIMESTAMP) {
        doc_set(doc, stop.path, json_sprintf("%.19sZ", timestamp_format(plan->arena, plan->now)));
    } else {
        doc_set(doc, stop.path, stop.type == STOP_FLAG ? json_true() : json_string("true"));
    }
    /* A server refuses a field that it does not know, so both cannot be set. */
    if (stop.newer_path) {
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_PAUSED, holder->id,
                    "%s may keep running: only some releases of its operator heed %s",
                    title_of(plan, holder), stop.path);
        finding_remedy(&plan->findings,
                       "If it does, undo this and set %s, which newer releases have",
                       stop.newer_path);
    }
    attribution_store(plan->arena, doc,
                      &(struct attribution){ plan->source->user, plan->reason, plan->now });
    drop_missing_profile(plan, doc);
    return plan_put(plan, doc, err);
}

static bool turn_on(struct plan *plan, const struct object *holder, int64_t replicas,
                    struct error *err)
{
    struct stop_switch stop = workload_stop_switch(holder->doc);
    json_t *doc = plan_edit(plan, holder->id, err);

    if (!doc || !switch_is_off(doc))
        return doc != NULL;
    if (object_is(holder, KIND_WORKLOAD)) {
        doc_set(doc, "spec.active", json_true());
    } else if (stop.type == STOP_REPLICAS) {
        doc_set(doc, stop.path, json_integer(replicas ? replicas : former_replicas(plan, doc)));
        doc_set(doc, FORMER_REPLICAS, NULL);
    } else if (stop.type == STOP_TIMESTAMP) {
        doc_set(doc, stop.path, NULL);
    } else {
        doc_set(doc, stop.path, stop.type == STOP_FLAG ? json_false() : json_string("false"));
    }
    attribution_store(plan->arena, doc, NULL);
    drop_missing_profile(plan, doc);
    return plan_put(plan, doc, err);
}

bool plan_stop(struct plan *plan, const struct object *workload, struct error *err)
{
    const struct object *holder = find_holder(plan, workload, err);

    return holder && turn_off(plan, holder, err);
}

bool plan_start(struct plan *plan, const struct object *workload, int64_t replicas,
                struct error *err)
{
    const struct object *holder = find_holder(plan, workload, err);

    if (holder && replicas && workload_kind_get(holder->id.kind)->stop.type != STOP_REPLICAS)
        return fail_field(err, "--replicas", "%s has no replica count", title_of(plan, workload));
    return holder && turn_on(plan, holder, replicas, err);
}

static bool stop_and_wait(struct plan *plan, const struct object *workload,
                          const struct object *holder, struct error *err)
{
    if (!turn_off(plan, holder, err))
        return false;
    plan_wait_stopped(plan, workload);
    return true;
}

/* The annotation with which its controller replaces the pods by itself; or NULL. */
static const char *restart_path(const struct object *workload)
{
    if (object_is(workload, KIND_NOTEBOOK))
        return ANNOTATION("notebooks.opendatahub.io/notebook-restart");
    if (object_is(workload, KIND_DEPLOYMENT) ||
        (object_is(workload, KIND_STATEFUL_SET) &&
         !streq(doc_text(workload->doc, "spec.updateStrategy.type"), "OnDelete")))
        return "spec.template." ANNOTATION("kubectl.kubernetes.io/restartedAt");
    return NULL;
}

bool plan_restart(struct plan *plan, const struct object *workload, struct error *err)
{
    const struct object *holder = find_holder(plan, workload, err);
    const char *path = restart_path(workload);
    json_t *doc;

    if (!holder)
        return false;
    if (switch_is_off(holder->doc))
        return fail(err, ERROR_INVALID, "%s is stopped; `start` starts it",
                    title_of(plan, workload));
    if (object_is(workload, KIND_CRON_JOB))
        return fail(err, ERROR_INVALID, "%s has no pods of its own; restart one of its Jobs",
                    title_of(plan, workload));
    if (doc_flag(workload->doc, "spec.paused", false))
        return fail(err, ERROR_INVALID,
                    "the rollouts of %s are paused, so it would not restart; resume them first",
                    title_of(plan, workload));
    if (!path)
        return stop_and_wait(plan, workload, holder, err) && turn_on(plan, holder, 0, err);
    if (!(doc = plan_edit(plan, workload->id, err)))
        return false;
    doc_set(doc, path,
            json_string(object_is(workload, KIND_NOTEBOOK)
                            ? "true"
                            : timestamp_format(plan->arena, plan->now)));
    drop_missing_profile(plan, doc);
    return plan_put_intended(plan, doc, err);
}

static bool check_names(const struct plan *plan, const struct object *workload, const char *queue,
                        const char *priority_class, struct error *err)
{
    struct lookup queues = { KIND_BIT(KIND_LOCAL_QUEUE), "localqueue", workload->id.namespace };
    struct lookup classes = { KIND_BIT(KIND_WORKLOAD_PRIORITY), "workloadpriorityclass" };

    if (queue && strchr(queue, '/'))
        return fail_field(
            err, "--queue",
            "a workload can only use a LocalQueue of its own project, so give just the name");
    return (!queue || lookup_object(plan->after, &queues, queue, err)) &&
           (!priority_class || lookup_object(plan->after, &classes, priority_class, err));
}

static bool has_pod_priority(const struct object *queued)
{
    return queued && (streq(doc_text(queued->doc, "spec.priorityClassSource"),
                            "scheduling.k8s.io/priorityclass") ||
                      streq(doc_text(queued->doc, "spec.priorityClassRef.kind"), "PriorityClass"));
}

/* Kueue copies a job's labels to its Workload. One without a known job is edited itself. */
static bool relabel(struct plan *plan, const struct object *workload, const char *queue,
                    const char *priority_class, struct error *err)
{
    const struct object *class =
        cluster_find(plan->after, KIND_WORKLOAD_PRIORITY, "", text_or(priority_class, ""));
    bool is_workload = object_is(workload, KIND_WORKLOAD);
    json_t *doc = plan_edit(plan, workload->id, err);

    if (queue)
        doc_set(doc, is_workload ? "spec.queueName" : QUEUE_LABEL, doc_string(queue));
    if (class && is_workload)
        doc_set(doc, "spec.priority", json_integer(doc_integer(class->doc, "value", 0)));
    else if (class)
        doc_set(doc, PRIORITY_LABEL, doc_string(priority_class));
    return doc && plan_put(plan, doc, err);
}

static bool is_running(struct plan *plan, const struct object *workload,
                       const struct object *queued)
{
    pod_list pods = pods_of_workload(plan->arena, owners_now(plan), workload);

    vec_each(pod, &pods)
        if (pod_holds_resources(*pod))
            return true;
    if (queued)
        return doc_at(queued->doc, "status.admission") != NULL;
    return workload_kind_get(workload->id.kind)->kueue_suspends &&
           !workload_is_paused(workload->doc);
}

bool plan_requeue(struct plan *plan, const struct object *workload, const char *queue,
                  const char *priority_class, struct error *err)
{
    const struct object *holder = find_holder(plan, workload, err),
                        *queued = workload_below(owners_now(plan), workload);
    bool moves, needs_stop;

    if (!holder || !check_names(plan, workload, queue, priority_class, err))
        return false;
    if (object_is(workload, KIND_POD))
        workload = holder;
    if (!queue && !*job_queue(workload->doc))
        return fail_field(err, "--queue",
                          "%s is in no queue, so it needs one for a priority to count",
                          title_of(plan, workload));
    if (priority_class && has_pod_priority(queued))
        return fail_field(
            err, "--priority",
            "%s has its priority from its pods' PriorityClass, and Kueue would ignore another",
            title_of(plan, workload));
    if (queue && webhook_profile(plan->after, workload->doc) &&
        *profile_decode(plan->arena, webhook_profile(plan->after, workload->doc)).queue)
        return fail_field(err, "--queue",
                          "the hardware profile of %s names its queue, and would put that back; "
                          "`reapply --profile` gives it another profile",
                          title_of(plan, workload));
    moves = queue && !streq(queue, job_queue(workload->doc));
    /* Kueue lets a running job change a priority class that it has, and nothing else. */
    needs_stop = (moves || (priority_class && !object_is(workload, KIND_WORKLOAD) &&
                            !*doc_text(workload->doc, PRIORITY_LABEL))) &&
                 is_running(plan, workload, queued);
    if (!needs_stop)
        return relabel(plan, workload, queue, priority_class, err);
    if (switch_is_off(holder->doc)) {
        plan_wait_stopped(plan, workload);
        return relabel(plan, workload, queue, priority_class, err);
    }
    if (!stop_and_wait(plan, workload, holder, err) ||
        !relabel(plan, workload, queue, priority_class, err))
        return false;
    /* A job that is new to Kueue stays suspended until Kueue admits it. */
    return (holder == workload && workload_kind_get(workload->id.kind)->kueue_suspends) ||
           turn_on(plan, holder, 0, err);
}
