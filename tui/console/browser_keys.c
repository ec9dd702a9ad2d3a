/* What keys do in a browser. */
#include "tui/console/browser.h"

#include "core/base/yaml_write.h"
#include "tui/console/panels.h"

enum { FAR = 1 << 30 };

static struct browser *as_browser(struct panel *panel)
{
    return (struct browser *)panel;
}

static void move(struct console *console, struct panel *panel, int rows)
{
    struct browser *browser = as_browser(panel);

    (void)console;
    if (browser_has_table(browser)) {
        grid_move(&browser->grid, rows);
        pager_scroll(&browser->pager, -FAR);
    } else {
        pager_scroll(&browser->pager, rows);
    }
}

static void turn_page(struct console *console, struct panel *panel, int direction)
{
    const struct browser *browser = as_browser(panel);

    move(console, panel,
         direction * max_int(1, (browser_has_table(browser) ? browser->grid.height
                                                            : browser->pager.height) -
                                    1));
}

static void scroll_detail(struct console *console, struct panel *panel, int rows)
{
    (void)console;
    pager_scroll(&as_browser(panel)->pager, rows);
}

/* A pattern that does not compile, as half-typed ones often do not, leaves the last one in force.
 */
static void apply_search(struct console *console, struct browser *browser)
{
    const char *text = buf_text(&browser->search.text);
    bool inverted = *text == '!' && browser_has_table(browser);
    struct pattern *pattern =
        text[inverted] ? pattern_new(text + inverted, &console->message) : NULL;

    if (text[inverted] && !pattern)
        return;
    pattern_free(browser->pattern);
    browser->grid.filter = browser->pattern = pattern;
    browser->grid.inverted = inverted;
    grid_arrange(&browser->grid);
    if (!browser_has_table(browser))
        pager_find(&browser->pager, pattern, 0);
}

static void start_search(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)unused;
    as_browser(panel)->searching = true;
}

static void find_next(struct console *console, struct panel *panel, int direction)
{
    struct browser *browser = as_browser(panel);

    if (browser->pattern && !browser_has_table(browser) &&
        !pager_find(&browser->pager, browser->pattern, direction))
        console_say(console, "No line matches");
}

static void go_back(struct console *console, struct panel *panel, int unused)
{
    struct browser *browser = as_browser(panel);

    if (browser->searching || browser->search.text.length > 0) {
        browser->searching = false;
        line_edit_set(&browser->search, "");
        apply_search(console, browser);
    } else if (json_object_size(browser->grid.marks) > 0) {
        json_object_clear(browser->grid.marks);
    } else {
        panel_pop(console, panel, unused);
    }
}

static void sort(struct console *console, struct panel *panel, int direction)
{
    struct grid *grid = &as_browser(panel)->grid;

    grid->descending ^= direction == 0;
    if (direction == 0 && grid->sorted_by > 0)
        grid_arrange(grid);
    else
        grid_cycle_sort(grid, direction < 0 ? -1 : 1);
    if (grid->table && grid->sorted_by > 0)
        console_say(console, "Sorted by %s", grid->table->columns[grid->sorted_by - 1].title);
}

static void toggle_faults(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)unused;
    as_browser(panel)->grid.faults_only ^= true;
    grid_arrange(&as_browser(panel)->grid);
}

static void mark(struct console *console, struct panel *panel, int unused)
{
    (void)unused;
    grid_toggle_mark(&as_browser(panel)->grid);
    move(console, panel, 1);
}

static void run_action(struct console *console, struct browser *browser,
                       const struct action *action)
{
    const struct row *row =
        action->flags & (ACTION_ROW | ACTION_MARKED) ? grid_current(&browser->grid) : NULL;
    bool for_marks = (action->flags & ACTION_MARKED) && json_object_size(browser->grid.marks) > 0;
    struct arena scratch = { 0 };
    string_list words = { 0 };

    words_for_row(&scratch, action->command, for_marks ? NULL : row, &words);
    for (size_t i = 0; for_marks && i < browser->grid.count; i++)
        if (grid_is_marked(&browser->grid, browser->grid.rows[i]) &&
            browser->grid.rows[i]->operands.count > 0)
            vec_push(&scratch, &words, browser->grid.rows[i]->operands.items[0]);
    if (row || !(action->flags & (ACTION_ROW | ACTION_MARKED)) || (action->flags & ACTION_DIALOG))
        run_words(console, &words, action->flags & ACTION_DIALOG);
    if (for_marks)
        json_object_clear(browser->grid.marks);
    arena_release(&scratch);
}

