/* Why Kueue holds back one Workload or job. */
#include "core/diagnose/queue/queue_health.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/messages.h"
#include "core/diagnose/queue/forecast.h"
#include "core/model/attribution.h"
#include "core/model/owners.h"

struct queue_diagnosis {
    struct diagnoser *diagnoser;
    const struct object *object, *workload;
    const char *subject;
    struct findings *findings;
};

static bool is_overdue(const struct queue_diagnosis *queueing, const struct object *object)
{
    return queueing->diagnoser->cluster->recorded ||
           queueing->diagnoser->now - object->created > GRACE_MS;
}

static void cite_condition(const struct queue_diagnosis *queueing, const char *type)
{
    const char *message = doc_text(condition_named(queueing->workload->doc, type), "message");

    if (*message)
        finding_evidence(queueing->findings, "Workload %s: %s", queueing->workload->id.name,
                         message);
}

static void cite_controller(const struct queue_diagnosis *queueing)
{
    const char *fault = diagnoser_controller_fault(
        queueing->diagnoser, controller_of(kind_get(KIND_WORKLOAD), NULL)->name);

    if (fault)
        finding_evidence(queueing->findings, "%s", fault);
}

static bool rule_checks(const struct queue_diagnosis *queueing)
{
    bool reserved = as_workload(queueing->workload)->state == WORKLOAD_RESERVED;

    doc_each(check, doc_at(queueing->workload->doc, "status.admissionChecks")) {
        const char *state = doc_text(check, "state");

        if (streq(state, "Ready") || (!reserved && streq(state, "Pending")))
            continue;
        finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_QUEUE_ADMISSION_CHECK,
                    queueing->object->id, "%s %s its admission check %s is %s%s%s",
                    queueing->subject, reserved ? "has its quota, but" : "is not admitted, since",
                    doc_text(check, "name"), state, *doc_text(check, "message") ? ": " : "",
                    doc_text(check, "message"));
        cite_condition(queueing, "QuotaReserved");
        finding_remedy(queueing->findings,
                       "Check the controller of that admission check, and what it has requested");
        return true;
    }
    return reserved;
}

static bool rule_too_slow(const struct queue_diagnosis *queueing)
{
    const json_t *doc = queueing->workload->doc;
    const char *reason = doc_text(condition_holding(doc, "Evicted"), "reason");
    bool inactive = as_workload(queueing->workload)->state == WORKLOAD_INACTIVE;
    const struct event *pull;

    if ((!streq(reason, "PodsReadyTimeout") && !strstr(reason, "RequeuingLimit")) ||
        starts_with(doc_text(condition_named(doc, "QuotaReserved"), "message"), "couldn't assign"))
        return false;
    pull = unfinished_pull_of_job(queueing->diagnoser, queueing->workload->id.namespace,
                                  queueing->workload->owner.name);
    finding_add(queueing->findings, pull || inactive ? SEVERITY_ERROR : SEVERITY_WARNING,
                pull ? CAUSE_SLOW_IMAGE_PULL : CAUSE_QUEUE_INACTIVE, queueing->object->id,
                "%s was %s by Kueue, since its pods were not ready in time%s%s", queueing->subject,
                inactive ? "deactivated" : "evicted", pull ? "; their last event was: " : "",
                pull ? pull->message : "");
    cite_condition(queueing, "Evicted");
    finding_remedy(queueing->findings,
                   "%s, or lengthen waitForPodsReady.timeout in Kueue's configuration",
                   pull ? "Use a smaller image or pull it beforehand"
                        : "Fix what keeps its pods from starting");
    return true;
}

/*
 * Kueue resets the checks when it evicts. Newer releases copy a check's reason into the condition,
 * and older ones only into an event.
 */
static void report_rejection(const struct queue_diagnosis *queueing)
{
    struct arena *arena = queueing->findings->arena;
    const char *message =
        doc_text(condition_holding(queueing->workload->doc, "Evicted"), "message");
    const char *kept = text_after(arena, message, "in Rejected state: ", "");
    const struct event *event =
        latest_event(queueing->diagnoser, queueing->workload, "AdmissionCheckRejected", "");

    finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_QUEUE_ADMISSION_CHECK,
                queueing->object->id,
                "%s was rejected by an admission check, so Kueue skips it: %s", queueing->subject,
                text_or(kept, event ? event->message : text_or(message, "no reason is given")));
    if (!kept && !event)
        finding_remedy(queueing->findings, "Read the log of that check's controller: Kueue kept "
                                           "the reason only in an event, which is gone");
}

