/* A serving runtime's share of the dry run. */
#pragma once

#include "core/change/plan.h"

/*
 * A server does not look inside a Template. So, as the dashboard does, this has it try to create
 * the ServingRuntime that the step puts there. True for any other step.
 */
bool rehearse_inner_runtime(struct plan *plan, const struct step *step, struct error *err);
