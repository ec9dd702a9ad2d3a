/* What evictions, and a node's new taints or cordon, do at once: to the pods on it, to waiting pods
 * and to profiles. */
#include "core/base/numbers.h"
#include "core/change/impact/rules.h"
#include "core/diagnose/eviction.h"
#include "core/diagnose/whatif.h"
#include "core/sim/scheduler/reach.h"

enum { MOST_MOVES_SHOWN = 12 };

/* Those that the node's taints evict now, and did not before or did later. */
static void add_evicted(struct arena *arena, const struct node *old, const struct sim_node *host,
                        pod_list *evicted)
{
    vec_each(entry, &host->pods) {
        const struct pod *pod = *entry;
        int64_t was = eviction_delay(old, pod), is = eviction_delay(host->node, pod);

        if (!pod->object.terminating && !streq(pod->object.owner.kind, "Node") && is >= 0 &&
            (was < 0 || is < was))
            vec_push(arena, evicted, pod);
    }
}

/* Those that could come back to the node after a restart, and now cannot. */
static void add_shut_out(struct arena *arena, const struct node *old, const struct sim_node *host,
                         pod_list *pods)
{
    vec_each(entry, &host->pods) {
        const struct pod *pod = *entry;

        if (*pod->object.owner.kind && !pod_is_daemon_or_static(pod) && !pod->object.terminating &&
            eviction_delay(host->node, pod) < 0 && node_admits_pod(old, pod) &&
            pod_selects_node(pod, old) &&
            !(node_admits_pod(host->node, pod) && pod_selects_node(pod, host->node)))
            vec_push(arena, pods, pod);
    }
}

/* The comparison tells of those that no other node suits; these find the other nodes full. */
static void report_full_nodes(struct impact *impact, struct sim *sim, const pod_list *shut_out)
{
    struct sim_mark mark = sim_mark(sim);
    string_list names = { 0 };
    move_list moves = { 0 };
    size_t hint = 0;

    vec_each(pod, shut_out) {
        sim_evict(sim, *pod);
        vec_push(impact->arena, &moves, ((struct move){ *pod }));
    }
    sim_schedule(impact->arena, sim, &moves, NULL);
    sim_rollback(sim, mark);
    vec_each(move, &moves)
        if (!move->to && sim_idle_room(sim, move->pod, 1, &hint).in_service > 0)
            vec_push(impact->arena, &names, target_path(impact->arena, move->pod->object.id));
    if (names.count > 0)
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_UNPLACEABLE, impact->subject,
                    "%s would keep running, but the other nodes are too full for a restart now",
                    strings_phrase(impact->arena, &names, 3));
}

static void report_eviction(struct impact *impact, const struct sim *sim, const struct pod *pod,
                            const char *outcome)
{
    int64_t delay = eviction_delay(sim_find_node(sim, pod->node_name)->node, pod);

    finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, pod->object.id,
                "%s is evicted from %s %s, and %s", target_text(impact->arena, pod->object.id),
                pod->node_name,
                delay ? arena_printf(impact->arena, "after %lld seconds", (long long)delay)
                      : "at once",
                outcome);
}

/* `requested` holds the paths of the pods that steps evict, as opposed to taints. */
static void report_moves(struct impact *impact, const struct sim *sim, const move_list *moves,
                         const struct string_set *requested)
{
    struct arena *arena = impact->arena;
    string_list moved = { 0 };

    vec_each(move, moves) {
        bool returns = move->to && streq(node_name(move->to->node), move->pod->node_name);
        bool is_requested = set_has(requested, target_path(arena, move->pod->object.id));

        sim_note_limits(arena, impact->after, move->pod, impact->not_modelled);
        if (is_requested && move->to)
            vec_push(
                arena, &moved,
                arena_printf(arena, "%s %s", target_path(arena, move->pod->object.id),
                             returns ? arena_printf(arena, "comes back to %s", move->pod->node_name)
                                     : move_text(arena, move)));
        if (!move->preemptor && !is_requested)
            report_eviction(impact, sim, move->pod,
                            returns ? "its replacement starts there too, and is evicted again"
                                    : move_text(arena, move));
        if (!move->to)
            set_add(arena, &impact->reported,
                    target_key(arena, top_owner(impact->after, &move->pod->object)->id));
    }
    if (moved.count > 0)
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, impact->subject,
                    "%zu pod%s would be replaced", moved.count, plural(moved.count));
    for (size_t i = 0; i < moved.count && i < MOST_MOVES_SHOWN; i++)
        finding_evidence(impact->findings, "%s", moved.items[i]);
    if (moved.count > MOST_MOVES_SHOWN)
        finding_evidence(impact->findings, "and %zu more", moved.count - MOST_MOVES_SHOWN);
}

