/* `simulate packing`, and the line about the scheduler's configuration in other answers. */
#pragma once

#include "core/sim/scheduler/sim.h"
#include "tui/cli/command.h"

bool simulate_packing(const struct call *call, struct report *report, struct error *err);
/* Says how nodes were scored for pods of that scheduler, unless that is the default way. */
void describe_scoring(struct report *report, const struct sim *sim, const char *scheduler);
