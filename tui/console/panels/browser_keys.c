/* What keys do in a browser: moving, filtering, sorting and marking. */
#include "tui/console/panels/browser.h"

#include "core/model/selector.h"
#include "tui/console/panels/panels.h"
#include "tui/console/widgets/map.h"

enum { FAR = 1 << 30 };

static bool is_on_map(const struct browser *browser)
{
    return browser->grid->table && browser->grid->table->is_map;
}

static void focus(struct browser *browser, struct grid *grid)
{
    browser->grid = grid;
    pager_scroll(&browser->pager, -FAR);
}

/* The next one in that direction that has rows; NULL if there is none before the end. */
static struct grid *grid_beside(struct browser *browser, int direction)
{
    for (ptrdiff_t i = browser->grid - browser->grids + direction;
         i >= 0 && i < (ptrdiff_t)browser->grid_count; i += direction)
        if (browser->grids[i].count > 0)
            return &browser->grids[i];
    return NULL;
}

static void step_section(struct console *console, struct panel *panel, int direction)
{
    struct browser *browser = as_browser(panel);
    struct grid *next = grid_beside(browser, direction);

    if (next) {
        focus(browser, next);
        return;
    }
    if (!grid_beside(browser, -direction))
        console_say(console, "There is no other table here");
    while ((next = grid_beside(browser, -direction)))
        focus(browser, next);
}

/* False if it is at that end already. */
static bool move_within(struct browser *browser, int rows)
{
    size_t before = browser->grid->cursor;

    if (is_on_map(browser))
        return map_move_down(browser->grid, rows);
    grid_move(browser->grid, rows);
    return browser->grid->cursor != before;
}

void browser_move(struct console *console, struct panel *panel, int rows)
{
    struct browser *browser = as_browser(panel);
    struct grid *next;

    (void)console;
    if (!browser_has_table(browser)) {
        pager_scroll(&browser->pager, rows);
        return;
    }
    pager_scroll(&browser->pager, -FAR);
    if (move_within(browser, rows) || (rows != 1 && rows != -1) || browser->zoomed ||
        !(next = grid_beside(browser, rows)))
        return;
    focus(browser, next);
    grid_move(next, -rows * FAR);
}

static void move_sideways(struct console *console, struct panel *panel, int direction)
{
    struct grid *grid = as_browser(panel)->grid;

    if (is_on_map(as_browser(panel)))
        map_move_right(grid, direction);
    else if (direction < 0 ? grid->scrolled > 0 : grid->overflows)
        grid->scrolled = direction < 0 ? grid->scrolled - 1 : grid->scrolled + 1;
    else
        console_say(console, "There is nothing further to the %s",
                    direction < 0 ? "left" : "right");
}

static void toggle_wide(struct console *console, struct panel *panel, int unused)
{
    struct grid *grid = as_browser(panel)->grid;

    (void)unused;
    grid->wide ^= true;
    grid->scrolled = 0;
    console_say(console, grid->wide ? "All columns in full; left and right scroll them"
                                    : "Columns fit the screen");
}

static void toggle_zoom(struct console *console, struct panel *panel, int unused)
{
    struct browser *browser = as_browser(panel);

    (void)unused;
    if (browser->grid_count > 1)
        browser->zoomed ^= true;
    else
        console_say(console, "There is no other table here");
}

static void turn_page(struct console *console, struct panel *panel, int direction)
{
    const struct browser *browser = as_browser(panel);
    int height = browser_has_table(browser) ? browser->grid->height : browser->pager.height;

    browser_move(console, panel, direction * max_int(1, height - 1));
}

void browser_scroll(struct console *console, struct panel *panel, int rows)
{
    (void)console;
    pager_scroll(&as_browser(panel)->pager, rows);
}

/* Labels are not in the rows, so the command runs again. */
static void select_labels(struct console *console, struct browser *browser, const char *text)
{
    struct arena scratch = { 0 };
    struct selector selector;
    bool valid = !text || selector_parse(&scratch, text, &selector, &console->message);

    arena_release(&scratch);
    if (!valid || streq(text_or(text, ""), text_or(browser->selector, "")))
        return;
    browser->selector = text ? arena_strdup(&browser->panel.arena, text) : NULL;
    console->edit_count++;
}