/* A taint does not ask a budget, so it breaks what a drain would wait for. */
static void report_budgets(struct impact *impact, const overdrawn_list *overdrawn)
{
    vec_each(entry, overdrawn) {
        const struct budget *budget = &entry->budget;

        if (budget->taken <= budget->allowed)
            continue;
        finding_add(impact->findings, SEVERITY_ERROR, CAUSE_DISRUPTION_BUDGET, budget->object->id,
                    "%s allows %lld disruption%s, and the taints evict %lld of its pods regardless",
                    target_text(impact->arena, budget->object->id), (long long)budget->allowed,
                    plural((size_t)budget->allowed), (long long)budget->taken);
        finding_remedy(impact->findings, "Drain the nodes first: a drain respects the budget");
    }
}

static void report_profiles(struct impact *impact, const struct sim *before_sim,
                            const struct sim *after_sim)
{
    profile_list profiles = cluster_profiles(impact->arena, impact->after);

    vec_each(profile, &profiles) {
        struct arena scratch = { 0 };
        struct reach before = profile_reach(&scratch, impact->before, profile);
        struct reach after = profile_reach(&scratch, impact->after, profile);

        if (profile->enabled && !*profile->queue && !impact_step(impact, profile->object->id) &&
            !streq(strings_join(&scratch, &before.eligible, " "),
                   strings_join(&scratch, &after.eligible, " ")))
            impact_report_capacity(impact, before_sim, after_sim, profile, profile);
        arena_release(&scratch);
    }
}

static void report_starts(struct impact *impact, const move_list *before, const move_list *after)
{
    struct arena *arena = impact->arena;
    string_list starts = { 0 }, stays = { 0 };
    struct string_set start_anyway = { 0 };

    vec_each(move, before)
        if (move->to)
            set_add(arena, &start_anyway, target_path(arena, move->pod->object.id));
    vec_each(move, after) {
        const char *name = target_path(arena, move->pod->object.id);

        if (move->doubt)
            strings_add_once(arena, impact->not_modelled, move->doubt);
        else if (move->to && !set_has(&start_anyway, name))
            vec_push(arena, &starts,
                     arena_printf(arena, "%s on %s", name, node_name(move->to->node)));
        else if (!move->to && set_has(&start_anyway, name))
            vec_push(arena, &stays, name);
    }
    if (starts.count > 0)
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, impact->subject,
                    "%zu waiting pod%s would start: %s", starts.count, plural(starts.count),
                    strings_phrase(arena, &starts, 5));
    if (stays.count > 0)
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_CAPACITY_CHANGE, impact->subject,
                    "%zu pod%s that could start now would keep waiting: %s", stays.count,
                    plural(stays.count), strings_phrase(arena, &stays, 5));
}

/* Adds the pods that steps evict. Nodes that are cordoned only meanwhile count as closed. */
static struct string_set add_requested(struct impact *impact, struct sim *sim, pod_list *movable)
{
    struct arena *arena = impact->arena;
    struct string_set requested = { 0 };

    vec_each(step, impact->sequence) {
        const struct object *object = cluster_get(impact->after, step->target);

        if (!object)
            continue;
        if (object_is(object, KIND_NODE) && !as_node(object)->cordoned &&
            doc_flag(step->after, "spec.unschedulable", false))
            sim_close_node(sim, sim_find_node(sim, object->id.name));
        if (step->type != &step_evict ||
            !streq(object->uid, doc_text(step->before, "metadata.uid")) || object->terminating)
            continue;
        if (!step->intended)
            finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, object->id,
                        "%s is evicted from %s %s", target_text(arena, object->id),
                        as_pod(object)->node_name,
                        set_has(&impact->reshared, as_pod(object)->node_name)
                            ? "while its GPUs change"
                            : "to make room");
        if (pod_holds_resources(as_pod(object)) &&
            set_add(arena, &requested, target_path(arena, object->id)))
            vec_push(arena, movable, as_pod(object));
    }
    return requested;
}

static void repeat_moves(struct sim *sim, const move_list *moves, move_list *unplaced)
{
    vec_each(move, moves) {
        if (move->to)
            sim_bind(sim, sim_find_node(sim, node_name(move->to->node)), move->pod);
        else if (move->outcome == MOVE_STRANDED)
            vec_push(sim->arena, unplaced, *move);
    }
}

static void adopt_places(struct arena *arena, move_list *moves, const move_list *placed)
{
    MAP(const struct sim_node *) hosts = { 0 };

    vec_each(move, placed)
        *map_put(arena, &hosts, target_path(arena, move->pod->object.id)) = move->to;
    vec_each(move, moves) {
        const struct sim_node *const *host =
            map_get(&hosts, target_path(arena, move->pod->object.id));

        if (move->outcome == MOVE_STRANDED && host && *host) {
            move->to = *host;
            move->outcome = MOVE_PLACED;
        }
    }
}

