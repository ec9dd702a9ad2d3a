/* Carrying a change over to an object that others have changed meanwhile. */
#pragma once

#include "core/model/object.h"

/*
 * `current`, changed as from `before` to `after`. NULL, with ERROR_CONFLICT and the fields, if
 * someone else has changed one of the same fields.
 */
json_t *change_rebased(struct arena *arena, const json_t *before, const json_t *after,
                       const json_t *current, struct error *err);
/* Whether `current` still holds what `expected` held, whatever else was added. Fails likewise. */
bool change_still_holds(struct arena *arena, const json_t *expected, const json_t *current,
                        struct error *err);
