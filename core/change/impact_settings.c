/* What a change to an image or a runtime does to the workloads that were made from it. */
#include "core/change/impact.h"

static void report_users(struct plan *plan, const struct offering *old, enum severity severity,
                         const char *consequence)
{
    consumer_list users = old->type->users(plan->arena, plan->after, old);

    impact_in_use(plan, old->object->id,
                  arena_printf(plan->arena, "%s \"%s\"", old->type->title, old->display_name),
                  &users, severity, consequence);
}

static bool any_enabled(const offering_list *offerings)
{
    vec_each(offering, offerings)
        if (offering->enabled)
            return true;
    return false;
}

static void assess_offering(struct plan *plan, const struct offering *old,
                            const struct offering *new)
{
    if (!new)
        report_users(plan, old, SEVERITY_ERROR,
                     "Move them to another one first, or disable this one instead");
    else if (old->enabled && !new->enabled)
        report_users(plan, old, SEVERITY_WARNING,
                     "They keep running, but nobody can pick it while it is disabled");
    else if (old->type == &runtime_type &&
             !json_equal(doc_at(runtime_inner(old->object->doc), "spec"),
                         doc_at(runtime_inner(new->object->doc), "spec")))
        report_users(
            plan, old, SEVERITY_NOTE,
            runtime_is_template(old->object->doc)
                ? "Deployed models keep their own copy, so the change reaches only new ones"
                : "KServe may restart them with the changed runtime");
    if (new != NULL &&new->preinstalled && doc_at(old->object->doc, old->recommended_path) &&
        !json_equal(doc_at(old->object->doc, old->recommended_path),
                    doc_at(new->object->doc, new->recommended_path)))
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_BROKEN_ANNOTATION, new->object->id,
                    "%s \"%s\" is pre-installed, so its operator may put the old annotation back",
                    new->type->title, new->display_name);
}

static void assess_type(struct plan *plan, const struct offering_type *type)
{
    offering_list before = type->list(plan->arena, plan->before),
                  after = type->list(plan->arena, plan->after);

    vec_each(old, &before) {
        const struct offering *new = offerings_find(&after, old->object->id);

        /* One that is merely no longer listed has not been touched. */
        if (new || plan_step(plan, old->object->id))
            assess_offering(plan, old, new);
    }
    if (any_enabled(&before) && !any_enabled(&after))
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_CAPACITY_CHANGE,
                    plan->steps.items->target,
                    "No %s will be enabled, so data scientists will have none to pick", type->noun);
}

static void assess_retired_kind(struct plan *plan, const struct step *step)
{
    const char *retirement = profile_retirement(step->target.kind);

    if (!retirement || !step->after || !dashboard_is_third_generation(plan->before))
        return;
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_RETIRED_API, step->target,
                "This looks like a 3.x cluster, which refuses to write %s",
                target_text(plan->arena, step->target));
    finding_remedy(&plan->findings, "%s", retirement);
}

void assess_settings_steps(struct plan *plan)
{
    assess_type(plan, &image_type);
    assess_type(plan, &runtime_type);
    vec_each(step, &plan->steps)
        assess_retired_kind(plan, step);
}
