/* A plan for room in words. */
#pragma once

#include "core/whatif/unblock/room.h"

/* Such as "uncordon a" and "move lab/p from a to b", in the order in which they are done. */
string_list room_plan_phrases(struct arena *arena, const struct room_plan *plan);