static bool rule_deactivated(const struct queue_diagnosis *queueing)
{
    const char *reason = doc_text(condition_holding(queueing->workload->doc, "Evicted"), "reason");
    struct attribution who = attribution_decode(queueing->findings->arena, queueing->workload->doc);

    if (as_workload(queueing->workload)->state != WORKLOAD_INACTIVE)
        return false;
    if (who.when) {
        finding_add(queueing->findings, SEVERITY_NOTE, CAUSE_PAUSED, queueing->object->id,
                    "%s was stopped %s", queueing->subject,
                    attribution_text(queueing->findings->arena, &who));
        return true;
    }
    if (strstr(reason, "AdmissionCheck")) {
        report_rejection(queueing);
    } else {
        finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_QUEUE_INACTIVE, queueing->object->id,
                    "%s has been deactivated, so Kueue skips it", queueing->subject);
        cite_condition(queueing, "Evicted");
    }
    finding_remedy(queueing->findings, "Fix the cause, then start it again");
    finding_fix(queueing->findings, FIX_START, "workload",
                target_path(queueing->findings->arena, queueing->workload->id));
    return true;
}

static void cite_forecast(const struct queue_diagnosis *queueing)
{
    struct diagnoser *diagnoser = queueing->diagnoser;
    const char *text =
        diagnoser->brief
            ? NULL
            : forecast_text(queueing->findings->arena,
                            diagnoser_forecast(diagnoser, queueing->workload), diagnoser->now);

    if (text)
        finding_evidence(queueing->findings, "%s", text);
}

static bool explain_simulated(const struct queue_diagnosis *queueing, struct arena *scratch)
{
    const struct cluster *cluster = queueing->diagnoser->cluster;
    struct admission_result result =
        kueue_try(diagnoser_kueue(queueing->diagnoser),
                  workload_info_for(scratch, cluster, queueing->workload->doc, queueing->workload));
    const char *recorded =
        doc_text(condition_named(queueing->workload->doc, "QuotaReserved"), "message");
    bool own_project = result.inadmissible == INADMISSIBLE_LOCAL_QUEUE_STOPPED ||
                       (result.inadmissible == INADMISSIBLE_NO_LOCAL_QUEUE &&
                        cluster->stores[KIND_LOCAL_QUEUE].coverage == COVERAGE_PARTIAL &&
                        (!*recorded || strstr(recorded, "LocalQueue")));
    /* A dump may leave out queues that Kueue's own message shows to exist. */
    bool contradicted = cluster->recorded && result.inadmissible < INADMISSIBLE_TURN &&
                        starts_with(recorded, "couldn't assign") &&
                        (cluster_count(cluster, KIND_CLUSTER_QUEUE) == 0 ||
                         cluster_count(cluster, KIND_LOCAL_QUEUE) == 0);

    if (result.inadmissible == ADMISSIBLE || contradicted ||
        !(own_project || cluster_knows(cluster, KINDS_QUOTA)))
        return false;
    (queueing->diagnoser->brief ? explain_inadmissible_briefly : explain_inadmissible)(
        diagnoser_kueue(queueing->diagnoser), &result, queueing->object->id, queueing->subject,
        queueing->findings);
    cite_forecast(queueing);
    cite_condition(queueing, "QuotaReserved");
    if (condition_holding(queueing->workload->doc, "Evicted"))
        cite_condition(queueing, "Evicted");
    return true;
}

/* A workload holds several copies of the pod, which is too much to keep for each row of a list. */
static bool rule_simulated(const struct queue_diagnosis *queueing)
{
    struct arena scratch = { 0 };
    bool explained = explain_simulated(queueing, &scratch);

    arena_release(&scratch);
    return explained;
}

