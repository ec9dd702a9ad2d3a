/* Pick lists: what a cluster really has. Each is sorted, and borrows from the cluster. */
#pragma once

#include "core/model/cluster.h"

string_list suggest_names(struct arena *arena, const struct cluster *cluster, kind_set kinds);
string_list suggest_namespaces(struct arena *arena, const struct cluster *cluster);
string_list suggest_profiles(struct arena *arena, const struct cluster *cluster);
/* These cover the lasting taints, those of accelerator nodes first. */
string_list suggest_tolerations(struct arena *arena, const struct cluster *cluster);
string_list suggest_taint_keys(struct arena *arena, const struct cluster *cluster);
string_list suggest_taint_values(struct arena *arena, const struct cluster *cluster);
