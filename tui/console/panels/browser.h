/* The panel that shows a report: its tables, with the detail pane or the report's page. */
#pragma once

#include "tui/commands/open.h"
#include "tui/console/console.h"
#include "tui/console/query.h"
#include "tui/console/widgets/grid.h"
#include "tui/console/widgets/pager.h"

enum { MOST_TABLES = 4 };

struct browser {
    struct panel panel;
    const struct view_type *view; /* NULL for a report that no view shows */
    const char *title;
    struct console *console;
    string_list words;    /* the command that makes the report; empty for a fixed page */
    const char *selector; /* of labels, from the filter; or NULL */
    struct target object; /* if it has a kind, the page is its YAML */

    struct query *report_query, *detail_query; /* that ended last; NULL before the first */
    struct report *report;                     /* NULL while loading, or after `problem` */
    struct report draft;                       /* the copy that a job's `more` works on */
    struct error problem;
    struct report *detail;
    const struct row *detailed, *detailing; /* the rows of `detail`, and of the one under way */
    struct throttle throttle;
    unsigned commit_count; /* the console's, when the report came */

    struct grid grids[MOST_TABLES];
    size_t grid_count;
    struct grid *grid; /* the one of them that has the cursor */
    bool zoomed;       /* only that one shows */

    struct pager pager;
    struct arena row_arena;
    struct page row_page;    /* what a row says of itself, where no command fills the pane */
    const struct row *paged; /* that row */
    struct line_edit search;
    struct pattern *pattern;
    bool searching;
};

static inline struct browser *as_browser(struct panel *panel)
{
    return (struct browser *)panel;
}

/* NULL if the panel is of another type. */
struct browser *browser_of(struct panel *panel);

/* The parts of its panel_type. */
void browser_draw(struct console *console, struct panel *panel, struct rect area);
void browser_hints(const struct console *console, const struct panel *panel, struct hints *hints);
bool browser_key(struct console *console, struct panel *panel, const struct key *key);
/* For the mouse. The first two take rows to go by, and the others what browser_draw_grid gives. */
key_handler browser_move, browser_scroll, browser_click_row, browser_click_title,
    browser_click_cell;
/* What Enter, `d`, `y` and `f` do with the row. */
key_handler browser_open, browser_describe, browser_show_yaml, browser_fix;

/*
 * For keys that were typed ahead: these wait for the first report or the first after a commit, and
 * for the row's detail.
 */
void browser_await_report(struct console *console, struct browser *browser);
void browser_await_detail(struct console *console, struct browser *browser);

bool browser_has_table(const struct browser *browser);
/* Whether the view's `detail` command fills the pane for the cursor's row. */
bool browser_has_detail(const struct browser *browser);
/* Filters by a pattern, by one after "!", or by labels after "-l ". */
void browser_set_filter(struct console *console, struct browser *browser, const char *text);
/* Gives the pager what goes with the cursor's row. */
void browser_fill_pane(struct browser *browser);
/* Those for the cursor's row, or else for the report. */
fix_list browser_fixes(struct arena *arena, const struct browser *browser);
/* What Enter runs for a row of the table that has the cursor; NULL if that is the detail. */
const char *browser_open_line(struct arena *arena, const struct browser *browser,
                              const struct row *row);
/* As commands call it, less its kind and namespace. */
const char *row_name(const struct row *row);

void browser_draw_grid(struct hotspots *spots, struct browser *browser, struct grid *grid,
                       struct rect area, enum grid_titles titles);
/* Returns what is left of the area for the pane. */
struct rect browser_draw_sections(struct console *console, struct browser *browser,
                                  struct arena *scratch, struct rect area);
void browser_draw_notice(const struct console *console, const struct browser *browser,
                         struct rect area);
bool needs_a_row(const struct view_type *view, const struct binding *binding);
/* Lists the view's keys that need no row. */
void offer_actions(const struct console *console, const struct view_type *view, struct page *page);
/* Appends `line`, then as many of the row's operands as that command takes. */
void words_for_row(struct arena *arena, const char *line, const struct row *row,
                   string_list *words);