/* A half-typed pattern that does not compile leaves the last one in force. */
static void apply_search(struct console *console, struct browser *browser)
{
    const char *typed = buf_text(&browser->search.text);
    bool by_labels = browser->view && (starts_with(typed, "-l ") || streq(typed, "-l"));
    const char *text = by_labels ? "" : typed;
    bool inverted = *text == '!' && (browser->view || browser_has_table(browser));
    struct pattern *pattern =
        text[inverted] ? pattern_new(text + inverted, &console->message) : NULL;

    if (text[inverted] && !pattern)
        return;
    if (!browser->searching)
        select_labels(console, browser,
                      by_labels ? text_or(typed + strspn(typed + 2, " ") + 2, NULL) : NULL);
    pattern_free(browser->pattern);
    browser->pattern = pattern;
    for (size_t i = 0; i < MOST_TABLES; i++) {
        browser->grids[i].filter = pattern;
        browser->grids[i].inverted = inverted;
        grid_arrange(&browser->grids[i]);
    }
    if (browser->grid->count == 0 && grid_beside(browser, 1))
        focus(browser, grid_beside(browser, 1));
    if (!browser_has_table(browser))
        pager_find(&browser->pager, pattern, 0);
}

void browser_set_filter(struct console *console, struct browser *browser, const char *text)
{
    line_edit_set(&browser->search, text);
    apply_search(console, browser);
}

void filter_view(struct console *console, const char *text)
{
    browser_set_filter(console, as_browser(console->top), text);
}

static void start_search(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)unused;
    as_browser(panel)->searching = true;
}

static void find_next(struct console *console, struct panel *panel, int direction)
{
    struct browser *browser = as_browser(panel);

    if (!browser->pattern || browser_has_table(browser))
        console_say(console, "This key goes to the next match of a search in text");
    else if (!pager_find(&browser->pager, browser->pattern, direction))
        console_say(console, "No line matches");
}

static void go_back(struct console *console, struct panel *panel, int unused)
{
    struct browser *browser = as_browser(panel);

    if (browser->search.text.length > 0)
        browser_set_filter(console, browser, "");
    else if (json_object_size(browser->grid->marks) > 0)
        json_object_clear(browser->grid->marks);
    else if (browser->zoomed)
        browser->zoomed = false;
    else
        panel_pop(console, panel, unused);
}

static void sort(struct console *console, struct panel *panel, int direction)
{
    struct grid *grid = as_browser(panel)->grid;

    grid->descending ^= direction == 0;
    if (direction == 0 && grid->sorted_by > 0)
        grid_arrange(grid);
    else
        grid_cycle_sort(grid, direction < 0 ? -1 : 1);
    if (grid->size.count == 0)
        console_say(console, "There is nothing to sort here");
    else if (grid->sorted_by > 0)
        console_say(console, "Sorted by %s", grid->table->columns[grid->sorted_by - 1].title);
}

static void toggle_faults(struct console *console, struct panel *panel, int unused)
{
    struct browser *browser = as_browser(panel);

    (void)console, (void)unused;
    for (size_t i = 0; i < MOST_TABLES; i++) {
        browser->grids[i].faults_only ^= true;
        grid_arrange(&browser->grids[i]);
    }
}

static void mark(struct console *console, struct panel *panel, int all)
{
    struct browser *browser = as_browser(panel);

    if (!grid_current(browser->grid) || is_on_map(browser)) {
        console_say(console, "There is no row to mark here");
    } else if (all) {
        grid_toggle_all_marks(browser->grid);
    } else {
        grid_toggle_mark(browser->grid);
        move_within(browser, 1);
    }
}

/* A click selects a row, and another opens it. */
void browser_click_row(struct console *console, struct panel *panel, int place)
{
    struct browser *browser = as_browser(panel);
    struct grid *grid = &browser->grids[place % MOST_TABLES];
    int distance = place / MOST_TABLES - (int)grid->cursor;

    if (distance == 0 && grid == browser->grid) {
        browser_open(console, panel, 0);
        return;
    }
    focus(browser, grid);
    grid_move(grid, distance);
}

/* The map is the last table. */
void browser_click_cell(struct console *console, struct panel *panel, int row)
{
    browser_click_row(console, panel, row * MOST_TABLES + (int)as_browser(panel)->grid_count - 1);
}

void browser_click_title(struct console *console, struct panel *panel, int place)
{
    struct grid *grid = &as_browser(panel)->grids[place % MOST_TABLES];
    size_t column = (size_t)place / MOST_TABLES;

    (void)console;
    grid->descending = grid->sorted_by == column + 1 && !grid->descending;
    grid->sorted_by = column + 1;
    grid_arrange(grid);
}

static void reload(struct console *console, struct panel *panel, int unused)
{
    struct source *source = console_source(console);

    (void)unused;
    /* A server is watched, but files and the demo can change unseen. */
    if (source->type != SOURCE_LIVE)
        cluster_release(&source->cluster);
    as_browser(panel)->throttle = (struct throttle){ 0 };
}

