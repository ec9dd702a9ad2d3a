/* Editing the sections that are tables, whose columns differ from site to site. */
#pragma once

#include "core/lsf/tree.h"

struct wanted_row {
    const char *section;
    const char *fresh;    /* the header, and further rows, of a section that has to be made */
    const char *cells[7]; /* column, text, column, text...; the first pair identifies the row */
    bool enforced;        /* a row that is there must have these very cells */
};

/*
 * Sees that `main` or a file that it includes holds the row. `*changed` is the file that had to be
 * changed, or NULL. Fails if the table lacks the column that identifies the row.
 */
bool table_ensure_row(const struct lsf_tree *tree, struct conf *main, const struct wanted_row *row,
                      struct conf **changed, struct error *err);
