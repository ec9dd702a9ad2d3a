/* The hosts of an LSF cluster, and their Kubernetes nodes. All of it lives in the tree's arena. */
#pragma once

#include "core/base/map.h"
#include "core/lsf/tree.h"

struct lsf_host {
    const char *name;
    string_list resources;
    bool is_kubernetes, manages;
    bool is_client;            /* it submits jobs, and runs none */
    const char *kube_name;     /* the resource that names its node, or "" */
    const struct object *node; /* see lsf_find_nodes */
    const struct conf_line *header, *row;
};

/* A row of a Host section that gives no host. */
struct dropped_row {
    const struct conf_line *row;
    const char *name, *why;
};

struct lsf_hosts {
    MAP(struct lsf_host) by_name; /* in lower case, in the order of the files */
    VEC(struct dropped_row) dropped;
    line_list lines; /* of the cluster file, which the rows point into */
};

struct lsf_hosts lsf_hosts(const struct lsf_tree *tree);
/* Sets each host's `node`, by kube_name or by its name with or without a domain; NULL if none. */
void lsf_find_nodes(struct arena *arena, const struct cluster *cluster, struct lsf_hosts *hosts);
/* Whether hosts may join that no file lists. */
bool lsf_has_dynamic_hosts(const struct lsf_tree *tree);
