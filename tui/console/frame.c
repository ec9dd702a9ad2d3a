#include "tui/console/frame.h"

#include "tui/console/header.h"
#include "tui/console/panels/panels.h"

enum { SMALLEST_WIDTH = 40, SMALLEST_HEIGHT = 10, MOST_MESSAGE_ROWS = 4 };

enum tab_title { TITLE_FULL, TITLE_SHORT, TITLE_IF_ACTIVE };

/* From the roomiest to the tightest. */
static const struct tab_style {
    enum tab_title title;
    const char *between, *inside;
} tab_styles[] = {
    { TITLE_FULL, "  ", " " }, { TITLE_FULL, " ", " " }, { TITLE_SHORT, "  ", " " },
    { TITLE_SHORT, " ", " " }, { TITLE_SHORT, " ", "" }, { TITLE_IF_ACTIVE, " ", "" },
};

/* Adds a line that holds the tab. */
static void describe_tab(const struct console *console, const struct view_type *view,
                         const struct tab_style *style, struct page *tabs)
{
    int key = keymap_key(&console->keymap, TAB_KEYS, view->name);
    bool active = view == console->view;
    const char *title =
        style->title == TITLE_FULL ? view->title : text_or(view->short_title, view->title);

    page_line(tabs, ROLE_MUTED, "%s%s%s", tabs->lines.count ? style->between : " ",
              key ? key_label(tabs->arena, key) : ":", style->inside);
    if (active || style->title != TITLE_IF_ACTIVE)
        page_put(tabs, active ? ROLE_ACTIVE_TAB : ROLE_TEXT, "%s", title);
    if (view->counts_faults && console->faults > 0)
        page_put(tabs, ROLE_ERROR, "%s(%zu)", style->title == TITLE_FULL ? " " : "",
                 console->faults);
}

/* Returns the columns that they take. */
static int describe_tabs(const struct console *console, const struct tab_style *style,
                         struct page *tabs)
{
    int columns = 0;

    tabs->lines.count = 0;
    for (size_t i = 0; view_types[i] && view_types[i]->tab; i++) {
        describe_tab(console, view_types[i], style, tabs);
        columns += line_columns(&tabs->lines.items[i]);
    }
    return columns;
}

/* The style does not depend on the view that is open, so the tabs stay where they are. */
static void draw_tabs(struct console *console, struct arena *scratch, struct pen pen)
{
    const struct tab_style *style = tab_styles;
    struct page tabs = { scratch };

    while (describe_tabs(console, style, &tabs) > pen.end &&
           style < &tab_styles[COUNT_OF(tab_styles) - 1])
        style++;
    vec_each(tab, &tabs.lines) {
        if (!console->top->type->modal)
            on_click(&console->hotspots, pen_span(pen, line_columns(tab)), open_tab,
                     (int)(tab - tabs.lines.items));
        pen_line(&pen, tab);
    }
    if (console->view->tab)
        return;
    describe_tab(console, console->view, style, &tabs);
    if (pen.x + line_columns(&tabs.lines.items[tabs.lines.count - 1]) <= pen.end)
        pen_line(&pen, &tabs.lines.items[tabs.lines.count - 1]);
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
    struct rect body = screen, header = rect_take_top(&body, 1), tabs = rect_take_top(&body, 1),
                hints = rect_take_bottom(&body, 1);
    struct pen pen = pen_in(screen, 0);

    if (screen.width < SMALLEST_WIDTH || screen.height < SMALLEST_HEIGHT) {
        pen_write(&pen, ROLE_WARNING, "Too small: 40x10 at least");
        return;
    }
    draw_message(console, &scratch, &body);
    draw_panels(console, console->top, body);
    header_draw(console, &scratch, pen_in(header, 0));
    draw_tabs(console, &scratch, pen_in(tabs, 0));
    draw_hints(console, &scratch, pen_in(hints, 0));
    arena_release(&scratch);
}
