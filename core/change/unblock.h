/* The plan that starts a stuck workload. */
#pragma once

#include "core/change/plan.h"

/*
 * Fills the plan's options, and adds the steps of the one with this number, from 1. Where nothing
 * helps it adds no steps, and findings that say why. `workload` is a controlling_workload.
 */
bool plan_unblock(struct plan *plan, const struct object *workload, size_t number,
                  struct error *err);
