/* The nodes whose GPUs a plan shares in another way, as they will be. */
#pragma once

#include "core/change/plan.h"
#include "tui/report/page.h"

/* What the first of them offers, and a drawing of its cards. Nothing if the plan has no such node.
 */
void page_cards(struct page *page, const struct plan *plan);
/* The same for all of them, under a heading and with the labels that change. */
void page_planned_nodes(struct page *page, const struct plan *plan);
/* [{name, resources, labels}]; a new reference. */
json_t *planned_nodes_json(const struct plan *plan);
