/* The difference between two documents, field by field. A list counts as one field. */
#pragma once

#include "core/encoding/doc.h"

/* The JSON merge patch (RFC 7386) that turns `before` into `after`; `arena` owns it. */
json_t *patch_between(struct arena *arena, const json_t *before, const json_t *after);
/* Applies a merge patch in place. */
void patch_apply(json_t *doc, const json_t *patch);

/*
 * Repeats the change from `before` to `after` on a copy of `current`. A changed field that
 * `current` holds in a third state is left as it is, and its path added to `conflicts`.
 */
json_t *patch_rebase(struct arena *arena, const json_t *before, const json_t *after,
                     const json_t *current, string_list *conflicts);
