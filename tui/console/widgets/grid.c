#include "tui/console/widgets/grid.h"

#include "core/base/buf.h"

#include <stdlib.h>

enum { GAP = 2, GUTTER = 3, NARROWEST = 6, LAST_COLUMN_WISH = 24, MORE_WIDTH = 11 };

static size_t column_count(const struct column *columns)
{
    size_t count = 0;

    while (columns && columns[count].title)
        count++;
    return count;
}

static const char *row_key(const struct row *row, struct buf *key)
{
    buf_truncate(key, 0);
    buf_puts(key, row->target.kind ? row->target.kind->name : "");
    vec_each(operand, &row->operands) {
        buf_putc(key, '\t');
        buf_puts(key, *operand);
    }
    if (row->operands.count == 0 && row->cells.count > 0)
        buf_puts(key, row->cells.items->text);
    return buf_text(key);
}

const struct row *grid_current(const struct grid *grid)
{
    return grid->cursor < grid->count ? grid->rows[grid->cursor] : NULL;
}

static void follow_cursor(struct grid *grid)
{
    struct buf key = { 0 };

    if (grid_current(grid))
        xreplace(&grid->followed, row_key(grid_current(grid), &key));
    buf_release(&key);
}

/* `misses` has each column's last text that did not match: most cells repeat the one above. */
static bool passes(const struct grid *grid, const struct row *row, string_list *misses)
{
    bool matches = false;

    if (grid->faults_only && !row->fault)
        return false;
    for (size_t i = 0; grid->filter && !matches && i < row->cells.count; i++) {
        const char *text = row->cells.items[i].text,
                   *miss = i < misses->count ? misses->items[i] : NULL;

        matches = (!miss || !streq(miss, text)) && pattern_matches(grid->filter, text);
        if (!matches && i < misses->count)
            misses->items[i] = text;
    }
    return !grid->filter || matches != grid->inverted;
}

/* Side by side in memory, these sort faster than the rows that they come from. */
struct sort_key {
    int64_t number;
    const char *text;
    const struct row *row;
};

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct grid *grid = context;
    const struct sort_key *a = left, *b = right;
    int order = compare_int64(a->number, b->number);

    if (order == 0 && a->text != b->text)
        order = strverscmp(a->text, b->text);
    return order ? (grid->descending ? -order : order) : (a->row > b->row) - (a->row < b->row);
}

static void sort_rows(struct grid *grid)
{
    struct sort_key *keys = xcalloc(grid->count, sizeof(*keys));

    for (size_t i = 0; i < grid->count; i++) {
        const struct cell *cell = &grid->rows[i]->cells.items[grid->sorted_by - 1];
        bool repeats = i > 0 && streq(keys[i - 1].text, cell->text);

        keys[i] = (struct sort_key){ cell->number, repeats ? keys[i - 1].text : cell->text,
                                     grid->rows[i] };
    }
    qsort_r(keys, grid->count, sizeof(*keys), compare_keys, grid);
    for (size_t i = 0; i < grid->count; i++)
        grid->rows[i] = keys[i].row;
    free(keys);
}

/* Several rows can share a key, and then the nearest is the one. */
static void find_followed(struct grid *grid)
{
    struct buf key = { 0 };
    size_t start = min_size(grid->cursor, grid->count - (grid->count > 0));

    grid->cursor = start;
    for (size_t step = 0; grid->followed && step < 2 * grid->count; step++) {
        size_t at = step % 2 ? start + step / 2 + 1 : start - step / 2;

        if (at < grid->count && streq(row_key(grid->rows[at], &key), grid->followed)) {
            grid->cursor = at;
            break;
        }
    }
    buf_release(&key);
}

/* `current` is the cursor's row if the table is still the same, and else NULL. */
static void arrange(struct grid *grid, const struct row *current)
{
    size_t all = grid->table ? grid->table->rows.count : 0, at = 0;
    size_t cells = all ? grid->table->rows.items->cells.count : 0;
    string_list misses = { xcalloc(cells, sizeof(*misses.items)), cells };

    grid->rows = xrealloc(grid->rows, all * sizeof(*grid->rows));
    grid->count = 0;
    for (size_t i = 0; i < all; i++)
        if (passes(grid, &grid->table->rows.items[i], &misses))
            grid->rows[grid->count++] = &grid->table->rows.items[i];
    free(misses.items);
    if (all > 0 && grid->sorted_by > 0 && grid->sorted_by <= grid->column_count)
        sort_rows(grid);
    while (at < grid->count && grid->rows[at] != current)
        at++;
    if (at < grid->count)
        grid->cursor = at;
    else
        find_followed(grid);
    follow_cursor(grid);
}

