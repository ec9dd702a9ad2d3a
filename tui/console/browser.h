/* The panel that shows a report: its table, with the detail pane or the report's page below. */
#pragma once

#include "tui/console/console.h"
#include "tui/console/grid.h"
#include "tui/console/pager.h"

struct browser {
    struct panel panel;
    const struct view_type *view; /* NULL for a report that was opened by itself */
    const char *title;
    string_list words; /* the command that makes the report; empty for a fixed page */

    struct arena report_arena, detail_arena;
    struct report *report; /* NULL while loading, or after `problem` */
    struct error problem;
    struct report *detail;
    const struct row *detailed; /* the row that `detail` is about */
    struct pace pace, detail_pace;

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

bool browser_has_table(const struct browser *browser);
/* Lists the view's keys that need no row. */
void offer_actions(const struct console *console, const struct view_type *view, struct page *page);
/* The command that mends the current row or the report, or NULL. */
const char *browser_fix(const struct browser *browser);
/* Appends `line`, then as many of the row's operands as that command takes. */
void words_for_row(struct arena *arena, const char *line, const struct row *row,
                   string_list *words);
