/*
 * A serving runtime's share of the dry run. A server does not look inside a Template. So, as the
 * dashboard does, this has it try to create the ServingRuntime that a step puts there.
 */
#pragma once

#include "core/change/plan.h"

/* NULL for any other step. */
struct source_request *runtime_trial_start(struct plan *plan, const struct step *step);
/* Reads the answer. If the server could not check the runtime, the source gets a warning. */
bool runtime_trial_passed(const struct source_request *trial, struct error *err);
