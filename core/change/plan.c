#include "core/change/plan.h"

#include "core/model/problems.h"

static void release_arena(void *arena)
{
    arena_release(arena);
}

struct plan *plan_new(struct arena *arena, struct source *source)
{
    struct plan *plan = arena_new(arena, struct plan);

    *plan = (struct plan){
        .arena = arena,
        .source = source,
        .before = cluster_fork(arena, &source->cluster),
        .after = cluster_fork(arena, &source->cluster),
        .now = clock_now(),
        .command = "",
        .reason = "",

        .generation = source->cluster.generation,
        .impact_arena = arena_new(arena, struct arena),
        .findings.arena = arena,
    };
    arena_defer(arena, release_arena, plan->impact_arena);
    return plan;
}

void plan_start_line(struct plan *plan, const struct waivers *waivers)
{
    if (plan->steps.count > 0 && memcmp(waivers, &plan->line_waivers, sizeof(*waivers)) != 0) {
        struct plan_part *part = vec_add(plan->arena, &plan->parts);

        *part = (struct plan_part){ .findings = plan->findings.list.count,
                                    .nodes = plan->nodes.count,
                                    .waivers = plan->line_waivers };
        vec_each(step, &plan->steps)
            vec_push(plan->arena, &part->steps, *step);
    }
    plan->line_waivers = *waivers;
}

struct step *plan_step(const struct plan *plan, struct target target)
{
    for (size_t i = plan->steps.count; i-- > 0 && !plan->steps.items[i].type->is_action;)
        if (target_equal(plan->steps.items[i].target, target))
            return &plan->steps.items[i];
    return NULL;
}

/* The object as the plan leaves it; not to be changed. */
static json_t *current_state(struct plan *plan, struct target target, struct error *err)
{
    const struct object *object = cluster_get(plan->after, target);
    bool was_current;
    json_t *doc;

    if (!object) {
        error_set(err, ERROR_NOT_FOUND, "", "there is no %s", target_text(plan->arena, target));
        return NULL;
    }
    if (object->doc)
        return arena_json(plan->arena, json_incref(object->doc));
    /* Kept whole from now on, so that a dialog does not fetch it again at every key. */
    if (!(doc = source_whole(plan->source, plan->arena, target, err)))
        return NULL;
    was_current = plan->generation == plan->source->cluster.generation;
    cluster_put(&plan->source->cluster, object_new(target.kind, doc, true));
    cluster_put(plan->after, object_new(target.kind, doc, true));
    if (was_current)
        plan->generation = plan->source->cluster.generation;
    return doc;
}

json_t *plan_edit(struct plan *plan, struct target target, struct error *err)
{
    return doc_copy(plan->arena, current_state(plan, target, err));
}

static bool same_but_for_date(struct arena *arena, const json_t *a, const json_t *b)
{
    json_t *copies[] = { doc_copy(arena, a), doc_copy(arena, b) };

    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        doc_set(copies[i], MODIFIED_DATE, NULL);
        if (doc_is_empty(doc_at(copies[i], "metadata.annotations")))
            doc_set(copies[i], "metadata.annotations", NULL);
    }
    return a == b || json_equal(copies[0], copies[1]);
}

void plan_add(struct plan *plan, struct step added)
{
    struct target target = target_copy(plan->arena, added.target);
    struct step *step = plan_step(plan, target);

    if (step) {
        step->type = step_type_merged(step->type, added.type);
        step->after = added.after;
    } else {
        *(step = vec_add(plan->arena, &plan->steps)) = added;
        step->target = target;
    }

    if (same_but_for_date(plan->arena, step->before, added.after)) {
        added.after = step->before;
        memmove(step, step + 1,
                (size_t)(plan->steps.items + --plan->steps.count - step) * sizeof(*step));
    }
    if (!added.type->local)
        cluster_put_state(plan->after, target, added.after);
}

planned_node_list plan_nodes(struct arena *arena, const struct plan *plan)
{
    MAP(const struct planned_node *) latest = { 0 };

    vec_each(node, &plan->nodes) {
        const struct planned_node **kept = map_put(arena, &latest, node->prediction.node);

        if (!*kept || node->changes)
            *kept = node;
    }
    return (planned_node_list){ latest.items, latest.count };
}

void plan_put_predictions(const struct plan *plan, struct cluster *fork)
{
    vec_each(node, &plan->nodes)
        if (node->changes)
            cluster_put_prediction(fork, &node->prediction);
}

