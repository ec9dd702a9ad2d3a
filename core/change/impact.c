#include "core/change/impact.h"

#include "core/doctor/profile_health.h"
#include "core/doctor/queue_health.h"
#include "core/doctor/settings_health.h"

/* What can be wrong with a cluster at rest. */
static void (*const examinations[])(const struct cluster *, struct findings *) = {
    examine_profiles,
    examine_settings,
    examine_queues,
};

static void (*const rules[])(struct plan *) = {
    assess_profile_steps,
    assess_node_steps,
    assess_settings_steps,
    assess_queue_steps,
};

static struct findings examine(struct arena *arena, const struct cluster *cluster)
{
    struct findings findings = { .arena = arena };

    for (size_t i = 0; i < COUNT_OF(examinations); i++)
        examinations[i](cluster, &findings);
    return findings;
}

static bool was_found(const struct findings *before, const struct finding *finding)
{
    vec_each(old, &before->list)
        if (old->cause == finding->cause && old->severity >= finding->severity &&
            target_equal(old->target, finding->target))
            return true;
    return false;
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
                   const consumer_list *users, enum severity severity, const char *consequence)
{
    enum { MOST_NAMED = 3 };
    string_list names = { 0 };
    struct error why;

    vec_each(user, users)
        vec_push(plan->arena, &names, consumer_text(plan->arena, user));
    if (names.count > 0) {
        finding_add(&plan->findings, severity, CAUSE_IN_USE, target, "%s is used by %s", subject,
                    strings_phrase(plan->arena, &names, MOST_NAMED));
        for (size_t i = MOST_NAMED; i < names.count; i++)
            finding_evidence(&plan->findings, "Also %s", names.items[i]);
        finding_remedy(&plan->findings, "%s", consequence);
    } else if (!cluster_require(plan->after, KINDS_CONSUMER, &why)) {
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
    struct findings before, after;

    if (plan->steps.count == 0) {
        plan->findings.list.count = 0;
        return;
    }

    before = examine(plan->arena, plan->before);
    after = examine(plan->arena, plan->after);
    vec_each(finding, &after.list) {
        if (was_found(&before, finding))
            continue;
        /* A fix is a command for the stored object, which this state is not yet. */
        finding->fix = NULL;
        vec_push(plan->arena, &plan->findings.list, *finding);
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](plan);
    findings_sort(&plan->findings);
    vec_each(finding, &plan->findings.list)
        finding->waived = finding->severity == SEVERITY_ERROR && is_waived(plan, finding);
}
