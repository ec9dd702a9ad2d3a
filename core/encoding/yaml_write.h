/* JSON values as YAML text. */
#pragma once

#include "core/base/arena.h"

/*
 * `value` as one YAML document, which YAML 1.1 and 1.2 readers both read back unchanged. Keys are
 * sorted, as kubectl sorts them, so that equal objects give equal text. NULL gives "".
 */
const char *yaml_text(struct arena *arena, const json_t *value);