void grid_arrange(struct grid *grid)
{
    arrange(grid, grid_current(grid));
}

void grid_show(struct grid *grid, const struct table *table)
{
    grid->table = table && table->columns ? table : NULL;
    grid->column_count = column_count(table ? table->columns : NULL);
    grid->natural_widths = xrealloc(grid->natural_widths, grid->column_count * sizeof(int));
    free(grid->titles);
    grid->titles = xcalloc(grid->column_count, sizeof(*grid->titles));
    for (size_t i = 0; grid->table && i < grid->column_count; i++) {
        grid->natural_widths[i] = text_columns(table->columns[i].title);
        vec_each(row, &table->rows)
            grid->natural_widths[i] =
                max_int(grid->natural_widths[i], text_columns(row->cells.items[i].text));
    }
    arrange(grid, NULL);
}

void grid_release(struct grid *grid)
{
    free(grid->rows);
    free(grid->natural_widths);
    free(grid->titles);
    free(grid->followed);
    json_decref(grid->marks);
}

void grid_move(struct grid *grid, int rows)
{
    if (grid->count > 0)
        grid->cursor = rows < 0 ? grid->cursor - min_size(grid->cursor, (size_t)-rows)
                                : min_size(grid->cursor + (size_t)rows, grid->count - 1);
    follow_cursor(grid);
}

void grid_cycle_sort(struct grid *grid, int direction)
{
    size_t choices = grid->column_count + 1;

    grid->sorted_by = (grid->sorted_by + (direction > 0 ? 1 : choices - 1)) % choices;
    grid_arrange(grid);
}

bool grid_is_marked(const struct grid *grid, const struct row *row)
{
    struct buf key = { 0 };
    bool marked =
        json_object_size(grid->marks) > 0 && json_object_get(grid->marks, row_key(row, &key));

    buf_release(&key);
    return marked;
}

void grid_toggle_mark(struct grid *grid)
{
    if (!grid->marks)
        grid->marks = json_object();
    if (grid_current(grid) && json_object_del(grid->marks, grid->followed) != 0)
        json_object_set_new_nocheck(grid->marks, grid->followed, json_true());
}

static int total_width(const int *widths, size_t count)
{
    int total = -GAP;

    for (size_t i = 0; i < count; i++)
        total += widths[i] ? widths[i] + GAP : 0;
    return total;
}

/* A column that is left out gets 0. The last is usually a sentence, and takes what is left. */
static void layout_columns(const struct column *columns, const int *natural, size_t count, int room,
                           int *widths)
{
    static const unsigned dispensable[] = { COLUMN_WIDE, COLUMN_OPTIONAL };
    size_t last = count - 1;

    memcpy(widths, natural, count * sizeof(*widths));
    for (size_t pass = 0; pass < COUNT_OF(dispensable); pass++) {
        widths[last] = min_int(widths[last], LAST_COLUMN_WISH * (pass == 0 ? 2 : 1));
        for (size_t i = count; i-- > 0 && total_width(widths, count) > room;)
            if (columns[i].flags & dispensable[pass])
                widths[i] = 0;
    }
    /* A long column that went may have made room for others, or for the start of the last. */
    for (size_t i = 0; i < count; i++) {
        int wish = i == last ? min_int(natural[i], LAST_COLUMN_WISH) : natural[i];
        int owed = i == last || widths[last] == 0
                       ? 0
                       : min_int(natural[last], 2 * LAST_COLUMN_WISH) - widths[last];

        if (widths[i] == 0 && total_width(widths, count) + owed + GAP + wish <= room)
            widths[i] = wish;
    }
    for (size_t widest = 0; total_width(widths, count) > room; widths[widest]--) {
        for (size_t i = 0; i < count; i++)
            widest = widths[i] >= widths[widest] ? i : widest;
        if (widths[widest] <= NARROWEST)
            return;
    }
    if (widths[last] > 0)
        widths[last] = min_int(natural[last], widths[last] + room - total_width(widths, count));
}

