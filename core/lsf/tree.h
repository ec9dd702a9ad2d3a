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

/* Everything lives in the plan's arena. Fails if a file that LSF needs is missing or malformed. */
bool lsf_tree_open(const struct plan *plan, const struct lsf_options *options,
                   struct lsf_tree *tree, struct error *err);
/* Where a path from the files is on this machine; NULL if that would lead out of a copy. */
const char *lsf_local_path(const struct lsf_tree *tree, const char *path);
/* A file of LSF's misc/kubernetes folder, or NULL if it is not at hand. */
const char *lsf_shipped_file(const struct lsf_tree *tree, const char *name);
/* The copy that live configuration would load instead of this file, or NULL. */
const char *lsf_live_copy(const struct lsf_tree *tree, const struct conf *conf);
/* Whether LSF_LIVE_CONFDIR is set, and lies where a copy of the tree cannot show it. */
bool lsf_live_is_out_of_reach(const struct lsf_tree *tree);
/*
 * The lines of a file as LSF reads them, with those of each included file in its place. They are
 * copies, which describe the texts until the next edit is applied.
 */
line_list lsf_lines(const struct lsf_tree *tree, const struct conf *conf);
/* conf_get on those. */
const char *lsf_get(const struct lsf_tree *tree, const struct conf *conf, const char *section,
                    const char *key);
