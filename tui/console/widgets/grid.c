#include "tui/console/widgets/grid.h"

#include "core/base/buf.h"

#include <stdlib.h>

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
    bool by_number = grid->table->columns[grid->sorted_by - 1].flags & COLUMN_NUMERIC;

    for (size_t i = 0; i < grid->count; i++) {
        const struct cell *cell = &grid->rows[i]->cells.items[grid->sorted_by - 1];
        bool repeats = i > 0 && streq(keys[i - 1].text, cell->text);

        keys[i] = (struct sort_key){ by_number ? cell->number : 0,
                                     repeats ? keys[i - 1].text : cell->text, grid->rows[i] };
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

    grid_forget_maps(grid);
    grid->rows = xrealloc(grid->rows, all * sizeof(*grid->rows));
    grid->count = 0;
    for (size_t i = 0; i < all; i++)
        if (passes(grid, &grid->table->rows.items[i], &misses))
            grid->rows[grid->count++] = &grid->table->rows.items[i];
    free(misses.items);
    if (all > 0 && grid->sorted_by > 0 && grid->sorted_by <= grid->size.count)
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
    table = table && table->columns ? table : NULL;
    grid->table = table;
    arena_release(&grid->arena);
    grid->size = table && !table->is_map ? table_measure(&grid->arena, table) : (table_size){ 0 };
    grid->titles = arena_alloc(&grid->arena, grid->size.count, sizeof(*grid->titles));
    arrange(grid, NULL);
}

void grid_forget_maps(struct grid *grid)
{
    arena_release(&grid->map_arena);
    memset(grid->maps, 0, sizeof(grid->maps));
}

void grid_release(struct grid *grid)
{
    grid_forget_maps(grid);
    free(grid->rows);
    arena_release(&grid->arena);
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
    size_t choices = grid->size.count + 1;

    do
        grid->sorted_by = (grid->sorted_by + (direction > 0 ? 1 : choices - 1)) % choices;
    while (grid->sorted_by > 0 && grid->size.items[grid->sorted_by - 1].natural == 0);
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

void grid_toggle_all_marks(struct grid *grid)
{
    struct buf key = { 0 };
    size_t before = json_object_size(grid->marks);

    if (!grid->marks)
        grid->marks = json_object();
    for (size_t i = 0; i < grid->count; i++)
        json_object_set_new_nocheck(grid->marks, row_key(grid->rows[i], &key), json_true());
    if (json_object_size(grid->marks) == before)
        json_object_clear(grid->marks);
    buf_release(&key);
}

bool grid_has_row_like(const struct grid *grid, const struct row *row)
{
    struct buf wanted = { 0 }, key = { 0 };
    bool found = false;

    row_key(row, &wanted);
    for (size_t i = 0; grid->table && i < grid->table->rows.count && !found; i++)
        found = streq(grid->table->rows.items[i].target.name, row->target.name) &&
                streq(row_key(&grid->table->rows.items[i], &key), buf_text(&wanted));
    buf_release(&wanted);
    buf_release(&key);
    return found;
}

bool grid_go_to(struct grid *grid, const struct row *row)
{
    arrange(grid, row);
    return grid_current(grid) == row;
}
