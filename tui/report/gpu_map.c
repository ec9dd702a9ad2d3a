#include "tui/report/gpu_map.h"

#include "core/base/utf8.h"

enum { PRINTED_WIDTH = 100, WIDEST_LABEL = 28, SMALL_NODE = 8 };

static const struct {
    const char *name, *symbol;
    enum role role;
    const char *share; /* the symbol of a slice or a replica, if it has one of its own */
} states[] = {
    [GPU_HELD] = { "allocated", "■", ROLE_METER, "●" },
    [GPU_FREE] = { "free", "□", ROLE_GOOD, "○" },
    [GPU_OFFLINE] = { "offline", "░", ROLE_WARNING },
    [GPU_LOST] = { "lost", "✗", ROLE_ERROR },
    [GPU_BUSY] = { "allocated", "■", ROLE_METER, "●" },
    [GPU_QUIET] = { "allocated", "▪", ROLE_WARNING, "•" },
    [GPU_UNMEASURED] = { "allocated", "◆", ROLE_METER },
    [GPU_UNKNOWN] = { "unknown", "?", ROLE_MUTED },
};

static enum gpu_state state_of(const struct row *row)
{
    return (enum gpu_state)row->cells.items[MAP_STATE].number;
}

const char *gpu_map_legend(struct arena *arena, enum map_scale scale, const struct table *table)
{
    bool has_unmeasured = false;

    if (scale == MAP_NODES)
        return "a node each: □ free  ▃ ▅ in part  ■ full  ░ offline  ✗ lost";
    vec_each(row, &table->rows)
        has_unmeasured |= state_of(row) == GPU_UNMEASURED;
    /* All of them together would not fit beside the title. */
    return arena_printf(
        arena, "%s%s  □ free  ░ offline  ✗ lost%s",
        table->is_measured ? "■ busy  ▪ quiet" : "■ allocated",
        table->is_measured && (has_unmeasured || !table->has_shares) ? "  ◆ unmeasured" : "",
        table->has_shares ? "  ●○ shared card" : "");
}

void table_gpu_state(struct table *table, enum gpu_state state)
{
    table_text(table, states[state].role, "%s", states[state].name)->number = state;
}

static const char *text_in(const struct row *row, size_t column)
{
    return row->cells.items[column].text;
}

/* A layout under way. */
struct plotter {
    struct arena *arena;
    struct gpu_map map;
    const struct row *const *rows;
    size_t width, x;
};

/* The end of the rows from `start` on that agree in a column. */
static size_t run_end(const struct plotter *plotter, size_t start, size_t end, size_t column)
{
    size_t at = start + 1;

    while (at < end &&
           streq(text_in(plotter->rows[at], column), text_in(plotter->rows[start], column)))
        at++;
    return at;
}

static void put_mark(struct plotter *plotter, struct map_mark mark, size_t width)
{
    mark.x = plotter->x;
    mark.y = plotter->map.height - 1;
    vec_push(plotter->arena, &plotter->map.marks, mark);
    plotter->x += width;
}

static void put_label(struct plotter *plotter, const char *text, enum role role, size_t width)
{
    if (utf8_width(text) >= width)
        text = arena_printf(plotter->arena, "%.*s…", (int)utf8_fit(text, width - 2), text);
    put_mark(plotter, (struct map_mark){ .text = text, .role = role }, width);
}

static void make_room(struct plotter *plotter, size_t width)
{
    if (plotter->x == plotter->map.indent || plotter->x + width <= plotter->width)
        return;
    plotter->x = plotter->map.indent;
    plotter->map.height++;
}

/* What is wrong with any of its accelerators shows before how full it is. */
static void put_node_cell(struct plotter *plotter, size_t start, size_t end)
{
    enum gpu_state state = GPU_HELD;
    struct map_mark mark = { .row = start, .rows = end - start };
    size_t held = 0;

    for (size_t i = start; i < end; i++) {
        if (state_of(plotter->rows[i]) < GPU_FREE)
            held++;
        else if (state_of(plotter->rows[i]) > state)
            state = state_of(plotter->rows[i]);
    }
    mark.text = states[state].symbol;
    mark.role = states[state].role;
    if (state == GPU_FREE && held > 0) {
        mark.text = 2 * held <= mark.rows ? "▃" : "▅";
        mark.role = ROLE_METER;
    }
    make_room(plotter, 1);
    put_mark(plotter, mark, 1);
}

