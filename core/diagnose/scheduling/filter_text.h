/* The simulator's verdicts in our own words, which name the taint or the shortfall. */
#pragma once

#include "core/sim/scheduler/sim.h"

/* Follows a node's name: "has taint a:NoSchedule, which is not tolerated". */
const char *verdict_why(struct arena *arena, const struct node *node,
                        const struct verdict *verdict);
