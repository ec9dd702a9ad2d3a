#include "core/model/dashboard/resource_range.h"

#include "core/model/gpu/vendor.h"
#include "core/model/names.h"
#include "core/model/resources.h"

enum { LEAST, DEFAULT, MOST, COUNTS };

static const char *const count_keys[COUNTS] = { "minCount", "defaultCount", "maxCount" };

json_t *resource_range_find(const json_t *profile, const char *identifier)
{
    return doc_find(doc_at(profile, RESOURCE_RANGES), "identifier", identifier);
}

static json_t *starting_values(const char *identifier)
{
    if (streq(identifier, "cpu"))
        return json_pack("{ss ss si si si}", "displayName", "CPU", "resourceType", "CPU",
                         "minCount", 1, "defaultCount", 2, "maxCount", 4);
    if (streq(identifier, "memory"))
        return json_pack("{ss ss ss ss ss}", "displayName", "Memory", "resourceType", "Memory",
                         "minCount", "2Gi", "defaultCount", "4Gi", "maxCount", "8Gi");
    return json_pack("{so ss* si si si}", "displayName", doc_string(identifier), "resourceType",
                     is_accelerator(identifier) ? "Accelerator" : NULL, "minCount", 1,
                     "defaultCount", 1, "maxCount", 2);
}

json_t *resource_range_add(json_t *profile, const char *identifier)
{
    json_t *entry = resource_range_find(profile, identifier);

    if (entry)
        return entry;
    if (!json_is_array(doc_at(profile, RESOURCE_RANGES)))
        doc_set(profile, RESOURCE_RANGES, json_array());
    entry = starting_values(identifier);
    doc_set(entry, "identifier", doc_string(identifier));
    json_array_append_new(doc_at(profile, RESOURCE_RANGES), entry);
    return entry;
}

void resource_range_remove(json_t *profile, const char *identifier)
{
    json_t *entries = doc_at(profile, RESOURCE_RANGES);

    for (size_t i = json_array_size(entries); i-- > 0;)
        if (streq(doc_text(json_array_get(entries, i), "identifier"), identifier))
            json_array_remove(entries, i);
}

/* Real profiles often leave the type out. */
bool resource_range_is_accelerator(const json_t *entry)
{
    const char *type = doc_text(entry, "resourceType");

    return *type ? streq(type, "Accelerator") : is_accelerator(doc_text(entry, "identifier"));
}

static const char *count_text(struct arena *arena, const json_t *entry, size_t which)
{
    const json_t *count = json_object_get(entry, count_keys[which]);

    return json_is_number(count) ? doc_dump(arena, count) : doc_text(entry, count_keys[which]);
}

const char *resource_range_text(struct arena *arena, const json_t *entry)
{
    const char *most = count_text(arena, entry, MOST);

    return arena_printf(arena, "%s:%s%s%s", count_text(arena, entry, LEAST),
                        count_text(arena, entry, DEFAULT), *most ? ":" : "", most);
}

/* A count that reads the same keeps its stored type, so that it is no change. */
static void set_count(struct arena *arena, json_t *entry, size_t which, const char *text)
{
    int64_t number;

    if (streq(text, count_text(arena, entry, which)))
        return;
    if (parse_integer(text, &number) && number >= INT32_MIN && number <= INT32_MAX)
        doc_set(entry, count_keys[which], json_integer(number));
    else
        doc_set(entry, count_keys[which], *text ? doc_string(text) : NULL);
}

/* Whether both counts are quantities, and the first is the larger. */
static bool exceeds(const json_t *entry, size_t first, size_t second)
{
    const char *resource = doc_text(entry, "identifier");
    int64_t a, b;

    return amount_from_json(resource, json_object_get(entry, count_keys[first]), &a) &&
           amount_from_json(resource, json_object_get(entry, count_keys[second]), &b) && a > b;
}

