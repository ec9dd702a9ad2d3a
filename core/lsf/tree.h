/* An LSF installation's configuration: the real one, or a copy whose paths name the original. */
#pragma once

#include "core/change/plan.h"
#include "core/lsf/conf.h"

struct lsf_options {
    const char *envdir;
    const char *sudoers, *cluster, *template; /* NULL to work them out */
    string_list hosts;
};

struct lsf_tree {
    struct arena *arena;
    const struct plan *plan; /* through which files are read */
    const char *envdir;
    const char *original; /* the folder that lsf.conf says the files are in */
    bool is_copy;
    const char *name, *admin;
    const char *configdir, *original_configdir;
    struct conf *conf, *shared, *cluster, *modules, *resources, *params, *applications;
    struct conf *sudoers;     /* NULL for a copy, unless it was named */
    VEC(struct conf *) files; /* those above, and what they include */
    string_list unread_includes;
};

struct lsf_host {
    const char *name;
    string_list resources;
    bool is_kubernetes, manages;
    const char *node; /* from its kube_name resource, or "" */
};

typedef VEC(struct lsf_host) lsf_host_list;

/* Everything lives in the plan's arena. Fails if a file that LSF needs is missing or malformed. */
bool lsf_tree_open(const struct plan *plan, const struct lsf_options *options,
                   struct lsf_tree *tree, struct error *err);
/* Where a path from the files is on this machine; NULL if that would lead out of a copy. */
const char *lsf_local_path(const struct lsf_tree *tree, const char *path);
/* A file of LSF's misc/kubernetes folder, or NULL if it is not at hand. */
const char *lsf_shipped_file(const struct lsf_tree *tree, const char *name);
/* The copy that live configuration would load instead of this file, or NULL. */
const char *lsf_live_copy(const struct lsf_tree *tree, const struct conf *conf);
/* `conf`, followed by the files that it includes; NULL-ended. */
struct conf **lsf_with_includes(const struct lsf_tree *tree, struct conf *conf);
lsf_host_list lsf_hosts(const struct lsf_tree *tree);
