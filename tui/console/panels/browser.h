/* The panel that shows a report: its table, with the detail pane or the report's page below. */
#pragma once

#include "tui/console/console.h"
#include "tui/console/query.h"
#include "tui/console/widgets/grid.h"
#include "tui/console/widgets/pager.h"

struct browser {
    struct panel panel;
    const struct view_type *view; /* NULL for a report that was opened by itself */
    const char *title;
    struct console *console;
    string_list words;    /* the command that makes the report; empty for a fixed page */
    struct target object; /* if it has a kind, the page is its YAML */

    struct query *report_query, *detail_query; /* that ended last; NULL before the first */
    struct report *report;                     /* NULL while loading, or after `problem` */
    struct report draft;                       /* the copy that a job's `more` works on */
    struct error problem;
    struct report *detail;
    const struct row *detailed, *detailing; /* the rows of `detail`, and of the one under way */
    struct throttle throttle;

    struct grid grid;
    struct pager pager;
    struct line_edit search;
    struct pattern *pattern;
    bool searching;
};

static inline struct browser *as_browser(struct panel *panel)
{
    return (struct browser *)panel;
}

/* The parts of its panel_type. */
void browser_draw(struct console *console, struct panel *panel, struct rect area);
void browser_hints(const struct console *console, const struct panel *panel, struct hints *hints);
bool browser_key(struct console *console, struct panel *panel, const struct key *key);
/* For the mouse. These take rows to go by, the index of a row, and that of a column. */
key_handler browser_move, browser_scroll, browser_click_row, browser_click_title;

/*
 * For keys that were typed ahead: these wait for the first report or the first after a commit, and
 * for the row's detail.
 */
void browser_await_report(struct console *console, struct browser *browser);
void browser_await_detail(struct console *console, struct browser *browser);

bool browser_has_table(const struct browser *browser);
void browser_draw_notice(const struct console *console, const struct browser *browser,
                         struct rect area);
bool needs_a_row(const struct view_type *view, const struct binding *binding);
/* Lists the view's keys that need no row. */
void offer_actions(const struct console *console, const struct view_type *view, struct page *page);
/* The command that fixes the current row or the report, or NULL. */
const char *browser_fix(const struct browser *browser);
/* Appends `line`, then as many of the row's operands as that command takes. */
void words_for_row(struct arena *arena, const char *line, const struct row *row,
                   string_list *words);
