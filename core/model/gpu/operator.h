/* The settings of NVIDIA's GPU operator: its ClusterPolicy, and the ConfigMaps that go with that.
 */
#pragma once

#include "core/base/map.h"
#include "core/model/cluster.h"
#include "core/model/gpu/layout.h"

#define KINDS_SHARING (KIND_BIT(KIND_CLUSTER_POLICY) | KIND_BIT(KIND_GPU_CONFIG))

#define POLICY_LAYOUTS "spec.migManager.config.name"
#define POLICY_PLUGIN_CONFIGS "spec.devicePlugin.config.name"
#define LAYOUT_FILE "data[config.yaml]"
#define DEFAULT_LAYOUTS "default-mig-parted-config"

/* Labels of a node. */
#define MIG_CONFIG "nvidia.com/mig.config"
#define MIG_STATE "nvidia.com/mig.config.state"
#define PLUGIN_CONFIG "nvidia.com/device-plugin.config"

/* The hook of struct kind: whether a ConfigMap holds layouts or a device plugin's configuration. */
bool is_gpu_config(const json_t *doc);
/* The ClusterPolicy that is in force, or NULL. */
const struct object *cluster_policy(const struct cluster *cluster);
/* "" if its status does not say. */
const char *policy_namespace(const struct object *policy);
/* False for a NULL policy. */
bool policy_names_config(const struct object *policy, const char *name);

/* Lives in its arena, and borrows from the cluster. Names are "" where the policy has none. */
struct gpu_operator {
    struct arena *arena;
    const struct cluster *cluster;
    const struct object *policy;
    const char *namespace;
    const char *custom_layouts, *plugin_configs; /* ConfigMaps */
    MAP(json_t *) parsed;
};

/* NULL, with the reason, if there is no ClusterPolicy or its settings are unknown. */
struct gpu_operator *gpu_operator_new(struct arena *arena, const struct cluster *cluster,
                                      struct error *err);
/* One of its ConfigMaps, or NULL. */
const struct object *operator_config(const struct gpu_operator *op, const char *name);

/* The layouts that one node's MIG manager has. */
struct layouts {
    enum { LAYOUTS_CUSTOM, LAYOUTS_GENERATED, LAYOUTS_DEFAULT, LAYOUTS_ASSUMED } origin;
    const char *title; /* "ConfigMap ns/name", or "the standard layouts" */
    json_t *by_name;
};

/*
 * These fail with ERROR_NOT_FOUND if a ConfigMap or key is missing, with ERROR_INVALID if it is
 * malformed, and with ERROR_FORBIDDEN if it could not be read. The card may be NULL.
 */
bool operator_layouts(struct gpu_operator *op, const char *node, const struct mig_card *card,
                      struct layouts *layouts, struct error *err);
/* The device plugin's document for a node with this value of PLUGIN_CONFIG, which may be "". */
const json_t *operator_plugin_config(struct gpu_operator *op, const char *key, struct error *err);
/* The key that such a node uses; "" if none. */
const char *operator_key_in_force(const struct gpu_operator *op, const char *key);
/* "none", "single" or "mixed", for a node with that document and those labels. */
const char *operator_strategy(const struct gpu_operator *op, const json_t *config,
                              const label_map *labels);
