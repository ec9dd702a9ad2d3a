/* The commands that act on workloads. */
#pragma once

#include "tui/cli/command.h"

bool evict_pods(const struct call *call, struct plan *plan, struct error *err);
