#include "core/model/gpu/cards.h"

#include "core/base/numbers.h"
#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"

#include <math.h>

enum { MOST_CARDS = 64 };

bool is_nvidia_device(const char *resource)
{
    return streq(resource, NVIDIA_GPU) || streq(resource, NVIDIA_GPU SHARED_SUFFIX) ||
           starts_with(resource, NVIDIA_SLICE);
}

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
    return ends_with(text, suffix) ? arena_strndup(arena, text, strlen(text) - strlen(suffix))
                                   : text;
}

const char *unshared_name(struct arena *arena, const char *resource)
{
    return without_suffix(arena, resource, SHARED_SUFFIX);
}

bool node_has_nvidia_cards(const struct node *node)
{
    vec_each(resource, &node->capacity)
        if (resource->amount > 0 && is_nvidia_device(resource->name))
            return true;
    return node_offers(node, NVIDIA_GPU) || labels_get(&node->object.labels, NVIDIA_GPU ".product");
}

static resource_list nvidia_among(struct arena *arena, const resource_list *resources)
{
    resource_list devices = { 0 };

    vec_each(resource, resources)
        if (resource->amount > 0 && is_nvidia_device(resource->name))
            vec_push(arena, &devices, *resource);
    return devices;
}

resource_list nvidia_devices(struct arena *arena, const struct node *node)
{
    return nvidia_among(arena, &node->allocatable);
}

static int64_t label_number(const struct node *node, const char *key)
{
    int64_t number;

    return parse_integer(labels_value(&node->object.labels, key), &number) ? max_int64(number, 0)
                                                                           : 0;
}

/* The devices before any replicas. While the plugin is paused, only the labels still have them. */
static resource_list physical_devices(struct arena *arena, const struct node *node)
{
    resource_list installed = nvidia_devices(arena, node), devices = { 0 };

    installed = installed.count ? installed : nvidia_among(arena, &node->capacity);
    vec_each(resource, &installed) {
        int64_t amount =
            max_int64(resource->amount, resources_get(&node->capacity, resource->name));

        resources_set(arena, &devices, unshared_name(arena, resource->name),
                      amount / accelerator_replicas(node, resource->name));
    }
    if (installed.count > 0)
        return devices;
    vec_each(label, &node->object.labels)
        if (starts_with(label->key, NVIDIA_SLICE) && ends_with(label->key, ".count"))
            resources_set(arena, &devices, without_suffix(arena, label->key, ".count"),
                          label_number(node, label->key));
    if (devices.count == 0)
        resources_set(arena, &devices, NVIDIA_GPU, label_number(node, NVIDIA_GPU ".count"));
    return devices;
}

/* Under the single strategy the labels count slices, and no longer say how many cards there are. */
static int64_t cards_behind(struct arena *arena, struct gpu_operator *op,
                            const struct node_cards *cards)
{
    const struct resource *slices = cards->geometry.slices.items;
    int64_t most = cards->card ? mig_most(cards->card, slices->name) : 0;
    const json_t *entries = NULL;
    struct layouts layouts;
    struct error ignored;
    split_list splits;

    if (op && operator_layouts(op, node_name(cards->node), cards->card, &layouts, &ignored))
        entries =
            json_object_get(layouts.by_name, labels_value(&cards->node->object.labels, MIG_CONFIG));
    if (entries && layout_resolve(arena, entries, cards->card ? cards->card->pci_id : NULL,
                                  MOST_CARDS, &splits, &ignored)) {
        int64_t sum = 0;

        vec_each(split, &splits)
            if ((sum += resources_get(&split->mix, slices->name)) == slices->amount)
                return split - splits.items + 1;
    }
    return most > 0 && slices->amount % most == 0 ? slices->amount / most : 0;
}

/* Some have the name of a known card, but more memory and so other profiles. */
static bool is_other_variant(const struct node_cards *cards)
{
    vec_each(slices, &cards->geometry.slices)
        if (mig_memory(slices->name) > 0 && !strstr(slices->name, "c.") &&
            !mig_profile_of(cards->card, slices->name))
            return true;
    return cards->memory > cards->card->memory + cards->card->memory / 10;
}