/* Nodes that are cordoned while their GPUs change open again, to whatever is waiting by then. */
static struct sim *reopen_nodes(struct impact *impact, struct eviction_result *course)
{
    struct sim *sim = sim_new(impact->arena, impact->after);
    move_list unplaced = { 0 };

    vec_each(move, &course->moves)
        sim_evict(sim, move->pod);
    repeat_moves(sim, &course->moves, &unplaced);
    repeat_moves(sim, &course->waiting, &unplaced);
    sim_schedule(impact->arena, sim, &unplaced, NULL);
    adopt_places(impact->arena, &course->moves, &unplaced);
    adopt_places(impact->arena, &course->waiting, &unplaced);
    vec_each(alternative, &course->alternatives)
        reopen_nodes(impact, alternative);
    return sim;
}

static pod_list pods_without(struct arena *arena, const pod_list *pods,
                             const struct string_set *paths)
{
    pod_list rest = { 0 };

    vec_each(pod, pods)
        if (!set_has(paths, target_path(arena, (*pod)->object.id)))
            vec_push(arena, &rest, *pod);
    return rest;
}

static bool has_evictions(const step_list *steps)
{
    vec_each(step, steps)
        if (step->type == &step_evict)
            return true;
    return false;
}

/* Whoever lifts a cordon may not be the one who set it. */
static void report_lifted_cordons(struct impact *impact)
{
    vec_each(step, &impact->plan->steps) {
        const struct object *object = cluster_get(impact->before, step->target);
        const struct node *old = object && object_is(object, KIND_NODE) ? as_node(object) : NULL;

        if (old && old->cordoned && *old->cordon.reason && step->after &&
            !doc_flag(step->after, "spec.unschedulable", false))
            finding_add(impact->findings, SEVERITY_WARNING, CAUSE_NODE_CORDONED, old->object.id,
                        "Node %s was cordoned %s", node_name(old),
                        attribution_text(impact->arena, &old->cordon));
    }
}

void assess_node_steps(struct impact *impact)
{
    struct arena *arena = impact->arena;
    bool changes_nodes = impact->changed & KIND_BIT(KIND_NODE);
    struct eviction_result result;
    struct string_set preemptors, requested;
    overdrawn_list overdrawn;
    move_list anyway;
    pod_list evicted = { 0 }, movable = { 0 }, shut_out = { 0 };
    struct sim *before, *after;

    report_lifted_cordons(impact);
    if (!(changes_nodes || impact->stops || has_evictions(impact->sequence)) ||
        !impact_can_simulate(impact))
        return;
    before = sim_new(arena, impact->before);
    after = sim_new(arena, impact->after);
    requested = add_requested(impact, after, &movable);
    vec_each(step, &impact->plan->steps) {
        const struct object *old = cluster_get(impact->before, step->target);

        if (!old || !object_is(old, KIND_NODE) || !step->after)
            continue;
        add_evicted(arena, as_node(old), sim_find_node(after, old->id.name), &evicted);
        if (as_node(cluster_get(impact->after, old->id)) ==
            sim_find_node(after, old->id.name)->node)
            add_shut_out(arena, as_node(old), sim_find_node(after, old->id.name), &shut_out);
    }
    evicted = pods_without(arena, &evicted, &requested);
    shut_out = pods_without(arena, &shut_out, &requested);
    vec_each(pod, &evicted) {
        if (pod_is_daemon_or_static(*pod))
            report_eviction(impact, after, *pod, "its DaemonSet cannot bring it back");
        else
            vec_push(arena, &movable, *pod);
    }

    preemptors = waiting_preemptors(arena, before);
    anyway = sim_settle(arena, before);
    result = simulate_evictions(arena, after, &movable, &preemptors);
    note_preemptors(arena, &result, &preemptors, impact->not_modelled);
    if (result.moves.count > 0)
        impact_requires(impact, KINDS_PLACEMENT | KINDS_REACTION);
    /* A budget needs its replacements while the nodes are still closed. */
    overdrawn = overdrawn_budgets(arena, impact->after, &result.moves);
    if (impact->reshared.keys.count > 0)
        after = reopen_nodes(impact, &result);
    report_moves(impact, after, &result.moves, &requested);
    explain_evictions(after, &result, impact->findings);
    if (requested.keys.count > 0)
        explain_budgets(overdrawn, impact->findings);
    else
        report_budgets(impact, &overdrawn);
    if (changes_nodes) {
        impact_requires(impact, KINDS_PROFILE);
        report_profiles(impact, before, after);
    }
    report_full_nodes(impact, after, &shut_out);
    report_starts(impact, &anyway, &result.waiting);
}
