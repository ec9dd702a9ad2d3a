#include "core/model/dashboard/catalog.h"

const char *catalog_path(struct arena *arena, const struct catalog_item *item)
{
    return target_path(arena, (struct target){ NULL, item->object->id.namespace, item->name });
}

const struct catalog_item *catalog_find(const catalog_list *list, struct target target)
{
    vec_each(item, list)
        if (target_equal(item->object->id, target))
            return item;
    return NULL;
}

string_list annotation_words(struct arena *arena, const json_t *doc, const char *path)
{
    string_list words = { 0 };

    doc_each(item, doc_parse(arena, doc_text(doc, path)))
        if (json_is_string(item))
            strings_add_once(arena, &words, json_string_value(item));
    return words;
}

/* The stored spelling stays if it means the same, so that it is no change. */
void annotation_set_words(struct arena *arena, json_t *doc, const char *path,
                          const string_list *words)
{
    json_t *wanted = arena_json(arena, doc_string_array(words));

    if (!json_equal(wanted, doc_parse(arena, doc_text(doc, path))) &&
        (words->count > 0 || !doc_is_empty(doc_at(doc, path))))
        doc_set(doc, path, json_string(doc_dump(arena, wanted)));
}

bool annotation_is_broken(struct arena *arena, const json_t *doc, const char *path)
{
    return !doc_is_empty(doc_at(doc, path)) &&
           !json_is_array(doc_parse(arena, doc_text(doc, path)));
}

string_list annotation_recover(struct arena *arena, const json_t *doc, const char *path)
{
    static const char punctuation[] = "[]{}()\"'`\\,;: \t\r\n";
    const char *at = text_or(doc_text(doc, path), doc_dump(arena, doc_at(doc, path)));
    string_list words = { 0 };

    while (*(at += strspn(at, punctuation))) {
        size_t length = strcspn(at, punctuation);

        strings_add_once(arena, &words, arena_strndup(arena, at, length));
        at += length;
    }
    return words;
}
