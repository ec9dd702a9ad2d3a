#include "core/doctor/patient.h"

#include "core/doctor/queue_health.h"
#include "core/model/family.h"

/* A survey is repeated as the cluster changes; past this many it goes by the scheduler's words. */
enum { MOST_SURVEY_SIMULATIONS = 100 };

struct doctor *doctor_new(struct arena *arena, const struct cluster *cluster)
{
    struct doctor *doctor = arena_new(arena, struct doctor);

    *doctor = (struct doctor){ arena, cluster, cluster_now(cluster) };
    return doctor;
}

const struct sim *doctor_sim(struct doctor *doctor)
{
    if (!cluster_knows(doctor->cluster, KIND_BIT(KIND_NODE)) ||
        (doctor->surveying && doctor->simulations++ >= MOST_SURVEY_SIMULATIONS))
        return NULL;
    return doctor->sim = doctor->sim ? doctor->sim : sim_new(doctor->arena, doctor->cluster);
}

static int compare_subject(const struct event *event, const char *namespace, const char *name)
{
    int order = strcmp(event->object.id.namespace, namespace);

    return order ? order : strcmp(event->about.name, name);
}

static int by_subject(const void *left, const void *right)
{
    const struct event *const *a = left, *const *b = right;

    return compare_subject(*a, (*b)->object.id.namespace, (*b)->about.name);
}

event_list doctor_events(struct doctor *doctor, const struct object *object)
{
    event_list *all = &doctor->events, found = { 0 };
    size_t low = 0, high = cluster_count(doctor->cluster, KIND_EVENT);

    if (all->count < high) {
        cluster_each(event, doctor->cluster, KIND_EVENT)
            vec_push(doctor->arena, all, as_event(event));
        vec_sort(all, by_subject);
    }
    for (size_t middle; low < high;) {
        middle = low + (high - low) / 2;
        if (compare_subject(all->items[middle], object->id.namespace, object->id.name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < all->count &&
           compare_subject(all->items[low], object->id.namespace, object->id.name) == 0;
         low++) {
        const struct owner *about = &all->items[low]->about;

        /* A StatefulSet's pod has the name of the one before it, whose events linger. */
        if (streq(about->kind, object->id.kind->name) &&
            (!*about->uid || !*object->uid || streq(about->uid, object->uid)))
            vec_push(doctor->arena, &found, all->items[low]);
    }
    events_sort(&found);
    return found;
}

const struct event *latest_event(struct doctor *doctor, const struct object *object,
                                 const char *reason, const char *text)
{
    event_list events = doctor_events(doctor, object);

    for (size_t i = events.count; i-- > 0;)
        if ((!*reason || streq(events.items[i]->reason, reason)) &&
            strstr(events.items[i]->message, text))
            return events.items[i];
    return NULL;
}

static int by_root(const void *left, const void *right)
{
    const struct kinship *a = left, *b = right;

    if (a->root != b->root)
        return (uintptr_t)a->root < (uintptr_t)b->root ? -1 : 1;
    return strcmp(a->pod->object.id.name, b->pod->object.id.name);
}

/* family_pods for a root, without a pass over its namespace for each. */
static pod_list pods_of_root(struct doctor *doctor, const struct object *root)
{
    size_t low = 0, high = cluster_count(doctor->cluster, KIND_POD);
    pod_list pods = { 0 };

    if (doctor->families.count < high) {
        cluster_each(object, doctor->cluster, KIND_POD)
            *vec_add(doctor->arena, &doctor->families) =
                (struct kinship){ family_root(doctor->cluster, object), as_pod(object) };
        vec_sort(&doctor->families, by_root);
    }
    for (size_t middle; low < high;) {
        middle = low + (high - low) / 2;
        if ((uintptr_t)doctor->families.items[middle].root < (uintptr_t)root)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < doctor->families.count && doctor->families.items[low].root == root; low++)
        vec_push(doctor->arena, &pods, doctor->families.items[low].pod);
    return pods;
}

struct applicant applicant_of(struct patient *patient, const struct pod *pod, struct target target,
                              const char *subject)
{
    const char *name = text_or(pod->profile, linked_profile_name(patient->root->doc));
    profile_list profiles =
        *name ? cluster_profiles(patient->arena, patient->cluster) : (profile_list){ 0 };
    struct applicant applicant = { pod, target, subject, .brief = patient->doctor->surveying };

    vec_each(profile, &profiles)
        if (streq(profile->object->id.name, name) &&
            (!applicant.profile || streq(profile->object->id.namespace, target.namespace)))
            applicant.profile = profile;
    return applicant;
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
    struct doctor *doctor = patient->doctor;

    if (!doctor->kueue)
        doctor->kueue = kueue_new(doctor->arena, doctor->cluster);
    examine_workload(doctor->kueue, patient->root, patient->findings);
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
    struct patient patient = { doctor,
                               findings->arena,
                               doctor->cluster,
                               object,
                               family_root(doctor->cluster, object),
                               target_text(findings->arena, object->id),
                               .findings = findings };
    size_t first = findings->list.count;

    /* A Workload stands beside the pods of its job, not above them. */
    if (object_is(object, KIND_WORKLOAD))
        patient.object = patient.root;
    if (object_is(patient.object, KIND_POD))
        vec_push(doctor->arena, &patient.pods, as_pod(patient.object));
    else
        patient.pods = doctor->surveying
                           ? pods_of_root(doctor, patient.object)
                           : family_pods(doctor->arena, doctor->cluster, patient.object);
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].after_errors || !has_error_since(findings, first))
            stages[i].examine(&patient);
}

