/* What keys do in a browser. */
#include "tui/console/panels/browser.h"

#include "core/encoding/yaml_write.h"
#include "forms/flags.h"
#include "tui/cli/operand.h"
#include "tui/console/panels/panels.h"

enum { FAR = 1 << 30 };

void browser_move(struct console *console, struct panel *panel, int rows)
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

    browser_move(console, panel,
                 direction * max_int(1, (browser_has_table(browser) ? browser->grid.height
                                                                    : browser->pager.height) -
                                            1));
}

void browser_scroll(struct console *console, struct panel *panel, int rows)
{
    (void)console;
    pager_scroll(&as_browser(panel)->pager, rows);
}

/* A half-typed pattern that does not compile leaves the last one in force. */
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

    if (browser->search.text.length > 0) {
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
    browser_move(console, panel, 1);
}

static bool awaits_trailing_operand(struct arena *arena, const string_list *words)
{
    struct call call;
    const struct field *trailing;

    call_parse_start(arena, words, &call);
    trailing = call.command ? operand_trailing(call.command->form, &call.values) : NULL;
    return trailing && trailing->recognizes("");
}

static const char *first_operand(struct arena *arena, const struct action *action,
                                 const struct row *row)
{
    return action->flags & ACTION_TYPED ? typed_operand(arena, row->target)
                                        : row->operands.items[0];
}

static void run_action(struct console *console, struct browser *browser,
                       const struct action *action)
{
    const struct row *row =
        action->flags & (ACTION_ROW | ACTION_MARKED) ? grid_current(&browser->grid) : NULL;
    bool for_marks = (action->flags & ACTION_MARKED) && json_object_size(browser->grid.marks) > 0;
    struct arena scratch = { 0 };
    string_list words = { 0 };
    bool is_typed = action->flags & ACTION_TYPED;

    words_for_row(&scratch, action->command, for_marks || is_typed ? NULL : row, &words);
    if (is_typed && row && !for_marks)
        vec_push(&scratch, &words, first_operand(&scratch, action, row));
    for (size_t i = 0; for_marks && i < browser->grid.count; i++)
        if (grid_is_marked(&browser->grid, browser->grid.rows[i]) &&
            browser->grid.rows[i]->operands.count > 0)
            vec_push(&scratch, &words, first_operand(&scratch, action, browser->grid.rows[i]));
    /* Else the last of the marked rows would be taken for a taint. */
    if (for_marks && awaits_trailing_operand(&scratch, &words))
        vec_push(&scratch, &words, "");
    if (row || !(action->flags & (ACTION_ROW | ACTION_MARKED)) || (action->flags & ACTION_DIALOG))
        run_words(console, &words, action->flags & ACTION_DIALOG);
    if (for_marks)
        json_object_clear(browser->grid.marks);
    arena_release(&scratch);
}

void run_view_action(struct console *console, struct panel *panel, int index)
{
    run_action(console, as_browser(panel), &as_browser(panel)->view->actions[index]);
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

/* A click selects a row, and another opens it. */
void browser_click_row(struct console *console, struct panel *panel, int index)
{
    int distance = index - (int)as_browser(panel)->grid.cursor;

    (distance == 0 ? open_row : browser_move)(console, panel, distance);
}

void browser_click_title(struct console *console, struct panel *panel, int column)
{
    struct grid *grid = &as_browser(panel)->grid;

    (void)console;
    grid->descending = grid->sorted_by == (size_t)column + 1 && !grid->descending;
    grid->sorted_by = (size_t)column + 1;
    grid_arrange(grid);
}

static void write_yaml(struct page *page, const void *doc)
{
    page_yaml(page, yaml_text(page->arena, doc));
}

static void show_yaml(struct console *console, struct panel *panel, int unused)
{
    const struct row *row = grid_current(&as_browser(panel)->grid);
    struct arena scratch = { 0 };

    (void)unused;
    if (row && row->target.kind)
        push_object(console, row->target);
    else if (row)
        push_page(console, target_text(&scratch, row->target), write_yaml,
                  arena_json(&scratch, row_json(as_browser(panel)->grid.table, row)));
    arena_release(&scratch);
}

static void review_fix(struct console *console, struct panel *panel, int unused)
{
    (void)unused;
    browser_await_detail(console, as_browser(panel));
    if (browser_fix(as_browser(panel)))
        run_line(console, browser_fix(as_browser(panel)));
    else
        console_say(console, "There is no fix to offer here");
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
    { "top", { 'g', PRESS_HOME }, NULL, "To the top", browser_move, -FAR },
    { "bottom", { 'G', PRESS_END }, NULL, "To the bottom", browser_move, FAR },
    { "page-down", { CTRL_KEY('f'), PRESS_PAGE_DOWN }, NULL, "A page down", turn_page, 1 },
    { "page-up", { CTRL_KEY('b'), PRESS_PAGE_UP }, NULL, "A page up", turn_page, -1 },
    { "detail-down", { 'J' }, NULL, "Scroll the detail pane down", browser_scroll, 3 },
    { "detail-up", { 'K' }, NULL, "Scroll the detail pane up", browser_scroll, -3 },
    { "open", { PRESS_ENTER }, NULL, "Open the row", open_row },
    { "describe", { 'd' }, NULL, "Describe the row in full", describe },
    { "yaml", { 'y' }, NULL, "Show the row's YAML", show_yaml },
    { "fix", { 'f' }, NULL, "Review the fix that is offered", review_fix },
    { "filter",
      { '/' },
      "filter",
      "Filter rows or search text by a PCRE2 pattern; ! inverts",
      start_search },
    { "next-match", { 'n' }, NULL, "The next match in text", find_next, 1 },
    { "previous-match", { 'N' }, NULL, "The previous match in text", find_next, -1 },
    { "sort-next", { '>' }, NULL, "Sort by the next column", sort, 1 },
    { "sort-previous", { '<' }, NULL, "Sort by the previous column", sort, -1 },
    { "sort-invert", { 'I' }, NULL, "Invert the order", sort, 0 },
    { "faults", { CTRL_KEY('z') }, NULL, "Show only faults, or all again", toggle_faults },
    { "mark", { ' ' }, NULL, "Mark the row, for actions on several", mark },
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
    if (action || (general && general->run != go_back))
        browser_await_report(console, browser);
    if (action)
        action->run(console, panel, action->argument);
    return action != NULL;
}
