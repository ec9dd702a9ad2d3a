/* Reads Kubernetes objects from YAML or JSON: single ones, several documents, and Lists. */
#pragma once

#include "core/base/buf.h"
#include "core/model/kind.h"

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
};

/* Each error starts with "label:line: ". */
bool manifest_read_text(const struct manifest_reader *reader, const struct buf *text,
                        const char *label, struct error *err);
/* "-" is standard input. JSON is streamed, so the file may be far larger than memory. */
bool manifest_read_file(const struct manifest_reader *reader, const char *path, struct error *err);

/* One of the objects in the files that a user passed with -f. */
struct manifest {
    const struct kind *kind; /* NULL if we do not know it */
    json_t *doc;
    const char *label, *text;
    size_t line;
};

typedef VEC(struct manifest) manifest_list;

/* Appends the objects of a file or folder, whole and owned by `arena`. Fails if there are none. */
bool manifests_load(struct arena *arena, const char *path, manifest_list *list, struct error *err);
/* "file:line" of a field of the object, or of the object itself for "". */
const char *manifest_place(struct arena *arena, const struct manifest *manifest, const char *field);
/* Appends `path`, or for a folder the YAML and JSON files anywhere below it. */
bool manifest_files(struct arena *arena, const char *path, string_list *files, struct error *err);