static void draw_cell(struct pen *pen, const struct column *column, int width,
                      const struct cell *cell, enum role background)
{
    struct pen inner = { pen->x, pen->y, min_int(pen->end, pen->x + width) };

    if (column->flags & COLUMN_RIGHT)
        inner.x += max_int(0, width - text_columns(cell->text));
    pen_write(&inner, background == ROLE_TEXT ? cell->role : background, cell->text);
    pen->x += width + GAP;
}

static void draw_row(const struct grid *grid, struct pen pen, const int *widths, size_t index)
{
    const struct row *row = grid->rows[index];
    bool marked = grid_is_marked(grid, row);
    enum role background = index == grid->cursor ? ROLE_SELECTED : marked ? ROLE_ACCENT : ROLE_TEXT;
    struct pen fill = pen;

    pen_fill(&fill, background, " ", pen.end);
    pen_write(&pen, background, marked ? "•" : " ");
    pen_write(&pen, background, index == grid->cursor ? "▸ " : "  ");
    for (size_t i = 0; i < grid->column_count; i++)
        if (widths[i] > 0)
            draw_cell(&pen, &grid->table->columns[i], widths[i], &row->cells.items[i], background);
}

static void draw_titles(struct grid *grid, struct pen pen, const int *widths)
{
    memset(grid->titles, 0, grid->column_count * sizeof(*grid->titles));
    pen.x += GUTTER;
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = &grid->table->columns[i];
        bool sorted = grid->sorted_by == i + 1;
        struct pen arrow = pen;

        if (widths[i] == 0)
            continue;
        grid->titles[i] = pen_span(pen, widths[i]);
        arrow.x += column->flags & COLUMN_RIGHT ? widths[i]
                                                : min_int(widths[i], text_columns(column->title));
        draw_cell(&pen, column, widths[i],
                  &(struct cell){ column->title, .role = sorted ? ROLE_ACCENT : ROLE_MUTED },
                  ROLE_TEXT);
        pen_write(&arrow, ROLE_ACCENT, !sorted ? "" : grid->descending ? "↓" : "↑");
    }
}

/* If some columns would start beyond the right edge, leaves them out and says how many. */
static void cut_at_edge(struct pen pen, int *widths, size_t count)
{
    struct buf note = { 0 };
    size_t shown = 0;
    int x = pen.x + GUTTER;

    if (x + total_width(widths, count) - widths[count - 1] < pen.end)
        return;
    for (; shown < count && x + widths[shown] <= pen.end - MORE_WIDTH; shown++)
        x += widths[shown] ? widths[shown] + GAP : 0;
    memset(widths + shown, 0, (count - shown) * sizeof(*widths));
    buf_printf(&note, "+%zu more", count - shown);
    pen.x = x;
    pen_write(&pen, ROLE_WARNING, buf_text(&note));
    buf_release(&note);
}

void grid_draw(struct grid *grid, struct rect area)
{
    /* No more could show, and the layout's cost is quadratic. */
    size_t laid_out = min_size(grid->column_count, (size_t)max_int(area.width, 1));
    int *widths;
    size_t height = (size_t)max_int(area.height - 1, 1);

    if (!grid->table)
        return;
    grid->height = (int)height;
    grid->top =
        min_size(min_size(grid->top, grid->cursor), grid->count - min_size(grid->count, height));
    grid->top = max_size(grid->top, grid->cursor + 1 - min_size(grid->cursor + 1, height));
    widths = xcalloc(grid->column_count, sizeof(*widths));
    layout_columns(grid->table->columns, grid->natural_widths, laid_out, area.width - GUTTER - 1,
                   widths);
    cut_at_edge(pen_in(area, 0), widths, grid->column_count);
    draw_titles(grid, pen_in(area, 0), widths);
    for (size_t i = grid->top; i < min_size(grid->count, grid->top + height); i++)
        draw_row(grid, pen_in(area, (int)(i - grid->top) + 1), widths, i);
    free(widths);
}
