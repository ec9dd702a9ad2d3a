/* What a browser looks like. */
#include "tui/console/panels/browser.h"

#include "tui/console/panels/panels.h"

enum { ROOMY_HEIGHT = 24 };

/* `title` may be "". */
static const char *table_status(struct arena *arena, const struct grid *grid, const char *title)
{
    size_t marked = json_object_size(grid->marks);

    return arena_printf(arena, "%s%s%s%s%zu/%zu",
                        marked ? arena_printf(arena, "%zu marked · ", marked) : "",
                        grid->faults_only ? "faults only · " : "", title, *title ? " " : "",
                        min_size(grid->cursor + 1, grid->count), grid->count);
}

/* As commands call it, less its kind and namespace. */
static const char *row_name(const struct row *row)
{
    vec_each(operand, &row->operands)
        if (strchr(*operand, '/'))
            return strrchr(*operand, '/') + 1;
    return text_or(row->target.name, row->cells.items->text);
}

static void draw_grid(struct hotspots *spots, struct grid *grid, struct rect area)
{
    grid_draw(grid, area);
    on_wheel(spots, area, browser_move, WHEEL_ROWS);
    for (size_t column = 0; column < grid->column_count; column++)
        if (grid->titles[column].width > 0)
            on_click(spots, grid->titles[column], browser_click_title, (int)column);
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

/* Without a title row above, the rule between the table and the pane says what that would. */
static void draw_table(struct console *console, struct browser *browser, struct arena *scratch,
                       struct rect area, bool titled)
{
    const struct row *row = grid_current(&browser->grid);
    int text_rows = pager_measure(&browser->pager, area.width - 2);
    bool has_detail = browser->view && browser->view->detail && row;
    /* The table takes the rows that it needs, but leaves the pane its share. */
    int share = has_detail ? area.height * 2 / 5 : min_int(text_rows + 1, area.height / 2);
    int wanted = (int)browser->grid.table->rows.count + 2;
    int scroll_key = keymap_key(&console->keymap, table_keys.name, "detail-down");
    string_list notes = { 0 };
    struct rect rule;

    draw_grid(&console->hotspots, &browser->grid,
              rect_take_top(&area, min_int(wanted, area.height - max_int(share, 1))));
    rule = rect_take_top(&area, 1);
    draw_text(&console->hotspots, browser, area);
    if (scroll_key && (int)browser->pager.top + area.height < text_rows)
        vec_push(scratch, &notes, arena_printf(scratch, "%s more", key_label(scratch, scroll_key)));
    if (!titled)
        vec_push(scratch, &notes, table_status(scratch, &browser->grid, browser->title));
    draw_rule(rule, has_detail ? row_name(row) : "", strings_join(scratch, &notes, " · "));
}

void browser_draw(struct console *console, struct panel *panel, struct rect area)
{
    struct browser *browser = as_browser(panel);
    bool waiting = !browser->report || (browser->report->more && browser->report->progress);
    bool has_rows = !waiting && browser_has_table(browser);
    struct rect title =
        rect_take_top(&area, browser->view && has_rows && area.height < ROOMY_HEIGHT ? 0 : 1);
    struct arena scratch = { 0 };

    if (browser->searching || browser->search.text.length > 0) {
        struct pen pen = pen_in(rect_take_bottom(&area, 1), 0);

        pen_write(&pen, ROLE_ACCENT, " /");
        line_edit_draw(&browser->search, pen, ROLE_TEXT, browser->searching, "");
    }
    if (waiting)
        browser_draw_notice(console, browser, area);
    else if (has_rows)
        draw_table(console, browser, &scratch, area, title.height > 0);
    else
        draw_text(&console->hotspots, browser, area);
    draw_rule(title, browser->title,
              has_rows  ? table_status(&scratch, &browser->grid, "")
              : waiting ? ""
                        : pager_position(&scratch, &browser->pager));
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
    if (!browser->view || (!browser->report && browser->problem.code == ERROR_NOT_INSTALLED))
        return;
    vec_each(binding, &keymap_group(keymap, browser->view->name)->bindings)
        if (grid_current(&browser->grid) || !needs_a_row(browser->view, binding))
            hints_add(hints, binding->keys[0], binding->hint);
}
