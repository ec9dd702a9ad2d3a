/* The one table widget: it sorts, filters, scrolls and marks the rows of any report. */
#pragma once

#include "core/base/pattern.h"
#include "tui/console/widgets/draw.h"

/* Zeroed, it is empty. Call grid_arrange after changing the filter or the order. */
struct grid {
    struct pattern *filter; /* borrowed; NULL shows all rows */
    bool inverted, faults_only, descending;
    size_t sorted_by; /* 1 + the column, or 0 for the report's own order */

    const struct table *table; /* borrowed */
    const struct row **rows;   /* those that show, in order */
    size_t count, cursor, top;
    size_t column_count;
    int *natural_widths;
    int height;          /* when it was last drawn */
    struct rect *titles; /* where they were; no width if left out */
    char *followed;      /* the key of the cursor's row, which is looked for after each change */
    json_t *marks;       /* the keys of the marked rows */
};

/* `table` may be NULL, and must last until the next call. */
void grid_show(struct grid *grid, const struct table *table);
void grid_arrange(struct grid *grid);
void grid_release(struct grid *grid);

/* NULL if no row shows. */
const struct row *grid_current(const struct grid *grid);
void grid_move(struct grid *grid, int rows);
/* Sorts by the next (1) or the previous (-1) column, and past the ends by none. */
void grid_cycle_sort(struct grid *grid, int direction);
void grid_toggle_mark(struct grid *grid);
bool grid_is_marked(const struct grid *grid, const struct row *row);
void grid_draw(struct grid *grid, struct rect area);
