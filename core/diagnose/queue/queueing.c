/* Why Kueue holds back one Workload or job. */
#include "core/diagnose/queue/queue_health.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/messages.h"
#include "core/model/owners.h"

struct inquiry {
    struct doctor *doctor;
    const struct object *object, *workload;
    const char *subject;
    struct findings *findings;
};

static bool is_overdue(const struct inquiry *inquiry, const struct object *object)
{
    return inquiry->doctor->cluster->recorded ||
           inquiry->doctor->now - object->created > PATIENCE_MS;
}

static void cite_condition(const struct inquiry *inquiry, const char *type)
{
    const char *message = doc_text(condition_named(inquiry->workload->doc, type), "message");

    if (*message)
        finding_evidence(inquiry->findings, "Workload %s: %s", inquiry->workload->id.name, message);
}

static void cite_controller(const struct inquiry *inquiry)
{
    const char *fault =
        doctor_controller_fault(inquiry->doctor, controller_of(kind_get(KIND_WORKLOAD))->name);

    if (fault)
        finding_evidence(inquiry->findings, "%s", fault);
}

static bool rule_checks(const struct inquiry *inquiry)
{
    bool reserved = as_workload(inquiry->workload)->state == WORKLOAD_RESERVED;

    doc_each(check, doc_at(inquiry->workload->doc, "status.admissionChecks")) {
        const char *state = doc_text(check, "state");

        if (streq(state, "Ready") || (!reserved && streq(state, "Pending")))
            continue;
        finding_add(inquiry->findings, SEVERITY_ERROR, CAUSE_QUEUE_ADMISSION_CHECK,
                    inquiry->object->id, "%s %s its admission check %s is %s%s%s", inquiry->subject,
                    reserved ? "has its quota, but" : "is not admitted, since",
                    doc_text(check, "name"), state, *doc_text(check, "message") ? ": " : "",
                    doc_text(check, "message"));
        cite_condition(inquiry, "QuotaReserved");
        finding_remedy(inquiry->findings,
                       "Look at the controller behind that check, and at what it has requested");
        return true;
    }
    return reserved;
}

static bool rule_too_slow(const struct inquiry *inquiry)
{
    const json_t *doc = inquiry->workload->doc;
    const char *reason = doc_text(condition_holding(doc, "Evicted"), "reason");
    bool inactive = as_workload(inquiry->workload)->state == WORKLOAD_INACTIVE;
    const struct event *pull;

    if ((!streq(reason, "PodsReadyTimeout") && !strstr(reason, "RequeuingLimit")) ||
        starts_with(doc_text(condition_named(doc, "QuotaReserved"), "message"), "couldn't assign"))
        return false;
    pull = unfinished_pull_of_job(inquiry->doctor, inquiry->workload->id.namespace,
                                  inquiry->workload->owner.name);
    finding_add(inquiry->findings, pull || inactive ? SEVERITY_ERROR : SEVERITY_WARNING,
                pull ? CAUSE_SLOW_IMAGE_PULL : CAUSE_QUEUE_INACTIVE, inquiry->object->id,
                "%s was %s by Kueue, since its pods were not ready in time%s%s", inquiry->subject,
                inactive ? "deactivated" : "evicted", pull ? "; the last that they did was: " : "",
                pull ? pull->message : "");
    cite_condition(inquiry, "Evicted");
    finding_remedy(inquiry->findings,
                   "%s, or lengthen waitForPodsReady.timeout in Kueue's configuration",
                   pull ? "Use a smaller image or pull it beforehand"
                        : "Mend what keeps its pods from starting");
    return true;
}

static bool rule_deactivated(const struct inquiry *inquiry)
{
    const char *reason = doc_text(condition_holding(inquiry->workload->doc, "Evicted"), "reason");

    if (as_workload(inquiry->workload)->state != WORKLOAD_INACTIVE)
        return false;
    finding_add(
        inquiry->findings, SEVERITY_ERROR,
        strstr(reason, "AdmissionCheck") ? CAUSE_QUEUE_ADMISSION_CHECK : CAUSE_QUEUE_INACTIVE,
        inquiry->object->id, "%s has been deactivated, so Kueue passes it over", inquiry->subject);
    cite_condition(inquiry, "Evicted");
    finding_remedy(inquiry->findings,
                   "Mend the cause, then set the Workload's spec.active to true");
    return true;
}

