/* The simulator's results in our own words, which name the taint or the shortfall. */
#pragma once

#include "core/sim/scheduler/sim.h"

/* Follows a node's name: "has taint a:NoSchedule, which is not tolerated". */
const char *filter_text(struct arena *arena, const struct node *node,
                        const struct filter_result *result);
