/* What a grid looks like. */
#include "tui/console/widgets/grid.h"

#include "core/base/buf.h"

enum { GUTTER = 3, MORE_WIDTH = 11 };

/* A frame of one grid. */
struct drawing {
    struct grid *grid;
    struct arena arena;
    size_t *widths;
    string_list *names; /* for each column of names, those of the rows that show */
    bool focused;
};

int grid_natural_width(const struct grid *grid)
{
    size_t width = GUTTER;

    vec_each(size, &grid->size)
        width += size->natural ? size->natural + COLUMN_GAP : 0;
    return (int)min_size(width, INT16_MAX);
}

/* Returns where its text went. */
static struct pen draw_cell(struct pen *pen, const struct column *column, size_t width,
                            const struct cell *cell)
{
    struct pen inner = { pen->x, pen->y, min_int(pen->end, pen->x + (int)width) }, text;

    if (column->flags & COLUMN_RIGHT)
        inner.x += max_int(0, (int)width - text_columns(cell->text));
    text = inner;
    pen_write(&inner, cell->role, cell->text);
    pen->x += (int)width + COLUMN_GAP;
    text.end = inner.x;
    return text;
}

static void draw_row(struct drawing *drawing, struct pen pen, size_t index)
{
    const struct grid *grid = drawing->grid;
    const struct row *row = grid->rows[index];
    bool marked = grid_is_marked(grid, row), current = drawing->focused && index == grid->cursor;
    enum role background = current ? ROLE_SELECTED : marked ? ROLE_ACCENT : ROLE_TEXT;
    struct pen fill = pen;

    pen_fill(&fill, background, " ", pen.end);
    pen_write(&pen, background, marked ? "•" : " ");
    pen_write(&pen, background, current ? "▸ " : "  ");
    for (size_t i = 0; i < grid->size.count; i++) {
        struct cell cell = row->cells.items[i];

        if (drawing->widths[i] == 0)
            continue;
        if (drawing->names[i].count > 0)
            cell.text = name_shortened(&drawing->arena, &drawing->names[i], index - grid->top,
                                       &grid->size.items[i].shared, drawing->widths[i]);
        cell.role = background == ROLE_TEXT ? cell.role : background;
        draw_cell(&pen, &grid->table->columns[i], drawing->widths[i], &cell);
    }
}

/* Each has a space on both sides, to stand clear of a rule behind it. */
static void draw_titles(struct drawing *drawing, struct pen pen, enum role role)
{
    struct grid *grid = drawing->grid;

    pen.x += GUTTER;
    for (size_t i = 0; i < grid->size.count; i++) {
        const struct column *column = &grid->table->columns[i];
        bool sorted = grid->sorted_by == i + 1;
        struct pen text;

        if (drawing->widths[i] == 0)
            continue;
        grid->titles[i] = pen_span(pen, (int)drawing->widths[i]);
        text = draw_cell(&pen, column, drawing->widths[i],
                         &(struct cell){ column->title, .role = sorted ? ROLE_ACCENT : role });
        pen_write(&(struct pen){ text.x - 1, pen.y, min_int(text.x, pen.end) }, ROLE_TEXT, " ");
        pen_write(&(struct pen){ text.end, pen.y, pen.end }, ROLE_ACCENT,
                  !sorted            ? " "
                  : grid->descending ? "↓"
                                     : "↑");
    }
}

/* If some columns would start beyond the right edge, leaves them out and says how many. */
static void cut_at_edge(struct drawing *drawing, struct pen pen)
{
    size_t *widths = drawing->widths, count = drawing->grid->size.count, shown = 0, more = 0;
    size_t room = (size_t)max_int(pen.end - pen.x - GUTTER, 0), last = count - 1;

    while (last > 0 && widths[last] == 0)
        last--;
    drawing->grid->overflows = widths_total(widths, count) > room;
    if (widths_total(widths, last) + COLUMN_GAP + MORE_WIDTH < room || !drawing->grid->overflows)
        return;
    while (shown < 2 || widths_total(widths, shown + 1) + MORE_WIDTH <= room)
        if (++shown == count)
            return;
    for (size_t i = shown; i < count; i++) {
        more += widths[i] > 0;
        widths[i] = 0;
    }
    pen.x += GUTTER + (int)widths_total(widths, shown) + COLUMN_GAP;
    if (more > 0)
        pen_write(&pen, ROLE_WARNING, arena_printf(&drawing->arena, "+%zu more", more));
}

/* Scrolling sideways keeps the first column. */
static void choose_widths(struct drawing *drawing, int width)
{
    struct grid *grid = drawing->grid;
    size_t skipped = 0;

    drawing->widths = layout_columns(&drawing->arena, &grid->size,
                                     (size_t)max_int(width - GUTTER - 1, 1), grid->wide);
    grid->hides_columns = false;
    for (size_t i = 0; i < grid->size.count; i++) {
        grid->hides_columns |= grid->size.items[i].natural > 0 && drawing->widths[i] == 0;
        if (i > 0 && drawing->widths[i] > 0 && skipped < grid->scrolled) {
            drawing->widths[i] = 0;
            skipped++;
        }
    }
    if (skipped > 0)
        drawing->widths[0] = min_size(drawing->widths[0], grid->size.items->shortened);
}

void grid_draw(struct grid *grid, struct rect area, enum grid_titles titles, bool focused)
{
    struct drawing drawing = { grid, .focused = focused };
    size_t height = (size_t)max_int(area.height - 1, 1), end;

    grid->height = (int)height;
    grid->top =
        min_size(min_size(grid->top, grid->cursor), grid->count - min_size(grid->count, height));
    grid->top = max_size(grid->top, grid->cursor + 1 - min_size(grid->cursor + 1, height));
    end = min_size(grid->count, grid->top + height);
    choose_widths(&drawing, area.width);
    cut_at_edge(&drawing, pen_in(area, 0));
    memset(grid->titles, 0, grid->size.count * sizeof(*grid->titles));
    if (titles != TITLES_NONE)
        draw_titles(&drawing, pen_in(area, 0), titles == TITLES_BOLD ? ROLE_HEADING : ROLE_MUTED);
    drawing.names = arena_alloc(&drawing.arena, grid->size.count, sizeof(*drawing.names));
    for (size_t i = 0; i < grid->size.count; i++)
        for (size_t row = grid->top; row < end && (grid->table->columns[i].flags & COLUMN_NAME);
             row++)
            vec_push(&drawing.arena, &drawing.names[i], grid->rows[row]->cells.items[i].text);
    for (size_t i = grid->top; i < end; i++)
        draw_row(&drawing, pen_in(area, (int)(i - grid->top) + 1), i);
    arena_release(&drawing.arena);
}
