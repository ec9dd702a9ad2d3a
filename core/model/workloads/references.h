/* What a workload names and cannot start without, besides what admission checks. */
#pragma once

#include "core/model/cluster.h"

/*
 * The first that the cluster lacks, such as "the image pytorch:2025.1"; or NULL. Reads
 * ImageStreams, KINDS_POD_SET and KINDS_PROFILE_WEBHOOK.
 */
const char *workload_missing_reference(struct arena *arena, const struct cluster *cluster,
                                       const json_t *doc);
