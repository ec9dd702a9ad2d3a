#include "core/whatif/share.h"

#include "core/base/numbers.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"
#include "core/model/names.h"
#include "core/sim/scheduler/reach.h"

bool pod_holds_nvidia_devices(const struct pod *pod)
{
    vec_each(request, &pod->requests)
        if (request->amount > 0 && is_nvidia_device(request->name))
            return pod_holds_resources(pod);
    return false;
}

static bool is_sliced(const struct node_cards *cards)
{
    return cards->geometry.slices.count > 0 ||
           strstr(accelerator_product(cards->node, NVIDIA_GPU), "-MIG-");
}

static bool check_node(const struct gpu_operator *op, const struct node *node, struct error *err)
{
    if (!node_has_nvidia_cards(node))
        return fail(err, ERROR_INVALID, "it has no NVIDIA GPU");
    if (plugin_switched_off_by(node))
        return fail(err, ERROR_INVALID, "the label %s=false keeps the device plugin off it",
                    plugin_switched_off_by(node));
    return doc_flag(op->policy->doc, "spec.devicePlugin.enabled", true) ||
           fail(err, ERROR_INVALID, "ClusterPolicy %s has turned the device plugin off",
                op->policy->id.name);
}

static bool check_mig(const struct gpu_operator *op, const struct node_cards *cards,
                      struct error *err)
{
    const label_map *labels = &cards->node->object.labels;

    if (!cards->mig_capable)
        return fail(err, ERROR_INVALID,
                    "its card%s%s cannot do MIG: the node has no label nvidia.com/mig.capable=true",
                    *cards->product ? " " : "", cards->product);
    if (streq(labels_value(labels, "nvidia.com/gpu.deploy.mig-manager"), "false"))
        return fail(
            err, ERROR_INVALID,
            "the label nvidia.com/gpu.deploy.mig-manager=false keeps the MIG manager off it");
    return doc_flag(op->policy->doc, "spec.migManager.enabled", true) ||
           fail(err, ERROR_INVALID, "ClusterPolicy %s has turned the MIG manager off",
                op->policy->id.name);
}

/* Puts `value` among the `drafts`, under a name that `existing` does not have either. */
static const char *add_draft(struct arena *arena, json_t **drafts, const json_t *existing,
                             const char *stem, json_t *value)
{
    const char *name = stem;

    if (!*drafts)
        *drafts = arena_json(arena, json_object());
    for (int i = 2;
         json_object_get(existing, name) ||
         (json_object_get(*drafts, name) && !json_equal(json_object_get(*drafts, name), value));
         i++)
        name = arena_printf(arena, "%s-%d", stem, i);
    json_object_set(*drafts, name, value);
    return name;
}

/* Whether the layout gives every card something, and the node that geometry. */
static bool yields(struct arena *arena, const json_t *entries, const struct node_cards *cards,
                   const struct geometry *wanted)
{
    struct error ignored;
    struct geometry geometry;
    split_list splits;

    if ((!cards->card && layout_has_filters(entries)) ||
        !layout_resolve(arena, entries, cards->card ? cards->card->pci_id : NULL,
                        max_int64(cards->count, 1), &splits, &ignored))
        return false;
    vec_each(split, &splits)
        if (!split->matched)
            return false;
    geometry = geometry_of(arena, &splits);
    return geometry_equal(&geometry, wanted);
}

/* Names a layout that the node has with that geometry, its `layout` first. False if none has. */
static bool pick_layout(struct arena *arena, const struct layouts *layouts,
                        const struct geometry *wanted, struct node_change *change)
{
    struct sharing *sharing = &change->sharing;
    const json_t *entries = json_object_get(layouts->by_name, sharing->layout);
    const char *name;
    json_t *other;

    if (entries && yields(arena, entries, &change->cards, wanted))
        return (sharing->entries = entries) != NULL;
    json_object_foreach(layouts->by_name, name, other) {
        if (yields(arena, other, &change->cards, wanted) &&
            !name_complaint(arena, NAME_LABEL_VALUE, name)) {
            sharing->layout = name;
            sharing->entries = other;
            return true;
        }
    }
    return false;
}

