/* Fitting a table into a width: which columns show, and how wide each is. */
#pragma once

#include "tui/report/short_names.h"
#include "tui/report/table.h"

enum { COLUMN_GAP = 2 };

struct column_size {
    const struct column *column;
    size_t natural;   /* 0 if it never shows, or has nothing to show */
    size_t unshared;  /* for names, their width without what they have in common */
    size_t shortened; /* for names, a width at which they still read well */
    bool uniform;     /* all rows say the same */
    shared_words shared;
};

typedef VEC(struct column_size) table_size;

/* One for each column with a title. It lives in `arena`. */
table_size table_measure(struct arena *arena, const struct table *table);

/*
 * A width for each, in `arena`, and 0 for one that is left out. Names are shortened first, and then
 * columns go, the least useful first; with `all`, none does. The sum may still exceed `room`.
 */
size_t *layout_columns(struct arena *arena, const table_size *size, size_t room, bool all);
/* With the gaps between them. */
size_t widths_total(const size_t *widths, size_t count);
