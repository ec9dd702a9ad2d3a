/* What a browser looks like. */
#include "tui/console/panels/browser.h"

#include "tui/console/panels/panels.h"

enum { ROOMY_HEIGHT = 24, SIDE_PANE_FROM = 160, SIDE_PANE_WIDTH = 70 };

/* `title` may be "". */
static const char *table_status(struct arena *arena, const struct grid *grid, const char *title)
{
    size_t marked = json_object_size(grid->marks);

    return arena_printf(arena, "%s%s%s%s%zu/%zu",
                        marked ? arena_printf(arena, "%zu marked · ", marked) : "",
                        grid->faults_only ? "faults only · " : "", title, *title ? " " : "",
                        min_size(grid->cursor + 1, grid->count), grid->count);
}

void browser_draw_grid(struct hotspots *spots, struct browser *browser, struct grid *grid,
                       struct rect area, enum grid_titles titles)
{
    int table = (int)(grid - browser->grids);

    grid_draw(grid, area, titles, grid == browser->grid);
    on_wheel(spots, area, browser_move, WHEEL_ROWS);
    for (size_t column = 0; column < grid->size.count; column++)
        if (grid->titles[column].width > 0)
            on_click(spots, grid->titles[column], browser_click_title,
                     (int)column * MOST_TABLES + table);
    rect_take_top(&area, 1);
    for (size_t row = grid->top; row < grid->count && area.height > 0; row++)
        on_click(spots, rect_take_top(&area, 1), browser_click_row, (int)row * MOST_TABLES + table);
    if (grid->count == 0) {
        struct pen pen = pen_in(rect_inset(area, 3, 0), 0);

        pen_write(&pen, ROLE_MUTED, "No row matches.");
    }
}

static void draw_text(struct hotspots *spots, struct browser *browser, struct rect area)
{
    on_wheel(spots, area, browser_scroll, WHEEL_ROWS);
    pager_draw(&browser->pager, rect_inset(area, 1, 0),
               browser_has_table(browser) ? NULL : browser->pattern);
}

/* Its first row is a rule, which ends with `note`. */
static void draw_pane(struct console *console, struct browser *browser, struct arena *scratch,
                      struct rect area, const char *note)
{
    const struct row *row = grid_current(browser->grid);
    struct rect rule = rect_take_top(&area, 1);
    int scroll_key = keymap_key(&console->keymap, table_keys.name, "detail-down");
    string_list notes = { 0 };

    draw_text(&console->hotspots, browser, area);
    if (scroll_key && browser->pager.top + (size_t)area.height < browser->pager.wrapped.lines.count)
        vec_push(scratch, &notes,
                 arena_printf(scratch, "%s scrolls down", key_label(scratch, scroll_key)));
    if (*note)
        vec_push(scratch, &notes, note);
    draw_rule(rule, row && browser_has_detail(browser) ? row_name(row) : "",
              strings_join(scratch, &notes, " · "));
}

/* On a wide screen, unless the table has the better use for the width and needs few rows. */
static bool has_side_pane(const struct browser *browser, struct rect area)
{
    const struct grid *grid = browser->grid;

    return area.width >= SIDE_PANE_FROM && browser_has_detail(browser) && !grid->wide &&
           (grid_natural_width(grid) + SIDE_PANE_WIDTH <= area.width ||
            grid->table->rows.count + 2 > (size_t)area.height * 3 / 5);
}

/* Returns what is left of the area for the pane. */
static struct rect draw_table(struct console *console, struct browser *browser, struct rect area)
{
    struct grid *grid = browser->grid;
    struct rect table = area;

    if (has_side_pane(browser, area)) {
        table.width = min_int(grid_natural_width(grid), area.width - SIDE_PANE_WIDTH);
        for (int y = 0; y < area.height; y++)
            pen_write(&(struct pen){ area.x + table.width, area.y + y, area.x + area.width },
                      ROLE_BORDER, y == 0 ? "╭" : "│");
        area.x += table.width + 1;
        area.width -= table.width + 1;
    } else {
        /* The table takes the rows that it needs, but leaves the pane its share. */
        int share =
            browser->pager.page != &browser->report->page || browser_has_detail(browser)
                ? area.height * 2 / 5
                : min_int(pager_measure(&browser->pager, area.width - 2) + 1, area.height / 2);

        table = rect_take_top(&area, min_int((int)min_size(grid->table->rows.count, INT16_MAX) + 2,
                                             area.height - max_int(share, 1)));
    }
    browser_draw_grid(&console->hotspots, browser, grid, table, TITLES_PLAIN);
    return area;
}

