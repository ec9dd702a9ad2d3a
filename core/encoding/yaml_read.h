/* YAML as kubectl reads it, within the bounds of limits.h. `text` is UTF-8 and ends with a NUL. */
#pragma once

#include "core/base/arena.h"
#include "core/encoding/items.h"

/* Hands each document that is not empty to `sink`. On failure `*line` says where, from 1. */
bool yaml_read(const char *text, size_t length, const struct item_sink *sink, size_t *line,
               struct error *err);

/* The one document in `text`, owned by `arena`; JSON null if there is none, NULL on failure. */
json_t *yaml_read_one(struct arena *arena, const char *text, size_t *line, struct error *err);
/* The same for a file; the error names it and the line. */
json_t *yaml_read_file(struct arena *arena, const char *path, struct error *err);
