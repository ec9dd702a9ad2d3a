/* What a kind's rules find wrong with a document, each with the path of its field. */
#pragma once

#include "core/encoding/doc.h"
#include "core/model/names.h"

struct problem {
    const char *path, *message;
};

/* Set `arena` and zero the rest. */
struct problems {
    struct arena *arena;
    VEC(struct problem) list;
};

void problem_add(struct problems *problems, const char *path, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* `parent.field`, in the arena of `problems`. */
const char *problem_path(struct problems *problems, const char *parent, const char *field);

/* Each is true if the field is there and of that type. JSON_TRUE stands for either boolean. */
bool check_optional(struct problems *problems, const json_t *doc, const char *path, json_type type);
bool check_required(struct problems *problems, const json_t *doc, const char *path, json_type type);
/* Reports each key of the object at `path` that is not in the NULL-ended `known`. */
void check_keys(struct problems *problems, const json_t *doc, const char *path,
                const char *const *known);
/* The same for the top of an object that has a spec and a status. */
void check_top_level(struct problems *problems, const json_t *doc);
/* A required text that follows a rule for names. */
void check_name(struct problems *problems, const json_t *doc, const char *path,
                enum name_rule rule);
/* The name, namespace, labels and annotations, as any API server checks them. */
void check_metadata(struct problems *problems, const json_t *doc);
/* A map of label keys and values, if there is one. */
void check_selector(struct problems *problems, const json_t *doc, const char *path);
