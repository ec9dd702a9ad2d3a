#include "core/change/impact/impact.h"

#include "core/base/map.h"
#include "core/diagnose/audit/audit.h"

static void (*const rules[])(struct plan *) = {
    assess_profile_steps,
    assess_node_steps,
    assess_settings_steps,
    assess_queue_steps,
};

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    struct target target = finding->target;

    return arena_printf(arena, "%d %s %s", (int)finding->cause,
                        target.kind ? target.kind->group : "", target_text(arena, target));
}

/* Adds what an audit finds after the plan, unless it was at least as bad before. */
static void add_new_findings(struct plan *plan)
{
    struct arena scratch = { 0 };
    struct findings before = { .arena = &scratch }, after = before;
    MAP(enum severity) worst = { 0 };
    kind_set changed = 0;

    vec_each(step, &plan->steps)
        if (step->target.kind)
            changed |= KIND_BIT(kind_id_of(step->target.kind));
    audit_cluster(plan->before, changed, &before);
    audit_cluster(plan->after, changed, &after);
    vec_each(finding, &before.list) {
        enum severity *severity = map_put(&scratch, &worst, finding_key(&scratch, finding));

        *severity = finding->severity > *severity ? finding->severity : *severity;
    }
    vec_each(finding, &after.list) {
        const enum severity *was = map_get(&worst, finding_key(&scratch, finding));

        if (was && *was >= finding->severity)
            continue;
        /* A fix is a command for the stored object, which this state is not yet. */
        finding->fix = NULL;
        vec_push(plan->arena, &plan->findings.list, finding_copy(plan->arena, finding));
    }
    arena_release(&scratch);
}

bool impact_can_simulate(struct plan *plan, struct target target)
{
    struct error why;

    if (cluster_require(plan->after, KINDS_CAPACITY, &why))
        return true;
    /* Files cannot be committed to, and a folder of manifests is not expected to hold nodes. */
    finding_add(&plan->findings,
                plan->source->type == SOURCE_FILES ? SEVERITY_WARNING : SEVERITY_ERROR,
                CAUSE_NOT_SIMULATED, target,
                "The change to %s affects scheduling, but could not be simulated",
                target_path(plan->arena, target));
    finding_evidence(&plan->findings, "%s", why.message);
    finding_remedy(&plan->findings,
                   "The simulation needs to list nodes, and pods in all namespaces");
    return false;
}

void impact_in_use(struct plan *plan, struct target target, const char *subject,
                   const profile_user_list *users, enum severity severity, const char *consequence)
{
    enum { MOST_NAMED = 3 };
    string_list names = { 0 };
    struct error why;

    vec_each(user, users)
        vec_push(plan->arena, &names, user_text(plan->arena, user));
    if (names.count > 0) {
        finding_add(&plan->findings, severity, CAUSE_IN_USE, target, "%s is used by %s", subject,
                    strings_phrase(plan->arena, &names, MOST_NAMED));
        for (size_t i = MOST_NAMED; i < names.count; i++)
            finding_evidence(&plan->findings, "Also %s", names.items[i]);
        finding_remedy(&plan->findings, "%s", consequence);
    } else if (!cluster_require(plan->after, KINDS_PROFILE_USER, &why)) {
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IN_USE, target,
                    "%s may be in use: it is unknown what uses it", subject);
        finding_evidence(&plan->findings, "%s", why.message);
    }
}

/* One script line's --allow does not reach the objects that other lines change. */
static bool is_waived(const struct plan *plan, const struct finding *finding)
{
    const struct step *own = plan_step(plan, finding->target);

    vec_each(step, &plan->steps)
        if ((!own || step == own) && step->waivers.causes[finding->cause])
            return true;
    return plan->waivers.causes[finding->cause];
}

void plan_assess(struct plan *plan)
{
    if (plan->steps.count == 0) {
        plan->findings.list.count = 0;
        return;
    }
    vec_each(finding, &plan->findings.list)
        vec_push(plan->arena, &plan->command_findings.list, *finding);

    add_new_findings(plan);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](plan);
    findings_sort(&plan->findings);
    vec_each(finding, &plan->findings.list)
        finding->waived = finding->severity == SEVERITY_ERROR && is_waived(plan, finding);
}
