#include "core/model/resources.h"

#include "core/base/quantity.h"
#include "core/encoding/doc.h"

#include <inttypes.h>

static enum quantity_scale scale_of(const char *resource)
{
    return streq(resource, "cpu") || ends_with(resource, ".cpu") ? QUANTITY_MILLI : QUANTITY_WHOLE;
}

static bool counts_bytes(const char *resource)
{
    return !is_extended(resource) &&
           (ends_with(resource, "memory") || ends_with(resource, "storage") ||
            strstr(resource, "hugepages-"));
}

bool amount_parse(const char *resource, const char *text, int64_t *amount)
{
    return quantity_parse(text, scale_of(resource), amount);
}

bool amount_from_json(const char *resource, const json_t *json, int64_t *amount)
{
    return quantity_from_json(json, scale_of(resource), amount);
}

const char *amount_format(struct arena *arena, const char *resource, int64_t amount)
{
    if (scale_of(resource) == QUANTITY_MILLI)
        return quantity_format_milli(arena, amount);
    return counts_bytes(resource) ? quantity_format_bytes(arena, amount)
                                  : arena_printf(arena, "%" PRId64, amount);
}

const char *amount_round(struct arena *arena, const char *resource, int64_t amount)
{
    if (scale_of(resource) == QUANTITY_MILLI)
        return arena_printf(arena, "%g", (double)amount / 1000);
    return counts_bytes(resource) ? quantity_round_bytes(arena, amount)
                                  : amount_format(arena, resource, amount);
}

/* Nearly every pod lists these, so they are worth not copying. */
static const char *keep_name(struct arena *arena, const char *name)
{
    static const char *const usual[] = { "cpu", "memory", "nvidia.com/gpu", "pods",
                                         "ephemeral-storage" };

    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (streq(name, usual[i]))
            return usual[i];
    return arena_strdup(arena, name);
}

resource_list resources_decode(struct arena *arena, const json_t *map)
{
    json_t *walked = doc_for_walking(map), *value;
    resource_list list = { 0 };
    const char *name;
    int64_t amount;

    if (!map)
        return list;
    vec_reserve(arena, &list, json_object_size(map));
    json_object_foreach(walked, name, value)
        if (amount_from_json(name, value, &amount) && amount >= 0)
            vec_push(arena, &list, ((struct resource){ keep_name(arena, name), amount }));
    return list;
}

json_t *resources_encode(struct arena *arena, const resource_list *list)
{
    json_t *map = json_object();

    vec_each(resource, list)
        json_object_set_new(map, resource->name,
                            json_string(amount_format(arena, resource->name, resource->amount)));
    return map;
}

struct resource *resources_find(const resource_list *list, const char *name)
{
    vec_each(resource, list)
        if (resource->name == name || streq(resource->name, name))
            return resource;
    return NULL;
}

int64_t resources_get(const resource_list *list, const char *name)
{
    const struct resource *resource = resources_find(list, name);

    return resource ? resource->amount : 0;
}

void resources_set(struct arena *arena, resource_list *list, const char *name, int64_t amount)
{
    struct resource *resource = resources_find(list, name);

    if (resource)
        resource->amount = amount;
    else
        vec_push(arena, list, ((struct resource){ name, amount }));
}

void resources_add(struct arena *arena, resource_list *list, const resource_list *other,
                   int64_t times)
{
    vec_each(resource, other)
        resources_set(arena, list, resource->name,
                      quantity_add(resources_get(list, resource->name),
                                   quantity_times(resource->amount, times)));
}

void resources_raise(struct arena *arena, resource_list *list, const resource_list *other)
{
    vec_each(resource, other)
        if (resource->amount > resources_get(list, resource->name))
            resources_set(arena, list, resource->name, resource->amount);
}

void resources_fill(struct arena *arena, resource_list *list, const resource_list *defaults)
{
    vec_each(resource, defaults)
        if (!resources_find(list, resource->name))
            vec_push(arena, list, *resource);
}

resource_list resources_copy(struct arena *arena, const resource_list *list)
{
    resource_list copy = { 0 };

    vec_reserve(arena, &copy, list->count);
    vec_each(resource, list)
        vec_push(arena, &copy,
                 ((struct resource){ keep_name(arena, resource->name), resource->amount }));
    return copy;
}

const char *resources_text(struct arena *arena, const resource_list *list)
{
    string_list parts = { 0 };

    for (int devices = 1; devices >= 0; devices--)
        vec_each(resource, list)
            if (resource->amount > 0 && is_extended(resource->name) == devices)
                vec_push(arena, &parts,
                         arena_printf(arena, "%s %s",
                                      amount_round(arena, resource->name, resource->amount),
                                      resource->name));
    return text_or(strings_join(arena, &parts, ", "), "nothing");
}

static int by_amount(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;
    int order = compare_int64(b->amount, a->amount);

    return order ? order : strcmp(a->name, b->name);
}

void resources_sort_by_amount(resource_list *list)
{
    vec_sort(list, by_amount);
}
