/* The objects of an input. A tree may be a whole repository: what is not ours there is counted. */
#pragma once

#include "core/source/files/manifest.h"
#include "core/source/files/repository.h"

enum passed_over {
    PASSED_OTHER_KIND,
    PASSED_KUSTOMIZATION,
    PASSED_PATCH,
    PASSED_CHART,
    PASSED_TEMPLATE,
    PASSED_PLACEHOLDER,
    PASSED_NAMELESS,
    PASSED_POD,
    PASSED_NOT_KUBERNETES,
    PASSED_ARCHIVE,
    PASSED_OUTSIDE,
    PASSED_COUNT,
};

/* Set `arena` and zero the rest. It adds up over several inputs. */
struct reading {
    struct arena *arena;
    bool keeps_text;                  /* each file is held whole, in `arena` */
    string_list passed[PASSED_COUNT]; /* a name for each thing */
    string_list broken;               /* an error for each manifest of a tree that has one */

    /* The file that is being read. */
    const char *path, *text; /* `text` only with `keeps_text` */
    const struct kustomized *kustomized;
    bool in_tree;
    bool in_repository; /* a tree with a kustomization or a Helm chart */
};

/*
 * Opens the input, which then borrows from `input_arena`, and hands its objects to the reader. In
 * a tree, a broken manifest does not end the reading: see `broken`. Fails if a tree holds no
 * object.
 */
bool input_read(struct arena *input_arena, struct input *input,
                const struct manifest_reader *reader, struct reading *reading, struct error *err);
void reading_pass_over(struct reading *reading, enum passed_over what, const char *name);
/* For each sort of thing that was passed over: "2 patches: a.yaml and b.yaml". */
string_list reading_summary(struct arena *arena, const struct reading *reading);
/* Fails with the first few of these errors, one on each line, unless there are none. */
bool require_no_errors(const string_list *errors, struct error *err);
/* Whether it holds ${NAME}, {{ name }} or the like, for some tool to fill in. */
bool is_placeholder(const char *text);

/* One of the objects in the files that a user passed with -f or -k. */
struct manifest {
    const struct kind *kind; /* NULL if we do not know it */
    json_t *doc;
    const char *label, *text;
    size_t line;
    bool in_tree, rendered;
    patched_fields patched; /* kustomize would change these, and `doc` has them as they were */
};

typedef VEC(struct manifest) manifest_list;

/* Appends the input's objects, whole and owned by the reading's arena. Fails if there are none. */
bool manifests_load(struct reading *reading, struct input input, manifest_list *list,
                    struct error *err);
/* "file:line" of a field of the object, or of the object itself for "". */
const char *manifest_place(struct arena *arena, const struct manifest *manifest, const char *field);
