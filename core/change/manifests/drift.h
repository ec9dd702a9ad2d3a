/* How a cluster's settings differ from manifests, in both directions. */
#pragma once

#include "core/change/manifests/export.h"
#include "core/source/files/reading.h"
#include "core/source/source.h"

enum drift_state { DRIFT_CHANGED, DRIFT_ONLY_IN_FILES, DRIFT_ONLY_IN_CLUSTER };

struct drift {
    enum drift_state state;
    struct target target;
    const struct manifest *manifest; /* NULL if it is only in the cluster */
    json_t *stored, *wanted;         /* in the form of export_manifest; NULL where there is none */
};

struct comparison {
    VEC(struct drift) drifts;
    size_t equal;
    string_list preinstalled; /* only in the cluster, and rightly so */
    string_list unknown;      /* in the files, but their kind could not be read */
};

/*
 * `manifests` are valid, and have their namespaces. `namespace`, if set, leaves out other projects.
 * The result lives in `arena`, and borrows from the manifests and the cluster.
 */
struct comparison compare_settings(struct arena *arena, struct source *source,
                                   const struct cluster *cluster, const manifest_list *manifests,
                                   const char *namespace);