static bool is_plainly_well(const struct pod *pod)
{
    return pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready &&
                                           pod->trouble->containers.count == 0);
}

static int by_cause(const void *left, const void *right)
{
    const struct ailment *a = left, *b = right;
    int order = (int)b->finding.severity - (int)a->finding.severity;

    order = order ? order : strcmp(cause_name(a->finding.cause), cause_name(b->finding.cause));
    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
}

ailment_list survey_workloads(struct doctor *doctor, const char *namespace)
{
    ailment_list ailments = { 0 };

    doctor->surveying = true;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (!(KINDS_WITH_PODS & KIND_BIT(id)))
            continue;
        cluster_each(object, doctor->cluster, id) {
            struct findings findings = { .arena = doctor->arena };

            if ((namespace && !streq(namespace, object->id.namespace)) ||
                (id == KIND_POD && is_plainly_well(as_pod(object))) ||
                family_parent(doctor->cluster, object))
                continue;
            diagnose_workload(doctor, object, &findings);
            findings_sort(&findings);
            if (findings.list.count > 0 && findings.list.items->severity > SEVERITY_NOTE)
                vec_push(doctor->arena, &ailments,
                         ((struct ailment){ object, findings.list.items[0] }));
        }
    }
    doctor->surveying = false;
    vec_sort(&ailments, by_cause);
    return ailments;
}

static void examine_refusals(struct doctor *doctor, struct target project,
                             struct findings *findings)
{
    enum { RECENT_MS = 10 * 60 * 1000 };
    const struct event *latest = NULL;

    cluster_each(object, doctor->cluster, KIND_EVENT) {
        const struct event *event = as_event(object);

        if (streq(object->id.namespace, project.name) &&
            strstr(event->message, "failed calling webhook") &&
            (doctor->cluster->recorded || doctor->now - event->last < RECENT_MS) &&
            (!latest || event->last > latest->last))
            latest = event;
    }
    if (latest)
        diagnose_refusal(doctor->cluster, project,
                         arena_printf(findings->arena, "New work in %s", project.name),
                         latest->message, findings);
}

static void examine_full_quotas(const struct cluster *cluster, const char *namespace,
                                struct findings *findings)
{
    struct arena *arena = findings->arena;

    cluster_each(quota, cluster, KIND_RESOURCE_QUOTA) {
        resource_list hard, used;

        if (!streq(quota->id.namespace, namespace))
            continue;
        hard = resources_decode(arena, doc_at(quota->doc, "spec.hard"));
        used = resources_decode(arena, doc_at(quota->doc, "status.used"));
        vec_each(limit, &hard) {
            if (resources_get(&used, limit->name) < limit->amount)
                continue;
            finding_add(
                findings, SEVERITY_WARNING, CAUSE_RESOURCE_QUOTA, quota->id,
                "ResourceQuota %s is used up: all %s of %s, so it refuses anything that needs more",
                quota->id.name, amount_round(arena, limit->name, limit->amount), limit->name);
            finding_remedy(findings, "Raise the quota, or stop other work in the project");
        }
    }
}

void diagnose_project(struct doctor *doctor, const char *namespace, struct findings *findings)
{
    struct target project = namespace_target(namespace);
    ailment_list ailments = survey_workloads(doctor, namespace);
    size_t first = findings->list.count;

    examine_webhooks(doctor->cluster, namespace, findings);
    if (findings->list.count == first)
        examine_refusals(doctor, project, findings);
    vec_each(ailment, &ailments)
        vec_push(findings->arena, &findings->list, ailment->finding);
    examine_project_queues(doctor->cluster, namespace, findings);
    examine_controllers(doctor->cluster, project, findings);
    examine_full_quotas(doctor->cluster, namespace, findings);
}

void note_unseen(const struct cluster *cluster, kind_set kinds, struct target target,
                 struct findings *findings)
{
    string_list unseen = { 0 }, partial = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (!cluster_knows(cluster, kinds & KIND_BIT(id)))
            strings_add_once(findings->arena,
                             cluster->shelves[id].coverage == COVERAGE_PARTIAL ? &partial : &unseen,
                             kind_get(id)->plural);
    if (unseen.count + partial.count == 0)
        return;
    finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, target,
                "This answer may be incomplete: %s could not be seen",
                unseen.count ? strings_phrase(findings->arena, &unseen, 6) : "other projects");
    if (partial.count > 0)
        finding_evidence(findings, "Seen only in some projects: %s",
                         strings_phrase(findings->arena, &partial, 6));
}
