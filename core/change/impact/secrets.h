/* Keeping the secrets in configuration files out of diffs. */
#pragma once

#include "core/base/arena.h"

/*
 * `text` with stars for the value of each KEY=value or key: value whose key names a secret,
 * wherever on its line that stands, and for the further lines that the value takes.
 */
const char *secrets_masked(struct arena *arena, const char *text);
