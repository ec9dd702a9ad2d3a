#include "core/encoding/patch.h"

static bool same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

/* The keys of `a`, then those that only `b` has. */
static string_list keys_of_both(struct arena *arena, const json_t *a, const json_t *b)
{
    string_list keys = doc_keys(arena, a), more = doc_keys(arena, b);

    vec_each(key, &more)
        if (!json_object_get(a, *key))
            vec_push(arena, &keys, *key);
    return keys;
}

json_t *patch_between(struct arena *arena, const json_t *before, const json_t *after)
{
    json_t *patch = arena_json(arena, json_object());
    string_list keys = keys_of_both(arena, before, after);

    vec_each(key, &keys) {
        json_t *old = json_object_get(before, *key), *new = json_object_get(after, *key);

        if (same(old, new))
            continue;
        if (json_is_object(old) && json_is_object(new))
            json_object_set(patch, *key, patch_between(arena, old, new));
        else
            json_object_set(patch, *key, new ? new : json_null());
    }
    return patch;
}

void patch_apply(json_t *doc, const json_t *patch)
{
    struct arena scratch = { 0 };
    string_list keys = doc_keys(&scratch, patch);

    vec_each(key, &keys) {
        const json_t *value = json_object_get(patch, *key);

        if (json_is_null(value)) {
            json_object_del(doc, *key);
        } else if (json_is_object(value)) {
            if (!json_is_object(json_object_get(doc, *key)))
                json_object_set_new(doc, *key, json_object());
            patch_apply(json_object_get(doc, *key), value);
        } else {
            json_object_set_new(doc, *key, json_deep_copy(value));
        }
    }
    arena_release(&scratch);
}

static bool object_or_absent(const json_t *value)
{
    return !value || json_is_object(value);
}

static void rebase_into(struct arena *arena, const char *path, const json_t *before,
                        const json_t *after, json_t *result, string_list *conflicts)
{
    string_list keys = keys_of_both(arena, before, after);

    vec_each(key, &keys) {
        const json_t *old = json_object_get(before, *key), *new = json_object_get(after, *key);
        json_t *now = json_object_get(result, *key);
        /* Servers drop empty fields, so empty and absent are one state. */
        bool untouched = same(now, old) || (doc_is_empty(now) && doc_is_empty(old));

        if (same(old, new) || same(now, new))
            continue;
        if (untouched && new) {
            json_object_set_new(result, *key, json_deep_copy(new));
        } else if (untouched) {
            json_object_del(result, *key);
        } else if (object_or_absent(old) && object_or_absent(new) && object_or_absent(now)) {
            if (!now)
                json_object_set_new(result, *key, now = json_object());
            rebase_into(arena, doc_path_join(arena, path, *key), old, new, now, conflicts);
        } else {
            vec_push(arena, conflicts, doc_path_join(arena, path, *key));
        }
    }
}

json_t *patch_rebase(struct arena *arena, const json_t *before, const json_t *after,
                     const json_t *current, string_list *conflicts)
{
    json_t *result = doc_copy(arena, current);

    rebase_into(arena, "", before, after, result, conflicts);
    return result;
}
