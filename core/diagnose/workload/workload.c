/* The diagnosis of one workload, stage by stage, and the survey of all. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/queue/queue_health.h"
#include "core/model/owners.h"

struct applicant applicant_of(struct patient *patient, const struct pod *pod, struct target target,
                              const char *subject)
{
    const char *name = text_or(pod->profile, linked_profile_name(patient->root->doc));

    return (struct applicant){ pod, target, subject,
                               *name ? doctor_profile(patient->doctor, target.namespace, name)
                                     : NULL,
                               patient->doctor->surveying };
}

static bool has_failed(const json_t *doc)
{
    return condition_holding(doc, "Failed") ||
           ends_with(doc_text(doc, "status.jobDeploymentStatus"), "Failed");
}

bool workload_has_ended(const json_t *doc)
{
    return has_failed(doc) || condition_holding(doc, "Complete") ||
           condition_holding(doc, "Succeeded") || condition_holding(doc, "Finished") ||
           streq(doc_text(doc, "status.jobDeploymentStatus"), "Complete");
}

static void examine_admission(struct patient *patient)
{
    examine_queueing(patient->doctor, patient->root, patient->findings);
}

static void examine_pause(struct patient *patient)
{
    if (workload_is_paused(patient->root->doc))
        finding_add(patient->findings, SEVERITY_NOTE, CAUSE_PAUSED, patient->root->id,
                    "%s is stopped or suspended, so it is not meant to have pods",
                    target_text(patient->arena, patient->root->id));
}

/* The controller's own word, when nothing below it says more. */
static void examine_failure(struct patient *patient)
{
    const json_t *doc = patient->root->doc, *condition = condition_holding(doc, "Failed");
    const char *message =
        condition ? doc_text(condition, "message") : doc_text(doc, "status.message");

    if (!object_is(patient->object, KIND_POD) &&
        (has_failed(doc) || streq(doc_text(doc, "status.state"), "failed"))) {
        finding_add(patient->findings, SEVERITY_ERROR, CAUSE_WORKLOAD_FAILED, patient->root->id,
                    "%s has failed: %s", target_text(patient->arena, patient->root->id),
                    text_or(message, text_or(doc_text(doc, "status.reason"),
                                             "its controller gives no reason")));
        finding_remedy(patient->findings, "Read its logs, and submit it again");
    }
}

static bool has_error_since(const struct findings *findings, size_t first)
{
    for (size_t i = first; i < findings->list.count; i++)
        if (findings->list.items[i].severity == SEVERITY_ERROR)
            return true;
    return false;
}

void diagnose_workload(struct doctor *doctor, const struct object *object,
                       struct findings *findings)
{
    /* In the order in which work gets under way. */
    static const struct {
        void (*examine)(struct patient *);
        bool after_errors; /* else what it would find is a mere symptom of them */
    } stages[] = {
        { examine_admission },  { examine_pause },   { examine_creation },
        { examine_pods, true }, { examine_failure },
    };
    struct patient patient = {
        .doctor = doctor,
        .arena = findings->arena,
        .cluster = doctor->cluster,
        .object = object,
        .root = top_owner(doctor->cluster, object),
        .title = target_text(findings->arena, object->id),
        .findings = findings,
    };
    size_t first = findings->list.count;

    /* A Workload stands beside the pods of its job, not above them. */
    if (object_is(object, KIND_WORKLOAD))
        patient.object = patient.root;
    if (object_is(patient.object, KIND_POD))
        vec_push(patient.arena, &patient.pods, as_pod(patient.object));
    else
        patient.pods = owned_pods(patient.arena, doctor->owners, patient.object);
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].after_errors || !has_error_since(findings, first))
            stages[i].examine(&patient);
}

static bool is_plainly_well(const struct pod *pod, moment now)
{
    if (pod_outstays(pod, now))
        return false;
    return pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready &&
                                           pod->trouble->containers.count == 0);
}

static int by_cause(const void *left, const void *right)
{
    const struct ailment *a = left, *b = right;
    int order = (int)b->finding.severity - (int)a->finding.severity;

    if (!order && a->finding.cause != b->finding.cause)
        order = strcmp(cause_name(a->finding.cause), cause_name(b->finding.cause));
    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
}

static void add_if_stuck(struct stuck_search *search, const struct object *object)
{
    struct doctor *doctor = search->doctor;
    struct arena scratch = { 0 };
    struct findings findings = { .arena = &scratch };

    if (object_is(object, KIND_POD) && is_plainly_well(as_pod(object), doctor->now))
        return;
    if (owner_of(doctor->cluster, object))
        return;
    doctor->surveying = true;
    diagnose_workload(doctor, object, &findings);
    doctor->surveying = false;
    findings_sort(&findings);
    if (findings.list.count > 0 && findings.list.items->severity > SEVERITY_NOTE)
        vec_push(doctor->arena, &search->found,
                 ((struct ailment){ object, finding_copy(doctor->arena, findings.list.items) }));
    arena_release(&scratch);
}

bool stuck_search_next(struct stuck_search *search)
{
    const struct cluster *cluster = search->doctor->cluster;

    for (; search->kind < KIND_COUNT; search->kind++, search->position = 0) {
        struct object_span objects = search->namespace
                                         ? cluster_within(cluster, search->kind, search->namespace)
                                         : cluster_span(cluster, search->kind);

        if ((KINDS_WITH_PODS & KIND_BIT(search->kind)) && search->position < objects.count) {
            add_if_stuck(search, objects.items[search->position++]);
            return true;
        }
    }
    vec_sort(&search->found, by_cause);
    return false;
}
