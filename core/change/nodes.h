/* Cordons and drains, as steps of a plan. */
#pragma once

#include "core/change/plan.h"

/* A `reason` that is not NULL is kept on the node, with the user and the time. */
bool plan_cordon(struct plan *plan, struct target node, const char *reason, struct error *err);
bool plan_uncordon(struct plan *plan, struct target node, struct error *err);
/* Cordons all the nodes, evicts their pods, and waits for the replacements. The pods must be known.
 */
bool plan_drain(struct plan *plan, const string_list *names, struct error *err);
