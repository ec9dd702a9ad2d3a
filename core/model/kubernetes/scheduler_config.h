/* How kube-scheduler is configured to score nodes. */
#pragma once

#include "core/base/error.h"
#include "core/model/cluster.h"
#include "core/model/resources.h"

enum score_plugin {
    SCORE_TAINTS,
    SCORE_NODE_AFFINITY,
    SCORE_POD_AFFINITY,
    SCORE_SPREAD,
    SCORE_RESOURCES,
    SCORE_BALANCE,
    SCORE_IMAGES,
    SCORE_PLUGINS,
};

enum scoring_strategy { LEAST_ALLOCATED, MOST_ALLOCATED, REQUESTED_TO_CAPACITY_RATIO };

/* Both are from 0 to 100. */
struct shape_point {
    int64_t utilization, score;
};

struct scheduler_profile {
    const char *scheduler;
    int64_t weights[SCORE_PLUGINS]; /* 0 for one that is disabled */
    enum scoring_strategy strategy;
    resource_list scored;          /* the amounts are weights */
    VEC(struct shape_point) shape; /* by rising utilization; not empty if the strategy needs it */
    resource_list balanced;
    string_list not_modelled;
};

struct scheduler_config {
    const char *origin; /* for a sentence: a file, or OpenShift's profile; NULL for the default */
    VEC(struct scheduler_profile) profiles;
};

/* From a KubeSchedulerConfiguration. NULL on failure, with the path of the field in `err`. */
const struct scheduler_config *scheduler_config_decode(struct arena *arena, const json_t *doc,
                                                       const char *origin, struct error *err);
/* From a file with that, or with a ConfigMap that holds it. An error names the file and the line.
 */
const struct scheduler_config *scheduler_config_read(struct arena *arena, const char *path,
                                                     struct error *err);
/* The one that it was given, else that of OpenShift's Scheduler, else the default. */
const struct scheduler_config *cluster_scheduler_config(struct arena *arena,
                                                        const struct cluster *cluster);
/* NULL if it has no profile for that scheduler. */
const struct scheduler_profile *scheduler_profile_named(const struct scheduler_config *config,
                                                        const char *scheduler);
/* That one, else the default scheduler's, else kube-scheduler's defaults. */
const struct scheduler_profile *scheduler_profile_for(const struct scheduler_config *config,
                                                      const char *scheduler);
const char *scoring_strategy_name(enum scoring_strategy strategy);
/* A KubeSchedulerConfiguration that packs: by these resources and weights, if there are any. */
json_t *packing_config(struct arena *arena, const resource_list *weights);
