/* Writing new layouts and device plugin configurations into the GPU operator's ConfigMaps. */
#include "core/change/sharing/share.h"

#include "core/encoding/yaml_write.h"

/* The ConfigMap of that name, to be changed; a new one if there is none. */
static json_t *open_config(struct plan *plan, const struct gpu_operator *op, const char *name,
                           struct error *err)
{
    const struct object *stored = operator_config(op, name);

    if (!cluster_require(op->cluster, KIND_BIT(KIND_GPU_CONFIG), err))
        return NULL;
    if (stored)
        return plan_edit(plan, stored->id, err);
    if (!*op->namespace) {
        error_set(err, ERROR_NOT_FOUND, "",
                  "ClusterPolicy %s has no status.namespace, which says where its ConfigMaps go",
                  op->policy->id.name);
        return NULL;
    }
    return arena_json(plan->arena, json_pack("{ss ss s{so so}}", "apiVersion", "v1", "kind",
                                             "ConfigMap", "metadata", "name", doc_string(name),
                                             "namespace", doc_string(op->namespace)));
}

/* Stores it, and has the policy name it in `field`. */
static bool put_config(struct plan *plan, const struct gpu_operator *op, json_t *config,
                       const char *field, struct error *err)
{
    json_t *policy = plan_edit(plan, op->policy->id, err);

    doc_set(policy, field, doc_string(doc_text(config, "metadata.name")));
    return policy && plan_put(plan, config, err) && plan_put(plan, policy, err);
}

static bool write_configs(struct plan *plan, const struct share_result *result, struct error *err)
{
    const struct gpu_operator *op = result->op;
    json_t *config =
        open_config(plan, op, text_or(op->plugin_configs, "gpuadm-device-plugin"), err);
    const char *key;
    json_t *document;

    json_object_foreach(result->new_configs, key, document)
        doc_set(config, doc_path_join(plan->arena, "data", key),
                doc_string(yaml_text(plan->arena, document)));
    return config && put_config(plan, op, config, POLICY_PLUGIN_CONFIGS, err);
}

/* One file now serves all models, so each entry gets a filter for the model that it came from. */
static void add_entries(struct arena *arena, json_t *layouts, const char *name, json_t *entries,
                        const struct mig_card *card)
{
    json_t *kept = doc_array(layouts, doc_path_join(arena, "", name));

    doc_each(entry, entries) {
        json_t *copy = doc_copy(arena, entry);
        bool is_new = true;

        if (card && !doc_is_empty(doc_at(entry, "mig-devices")))
            doc_set(copy, "device-filter", json_pack("[s]", card->pci_id));
        doc_each(other, kept)
            is_new &= !json_equal(other, copy);
        if (is_new)
            json_array_append(kept, copy);
    }
}

/* A custom file replaces the standard layouts, so it starts with all that the nodes have now. */
static const char *present_layouts(struct gpu_operator *op)
{
    struct arena *arena = op->arena;
    const struct object *standard = operator_config(op, DEFAULT_LAYOUTS);
    json_t *added = arena_json(arena, json_object()), *entries;
    struct layouts base = { 0 }, own;
    struct error ignored;
    const char *name;

    if (standard)
        operator_layouts(op, "", NULL, &base, &ignored);
    cluster_each(object, op->cluster, KIND_NODE) {
        struct node_cards cards = node_cards_of(arena, op, as_node(object));

        if (!cards.mig_capable ||
            !operator_layouts(op, object->id.name, cards.card, &own, &ignored))
            continue;
        json_object_foreach(own.by_name, name, entries)
            if (!json_object_get(base.by_name, name) &&
                (cards.card || streq(name, LAYOUT_OFF) ||
                 streq(name, sharing_of(cards.node).layout)))
                add_entries(arena, added, name, entries, cards.card);
    }
    return layout_file_with(arena, doc_text(standard ? standard->doc : NULL, LAYOUT_FILE), added);
}

static bool write_layouts(struct plan *plan, const struct share_result *result, struct error *err)
{
    struct gpu_operator *op = result->op;
    json_t *config = open_config(plan, op, text_or(op->custom_layouts, "gpuadm-mig-layouts"), err);
    const char *text = *op->custom_layouts ? doc_text(config, LAYOUT_FILE) : present_layouts(op);

    doc_set(config, LAYOUT_FILE,
            doc_string(layout_file_with(plan->arena, text, result->new_layouts)));
    return config && put_config(plan, op, config, POLICY_LAYOUTS, err);
}

bool plan_gpu_settings(struct plan *plan, const struct share_result *result, struct error *err)
{
    return (!result->new_layouts || write_layouts(plan, result, err)) &&
           (!result->new_configs || write_configs(plan, result, err));
}
