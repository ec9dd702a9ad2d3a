/* A unified diff of two texts. */
#pragma once

#include "core/base/arena.h"

/* Lines start with ' ', '-' or '+', and each hunk with "@@". Equal texts give "". */
const char *diff_lines(struct arena *arena, const char *before, const char *after);
