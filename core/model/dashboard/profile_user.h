/* The workbenches, model servers and jobs that were made from a profile. */
#pragma once

#include "core/base/map.h"
#include "core/model/dashboard/profile.h"
#include "core/model/workloads/workload_kind.h"

#define KINDS_PROFILE_USER                                                                         \
    (KIND_BIT(KIND_NOTEBOOK) | KIND_BIT(KIND_INFERENCE_SERVICE) | KIND_BIT(KIND_SERVING_RUNTIME) | \
     KIND_BIT(KIND_LLM_SERVICE))

/* These are users too if they name a profile, though no webhook serves them. */
#define KINDS_PROFILE_JOB                                                                          \
    (KINDS_WITH_PODS & ~(KINDS_PROFILE_USER | KIND_BIT(KIND_POD) | KIND_BIT(KIND_WORKLOAD) |       \
                         KIND_BIT(KIND_DEPLOYMENT) | KIND_BIT(KIND_REPLICA_SET) |                  \
                         KIND_BIT(KIND_STATEFUL_SET) | KIND_BIT(KIND_JOB)))

/* How a workload names its profile. */
#define ACCELERATOR_LINK ANNOTATION("opendatahub.io/accelerator-name")
#define ACCELERATOR_LINK_NAMESPACE ANNOTATION("opendatahub.io/accelerator-profile-namespace")
#define HARDWARE_LINK ANNOTATION("opendatahub.io/hardware-profile-name")
#define HARDWARE_LINK_NAMESPACE ANNOTATION("opendatahub.io/hardware-profile-namespace")
/* How a workbench names its image, as NAME:TAG. */
#define IMAGE_LINK ANNOTATION("notebooks.opendatahub.io/last-image-selection")
#define NOTEBOOK_IMAGE "spec.template.spec.containers[0].image"

struct profile_user {
    const struct object *object; /* of KINDS_PROFILE_USER or KINDS_PROFILE_JOB */
    bool stopped;
    /* A Pod with the workload's resources and scheduling fields; the profile goes into its first
     * container. */
    json_t *pod;
};

typedef VEC(struct profile_user) profile_user_list;

struct profile_user notebook_user(struct arena *arena, const struct object *object);
struct profile_user model_user(struct arena *arena, const struct object *object);
/* "Notebook vision/detector (stopped)" */
const char *user_text(struct arena *arena, const struct profile_user *user);

typedef MAP(object_list) objects_by_name;

/* The objects that may mean a profile or an image of each name, in whatever namespace. */
struct user_index {
    const struct cluster *cluster;
    objects_by_name by_profile, by_image;
};

/* Lives in `arena`, and borrows from `cluster`. */
const struct user_index *user_index_new(struct arena *arena, const struct cluster *cluster);
/* Empty if there are none. */
object_list objects_named(const objects_by_name *map, const char *name);

/* Those that name the profile, stopped ones too. Also reads KINDS_DASHBOARD. */
profile_user_list indexed_profile_users(struct arena *arena, const struct user_index *index,
                                        const struct profile *profile);
/* The same, for a caller that asks about one profile only. */
profile_user_list profile_users(struct arena *arena, const struct cluster *cluster,
                                const struct profile *profile);

/* How the values that were copied into it differ from the profile's; each follows its name. */
string_list user_drift(struct arena *arena, const struct profile_user *user,
                       const struct profile *profile);
