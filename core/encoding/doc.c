#include "core/encoding/doc.h"

#include "core/base/utf8.h"

#include <stdlib.h>

struct segment {
    const char *start;
    size_t length;
};

static inline struct segment next_segment(const char **path)
{
    bool bracketed = **path == '[';
    struct segment segment = { .start = *path + bracketed };
    const char *end;

    segment.length = strcspn(segment.start, bracketed ? "]" : ".[");
    end = segment.start + segment.length;
    end += *end == ']';
    *path = end + (*end == '.');
    return segment;
}

static size_t index_of(struct segment segment)
{
    char *end;
    size_t index = strtoul(segment.start, &end, 10);

    return segment.length > 0 && end == segment.start + segment.length ? index : SIZE_MAX;
}

static json_t *child(const json_t *parent, struct segment segment)
{
    if (json_is_array(parent))
        return json_array_get(parent, index_of(segment));
    return json_object_getn(parent, segment.start, segment.length);
}

json_t *doc_at(const json_t *doc, const char *path)
{
    json_t *found = doc ? child(doc, next_segment(&path)) : NULL;

    while (found && *path)
        found = child(found, next_segment(&path));
    return found;
}

const char *doc_text(const json_t *doc, const char *path)
{
    return text_or(json_string_value(doc_at(doc, path)), "");
}

int64_t doc_integer(const json_t *doc, const char *path, int64_t fallback)
{
    const json_t *value = doc_at(doc, path);

    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

bool doc_flag(const json_t *doc, const char *path, bool fallback)
{
    const json_t *value = doc_at(doc, path);

    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

const char *doc_keep(struct arena *arena, const json_t *doc, const char *path)
{
    const char *text = doc_text(doc, path);

    return *text ? arena_strdup(arena, text) : "";
}

string_list doc_strings(struct arena *arena, const json_t *doc, const char *path)
{
    string_list list = { 0 };

    doc_each(item, doc_at(doc, path))
        if (json_is_string(item))
            vec_push(arena, &list, arena_strdup(arena, json_string_value(item)));
    return list;
}

json_t *doc_find(const json_t *array, const char *path, const char *text)
{
    doc_each(item, doc_for_walking(array))
        if (streq(doc_text(item, path), text))
            return item;
    return NULL;
}

json_t *doc_for_walking(const json_t *object)
{
    union {
        const json_t *given;
        json_t *walked;
    } view = { object };

    return view.walked;
}

string_list doc_keys(struct arena *arena, const json_t *object)
{
    json_t *walked = doc_for_walking(object);
    string_list keys = { 0 };
    const char *key;
    json_t *value;

    vec_reserve(arena, &keys, json_object_size(object));
    json_object_foreach(walked, key, value)
        vec_push(arena, &keys, key);
    return keys;
}

static void set_child(json_t *parent, struct segment segment, json_t *value)
{
    if (json_is_array(parent) && value)
        json_array_set_new(parent, index_of(segment), value);
    else if (json_is_array(parent))
        json_array_remove(parent, index_of(segment));
    else if (value)
        json_object_setn_new(parent, segment.start, segment.length, value);
    else
        json_object_deln(parent, segment.start, segment.length);
}

void doc_set(json_t *doc, const char *path, json_t *value)
{
    struct segment segment = next_segment(&path);

    for (; *path; segment = next_segment(&path)) {
        const json_t *inner = child(doc, segment);

        if (value && !json_is_object(inner) && !json_is_array(inner))
            set_child(doc, segment, json_object());
        doc = child(doc, segment);
    }
    set_child(doc, segment, value);
}

json_t *doc_array(json_t *doc, const char *path)
{
    if (!json_is_array(doc_at(doc, path)))
        doc_set(doc, path, json_array());
    return doc_at(doc, path);
}

json_t *doc_copy(struct arena *arena, const json_t *doc)
{
    return arena_json(arena, json_deep_copy(doc));
}

bool doc_is_empty(const json_t *value)
{
    return !json_is_number(value) && !json_is_boolean(value) &&
           json_object_size(value) + json_array_size(value) + json_string_length(value) == 0;
}

const char *doc_type_name(const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "a mapping",       [JSON_ARRAY] = "a list",  [JSON_STRING] = "text",
        [JSON_INTEGER] = "a whole number", [JSON_REAL] = "a number", [JSON_TRUE] = "true or false",
        [JSON_FALSE] = "true or false",    [JSON_NULL] = "empty",
    };

    return names[value ? json_typeof(value) : JSON_NULL];
}

const char *doc_path_join(struct arena *arena, const char *path, const char *key)
{
    if (strpbrk(key, ".[/"))
        return arena_printf(arena, "%s[%s]", path, key);
    return arena_printf(arena, "%s%s%s", path, *path ? "." : "", key);
}

json_t *doc_string(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    struct buf repaired = { 0 };

    if (string || !text)
        return string;
    while (*text)
        utf8_put(&repaired, utf8_next(&text));
    string = json_string(buf_text(&repaired));
    buf_release(&repaired);
    return string;
}

json_t *doc_string_array(const string_list *list)
{
    json_t *array = json_array();

    vec_each(item, list)
        json_array_append_new(array, doc_string(*item));
    return array;
}

const char *doc_dump(struct arena *arena, const json_t *doc)
{
    char *text = json_dumps(doc, JSON_COMPACT | JSON_ENCODE_ANY);

    arena_defer(arena, free, text);
    return text_or(text, "null");
}

json_t *doc_parse(struct arena *arena, const char *text)
{
    return arena_json(arena, json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL));
}
