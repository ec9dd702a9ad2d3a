#include "core/model/gpu/layout.h"

#include "core/encoding/yaml_read.h"
#include "core/encoding/yaml_write.h"

#include <stdlib.h>

enum { MOST_INSTANCES = 99 };

/* YAML takes an id without quotes for a number. */
static bool is_id(const json_t *value, const char *pci_id)
{
    int64_t id = json_is_string(value) ? strtoll(json_string_value(value), NULL, 16)
                                       : json_integer_value(value);

    return id == strtoll(pci_id, NULL, 16);
}

static bool filter_matches(const json_t *entry, const char *pci_id)
{
    json_t *filter = doc_at(entry, "device-filter");

    if (!pci_id || doc_is_empty(filter) || is_id(filter, pci_id))
        return true;
    doc_each(id, filter)
        if (is_id(id, pci_id))
            return true;
    return false;
}

static bool is_for_card(const json_t *entry, int64_t index)
{
    doc_each(device, doc_at(entry, "devices"))
        if (json_is_integer(device) && json_integer_value(device) == index)
            return true;
    return streq(doc_text(entry, "devices"), "all");
}

static bool read_entry(struct arena *arena, const json_t *entry, struct card_split *split,
                       struct error *err)
{
    const char *profile;
    json_t *count;

    if (!json_is_array(doc_at(entry, "devices")) && !streq(doc_text(entry, "devices"), "all"))
        return fail(err, ERROR_INVALID, "devices must be \"all\" or a list of numbers");
    if (!json_is_boolean(doc_at(entry, "mig-enabled")))
        return fail(err, ERROR_INVALID, "mig-enabled must be true or false");
    *split = (struct card_split){ true, doc_flag(entry, "mig-enabled", false) };
    json_object_foreach(doc_at(entry, "mig-devices"), profile, count) {
        int64_t amount = json_is_integer(count) ? json_integer_value(count) : -1;

        if (amount < 0 || amount > MOST_INSTANCES)
            return fail(err, ERROR_INVALID, "mig-devices must give a small whole number for %s",
                        profile);
        if (amount > 0)
            resources_set(arena, &split->mix, mig_profile_read(arena, profile), amount);
    }
    return split->sliced || split->mix.count == 0 ||
           fail(err, ERROR_INVALID, "it has mig-devices, but mig-enabled is false");
}

bool layout_resolve(struct arena *arena, const json_t *entries, const char *pci_id, int64_t cards,
                    split_list *splits, struct error *err)
{
    *splits = (split_list){ 0 };
    if (json_array_size(entries) == 0)
        return fail(err, ERROR_INVALID, "it is not a list of entries");
    for (int64_t i = 0; i < cards; i++)
        (void)vec_add(arena, splits);
    doc_each(entry, doc_for_walking(entries)) {
        struct card_split split;

        if (!filter_matches(entry, pci_id))
            continue;
        if (!read_entry(arena, entry, &split, err))
            return fail_at(err, "entry %zu: ", entry_index + 1);
        for (int64_t i = 0; i < cards; i++)
            if (is_for_card(entry, i))
                splits->items[i] = split;
    }
    return true;
}

bool layout_has_filters(const json_t *entries)
{
    doc_each(entry, doc_for_walking(entries))
        if (!doc_is_empty(doc_at(entry, "device-filter")))
            return true;
    return false;
}

static json_t *card_numbers(int64_t from, int64_t to)
{
    json_t *numbers = json_array();

    while (from < to)
        json_array_append_new(numbers, json_integer(from++));
    return numbers;
}

json_t *layout_of_mix(struct arena *arena, const mig_mix *mix, int64_t sliced, int64_t cards)
{
    json_t *entry = json_pack("{so sb}", "devices",
                              sliced < cards ? card_numbers(0, sliced) : json_string("all"),
                              "mig-enabled", mix->count > 0);
    json_t *entries = arena_json(arena, json_pack("[o]", entry));

    vec_each(part, mix)
        doc_set(entry, doc_path_join(arena, "mig-devices", mig_profile_written(arena, part->name)),
                json_integer(part->amount));
    if (sliced < cards)
        json_array_append_new(entries, json_pack("{so sb}", "devices", card_numbers(sliced, cards),
                                                 "mig-enabled", false));
    return entries;
}

