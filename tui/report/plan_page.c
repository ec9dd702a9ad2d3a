#include "tui/report/plan_page.h"
#include "core/change/impact/impact.h"

void page_steps(struct page *page, const step_list *steps)
{
    vec_each(step, steps) {
        page_gap(page);
        page_line(page,
                  step->type->creates   ? ROLE_ADDED
                  : step->type->deletes ? ROLE_REMOVED
                                        : ROLE_WARNING,
                  "%s ", step->type->action);
        page_put(page, ROLE_HEADING, "%s", target_text(page->arena, step->target));
        if (step->status != STEP_PLANNED)
            page_put(page, step->status == STEP_DONE ? ROLE_MUTED : ROLE_ERROR, " (%s)",
                     step_status_name(step->status));
        page_diff(page, step_diff(page->arena, step));
        if (step->rehearsed) {
            string_list fields = changed_fields(page->arena, step->after, step->rehearsed);

            page_line(page, ROLE_WARNING, "  The server or a webhook sets %s",
                      strings_phrase(page->arena, &fields, 6));
        }
    }
}

void page_not_modelled(struct page *page, const string_list *not_modelled)
{
    vec_each(what, not_modelled)
        page_line(page, ROLE_WARNING, "? Not modelled: %s", *what);
}

void page_impact(struct page *page, const struct plan *plan)
{
    page_heading(page, "Impact");
    if (plan_is_all_clear(plan))
        page_line(page, ROLE_GOOD, "✓ Nothing that runs or could start is affected");
    page_findings(page, &plan->findings);
    page_not_modelled(page, &plan->not_modelled);
}
