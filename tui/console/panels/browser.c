#include "tui/console/panels/browser.h"

#include "core/base/words.h"
#include "core/encoding/yaml_write.h"
#include "tui/console/panels/panels.h"

enum { TAIL_MS = 200, MOST_TAILED_LINES = 50000 };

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

static void show_text(struct browser *browser)
{
    if (browser->detail && grid_current(&browser->grid))
        pager_show(&browser->pager, &browser->detail->page);
    else
        pager_show(&browser->pager, browser->report ? &browser->report->page : NULL);
}

static void show_report(struct console *console, void *context)
{
    struct query *query = context;
    struct browser *browser = query->owner;
    struct report *report = query->answered ? query->report : NULL;

    query_discard(console, browser->report_query);
    browser->report_query = query;
    browser->report = report;
    browser->problem = query->error;
    browser->detailed = NULL;
    if (report && report->table.columns && report->table.rows.count == 0 && !report->more)
        explain_emptiness(console, browser, report);
    grid_show(&browser->grid, report ? &report->table : NULL);
    show_text(browser);
    browser->pager.tails |= report && report->more && report->page.lines.count > 0;
    throttle_done(&browser->throttle, console);
}

static void fetch_object(void *context)
{
    struct query *query = context;
    const struct browser *browser = query->owner;
    const json_t *doc =
        source_whole(query->call.source, &query->arena, browser->object, &query->error);

    if (doc)
        page_yaml(&query->report->page, yaml_text(&query->arena, doc));
    query->answered = doc != NULL;
}

static void start_report(struct console *console, struct browser *browser)
{
    struct query *query = query_new(console, browser);

    if (!browser->object.kind)
        query_prepare(console, query, &browser->words);
    job_start(console,
              (struct job){ browser->object.kind ? fetch_object : query_run, show_report, query });
}

static void show_detail(struct console *console, void *context)
{
    struct query *query = context;
    struct browser *browser = query->owner;

    if (!query->answered) {
        query->report = report_new(&query->arena);
        page_line(&query->report->page, ROLE_MUTED, "%s",
                  query->error.code ? query->error.message : "Loading…");
    }
    query_discard(console, browser->detail_query);
    browser->detail_query = query;
    browser->detail = query->report;
    browser->detailed = browser->detailing;
    show_text(browser);
}

static void start_detail(struct console *console, struct browser *browser, const struct row *row)
{
    struct query *query = query_new(console, browser);
    string_list words = { 0 };

    words_for_row(&query->arena, browser->view->detail, row, &words);
    query_prepare(console, query, &words);
    query->call.preview = true;
    browser->detailing = row;
    job_start(console, (struct job){ query_run, show_detail, query });
}

static void stop_growing(struct browser *browser)
{
    browser->report->more = NULL;
    browser->words.count = 0;
}

static void work_on_draft(void *context)
{
    struct report *draft = &((struct browser *)context)->draft;

    if (!draft->more(draft, 0))
        draft->more = NULL;
}

static void show_draft(struct console *console, void *context)
{
    struct browser *browser = context;

    (void)console;
    *browser->report = browser->draft;
    if (!browser->report->more)
        stop_growing(browser);
}

static int grow_report(struct console *console, struct browser *browser)
{
    struct report *report = browser->report;

    if (report->progress) {
        browser->draft = *report;
        job_start(console, (struct job){ work_on_draft, show_draft, browser });
        return 0;
    }
    if (!report->more(report, 0) || report->page.lines.count > MOST_TAILED_LINES)
        stop_growing(browser);
    if (report->page.lines.count > MOST_TAILED_LINES)
        page_line(&report->page, ROLE_MUTED, "(no longer following)");
    return TAIL_MS;
}

/* Starts one job at most. */
static int refresh(struct console *console, struct panel *panel)
{
    struct browser *browser = as_browser(panel);
    const struct row *row = grid_current(&browser->grid);
    bool renewable = browser->words.count > 0 || !browser->report_query;
    int wait_ms = IDLE_MS;

    if (browser->report && browser->report->more)
        return grow_report(console, browser);
    if (renewable && throttle_due(&browser->throttle, console, &wait_ms)) {
        start_report(console, browser);
        return 0;
    }
    if (!browser->view || !browser->view->detail || row == browser->detailed)
        return wait_ms;
    if (row) {
        start_detail(console, browser, row);
        return 0;
    }
    browser->detailed = NULL;
    show_text(browser);
    return wait_ms;
}

static bool shows_own_changes(const struct console *console, const struct browser *browser)
{
    return browser->report_query &&
           (!browser->view || browser->throttle.edit_count == console->edit_count);
}

void browser_await_report(struct console *console, struct browser *browser)
{
    if (!shows_own_changes(console, browser))
        console_source(console);
    if (shows_own_changes(console, browser))
        return;
    refresh(console, &browser->panel);
    console_source(console);
}

void browser_await_detail(struct console *console, struct browser *browser)
{
    const struct row *row;

    console_source(console);
    row = grid_current(&browser->grid);
    if (!browser->view || !browser->view->detail || !row || row == browser->detailed)
        return;
    start_detail(console, browser, row);
    console_source(console);
}

static void release(struct panel *panel)
{
    struct browser *browser = as_browser(panel);

    grid_release(&browser->grid);
    pager_show(&browser->pager, NULL);
    pattern_free(browser->pattern);
    buf_release(&browser->search.text);
    query_discard(browser->console, browser->detail_query);
    query_discard(browser->console, browser->report_query);
}

static struct browser *push_browser(struct console *console, const char *title)
{
    static const struct panel_type type = { browser_draw,      &table_keys, browser_key,
                                            browser_hints,     refresh,     release,
                                            .concurrent = true };
    struct browser *browser = panel_push(console, &type, sizeof(*browser));

    browser->console = console;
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

void push_object(struct console *console, struct target target)
{
    struct browser *browser = push_browser(console, "");

    browser->object = target_copy(&browser->panel.arena, target);
    browser->title = target_text(&browser->panel.arena, target);
}

void push_page(struct console *console, const char *title,
               void (*fill)(struct page *page, const void *context), const void *context)
{
    struct browser *browser = push_browser(console, title);

    browser->report_query = query_new(console, browser);
    browser->report = browser->report_query->report;
    fill(&browser->report->page, context);
    pager_show(&browser->pager, &browser->report->page);
}