/* The way that Escape goes back. Its start gives way if it is too long. */
static const char *trail(struct arena *arena, struct panel *panel, int room)
{
    const char *text = as_browser(panel)->title;

    while ((panel = panel->below)) {
        const char *longer;

        if (!browser_of(panel))
            continue;
        longer = arena_printf(arena, "%s › %s", browser_of(panel)->title, text);
        if (text_columns(longer) > room)
            return arena_printf(arena, "… › %s", text);
        text = longer;
    }
    return text;
}

void browser_draw(struct console *console, struct panel *panel, struct rect area)
{
    struct browser *browser = as_browser(panel);
    bool waiting = !browser->report || (browser->report->more && browser->report->progress);
    bool has_rows = !waiting && browser_has_table(browser);
    bool has_sections = has_rows && browser->grid_count > 1;
    bool untitled =
        browser->view && has_rows && !panel->below && (has_sections || area.height < ROOMY_HEIGHT);
    struct rect title = rect_take_top(&area, untitled ? 0 : 1);
    struct arena scratch = { 0 };
    const char *note = "";

    if (browser->searching || browser->search.text.length > 0) {
        struct pen pen = pen_in(rect_take_bottom(&area, 1), 0);

        pen_write(&pen, ROLE_ACCENT, " /");
        line_edit_draw(&browser->search, pen, ROLE_TEXT, browser->searching, "");
    }
    browser_fill_pane(browser);
    if (waiting) {
        browser_draw_notice(console, browser, area);
    } else if (has_sections) {
        draw_pane(console, browser, &scratch,
                  browser_draw_sections(console, browser, &scratch, area),
                  browser->grid->faults_only ? "faults only" : "");
    } else if (has_rows) {
        /* Without a title row, the pane's rule says what that would. */
        note = table_status(&scratch, browser->grid, untitled ? browser->title : "");
        draw_pane(console, browser, &scratch, draw_table(console, browser, area),
                  untitled ? note : "");
    } else {
        draw_text(&console->hotspots, browser, area);
        note = pager_position(&scratch, &browser->pager);
    }
    draw_rule(title, trail(&scratch, panel, title.width - text_columns(note) - 12), note);
    arena_release(&scratch);
}

static void hint_at(struct hints *hints, const struct keymap *keymap, const char *action,
                    const char *word)
{
    hints_add(hints, keymap_key(keymap, table_keys.name, action), word);
}

void browser_hints(const struct console *console, const struct panel *panel, struct hints *hints)
{
    const struct browser *browser = (const struct browser *)panel;
    const struct keymap *keymap = &console->keymap;

    if (browser->searching) {
        hints_add(hints, PRESS_ENTER, "keep");
        hints_add(hints, PRESS_ESCAPE, "clear");
        return;
    }
    if (panel->below)
        hint_at(hints, keymap, "back", "back");
    if (grid_current(browser->grid) && (browser->grid_count > 1 || !browser->view))
        hint_at(hints, keymap, "open", "open");
    if (browser_fixes(hints->arena, browser).count > 0)
        hint_at(hints, keymap, "fix", "fix");
    if (browser->grid_count > 1) {
        hint_at(hints, keymap, "next-section", "next table");
        hint_at(hints, keymap, "zoom", "zoom");
    }
    if (!browser->view || (!browser->report && browser->problem.code == ERROR_NOT_INSTALLED))
        return;
    vec_each(binding, &keymap_group(keymap, browser->view->name)->bindings)
        if (grid_current(browser->grid) || !needs_a_row(browser->view, binding))
            hints_add(hints, binding->keys[0], binding->hint);
    if (browser->grid->hides_columns)
        hint_at(hints, keymap, "wide", "wide");
}
