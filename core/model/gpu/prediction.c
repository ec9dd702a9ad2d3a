#include "core/model/gpu/prediction.h"

#include "core/base/numbers.h"
#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"

#define MPS_CAPABLE "nvidia.com/mps.capable"

enum { MOST_MPS_BEFORE_TURING = 16 };

struct sharing sharing_of(const struct node *node)
{
    return (struct sharing){ labels_value(&node->object.labels, MIG_CONFIG),
                             labels_value(&node->object.labels, PLUGIN_CONFIG) };
}

/* The profile of a name such as all-1g.10gb, or NULL. */
static const char *uniform_profile(const char *layout)
{
    return starts_with(layout, "all-") && mig_is_mix(layout + strlen("all-"))
               ? layout + strlen("all-")
               : NULL;
}

bool sharing_find_layout(struct gpu_operator *op, const struct node_cards *cards,
                         struct sharing *sharing, struct error *err)
{
    const char *name = sharing->layout, *profile = uniform_profile(name);
    struct layouts layouts;
    string_list names;

    if (!operator_layouts(op, node_name(cards->node), cards->card, &layouts, err))
        return false;
    sharing->entries = json_object_get(layouts.by_name, name);
    sharing->trusts_filters = layouts.origin == LAYOUTS_GENERATED;
    if (sharing->entries || (layouts.origin == LAYOUTS_ASSUMED && !cards->card &&
                             (profile || streq(name, "all-balanced"))))
        return true;
    if (profile && cards->card &&
        !mig_mix_check(op->arena, cards->card, &(mig_mix){ &(struct resource){ profile, 1 }, 1 },
                       err))
        return false;
    names = doc_keys(op->arena, layouts.by_name);
    return fail(err, ERROR_NOT_FOUND, "there is no layout %s in %s%s", name, layouts.title,
                did_you_mean(op->arena, &names, name));
}

bool sharing_find_config(struct gpu_operator *op, struct sharing *sharing, struct error *err)
{
    return (sharing->config = operator_plugin_config(op, sharing->key, err)) != NULL;
}

const json_t *config_replication(const json_t *config)
{
    const json_t *mps = doc_at(config, "sharing.mps");

    return doc_is_empty(mps) ? doc_at(config, "sharing.timeSlicing") : mps;
}

/* A prediction under way. */
struct predictor {
    struct arena *arena;
    const struct node_cards *cards;
    const struct sharing *sharing;
    const char *strategy;
    struct node_prediction *prediction;
    bool geometry_known;
};

static void cannot_predict(struct predictor *state, const char *what, const char *why)
{
    vec_push(state->arena, &state->prediction->unknown,
             arena_printf(state->arena, "%s on %s: %s", what, state->prediction->node, why));
}

static const char *unknown_card(const struct predictor *state)
{
    return arena_printf(state->arena, "gpuadm does not know the profiles of its card, %s",
                        text_or(state->cards->product, "which has no product label"));
}

/* A profile such as 1c.3g.40gb divides a slice further, by rules of its own. */
static bool has_compute_instances(const mig_mix *mix)
{
    vec_each(part, mix)
        if (strstr(part->name, "c."))
            return true;
    return false;
}

static bool check_splits(struct predictor *state, const split_list *splits, struct error *err)
{
    const struct mig_card *card = state->cards->card;
    bool matched = false, checked = true;

    vec_each(split, splits) {
        matched |= split->matched;
        if (split->mix.count > 0 && (!card || has_compute_instances(&split->mix)))
            checked = false;
        else if (card && !mig_mix_check(state->arena, card, &split->mix, err))
            return false;
    }
    if (!checked)
        cannot_predict(state, "whether the layout fits",
                       card ? "it has compute instances" : unknown_card(state));
    return matched ||
           fail(err, ERROR_INVALID,
                "none of its entries is for these cards (%s), so the MIG manager would report "
                "success and change nothing",
                state->cards->product);
}

