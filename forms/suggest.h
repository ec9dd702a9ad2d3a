/* Pick lists: what a cluster really has. Each is sorted, and borrows from the cluster. */
#pragma once

#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/image.h"
#include "core/model/dashboard/profile.h"
#include "core/model/dashboard/runtime.h"
#include "core/model/dashboard/size.h"
#include "core/model/gpu/vendor.h"

string_list suggest_names(struct arena *arena, const struct cluster *cluster, kind_set kinds);
string_list suggest_namespaces(struct arena *arena, const struct cluster *cluster);
string_list suggest_profiles(struct arena *arena, const struct cluster *cluster);
string_list suggest_nodes(struct arena *arena, const struct cluster *cluster);
string_list suggest_local_queues(struct arena *arena, const struct cluster *cluster);
string_list suggest_cluster_queues(struct arena *arena, const struct cluster *cluster);
string_list suggest_images(struct arena *arena, const struct cluster *cluster);
string_list suggest_runtimes(struct arena *arena, const struct cluster *cluster);
/* Those of the nodes, and those of profiles whose nodes may scale up from zero. */
string_list suggest_identifiers(struct arena *arena, const struct cluster *cluster);
/* These cover the lasting taints, those of accelerator nodes first. */
string_list suggest_tolerations(struct arena *arena, const struct cluster *cluster);
string_list suggest_taint_keys(struct arena *arena, const struct cluster *cluster);
string_list suggest_taint_values(struct arena *arena, const struct cluster *cluster);
/* KEY=VALUE: the accelerators' models, then the labels that only some nodes have, then the rest. */
string_list suggest_node_labels(struct arena *arena, const struct cluster *cluster);

/* For a field's row: a pick list together with the kinds that it reads. */
#define PICK(list, from) .suggest = (list), .kinds = (from)
#define PICK_NAMESPACES PICK(suggest_namespaces, KIND_BIT(KIND_NAMESPACE))
#define PICK_PROFILES PICK(suggest_profiles, KINDS_PROFILE)
#define PICK_NODES PICK(suggest_nodes, KIND_BIT(KIND_NODE))
#define PICK_LOCAL_QUEUES PICK(suggest_local_queues, KIND_BIT(KIND_LOCAL_QUEUE))
#define PICK_CLUSTER_QUEUES PICK(suggest_cluster_queues, KIND_BIT(KIND_CLUSTER_QUEUE))
#define PICK_IMAGES PICK(suggest_images, KINDS_IMAGE | KINDS_DASHBOARD)
#define PICK_RUNTIMES PICK(suggest_runtimes, KINDS_RUNTIME | KINDS_DASHBOARD)
#define PICK_IDENTIFIERS PICK(suggest_identifiers, KIND_BIT(KIND_NODE) | KINDS_PROFILE)
#define PICK_ACCELERATORS PICK(cluster_accelerators, KIND_BIT(KIND_NODE))
#define PICK_SIZES PICK(size_names, KINDS_DASHBOARD)
#define PICK_TOLERATIONS PICK(suggest_tolerations, KIND_BIT(KIND_NODE))
#define PICK_NODE_LABELS PICK(suggest_node_labels, KIND_BIT(KIND_NODE))
#define PICK_TAINT_KEYS PICK(suggest_taint_keys, KIND_BIT(KIND_NODE))
#define PICK_TAINT_VALUES PICK(suggest_taint_values, KIND_BIT(KIND_NODE))
