/* The only way to write: dry-run every step, journal and write each, and reverse on failure. */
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