static bool resolve_layout(struct predictor *state, struct error *err)
{
    const struct node_cards *cards = state->cards;
    const struct sharing *sharing = state->sharing;
    const char *pci_id = cards->card && !sharing->trusts_filters ? cards->card->pci_id : NULL;
    struct node_prediction *prediction = state->prediction;
    split_list splits;

    if (!sharing->entries ||
        (!pci_id && !sharing->trusts_filters && layout_has_filters(sharing->entries))) {
        cannot_predict(state, "whether the layout fits, and how many slices it makes",
                       unknown_card(state));
        if (uniform_profile(sharing->layout))
            resources_set(state->arena, &prediction->geometry.slices,
                          uniform_profile(sharing->layout), AMOUNT_UNKNOWN);
        return true;
    }
    if (!layout_resolve(state->arena, sharing->entries, pci_id, max_int64(cards->count, 1), &splits,
                        err) ||
        !check_splits(state, &splits, err))
        return false;
    prediction->geometry = geometry_of(state->arena, &splits);
    state->geometry_known = true;
    vec_each(split, &splits)
        state->geometry_known &= split->matched || cards->geometry.slices.count == 0;
    if (!state->geometry_known) {
        cannot_predict(state, "the resources", "the layout leaves some split cards as they are");
        prediction->geometry = (struct geometry){ 0 };
    } else if (cards->count == 0) {
        cannot_predict(state, "the amounts", "its labels do not say how many cards it has");
        prediction->geometry.whole *= AMOUNT_UNKNOWN;
        vec_each(slices, &prediction->geometry.slices)
            slices->amount = AMOUNT_UNKNOWN;
    } else {
        prediction->splits = splits;
    }
    return true;
}

static bool check_strategy(const struct predictor *state, struct error *err)
{
    const struct geometry *geometry = &state->prediction->geometry;
    bool is_mix = geometry->slices.count > 1 || (geometry->slices.count > 0 && geometry->whole) ||
                  (!state->geometry_known && streq(state->sharing->layout, "all-balanced"));

    if (state->geometry_known && !geometry->whole && geometry->slices.count == 0)
        return fail(err, ERROR_INVALID,
                    "it turns MIG on and makes no slice, so the node would offer nothing");
    vec_each(split, &state->prediction->splits)
        is_mix |= split->sliced && split->mix.count == 0;
    if (streq(state->strategy, "single") && is_mix)
        return fail(err, ERROR_INVALID,
                    "the MIG strategy is single, which needs one profile on all cards of a node; "
                    "with this mix the device plugin would offer nothing. spec.mig.strategy of the "
                    "ClusterPolicy can be set to mixed, but that reaches every GPU node");
    if (streq(state->strategy, "none") && (geometry->slices.count > 0 || !state->geometry_known))
        return fail(err, ERROR_INVALID,
                    "the MIG strategy is none, so the device plugin would offer no slice. Set "
                    "spec.mig.strategy of the ClusterPolicy first, which reaches every GPU node");
    return true;
}

static bool find_geometry(struct predictor *state, struct error *err)
{
    const struct node_cards *cards = state->cards;
    const struct sharing *sharing = state->sharing;

    if (sharing->entries ||
        (*sharing->layout && !streq(sharing->layout, sharing_of(cards->node).layout)))
        return (resolve_layout(state, err) && check_strategy(state, err)) ||
               fail_at(err, "layout %s: ", sharing->layout);
    state->prediction->geometry = cards->geometry;
    state->geometry_known = cards->geometry_known;
    if (!cards->geometry_known)
        cannot_predict(state, "the resources", "it offers no GPU now, and its labels count none");
    return true;
}

static int64_t most_mps_replicas(const struct node *node)
{
    const char *version = labels_value(&node->object.labels, NVIDIA_GPU ".compute.major");
    int64_t major, minor = 0;

    parse_integer(labels_value(&node->object.labels, NVIDIA_GPU ".compute.minor"), &minor);
    return parse_integer(version, &major) && (major < 7 || (major == 7 && minor < 5))
               ? MOST_MPS_BEFORE_TURING
               : MOST_MPS_REPLICAS;
}

static bool uses_mps(const json_t *config)
{
    return !doc_is_empty(doc_at(config, "sharing.mps"));
}

static bool check_replication(const struct predictor *state, struct error *err)
{
    const json_t *replication = config_replication(state->sharing->config);
    bool mps = uses_mps(state->sharing->config);
    int64_t most = most_mps_replicas(state->cards->node);

    if (!doc_is_empty(replication) && json_array_size(doc_at(replication, "resources")) == 0)
        return fail(err, ERROR_INVALID, "its sharing configuration lists no resources");
    doc_each(resource, doc_at(replication, "resources")) {
        int64_t replicas = doc_integer(resource, "replicas", 0);

        if (replicas < LEAST_REPLICAS)
            return fail(err, ERROR_INVALID,
                        "the device plugin needs at least %d replicas, not %lld", LEAST_REPLICAS,
                        (long long)replicas);
        if (mps && replicas > most)
            return fail(err, ERROR_INVALID, "MPS allows at most %lld replicas on this card",
                        (long long)most);
    }
    if (mps && streq(state->strategy, "mixed"))
        return fail(err, ERROR_INVALID,
                    "the device plugin refuses MPS under the MIG strategy mixed, which the "
                    "ClusterPolicy sets for every GPU node");
    if (mps && state->prediction->geometry.slices.count > 0)
        return fail(err, ERROR_INVALID,
                    "MPS does not work on MIG slices; turn the one off before the other goes on");
    return true;
}