static void add_uniform(struct arena *arena, json_t *layouts, const struct mig_card *card,
                        const char *profile)
{
    struct resource part = { profile, mig_most(card, profile) };

    json_object_set(layouts, arena_printf(arena, "all-%s", profile),
                    layout_of_mix(arena, &(mig_mix){ &part, 1 }, 0, 0));
}

json_t *standard_layouts(struct arena *arena, const struct mig_card *card)
{
    json_t *layouts = arena_json(arena, json_object());
    mig_mix balanced = { 0 };

    json_object_set(layouts, LAYOUT_OFF, layout_of_mix(arena, &balanced, 0, 0));
    json_object_set_new(
        layouts, "all-enabled",
        json_pack("[{ss sb s{}}]", "devices", "all", "mig-enabled", true, "mig-devices"));
    if (!card)
        return layouts;
    for (const struct mig_profile *profile = card->profiles; profile->name; profile++) {
        add_uniform(arena, layouts, card, profile->name);
        if (profile->has_media)
            add_uniform(arena, layouts, card, arena_printf(arena, "%s.me", profile->name));
        if (profile == card->profiles || profile->slices == 2 || profile->slices == 3)
            resources_set(arena, &balanced, profile->name, profile == card->profiles ? 2 : 1);
    }
    json_object_set(layouts, "all-balanced", layout_of_mix(arena, &balanced, 0, 0));
    return layouts;
}

/* The layouts as lines that can follow "mig-configs:", indented as those in `rest` are. */
static const char *indented_like(struct arena *arena, const json_t *added, const char *rest)
{
    string_list theirs = strings_split(arena, rest, '\n'),
                ours = strings_split(arena, yaml_text(arena, added), '\n');
    int indent = 0;

    vec_each(line, &theirs)
        if (indent == 0 && !strchr("#", (*line)[strspn(*line, " ")]))
            indent = (int)strspn(*line, " ");
    vec_each(line, &ours)
        if (**line)
            *line = arena_printf(arena, "%*s%s", indent, "", *line);
    return strings_join(arena, &ours, "\n");
}

const char *layout_file_with(struct arena *arena, const char *text, const json_t *added)
{
    struct error ignored;
    size_t line;
    json_t *wanted = doc_copy(arena, yaml_read_one(arena, text, &line, &ignored));
    const char *key = strstr(text, "mig-configs:"), *rest = key ? strchr(key, '\n') : NULL;
    const char *edited = rest ? arena_printf(arena, "%.*s%s%s", (int)(rest + 1 - text), text,
                                             indented_like(arena, added, rest), rest + 1)
                              : "";

    if (!json_is_object(doc_at(wanted, "mig-configs")))
        wanted = arena_json(arena, json_pack("{ss s{}}", "version", "v1", "mig-configs"));
    json_object_update(doc_at(wanted, "mig-configs"), doc_for_walking(added));
    return json_equal(yaml_read_one(arena, edited, &line, &ignored), wanted)
               ? edited
               : yaml_text(arena, wanted);
}

struct geometry geometry_of(struct arena *arena, const split_list *splits)
{
    struct geometry geometry = { 0 };

    vec_each(split, splits) {
        geometry.whole += !split->sliced;
        resources_add(arena, &geometry.slices, &split->mix, 1);
    }
    return geometry;
}

static bool amounts_equal(const resource_list *a, const resource_list *b)
{
    vec_each(part, a)
        if (resources_get(b, part->name) != part->amount)
            return false;
    return a->count == b->count;
}

bool geometry_equal(const struct geometry *a, const struct geometry *b)
{
    return a->whole == b->whole && amounts_equal(&a->slices, &b->slices);
}

bool splits_equal(const struct card_split *a, const struct card_split *b)
{
    return a->sliced == b->sliced && amounts_equal(&a->mix, &b->mix);
}