static void describe(struct console *console, struct panel *panel, int unused)
{
    struct browser *browser = as_browser(panel);

    (void)unused;
    if (browser->view && browser->view->detail)
        run_action(console, browser,
                   &(struct action){ .command = browser->view->detail, .flags = ACTION_ROW });
}

static void open_row(struct console *console, struct panel *panel, int unused)
{
    const struct row *row = grid_current(&as_browser(panel)->grid);

    if (row && row->open)
        run_line(console, row->open);
    else
        describe(console, panel, unused);
}

static void write_yaml(struct page *page, const void *doc)
{
    page_yaml(page, yaml_text(page->arena, doc));
}

static void show_yaml(struct console *console, struct panel *panel, int unused)
{
    const struct row *row = grid_current(&as_browser(panel)->grid);
    struct arena scratch = { 0 };
    const json_t *doc =
        !row               ? NULL
        : row->target.kind ? source_whole(console->source, &scratch, row->target, &console->message)
                           : row->json;

    (void)unused;
    if (doc)
        push_page(console, target_text(&scratch, row->target), write_yaml, doc);
    arena_release(&scratch);
}

static void review_fix(struct console *console, struct panel *panel, int unused)
{
    (void)unused;
    if (browser_fix(as_browser(panel)))
        run_line(console, browser_fix(as_browser(panel)));
    else
        console_say(console, "There is no fix to offer here");
}

static void reload(struct console *console, struct panel *panel, int unused)
{
    (void)unused;
    /* A server is watched, but files and the demo can change unseen. */
    if (console->source->type != SOURCE_LIVE)
        cluster_release(&console->source->cluster);
    as_browser(panel)->pace = (struct pace){ 0 };
}

const struct binding browser_bindings[] = {
    { 'j', PRESS_DOWN, NULL, "Down", move, 1 },
    { 'k', PRESS_UP, NULL, "Up", move, -1 },
    { 'g', PRESS_HOME, NULL, "To the top", move, -FAR },
    { 'G', PRESS_END, NULL, "To the bottom", move, FAR },
    { CTRL_KEY('f'), PRESS_PAGE_DOWN, NULL, "A page down", turn_page, 1 },
    { CTRL_KEY('b'), PRESS_PAGE_UP, NULL, "A page up", turn_page, -1 },
    { 'J', 0, NULL, "Scroll the detail pane down", scroll_detail, 3 },
    { 'K', 0, NULL, "Scroll the detail pane up", scroll_detail, -3 },
    { PRESS_ENTER, 0, NULL, "Open the row", open_row },
    { 'd', 0, NULL, "Describe the row in full", describe },
    { 'y', 0, NULL, "Show the row's YAML", show_yaml },
    { 'f', 0, NULL, "Review the fix that is offered", review_fix },
    { '/', 0, "filter",
      "Filter rows or search text, by a PCRE2 pattern; ! before it inverts a filter",
      start_search },
    { 'n', 0, NULL, "The next match in text", find_next, 1 },
    { 'N', 0, NULL, "The previous match in text", find_next, -1 },
    { '>', 0, NULL, "Sort by the next column", sort, 1 },
    { '<', 0, NULL, "Sort by the previous column", sort, -1 },
    { 'I', 0, NULL, "Invert the order", sort, 0 },
    { CTRL_KEY('z'), 0, NULL, "Show only faults, or all again", toggle_faults },
    { ' ', 0, NULL, "Mark the row, for actions on several", mark },
    { CTRL_KEY('r'), 0, NULL, "Read again", reload },
    { PRESS_ESCAPE, 0, NULL, "Clear the filter or the marks, or go back", go_back },
    { 0 },
};

bool browser_key(struct console *console, struct panel *panel, const struct key *key)
{
    struct browser *browser = as_browser(panel);
    const struct action *action;

    if (browser->searching && key->code == PRESS_ENTER) {
        browser->searching = false;
        apply_search(console, browser);
        return true;
    }
    if (browser->searching && line_edit_key(&browser->search, key)) {
        apply_search(console, browser);
        return true;
    }
    for (size_t i = 0; !browser->searching && (action = view_action(console, browser->view, i));
         i++) {
        if (action->key == key->code) {
            run_action(console, browser, action);
            return true;
        }
    }
    return false;
}
