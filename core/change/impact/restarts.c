/* The workbenches and models that are restarted because their pods' template changes. */
#include "core/change/impact/rules.h"
#include "core/model/workloads/pod_set.h"

/* Its spec after the next update. */
static const json_t *next_spec(struct arena *arena, const struct cluster *cluster,
                               const json_t *doc)
{
    json_t *copy = doc_copy(arena, doc);

    profile_webhook_apply(arena, cluster, copy);
    return doc_at(copy, "spec");
}

static void report_restart(struct impact *impact, const struct object *object, const json_t *was,
                           const json_t *is)
{
    struct arena *arena = impact->arena;
    const struct object *profile = webhook_profile(impact->after, object->doc);
    string_list fields = changed_fields(arena, was, is);
    bool is_notebook = object_is(object, KIND_NOTEBOOK);
    const char *when =
        is_notebook
            ? "at its next update, which is within a minute where idle workbenches are culled"
            : "at its next update";

    finding_add(impact->findings, SEVERITY_ERROR, CAUSE_WOULD_RESTART, object->id,
                "%s would be restarted %s", target_text(arena, object->id),
                impact_step(impact, object->id) ? "at once" : when);
    finding_evidence(impact->findings, "%s changes %s of its spec",
                     profile ? arena_printf(arena, "The webhook of profile %s", profile->id.name)
                             : "The plan",
                     strings_phrase(arena, &fields, 3));
    finding_remedy(
        impact->findings,
        is_notebook
            ? "Unsaved work is lost: have its owner stop it first, or make a new profile instead"
            : "Its replacement needs spare accelerators meanwhile: choose a quiet time, or make a "
              "new profile instead");
}

static void check_user(struct impact *impact, const struct object *object)
{
    const struct object *old = cluster_get(impact->before, object->id);
    const struct object *profile = webhook_profile(impact->after, object->doc);
    bool written = impact_step(impact, object->id) != NULL;
    struct arena scratch = { 0 };
    const json_t *stored, *is;

    if (!old || workload_is_paused(object->doc) || workload_is_paused(old->doc) ||
        (written && impact_step(impact, object->id)->intended) ||
        !(written || (profile && impact_step(impact, profile->id))))
        return;
    stored = doc_at(old->doc, "spec");
    is = next_spec(&scratch, impact->after, object->doc);
    /* One that had drifted already would be restarted by any update, with or without the plan. */
    if (!json_equal(is, stored) &&
        (written || !json_equal(is, next_spec(&scratch, impact->before, old->doc))))
        report_restart(impact, object, stored, is);
    arena_release(&scratch);
}

/* KServe builds a model's pods from its runtime whenever it looks at the model. */
static void check_model(struct impact *impact, const struct object *model)
{
    struct arena scratch = { 0 };
    pod_set_list was = pod_sets_of(&scratch, impact->before, model->doc),
                 is = pod_sets_of(&scratch, impact->after, model->doc);
    bool same = was.count == is.count;

    for (size_t i = 0; same && i < is.count; i++)
        same = json_equal(was.items[i].pod, is.items[i].pod);
    if (!same && !workload_is_paused(model->doc))
        finding_add(impact->findings, SEVERITY_WARNING, CAUSE_WOULD_RESTART, model->id,
                    "%s would get new pods from its changed runtime",
                    target_text(impact->arena, model->id));
    arena_release(&scratch);
}

void assess_restarts(struct impact *impact)
{
    kind_set kinds = KINDS_PROFILE_USER & ~KINDS_POD_SET;

    if (impact->changed & KINDS_POD_SET)
        cluster_each(model, impact->after, KIND_INFERENCE_SERVICE)
            check_model(impact, model);

    if (!(impact->changed & (kinds | KIND_BIT(KIND_HARDWARE_PROFILE))))
        return;
    impact_requires(impact, kinds);
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kinds & KIND_BIT(id))
            cluster_each(object, impact->after, id)
                check_user(impact, object);
}
