/* A table with a row for each accelerator, laid out as a map. */
#pragma once

#include "tui/report/page.h"

/* The columns of such a table. Rows of one model, and of one node in it, follow one another. */
enum { MAP_MODEL, MAP_NODE, MAP_SHORT_NODE, MAP_STATE, MAP_HOLDER, MAP_UNIT };

/* The number in a row's MAP_STATE cell. With metrics, the three after GPU_HELD stand for it. */
enum gpu_state {
    GPU_HELD,
    GPU_BUSY,
    GPU_UNMEASURED,
    GPU_QUIET,
    GPU_FREE,
    GPU_OFFLINE,
    GPU_LOST,
    GPU_UNKNOWN
};

/* From the roomiest to the tightest. */
enum map_scale {
    MAP_NAMED,   /* a cell for each accelerator, after its node's name */
    MAP_UNNAMED, /* the cells alone */
    MAP_PACKED,  /* the same, and a model follows the one before on its line */
    MAP_NODES,   /* the same with a cell for each node */
};

struct map_mark {
    size_t x, y;
    const char *text;
    enum role role;
    size_t row, rows; /* those that it stands for; none for a label */
};

struct gpu_map {
    VEC(struct map_mark) marks; /* in reading order */
    size_t height, indent;      /* the models' names stand before `indent`, unless that is 0 */
    enum map_scale scale;
};

/* Fills the MAP_STATE cell of the table's newest row. */
void table_gpu_state(struct table *table, enum gpu_state state);

/* It lives in `arena`, and borrows from the rows. */
struct gpu_map gpu_map_layout(struct arena *arena, const struct row *const *rows, size_t count,
                              size_t width, enum map_scale scale);
/* What the table's cells mean. */
const char *gpu_map_legend(struct arena *arena, enum map_scale scale, const struct table *table);
/* The whole table, with the names of the nodes, and the legend. */
void page_gpu_map(struct page *page, const struct table *table);
