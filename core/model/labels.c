#include "core/model/labels.h"

#include "core/encoding/doc.h"

#include <stdlib.h>

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

label_map labels_decode(struct arena *arena, const json_t *map)
{
    json_t *walked = doc_for_walking(map), *value;
    label_map labels = { 0 };
    const char *key;

    if (!map)
        return labels;
    vec_reserve(arena, &labels, json_object_size(map));
    json_object_foreach(walked, key, value)
        if (json_is_string(value))
            vec_push(arena, &labels,
                     ((struct label){ arena_strdup(arena, key),
                                      arena_strdup(arena, json_string_value(value)) }));
    vec_sort(&labels, compare_keys);
    return labels;
}

const char *labels_get(const label_map *labels, const char *key)
{
    const struct label *found = NULL;

    if (labels->count > 0)
        found = bsearch(&(struct label){ .key = key }, labels->items, labels->count, sizeof(*found),
                        compare_keys);
    return found ? found->value : NULL;
}

const char *labels_value(const label_map *labels, const char *key)
{
    return text_or(labels_get(labels, key), "");
}

void labels_set(struct arena *arena, label_map *labels, struct label label)
{
    vec_each(present, labels) {
        if (streq(present->key, label.key)) {
            *present = label;
            return;
        }
    }
    vec_push(arena, labels, label);
    vec_sort(labels, compare_keys);
}

void labels_store(struct arena *arena, const label_map *labels, json_t *doc, const char *path)
{
    vec_each(label, labels)
        doc_set(doc, doc_path_join(arena, path, label->key), doc_string(label->value));
}

const struct label *labels_mismatch(const label_map *labels, const label_map *wanted)
{
    vec_each(label, wanted) {
        const char *value = labels_get(labels, label->key);

        if (!value || !streq(value, label->value))
            return label;
    }
    return NULL;
}

const char *labels_text(struct arena *arena, const label_map *labels)
{
    string_list pairs = { 0 };

    vec_each(label, labels)
        vec_push(arena, &pairs, arena_printf(arena, "%s=%s", label->key, label->value));
    return strings_join(arena, &pairs, ", ");
}
