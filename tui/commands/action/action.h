/* The commands that act on workloads. */
#pragma once

#include "tui/cli/command.h"

/* The controlling_workload of what the operand names, in the plan's `after`. NULL on failure. */
const struct object *find_controlling(const struct call *call, struct plan *plan,
                                      const char *operand, struct error *err);

bool evict_pods(const struct call *call, struct plan *plan, struct error *err);
