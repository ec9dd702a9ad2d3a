/* Labels, and maps of the same shape such as a nodeSelector. */
#pragma once

#include "core/base/strings.h"

struct label {
    const char *key, *value;
};

/* Sorted by key. */
typedef VEC(struct label) label_map;

/* Copies into `arena`. Values that are not text are left out. */
label_map labels_decode(struct arena *arena, const json_t *map);
/* NULL if the key is absent. */
const char *labels_get(const label_map *labels, const char *key);
/* The same, with "" for an absent one. */
const char *labels_value(const label_map *labels, const char *key) __attribute__((returns_nonnull));
/* Adds or replaces one, and borrows its strings. */
void labels_set(struct arena *arena, label_map *labels, struct label label);
/* Sets each of them in the map at `path` of a document. */
void labels_store(struct arena *arena, const label_map *labels, json_t *doc, const char *path);
/* The first of `wanted` that `labels` lacks or has with another value; NULL if all match. */
const struct label *labels_mismatch(const label_map *labels, const label_map *wanted);
/* "a=b, c=d" */
const char *labels_text(struct arena *arena, const label_map *labels);
