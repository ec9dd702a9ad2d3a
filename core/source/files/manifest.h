/* Reads Kubernetes objects from YAML or JSON: single ones, several documents, and Lists. */
#pragma once

#include "core/base/buf.h"
#include "core/model/kind.h"

#include <stdio.h>

struct manifest_reader {
    /* Gets each object, borrowed, with its apiVersion and kind. `kind` is NULL if we do not know
     * it. */
    bool (*take)(void *context, const struct kind *kind, json_t *doc, size_t line,
                 struct error *err);
    void *context;
    kind_set kinds; /* only these; 0 takes every object */
    bool projected; /* objects of bulky kinds may lack the fields that their decoder ignores */
    bool lenient;   /* passes over documents that are no Kubernetes objects */
    /* Optional: gets each List, without its items, after them. */
    bool (*take_list)(void *context, const json_t *list, struct error *err);
    void *list_context;
    /* Optional: gets `context` and each object that is parsed, of any kind; NULL for a List. */
    void (*see)(void *context, const json_t *doc);
};

/* Each error starts with "label:line: ". */
bool manifest_read_text(const struct manifest_reader *reader, const struct buf *text,
                        const char *label, struct error *err);
/*
 * JSON is streamed, so it may be far larger than memory. `text`, which must be empty and is the
 * caller's to release, gets its start, and all of anything else.
 */
bool manifest_read_stream(const struct manifest_reader *reader, FILE *stream, const char *label,
                          struct buf *text, struct error *err);
