/* A cluster's settings as the manifests that belong in Git. */
#pragma once

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile.h"
#include "core/model/dashboard/runtime.h"
#include "core/model/kueue/queue.h"

#define KINDS_EXPORT                                                                               \
    (KINDS_DASHBOARD | KINDS_PROFILE | KINDS_IMAGE | KINDS_RUNTIME |                               \
     (KINDS_QUOTA & ~KIND_BIT(KIND_WORKLOAD)) | KIND_BIT(KIND_ADMISSION_CHECK) |                   \
     KIND_BIT(KIND_WORKLOAD_PRIORITY))

/*
 * The settings and the projects that hold them, in an order in which they can be applied. With a
 * `namespace`, only that project's and those that have none. Borrows from the cluster.
 */
object_list export_objects(struct arena *arena, const struct cluster *cluster,
                           const char *namespace);
/* A copy without what servers, controllers and deployment tools have added. */
json_t *export_manifest(struct arena *arena, const json_t *doc);
/* A file name of its own, which sorts in the order of export_objects. */
const char *export_file_name(struct arena *arena, struct target target);
/* Whether export_file_name could have made it. */
bool export_names_files_so(struct arena *arena, const char *name);
/* Whether an operator makes it, so that nobody has to keep it in Git. */
bool setting_is_preinstalled(const struct object *object);
/* Lower for a kind that others refer to. */
size_t apply_rank(const struct kind *kind);