/* An empty mix turns MIG off. */
static bool choose_mix(struct share_result *result, const mig_mix *mix, int64_t sliced,
                       struct node_change *change, struct error *err)
{
    struct arena *arena = result->op->arena;
    const struct node_cards *cards = &change->cards;
    int64_t all = max_int64(cards->count, 1);
    struct geometry wanted = { 0 };
    struct layouts layouts;
    json_t *entries;
    char *stem;

    if (sliced > cards->count)
        return fail(err, ERROR_INVALID, "its labels count %lld card%s, not %lld",
                    (long long)cards->count, plural((size_t)cards->count), (long long)sliced);
    if ((cards->card && !mig_mix_check(arena, cards->card, mix, err)) ||
        !operator_layouts(result->op, node_name(cards->node), cards->card, &layouts, err))
        return false;
    sliced = sliced ? sliced : all;
    wanted.whole = mix->count ? all - sliced : all;
    resources_add(arena, &wanted.slices, mix, sliced);
    if (pick_layout(arena, &layouts, &wanted, change))
        return true;
    stem = arena_printf(
        arena, "gpuadm-%.48s%s", text_or(mig_mix_text(arena, mix), "off"),
        sliced < all ? arena_printf(arena, "-%lldof%lld", (long long)sliced, (long long)all) : "");
    for (char *plus = stem; (plus = strchr(plus, '+'));)
        *plus = '-';
    change->sharing.entries = entries = layout_of_mix(arena, mix, sliced, all);
    change->sharing.layout = add_draft(arena, &result->new_layouts, layouts.by_name, stem, entries);
    return true;
}

static bool choose_layout(struct share_result *result, const struct share_request *request,
                          struct node_change *change, struct error *err)
{
    struct gpu_operator *op = result->op;
    const char *text = request->layout, *complaint;
    struct layouts layouts;
    mig_mix mix;

    if (!check_mig(op, &change->cards, err) ||
        !operator_layouts(op, node_name(change->cards.node), change->cards.card, &layouts, err))
        return false;
    if (mig_is_mix(text) && !json_object_get(layouts.by_name, text))
        return mig_mix_parse(op->arena, change->cards.card, text, &mix, err) &&
               choose_mix(result, &mix, request->cards, change, err);
    if (request->cards)
        return fail(err, ERROR_INVALID,
                    "layout %s says itself which cards it splits; give a mix such as 7x1g.10gb "
                    "with a number of cards",
                    text);
    if ((complaint = name_complaint(op->arena, NAME_LABEL_VALUE, text)))
        return fail(err, ERROR_INVALID, "a layout's name goes into a label: %s", complaint);
    change->sharing.layout = text;
    if (sharing_find_layout(op, &change->cards, &change->sharing, err))
        return true;
    if (err->code == ERROR_NOT_FOUND && layouts.origin == LAYOUTS_CUSTOM &&
        starts_with(text, "all-"))
        error_append(err, " (it replaces the standard layouts; a mix such as 7x1g.10gb is added to "
                          "it)");
    return false;
}

/* Without what only spells out a default. */
static json_t *normalized(struct arena *arena, const json_t *config)
{
    static const char *const switches[] = { "sharing.timeSlicing.renameByDefault",
                                            "sharing.timeSlicing.failRequestsGreaterThanOne",
                                            "sharing.mps.renameByDefault" };
    json_t *copy = doc_copy(arena, config);

    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (json_is_false(doc_at(copy, switches[i])))
            doc_set(copy, switches[i], NULL);
    return copy;
}

