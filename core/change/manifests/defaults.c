#include "core/change/manifests/defaults.h"

#include "core/base/quantity.h"

/* By the ends of their paths, with [] for any item. From the CRDs and OpenShift's image API. */
static const struct {
    const char *path;
    const char *value; /* as JSON; NULL for any, where the server alone decides */
} defaults[] = {
    { "spec.tags[].generation" },
    { "spec.tags[].importPolicy.importMode", "\"Legacy\"" },
    { "spec.tags[].referencePolicy.type", "\"Source\"" },
    { "spec.lookupPolicy.local", "false" },
    { "spec.containers[].ports[].protocol", "\"TCP\"" },
    { "spec.fairSharing.weight", "1" },
    { "spec.fairSharing.weight", "\"1\"" },
    { "spec.flavorFungibility.whenCanBorrow", "\"MayStopSearch\"" },
    { "spec.flavorFungibility.whenCanBorrow", "\"Borrow\"" },
    { "spec.flavorFungibility.whenCanPreempt", "\"TryNextFlavor\"" },
    { "spec.preemption.borrowWithinCohort.policy", "\"Never\"" },
    { "spec.preemption.reclaimWithinCohort", "\"Never\"" },
    { "spec.preemption.withinClusterQueue", "\"Never\"" },
    { "spec.queueingStrategy", "\"BestEffortFIFO\"" },
    { "spec.stopPolicy", "\"None\"" },
};

static const char *const quantity_paths[] = {
    ".nominalQuota",       ".borrowingLimit",     ".lendingLimit",
    ".fairSharing.weight", "spec.hard.",          "spec.limits[].",
    "resources.limits.",   "resources.requests.", NULL,
};

/* An empty selector chooses everything, and an absent one nothing. */
static bool absence_matters(const char *path)
{
    return streq(path, "spec.namespaceSelector");
}

/* An empty label is still a label. */
static bool holds_labels(const char *path)
{
    return streq(path, "metadata") || ends_with(path, "Labels") || ends_with(path, ".labels") ||
           ends_with(path, ".nodeSelector");
}

static bool is_default(struct arena *arena, const char *path, const json_t *value)
{
    string_list keys = doc_keys(arena, value);

    if (holds_labels(path))
        return doc_is_empty(value);
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (ends_with(path, defaults[i].path) &&
            (!defaults[i].value || streq(defaults[i].value, doc_dump(arena, value))))
            return true;
    vec_each(key, &keys)
        if (!is_default(arena, arena_printf(arena, "%s.%s", path, *key),
                        json_object_get(value, *key)))
            return false;
    return !absence_matters(path) && (json_is_object(value) || doc_is_empty(value));
}

static bool is_same_quantity(const char *path, const json_t *a, const json_t *b)
{
    int64_t amounts[2];

    return contains_any(path, quantity_paths) &&
           quantity_from_json(a, QUANTITY_MILLI, &amounts[0]) &&
           quantity_from_json(b, QUANTITY_MILLI, &amounts[1]) && amounts[0] == amounts[1] &&
           amounts[0] != INT64_MAX;
}

static void keep_within(struct arena *arena, json_t *wanted, const json_t *stored,
                        const char *path);

/* The server keeps an ImageStream's tags sorted by name. */
static void keep_order_of_tags(json_t *wanted, const json_t *stored)
{
    size_t next = 0;

    for (size_t i = 0; i < json_array_size(stored); i++) {
        const char *name = doc_text(json_array_get(stored, i), "name");

        for (size_t at = next; at < json_array_size(wanted); at++) {
            if (streq(name, doc_text(json_array_get(wanted, at), "name"))) {
                json_array_insert(wanted, next++, json_array_get(wanted, at));
                json_array_remove(wanted, at + 1);
                break;
            }
        }
    }
}

static void keep_in_items(struct arena *arena, json_t *wanted, const json_t *stored,
                          const char *path)
{
    const char *inner = arena_printf(arena, "%s[]", path);

    if (streq(path, "spec.tags"))
        keep_order_of_tags(wanted, stored);
    doc_each(item, wanted) {
        const char *name = doc_text(item, "name");
        const json_t *same_place = json_array_get(stored, item_index);

        keep_within(arena, item,
                    streq(name, doc_text(same_place, "name")) ? same_place
                                                              : doc_find(stored, "name", name),
                    inner);
    }
}

static void keep_within(struct arena *arena, json_t *wanted, const json_t *stored, const char *path)
{
    string_list keys = doc_keys(arena, stored), own = doc_keys(arena, wanted);

    if (json_is_array(wanted))
        keep_in_items(arena, wanted, stored, path);
    if (!json_is_object(wanted) || !json_is_object(stored))
        return;
    vec_each(key, &own)
        if (!json_object_get(stored, *key))
            vec_push(arena, &keys, *key);
    vec_each(key, &keys) {
        const char *inner = arena_printf(arena, "%s%s%s", path, *path ? "." : "", *key);
        json_t *given = json_object_get(wanted, *key), *value = json_object_get(stored, *key);

        if (holds_labels(inner) && (!doc_is_empty(given) || !doc_is_empty(value)))
            continue;
        if (doc_is_empty(given) ? is_default(arena, inner, value)
                                : is_same_quantity(inner, given, value))
            doc_set(wanted, doc_path_join(arena, "", *key), json_deep_copy(value));
        else
            keep_within(arena, given, value, inner);
    }
}

void keep_defaults(struct arena *arena, json_t *wanted, const json_t *stored)
{
    keep_within(arena, wanted, stored, "");
}
