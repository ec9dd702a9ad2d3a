/* The diagnosis of one workload, stage by stage. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/queue/queue_health.h"
#include "core/model/owners.h"
#include "core/model/workloads/status.h"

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
    struct findings *findings = diagnosis->findings;

    if (diagnosis->stopped)
        return;
    examine_queueing(diagnosis->diagnoser, diagnosis->root, findings);
    /* Such as the Jobs of a CronJob. */
    vec_each(member, &diagnosis->members)
        if (findings->list.count == diagnosis->first && member->object != diagnosis->root &&
            is_queued_by_itself(member->object))
            examine_queueing(diagnosis->diagnoser, member->object, findings);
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

/* Whether files name an owner that they lack, of a kind that a dump would not hold by default. */
static bool lacks_owner(const struct cluster *cluster, const struct object *object)
{
    const struct owner *owner = &object->owner;
    const struct kind *kind = kind_named(owner->api_version, owner->kind);

    if (!cluster->recorded || !*owner->kind)
        return false;
    /* Nothing above a cluster-wide owner, such as the ClusterPolicy, bears on a diagnosis. */
    return kind ? kind->extra_role && !kind->cluster_wide
                : cluster_namesakes(cluster, KIND_OTHER, "", owner->name).count == 0;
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