bool resource_range_set(struct arena *arena, json_t *entry, const char *text, struct error *err)
{
    string_list parts = strings_split(arena, text, ':');

    if (parts.count > COUNTS)
        return fail(err, ERROR_INVALID, "\"%s\" is neither MIN:DEFAULT[:MAX] nor DEFAULT", text);
    if (parts.count > 1) {
        for (size_t i = 0; i < COUNTS; i++)
            set_count(arena, entry, i, i < parts.count ? trimmed(arena, parts.items[i]) : "");
        return true;
    }
    set_count(arena, entry, DEFAULT, text);
    if (exceeds(entry, LEAST, DEFAULT))
        set_count(arena, entry, LEAST, text);
    if (exceeds(entry, DEFAULT, MOST))
        set_count(arena, entry, MOST, text);
    return true;
}

static bool is_of_type(const json_t *entry, const char *type)
{
    const char *own = doc_text(entry, "resourceType");

    return strcasecmp(text_or(own, doc_text(entry, "identifier")), type) == 0;
}

/* What the dashboard demands of a count, if `text` falls short of it. */
static const char *broken_demand(const json_t *entry, const char *text)
{
    const char *unit = text + strspn(text, DECIMAL_DIGITS);
    bool positive = text + strspn(text, "0") < unit;

    if (is_of_type(entry, "CPU"))
        return positive && (!*unit || streq(unit, "m")) ? NULL : ", as cores (2) or with m (500m)";
    if (is_of_type(entry, "Memory"))
        return positive && *unit && strchr("MGTPE", *unit) && streq(unit + 1, "i")
                   ? NULL
                   : " with Mi, Gi, Ti, Pi or Ei";
    return positive && !*unit ? NULL : " without a unit";
}

static void check_counts(struct problems *problems, const json_t *entry, const char *path)
{
    const char *resource = doc_text(entry, "identifier");

    for (size_t i = 0; i < COUNTS; i++) {
        const char *field = problem_path(problems, path, count_keys[i]);
        const char *text = count_text(problems->arena, entry, i);
        const char *demand = broken_demand(entry, text);

        if (doc_is_empty(json_object_get(entry, count_keys[i]))) {
            if (i != MOST)
                problem_add(problems, field, "the %s of %s is required", count_keys[i], resource);
        } else if (demand) {
            problem_add(problems, field,
                        "\"%s\" is not an amount of %s: use a whole number above 0%s", text,
                        resource, demand);
        } else if (i > LEAST && exceeds(entry, i - 1, i)) {
            problem_add(problems, field, "the %s of %s, %s, is below its %s, %s", count_keys[i],
                        resource, text, count_keys[i - 1],
                        count_text(problems->arena, entry, i - 1));
        }
    }
}

static void check_identity(struct problems *problems, const json_t *profile, const char *path)
{
    const json_t *entry = doc_at(profile, path);
    const char *field = problem_path(problems, path, "identifier");
    const char *name = doc_text(entry, "identifier"), *type = doc_text(entry, "resourceType");
    bool built_in = streq(name, "cpu") || streq(name, "memory") ||
                    streq(name, "ephemeral-storage") || starts_with(name, "hugepages-");
    const char *complaint = built_in ? NULL : name_complaint(problems->arena, NAME_DEVICE, name);

    if (!check_required(problems, profile, field, JSON_STRING))
        return;
    if (complaint)
        problem_add(problems, field, "%s", complaint);
    if (resource_range_find(profile, name) != entry)
        problem_add(problems, field, "%s is listed twice", name);
    if (*type && !streq(type, "CPU") && !streq(type, "Memory") && !streq(type, "Accelerator"))
        problem_add(problems, problem_path(problems, path, "resourceType"),
                    "\"%s\" is not one of CPU, Memory, Accelerator", type);
    check_required(problems, profile, problem_path(problems, path, "displayName"), JSON_STRING);
}

void resource_ranges_check(struct problems *problems, const json_t *profile)
{
    static const char *const fields[] = { "displayName", "identifier",   "resourceType",
                                          "minCount",    "defaultCount", "maxCount",
                                          NULL };

    check_optional(problems, profile, RESOURCE_RANGES, JSON_ARRAY);
    doc_each(entry, doc_at(profile, RESOURCE_RANGES)) {
        const char *path = arena_printf(problems->arena, RESOURCE_RANGES "[%zu]", entry_index);

        if (!check_required(problems, profile, path, JSON_OBJECT))
            continue;
        check_keys(problems, profile, path, fields);
        check_identity(problems, profile, path);
        check_counts(problems, entry, path);
    }
}
