/* Work that may hang or prompt, done where it can do neither to the user. */
#pragma once

#include "core/base/buf.h"

#include <stdint.h>

/*
 * Runs `work` in a copy of this process that has no terminal, input or output, and returns the text
 * that it returned, owned by `arena`. If that takes over `limit_ms`, the copy is killed with
 * whatever it started, and the result is NULL.
 */
const char *detached_text(struct arena *arena, const char *(*work)(void *context), void *context,
                          int64_t limit_ms);
