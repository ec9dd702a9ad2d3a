#include "tui/report/plan_page.h"
#include "core/change/impact/impact.h"

#include <ctype.h>

void page_steps(struct page *page, const step_list *steps)
{
    vec_each(step, steps) {
        if (!step->type->is_action || step == steps->items || !step[-1].type->is_action)
            page_gap(page);
        page_line(page,
                  step->type == &step_wait ? ROLE_MUTED
                  : step->type->creates    ? ROLE_ADDED
                  : step->type->deletes    ? ROLE_REMOVED
                                           : ROLE_WARNING,
                  "%s ", step->type->action);
        page_put(page, ROLE_HEADING, "%s", target_text(page->arena, step->target));
        if (!step->type->is_action)
            page->lines.items[page->lines.count - 1].form = LINE_HEADING;
        if (step->type->is_action)
            page_put(
                page, ROLE_TEXT, " %s",
                step->type->describe(page->arena, step->after ? step->after : step->before, NULL));
        if (step->status != STEP_PLANNED)
            page_put(page, step->status == STEP_DONE ? ROLE_MUTED : ROLE_ERROR, " (%s)",
                     step_status_name(step->status));
        if (!step->type->is_action)
            page_diff(page, step_diff(page->arena, step));
        if (step->rehearsed) {
            string_list fields = changed_fields(page->arena, step->after, step->rehearsed);

            page_line(page, ROLE_WARNING, "  The server or a webhook sets %s",
                      strings_phrase(page->arena, &fields, 6));
        }
    }
}

static void page_not_modelled(struct page *page, const string_list *not_modelled)
{
    vec_each(what, not_modelled)
        page_line(page, ROLE_WARNING, "? Not modelled: %s", *what);
}

void page_options(struct page *page, const struct plan *plan)
{
    if (plan->options.count > 0)
        page_heading(page, "Options");
    vec_each(option, &plan->options) {
        page_line(page, option->chosen ? ROLE_ACCENT : ROLE_MUTED, "%s %zu. ",
                  option->chosen ? "▸" : " ", (size_t)(option - plan->options.items) + 1);
        page_hang(page);
        page_put(page, option->chosen ? ROLE_HEADING : ROLE_TEXT, "%c%s",
                 toupper((unsigned char)*option->summary), option->summary + 1);
        if (option->evicts + option->stops == 0)
            page_put(page, ROLE_MUTED, " [disturbs nothing]");
        else
            page_put(page, ROLE_MUTED, " [evicts %zu pod%s, stops %zu]", option->evicts,
                     plural(option->evicts), option->stops);
    }
}

void page_impact(struct page *page, const struct plan *plan)
{
    page_heading(page, "Impact");
    if (plan_is_all_clear(plan))
        page_line(page, ROLE_GOOD, "✓ Nothing that runs or could start is affected");
    page_findings(page, &plan->findings);
    page_not_modelled(page, &plan->not_modelled);
}