/* The node's present document with other sharing, so that its flags stay. */
static json_t *wanted_config(struct gpu_operator *op, const struct share_request *request,
                             const struct node_change *change)
{
    struct arena *arena = op->arena;
    const json_t *old = change->sharing.config;
    const char *path = request->method == SHARE_MPS ? "sharing.mps" : "sharing.timeSlicing";
    json_t *config = json_is_object(old) ? doc_copy(arena, old) : arena_json(arena, json_object());
    const struct geometry *geometry = &change->cards.geometry;
    bool mixed = streq(operator_strategy(op, old, &change->cards.node->object.labels), "mixed");
    string_list names = { 0 };
    json_t *replication;

    doc_set(config, "version", json_string("v1"));
    doc_set(config, "sharing", NULL);
    if (request->method == SHARE_OFF)
        return config;
    if (!mixed || geometry->whole > 0 || geometry->slices.count == 0)
        vec_push(arena, &names, NVIDIA_GPU);
    for (size_t i = 0; mixed && i < geometry->slices.count; i++)
        vec_push(arena, &names,
                 arena_printf(arena, NVIDIA_SLICE "%s", geometry->slices.items[i].name));
    strings_sort(&names);
    doc_set(config, path, replication = json_object());
    doc_set(replication, "renameByDefault", request->rename ? json_true() : NULL);
    doc_set(replication, "failRequestsGreaterThanOne",
            json_deep_copy(doc_at(doc_at(old, path), "failRequestsGreaterThanOne")));
    vec_each(name, &names)
        json_array_append_new(doc_array(replication, "resources"),
                              json_pack("{so sI}", "name", doc_string(*name), "replicas",
                                        (json_int_t)request->replicas));
    return normalized(arena, config);
}

/* Its resources, and the label that tells MPS from time-slicing. */
static bool is_in_place(const struct node_prediction *prediction, const struct node *node)
{
    return prediction_is_offered(prediction, node) &&
           (node->single_replica.count > 0) ==
               (prediction->method && streq(prediction->method, MPS));
}

static bool has_replicas(const struct node *node)
{
    vec_each(resource, &node->allocatable)
        if (resource->amount > 0 && accelerator_replicas(node, resource->name) > 1)
            return true;
    return false;
}

/* The plugin reads a key only when the label moves, so an edit of the present one would not do. */
static bool choose_key(struct share_result *result, const struct share_request *request,
                       struct node_change *change, struct error *err)
{
    struct gpu_operator *op = result->op;
    struct arena *arena = op->arena;
    const struct object *stored = operator_config(op, op->plugin_configs);
    const char *present = operator_key_in_force(op, change->sharing.key), *key;
    json_t *wanted = wanted_config(op, request, change),
           *data = stored ? doc_at(stored->doc, "data") : NULL, *text;
    bool same = json_equal(normalized(arena, change->sharing.config), wanted);
    struct error ignored;

    if (!cluster_require(op->cluster, KIND_BIT(KIND_GPU_CONFIG), err))
        return false;
    change->sharing.config = wanted;
    if (!predict_node(op, &change->cards, &change->sharing, &change->prediction, err))
        return false;
    if (same && request->method != SHARE_OFF &&
        is_in_place(&change->prediction, change->cards.node))
        return true;
    change->moves_key = true;
    json_object_foreach(data, key, text) {
        if (!streq(key, present) && !name_complaint(arena, NAME_LABEL_VALUE, key) &&
            json_equal(normalized(arena, operator_plugin_config(op, key, &ignored)), wanted)) {
            change->sharing.key = key;
            return true;
        }
    }
    key = request->method == SHARE_OFF
              ? "gpuadm-off"
              : arena_printf(arena, "gpuadm-%s-%lld%s",
                             request->method == SHARE_MPS ? MPS : TIME_SLICING,
                             (long long)request->replicas, request->rename ? "-renamed" : "");
    change->sharing.key = add_draft(arena, &result->new_configs, data, key, wanted);
    return true;
}

