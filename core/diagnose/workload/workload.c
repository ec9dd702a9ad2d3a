/* The diagnosis of one workload, stage by stage, and the search of all. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/node/node.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/model/attribution.h"
#include "core/model/kueue/queue.h"
#include "core/model/kueue/workload.h"
#include "core/model/owners.h"
#include "core/model/workloads/status.h"
#include "core/sim/controllers/stop.h"

struct pending_pod pending_pod_of(struct diagnosis *diagnosis, const struct pod *pod,
                                  struct target target, const char *subject)
{
    const char *name = text_or(pod->profile, linked_profile_name(diagnosis->root->doc));

    return (struct pending_pod){
        pod, target, subject,
        *name ? diagnoser_profile(diagnosis->diagnoser, target.namespace, name) : NULL,
        diagnosis->diagnoser->brief
    };
}

static void examine_admission(struct diagnosis *diagnosis)
{
    if (!diagnosis->stopped)
        examine_queueing(diagnosis->diagnoser, diagnosis->root, diagnosis->findings);
}

/* The object, or the nearest above it, whose stop switch is set; or NULL. */
static const struct object *paused_owner(const struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;

    /* The jobs that a suspended CronJob has started run on. */
    if (workload_is_paused(diagnosis->root->doc) && !object_is(diagnosis->root, KIND_CRON_JOB))
        return diagnosis->root;
    return workload_is_paused(object->doc) ? object : NULL;
}

/* Under an admission check a job may be running on another cluster, and stay suspended here. */
static bool waits_for_kueue(const struct diagnosis *diagnosis, const struct object *job)
{
    const struct object *workload = workload_below(diagnosis->diagnoser->owners, job);

    if (!workload_kind_get(job->id.kind)->kueue_suspends &&
        !(workload && object_is(job, KIND_OTHER)))
        return false;
    if (!workload)
        return *doc_text(job->doc, QUEUE_LABEL) != '\0';
    if (as_workload(workload)->state == WORKLOAD_ADMITTED)
        return doc_is_empty(doc_at(workload->doc, "status.admissionChecks"));
    return as_workload(workload)->state < WORKLOAD_ADMITTED;
}

/* Every new workbench is stopped so, until OpenShift's notebook controller has prepared it. */
static void examine_lock(struct diagnosis *diagnosis, const struct object *notebook)
{
    const char *name = "odh-notebook-controller",
               *title = target_text(diagnosis->arena, notebook->id);
    const char *fault = diagnoser_controller_fault(diagnosis->diagnoser, name);
    const struct event *warning = latest_warning(diagnosis->diagnoser, notebook);

    if (!fault && (!notebook->created ||
                   diagnosis->diagnoser->now - notebook->created < PROGRESS_DEADLINE_MS)) {
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING, notebook->id,
                    "%s waits for %s to lift its lock", title, name);
        return;
    }
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, notebook->id,
                "%s has never started, because %s has not lifted its lock%s%s", title, name,
                fault ? ": " : "", text_or(fault, ""));
    finding_evidence(diagnosis->findings,
                     "Its annotation kubeflow-resource-stopped is %s, which no user sets",
                     NOTEBOOK_LOCK);
    if (warning)
        finding_evidence(diagnosis->findings, "%s: %s", warning->reason, warning->message);
    finding_remedy(diagnosis->findings,
                   "Read the log of the %s pod: it lifts the lock once it has made the workbench's "
                   "route and service account",
                   name);
}

