/* Reversing an entry of the journal, by a new plan. */
#pragma once

#include "core/change/journal/journal.h"

/*
 * The entry with this id or, for NULL, the latest change to `source` that is not undone, so that
 * repeated undos walk back. Owned by `arena`; NULL if there is none or it cannot be undone.
 */
const struct entry *undo_choose(struct arena *arena, const struct source *source, const char *id,
                                struct error *err);
/* Adds the steps that reverse only the fields that the entry changed. */
bool plan_undo(struct plan *plan, const struct entry *entry, struct error *err);
