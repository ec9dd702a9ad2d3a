#include "core/source/demo/demo_operator.h"

#include "core/model/gpu/prediction.h"

static bool has_moved(const json_t *before, const json_t *after, const char *path)
{
    return !streq(doc_text(before, path), doc_text(after, path));
}

static const struct cluster *settings_in(struct arena *arena, json_t *items, json_t *node)
{
    struct cluster *cluster = cluster_fork(arena, &(struct cluster){ 0 });

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(cluster, id, COVERAGE_COMPLETE, NULL);
    doc_each(doc, items)
        if (doc == node || kind_among(kind_of_doc(doc), KINDS_SHARING))
            cluster_put(cluster, object_new(kind_of_doc(doc), doc_copy(arena, doc), true));
    return cluster;
}

void demo_operator_react(json_t *items, const json_t *before, json_t *node)
{
    bool has_layout = has_moved(before, node, LABEL(MIG_CONFIG)) && doc_at(node, LABEL(MIG_CONFIG));
    struct arena scratch = { 0 };
    struct gpu_operator *op = NULL;
    struct error ignored;

    if (has_layout || has_moved(before, node, LABEL(PLUGIN_CONFIG)))
        op = gpu_operator_new(&scratch, settings_in(&scratch, items, node), &ignored);
    if (op) {
        struct node_cards cards =
            node_cards_of(&scratch, op, as_node(cluster_items(op->cluster, KIND_NODE)[0]));
        struct sharing sharing = sharing_of(cards.node);
        struct node_prediction prediction;

        has_layout &= cards.mig_capable;
        if ((!has_layout || sharing_find_layout(op, &cards, &sharing, &ignored)) &&
            sharing_find_config(op, &sharing, &ignored) &&
            predict_node(op, &cards, &sharing, &prediction, &ignored))
            prediction_store(&scratch, &prediction, node);
        else if (has_layout)
            doc_set(node, LABEL(MIG_STATE), json_string("failed"));
        doc_set(node, "metadata.resourceVersion", NULL);
    }
    arena_release(&scratch);
}