/* Kueue deactivates Workloads too, so only one that says who did it was stopped on purpose. */
static bool note_deliberate_stop(struct diagnosis *diagnosis)
{
    const struct object *holder = switch_holder(diagnosis->diagnoser->owners, diagnosis->root);
    struct attribution who = attribution_decode(diagnosis->arena, holder ? holder->doc : NULL);

    if (!holder || !who.when || !switch_is_off(holder->doc))
        return false;
    diagnosis->stopped = true;
    finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_PAUSED, diagnosis->root->id,
                "%s was stopped %s", target_text(diagnosis->arena, diagnosis->root->id),
                attribution_text(diagnosis->arena, &who));
    finding_fix(diagnosis->findings, FIX_START,
                lowered(diagnosis->arena, diagnosis->root->id.kind->name),
                target_path(diagnosis->arena, diagnosis->root->id));
    return true;
}

static void examine_pause(struct diagnosis *diagnosis)
{
    const struct object *paused = paused_owner(diagnosis);

    if (note_deliberate_stop(diagnosis) || !paused || workload_has_ended(paused->doc))
        return;
    if (waits_for_kueue(diagnosis, paused)) {
        diagnosis->lack = "is kept suspended by Kueue";
        diagnosis->lack_actor = "Kueue";
        return;
    }
    diagnosis->stopped = true;
    if (streq(doc_text(paused->doc, NOTEBOOK_STOP), NOTEBOOK_LOCK))
        examine_lock(diagnosis, paused);
    else
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_PAUSED, paused->id,
                    "%s is stopped or suspended, so it is not meant to have pods",
                    target_text(diagnosis->arena, paused->id));
}

static bool report_failure(struct diagnosis *diagnosis, const struct object *object)
{
    const json_t *doc = object->doc, *condition = condition_holding(doc, "Failed");
    const char *message = text_or(doc_text(condition, "message"), doc_text(doc, "status.message"));
    const char *title = target_text(diagnosis->arena, object->id);
    const json_t *model = doc_at(doc, "status.modelStatus");

    if (streq(doc_text(model, "transitionStatus"), "BlockedByFailedLoad")) {
        finding_add(
            diagnosis->findings, SEVERITY_ERROR, CAUSE_WORKLOAD_FAILED, object->id,
            "%s has failed to load its model: %s", title,
            text_or(doc_text(model, "lastFailureInfo.message"),
                    text_or(doc_text(model, "lastFailureInfo.reason"), "no reason is given")));
        finding_remedy(diagnosis->findings, "Check the model's path, format and storage "
                                            "connection, and read the model server's log");
        return true;
    }
    if (workload_outcome(doc) != OUTCOME_FAILED && !streq(doc_text(doc, "status.state"), "failed"))
        return false;
    message = text_or(message, text_or(doc_text(doc, "status.reason"),
                                       status_fault_of(diagnosis->arena, doc).text));
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_WORKLOAD_FAILED, object->id,
                "%s has failed: %s", title, text_or(message, "its controller gives no reason"));
    finding_remedy(diagnosis->findings, "Read its logs, and submit it again");
    return true;
}

/* The controller's own word, when nothing below it says more. */
static void examine_failure(struct diagnosis *diagnosis)
{
    if (object_is(diagnosis->object, KIND_POD) || diagnosis->stopped ||
        report_failure(diagnosis, diagnosis->root) || workload_has_ended(diagnosis->root->doc))
        return;
    if (condition_holding(diagnosis->object->doc, "Ready"))
        return;
    vec_each(member, &diagnosis->members)
        if (member->object->doc && report_failure(diagnosis, member->object))
            return;
}

static void examine_deletion(struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;
    string_list finalizers = doc_strings(diagnosis->arena, object->doc, "metadata.finalizers");
    bool late =
        object->overdue && diagnosis->diagnoser->now - object->overdue >= PROGRESS_DEADLINE_MS;

    if (object_is(object, KIND_POD) || !object->terminating)
        return;
    diagnosis->stopped = true;
    finding_add(diagnosis->findings, late ? SEVERITY_WARNING : SEVERITY_NOTE,
                late ? CAUSE_STUCK_TERMINATING : CAUSE_PAUSED, object->id, "%s %s",
                diagnosis->title, late ? "was deleted, but is still there" : "is being deleted");
    if (late && finalizers.count > 0)
        finding_remedy(diagnosis->findings, "See why its finalizers are not removed: %s",
                       strings_phrase(diagnosis->arena, &finalizers, 3));
}

