/* The edits that the Kubernetes connector needs. To check a tree is to make them and see which were
 * due. */
#pragma once

#include "core/lsf/tree.h"

struct lsf_edits {
    struct lsf_tree *tree;
    struct findings due;     /* an error for each edit that had to be made */
    struct findings remarks; /* what an edit does to other jobs, and what could not be edited */
    const char *template;    /* the pod template that the kube profile names, as LSF sees it */
};

/* Changes the tree's texts, and no file. Fails on an unknown host or a malformed table. */
bool lsf_edit(struct lsf_tree *tree, const string_list *hosts, struct lsf_edits *edits,
              struct error *err);
