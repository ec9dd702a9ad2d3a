/* What the files of a folder or an archive are for, by their names and their kustomizations. */
#pragma once

#include "core/base/map.h"
#include "core/source/files/input.h"

enum file_role {
    FILE_IGNORED, /* neither YAML nor JSON, or a part of a dump that is never needed */
    FILE_MANIFEST,
    FILE_CHART_TEMPLATE, /* a manifest, if it holds no template text */
    FILE_CHART_SETTINGS,
    FILE_KUSTOMIZATION,
    FILE_PATCH, /* or anything else that a kustomization reads, and that is no resource */
    FILE_ARCHIVE,
};

/* A field that a kustomization sets in some of its resources. */
struct patched_field {
    const char *kustomization; /* its file */
    const char *kind, *name;   /* "" for any */
    const char *path;          /* see doc.h; "" for the whole object */
};

typedef VEC(const struct patched_field *) patched_fields;

/* What the kustomizations that include a file do to it. */
struct kustomized {
    string_list namespaces; /* one for each overlay that differs; "" keeps the object's own */
    patched_fields fields;
};

struct repository {
    string_list paths;   /* of all its files */
    string_list outside; /* resources of its kustomizations that are not among them */
    string_list broken;  /* an error for each kustomization that cannot be parsed */
    struct string_set charts, patches, kustomization_folders;
    MAP(struct kustomized) resources;
};

/* Walks an open tree once. The result lives in `arena`; NULL on failure. */
const struct repository *repository_read(struct arena *arena, const struct input *input,
                                         struct error *err);
enum file_role repository_role(const struct repository *repository, const char *path);
/* NULL if no kustomization includes the file. */
const struct kustomized *repository_kustomized(const struct repository *repository,
                                               const char *path);
/* Those of a file's patched fields that are this object's. `file` may be NULL. */
patched_fields patched_fields_of(struct arena *arena, const struct kustomized *file,
                                 const json_t *doc);
/* The first that sets the field at `path`, a part of it or all around it; or NULL. */
const struct patched_field *patched_field_at(const patched_fields *fields, const char *path);