static const struct binding bindings[] = {
    { "down", { 'j', PRESS_DOWN }, NULL, "Down", browser_move, 1 },
    { "up", { 'k', PRESS_UP }, NULL, "Up", browser_move, -1 },
    { "left",
      { 'h' },
      NULL,
      "Left, in the map or a wide table; the arrow does so too",
      move_sideways,
      -1 },
    { "right", { 'l' }, NULL, "Right, in the same way", move_sideways, 1 },
    { "top", { 'g', PRESS_HOME }, NULL, "To the top", browser_move, -FAR },
    { "bottom", { 'G', PRESS_END }, NULL, "To the bottom", browser_move, FAR },
    { "page-down", { CTRL_KEY('f'), PRESS_PAGE_DOWN }, NULL, "A page down", turn_page, 1 },
    { "page-up", { CTRL_KEY('b'), PRESS_PAGE_UP }, NULL, "A page up", turn_page, -1 },
    { "detail-down", { 'J' }, NULL, "Scroll the detail pane down", browser_scroll, 3 },
    { "detail-up", { 'K' }, NULL, "Scroll the detail pane up", browser_scroll, -3 },
    { "next-section", { ']' }, NULL, "The next table, where there are several", step_section, 1 },
    { "previous-section", { '[' }, NULL, "The previous table", step_section, -1 },
    { "zoom", { 'z' }, NULL, "Show only that table, or all again", toggle_zoom },
    { "wide", { CTRL_KEY('w') }, NULL, "Show all columns in full, or fit them again", toggle_wide },
    { "open", { PRESS_ENTER }, NULL, "Open the row", browser_open },
    { "describe", { 'd' }, NULL, "Describe the row in full", browser_describe },
    { "yaml", { 'y' }, NULL, "Show the row's YAML", browser_show_yaml },
    { "fix",
      { 'f' },
      NULL,
      "Review the fix that is offered, or choose among several",
      browser_fix },
    { "filter",
      { '/' },
      "filter",
      "Filter rows or search text by a PCRE2 pattern; ! inverts, and -l SELECTOR goes by labels",
      start_search },
    { "next-match", { 'n' }, NULL, "The next match in text", find_next, 1 },
    { "previous-match", { 'N' }, NULL, "The previous match in text", find_next, -1 },
    { "sort-next", { '>' }, NULL, "Sort by the next column", sort, 1 },
    { "sort-previous", { '<' }, NULL, "Sort by the previous column", sort, -1 },
    { "sort-invert", { 'I' }, NULL, "Invert the order", sort, 0 },
    { "faults", { CTRL_KEY('z') }, NULL, "Show only faults, or all again", toggle_faults },
    { "mark", { ' ' }, NULL, "Mark the row, for actions on several", mark },
    { "mark-all", { CTRL_KEY('a') }, NULL, "Mark all rows that show, or none", mark, true },
    { "reload", { CTRL_KEY('r') }, NULL, "Read again", reload },
    { "back", { PRESS_ESCAPE }, NULL, "Clear the filter or the marks, or go back", go_back },
    { 0 },
};

const struct key_group table_keys = { "table", "Tables and text", KEYS_OF_ALL_VIEWS, bindings };

static bool search_key(struct console *console, struct browser *browser, const struct key *key)
{
    if (key->code == PRESS_ESCAPE)
        line_edit_set(&browser->search, "");
    if (key->code == PRESS_ENTER || key->code == PRESS_ESCAPE)
        browser->searching = false;
    else if (!line_edit_key(&browser->search, key))
        return false;
    apply_search(console, browser);
    return true;
}

bool browser_key(struct console *console, struct panel *panel, const struct key *key)
{
    struct browser *browser = as_browser(panel);
    const struct binding *general = keymap_find(&console->keymap, table_keys.name, key->code);
    const struct binding *action =
        browser->view ? keymap_find(&console->keymap, browser->view->name, key->code) : NULL;

    if (browser->searching)
        return search_key(console, browser, key);
    /* Elsewhere these change tabs. */
    if ((key->code == PRESS_LEFT || key->code == PRESS_RIGHT) && !general && !action &&
        (is_on_map(browser) || browser->grid->wide)) {
        move_sideways(console, panel, key->code == PRESS_LEFT ? -1 : 1);
        return true;
    }
    if (action || (general && general->run != go_back))
        browser_await_report(console, browser);
    if (action)
        action->run(console, panel, action->argument);
    return action != NULL;
}
