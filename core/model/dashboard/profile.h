/* A profile: what a data scientist picks to get hardware. Each API that stores one has a codec. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/kubernetes/toleration.h"
#include "core/model/resources.h"

#define KINDS_PROFILE                                                                              \
    (KIND_BIT(KIND_ACCELERATOR_PROFILE) | KIND_BIT(KIND_HARDWARE_PROFILE) |                        \
     KIND_BIT(KIND_LEGACY_HARDWARE_PROFILE))

/* Fields of hardware profiles; only the infrastructure group has the last two. */
#define PROFILE_VISIBILITY ANNOTATION("opendatahub.io/dashboard-feature-visibility")
#define PROFILE_QUEUE "spec.scheduling.kueue.localQueueName"
#define PROFILE_PRIORITY "spec.scheduling.kueue.priorityClass"
/* In the OdhDashboardConfig. */
#define PROFILE_ORDER "spec.hardwareProfileOrder"

/* Borrows from its object. */
struct profile {
    const struct object *object;
    const struct profile_codec *codec;
    const char *display_name, *description;
    bool enabled;
    bool locked; /* its counts are invalid, so the dashboard shows it as off whatever is stored */
    string_list accelerators; /* identifiers */
    resource_list requests;   /* of a workload that takes the defaults */
    toleration_list tolerations;
    label_map node_selector;
    const char *queue, *priority_class; /* "" if it has none */
    string_list visibility;             /* the features that offer it; empty for all */
};

typedef VEC(struct profile) profile_list;

struct profile_codec {
    const char *api; /* the word for --api */
    enum kind_id kind;
    const char *display_name_path, *description_path, *tolerations_path;
    const char *selector_path; /* NULL unless it is a hardware profile */
    /* Fills in all but the names and the tolerations. */
    void (*decode)(struct arena *arena, const json_t *doc, struct profile *profile);
    void (*check)(const json_t *doc, struct problems *problems);
    void (*complete)(json_t *doc);
    void (*set_enabled)(json_t *doc, bool enabled);
    void (*set_identifier)(json_t *doc, const char *identifier);
    void (*settle)(json_t *doc); /* optional: see profile_settle */
};

extern const struct profile_codec accelerator_profile_codec, hardware_profile_codec,
    legacy_hardware_profile_codec;
/* The words of PROFILE_VISIBILITY; NULL-ended. */
extern const char *const profile_features[];

static inline bool profile_is_hardware(const struct profile *profile)
{
    return profile->codec != &accelerator_profile_codec;
}

/* NULL if the kind is no profile. */
const struct profile_codec *profile_codec_of(const struct kind *kind);
/* NULL if no API has that word. */
const struct profile_codec *profile_codec_named(const char *api);
/* The API that this cluster's dashboard shows. Also reads KINDS_DASHBOARD. */
const struct profile_codec *profile_codec_shown(const struct cluster *cluster);
/* Why a 3.x cluster refuses to write this kind, and what to do; NULL for other kinds. */
const char *profile_retirement(const struct kind *kind);

struct profile profile_decode(struct arena *arena, const struct object *object);
/* Whether all profiles are known, in a cluster that serves a kind of them. */
bool cluster_knows_profiles(const struct cluster *cluster);
/* By API; hardware profiles in the dashboard's order. */
profile_list cluster_profiles(struct arena *arena, const struct cluster *cluster);
/* The tolerations as they are stored; NULL if there are none. */
json_t *profile_stored_tolerations(const struct profile *profile);
/* Whether the two would put different scheduling fields into a workload. */
bool profile_schedules_differently(const struct profile *a, const struct profile *b);

bool profile_is_visible(const struct profile *profile, const char *feature);

/* Names a queue in place of tolerations and node selector; "" removes the queue. */
void profile_set_queue(json_t *doc, const char *queue);
/* After an edit of scheduling fields, sets those that follow from them. */
void profile_settle(json_t *doc);

/* The hooks of struct kind. */
void profile_check(const json_t *doc, struct problems *problems);
void profile_complete(json_t *doc);
const char *profile_display_name(const json_t *doc);

/* The `set_enabled` of the codecs whose API has the field spec.enabled. */
void profile_set_spec_enabled(json_t *doc, bool enabled);