/* Running pods would count against fewer devices or a name that is gone, or run outside MPS. */
static bool replicas_need_idle_gpus(struct arena *arena, const struct node_change *change)
{
    const struct node_prediction *prediction = &change->prediction;
    resource_list offered = nvidia_devices(arena, change->cards.node);

    vec_each(resource, &offered)
        if (resources_get(&prediction->resources, resource->name) < resource->amount)
            return true;
    return offered.count == 0 || change->cards.node->single_replica.count > 0 ||
           (prediction->method && streq(prediction->method, MPS));
}

/* `basis` has the cards to predict from. */
static bool finish(struct share_result *result, const struct node_cards *basis, bool sets_layout,
                   struct node_change *change, struct error *err)
{
    const struct node_cards *cards = &change->cards;
    const struct node *node = cards->node;
    struct node_prediction *prediction = &change->prediction;
    bool stays_whole, same_geometry;

    if (!predict_node(result->op, basis, &change->sharing, prediction, err))
        return false;
    stays_whole = !is_sliced(cards) && prediction->geometry.whole > 0 &&
                  prediction->geometry.slices.count == 0;
    same_geometry = !prediction_is_exact(prediction) ||
                    geometry_equal(&cards->geometry, &prediction->geometry) || stays_whole;
    change->moves_layout =
        sets_layout && (!streq(change->sharing.layout, sharing_of(node).layout) ||
                        has_open_mig_change(node) || !same_geometry);
    if (change->moves_layout)
        change->needs_idle_gpus =
            !stays_whole || nvidia_devices(result->op->arena, node).count == 0;
    if (change->moves_key)
        change->needs_idle_gpus |= replicas_need_idle_gpus(result->op->arena, change);
    if (node->not_ready && (change->moves_layout || change->moves_key))
        return fail(err, ERROR_INVALID,
                    "it is not ready, so nothing on it would act on the change");
    vec_push(result->op->arena, &result->changes, *change);
    return true;
}

static bool share(struct share_result *result, const struct node *node,
                  const struct share_request *request, struct error *err)
{
    struct gpu_operator *op = result->op;
    struct node_change change = { node_cards_of(op->arena, op, node), sharing_of(node) };
    bool sets_layout = request->method == SHARE_MIG, sets_key = !sets_layout, has_config;

    if (!check_node(op, node, err))
        return false;
    /* A key that is missing or broken can be left, but the plugin would not start again with it. */
    has_config = sharing_find_config(op, &change.sharing, err);
    if (!has_config && (sets_layout || err->code == ERROR_FORBIDDEN))
        return false;
    if (sets_layout && !choose_layout(result, request, &change, err))
        return false;
    if (request->method == SHARE_OFF) {
        sets_layout = is_sliced(&change.cards) || has_open_mig_change(node) ||
                      (change.cards.mig_capable && *change.sharing.layout &&
                       !streq(change.sharing.layout, LAYOUT_OFF));
        sets_key = !has_config || config_replication(change.sharing.config) || has_replicas(node);
    }
    if (request->method == SHARE_OFF && sets_layout) {
        change.sharing.layout = LAYOUT_OFF;
        if (!check_mig(op, &change.cards, err) ||
            !choose_mix(result, &(mig_mix){ 0 }, 0, &change, err))
            return false;
    }
    return (!sets_key || choose_key(result, request, &change, err)) &&
           finish(result, &change.cards, sets_layout, &change, err);
}

bool whatif_share(struct share_result *result, const struct node *node,
                  const struct share_request *request, struct error *err)
{
    return share(result, node, request, err) || fail_at(err, "node %s: ", node_name(node));
}

/* To remove the label would undo nothing, and the former one may have named a layout that failed.
 */
static bool restore_layout(struct share_result *result, struct node_change *change,
                           struct error *err)
{
    struct gpu_operator *op = result->op;
    const struct node_cards *former = &change->cards;
    struct layouts layouts;

