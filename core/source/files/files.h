/* --from and -k: manifests, Lists, folders and archives of them. They are never changed. */
#pragma once

#include "core/source/files/reading.h"
#include "core/source/source.h"

typedef VEC(struct input) input_list;

/* An object as one manifest of a folder or an archive defines it. */
struct definition {
    struct object *object;
    const char *place; /* "file:line" */
    patched_fields patched;
};

typedef VEC(struct definition) definition_list;

struct source *files_open(const struct source_options *options);
/* These borrow from the source, and are empty for one of another type. */
/* They are open once anything has been loaded. */
input_list files_inputs(const struct source *source);
/* Those of a loaded object, of which the cluster has the last. None if a server has stored it. */
definition_list files_definitions(const struct source *source, struct target target);
