/* The choice among several fixes. */
#include "tui/console/panels/panels.h"

enum { WIDEST = 110, REASON_ROWS = 3 };

struct fix_menu {
    struct panel panel;
    fix_list fixes;
    size_t cursor;
};

static struct fix_menu *as_menu(struct panel *panel)
{
    return (struct fix_menu *)panel;
}

static void move(struct console *console, struct panel *panel, int direction)
{
    struct fix_menu *menu = as_menu(panel);

    (void)console;
    menu->cursor = (menu->cursor + (direction > 0 ? 1 : menu->fixes.count - 1)) % menu->fixes.count;
}

/* The menu stays below the review, so that Escape comes back to the other fixes. */
static void review(struct console *console, struct panel *panel, int index)
{
    struct fix_menu *menu = as_menu(panel);

    menu->cursor = index < 0 ? menu->cursor : (size_t)index;
    run_line(console, menu->fixes.items[menu->cursor].line);
}

static bool take_digit(struct console *console, struct panel *panel, const struct key *key)
{
    int index = key->code - '1';

    if (index < 0 || index >= min_int((int)as_menu(panel)->fixes.count, 9))
        return false;
    review(console, panel, index);
    return true;
}

static void draw(struct console *console, struct panel *panel, struct rect area)
{
    const struct fix_menu *menu = as_menu(panel);
    struct arena scratch = { 0 };
    struct page reason = { &scratch };
    int rows = min_int((int)menu->fixes.count, max_int(area.height - REASON_ROWS - 3, 1));
    size_t top = menu->cursor + 1 - min_size(menu->cursor + 1, (size_t)rows);
    struct rect box = rect_take_bottom(&area, rows + REASON_ROWS + 3), inside;

    screen_fade(area);
    draw_blank(box);
    inside =
        draw_box(rect_inset(box, max_int(box.width - WIDEST, 0) / 2, 0), "Choose a fix to review");
    for (size_t i = top; i < top + (size_t)rows; i++) {
        struct rect row = rect_take_top(&inside, 1);
        struct pen pen = pen_in(row, 0);
        enum role role = i == menu->cursor ? ROLE_SELECTED : ROLE_TEXT;

        on_click(&console->hotspots, row, review, (int)i);
        pen_write(&pen, role,
                  arena_printf(&scratch, "%s %zu  %s", i == menu->cursor ? "▸" : " ", i + 1,
                               menu->fixes.items[i].line));
        pen_fill(&pen, role, " ", pen.end);
    }
    rect_take_top(&inside, 1);
    page_line(&reason, ROLE_MUTED, "%s", menu->fixes.items[menu->cursor].reason);
    draw_page(inside, &reason);
    arena_release(&scratch);
}

static const struct binding bindings[] = {
    { "review", { PRESS_ENTER }, "review", "Review the fix; so does its number", review, -1 },
    { "down", { 'j', PRESS_DOWN }, "next", "The next fix", move, 1 },
    { "up", { 'k', PRESS_UP }, NULL, "The previous fix", move, -1 },
    { "cancel", { PRESS_ESCAPE, 'q' }, "cancel", "Take none of them", panel_pop },
    { 0 },
};

const struct key_group fix_keys = { "fixes", "Choosing among fixes", KEYS_OF_ONE_PANEL, bindings };

void push_fixes(struct console *console, const fix_list *fixes)
{
    static const struct panel_type type = { draw,           &fix_keys,     take_digit,
                                            .floats = true, .modal = true, .concurrent = true };
    struct fix_menu *menu = panel_push(console, &type, sizeof(*menu));
    struct arena *arena = &menu->panel.arena;

    vec_each(fix, fixes)
        *vec_add(arena, &menu->fixes) =
            (struct fix_offer){ arena_strdup(arena, fix->line), arena_strdup(arena, fix->reason) };
}