/* Where the simulation cannot see the topology or finds room in it, Kueue's words are passed on. */
static bool rule_topology(const struct queue_diagnosis *queueing)
{
    const json_t *doc = queueing->workload->doc;
    const char *message = doc_text(condition_named(doc, "QuotaReserved"), "message");

    if (message_match(REPORTER_KUEUE, message)->cause != CAUSE_QUEUE_TOPOLOGY)
        return false;
    finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_QUEUE_TOPOLOGY, queueing->object->id,
                "%s cannot be placed by Kueue's topology-aware scheduling: %s", queueing->subject,
                message);
    doc_each(set, doc_at(doc, "spec.podSets")) {
        const char *required = doc_text(set, "topologyRequest.required");
        const char *level = text_or(required, doc_text(set, "topologyRequest.preferred"));

        if (*level)
            finding_evidence(queueing->findings, "Pod set %s %s the topology level %s",
                             doc_text(set, "name"), *required ? "requires" : "prefers", level);
    }
    finding_remedy(queueing->findings,
                   "Check that the flavor's nodes have a label for every level of its Topology, "
                   "and that one domain has room for the pods");
    return true;
}

/* Where the simulation cannot see or finds room, Kueue's own words are all that we have. */
static bool rule_recorded(const struct queue_diagnosis *queueing)
{
    const char *message =
        doc_text(condition_named(queueing->workload->doc, "QuotaReserved"), "message");
    struct error why;
    bool seen = cluster_require(queueing->diagnoser->cluster, KINDS_QUOTA, &why);

    if (!*message && seen)
        return false;
    finding_add(queueing->findings, SEVERITY_ERROR, message_match(REPORTER_KUEUE, message)->cause,
                queueing->object->id, "%s waits in LocalQueue %s: %s", queueing->subject,
                doc_text(queueing->workload->doc, "spec.queueName"),
                text_or(message, "Kueue has not checked it yet, which is normal behind the first "
                                 "workload of a StrictFIFO queue"));
    cite_forecast(queueing);
    if (!seen)
        finding_evidence(queueing->findings, "The queues could not be simulated: %s", why.message);
    finding_remedy(queueing->findings,
                   seen ? "Look at the queue with `queue show`; if this lasts, read Kueue's log"
                        : "Ask for less, or ask an administrator to look at the queue");
    return true;
}

static bool rule_unnoticed(const struct queue_diagnosis *queueing)
{
    if (!is_overdue(queueing, queueing->workload))
        return false;
    finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, queueing->object->id,
                "%s could be admitted now, but Kueue has not acted on it", queueing->subject);
    cite_controller(queueing);
    finding_remedy(queueing->findings, "Check that Kueue's controller runs, and read its log");
    return true;
}

/* Under an admission check the job may be running on another cluster, and stay suspended here. */
static void examine_admitted(const struct queue_diagnosis *queueing)
{
    const struct object *job = queueing->object;
    const json_t *doc = queueing->workload->doc;
    timestamp_ms since =
        timestamp_parse(doc_text(condition_named(doc, "Admitted"), "lastTransitionTime"));

    if (!workload_kind_get(job->id.kind)->kueue_suspends || !workload_is_paused(job->doc) ||
        condition_holding(doc, "Evicted") || !doc_is_empty(doc_at(doc, "status.admissionChecks")) ||
        !since || queueing->diagnoser->now - since < GRACE_MS)
        return;
    finding_add(queueing->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, job->id,
                "%s is admitted, but Kueue has not unsuspended it", queueing->subject);
    cite_controller(queueing);
    finding_remedy(queueing->findings, "Check that Kueue's controller runs, and read its log");
}

static void examine(const struct queue_diagnosis *queueing)
{
    static bool (*const rules[])(const struct queue_diagnosis *) = {
        rule_checks,   rule_too_slow, rule_deactivated, rule_simulated,
        rule_topology, rule_recorded, rule_unnoticed
    };
    enum workload_state state = as_workload(queueing->workload)->state;

    if (state == WORKLOAD_ADMITTED)
        examine_admitted(queueing);
    if (state == WORKLOAD_ADMITTED || state == WORKLOAD_FINISHED)
        return;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i](queueing))
            return;
}

static void examine_unlabelled(const struct queue_diagnosis *queueing)
{
    const struct object *job = queueing->object;
    const struct cluster *cluster = queueing->diagnoser->cluster;
    bool is_job = workload_kind_get(job->id.kind)->kueue_suspends;

    if (!project_refuses_unlabelled(cluster, job->id.namespace, job->id.kind))
        return;
    finding_add(queueing->findings,
                is_job && !object_is(job, KIND_JOB) && workload_is_paused(job->doc)
                    ? SEVERITY_ERROR
                    : SEVERITY_WARNING,
                CAUSE_QUEUE_NO_DEFAULT, job->id,
                "%s lacks the label kueue.x-k8s.io/queue-name, without which the managed project "
                "%s refuses it",
                queueing->subject, job->id.namespace);
    finding_remedy(queueing->findings, "Add that label");
    if (is_job)
        advise_local_queue(cluster, job->id.namespace, "default", queueing->findings);
}