/* Whether files name an owner that they lack, of a kind that a dump would not hold by default. */
static bool lacks_owner(const struct cluster *cluster, const struct object *object)
{
    const struct owner *owner = &object->owner;
    const struct kind *kind = kind_named(owner->api_version, owner->kind);

    return cluster->recorded && *owner->kind &&
           (kind ? kind->extra_role
                 : cluster_namesakes(cluster, KIND_OTHER, "", owner->name).count == 0);
}

/* What the answer does not rest on. */
static void note_gaps(struct diagnosis *diagnosis)
{
    const struct object *root = diagnosis->root;
    struct findings *findings = diagnosis->findings;

    vec_each(member, &diagnosis->members)
        root = member->object->unread ? member->object : root;
    if (root->unread) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, root->id,
                    "%s could not be read, so this answer goes by its events and by what it owns",
                    target_text(diagnosis->arena, root->id));
        finding_evidence(findings, "%s", root->unread);
    } else if (lacks_owner(diagnosis->cluster, root)) {
        finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, root->id,
                    "Its owner %s %s is not in the files, so this answer goes by what that owns",
                    root->owner.kind, root->owner.name);
    }
    if (diagnosis->pods_unseen && diagnosis->cluster->recorded)
        finding_add(findings, SEVERITY_NOTE, CAUSE_NOT_SIMULATED, diagnosis->object->id,
                    "The files hold none of its pods, so this answer goes by its status");
}

/* Whether it is a run that has ended, and that a newer one of the same owner has replaced. */
static bool is_earlier_run(const struct object *object, const struct object *owner,
                           timestamp_ms newest)
{
    return kind_among(owner->id.kind, KIND_BIT(KIND_CRON_JOB) | KIND_BIT(KIND_OTHER)) &&
           object->created < newest && workload_has_ended(object->doc);
}

/* Adds the member at `at` and what is below it, and returns the position after them. */
static size_t add_members(struct diagnosis *diagnosis, const owner_tree *tree, size_t at,
                          bool current)
{
    const struct tree_entry *top = &tree->items[at];
    timestamp_ms newest = 0;

    if (current)
        vec_push(diagnosis->arena, &diagnosis->members, *top);
    for (size_t i = at + 1; i < tree->count && tree->items[i].depth > top->depth; i++)
        if (tree->items[i].depth == top->depth + 1 && !object_is(tree->items[i].object, KIND_POD))
            newest = max_int64(newest, tree->items[i].object->created);
    for (at++; at < tree->count && tree->items[at].depth > top->depth;)
        at = add_members(diagnosis, tree, at,
                         current && !is_earlier_run(tree->items[at].object, top->object, newest));
    return at;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const struct pod *const *)left)->object.id.name,
                  (*(const struct pod *const *)right)->object.id.name);
}

static void find_members(struct diagnosis *diagnosis)
{
    owner_tree tree = owned_tree(diagnosis->arena, diagnosis->diagnoser->owners, diagnosis->object);

    add_members(diagnosis, &tree, 0, true);
    vec_each(member, &diagnosis->members)
        if (object_is(member->object, KIND_POD))
            vec_push(diagnosis->arena, &diagnosis->pods, as_pod(member->object));
    vec_sort(&diagnosis->pods, by_name);
}

static bool has_error_since(const struct findings *findings, size_t first)
{
    for (size_t i = first; i < findings->list.count; i++)
        if (findings->list.items[i].severity == SEVERITY_ERROR)
            return true;
    return false;
}

