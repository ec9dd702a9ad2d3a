/* The only way to write: dry-run every step, then journal and write each, and reverse on failure.
 */
#pragma once

#include "core/change/plan.h"

struct commit_hook {
    /* Called before each write, and with a NULL step after the last. False cancels the commit. */
    bool (*proceed)(void *context, const struct step *step, size_t done, size_t total);
    void *context;
};

/* Orders the steps, deletes last, and has the server try each without writing. */
bool plan_rehearse(struct plan *plan, struct error *err);

/*
 * Commits a plan that plan_assess has passed, and sets each step's status. `*id` is the journal
 * entry, or NULL if none was made. Unless it fails with ERROR_INCOMPLETE, a failure leaves nothing.
 */
bool plan_commit(struct plan *plan, const struct commit_hook *hook, const char **id,
                 struct error *err);

/*
 * `current`, changed as from `before` to `after`. NULL, with ERROR_CONFLICT and the fields, if
 * someone else has changed one of the same fields.
 */
json_t *change_rebased(struct arena *arena, const json_t *before, const json_t *after,
                       const json_t *current, struct error *err);
/* Whether `current` still holds what `expected` held, whatever else was added. Fails likewise. */
bool change_still_holds(struct arena *arena, const json_t *expected, const json_t *current,
                        struct error *err);
