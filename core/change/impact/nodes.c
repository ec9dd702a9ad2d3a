/* What a node's new taints or cordon do to the pods on it, to waiting pods and to the profiles. */
#include "core/change/impact/impact.h"

#include "core/diagnose/scheduling/placement.h"
#include "core/sim/scheduler/disruption.h"
#include "core/sim/scheduler/reach.h"

struct change {
    struct plan *plan;
    struct sim *before, *after;
    pod_list evicted;
};

static bool runs_anywhere_idle(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    vec_each(host, &sim->nodes)
        if (sim_filter_idle(arena, host->node, pod).filter == FILTER_PASSED)
            return true;
    return false;
}

static bool has_open_node(struct arena *arena, const struct sim *sim, const struct pod *pod)
{
    vec_each(host, &sim->nodes)
        if (node_admits_pod(host->node, pod) &&
            sim_filter_idle(arena, host->node, pod).filter == FILTER_PASSED)
            return true;
    return false;
}

/* A cordon is meant to pass, so it only warns. */
static void check_restart(struct change *change, const struct node *node, const struct pod *pod)
{
    struct plan *plan = change->plan;
    struct arena scratch = { 0 };
    bool lasting;

    if (*pod->object.owner.kind && !pod_is_daemon_or_static(pod) &&
        !has_open_node(&scratch, change->after, pod) &&
        has_open_node(&scratch, change->before, pod)) {
        lasting = !runs_anywhere_idle(&scratch, change->after, pod);
        finding_add(&plan->findings, lasting ? SEVERITY_ERROR : SEVERITY_WARNING, CAUSE_UNPLACEABLE,
                    pod->object.id,
                    "%s keeps running on %s, but would find no node if it were restarted",
                    target_text(plan->arena, pod->object.id), node_name(node));
        finding_remedy(&plan->findings, lasting ? "Give it a toleration first"
                                                : "Uncordon the node before it restarts");
    }
    arena_release(&scratch);
}

static void survey_node(struct change *change, const struct node *old, const struct sim_node *host)
{
    vec_each(entry, &host->pods) {
        const struct pod *pod = *entry;
        int64_t was = eviction_delay(old, pod), is = eviction_delay(host->node, pod);

        if (pod->object.terminating || streq(pod->object.owner.kind, "Node"))
            continue;
        if (is >= 0 && (was < 0 || is < was))
            vec_push(change->plan->arena, &change->evicted, pod);
        else if (!node_admits_pod(host->node, pod))
            check_restart(change, host->node, pod);
    }
}

static void report_eviction(struct change *change, const struct pod *pod, const char *outcome)
{
    struct plan *plan = change->plan;
    int64_t delay = eviction_delay(sim_find_node(change->after, pod->node_name)->node, pod);

    finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_WOULD_EVICT, pod->object.id,
                "%s is evicted from %s %s, and %s", target_text(plan->arena, pod->object.id),
                pod->node_name,
                delay ? arena_printf(plan->arena, "after %lld seconds", (long long)delay)
                      : "at once",
                outcome);
}

static const char *outcome_text(struct arena *arena, const struct move *move)
{
    if (move->outcome == MOVE_PLACED && streq(node_name(move->to->node), move->pod->node_name))
        return "its replacement lands there too, to be evicted in turn";
    if (move->outcome == MOVE_PLACED)
        return arena_printf(arena, "moves to %s", node_name(move->to->node));
    return move->outcome == MOVE_LOST ? "is lost for good: it has no controller"
                                      : "is left without a node";
}

static void report_move(struct change *change, const struct move *move)
{
    struct plan *plan = change->plan;
    const struct pod *pod = move->pod;
    struct findings why = { .arena = plan->arena };

    sim_note_limits(plan->arena, plan->after, pod, &plan->not_modelled);
    report_eviction(change, pod, outcome_text(plan->arena, move));
    if (move->outcome != MOVE_STRANDED)
        return;
    finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_UNPLACEABLE, pod->object.id,
                "The replacement of %s would find no node",
                target_path(plan->arena, pod->object.id));
    if (explain_unplaced(change->after, &(struct pending_pod){ pod, pod->object.id, "It" }, &why))
        vec_each(finding, &why.list)
            finding_evidence(&plan->findings, "%s", finding->summary);
}

static void report_evictions(struct change *change)
{
    struct arena *arena = change->plan->arena;
    pod_list movable = { 0 };
    move_list moves;

    vec_each(pod, &change->evicted) {
        if (pod_is_daemon_or_static(*pod))
            report_eviction(change, *pod, "its DaemonSet cannot bring it back");
        else
            vec_push(arena, &movable, *pod);
    }
    moves = sim_displace(arena, change->after, &movable);
    vec_each(move, &moves)
        report_move(change, move);
}

static void report_profiles(struct change *change)
{
    struct plan *plan = change->plan;
    profile_list profiles = cluster_profiles(plan->arena, plan->after);

    vec_each(profile, &profiles) {
        struct arena scratch = { 0 };
        struct reach before = profile_reach(&scratch, plan->before, profile);
        struct reach after = profile_reach(&scratch, plan->after, profile);

        if (profile->enabled && !plan_step(plan, profile->object->id) &&
            !streq(strings_join(&scratch, &before.eligible, " "),
                   strings_join(&scratch, &after.eligible, " ")))
            impact_report_capacity(plan, change->before, change->after, profile, profile);
        arena_release(&scratch);
    }
}

static void report_starts(struct change *change, struct target target)
{
    struct plan *plan = change->plan;
    move_list before = sim_settle(plan->arena, change->before),
              after = sim_settle(plan->arena, change->after);
    string_list starts = { 0 };

    for (size_t i = 0; i < min_size(before.count, after.count); i++)
        if (after.items[i].to && !before.items[i].to)
            vec_push(plan->arena, &starts,
                     arena_printf(plan->arena, "%s on %s",
                                  target_path(plan->arena, after.items[i].pod->object.id),
                                  node_name(after.items[i].to->node)));
    if (starts.count > 0)
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, target,
                    "%zu waiting pod%s would start: %s", starts.count, plural(starts.count),
                    strings_phrase(plan->arena, &starts, 5));
}

void assess_node_steps(struct plan *plan)
{
    struct change change = { plan };
    struct target first = { 0 };

    vec_each(step, &plan->steps) {
        const struct object *old = cluster_get(plan->before, step->target);

        if (step->target.kind != kind_get(KIND_NODE) || !old || !step->after ||
            !impact_can_simulate(plan, step->target))
            continue;
        if (!change.after) {
            first = step->target;
            change.before = sim_new(plan->arena, plan->before);
            change.after = sim_new(plan->arena, plan->after);
        }
        survey_node(&change, as_node(old), sim_find_node(change.after, step->target.name));
    }
    if (!change.after)
        return;
    report_evictions(&change);
    report_profiles(&change);
    report_starts(&change, first);
}
