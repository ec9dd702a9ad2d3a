/* How KServe serves a model. */
#pragma once

#include "core/model/cluster.h"

/* The runtime that an InferenceService names, or else the one that KServe picks for it; or NULL. */
const struct object *model_runtime(const struct cluster *cluster, const json_t *doc);
/* Whether it is loaded into the pods of a shared ModelMesh server, and has none of its own. */
bool model_is_in_mesh(const json_t *doc);
