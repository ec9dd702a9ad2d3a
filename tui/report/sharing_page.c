#include "tui/report/sharing_page.h"

enum { CARD_COLUMNS = 64 };

/* A box with its right edge, `columns` wide unless the text needs more. */
static void put_box(struct page *page, enum role role, const char *text, int columns)
{
    page_put(page, role, "%-*s", columns - 1, text);
    page_put(page, ROLE_MUTED, "│");
}

/* A slice is as wide as its share of the card's memory. */
static void put_slices(struct page *page, const struct mig_card *card, const mig_mix *mix)
{
    int left = CARD_COLUMNS;

    vec_each(part, mix) {
        const struct mig_profile *profile = card ? mig_profile_of(card, part->name) : NULL;
        int columns = profile ? CARD_COLUMNS * profile->slots / card->slots : 0;

        for (int64_t i = 0; i < part->amount; i++) {
            put_box(page, ROLE_ACCENT, part->name, profile ? columns : 1);
            left = profile ? left - columns : 0;
        }
    }
    if (left > 0)
        put_box(page, ROLE_MUTED, "unused", left);
}

static void draw_card(struct page *page, const struct node_prediction *prediction,
                      const struct card_split *split, int64_t count)
{
    page_line(page, ROLE_MUTED, "  %2lld x │", (long long)count);
    if (split->sliced)
        put_slices(page, prediction->card, &split->mix);
    else
        put_box(page, ROLE_TEXT, "the whole card", CARD_COLUMNS);
}

static void draw_cards(struct page *page, const struct node_prediction *prediction)
{
    const split_list *splits = &prediction->splits;

    for (size_t start = 0, end = 0; start < splits->count; start = end) {
        while (end < splits->count && splits_equal(&splits->items[start], &splits->items[end]))
            end++;
        draw_card(page, prediction, &splits->items[start], (int64_t)(end - start));
    }
    if (!prediction->method)
        return;
    page_line(page, ROLE_TEXT, "  %lld pods on each %s, by %s: ", (long long)prediction->replicas,
              prediction->geometry.slices.count ? "slice" : "card",
              streq(prediction->method, MPS) ? "MPS" : "time-slicing");
    if (streq(prediction->method, MPS))
        page_put(page, ROLE_TEXT, "each may use 1/%lld of its memory",
                 (long long)prediction->replicas);
    else
        page_put(page, ROLE_WARNING, "any one can take all of its memory");
}

static const struct node *node_before(const struct plan *plan,
                                      const struct node_prediction *prediction)
{
    return as_node(cluster_find(plan->before, KIND_NODE, "", prediction->node));
}

static void put_offer(struct page *page, const char *names,
                      const struct node_prediction *prediction)
{
    page_line(page, ROLE_HEADING, "%s: ", names);
    page_hang(page);
    page_put(page, ROLE_TEXT, "%s", prediction_text(page->arena, prediction));
}

void page_cards(struct page *page, const struct plan *plan)
{
    if (plan->nodes.count == 0)
        return;
    put_offer(page, plan->nodes.items->prediction.node, &plan->nodes.items->prediction);
    draw_cards(page, &plan->nodes.items->prediction);
}

/* Those that it has now and that get another value, or go. New ones break no selector. */
static string_list label_changes(struct arena *arena, const struct node *old,
                                 const struct node_prediction *prediction)
{
    string_list changes = { 0 };

    vec_each(label, &old->object.labels) {
        const char *predicted = labels_get(&prediction->labels, label->key);

        if (!starts_with(label->key, NVIDIA_GPU ".") ||
            (predicted && streq(predicted, label->value)))
            continue;
        vec_push(arena, &changes,
                 arena_printf(arena, "%s: %s -> %s%s", label->key, label->value,
                              predicted && ends_with(label->key, ".memory") ? "about " : "",
                              text_or(predicted, "unknown")));
    }
    return changes;
}

struct node_group {
    const struct node_prediction *prediction;
    string_list names, changes;
    const char *offered;
};

void page_planned_nodes(struct page *page, const struct plan *plan)
{
    struct arena *arena = page->arena;
    planned_node_list nodes = plan_nodes(arena, plan);
    MAP(struct node_group) groups = { 0 };

    vec_each(node, &nodes) {
        const struct node_prediction *prediction = &(*node)->prediction;
        const struct node *old = node_before(plan, prediction);
        resource_list devices = old ? nvidia_devices(arena, old) : (resource_list){ 0 };
        string_list changes =
            old && (*node)->changes ? label_changes(arena, old, prediction) : (string_list){ 0 };
        const char *offered = (*node)->changes ? resources_text(arena, &devices) : "the same";
        struct node_group *group =
            map_put(arena, &groups,
                    arena_printf(arena, "%s %s %s", prediction_text(arena, prediction), offered,
                                 strings_join(arena, &changes, " ")));

        *group = (struct node_group){ prediction, group->names, changes, offered };
        vec_push(arena, &group->names, prediction->node);
    }
    if (groups.count > 0)
        page_heading(page, "Afterwards");
    vec_each(group, &groups) {
        put_offer(page, strings_phrase(arena, &group->names, 3), group->prediction);
        page_put(page, ROLE_MUTED, "%s (now %s)", group->names.count > 1 ? " each" : "",
                 group->offered);
        draw_cards(page, group->prediction);
        vec_each(change, &group->changes)
            page_line(page, ROLE_MUTED, "  %s", *change);
    }
}

json_t *planned_nodes_json(const struct plan *plan)
{
    struct arena scratch = { 0 };
    planned_node_list nodes = plan_nodes(&scratch, plan);
    json_t *array = json_array();

    vec_each(node, &nodes) {
        const struct node_prediction *prediction = &(*node)->prediction;
        json_t *resources = prediction->resources.count ? json_object() : json_null();
        json_t *json = json_pack("{so so s{}}", "name", doc_string(prediction->node), "resources",
                                 resources, "labels");

        vec_each(resource, &prediction->resources)
            json_object_set_new(resources, resource->name, known_or_null(resource->amount));
        labels_store(&scratch, &prediction->labels, json, "labels");
        json_array_append_new(array, json);
    }
    arena_release(&scratch);
    return array;
}
