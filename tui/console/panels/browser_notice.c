/* What a browser shows in place of a report. */
#include "tui/console/panels/browser.h"

#include "tui/console/incomplete.h"
#include "tui/console/panels/panels.h"

bool needs_a_row(const struct view_type *view, const struct binding *binding)
{
    unsigned flags = view->actions[binding->argument].flags;

    return (flags & (ACTION_ROW | ACTION_MARKED)) && !(flags & ACTION_CREATES);
}

void offer_actions(const struct console *console, const struct view_type *view, struct page *page)
{
    page_gap(page);
    vec_each(binding, &keymap_group(&console->keymap, view->name)->bindings)
        if (!needs_a_row(view, binding))
            describe_binding(page, binding);
}

static void explain_problem(const struct console *console, const struct browser *browser,
                            struct page *page)
{
    const struct error *problem = &browser->problem;
    const struct view_type *view = browser->view;
    bool needs_input = problem->code == ERROR_USAGE || problem->code == ERROR_INVALID ||
                       problem->code == ERROR_NOT_FOUND;

    if (view && view->subject && needs_input) {
        page_line(page, ROLE_TEXT, "%s.", view->summary);
        page_text(page, ROLE_MUTED,
                  is_about_subject(view, problem) ? "No folder is open yet." : problem->message);
        offer_actions(console, view, page);
    } else if (view && view->needs && problem->code == ERROR_NOT_INSTALLED) {
        page_line(page, ROLE_TEXT, "This view needs %s.", view->needs);
        page_text(page, ROLE_MUTED, problem->message);
        page_gap(page);
        page_text(page, ROLE_TEXT, "Troubleshoot, Nodes and Simulate work on any cluster.");
    } else {
        page_text(page, ROLE_ERROR, problem->message);
    }
    if (problem->code == ERROR_FORBIDDEN && !console->namespace) {
        page_gap(page);
        page_text(page, ROLE_TEXT,
                  "If you have access to only one project, name it with :ns NAME.");
    }
}

void browser_draw_notice(const struct console *console, const struct browser *browser,
                         struct rect area)
{
    struct arena scratch = { 0 };
    struct page page = { &scratch };

    if (browser->report)
        page_text(&page, ROLE_MUTED, browser->report->progress);
    else if (browser->problem.code)
        explain_problem(console, browser, &page);
    else
        page_text(&page, ROLE_MUTED,
                  console->jobs.status.freshness == FRESHNESS_STALE ? "Nothing could be read."
                                                                    : "Loading…");
    draw_page(rect_inset(area, 1, 1), &page);
    arena_release(&scratch);
}
