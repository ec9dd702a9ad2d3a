/* A profile: what a data scientist picks to get hardware. Each API that stores one has a codec. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/resources.h"
#include "core/model/toleration.h"

#define KINDS_PROFILE KIND_BIT(KIND_ACCELERATOR_PROFILE)

/* Borrows from its object. */
struct profile {
    const struct object *object;
    const struct profile_codec *codec;
    const char *display_name, *description;
    bool enabled;
    string_list accelerators; /* identifiers */
    resource_list requests;   /* of a workload that takes the defaults */
    toleration_list tolerations;
    label_map node_selector;
};

typedef VEC(struct profile) profile_list;

struct profile_codec {
    const char *api; /* the word for --api */
    enum kind_id kind;
    const char *display_name_path, *description_path, *tolerations_path;
    /* Fills in `enabled`, `accelerators`, `requests` and `node_selector`. */
    void (*decode)(struct arena *arena, const json_t *doc, struct profile *profile);
    void (*check)(const json_t *doc, struct problems *problems);
    void (*complete)(json_t *doc);
    void (*set_enabled)(json_t *doc, bool enabled);
    void (*set_identifier)(json_t *doc, const char *identifier);
};

extern const struct profile_codec accelerator_profile_codec;

/* NULL if the kind is no profile. */
const struct profile_codec *profile_codec_of(const struct kind *kind);

struct profile profile_decode(struct arena *arena, const struct object *object);
profile_list cluster_profiles(struct arena *arena, const struct cluster *cluster);
/* The tolerations as they are stored; NULL if there are none. */
json_t *profile_stored_tolerations(const struct profile *profile);
/* Whether the two would put different scheduling fields into a workload. */
bool profile_schedules_differently(const struct profile *a, const struct profile *b);

/* The hooks of struct kind. */
void profile_check(const json_t *doc, struct problems *problems);
void profile_complete(json_t *doc);
const char *profile_display_name(const json_t *doc);