static int64_t replicas_of(const json_t *config, const char *resource)
{
    doc_each(entry, doc_at(config_replication(config), "resources")) {
        const char *name = doc_text(entry, "name");

        /* The plugin puts its domain before a name that has none. */
        if (streq(name, strchr(name, '/') ? resource : strchr(resource, '/') + 1))
            return doc_integer(entry, "replicas", 1);
    }
    return 1;
}

static bool is_device_label(const char *key)
{
    static const char *const own[] = { "product", "count", "memory", "replicas",
                                       "sharing-strategy" };

    for (size_t i = 0; i < COUNT_OF(own) && starts_with(key, NVIDIA_GPU "."); i++)
        if (streq(key + strlen(NVIDIA_GPU "."), own[i]))
            return true;
    return starts_with(key, NVIDIA_SLICE);
}

static bool is_sharing_label(const char *key)
{
    return is_device_label(key) || streq(key, MIG_CONFIG) || streq(key, MIG_STATE) ||
           streq(key, PLUGIN_CONFIG) || streq(key, MPS_CAPABLE);
}

static void set_label(struct predictor *state, const char *resource, const char *suffix,
                      const char *value)
{
    if (*value)
        labels_set(state->arena, &state->prediction->labels,
                   (struct label){ arena_printf(state->arena, "%s%s", resource, suffix), value });
}

/* "" for one that is not known, or not there. */
static const char *count_text(struct arena *arena, int64_t number)
{
    return number > 0 ? arena_printf(arena, "%lld", (long long)number) : "";
}

struct device_group {
    const char *resource, *profile; /* the latter is NULL for whole cards */
    int64_t count, labelled;        /* the devices, and what the label counts */
    int64_t memory;
};

static void add_devices(struct predictor *state, struct device_group group)
{
    struct arena *arena = state->arena;
    struct node_prediction *prediction = state->prediction;
    const json_t *config = state->sharing->config;
    int64_t replicas = group.count ? replicas_of(config, group.resource) : 0;
    bool shared = replicas > 1,
         renamed = shared && doc_flag(config_replication(config), "renameByDefault", false);

    if (shared) {
        prediction->method = uses_mps(config) ? MPS : TIME_SLICING;
        prediction->replicas = max_int64(prediction->replicas, replicas);
    }
    if (group.count)
        resources_set(arena, &prediction->resources,
                      arena_printf(arena, "%s%s", group.resource, renamed ? SHARED_SUFFIX : ""),
                      group.count > 0 ? quantity_times(group.count, replicas) : AMOUNT_UNKNOWN);
    if (*state->cards->product)
        set_label(state, group.resource, ".product",
                  arena_printf(arena, "%s%s%s%s", state->cards->product,
                               group.profile ? "-MIG-" : "", text_or(group.profile, ""),
                               shared && !renamed ? "-SHARED" : ""));
    set_label(state, group.resource, ".count", count_text(arena, group.labelled));
    set_label(state, group.resource, ".memory", count_text(arena, group.memory));
    set_label(state, group.resource, ".replicas", text_or(count_text(arena, replicas), "0"));
    set_label(state, group.resource, ".sharing-strategy", shared ? prediction->method : "none");
}

/* The driver decides it, so a slice that the node has already is the best guide. */
static int64_t slice_memory(const struct predictor *state, const char *resource,
                            const char *profile)
{
    int64_t bytes = resources_find(&state->cards->geometry.slices, profile)
                        ? accelerator_memory(state->arena, state->cards->node, resource)
                        : -1;

    return bytes > 0 ? bytes >> 20 : mig_usable_memory(state->cards->card, profile);
}

static void add_all_devices(struct predictor *state)
{
    const struct geometry *geometry = &state->prediction->geometry;
    bool single = streq(state->strategy, "single") && geometry->slices.count > 0;

    if (!single)
        add_devices(state, (struct device_group){ NVIDIA_GPU, NULL, geometry->whole,
                                                  state->cards->count, state->cards->memory });
    vec_each(slices, &geometry->slices) {
        const char *resource =
            single ? NVIDIA_GPU : arena_printf(state->arena, NVIDIA_SLICE "%s", slices->name);

        add_devices(state,
                    (struct device_group){ resource, slices->name, slices->amount, slices->amount,
                                           slice_memory(state, resource, slices->name) });
    }
}

/* Feature discovery has further labels for each profile, which last as long as that does. */
static bool stays(const struct predictor *state, const char *key)
{
    vec_each(slices, &state->prediction->geometry.slices)
        if (starts_with(key, arena_printf(state->arena, NVIDIA_SLICE "%s.", slices->name)))
            return true;
    return !is_device_label(key) && !streq(key, PLUGIN_CONFIG);
}