    if (former->geometry_known && !is_sliced(former)) {
        change->sharing.layout = text_or(change->sharing.layout, LAYOUT_OFF);
        return choose_mix(result, &(mig_mix){ 0 }, 0, change, err);
    }
    if (!operator_layouts(op, node_name(former->node), former->card, &layouts, err))
        return false;
    if (pick_layout(op->arena, &layouts, &former->geometry, change))
        return true;
    if (*change->sharing.layout)
        return sharing_find_layout(op, former, &change->sharing, err);
    return fail(err, ERROR_NOT_FOUND, "no layout in %s gives it the slices that it had",
                layouts.title);
}

bool whatif_share_as(struct share_result *result, const struct node *node,
                     const struct former_sharing *former, struct error *err)
{
    struct gpu_operator *op = result->op;
    struct node_cards basis = node_cards_of(op->arena, op, former->slices ? former->node : node);
    struct node_change change = { basis, sharing_of(basis.node) };
    bool ok;

    change.sharing.key = sharing_of(former->replicas ? former->node : node).key;
    change.moves_key = !streq(change.sharing.key, sharing_of(node).key);
    ok = sharing_find_config(op, &change.sharing, err) &&
         (!former->slices || restore_layout(result, &change, err));
    change.cards = node_cards_of(op->arena, op, node);
    return (ok && finish(result, &basis, former->slices, &change, err)) ||
           fail_at(err, "node %s: ", node_name(node));
}

static bool suits_all(struct gpu_operator *op, const object_list *nodes, const char *layout)
{
    struct share_result trial = { op };
    struct error ignored;

    vec_each(node, nodes)
        if (!share(&trial, as_node(*node), &(struct share_request){ SHARE_MIG, layout }, &ignored))
            return false;
    /* A mix that has a name is on offer under that. */
    return !mig_is_mix(layout) || trial.new_layouts;
}

string_list legal_layouts(struct gpu_operator *op, const object_list *nodes)
{
    struct arena *arena = op->arena;
    string_list all = { 0 }, legal = { 0 };
    struct string_set kinds = { 0 };
    object_list samples = { 0 };
    struct node_cards cards;
    struct layouts layouts;
    struct error ignored;
    mig_mix_list mixes = { 0 };

    vec_each(node, nodes) {
        cards = node_cards_of(arena, op, as_node(*node));
        if (set_add(arena, &kinds,
                    arena_printf(arena, "%s %lld %d %s", cards.product, (long long)cards.count,
                                 cards.mig_capable, sharing_of(cards.node).key)))
            vec_push(arena, &samples, *node);
    }
    if (samples.count == 0)
        return legal;
    cards = node_cards_of(arena, op, as_node(samples.items[0]));
    if (operator_layouts(op, node_name(cards.node), cards.card, &layouts, &ignored))
        all = doc_keys(arena, layouts.by_name);
    strings_sort(&all);
    if (cards.card)
        mixes = mig_mixes(arena, cards.card, true);
    for (size_t i = mixes.count; i-- > 0;)
        vec_push(arena, &all, mig_mix_text(arena, &mixes.items[i]));
    vec_each(layout, &all)
        if (suits_all(op, &samples, *layout))
            vec_push(arena, &legal, *layout);
    return legal;
}

bool profile_serves(struct arena *arena, const struct profile *profile, const char *resource,
                    const object_list *nodes)
{
    const struct pod *pod;

    if (!profile->enabled || !strings_contain(&profile->accelerators, resource))
        return false;
    pod = pod_from_doc(arena, profile_pod(arena, profile, 0));
    vec_each(node, nodes)
        if (pod_selects_node(pod, as_node(*node)) && !lasting_obstacle(as_node(*node), pod))
            return true;
    return *profile->queue != '\0';
}

bool any_profile_serves(struct arena *arena, const struct cluster *cluster, const char *resource,
                        const object_list *nodes)
{
    profile_list profiles = cluster_profiles(arena, cluster);

    vec_each(profile, &profiles)
        if (profile_serves(arena, profile, resource, nodes))
            return true;
    return false;
}
