/* What a browser looks like whose report has several tables. Each has a rule for its first row. */
#include "tui/console/panels/browser.h"

#include "tui/console/panels/panels.h"
#include "tui/console/widgets/map.h"

enum { SIDE_BY_SIDE_WIDTH = 150, LEAST_PANE = 3, PANE_SHARE = 6 };

/* One table, or two side by side. */
struct band {
    size_t first, count;
    int wanted, height;
};

typedef VEC(struct band) band_list;

static bool is_map(const struct grid *grid)
{
    return grid->table->is_map && grid->count > 0;
}

static band_list find_bands(struct arena *arena, struct browser *browser, struct rect area)
{
    band_list bands = { 0 };

    for (size_t i = 0; i < browser->grid_count; i++) {
        struct grid *grid = &browser->grids[i];
        struct band *last = bands.count ? &bands.items[bands.count - 1] : NULL;
        int wanted = 1 + (is_map(grid) ? map_fit(grid, area.width, INT16_MAX)
                                       : (int)min_size(max_size(grid->count, 1), INT16_MAX));

        if (browser->zoomed && grid != browser->grid)
            continue;
        if (last && last->first > 0 && last->count == 1 && !grid->table->is_map &&
            area.width >= SIDE_BY_SIDE_WIDTH) {
            last->count++;
            last->wanted = max_int(last->wanted, wanted);
        } else {
            *vec_add(arena, &bands) = (struct band){ i, 1, wanted };
        }
    }
    return bands;
}

/* A row to each in turn, so that short tables show whole. Returns the rows that are left. */
static int share_rows(band_list *bands, int rows)
{
    vec_each(band, bands)
        band->height = 0;
    for (bool given = true; given;) {
        given = false;
        vec_each(band, bands) {
            if (rows == 0 || band->height == band->wanted)
                continue;
            band->height++;
            rows--;
            given = true;
        }
    }
    return rows;
}

/* A map that has to shrink may need fewer rows than it is offered. Returns those that are left. */
static int fit_bands(struct browser *browser, band_list *bands, struct rect area)
{
    share_rows(bands, area.height);
    vec_each(band, bands)
        if (is_map(&browser->grids[band->first]) && !browser->zoomed)
            band->wanted = 1 + map_fit(&browser->grids[band->first], area.width, band->height - 1);
    return share_rows(bands, area.height);
}

static const char *section_note(struct arena *arena, const struct browser *browser,
                                const struct grid *grid, int rows)
{
    string_list notes = { 0 };

    if (is_map(grid))
        return gpu_map_legend(arena, grid->scale, grid->table);
    if (grid == browser->grids && json_array_size(browser->report->unknown) > 0 &&
        grid->table->title)
        vec_push(arena, &notes, "? not all could be read");
    if (grid->count > (size_t)max_int(rows, 0) && grid->table->title)
        vec_push(arena, &notes, arena_printf(arena, "%zu/%zu", grid->cursor + 1, grid->count));
    return strings_join(arena, &notes, " · ");
}

static void draw_section(struct console *console, struct browser *browser, struct arena *scratch,
                         size_t index, struct rect area)
{
    struct grid *grid = &browser->grids[index];
    const struct table *table = grid->table;
    const char *note = section_note(scratch, browser, grid, area.height - 1);
    struct rect body = area;

    if (area.height == 0)
        return;
    draw_rule(rect_take_top(&body, 1), text_or(table->title, ""), note);
    if (grid->count == 0) {
        struct pen pen = pen_in(rect_inset(body, 3, 0), 0);

        pen_write(&pen, ROLE_MUTED, table->rows.count ? "No row matches." : table->empty);
    } else if (table->is_map) {
        on_wheel(&console->hotspots, area, browser_move, 1);
        map_draw(grid, body, grid == browser->grid, &console->hotspots, browser_click_cell);
    } else {
        browser_draw_grid(&console->hotspots, browser, grid, area,
                          table->title ? TITLES_NONE : TITLES_BOLD);
        draw_more_marks(body, grid->top > 0, grid->top + (size_t)body.height < grid->count);
    }
}

struct rect browser_draw_sections(struct console *console, struct browser *browser,
                                  struct arena *scratch, struct rect area)
{
    struct rect tables = area;
    band_list bands;
    bool spaced;

    rect_take_bottom(&tables, max_int(LEAST_PANE, area.height / PANE_SHARE));
    bands = find_bands(scratch, browser, tables);
    spaced = fit_bands(browser, &bands, tables) >= (int)bands.count;
    vec_each(band, &bands) {
        struct rect left = rect_take_top(&area, band->height), right = left;

        if (band->count > 1) {
            left.width =
                min_int(grid_natural_width(&browser->grids[band->first]) + 2, area.width * 3 / 5);
            right.x += left.width;
            right.width -= left.width;
            draw_section(console, browser, scratch, band->first + 1, right);
        }
        draw_section(console, browser, scratch, band->first, left);
        rect_take_top(&area, spaced);
    }
    return area;
}