static bool explain_simulated(const struct inquiry *inquiry, struct arena *scratch)
{
    const struct cluster *cluster = inquiry->doctor->cluster;
    struct ruling ruling =
        kueue_judge(doctor_kueue(inquiry->doctor),
                    ticket_for(scratch, cluster, inquiry->workload->doc, inquiry->workload));
    const char *recorded =
        doc_text(condition_named(inquiry->workload->doc, "QuotaReserved"), "message");
    bool own_project = ruling.hindrance == HINDRANCE_LOCAL_QUEUE_STOPPED ||
                       (ruling.hindrance == HINDRANCE_NO_LOCAL_QUEUE &&
                        cluster->shelves[KIND_LOCAL_QUEUE].coverage == COVERAGE_PARTIAL &&
                        (!*recorded || strstr(recorded, "LocalQueue")));
    /* A dump may leave out queues that Kueue's own message shows to exist. */
    bool contradicted = cluster->recorded && ruling.hindrance < HINDRANCE_TURN &&
                        starts_with(recorded, "couldn't assign") &&
                        (cluster_count(cluster, KIND_CLUSTER_QUEUE) == 0 ||
                         cluster_count(cluster, KIND_LOCAL_QUEUE) == 0);

    if (ruling.hindrance == HINDRANCE_NONE || contradicted ||
        !(own_project || cluster_knows(cluster, KINDS_QUOTA)))
        return false;
    explain_ruling(doctor_kueue(inquiry->doctor), &ruling, inquiry->object->id, inquiry->subject,
                   inquiry->findings);
    cite_condition(inquiry, "QuotaReserved");
    if (condition_holding(inquiry->workload->doc, "Evicted"))
        cite_condition(inquiry, "Evicted");
    return true;
}

/* A ticket holds several copies of the pod, which is too much to keep for each row of a list. */
static bool rule_simulated(const struct inquiry *inquiry)
{
    struct arena scratch = { 0 };
    bool explained = explain_simulated(inquiry, &scratch);

    arena_release(&scratch);
    return explained;
}

/* Where the simulation cannot see or finds room, Kueue's own words are all that we have. */
static bool rule_recorded(const struct inquiry *inquiry)
{
    const char *message =
        doc_text(condition_named(inquiry->workload->doc, "QuotaReserved"), "message");
    struct error why;
    bool seen = cluster_require(inquiry->doctor->cluster, KINDS_QUOTA, &why);

    if (!*message && seen)
        return false;
    finding_add(
        inquiry->findings, SEVERITY_ERROR, message_match(REPORTER_KUEUE, message)->cause,
        inquiry->object->id, "%s waits in LocalQueue %s: %s", inquiry->subject,
        doc_text(inquiry->workload->doc, "spec.queueName"),
        text_or(
            message,
            "Kueue has not looked at it yet, as happens behind the head of a StrictFIFO queue"));
    if (!seen)
        finding_evidence(inquiry->findings, "The queues could not be simulated: %s", why.message);
    finding_remedy(inquiry->findings,
                   seen ? "Look at the queue with `queue show`; if this lasts, read Kueue's log"
                        : "Ask for less, or ask an administrator to look at the queue");
    return true;
}

static bool rule_unnoticed(const struct inquiry *inquiry)
{
    if (!is_overdue(inquiry, inquiry->workload))
        return false;
    finding_add(inquiry->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, inquiry->object->id,
                "%s could be admitted now, but Kueue has not acted on it", inquiry->subject);
    cite_controller(inquiry);
    finding_remedy(inquiry->findings, "Check that Kueue's controller runs, and read its log");
    return true;
}

#define KINDS_SUSPENDED                                                                            \
    (KIND_BIT(KIND_RAY_CLUSTER) | KIND_BIT(KIND_RAY_JOB) | KIND_BIT(KIND_PYTORCH_JOB))

/* Under an admission check the job may be running on another cluster, and stay suspended here. */
static void examine_admitted(const struct inquiry *inquiry)
{
    const struct object *job = inquiry->object;
    const json_t *doc = inquiry->workload->doc;
    moment since = moment_parse(doc_text(condition_named(doc, "Admitted"), "lastTransitionTime"));

    if (!kind_among(job->id.kind, KINDS_SUSPENDED | KIND_BIT(KIND_JOB)) ||
        !workload_is_paused(job->doc) || condition_holding(doc, "Evicted") ||
        !doc_is_empty(doc_at(doc, "status.admissionChecks")) || !since ||
        inquiry->doctor->now - since < PATIENCE_MS)
        return;
    finding_add(inquiry->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, job->id,
                "%s is admitted, but Kueue has not unsuspended it", inquiry->subject);
    cite_controller(inquiry);
    finding_remedy(inquiry->findings, "Check that Kueue's controller runs, and read its log");
}