/* Each node of a model gets the same room, so that they line up. */
static void put_model(struct plotter *plotter, size_t start, size_t end, size_t name_width)
{
    size_t most = 0;

    for (size_t at = start, next; at < end; at = next)
        most = max_size(most, (next = run_end(plotter, at, end, MAP_NODE)) - at);
    for (size_t at = start, next; at < end; at = next) {
        size_t room = name_width + (name_width ? max_size(most, SMALL_NODE) : most), left;

        next = run_end(plotter, at, end, MAP_NODE);
        if (plotter->map.scale == MAP_NODES) {
            put_node_cell(plotter, at, next);
            continue;
        }
        make_room(plotter, name_width + most);
        left = plotter->x;
        if (name_width)
            put_label(plotter, text_in(plotter->rows[at], MAP_SHORT_NODE), ROLE_MUTED, name_width);
        for (size_t i = at; i < next; i++) {
            enum gpu_state state = state_of(plotter->rows[i]);
            bool is_share = !streq(text_in(plotter->rows[i], MAP_UNIT), "card");
            const char *symbol =
                text_or(is_share ? states[state].share : NULL, states[state].symbol);

            make_room(plotter, 1);
            put_mark(plotter, (struct map_mark){ 0, 0, symbol, states[state].role, i, 1 }, 1);
        }
        plotter->x = left + room + (name_width ? 2 : 1);
    }
}

static void put_model_name(struct plotter *plotter, const char *name)
{
    size_t indent = plotter->map.indent;
    size_t width = indent ? indent - 1 : min_size(utf8_width(name), WIDEST_LABEL) + 1;

    plotter->x += plotter->map.scale == MAP_NODES ? 2 : 1;
    if (indent || plotter->map.height == 0 || plotter->x + width + SMALL_NODE > plotter->width) {
        plotter->x = 0;
        plotter->map.height++;
    }
    put_label(plotter, name, ROLE_TEXT, width);
    plotter->x = max_size(plotter->x, indent);
}

static size_t label_width(const struct plotter *plotter, size_t count, size_t column)
{
    size_t width = 1;

    for (size_t at = 0; at < count; at = run_end(plotter, at, count, column))
        width = max_size(width, utf8_width(text_in(plotter->rows[at], column)));
    return min_size(width, min_size(WIDEST_LABEL, max_size(plotter->width / 3, 2))) + 1;
}

struct gpu_map gpu_map_layout(struct arena *arena, const struct row *const *rows, size_t count,
                              size_t width, enum map_scale scale)
{
    struct plotter plotter = { arena, .map.scale = scale, rows, .width = width };
    size_t name_width = scale == MAP_NAMED ? label_width(&plotter, count, MAP_SHORT_NODE) : 0;

    if (scale < MAP_PACKED)
        plotter.map.indent = label_width(&plotter, count, MAP_MODEL) + 1;
    for (size_t at = 0, next; at < count; at = next) {
        next = run_end(&plotter, at, count, MAP_MODEL);
        put_model_name(&plotter, text_in(rows[at], MAP_MODEL));
        put_model(&plotter, at, next, name_width);
    }
    return plotter.map;
}

void page_gpu_map(struct page *page, const struct table *table)
{
    VEC(const struct row *) rows = { 0 };
    struct gpu_map map;
    size_t x = 0, lines = 0;

    vec_each(row, &table->rows)
        vec_push(page->arena, &rows, row);
    map = gpu_map_layout(page->arena, rows.items, rows.count, PRINTED_WIDTH, MAP_NAMED);
    vec_each(mark, &map.marks) {
        if (mark->y == lines) {
            (void)vec_add(page->arena, &page->lines);
            lines++;
            x = 0;
        }
        page_put(page, mark->role, "%*s%s", (int)(mark->x - x), "", mark->text);
        x = mark->x + utf8_width(mark->text);
    }
    page_line(page, ROLE_MUTED, "%s", gpu_map_legend(page->arena, MAP_NAMED, table));
}
