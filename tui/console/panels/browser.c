#include "tui/console/panels/browser.h"

#include "core/base/words.h"
#include "core/encoding/yaml_write.h"
#include "tui/console/panels/panels.h"

enum { TAIL_MS = 200, MOST_TAILED_LINES = 50000 };

bool browser_has_table(const struct browser *browser)
{
    return browser->grid->table != NULL;
}

bool browser_has_detail(const struct browser *browser)
{
    return browser->view && browser->view->detail && browser->grid == browser->grids &&
           browser->report && !browser->report->page_is_pane;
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
    report->sections.count = 0;
}

static void append_page(struct page *page, const struct page *more)
{
    if (more->lines.count > 0)
        page_gap(page);
    vec_each(line, &more->lines)
        vec_push(page->arena, &page->lines, *line);
}

static const struct page *page_of_row(struct browser *browser, const struct row *row)
{
    struct page *page = &browser->row_page;

    if (row == browser->paged)
        return page;
    pager_show(&browser->pager, NULL);
    arena_release(&browser->row_arena);
    *page = (struct page){ &browser->row_arena };
    browser->paged = row;
    if (row->about)
        page_line(page, ROLE_TEXT, "%s", row->about);
    else
        page_findings(page, row->findings);
    append_page(page, &browser->report->page);
    if (row == browser->detailed)
        append_page(page, &browser->detail->page);
    return page;
}

void browser_fill_pane(struct browser *browser)
{
    const struct row *row = grid_current(browser->grid);
    const struct page *page = browser->report ? &browser->report->page : NULL;

    if (row && browser_has_detail(browser))
        page = browser->detail ? &browser->detail->page : page;
    else if (row && page && !browser->report->page_is_pane && (row->about || row->findings))
        page = page_of_row(browser, row);
    if (page != browser->pager.page)
        pager_show(&browser->pager, page);
}

/* The row that the latest commit has added to the first table, or NULL. */
static const struct row *committed_row(const struct console *console, const struct browser *browser,
                                       const struct table *table)
{
    struct arena scratch = { 0 };
    const struct row *found = NULL;

    for (size_t i = 0; i < table->rows.count && !found; i++) {
        const struct row *row = &table->rows.items[i];

        if (row->target.kind && set_has(&console->committed, target_key(&scratch, row->target)) &&
            !grid_has_row_like(browser->grids, row))
            found = row;
    }
    arena_release(&scratch);
    return found;
}

static void show_tables(struct console *console, struct browser *browser,
                        const struct report *report)
{
    bool after_commit = report && browser->commit_count != console->commit_count;
    const struct row *added = after_commit ? committed_row(console, browser, &report->table) : NULL;

    browser->grid_count = report ? min_size(1 + report->sections.count, MOST_TABLES) : 1;
    for (size_t i = 0; i < MOST_TABLES; i++) {
        if (after_commit)
            json_object_clear(browser->grids[i].marks);
        grid_show(&browser->grids[i], !report || i >= browser->grid_count ? NULL
                                      : i == 0                            ? &report->table
                                               : report->sections.items[i - 1]);
    }
    if (browser->grid >= browser->grids + browser->grid_count)
        browser->grid = browser->grids;
    if (after_commit)
        browser->commit_count = console->commit_count;
    if (added && !grid_go_to(browser->grids, added)) {
        browser->grids->faults_only = false;
        browser_set_filter(console, browser, "");
        grid_go_to(browser->grids, added);
    }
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
    browser->detailed = browser->paged = NULL;
    if (report && report->table.columns && !report_has_rows(report) && !report->table.title &&
        !report->more)
        explain_emptiness(console, browser, report);
    show_tables(console, browser, report);
    browser_fill_pane(browser);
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
    string_list words = strings_copy(&query->arena, &browser->words);

    if (browser->selector)
        vec_push(&query->arena, &words,
                 arena_printf(&query->arena, "--selector=%s", browser->selector));
    if (!browser->object.kind)
        query_prepare(console, query, &words);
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
    browser->paged = NULL;
    browser_fill_pane(browser);
}

/* A row that describes itself is followed by a preview of what it opens. */
static bool lacks_detail(const struct browser *browser, const struct row *row)
{
    return row && row != browser->detailed && (browser_has_detail(browser) || row->about);
}

static void start_detail(struct console *console, struct browser *browser, const struct row *row)
{
    struct query *query = query_new(console, browser);
    string_list words = { 0 };

    if (browser_has_detail(browser))
        words_for_row(&query->arena, browser->view->detail, row, &words);
    else
        words_for_row(&query->arena, browser_open_line(&query->arena, browser, row), NULL, &words);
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
    const struct row *row = grid_current(browser->grid);
    bool renewable = browser->words.count > 0 || !browser->report_query;
    int wait_ms = IDLE_MS;

    if (browser->report && browser->report->more)
        return grow_report(console, browser);
    if (renewable && throttle_due(&browser->throttle, console, &wait_ms)) {
        start_report(console, browser);
        return 0;
    }
    if (!lacks_detail(browser, row))
        return wait_ms;
    start_detail(console, browser, row);
    return 0;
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
    row = grid_current(browser->grid);
    if (!lacks_detail(browser, row))
        return;
    start_detail(console, browser, row);
    console_source(console);
}

static void release(struct panel *panel)
{
    struct browser *browser = as_browser(panel);

    for (size_t i = 0; i < MOST_TABLES; i++)
        grid_release(&browser->grids[i]);
    pager_show(&browser->pager, NULL);
    arena_release(&browser->row_arena);
    pattern_free(browser->pattern);
    buf_release(&browser->search.text);
    query_discard(browser->console, browser->detail_query);
    query_discard(browser->console, browser->report_query);
}

static const struct panel_type browser_type = { browser_draw,      &table_keys, browser_key,
                                                browser_hints,     refresh,     release,
                                                .concurrent = true };

struct browser *browser_of(struct panel *panel)
{
    return panel->type == &browser_type ? as_browser(panel) : NULL;
}

static struct browser *push_browser(struct console *console, const char *title)
{
    struct browser *browser = panel_push(console, &browser_type, sizeof(*browser));

    browser->console = console;
    browser->title = arena_strdup(&browser->panel.arena, title);
    browser->commit_count = console->commit_count;
    browser->grid = browser->grids;
    return browser;
}

void push_view(struct console *console, const struct view_type *view, const string_list *words,
               const char *title)
{
    struct browser *browser = push_browser(console, title);

    browser->view = view;
    browser->words = strings_copy(&browser->panel.arena, words);
}

void reopen_view(struct console *console)
{
    struct panel *bottom = console->top;

    while (bottom->below)
        bottom = bottom->below;
    open_view_of(console, console->view, &as_browser(bottom)->words, as_browser(bottom)->title);
}

/* A list has its view's pane and keys wherever it is opened from. */
static const struct view_type *view_of_line(const char *line)
{
    const struct command *command = command_of_line(line);

    for (const struct view_type *const *view = view_types; *view; view++)
        if ((*view)->detail && !(*view)->subject && command_of_line((*view)->list) == command &&
            command_of_line((*view)->detail) != command)
            return *view;
    return NULL;
}

void push_report(struct console *console, const string_list *words)
{
    struct arena scratch = { 0 };
    const char *line = words_join(&scratch, words);
    const struct view_type *view = view_of_line(line);

    push_view(console, view, words, view && streq(line, view->list) ? view->title : line);
    arena_release(&scratch);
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
