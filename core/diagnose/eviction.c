#include "core/diagnose/eviction.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"

#define BY_CHANCE                                                                                  \
    "That depends on the order of the replacements, and on how the scheduler breaks ties"

const char *move_text(struct arena *arena, const struct move *move)
{
    if (move->outcome == MOVE_PLACED)
        return arena_printf(arena, "%s %s", move->doubt ? "may move to" : "moves to",
                            node_name(move->to->node));
    if (move->outcome == MOVE_STRANDED)
        return "is left without a node";
    return *move->pod->object.owner.kind ? "is not replaced: its Job fails"
                                         : "is lost permanently: it has no controller";
}

void explain_unread(const struct cluster *cluster, kind_set kinds, enum severity severity,
                    struct target target, const char *what, struct findings *findings)
{
    string_list names = { 0 }, reasons = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        struct error why;

        if (!(kinds & KIND_BIT(id)) || cluster_require(cluster, KIND_BIT(id), &why))
            continue;
        strings_add_once(findings->arena, &names, kind_get(id)->plural);
        strings_add_once(findings->arena, &reasons, arena_strdup(findings->arena, why.message));
    }
    finding_add(findings, severity, CAUSE_NOT_SIMULATED, target,
                "%s could not be simulated in full: the %s are unknown", what,
                strings_phrase(findings->arena, &names, KIND_COUNT));
    for (size_t i = 0; i < reasons.count && i < MOST_EVIDENCE; i++)
        finding_evidence(findings, "%s", reasons.items[i]);
    finding_remedy(findings, cluster->recorded
                                 ? "Add them to the files"
                                 : "Try again, or ask for permission to list them in all projects");
}

void explain_stranded(struct diagnoser *diagnoser, const struct pod *pod, enum severity severity,
                      const char *summary, struct findings *findings)
{
    const struct sim_node *old = sim_find_node(diagnoser->sim, pod->node_name);
    const struct finding *obstacle = old ? node_obstacle(diagnoser, old->node) : NULL;
    struct findings why = { .arena = findings->arena };

    diagnoser_explain_unplaced(
        diagnoser, &(struct pending_pod){ pod, pod->object.id, "It", .brief = true }, &why);
    finding_add(findings, severity, CAUSE_UNPLACEABLE, pod->object.id, "%s %s",
                target_text(findings->arena, pod->object.id), summary);
    vec_each(finding, &why.list) {
        bool about_old = (finding->cause == CAUSE_NODE_CORDONED && (!old || old->node->cordoned)) ||
                         (obstacle && finding->cause == obstacle->cause);

        /* That it would fit on the node that it must leave is no news. */
        if (!about_old || why.list.count == 1)
            finding_evidence(findings, "%s", finding->summary);
    }
}

static void explain_loss(const struct evicted_work *work, struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct target target = work->workload->id;
    const struct pod *first = work->pods.items[0];
    const char *title = target_text(arena, target);
    const char *pods = work->pods.count == 1
                           ? arena_printf(arena, "its pod %s", first->object.id.name)
                           : arena_printf(arena, "%zu of its pods", work->pods.count);

    if (work->workload == &first->object && *first->object.owner.kind)
        title = arena_printf(arena, "%s %s/%s", first->object.owner.kind, target.namespace,
                             first->object.owner.name);
    switch (work->loss) {
    case LOSS_NONE:
        break;
    case LOSS_UNKNOWN:
        finding_add(findings, SEVERITY_WARNING, CAUSE_NOT_SIMULATED, target,
                    "%s would lose %s, and gpuadm does not know what a %s does then", title, pods,
                    work->detail);
        break;
    case LOSS_EMPTY_DIR:
        finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_FAIL, target,
                    "%s would lose %s, and with that the data in the emptyDir %s", title, pods,
                    work->detail);
        finding_remedy(findings, "Save the data first, or allow this if it is only a cache");
        break;
    case LOSS_DISTRIBUTED:
        finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_FAIL, target,
                    "%s would lose %s, and a %s fails or starts over without it", title, pods,
                    work->detail);
        finding_remedy(findings, "Wait until it has finished, or until it has saved a checkpoint");
        break;
    case LOSS_NO_CONTROLLER:
        finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_FAIL, target,
                    "%s has no controller, so it would be lost permanently", title);
        finding_remedy(findings,
                       "Wait until it has finished, or ask its owner to start it elsewhere");
        break;
    case LOSS_BACKOFF_LIMIT:
        finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_FAIL, target,
                    "%s would fail permanently: losing %s makes %lld failure%s, and its "
                    "backoffLimit is %lld",
                    title, pods, (long long)work->failures, plural((size_t)work->failures),
                    (long long)work->backoff_limit);
        finding_remedy(findings,
                       "Wait until it has finished, or raise its spec.backoffLimit first");
        break;
    case LOSS_FAILURE_POLICY:
        finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_FAIL, target,
                    "%s would fail permanently: its podFailurePolicy says so for losing %s", title,
                    pods);
        finding_remedy(findings, "Wait until it has finished");
        break;
    }
}

/* Without a diagnoser, the course is one that the simulation is not in. */
static void explain_course(struct diagnoser *diagnoser, const struct eviction_result *result,
                           struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *would = diagnoser && result->alternatives.count == 0 ? "would" : "may";
    const char *stranded = arena_printf(arena, "%s be left without a node", would);

    vec_each(work, &result->reaction.work)
        explain_loss(work, findings);
    vec_each(move, &result->moves) {
        const struct pod *pod = move->pod;

        if (move->preemptor)
            finding_add(findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, pod->object.id,
                        "%s %s be preempted by %s, and %s", target_text(arena, pod->object.id),
                        would, target_path(arena, move->preemptor->object.id),
                        move_text(arena, move));
        if (move->doubt)
            finding_add(findings, SEVERITY_ERROR, CAUSE_NOT_SIMULATED, pod->object.id,
                        "%s may or may not get devices again, since this is not modelled: %s",
                        target_text(arena, pod->object.id), move->doubt);
        if (move->outcome == MOVE_STRANDED && diagnoser)
            explain_stranded(diagnoser, pod, SEVERITY_ERROR, stranded, findings);
        else if (move->outcome == MOVE_STRANDED)
            finding_add(findings, SEVERITY_ERROR, CAUSE_UNPLACEABLE, pod->object.id, "%s %s",
                        target_text(arena, pod->object.id), stranded);
    }
}

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    return arena_printf(arena, "%d %s", (int)finding->cause, target_text(arena, finding->target));
}

void explain_evictions(struct sim *sim, const struct eviction_result *result,
                       struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct diagnoser *diagnoser = diagnoser_new(arena, sim->cluster);
    struct findings others = { .arena = arena };
    struct string_set said = { 0 };
    size_t first = findings->list.count;

    diagnoser->sim = sim;
    explain_course(diagnoser, result, findings);
    for (size_t i = first; i < findings->list.count; i++)
        set_add(arena, &said, finding_key(arena, &findings->list.items[i]));
    vec_each(alternative, &result->alternatives)
        explain_course(NULL, alternative, &others);
    vec_each(finding, &others.list) {
        if (!set_add(arena, &said, finding_key(arena, finding)))
            continue;
        vec_push(arena, &findings->list, *finding);
        finding_evidence(findings, BY_CHANCE);
    }
}
