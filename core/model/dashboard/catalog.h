/* What the dashboard offers to run on a profile: notebook images and serving runtimes. */
#pragma once

#include "core/model/dashboard/profile_user.h"

#define RECOMMENDED ANNOTATION("opendatahub.io/recommended-accelerators")

/* Borrows from its object. */
struct catalog_item {
    const struct catalog_type *type;
    const struct object *object;
    const char *name, *display_name;
    const char *recommended_path;
    string_list recommended; /* as the dashboard reads it: empty if the annotation is broken */
    bool enabled, preinstalled;
    bool state_unknown;   /* where `enabled` is kept could not be read */
    const char *obstacle; /* why nobody can pick it even if it is enabled, or NULL */
};

typedef VEC(struct catalog_item) catalog_list;

struct catalog_type {
    const char *noun, *title; /* "image", "Image" */
    const char *feature;      /* see profile_features */
    /* The kinds that hold them in this cluster. */
    kind_set (*kinds)(const struct cluster *cluster);
    /* The name that users know an object by; NULL if it is not of this type. */
    const char *(*name_of)(const struct object *object);
    /* All of them, in the dashboard's order. */
    catalog_list (*list)(struct arena *arena, const struct cluster *cluster);
    /* Stopped ones too. Reads KINDS_PROFILE_USER. */
    profile_user_list (*users)(struct arena *arena, const struct user_index *index,
                               const struct catalog_item *item);
};

/* [NAMESPACE/]NAME, for command lines. */
const char *catalog_path(struct arena *arena, const struct catalog_item *item);
/* The one that an object holds, or NULL. */
const struct catalog_item *catalog_find(const catalog_list *list, struct target target);

/* Annotations that hold a JSON array. The dashboard takes anything else for an empty one. */
string_list annotation_words(struct arena *arena, const json_t *doc, const char *path);
void annotation_set_words(struct arena *arena, json_t *doc, const char *path,
                          const string_list *words);
bool annotation_is_broken(struct arena *arena, const json_t *doc, const char *path);
/* The words that were probably meant by a broken one. */
string_list annotation_recover(struct arena *arena, const json_t *doc, const char *path);
