/* Assessing a plan again, on the cluster as it has become. */
#include "core/change/impact/impact.h"

#include "core/base/map.h"

bool plan_is_outdated(const struct plan *plan)
{
    return plan->steps_changed || plan->generation != plan->source->cluster.generation;
}

/* The plan's own targets stay as its steps know them, so no one else's edit counts as its work. */
static void fork_clusters(struct plan *plan)
{
    step_list net = steps_net(plan->arena, &plan->steps);

    plan->before = cluster_fork(plan->arena, &plan->source->cluster);
    plan->after = cluster_fork(plan->arena, &plan->source->cluster);
    vec_each(step, &net) {
        if (step->type->local)
            continue;
        cluster_put_state(plan->before, step->target, step->before);
        cluster_put_state(plan->after, step->target, step->after);
    }
}

/* Without the evidence, whose figures move all the time on a busy cluster. */
static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    return arena_printf(arena, "%s %s: %s", cause_name(finding->cause),
                        target_text(arena, finding->target), finding->summary);
}

/* Returns how many errors are new and not waived. */
static size_t keep_waivers(const struct findings *old, struct findings *new)
{
    struct arena scratch = { 0 };
    MAP(bool) waived = { 0 };
    size_t added = 0;

    vec_each(finding, &old->list) {
        const char *key = finding_key(&scratch, finding);

        if (finding->severity == SEVERITY_ERROR)
            *map_put(&scratch, &waived, key) = finding->waived;
    }
    vec_each(finding, &new->list) {
        const bool *was_waived = map_get(&waived, finding_key(&scratch, finding));

        if (finding->severity != SEVERITY_ERROR)
            continue;
        if (was_waived)
            finding->waived = *was_waived;
        else
            added += !finding->waived;
    }
    arena_release(&scratch);
    return added;
}

size_t plan_reassess(struct plan *plan)
{
    struct arena previous = *plan->impact_arena;
    struct plan fresh = *plan;
    size_t added;

    *plan->impact_arena = (struct arena){ 0 };
    fresh.arena = plan->impact_arena;
    fresh.findings = fresh.command_findings = (struct findings){ fresh.arena };
    fresh.not_modelled = (string_list){ 0 };

    vec_each(finding, &plan->command_findings.list)
        vec_push(fresh.arena, &fresh.findings.list, *finding);
    fork_clusters(&fresh);
    /* An outage makes the source forget what a probe has learned. */
    if (fresh.after->device_admission == DEVICES_UNPROBED)
        fresh.before->device_admission = fresh.after->device_admission =
            plan->after->device_admission;
    plan_assess(&fresh);
    added = keep_waivers(&plan->findings, &fresh.findings);

    plan->before = fresh.before;
    plan->after = fresh.after;
    plan->findings = fresh.findings;
    plan->not_modelled = fresh.not_modelled;
    plan->generation = plan->source->cluster.generation;
    plan->steps_changed = false;
    arena_release(&previous);
    return added;
}
