/* What can be done with a browser's rows. */
#include "tui/console/panels/browser.h"

#include "core/base/words.h"
#include "core/encoding/yaml_write.h"
#include "core/model/workloads/workload_kind.h"
#include "forms/flags.h"
#include "tui/cli/operand.h"
#include "tui/console/panels/panels.h"

/* These open on what they hold, and other kinds on their own detail. */
#define KINDS_WITH_CONTENTS                                                                        \
    (KIND_BIT(KIND_NODE) | KIND_BIT(KIND_NAMESPACE) | (KINDS_WORKLOAD & ~KIND_BIT(KIND_POD)))

const char *row_name(const struct row *row)
{
    vec_each(operand, &row->operands)
        if (strchr(*operand, '/'))
            return strrchr(*operand, '/') + 1;
    return text_or(row->target.name, row->cells.items->text);
}

void words_for_row(struct arena *arena, const char *line, const struct row *row, string_list *words)
{
    struct error ignored;

    words_next(arena, &line, words, &ignored);
    if (row)
        append_operands(arena, words, &row->operands);
}

static bool awaits_trailing_operand(struct arena *arena, const string_list *words)
{
    struct call call;
    const struct field *trailing;

    call_parse_start(arena, words, &call);
    trailing = call.command ? operand_trailing(call.command->form, &call.values) : NULL;
    return trailing && trailing->recognizes("");
}

static void add_operand(struct arena *arena, const struct action *action, const struct row *row,
                        string_list *words)
{
    if (action->flags & ACTION_TYPED ? !row->target.kind : row->operands.count == 0)
        return;
    vec_push(arena, words,
             action->flags & ACTION_TYPED ? typed_operand(arena, row->target)
                                          : row->operands.items[0]);
}

/* A filter may hide some of them, and they count all the same. */
static size_t add_marked(struct arena *arena, const struct grid *grid, const struct action *action,
                         string_list *words)
{
    size_t before = words->count;

    if (!grid->table || !(action->flags & ACTION_MARKED))
        return 0;
    vec_each(row, &grid->table->rows)
        if (grid_is_marked(grid, row))
            add_operand(arena, action, row, words);
    return words->count - before;
}

static void run_action(struct console *console, const struct browser *browser,
                       const struct action *action)
{
    bool wants_row = action->flags & (ACTION_ROW | ACTION_MARKED), has_row;
    const struct row *row = wants_row ? grid_current(browser->grid) : NULL;
    struct arena scratch = { 0 };
    string_list words = { 0 };
    size_t bare;

    words_for_row(&scratch, action->command, NULL, &words);
    bare = words.count;
    if (add_marked(&scratch, browser->grid, action, &words) > 0) {
        /* Else the last of the marked rows would be taken for a taint. */
        if (awaits_trailing_operand(&scratch, &words))
            vec_push(&scratch, &words, "");
    } else if (row && (action->flags & ACTION_TYPED)) {
        add_operand(&scratch, action, row, &words);
    } else if (row) {
        append_operands(&scratch, &words, &row->operands);
    }
    has_row = words.count > bare;
    if (has_row || !wants_row || (action->flags & ACTION_DIALOG))
        run_words(console, &words, action->flags & ACTION_DIALOG);
    else
        console_say(console, "This key needs a row that names an object");
    arena_release(&scratch);
}

void run_view_action(struct console *console, struct panel *panel, int index)
{
    run_action(console, as_browser(panel), &as_browser(panel)->view->actions[index]);
}

void browser_describe(struct console *console, struct panel *panel, int unused)
{
    const struct browser *browser = as_browser(panel);

    (void)unused;
    if (browser->view && browser->view->detail && browser->grid == browser->grids)
        run_action(console, browser,
                   &(struct action){ .command = browser->view->detail, .flags = ACTION_ROW });
    else
        run_action(console, browser,
                   &(struct action){ .command = "describe", .flags = ACTION_ROW | ACTION_TYPED });
}

/* In a map that has a cell for each node, the row is only the first of that node's. */
static struct target row_object(const struct grid *grid, const struct row *row)
{
    if (grid->table->is_map && grid->scale == MAP_NODES)
        return (struct target){ kind_get(KIND_NODE), "", row->cells.items[MAP_NODE].text };
    return row->target;
}

const char *browser_open_line(struct arena *arena, const struct browser *browser,
                              const struct row *row)
{
    struct target target = row_object(browser->grid, row);
    kind_set kinds = browser_has_detail(browser) ? KINDS_WITH_CONTENTS : KINDS_ALL;

    return row->open || !kind_among(target.kind, kinds) ? row->open : open_command(arena, target);
}

void browser_open(struct console *console, struct panel *panel, int unused)
{
    const struct browser *browser = as_browser(panel);
    const struct row *row = grid_current(browser->grid);
    struct arena scratch = { 0 };
    const char *line = row ? browser_open_line(&scratch, browser, row) : NULL;

    if (line)
        run_line(console, line);
    else
        browser_describe(console, panel, unused);
    if (line && console->top != panel && browser_of(console->top))
        browser_of(console->top)->title = arena_strdup(
            &console->top->arena, text_or(row_object(browser->grid, row).name, row_name(row)));
    arena_release(&scratch);
}

static void write_yaml(struct page *page, const void *doc)
{
    page_yaml(page, yaml_text(page->arena, doc));
}

void browser_show_yaml(struct console *console, struct panel *panel, int unused)
{
    const struct grid *grid = as_browser(panel)->grid;
    const struct row *row = grid_current(grid);
    struct arena scratch = { 0 };

    (void)unused;
    if (row && row->target.kind)
        push_object(console, row_object(grid, row));
    else if (row)
        push_page(console, row_name(row), write_yaml,
                  arena_json(&scratch, row_json(grid->table, row)));
    else
        console_say(console, "There is no row to show");
    arena_release(&scratch);
}

/* A row's findings are brief, so those of its detail come first. */
fix_list browser_fixes(struct arena *arena, const struct browser *browser)
{
    const struct row *row = grid_current(browser->grid);
    fix_list fixes = { 0 };

    if (row && browser->detail && browser->detailed == row)
        add_fixes(arena, &browser->detail->findings, row->target, &fixes);
    if (row && row->findings)
        add_fixes(arena, row->findings, row->target, &fixes);
    if (browser->report && !browser_has_detail(browser))
        add_fixes(arena, &browser->report->findings, (struct target){ 0 }, &fixes);
    return fixes;
}

void browser_fix(struct console *console, struct panel *panel, int unused)
{
    struct arena scratch = { 0 };
    fix_list fixes;

    (void)unused;
    browser_await_detail(console, as_browser(panel));
    fixes = browser_fixes(&scratch, as_browser(panel));
    if (fixes.count > 1)
        push_fixes(console, &fixes);
    else if (fixes.count == 1)
        run_line(console, fixes.items->line);
    else
        console_say(console, "There is no fix to offer here");
    arena_release(&scratch);
}
