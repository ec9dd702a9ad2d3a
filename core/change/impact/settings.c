/* What a change to an image or a runtime does to the workloads that were made from it. */
#include "core/change/impact/impact.h"

static void report_users(struct plan *plan, const struct catalog_item *old, enum severity severity,
                         const char *consequence)
{
    profile_user_list users =
        old->type->users(plan->arena, user_index_new(plan->arena, plan->after), old);

    impact_in_use(plan, old->object->id,
                  arena_printf(plan->arena, "%s \"%s\"", old->type->title, old->display_name),
                  &users, severity, consequence);
}

static bool any_enabled(const catalog_list *items)
{
    vec_each(item, items)
        if (item->enabled)
            return true;
    return false;
}

static void assess_runtime_spec(struct plan *plan, const struct catalog_item *old,
                                const struct catalog_item *edited)
{
    if (json_equal(doc_at(runtime_inner(old->object->doc), "spec"),
                   doc_at(runtime_inner(edited->object->doc), "spec")))
        return;
    report_users(plan, old, SEVERITY_NOTE,
                 runtime_is_template(old->object->doc)
                     ? "Deployed models keep their own copy, so the change reaches only new ones"
                     : "KServe may restart them with the changed runtime");
    if (!old->preinstalled)
        return;
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_PREINSTALLED, old->object->id,
                "%s \"%s\" is pre-installed, so its operator may undo this change",
                old->type->title, old->display_name);
    finding_remedy(&plan->findings, "Duplicate it, and change the copy");
}

static void assess_item(struct plan *plan, const struct catalog_item *old,
                        const struct catalog_item *edited)
{
    if (!edited) {
        report_users(plan, old, SEVERITY_ERROR,
                     "Move them to another one first, or disable this one instead");
        return;
    }
    if (old->enabled && !edited->enabled)
        report_users(plan, old, SEVERITY_WARNING,
                     "They keep running, but nobody can pick it while it is disabled");
    else if (old->type == &runtime_type)
        assess_runtime_spec(plan, old, edited);
    if (edited->preinstalled && doc_at(old->object->doc, old->recommended_path) &&
        !json_equal(doc_at(old->object->doc, old->recommended_path),
                    doc_at(edited->object->doc, edited->recommended_path)))
        finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_BROKEN_ANNOTATION, edited->object->id,
                    "%s \"%s\" is pre-installed, so its operator may put the old annotation back",
                    edited->type->title, edited->display_name);
}

static void assess_type(struct plan *plan, const struct catalog_type *type)
{
    catalog_list before = type->list(plan->arena, plan->before),
                 after = type->list(plan->arena, plan->after);

    vec_each(old, &before) {
        const struct catalog_item *edited = catalog_find(&after, old->object->id);

        /* One that is merely no longer listed has not been touched. */
        if (edited || plan_step(plan, old->object->id))
            assess_item(plan, old, edited);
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
