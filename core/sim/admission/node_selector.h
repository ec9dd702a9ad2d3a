/* The node selector that admission adds to every pod of a project. */
#pragma once

#include "core/model/cluster.h"

struct project_selector {
    const char *text; /* "a=b,c=d", or "" for none; borrowed from the cluster */
    bool is_default;  /* OpenShift's, for the whole cluster */
};

/* OpenShift's Scheduler named "cluster", or NULL. */
const json_t *scheduler_config(const struct cluster *cluster);
/* A project that is "" or unknown gets the default. */
struct project_selector project_node_selector(const struct cluster *cluster, const char *namespace);
label_map project_selector_labels(struct arena *arena, struct project_selector selector);
/* The users' projects that override the cluster's default; none if there is no default. */
string_list projects_with_own_selector(struct arena *arena, const struct cluster *cluster);
