#include "tui/console/browser.h"

#include "core/base/words.h"
#include "core/base/yaml_write.h"
#include "tui/console/panels.h"

enum { SETTLE_MS = 120, TAIL_MS = 200, MOST_TAILED_LINES = 50000 };

bool browser_has_table(const struct browser *browser)
{
    return browser->grid.table != NULL;
}

const char *browser_fix(const struct browser *browser)
{
    const struct row *row = grid_current(&browser->grid);

    if (row && row->fix)
        return row->fix;
    if (row && browser->detail && browser->detailed == row)
        return browser->detail->fix;
    return browser->report && !browser->view ? browser->report->fix : NULL;
}

void words_for_row(struct arena *arena, const char *line, const struct row *row, string_list *words)
{
    struct error ignored;

    words_next(arena, &line, words, &ignored);
    if (row)
        append_operands(arena, words, &row->operands);
}

/* NULL with ERROR_NONE while what it needs is still loading. */
static struct report *query(struct console *console, struct arena *arena, const string_list *words,
                            bool glancing, struct error *err)
{
    struct report *report = report_new(arena);
    struct call *call = arena_new(arena, struct call);
    bool loaded;

    if (!prepare_call(console, arena, words, call, err))
        return NULL;
    call->glancing = glancing;
    loaded = console_has_loaded(console, call->command->needs);
    /* A table can show what has come so far, with the rest unknown; a verdict cannot. */
    if (call_query(call, report, err) && (loaded || report->table.rows.count > 0))
        return report;
    call_explain(call, err);
    err->code = loaded ? err->code : ERROR_NONE;
    return NULL;
}

static void list_unknowns(struct report *report)
{
    doc_each(unknown, report->unknown)
        page_line(&report->page, ROLE_WARNING, "? %s is unknown: %s", doc_text(unknown, "kind"),
                  doc_text(unknown, "reason"));
}

/* A table without rows makes way for a page that says so, and what can be done about it. */
static void explain_emptiness(const struct console *console, const struct browser *browser,
                              struct report *report)
{
    struct page page = { report->arena };

    if (text_or(report->table.empty, NULL)) {
        (void)vec_add(page.arena, &page.lines);
        page_text(&page, ROLE_TEXT, report->table.empty);
        page_gap(&page);
    }
    vec_each(line, &report->page.lines)
        vec_push(page.arena, &page.lines, *line);
    if (browser->view)
        offer_actions(console, browser->view, &page);
    report->page = page;
    report->table.columns = NULL;
}

static void refresh_report(struct console *console, struct browser *browser)
{
    struct report *report;

    grid_show(&browser->grid, NULL);
    pager_show(&browser->pager, NULL);
    arena_release(&browser->report_arena);
    browser->detailed = NULL;
    browser->report = report =
        query(console, &browser->report_arena, &browser->words, false, &browser->problem);
    if (!report)
        return;

    doc_each(manifest, report->manifests)
        page_yaml(&report->page, yaml_text(report->arena, manifest));
    if (console->source->freshness != FRESHNESS_LOADING)
        list_unknowns(report);
    if (report->table.columns && report->table.rows.count == 0 && !report->more)
        explain_emptiness(console, browser, report);
    grid_show(&browser->grid, &report->table);
    pager_show(&browser->pager, browser->detail && grid_current(&browser->grid)
                                    ? &browser->detail->page
                                    : &report->page);
    browser->pager.tails |= report->more && report->page.lines.count > 0;
}

static void refresh_detail(struct console *console, struct browser *browser, const struct row *row)
{
    string_list words = { 0 };
    struct error err;

    browser->detail_pace.started = clock_ticks();
    pager_show(&browser->pager, NULL);
    arena_release(&browser->detail_arena);
    words_for_row(&browser->detail_arena, browser->view->detail, row, &words);
    if (!(browser->detail = query(console, &browser->detail_arena, &words, true, &err))) {
        browser->detail = report_new(&browser->detail_arena);
        page_line(&browser->detail->page, ROLE_MUTED, "%s", err.code ? err.message : "Loading…");
    }
    if (browser->detail->table.rows.count > 0) {
        page_gap(&browser->detail->page);
        page_table(&browser->detail->page, &browser->detail->table, false);
    }
    if (console->source->freshness != FRESHNESS_LOADING)
        list_unknowns(browser->detail);
    browser->detailed = row;
    pager_show(&browser->pager, &browser->detail->page);
    pace_done(&browser->detail_pace, console);
}

static int refresh(struct console *console, struct panel *panel)
{
    struct browser *browser = as_browser(panel);
    struct report *report = browser->report;
    const struct row *row;
    int wait_ms = IDLE_MS;

    if (report && report->more) {
        if (!report->more(report, 0) || report->page.lines.count > MOST_TAILED_LINES) {
            report->more = NULL;
            browser->words.count = 0;
            if (report->page.lines.count > MOST_TAILED_LINES)
                page_line(&report->page, ROLE_MUTED, "(no longer following)");
        }
        return report->more && report->progress ? 0 : TAIL_MS;
    }
    if (browser->words.count > 0 && pace_due(&browser->pace, console, &wait_ms)) {
        refresh_report(console, browser);
        pace_done(&browser->pace, console);
        /* A costly detail waits for the next turn, so that keys get in between. */
        if (pace_is_costly(&browser->detail_pace))
            return 0;
    }
    row = grid_current(&browser->grid);
    if (!browser->view || !browser->view->detail || row == browser->detailed)
        return wait_ms;
    if (row && pace_is_costly(&browser->detail_pace) &&
        clock_ticks() < console->last_key + SETTLE_MS)
        return SETTLE_MS / 4;
    browser->detailed = NULL;
    if (row)
        refresh_detail(console, browser, row);
    else
        pager_show(&browser->pager, browser->report ? &browser->report->page : NULL);
    return wait_ms;
}

static void release(struct panel *panel)
{
    struct browser *browser = as_browser(panel);

    grid_release(&browser->grid);
    pager_show(&browser->pager, NULL);
    pattern_free(browser->pattern);
    buf_release(&browser->search.text);
    arena_release(&browser->detail_arena);
    arena_release(&browser->report_arena);
}

static struct browser *push_browser(struct console *console, const char *title)
{
    static const struct panel_type type = { browser_draw,  &table_keys, browser_key,
                                            browser_hints, refresh,     release };
    struct browser *browser = panel_push(console, &type, sizeof(*browser));

    browser->title = arena_strdup(&browser->panel.arena, title);
    return browser;
}

void push_view(struct console *console, const struct view_type *view)
{
    struct browser *browser = push_browser(console, view->title);

    browser->view = view;
    words_for_row(&browser->panel.arena, view->list, NULL, &browser->words);
}

void push_report(struct console *console, const string_list *words)
{
    struct browser *browser = push_browser(console, "");

    browser->words = strings_copy(&browser->panel.arena, words);
    browser->title = words_join(&browser->panel.arena, words);
}

void push_page(struct console *console, const char *title,
               void (*fill)(struct page *page, const void *context), const void *context)
{
    struct browser *browser = push_browser(console, title);

    browser->report = report_new(&browser->report_arena);
    fill(&browser->report->page, context);
    pager_show(&browser->pager, &browser->report->page);
}
