/* One argument of -f, -k or --from, and the walk over its files. Nothing is unpacked to disk. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

#include <stdio.h>

enum input_form {
    INPUT_UNOPENED,
    INPUT_PLAIN,
    INPUT_COMPRESSED, /* one file, such as dump.json.gz */
    INPUT_ARCHIVE,
    INPUT_FOLDER,
};

/* Set `path` and `kustomize`, and zero the rest. */
struct input {
    const char *path; /* "-" is standard input */
    bool kustomize;   /* `path` is a kustomization, and the input is what that renders */
    enum input_form form;
    const char *label; /* how messages name it */
    struct buf *held;  /* the bytes of a pipe or a rendering, which come only once; else NULL */
    const struct repository *repository; /* of a tree, once input_read has seen it */
};

/* It lasts for one call of a visitor's `take`. */
struct input_file {
    const char *path;       /* in an archive, the archive's label, a slash and the name */
    FILE *stream;           /* NULL if there is `text` */
    const struct buf *text; /* decoded already */
};

struct input_visitor {
    /* Gets every file of a tree but the hidden ones, and says whether to open it. */
    bool (*wants)(void *context, const char *path);
    /* A file whose name ends in .gz arrives unpacked. False ends the walk. */
    bool (*take)(void *context, const struct input_file *file, struct error *err);
    void *context;
};

/* Finds the `form`, unless it is known. What the input holds from then on belongs to `arena`. */
bool input_open(struct arena *arena, struct input *input, struct error *err);
/* For an open input. A folder is walked by name, an archive in its own order. */
bool input_walk(const struct input *input, const struct input_visitor *visitor, struct error *err);

static inline bool input_is_tree(const struct input *input)
{
    return input->form == INPUT_ARCHIVE || input->form == INPUT_FOLDER;
}
