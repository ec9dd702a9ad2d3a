/* A plan in words, as both batch mode and the review screen show it. */
#pragma once

#include "core/change/plan.h"
#include "tui/report/page.h"

/* Each step with its diff, and its status once it has one. */
void page_steps(struct page *page, const step_list *steps);
/* The ways between which it was chosen, if there are any. */
void page_options(struct page *page, const struct plan *plan);
/* The findings, and what was not modelled. */
void page_impact(struct page *page, const struct plan *plan);
