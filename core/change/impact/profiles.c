/* What a change to a profile does to its capacity and to the workloads that were made from it. */
#include "core/change/impact/rules.h"

#include "core/sim/scheduler/reach.h"

void impact_report_capacity(struct impact *impact, const struct sim *before_sim,
                            const struct sim *after_sim, const struct profile *old,
                            const struct profile *new)
{
    struct arena scratch = { 0 }, *arena = &scratch;
    struct reach after = profile_reach(arena, impact->after, new), before = { 0 };
    long long room = sim_capacity(after_sim, after.pod);
    string_list lost, gained;

    if (old)
        before = profile_reach(arena, impact->before, old);
    lost = strings_without(arena, &before.eligible, &after.eligible);
    gained = strings_without(arena, &after.eligible, &before.eligible);
    if (old)
        finding_add(impact->findings, lost.count ? SEVERITY_WARNING : SEVERITY_NOTE,
                    CAUSE_CAPACITY_CHANGE, new->object->id,
                    "Profile \"%s\": eligible nodes %zu -> %zu, room for %lld -> %lld workloads",
                    new->display_name, before.eligible.count, after.eligible.count,
                    (long long)sim_capacity(before_sim, before.pod), room);
    else
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, new->object->id,
                    "Profile \"%s\": %zu eligible node%s, room for %lld workload%s",
                    new->display_name, after.eligible.count, plural(after.eligible.count), room,
                    plural((size_t)room));
    if (lost.count)
        finding_evidence(impact->findings, "Loses %s", strings_phrase(arena, &lost, 8));
    if (gained.count)
        finding_evidence(impact->findings, "Gains %s", strings_phrase(arena, &gained, 8));
    arena_release(&scratch);
}

static void report_users(struct impact *impact, const struct profile *old, enum severity severity,
                         const char *consequence)
{
    profile_user_list users = profile_users(impact->arena, impact->after, old);

    if (severity > SEVERITY_NOTE)
        impact_requires(impact, KINDS_PROFILE_USER | KINDS_PROFILE_JOB);
    impact_in_use(impact, old->object->id,
                  arena_printf(impact->arena, "Profile \"%s\"", old->display_name), &users,
                  severity, consequence);
}

static void assess_update(struct impact *impact, const struct profile *old,
                          const struct profile *new)
{
    bool rescheduled = !old || profile_schedules_differently(old, new);

    if (old && old->enabled && !new->enabled)
        report_users(impact, old, SEVERITY_WARNING,
                     "They keep running, but nobody can pick the profile while it is disabled");
    if (!rescheduled && (old->enabled || !new->enabled))
        return;
    if (old && rescheduled)
        report_users(
            impact, old, SEVERITY_NOTE,
            new->codec == &hardware_profile_codec
                ? "The operator's webhook gives them the new values whenever they are updated"
                : "They keep the old values, even at a restart, until they are edited in the "
                  "dashboard");
    if (*new->queue) {
        if (!old)
            strings_add_once(
                impact->arena, impact->not_modelled,
                "the nodes of a profile that names a queue: see `simulate admit --profile`");
        return;
    }
    if (!impact_can_simulate(impact))
        return;
    impact_requires(impact, KINDS_REACH);
    impact_report_capacity(impact, sim_new(impact->arena, impact->before),
                           sim_new(impact->arena, impact->after), rescheduled ? old : NULL, new);
}

void assess_profile_steps(struct impact *impact)
{
    vec_each(step, &impact->plan->steps) {
        const struct object *before = cluster_get(impact->before, step->target),
                            *after = cluster_get(impact->after, step->target);
        struct profile old, new;

        if (!profile_codec_of(step->target.kind))
            continue;
        if (before)
            old = profile_decode(impact->arena, before);
        if (after) {
            new = profile_decode(impact->arena, after);
            assess_update(impact, before ? &old : NULL, &new);
        } else if (before) {
            report_users(impact, &old, SEVERITY_ERROR,
                         "Move them to another profile first, or disable this one instead");
        }
    }
}
