/* What a change to an image or a runtime does to the workloads that were made from it. */
#include "core/change/impact/rules.h"

static void report_users(struct impact *impact, const struct catalog_item *old,
                         enum severity severity, const char *consequence)
{
    profile_user_list users =
        old->type->users(impact->arena, user_index_new(impact->arena, impact->after), old);

    if (severity > SEVERITY_NOTE)
        impact_requires(impact, old->type == &image_type ? KIND_BIT(KIND_NOTEBOOK)
                                                         : KIND_BIT(KIND_INFERENCE_SERVICE) |
                                                               KIND_BIT(KIND_SERVING_RUNTIME));
    impact_in_use(impact, old->object->id,
                  arena_printf(impact->arena, "%s \"%s\"", old->type->title, old->display_name),
                  &users, severity, consequence);
}

static bool any_enabled(const catalog_list *items)
{
    vec_each(item, items)
        if (item->enabled)
            return true;
    return false;
}

static void assess_runtime_spec(struct impact *impact, const struct catalog_item *old,
                                const struct catalog_item *edited)
{
    if (json_equal(doc_at(runtime_inner(old->object->doc), "spec"),
                   doc_at(runtime_inner(edited->object->doc), "spec")))
        return;
    if (runtime_is_template(old->object->doc))
        report_users(impact, old, SEVERITY_NOTE,
                     "Deployed models keep their own copy, so the change reaches only new ones");
    if (!old->preinstalled)
        return;
    finding_add(impact->findings, SEVERITY_WARNING, CAUSE_PREINSTALLED, old->object->id,
                "%s \"%s\" is pre-installed, so its operator may undo this change",
                old->type->title, old->display_name);
    finding_remedy(impact->findings, "Duplicate it, and change the copy");
}

static void assess_item(struct impact *impact, const struct catalog_item *old,
                        const struct catalog_item *edited)
{
    if (!edited) {
        report_users(impact, old, SEVERITY_ERROR,
                     "Move them to another one first, or disable this one instead");
        return;
    }
    if (old->enabled && !edited->enabled)
        report_users(impact, old, SEVERITY_WARNING,
                     "They keep running, but nobody can pick it while it is disabled");
    else if (old->type == &runtime_type)
        assess_runtime_spec(impact, old, edited);
    if (edited->preinstalled && doc_at(old->object->doc, old->recommended_path) &&
        !json_equal(doc_at(old->object->doc, old->recommended_path),
                    doc_at(edited->object->doc, edited->recommended_path)))
        finding_add(impact->findings, SEVERITY_NOTE, CAUSE_BROKEN_ANNOTATION, edited->object->id,
                    "%s \"%s\" is pre-installed, so its operator may put the old annotation back",
                    edited->type->title, edited->display_name);
}

static void assess_type(struct impact *impact, const struct catalog_type *type)
{
    catalog_list before = type->list(impact->arena, impact->before),
                 after = type->list(impact->arena, impact->after);

    vec_each(old, &before) {
        const struct catalog_item *edited = catalog_find(&after, old->object->id);

        /* One that is merely no longer listed has not been touched. */
        if (edited || impact_step(impact, old->object->id))
            assess_item(impact, old, edited);
    }
    if (any_enabled(&before) && !any_enabled(&after))
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_CAPACITY_CHANGE, impact->subject,
                    "No %s will be enabled, so data scientists will have none to pick", type->noun);
}

static void assess_retired_kind(struct impact *impact, const struct step *step)
{
    const char *retirement = profile_retirement(step->target.kind);

    if (!retirement || !step->after || !dashboard_is_third_generation(impact->before))
        return;
    finding_add(impact->findings, SEVERITY_WARNING, CAUSE_RETIRED_API, step->target,
                "This looks like a 3.x cluster, which refuses to write %s",
                target_text(impact->arena, step->target));
    finding_remedy(impact->findings, "%s", retirement);
}

static void assess_hiding(struct impact *impact, const struct step *step)
{
    bool is_ignored = image_hiding_is_ignored(impact->after);

    if (!image_is_hidden(step->after) || image_is_hidden(step->before) ||
        (dashboard_release(impact->after) && !is_ignored))
        return;
    finding_add(impact->findings, is_ignored ? SEVERITY_ERROR : SEVERITY_WARNING,
                CAUSE_PREINSTALLED, step->target,
                "Image \"%s\" is pre-installed, and only release 3.5 or later can disable such an "
                "image; %s",
                image_display_name(step->after),
                is_ignored ? "on this cluster people could still pick it"
                           : "this cluster's release is unknown");
    finding_remedy(impact->findings, "On an older release, tell people not to use it, or upgrade");
}

void assess_settings_steps(struct impact *impact)
{
    assess_type(impact, &image_type);
    assess_type(impact, &runtime_type);
    vec_each(step, &impact->plan->steps) {
        assess_retired_kind(impact, step);
        assess_hiding(impact, step);
    }
}
