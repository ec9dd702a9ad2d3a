/*
 * Reading and changing JSON documents by field path. A path is written as Kubernetes writes it:
 * spec.tolerations[0].key, or metadata.annotations[opendatahub.io/disabled] for a key with dots.
 * Readers accept NULL and any shape; what they return is borrowed from the document.
 */
#pragma once

#include "core/base/strings.h"

json_t *doc_at(const json_t *doc, const char *path);
/* The string at `path`, or "" if there is none. */
const char *doc_text(const json_t *doc, const char *path) __attribute__((returns_nonnull));
int64_t doc_integer(const json_t *doc, const char *path, int64_t fallback);
bool doc_flag(const json_t *doc, const char *path, bool fallback);
/* A copy of doc_text that outlives the document. */
const char *doc_keep(struct arena *arena, const json_t *doc, const char *path)
    __attribute__((returns_nonnull));
/* Copies of the strings in the array at `path`. */
string_list doc_strings(struct arena *arena, const json_t *doc, const char *path);
/* The first element of an array that has this text at `path`, or NULL. */
json_t *doc_find(const json_t *array, const char *path, const char *text);
/* For json_object_foreach, which takes no const object though it changes nothing. */
json_t *doc_for_walking(const json_t *object);
/* The keys of an object, in order. */
string_list doc_keys(struct arena *arena, const json_t *object);

/* Runs the body with `item` set to each element of an array, which may be NULL. */
#define doc_each(item, array) /* NOLINTNEXTLINE(*-macro-parentheses) */                            \
    for (json_t *item##_array = (array), *item = item##_array; item##_array; item##_array = NULL)  \
        for (size_t item##_index = 0; ((item) = json_array_get(item##_array, item##_index));       \
             item##_index++)

/* Takes over `value`, and makes the objects on the way. NULL removes the field. */
void doc_set(json_t *doc, const char *path, json_t *value);
/* The array at `path`, which is made if anything else is there. */
json_t *doc_array(json_t *doc, const char *path);
/* A deep copy that `arena` owns. */
json_t *doc_copy(struct arena *arena, const json_t *doc);
/* Absent, null, "", [] or {}. */
bool doc_is_empty(const json_t *value);
/* "a list", "a number"..., for messages. */
const char *doc_type_name(const json_t *value);
/* `path` followed by `key`, in brackets if it needs them. */
const char *doc_path_join(struct arena *arena, const char *path, const char *key);

/* These return a new reference. Bytes that are not UTF-8 are replaced, so they cannot fail. */
json_t *doc_string(const char *text); /* null for NULL */
json_t *doc_string_array(const string_list *list);

/* Compact JSON text. */
const char *doc_dump(struct arena *arena, const json_t *doc);
/* Parses any JSON value, such as one held in an annotation. NULL if it is not JSON. */
json_t *doc_parse(struct arena *arena, const char *text);