void cluster_put_state(struct cluster *cluster, struct target target, json_t *state)
{
    if (state)
        cluster_put(cluster, object_new(target.kind, state, true));
    else
        cluster_remove(cluster, target);
}

static struct problems problems_of(struct arena *arena, const struct kind *kind, const json_t *doc)
{
    struct problems problems = { .arena = arena };

    if (doc && kind->check)
        kind->check(doc, &problems);
    return problems;
}

static size_t count_like(const struct problems *problems, size_t end, const struct problem *wanted)
{
    size_t count = 0;

    for (size_t i = 0; i < end; i++)
        count += streq(problems->list.items[i].message, wanted->message);
    return count;
}

/* Faults that were there before do not count, so that a broken object can be fixed bit by bit. */
static bool breaks_no_rule(struct plan *plan, const struct kind *kind, const json_t *before,
                           const json_t *after, struct error *err)
{
    struct problems old = problems_of(plan->arena, kind, before),
                    new = problems_of(plan->arena, kind, after);

    for (size_t i = 0; i < new.list.count; i++) {
        const struct problem *problem = &new.list.items[i];

        if (count_like(&new, i + 1, problem) > count_like(&old, old.list.count, problem))
            return fail_field(err, problem->path, "%s", problem->message);
    }
    return true;
}

/* To delete an object and make it again is one update, under its old identity. */
static void inherit_identity(json_t *doc, const json_t *before)
{
    static const char *const fields[] = { "apiVersion", "metadata.uid", "metadata.resourceVersion",
                                          "metadata.generation", "metadata.creationTimestamp" };

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        doc_set(doc, fields[i], json_deep_copy(doc_at(before, fields[i])));
}

bool plan_put(struct plan *plan, json_t *doc, struct error *err)
{
    struct target target = target_of_doc(doc);
    const struct step *step = plan_step(plan, target);
    bool exists = cluster_get(plan->after, target) != NULL;
    json_t *before = exists ? current_state(plan, target, err) : NULL;

    if ((exists && !before) || !breaks_no_rule(plan, target.kind, before, doc, err))
        return false;
    if (!exists && step)
        inherit_identity(doc, step->before);
    if (!exists && target.kind->complete)
        target.kind->complete(doc);
    if (target.kind->dated)
        doc_set(doc, MODIFIED_DATE, json_string(timestamp_format(plan->arena, plan->now)));
    plan_add(plan, (struct step){ exists ? &step_update : &step_create, target, before, doc });
    return true;
}

bool plan_put_intended(struct plan *plan, json_t *doc, struct error *err)
{
    struct step *step;

    if (!plan_put(plan, doc, err))
        return false;
    if ((step = plan_step(plan, target_of_doc(doc))))
        step->intended = true;
    return true;
}

bool plan_create(struct plan *plan, json_t *doc, struct error *err)
{
    struct target target = target_of_doc(doc);
    enum kind_id id = kind_id_of(target.kind);

    if (!cluster_serves(plan->after, id))
        return cluster_require_any(plan->after, KIND_BIT(id), err);
    if (!cluster_get(plan->after, target))
        return plan_put(plan, doc, err);
    error_set(err, ERROR_EXISTS, "metadata.name", "%s already exists",
              target_text(plan->arena, target));
    return false;
}

bool plan_delete(struct plan *plan, struct target target, struct error *err)
{
    json_t *before = current_state(plan, target, err);

    if (before)
        plan_add(plan, (struct step){ &step_delete, target, before });
    return before != NULL;
}

static bool awaits_confirmation(struct arena *arena, const struct step *step)
{
    return !step->confirmed && step_confirmation(arena, step);
}

static bool is_confirmed_by(struct arena *arena, const struct step *step, const char *typed)
{
    const struct kind *kind = step->target.kind;

    return streq(typed, step_confirmation(arena, step)) ||
           (kind && streq(typed, step->target.name)) ||
           (kind && kind->alias && streq(typed, kind->alias(step->before)));
}

bool plan_confirm(struct plan *plan, const char *typed)
{
    typed = trimmed(plan->arena, typed);
    vec_each(step, &plan->steps)
        if (awaits_confirmation(plan->arena, step) && is_confirmed_by(plan->arena, step, typed))
            return step->confirmed = true;
    return false;
}

const struct step *plan_unconfirmed(const struct plan *plan)
{
    vec_each(step, &plan->steps)
        if (awaits_confirmation(plan->arena, step))
            return step;
    return NULL;
}
