/* Kueue's own configuration, as far as it bears on admission. */
#pragma once

#include "core/model/cluster.h"
#include "core/model/resources.h"

#define KINDS_KUEUE_CONFIG (KIND_BIT(KIND_KUEUE_CONFIG) | KIND_BIT(KIND_KUEUE_OPERATOR))

/* The tests by which fair sharing preempts. With both, the final share is tried first. */
enum fair_strategy { FAIR_FINAL_SHARE = 1, FAIR_INITIAL_SHARE = 2 };

/* Zeroed, it has Kueue's defaults. */
struct kueue_config {
    const struct object *source; /* NULL if none could be read */
    const char *fault;           /* why its ConfigMap cannot be understood; or NULL */
    unsigned fair_strategies;    /* 0 without fair sharing */
    string_list excluded_prefixes;
    json_t *transformations;  /* not to be changed */
    bool ignores_undeclared;  /* a resource without quota is not counted, instead of refused */
    string_list not_modelled; /* its other settings that change who is admitted */
};

/* The ConfigMap. */
struct kueue_config_map {
    struct object object;
    struct kueue_config config;
};

void kueue_config_decode(struct object *object, const json_t *doc);

/* From the ConfigMap, or else from Red Hat's Kueue object. It borrows from the cluster. */
struct kueue_config kueue_config_of(const struct cluster *cluster);
/* The same; but where none can be read, it goes by whether the queues report their shares. */
struct kueue_config kueue_config_in_force(const struct cluster *cluster);
/* Why the configuration has no `source`. */
const char *kueue_config_gap(const struct cluster *cluster);
/* Whether a pod can be charged anything but its requests. */
bool kueue_config_changes_requests(const struct kueue_config *config);
/* What a pod with these requests is charged. It borrows their names. */
resource_list kueue_charge(struct arena *arena, const struct kueue_config *config,
                           const resource_list *requests);