bool predict_node(const struct gpu_operator *op, const struct node_cards *cards,
                  const struct sharing *sharing, struct node_prediction *prediction,
                  struct error *err)
{
    const label_map *labels = &cards->node->object.labels;
    struct predictor state = { op->arena, cards, sharing,
                               operator_strategy(op, sharing->config, labels), prediction };
    bool names_known;

    *prediction = (struct node_prediction){ node_name(cards->node), .card = cards->card };
    if (!find_geometry(&state, err) || !check_replication(&state, err))
        return false;
    names_known = prediction->geometry.whole || prediction->geometry.slices.count > 0;
    vec_each(label, labels)
        if (stays(&state, label->key) || (!names_known && is_device_label(label->key)))
            vec_push(op->arena, &prediction->labels, *label);
    if (names_known)
        add_all_devices(&state);
    set_label(&state, MIG_CONFIG, "", sharing->layout);
    set_label(&state, PLUGIN_CONFIG, "", sharing->key);
    if (sharing->entries || !streq(sharing->layout, labels_value(labels, MIG_CONFIG)))
        set_label(&state, MIG_STATE, "", "success");
    if (uses_mps(sharing->config) || labels_get(labels, MPS_CAPABLE))
        set_label(&state, MPS_CAPABLE, "", uses_mps(sharing->config) ? "true" : "false");
    return true;
}

bool prediction_is_exact(const struct node_prediction *prediction)
{
    vec_each(resource, &prediction->resources)
        if (resource->amount == AMOUNT_UNKNOWN)
            return false;
    return prediction->resources.count > 0;
}

const char *prediction_text(struct arena *arena, const struct node_prediction *prediction)
{
    string_list parts = { 0 };

    vec_each(resource, &prediction->resources)
        vec_push(arena, &parts,
                 arena_printf(arena, "%s %s", text_or(count_text(arena, resource->amount), "some"),
                              resource->name));
    return text_or(strings_join(arena, &parts, ", "), "devices that gpuadm cannot predict");
}

bool prediction_is_offered(const struct node_prediction *prediction, const struct node *node)
{
    size_t offered = 0;

    vec_each(resource, &node->allocatable) {
        int64_t wanted = resources_get(&prediction->resources, resource->name);

        if (resource->amount <= 0 || !is_nvidia_device(resource->name))
            continue;
        offered++;
        if (prediction->resources.count > 0 && wanted != resource->amount &&
            wanted != AMOUNT_UNKNOWN)
            return false;
    }
    return offered > 0 && offered >= prediction->resources.count;
}

static resource_list with_devices(struct arena *arena, const struct node_prediction *prediction,
                                  const resource_list *old)
{
    resource_list list = { 0 };

    vec_each(resource, old)
        if (prediction->resources.count == 0 || !is_nvidia_device(resource->name))
            vec_push(arena, &list, *resource);
    vec_each(resource, &prediction->resources)
        resources_set(arena, &list, resource->name, max_int64(resource->amount, 1));
    return list;
}

static label_map with_labels(struct arena *arena, const struct node_prediction *prediction,
                             const label_map *old)
{
    label_map labels = { 0 };

    vec_each(label, old)
        if (!is_sharing_label(label->key))
            vec_push(arena, &labels, *label);
    vec_each(label, &prediction->labels)
        if (is_sharing_label(label->key))
            labels_set(arena, &labels, *label);
    return labels;
}

void prediction_store(struct arena *arena, const struct node_prediction *prediction, json_t *doc)
{
    static const char *const paths[] = { "status.capacity", "status.allocatable" };
    label_map labels = labels_decode(arena, doc_at(doc, "metadata.labels"));

    labels = with_labels(arena, prediction, &labels);
    doc_set(doc, "metadata.labels", NULL);
    labels_store(arena, &labels, doc, "metadata.labels");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        resource_list resources = resources_decode(arena, doc_at(doc, paths[i]));

        resources = with_devices(arena, prediction, &resources);
        doc_set(doc, paths[i], resources_encode(arena, &resources));
    }
}

void cluster_put_prediction(struct cluster *fork, const struct node_prediction *prediction)
{
    const struct object *old = cluster_find(fork, KIND_NODE, "", prediction->node);
    struct node *node = old ? (struct node *)object_derive(old) : NULL;
    struct arena *arena;

    if (!node)
        return;
    /* The fork keeps the old node, whose lists this one borrows. */
    arena = &node->object.arena;
    node->object.labels = with_labels(arena, prediction, &old->labels);
    node->capacity = with_devices(arena, prediction, &node->capacity);
    node->allocatable = with_devices(arena, prediction, &node->allocatable);
    node->single_replica = single_replica_devices(arena, node);
    cluster_put(fork, &node->object);
}