static void examine(const struct inquiry *inquiry)
{
    static bool (*const rules[])(const struct inquiry *) = { rule_checks,      rule_too_slow,
                                                             rule_deactivated, rule_simulated,
                                                             rule_recorded,    rule_unnoticed };
    enum workload_state state = as_workload(inquiry->workload)->state;

    if (state == WORKLOAD_ADMITTED)
        examine_admitted(inquiry);
    if (state == WORKLOAD_ADMITTED || state == WORKLOAD_FINISHED)
        return;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i](inquiry))
            return;
}

static void examine_unlabelled(const struct inquiry *inquiry)
{
    const struct object *job = inquiry->object;
    const struct cluster *cluster = inquiry->doctor->cluster;

    if (!project_requires_queue(cluster, job->id.namespace) ||
        !kind_among(job->id.kind, KINDS_NEEDING_QUEUE) ||
        cluster_find(cluster, KIND_LOCAL_QUEUE, job->id.namespace, "default"))
        return;
    finding_add(inquiry->findings,
                kind_among(job->id.kind, KINDS_SUSPENDED) && workload_is_paused(job->doc)
                    ? SEVERITY_ERROR
                    : SEVERITY_WARNING,
                CAUSE_QUEUE_NO_DEFAULT, job->id,
                "%s lacks the label kueue.x-k8s.io/queue-name, without which the managed project "
                "%s refuses it",
                inquiry->subject, job->id.namespace);
    finding_remedy(inquiry->findings, "Add that label");
    advise_local_queue(cluster, job->id.namespace, "default", inquiry->findings);
}

static void examine_without_workload(const struct inquiry *inquiry)
{
    const struct object *job = inquiry->object;
    const struct cluster *cluster = inquiry->doctor->cluster;
    bool paused = workload_is_paused(job->doc);
    struct ruling ruling;

    if (!kind_among(job->id.kind, KINDS_SUSPENDED | KIND_BIT(KIND_JOB)) ||
        doc_at(job->doc, "spec.clusterSelector") ||
        cluster->shelves[KIND_WORKLOAD].coverage == COVERAGE_UNREADABLE ||
        cluster->shelves[KIND_WORKLOAD].coverage == COVERAGE_UNLOADED || !is_overdue(inquiry, job))
        return;
    ruling = kueue_judge(doctor_kueue(inquiry->doctor),
                         ticket_for(inquiry->findings->arena, cluster, job->doc, NULL));
    if (ruling.hindrance == HINDRANCE_INVALID ||
        (paused && ruling.hindrance == HINDRANCE_NO_LOCAL_QUEUE &&
         cluster->shelves[KIND_LOCAL_QUEUE].coverage == COVERAGE_COMPLETE)) {
        explain_ruling(doctor_kueue(inquiry->doctor), &ruling, job->id, inquiry->subject,
                       inquiry->findings);
    } else {
        finding_add(inquiry->findings, paused ? SEVERITY_ERROR : SEVERITY_WARNING,
                    CAUSE_OPERATOR_DOWN, job->id,
                    "%s names the queue %s, but Kueue has made no Workload for it",
                    inquiry->subject, ruling.ticket->queue);
        cite_controller(inquiry);
        if (!cluster_serves(cluster, KIND_WORKLOAD))
            finding_remedy(inquiry->findings,
                           "Install Kueue, or remove the label and unsuspend the job");
        else
            finding_remedy(inquiry->findings,
                           "Restart Kueue's pod: it ignores kinds that were installed after it "
                           "started, and logs \"No matching API in the server for job framework\"");
    }
}

void examine_queueing(struct doctor *doctor, const struct object *object, struct findings *findings)
{
    struct inquiry inquiry = { doctor, object, object, target_text(findings->arena, object->id),
                               findings };

    if (!object_is(object, KIND_WORKLOAD))
        inquiry.workload = workload_below(doctor->owners, object);
    if (inquiry.workload)
        examine(&inquiry);
    else if (!object->doc || *object->owner.kind || workload_has_ended(object->doc))
        return;
    else if (*doc_text(object->doc, QUEUE_LABEL))
        examine_without_workload(&inquiry);
    else
        examine_unlabelled(&inquiry);
}