void diagnose_workload(struct diagnoser *diagnoser, const struct object *object,
                       struct findings *findings)
{
    /* In the order in which work gets under way. */
    static const struct {
        void (*examine)(struct diagnosis *);
        bool after_errors; /* else what it would find is a mere symptom of them */
    } stages[] = {
        { examine_deletion },      { examine_admission },  { examine_pause },
        { examine_creation },      { examine_pods, true }, { examine_failure },
        { examine_release, true }, { examine_readiness },  { cite_unreleased, true },
        { note_gaps, true },
    };
    struct diagnosis diagnosis = {
        .diagnoser = diagnoser,
        .arena = findings->arena,
        .cluster = diagnoser->cluster,
        .object = object,
        .root = top_owner(diagnoser->cluster, object),
        .title = target_text(findings->arena, object->id),
        .findings = findings,
        .first = findings->list.count,
    };

    /* A Workload stands beside the pods of its job, not above them. */
    if (object_is(object, KIND_WORKLOAD))
        diagnosis.object = diagnosis.root;
    find_members(&diagnosis);
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].after_errors || !has_error_since(findings, diagnosis.first))
            stages[i].examine(&diagnosis);
}

static bool is_plainly_well(const struct pod *pod, timestamp_ms now)
{
    if (pod_is_overdue(pod, now))
        return false;
    return pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready &&
                                           pod->trouble->containers.count == 0);
}

static int by_cause(const void *left, const void *right)
{
    const struct stuck_workload *a = left, *b = right;
    int order = (int)b->finding.severity - (int)a->finding.severity;

    if (!order && a->finding.cause != b->finding.cause)
        order = strcmp(cause_name(a->finding.cause), cause_name(b->finding.cause));
    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
}

/* An object of an unknown kind is a workload if it owns one, or if it should and complains. */
static bool is_workload(struct diagnoser *diagnoser, struct arena *arena, const struct object *top)
{
    object_list members;

    if (!object_is(top, KIND_OTHER))
        return true;
    members = owned_objects(arena, diagnoser->owners, top, KINDS_WORKLOAD);
    vec_each(member, &members) {
        const struct object *object = *member;

        if (!object_is(object, KIND_OTHER))
            return true;
        if (*object->id.namespace && describes_pods(object->doc) &&
            (status_fault_of(arena, object->doc).decisive || latest_warning(diagnoser, object)))
            return true;
    }
    return false;
}

static void add_if_stuck(struct stuck_search *search, const struct object *object)
{
    struct diagnoser *diagnoser = search->diagnoser;
    struct arena scratch = { 0 };
    struct findings findings = { .arena = &scratch };

    if (object_is(object, KIND_POD) && is_plainly_well(as_pod(object), diagnoser->now))
        return;
    if (owner_of(diagnoser->cluster, object))
        return;
    diagnoser->brief = true;
    if (object_is(object, KIND_NODE))
        diagnose_node(diagnoser, as_node(object), &findings);
    else if (is_workload(diagnoser, &scratch, object))
        diagnose_workload(diagnoser, object, &findings);
    diagnoser->brief = false;
    findings_sort(&findings);
    if (findings.list.count > 0 && findings.list.items->severity > SEVERITY_NOTE)
        vec_push(diagnoser->arena, &search->found,
                 ((struct stuck_workload){ object,
                                           finding_copy(diagnoser->arena, findings.list.items) }));
    arena_release(&scratch);
}

bool stuck_search_next(struct stuck_search *search)
{
    const struct cluster *cluster = search->diagnoser->cluster;

    for (; search->kind < KIND_COUNT; search->kind++, search->position = 0) {
        struct object_span objects = search->namespace
                                         ? cluster_within(cluster, search->kind, search->namespace)
                                         : cluster_span(cluster, search->kind);

        if (((KINDS_WORKLOAD | KIND_BIT(KIND_NODE)) & KIND_BIT(search->kind)) &&
            search->position < objects.count) {
            add_if_stuck(search, objects.items[search->position++]);
            return true;
        }
    }
    vec_sort(&search->found, by_cause);
    return false;
}
