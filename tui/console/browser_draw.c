/* What a browser looks like. */
#include "tui/console/browser.h"

#include "tui/console/panels.h"

void offer_actions(const struct console *console, const struct view_type *view, struct page *page)
{
    page_gap(page);
    vec_each(binding, &keymap_group(&console->keymap, view->name)->bindings)
        if (!(view->actions[binding->argument].flags & (ACTION_ROW | ACTION_MARKED)))
            describe_binding(page, binding);
}

static void draw_notice(const struct console *console, const struct browser *browser,
                        struct rect area)
{
    const struct error *problem = &browser->problem;
    bool needs_input = problem->code == ERROR_USAGE || problem->code == ERROR_INVALID ||
                       problem->code == ERROR_NOT_FOUND;
    struct arena scratch = { 0 };
    struct page page = { &scratch };

    if (browser->report && browser->report->more && browser->report->progress) {
        page_text(&page, ROLE_MUTED, browser->report->progress);
    } else if (browser->view && needs_input) {
        page_line(&page, ROLE_TEXT, "%s.", browser->view->summary);
        page_text(&page, ROLE_MUTED, problem->message);
        offer_actions(console, browser->view, &page);
    } else if (problem->code) {
        page_text(&page, problem->code == ERROR_NOT_INSTALLED ? ROLE_MUTED : ROLE_ERROR,
                  problem->message);
    } else {
        page_text(&page, ROLE_MUTED,
                  console->source->freshness == FRESHNESS_STALE ? "Nothing could be read."
                                                                : "Loading…");
    }

    draw_page(rect_inset(area, 1, 1), &page);
    arena_release(&scratch);
}

static const char *table_status(struct arena *arena, const struct browser *browser)
{
    const struct grid *grid = &browser->grid;
    string_list parts = { 0 };

    if (json_object_size(grid->marks) > 0)
        vec_push(arena, &parts, arena_printf(arena, "%zu marked", json_object_size(grid->marks)));
    if (grid->faults_only)
        vec_push(arena, &parts, "faults only");
    vec_push(arena, &parts,
             arena_printf(arena, "%s%s%zu/%zu", browser->view ? browser->title : "",
                          browser->view ? " " : "", min_size(grid->cursor + 1, grid->count),
                          grid->count));
    return strings_join(arena, &parts, " · ");
}

static void draw_grid(struct hotspots *spots, struct grid *grid, struct rect area)
{
    grid_draw(grid, area);
    on_wheel(spots, area, browser_move, WHEEL_ROWS);
    for (int column = 0; column < MOST_COLUMNS; column++)
        if (grid->titles[column].width > 0)
            on_click(spots, grid->titles[column], browser_click_title, column);
    rect_take_top(&area, 1);
    for (size_t row = grid->top; row < grid->count && area.height > 0; row++)
        on_click(spots, rect_take_top(&area, 1), browser_click_row, (int)row);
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

static void draw_table(struct hotspots *spots, struct browser *browser, struct arena *scratch,
                       struct rect area)
{
    const struct row *row = grid_current(&browser->grid);
    int text_rows = pager_measure(&browser->pager, area.width - 2);
    bool has_detail = browser->view && browser->view->detail && row;
    /* The table takes the rows that it needs, but leaves the pane its share. */
    int share = has_detail ? area.height * 2 / 5 : min_int(text_rows + 1, area.height / 2);
    int wanted = (int)browser->grid.table->rows.count + 2;

    draw_grid(spots, &browser->grid,
              rect_take_top(&area, min_int(wanted, area.height - max_int(share, 1))));
    draw_rule(rect_take_top(&area, 1),
              has_detail ? text_or(row->target.name, row->cells.items->text) : "",
              table_status(scratch, browser));
    draw_text(spots, browser, area);
}

void browser_draw(struct console *console, struct panel *panel, struct rect area)
{
    struct browser *browser = as_browser(panel);
    bool waiting = !browser->report || (browser->report->more && browser->report->progress);
    bool has_rows = !waiting && browser_has_table(browser);
    struct rect title = rect_take_top(&area, browser->view && has_rows ? 0 : 1);
    struct arena scratch = { 0 };

    if (browser->searching || browser->search.text.length > 0) {
        struct pen pen = pen_in(rect_take_bottom(&area, 1), 0);

        pen_write(&pen, ROLE_ACCENT, " /");
        line_edit_draw(&browser->search, pen, ROLE_TEXT, browser->searching, "");
    }
    if (waiting)
        draw_notice(console, browser, area);
    else if (has_rows)
        draw_table(&console->hotspots, browser, &scratch, area);
    else
        draw_text(&console->hotspots, browser, area);
    draw_rule(title, browser->title,
              waiting || has_rows ? "" : pager_position(&scratch, &browser->pager));
    arena_release(&scratch);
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
        hints_add(hints, keymap_key(keymap, table_keys.name, "back"), "back");
    if (browser_fix(browser))
        hints_add(hints, keymap_key(keymap, table_keys.name, "fix"), "fix");
    if (browser->view)
        hints_add_group(hints, keymap, browser->view->name);
}
