/* The diagnosis of one workload, stage by stage, and the search of all. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/node/node.h"
#include "core/diagnose/queue/queue_health.h"
#include "core/model/owners.h"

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
    examine_queueing(diagnosis->diagnoser, diagnosis->root, diagnosis->findings);
}

static void examine_pause(struct diagnosis *diagnosis)
{
    if (workload_is_paused(diagnosis->root->doc))
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_PAUSED, diagnosis->root->id,
                    "%s is stopped or suspended, so it is not meant to have pods",
                    target_text(diagnosis->arena, diagnosis->root->id));
}

/* The controller's own word, when nothing below it says more. */
static void examine_failure(struct diagnosis *diagnosis)
{
    const json_t *doc = diagnosis->root->doc, *condition = condition_holding(doc, "Failed");
    const char *message =
        condition ? doc_text(condition, "message") : doc_text(doc, "status.message");

    if (!object_is(diagnosis->object, KIND_POD) &&
        (workload_outcome(doc) == OUTCOME_FAILED ||
         streq(doc_text(doc, "status.state"), "failed"))) {
        finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_WORKLOAD_FAILED, diagnosis->root->id,
                    "%s has failed: %s", target_text(diagnosis->arena, diagnosis->root->id),
                    text_or(message, text_or(doc_text(doc, "status.reason"),
                                             "its controller gives no reason")));
        finding_remedy(diagnosis->findings, "Read its logs, and submit it again");
    }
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
        { examine_admission },  { examine_pause },   { examine_creation },
        { examine_pods, true }, { examine_failure },
    };
    struct diagnosis diagnosis = {
        .diagnoser = diagnoser,
        .arena = findings->arena,
        .cluster = diagnoser->cluster,
        .object = object,
        .root = top_owner(diagnoser->cluster, object),
        .title = target_text(findings->arena, object->id),
        .findings = findings,
    };
    size_t first = findings->list.count;

    /* A Workload stands beside the pods of its job, not above them. */
    if (object_is(object, KIND_WORKLOAD))
        diagnosis.object = diagnosis.root;
    if (object_is(diagnosis.object, KIND_POD))
        vec_push(diagnosis.arena, &diagnosis.pods, as_pod(diagnosis.object));
    else
        diagnosis.pods = owned_pods(diagnosis.arena, diagnoser->owners, diagnosis.object);
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (stages[i].after_errors || !has_error_since(findings, first))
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
    else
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
