#include "core/change/commit/conflict.h"

#include "core/encoding/patch.h"

static bool fail_on_conflicts(struct arena *arena, const json_t *doc, const string_list *fields,
                              struct error *err)
{
    return fail(err, ERROR_CONFLICT, "conflict: %s of %s has been changed by someone else",
                strings_phrase(arena, fields, 4), target_text(arena, target_of_doc(doc)));
}

/* A clean copy of `state`, with what the server has counted up in `current`: an image's imports. */
static json_t *caught_up(struct arena *arena, const json_t *state, const json_t *current)
{
    json_t *copy = manifest_clean(arena, state);

    doc_each(tag, doc_at(copy, "spec.tags")) {
        const json_t *now = doc_find(doc_at(current, "spec.tags"), "name", doc_text(tag, "name"));

        if (now && doc_at(tag, "generation"))
            doc_set(tag, "generation", json_deep_copy(doc_at(now, "generation")));
    }
    return copy;
}

json_t *change_rebased(struct arena *arena, const json_t *before, const json_t *after,
                       const json_t *current, struct error *err)
{
    string_list conflicts = { 0 }, real = { 0 };
    json_t *result = patch_rebase(arena, caught_up(arena, before, current),
                                  caught_up(arena, after, current), current, &conflicts);

    /* Every edit moves the date, so two edits of different fields always disagree about it. */
    vec_each(field, &conflicts)
        if (!streq(*field, MODIFIED_DATE))
            vec_push(arena, &real, *field);
    return real.count == 0 || fail_on_conflicts(arena, current, &real, err) ? result : NULL;
}

/* The dashboard keeps some settings in labels and annotations; as one list, they are one field. */
static json_t *settings_in(struct arena *arena, const json_t *map)
{
    label_map all = labels_decode(arena, map);
    json_t *settings = json_array();

    vec_each(entry, &all)
        if (starts_with(entry->key, "opendatahub.io/") && !ends_with(entry->key, "/modified-date"))
            json_array_append_new(settings, json_pack("[ss]", entry->key, entry->value));
    return settings;
}

/* What people set on an object, as opposed to its status and what tools add to its metadata. */
static json_t *content_of(struct arena *arena, const json_t *doc)
{
    json_t *content = manifest_clean(arena, doc);

    doc_set(content, "metadata",
            json_pack("{so so}", "labels", settings_in(arena, doc_at(doc, "metadata.labels")),
                      "annotations", settings_in(arena, doc_at(doc, "metadata.annotations"))));
    doc_set(content, "apiVersion", NULL);
    return content;
}

bool change_still_holds(struct arena *arena, const json_t *expected, const json_t *current,
                        struct error *err)
{
    json_t *was = content_of(arena, caught_up(arena, expected, current)),
           *is = content_of(arena, current);
    string_list fields = { 0 };

    /* Taking every field away conflicts on exactly those that are no longer as they were. */
    patch_rebase(arena, was, NULL, is, &fields);
    return fields.count == 0 || fail_on_conflicts(arena, current, &fields, err);
}
