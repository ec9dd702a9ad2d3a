/* What a change to a profile does to its capacity and to the workloads that were made from it. */
#include "core/change/impact/impact.h"

#include "core/base/map.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/sim/admission/admission.h"
#include "core/sim/scheduler/reach.h"
#include "core/sim/scheduler/shape.h"

void impact_report_capacity(struct plan *plan, const struct sim *before_sim,
                            const struct sim *after_sim, const struct profile *old,
                            const struct profile *new)
{
    struct arena scratch = { 0 }, *arena = &scratch;
    struct reach after = profile_reach(arena, plan->after, new), before = { 0 };
    long long room = sim_capacity(after_sim, after.pod);
    string_list lost, gained;

    if (old)
        before = profile_reach(arena, plan->before, old);
    lost = strings_without(arena, &before.eligible, &after.eligible);
    gained = strings_without(arena, &after.eligible, &before.eligible);
    if (old)
        finding_add(&plan->findings, lost.count ? SEVERITY_WARNING : SEVERITY_NOTE,
                    CAUSE_CAPACITY_CHANGE, new->object->id,
                    "Profile \"%s\": eligible nodes %zu -> %zu, room for %lld -> %lld workloads",
                    new->display_name, before.eligible.count, after.eligible.count,
                    (long long)sim_capacity(before_sim, before.pod), room);
    else
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_CAPACITY_CHANGE, new->object->id,
                    "Profile \"%s\": %zu eligible node%s, room for %lld workload%s",
                    new->display_name, after.eligible.count, plural(after.eligible.count), room,
                    plural((size_t)room));
    if (lost.count)
        finding_evidence(&plan->findings, "Loses %s", strings_phrase(arena, &lost, 8));
    if (gained.count)
        finding_evidence(&plan->findings, "Gains %s", strings_phrase(arena, &gained, 8));
    arena_release(&scratch);
}

/* NULL if some node could run the pod when idle; else why the closest one could not. */
static const char *find_obstacle(struct arena *arena, const struct cluster *cluster,
                                 const struct pod *pod, const struct profile *profile)
{
    struct filter_result closest = { 0 };
    const struct node *closest_node = NULL;
    bool is_relevant = false;

    cluster_each(object, cluster, KIND_NODE) {
        const struct node *node = as_node(object);
        struct filter_result verdict = sim_filter_idle(arena, node, pod);

        if (verdict.filter == FILTER_PASSED)
            return NULL;
        if (is_relevant)
            continue;
        closest = verdict;
        closest_node = node;
        is_relevant =
            profile->accelerators.count == 0 || node_offers(node, profile->accelerators.items[0]);
    }
    if (!closest_node)
        return "the cluster has no nodes";
    return arena_printf(arena, "%s %s", node_name(closest_node),
                        filter_text(arena, closest_node, &closest));
}

/* A profile and its cluster, before or after the change. */
struct side {
    const struct profile *profile;
    const struct sim *sim;
    MAP(const char *) obstacles; /* by the shape of a pod */
};

static const char *obstacle(struct arena *arena, struct side *side, json_t *doc)
{
    const struct pod *pod = admitted_pod(arena, side->sim->cluster, doc);
    const char *shape = pod_room_shape(arena, side->sim, pod);
    const char **known = map_get(&side->obstacles, shape);

    if (!known) {
        known = map_put(arena, &side->obstacles, shape);
        *known = find_obstacle(arena, side->sim->cluster, pod, side->profile);
    }
    return *known;
}

static void check_next_start(struct plan *plan, const struct profile_user *user,
                             struct side *before, struct side *after)
{
    struct arena *arena = plan->arena;
    const char *why =
        obstacle(arena, after, user_pod_after(arena, user, before->profile, after->profile));

    if (!why || obstacle(arena, before, user->pod))
        return;
    finding_add(&plan->findings, user->stopped ? SEVERITY_WARNING : SEVERITY_ERROR,
                CAUSE_UNPLACEABLE, user->object->id,
                "%s %s, but would find no node at its next start with the changed profile",
                target_text(arena, user->object->id),
                user->stopped ? "is stopped" : "keeps running");
    finding_evidence(&plan->findings, "%s", why);
}

static void report_users(struct plan *plan, const struct profile *old, enum severity severity,
                         const char *consequence)
{
    profile_user_list users = profile_users(plan->arena, plan->after, old);

    impact_in_use(plan, old->object->id,
                  arena_printf(plan->arena, "Profile \"%s\"", old->display_name), &users, severity,
                  consequence);
}

static void assess_update(struct plan *plan, const struct profile *old, const struct profile *new)
{
    bool rescheduled = !old || profile_schedules_differently(old, new);
    struct side before = { old }, after = { new };
    profile_user_list users;

    if (old && old->enabled && !new->enabled)
        report_users(plan, old, SEVERITY_WARNING,
                     "They keep running, but nobody can pick the profile while it is disabled");
    if (!rescheduled && (old->enabled || !new->enabled))
        return;
    if (*new->queue) {
        strings_add_once(
            plan->arena, &plan->not_modelled,
            "the nodes of a profile that names a queue: see `simulate admit --profile`");
        return;
    }
    if (!impact_can_simulate(plan, new->object->id))
        return;
    before.sim = sim_new(plan->arena, plan->before);
    after.sim = sim_new(plan->arena, plan->after);
    impact_report_capacity(plan, before.sim, after.sim, rescheduled ? old : NULL, new);
    if (!old || !rescheduled)
        return;
    report_users(
        plan, old, SEVERITY_NOTE,
        "Profile values are copied into workloads, so the change reaches them at their next start");
    users = profile_users(plan->arena, plan->after, old);
    vec_each(user, &users)
        check_next_start(plan, user, &before, &after);
}

void assess_profile_steps(struct plan *plan)
{
    vec_each(step, &plan->steps) {
        const struct object *before = cluster_get(plan->before, step->target),
                            *after = cluster_get(plan->after, step->target);
        struct profile old, new;

        if (!profile_codec_of(step->target.kind))
            continue;
        if (before)
            old = profile_decode(plan->arena, before);
        if (after) {
            new = profile_decode(plan->arena, after);
            assess_update(plan, before ? &old : NULL, &new);
        } else if (before) {
            report_users(plan, &old, SEVERITY_ERROR,
                         "Move them to another profile first, or disable this one instead");
        }
    }
}
