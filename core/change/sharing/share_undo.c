/* Returning nodes to the sharing that they had before an entry of the journal. */
#include "core/change/sharing/share.h"

static bool differs_at(const struct step *step, const char *path)
{
    return !streq(doc_text(step->before, path), doc_text(step->after, path));
}

static bool is_move(const struct step *step)
{
    return step->type == &step_update && step->target.kind == kind_get(KIND_NODE) &&
           (step->status == STEP_DONE || step->status == STEP_UNKNOWN) &&
           (differs_at(step, LABEL(MIG_CONFIG)) || differs_at(step, LABEL(PLUGIN_CONFIG)));
}

/* `node label` can move the same labels, but waits for nothing. */
const struct step *last_sharing_move(const step_list *steps)
{
    bool waits = false;

    for (size_t i = steps->count; i-- > 0;) {
        const struct step *step = &steps->items[i];

        if (waits && is_move(step))
            return step;
        waits |= step->type == &step_wait && step->target.kind == kind_get(KIND_NODE);
    }
    return NULL;
}

static bool toggles_cordon(const struct step *step)
{
    return doc_flag(step->before, "spec.unschedulable", false) !=
           doc_flag(step->after, "spec.unschedulable", false);
}

static void keep_as_before(struct step *step, const char *const *paths)
{
    for (; *paths; paths++)
        doc_set(step->after, *paths, json_deep_copy(doc_at(step->before, *paths)));
}

/* Whether the steps have cordoned a node that they moved, and lifted that again. */
static bool had_passing_cordon(const step_list *steps, struct target node)
{
    bool moved = false, cordoned = false, lifted = false;

    vec_each(step, steps) {
        if (step->type != &step_update || step->status != STEP_DONE ||
            !target_equal(step->target, node))
            continue;
        if (toggles_cordon(step) && doc_flag(step->after, "spec.unschedulable", false))
            cordoned = !moved;
        else if (toggles_cordon(step))
            lifted = moved;
        moved |= is_move(step);
    }
    return cordoned && lifted;
}

struct step without_sharing(struct arena *arena, const step_list *steps, const struct step *step)
{
    static const char *const labels[] = { LABEL(MIG_CONFIG), LABEL(MIG_STATE), LABEL(PLUGIN_CONFIG),
                                          NULL };
    static const char *const cordon[] = { "spec.unschedulable", "metadata.annotations", NULL };
    struct step rest = *step;

    if (step->type != &step_update)
        return rest;
    if (differs_at(step, REFRESHED_AT))
        rest.type = NULL;
    rest.after = doc_copy(arena, step->after);
    if (is_move(step))
        keep_as_before(&rest, labels);
    if (toggles_cordon(step) && had_passing_cordon(steps, step->target))
        keep_as_before(&rest, cordon);
    return rest;
}

struct node_moves {
    const struct step *first, *last;
    bool slices, replicas;
};

static bool is_untouched(const struct node_moves *moves, const struct node *node, const char *key,
                         struct error *err)
{
    struct arena scratch = { 0 };
    const char *path = doc_path_join(&scratch, "metadata.labels", key),
               *now = labels_value(&node->object.labels, key);
    bool same = streq(now, doc_text(moves->last->after, path)) ||
                streq(now, doc_text(moves->first->before, path));

    arena_release(&scratch);
    return same || fail(err, ERROR_CONFLICT,
                        "conflict: the label %s of node %s has been changed by someone else", key,
                        node_name(node));
}

static void release_object(void *object)
{
    object_release(object);
}

static bool share_back(struct share_result *result, const struct node_moves *moves,
                       struct error *err)
{
    const struct node *node = as_node(cluster_get(result->op->cluster, moves->first->target));
    struct object *former = object_new(kind_get(KIND_NODE), moves->first->before, false);

    arena_defer(result->op->arena, release_object, former);
    if (!node)
        return fail(err, ERROR_CONFLICT, "conflict: node %s has been deleted since",
                    moves->first->target.name);
    return (!moves->slices || is_untouched(moves, node, MIG_CONFIG, err)) &&
           (!moves->replicas || is_untouched(moves, node, PLUGIN_CONFIG, err)) &&
           whatif_share_as(
               result, node,
               &(struct former_sharing){ as_node(former), moves->slices, moves->replicas }, err);
}

bool plan_share_back(struct plan *plan, const step_list *steps, struct error *err)
{
    struct share_result *result = share_result_new(plan, err);
    MAP(struct node_moves) by_node = { 0 };

    if (!result)
        return false;
    vec_each(step, steps) {
        struct node_moves *moves =
            is_move(step) ? map_put(plan->arena, &by_node, step->target.name) : NULL;

        if (!moves)
            continue;
        moves->first = moves->first ? moves->first : step;
        moves->last = step;
        moves->slices |= differs_at(step, LABEL(MIG_CONFIG));
        moves->replicas |= differs_at(step, LABEL(PLUGIN_CONFIG));
    }
    vec_each(moves, &by_node)
        if (!share_back(result, moves, err))
            return false;
    return plan_share_result(plan, result, err);
}

/* Equal for settings under which the node comes out the same; "" if they cannot work for it. */
static const char *outcome(struct gpu_operator *op, const struct node *node)
{
    struct node_cards cards = node_cards_of(op->arena, op, node);
    struct sharing sharing = sharing_of(node);
    struct node_prediction prediction;
    struct error err;

    if ((*sharing.layout && !sharing_find_layout(op, &cards, &sharing, &err)) ||
        !sharing_find_config(op, &sharing, &err) ||
        !predict_node(op, &cards, &sharing, &prediction, &err))
        return "";
    return arena_printf(op->arena, "%s %s", prediction_text(op->arena, &prediction),
                        text_or(prediction.method, ""));
}

bool nodes_share_alike(const struct cluster *a, const struct cluster *b, struct error *why)
{
    struct arena scratch = { 0 };
    struct gpu_operator *one = gpu_operator_new(&scratch, a, why),
                        *other = gpu_operator_new(&scratch, b, why);
    bool alike = one && other;

    cluster_each(node, a, KIND_NODE) {
        const char *now =
            alike && node_has_nvidia_cards(as_node(node)) ? outcome(one, as_node(node)) : "";

        if (*now && !streq(now, outcome(other, as_node(node))))
            alike = fail(why, ERROR_CONFLICT, "node %s uses it", node->id.name);
    }
    arena_release(&scratch);
    return alike;
}
