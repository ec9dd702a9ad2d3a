#include "tui/console/widgets/map.h"

#include <stdlib.h>

enum { MARGIN = 3 };

/* Thousands of cells are too many to lay out for every frame. */
static struct gpu_map lay_out(struct grid *grid)
{
    struct gpu_map *map = &grid->maps[grid->scale];

    if (map->height == 0)
        *map =
            gpu_map_layout(&grid->map_arena, grid->rows, grid->count, grid->map_width, grid->scale);
    return *map;
}

int map_fit(struct grid *grid, int width, int height)
{
    size_t map_width = (size_t)max_int(width - MARGIN - 1, 1);

    if (map_width != grid->map_width)
        grid_forget_maps(grid);
    grid->map_width = map_width;
    grid->scale = grid->count > map_width * (size_t)max_int(height, 0) ? MAP_NODES : MAP_NAMED;
    while (grid->scale < MAP_NODES && (int)lay_out(grid).height > height)
        grid->scale++;
    return (int)lay_out(grid).height;
}

/* NULL if the map is empty. */
static const struct map_mark *cursor_mark(const struct gpu_map *map, const struct grid *grid)
{
    vec_each(mark, &map->marks)
        if (grid->cursor >= mark->row && grid->cursor < mark->row + mark->rows)
            return mark;
    return NULL;
}

static bool has_same_holder(const struct row *a, const struct row *b)
{
    return *a->cells.items[MAP_HOLDER].text &&
           streq(a->cells.items[MAP_HOLDER].text, b->cells.items[MAP_HOLDER].text);
}

void map_draw(struct grid *grid, struct rect area, bool focused, struct hotspots *spots,
              key_handler *on_cell)
{
    struct gpu_map map = lay_out(grid);
    const struct map_mark *cursor = cursor_mark(&map, grid);
    size_t height = (size_t)max_int(area.height, 1), line = cursor ? cursor->y : 0;

    grid->height = (int)height;
    grid->top = min_size(min_size(grid->top, line), map.height - min_size(map.height, height));
    grid->top = max_size(grid->top, line + 1 - min_size(line + 1, height));
    draw_more_marks(area, grid->top > 0, grid->top + height < map.height);
    vec_each(mark, &map.marks) {
        struct pen pen = pen_in(area, (int)mark->y - (int)grid->top);
        enum role role = mark->role;

        /* A model whose first line has scrolled away keeps its name. */
        if (mark->x == 0 && map.indent > 0 && mark->y <= grid->top) {
            pen = pen_in(area, 0);
            pen_fill(&(struct pen){ pen.x + MARGIN, pen.y, pen.end }, ROLE_TEXT, " ",
                     pen.x + MARGIN + (int)map.indent);
        } else if (mark->y < grid->top || mark->y >= grid->top + height) {
            continue;
        }
        if (focused && mark == cursor)
            pen_write(&(struct pen){ pen.x + 1, pen.y, pen.end }, ROLE_ACCENT, "▸");
        pen.x += MARGIN + (int)mark->x;
        if (mark->rows > 0)
            on_click(spots, pen_span(pen, 1), on_cell, (int)mark->row);
        if (focused && mark == cursor)
            role = ROLE_MATCH;
        else if (focused && mark->rows > 0 &&
                 has_same_holder(grid->rows[mark->row], grid_current(grid)))
            role = ROLE_SELECTED;
        pen_write(&pen, role, mark->text);
    }
}

static bool go_to(struct grid *grid, const struct map_mark *from, const struct map_mark *to)
{
    if (to != from)
        grid_move(grid, (int)to->row - (int)grid->cursor);
    return to != from;
}

bool map_move_down(struct grid *grid, int lines)
{
    struct gpu_map map = lay_out(grid);
    const struct map_mark *cursor = cursor_mark(&map, grid), *best = cursor;
    size_t line =
        cursor ? (size_t)clamp_int64((int64_t)cursor->y + lines, 0, (int64_t)map.height - 1) : 0;

    vec_each(mark, &map.marks)
        if (cursor && mark->rows > 0 && mark->y == line &&
            (best->y != line || llabs((long long)mark->x - (long long)cursor->x) <
                                    llabs((long long)best->x - (long long)cursor->x)))
            best = mark;
    return go_to(grid, cursor, best);
}

bool map_move_right(struct grid *grid, int cells)
{
    struct gpu_map map = lay_out(grid);
    const struct map_mark *cursor = cursor_mark(&map, grid), *best = cursor;

    vec_each(mark, &map.marks)
        if (cursor && mark->rows > 0 &&
            (cells < 0 ? mark < cursor : mark > cursor && best == cursor))
            best = mark;
    return go_to(grid, cursor, best);
}