void explain_ignored(const char *reason, bool suspended, struct target target, const char *subject,
                     struct findings *findings)
{
    finding_add(findings, suspended ? SEVERITY_ERROR : SEVERITY_WARNING, CAUSE_QUEUE_BYPASSED,
                target, "%s %s, since Red Hat's Kueue ignores it: %s", subject,
                suspended ? "stays suspended" : "is not held to its queue's quota", reason);
    finding_remedy(findings, "Have an administrator change that%s",
                   suspended ? ", or remove the queue label and unsuspend it" : "");
}

static void examine_without_workload(const struct queue_diagnosis *queueing)
{
    const struct object *job = queueing->object;
    const struct cluster *cluster = queueing->diagnoser->cluster;
    bool paused = workload_is_paused(job->doc);
    bool suspends = workload_kind_get(job->id.kind)->kueue_suspends;
    const char *ignored =
        kueue_ignores(queueing->findings->arena, cluster, job->id.namespace, job->id.kind);
    struct admission_result result;

    if (ignored && (suspends || !paused))
        explain_ignored(ignored, paused, job->id, queueing->subject, queueing->findings);
    if (ignored || !suspends || doc_at(job->doc, "spec.clusterSelector") ||
        cluster->stores[KIND_WORKLOAD].coverage == COVERAGE_UNREADABLE ||
        cluster->stores[KIND_WORKLOAD].coverage == COVERAGE_UNLOADED)
        return;
    result = kueue_try(diagnoser_kueue(queueing->diagnoser),
                       workload_info_for(queueing->findings->arena, cluster, job->doc, NULL));
    if (result.inadmissible == INADMISSIBLE_INVALID ||
        (paused && result.inadmissible == INADMISSIBLE_NO_LOCAL_QUEUE &&
         cluster->stores[KIND_LOCAL_QUEUE].coverage == COVERAGE_COMPLETE)) {
        explain_inadmissible(diagnoser_kueue(queueing->diagnoser), &result, job->id,
                             queueing->subject, queueing->findings);
    } else if (is_overdue(queueing, job)) {
        finding_add(queueing->findings, paused ? SEVERITY_ERROR : SEVERITY_WARNING,
                    CAUSE_OPERATOR_DOWN, job->id,
                    "%s names the queue %s, but Kueue has made no Workload for it",
                    queueing->subject, result.info->queue);
        cite_controller(queueing);
        if (!cluster_serves(cluster, KIND_WORKLOAD))
            finding_remedy(queueing->findings,
                           "Install Kueue, or remove the label and unsuspend the job");
        else
            finding_remedy(queueing->findings,
                           "Restart Kueue's pod: it ignores kinds that were installed after it "
                           "started, and logs \"No matching API in the server for job framework\"");
        if (cluster->stores[KIND_KUEUE_OPERATOR].cause == ERROR_FORBIDDEN)
            finding_evidence(queueing->findings,
                             "Red Hat's Kueue is installed, and its settings could not be read: it "
                             "ignores projects without the label kueue.openshift.io/managed=true, "
                             "and kinds that it does not list");
    }
}

bool is_queued_by_itself(const struct object *object)
{
    const struct owner *owner = &object->owner;

    if (!*doc_text(object->doc, QUEUE_LABEL))
        return false;
    /* Kueue leaves a job to its owner only if it manages that owner. */
    return !*owner->kind ||
           (workload_kind_get(object->id.kind)->kueue_suspends &&
            !workload_kind_get(kind_named(owner->api_version, owner->kind))->kueue_suspends);
}

void examine_queueing(struct diagnoser *diagnoser, const struct object *object,
                      struct findings *findings)
{
    struct queue_diagnosis queueing = { diagnoser, object, object,
                                        target_text(findings->arena, object->id), findings };

    if (!object_is(object, KIND_WORKLOAD))
        queueing.workload = workload_below(diagnoser->owners, object);
    if (queueing.workload)
        examine(&queueing);
    else if (!object->doc || workload_has_ended(object->doc))
        return;
    else if (is_queued_by_itself(object))
        examine_without_workload(&queueing);
    else if (!*object->owner.kind)
        examine_unlabelled(&queueing);
}