struct node_cards node_cards_of(struct arena *arena, struct gpu_operator *op,
                                const struct node *node)
{
    const char *capable = labels_get(&node->object.labels, "nvidia.com/mig.capable");
    const char *product = without_suffix(arena, accelerator_product(node, NVIDIA_GPU), "-SHARED");
    const char *single = strstr(product, "-MIG-");
    resource_list devices = physical_devices(arena, node);
    struct node_cards cards = {
        node,
        single ? arena_strndup(arena, product, (size_t)(single - product)) : product,
        .count = label_number(node, NVIDIA_GPU ".count"),
        .memory = single ? 0 : label_number(node, NVIDIA_GPU ".memory"),
    };

    cards.card = mig_card_of(cards.product);
    cards.mig_capable = capable ? streq(capable, "true") : cards.card || single;
    vec_each(device, &devices)
        if (device->amount > 0 && (single || !streq(device->name, NVIDIA_GPU)))
            resources_set(arena, &cards.geometry.slices,
                          single ? single + strlen("-MIG-") : device->name + strlen(NVIDIA_SLICE),
                          device->amount);
    if (cards.card && is_other_variant(&cards))
        cards.card = NULL;
    if (cards.card && cards.memory == 0)
        cards.memory = cards.card->memory;
    cards.geometry.whole = single ? 0 : resources_get(&devices, NVIDIA_GPU);
    cards.geometry_known = cards.geometry.whole > 0 || cards.geometry.slices.count > 0;
    if (single)
        cards.count = cards.geometry_known ? cards_behind(arena, op, &cards) : 0;
    else if (cards.geometry.slices.count == 0 && cards.count == 0)
        cards.count = cards.geometry.whole;
    if (cards.count > MOST_CARDS)
        cards.count = 0;
    return cards;
}

static double slice_weight(const struct node_cards *cards, const char *profile)
{
    int64_t most = cards->card ? mig_most(cards->card, profile) : 0;

    return most > 0 ? 1 / (double)most : mig_share(profile, cards->product);
}

/* The cards that are split go to the slices in proportion, with what no slice uses. */
static double card_per_slice(const struct node *node, const char *identifier)
{
    struct arena scratch = { 0 };
    struct node_cards cards = node_cards_of(&scratch, NULL, node);
    const char *name = unshared_name(&scratch, identifier);
    double all = 0, own = 0;

    vec_each(slices, &cards.geometry.slices) {
        all += (double)slices->amount * slice_weight(&cards, slices->name);
        if (streq(name, NVIDIA_GPU) || streq(name + strlen(NVIDIA_SLICE), slices->name))
            own = slice_weight(&cards, slices->name);
    }
    if (all > 0 && cards.count > cards.geometry.whole)
        own *= (double)(cards.count - cards.geometry.whole) / all;
    arena_release(&scratch);
    return own;
}

void units_add(struct device_units *units, const struct node *node, const char *identifier,
               int64_t amount)
{
    bool is_slice =
        is_nvidia_device(identifier) && (starts_with(identifier, NVIDIA_SLICE) ||
                                         strstr(accelerator_product(node, identifier), "-MIG-"));
    int64_t replicas = accelerator_replicas(node, identifier), *sum = &units->whole;

    if (replicas > 1 || ends_with(identifier, SHARED_SUFFIX))
        sum = &units->replicas;
    else if (is_slice)
        sum = &units->slices;
    *sum = quantity_add(*sum, amount);
    units->cards +=
        (double)amount / (double)replicas * (is_slice ? card_per_slice(node, identifier) : 1);
}

static void add_count(struct arena *arena, string_list *parts, int64_t count, const char *noun)
{
    if (count > 0)
        vec_push(arena, parts,
                 arena_printf(arena, "%lld %s%s", (long long)count, noun, plural((size_t)count)));
}

const char *units_text(struct arena *arena, const struct device_units *units)
{
    double shared = round((units->cards - (double)units->whole) * 10) / 10;
    string_list parts = { 0 };

    add_count(arena, &parts, units->whole, "card");
    add_count(arena, &parts, units->slices, "slice");
    add_count(arena, &parts, units->replicas, "replica");
    if (units->slices == 0 && units->replicas == 0)
        return strings_join(arena, &parts, "");
    return arena_printf(arena, "%s of %g card%s", strings_join(arena, &parts, " + "), shared,
                        shared > 1 || shared < 1 ? "s" : "");
}
