#include "tui/console/frame.h"

#include "tui/console/header.h"
#include "tui/console/panels/panels.h"

enum { SMALLEST_WIDTH = 40, SMALLEST_HEIGHT = 10, MOST_MESSAGE_ROWS = 4, TALL_ENOUGH = 22 };

/* From the roomiest to the tightest. */
static const struct tab_style {
    const char *between, *inside;
    int rows;
    bool digits_only; /* but for the tab that is open */
} tab_styles[] = {
    { "  ", " ", 1 }, { " ", " ", 1 }, { " ", "", 1 },
    { "  ", " ", 2 }, { " ", " ", 2 }, { " ", "", 1, true },
};

/* Adds a line that holds the tab. */
static void describe_tab(const struct console *console, const struct view_type *view,
                         const struct tab_style *style, struct page *tabs)
{
    int key = keymap_key(&console->keymap, TAB_KEYS, view->name);
    bool active = view == console->view;

    page_line(tabs, ROLE_MUTED, " %s%s", key ? key_label(tabs->arena, key) : ":", style->inside);
    if (active || !style->digits_only)
        page_put(tabs, active ? ROLE_ACTIVE_TAB : ROLE_TEXT, "%s", view->title);
    if (view->counts_faults && console->faults > 0)
        page_put(tabs, ROLE_ERROR, "%s(%zu)", style->inside, console->faults);
    page_put(tabs, ROLE_TEXT, "%s", style->between + 1);
}

/* Returns the rows that they take. Without `spots` it only measures. */
static int place_tabs(const struct page *tabs, struct rect area, struct hotspots *spots)
{
    int row = 0, x = 0;

    vec_each(tab, &tabs->lines) {
        struct pen pen;

        if (x + line_columns(tab) > area.width) {
            row++;
            x = 0;
        }
        pen = pen_in(area, row);
        pen.x += x;
        x += line_columns(tab);
        if (!spots)
            continue;
        on_click(spots, pen_span(pen, line_columns(tab)), open_tab, (int)(tab - tabs->lines.items));
        pen_line(&pen, tab);
    }
    return row + 1;
}

/* The style does not depend on the view that is open, so the tabs stay where they are. */
static int choose_tabs(const struct console *console, struct rect screen, struct page *tabs)
{
    for (const struct tab_style *style = tab_styles;; style++) {
        if (style->rows > 1 && screen.height < TALL_ENOUGH)
            continue;
        tabs->lines.count = 0;
        for (size_t i = 0; view_types[i] && view_types[i]->tab; i++)
            describe_tab(console, view_types[i], style, tabs);
        if (style->digits_only || place_tabs(tabs, screen, NULL) <= style->rows)
            return style->rows;
    }
}

void hints_add(struct hints *hints, int key, const char *word)
{
    if (key)
        *vec_add(hints->arena, &hints->list) = (struct hint){ key, word };
}

static void hints_add_group(struct hints *hints, const struct keymap *keymap, const char *group)
{
    vec_each(binding, &keymap_group(keymap, group)->bindings)
        if (binding->hint)
            hints_add(hints, binding->keys[0], binding->hint);
}

static void press(struct console *console, struct panel *panel, int code)
{
    struct key key = { code };

    (void)panel;
    console_handle(console, &key);
}

static int hint_columns(struct arena *scratch, const struct hint *hint)
{
    return text_columns(key_label(scratch, hint->key)) + text_columns(hint->word) + 3;
}

/* The last hint leads to the rest or out, so it always gets its place. */
static void draw_hints(struct console *console, struct arena *scratch, struct pen pen)
{
    const struct panel_type *type = console->top->type;
    struct hints hints = { scratch };

    if (type->hints)
        type->hints(console, console->top, &hints);
    hints_add_group(&hints, &console->keymap, type->keys->name);
    if (!type->modal)
        hints_add_group(&hints, &console->keymap, global_keys.name);
    vec_each(hint, &hints.list) {
        const struct hint *last = &hints.list.items[hints.list.count - 1];
        int columns = hint_columns(scratch, hint);

        if (hint != last && pen.x + columns + hint_columns(scratch, last) > pen.end)
            continue;
        on_click(&console->hotspots, pen_span(pen, columns), press, hint->key);
        pen_write(&pen, ROLE_ACCENT, arena_printf(scratch, " %s", key_label(scratch, hint->key)));
        pen_write(&pen, ROLE_MUTED, arena_printf(scratch, " %s ", hint->word));
    }
}

static void draw_message(const struct console *console, struct arena *scratch, struct rect *body)
{
    bool stale = !*console->message.message && console->jobs.status.freshness == FRESHNESS_STALE;
    const struct error *message = stale ? &console->jobs.status.trouble : &console->message;
    struct page page = { scratch };
    struct rect area = rect_inset(*body, 1, 0);

    if (!*message->message)
        return;
    page_line(&page, message->code ? ROLE_ERROR : ROLE_GOOD, "%s", message->code ? "✗ " : "");
    page_hang(&page);
    page_put(&page, message->code ? ROLE_ERROR : ROLE_GOOD, "%s", message->message);
    area.height = 0;
    draw_page(rect_inset(rect_take_bottom(body, min_int(draw_page(area, &page), MOST_MESSAGE_ROWS)),
                         1, 0),
              &page);
}

static void draw_panels(struct console *console, struct panel *panel, struct rect area)
{
    if (panel->type->floats && panel->below)
        draw_panels(console, panel->below, area);
    /* Only the top panel has the cursor and the mouse. */
    screen_cursor(-1, 0);
    hotspots_clear(&console->hotspots);
    panel->type->draw(console, panel, area);
}

void frame_draw(struct console *console, struct rect screen)
{
    struct arena scratch = { 0 };
    struct page tabs = { &scratch };
    struct hotspots unused = { 0 };
    struct rect body = screen, header = rect_take_top(&body, 1);
    struct rect tab_rows = rect_take_top(&body, choose_tabs(console, screen, &tabs)),
                hints = rect_take_bottom(&body, 1);
    struct pen pen = pen_in(screen, 0);

    if (screen.width < SMALLEST_WIDTH || screen.height < SMALLEST_HEIGHT) {
        pen_write(&pen, ROLE_WARNING, "Too small: 40x10 at least");
        arena_release(&scratch);
        return;
    }
    draw_message(console, &scratch, &body);
    draw_panels(console, console->top, body);
    header_draw(console, &scratch, pen_in(header, 0));
    place_tabs(&tabs, tab_rows, console->top->type->modal ? &unused : &console->hotspots);
    hotspots_clear(&unused);
    draw_hints(console, &scratch, pen_in(hints, 0));
    arena_release(&scratch);
}
