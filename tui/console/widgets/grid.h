/* The one table widget: it sorts, filters, scrolls and marks the rows of any report. */
#pragma once

#include "core/base/pattern.h"
#include "tui/console/widgets/draw.h"
#include "tui/report/gpu_map.h"
#include "tui/report/layout.h"

/* Zeroed, it is empty. Call grid_arrange after changing the filter or the order. */
struct grid {
    struct pattern *filter; /* borrowed; NULL shows all rows */
    bool inverted, faults_only, descending;
    bool wide;        /* no column is left out or shortened */
    size_t scrolled;  /* the columns after the first that have gone off to the left */
    size_t sorted_by; /* 1 + the column, or 0 for the report's own order */

    const struct table *table; /* borrowed */
    const struct row **rows;   /* those that show, in order */
    size_t count, cursor, top;
    struct arena arena; /* holds `size` and `titles` */
    table_size size;
    char *followed; /* the key of the cursor's row, which is looked for after each change */
    json_t *marks;  /* the keys of the marked rows */

    /* As it was last drawn. */
    int height;
    struct rect *titles; /* no width for those that were left out */
    bool hides_columns, overflows;
    enum map_scale scale;
    size_t map_width;
    struct gpu_map maps[MAP_NODES + 1]; /* by scale, for those rows and that width; or empty */
    struct arena map_arena;
};

/* `table` may be NULL, and must last until the next call. */
void grid_show(struct grid *grid, const struct table *table);
void grid_arrange(struct grid *grid);
void grid_forget_maps(struct grid *grid);
void grid_release(struct grid *grid);

/* NULL if no row shows. */
const struct row *grid_current(const struct grid *grid);
void grid_move(struct grid *grid, int rows);
/* Sorts by the next (1) or the previous (-1) column, and past the ends by none. */
void grid_cycle_sort(struct grid *grid, int direction);
void grid_toggle_mark(struct grid *grid);
/* Marks all rows that show, or if they are marked already, none. */
void grid_toggle_all_marks(struct grid *grid);
bool grid_is_marked(const struct grid *grid, const struct row *row);
/* Whether its table has a row that the cursor would take for the same. */
bool grid_has_row_like(const struct grid *grid, const struct row *row);
/* False if that row of its table does not show. */
bool grid_go_to(struct grid *grid, const struct row *row);

enum grid_titles { TITLES_NONE, TITLES_PLAIN, TITLES_BOLD };

/* It must have a table. The area's first row is for the titles, and is not cleared. */
void grid_draw(struct grid *grid, struct rect area, enum grid_titles titles, bool focused);
/* What it would take to show everything. */
int grid_natural_width(const struct grid *grid);
