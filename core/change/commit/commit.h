/*
 * The only way to write: lock the journal, dry-run every step, check the impact once more, journal
 * and perform each step, and reverse them on failure. Once it has evicted or waited, it reverses
 * only what a later step would have put back. It never blocks, so a loop can drive it; that loop
 * must also call source_advance.
 */
#pragma once

#include "core/change/journal/journal.h"

enum commit_phase {
    COMMIT_LOCKING,
    COMMIT_DRY_RUN,
    COMMIT_WRITING,
    COMMIT_REVERSING,
    COMMIT_RECORDING, /* telling the cluster who changed it: see record.h */
    /* It ends in one of these. */
    COMMIT_DONE,
    COMMIT_BLOCKED, /* the plan has come to have errors; nothing of it remains */
    COMMIT_FAILED,  /* `error` says why; unless that is ERROR_INCOMPLETE, nothing remains */
};

struct commit {
    struct plan *plan;
    enum commit_phase phase;
    size_t done;    /* the steps that this phase has finished */
    const char *id; /* of the journal entry; NULL until there is one */
    struct error error;
    bool stopping;
    bool waited_for_lock;

    bool dry_run;
    bool unreachable;              /* a request has got no reply */
    bool acted;                    /* before it failed, it had evicted or waited */
    bool blocked;                  /* by new errors, after some steps were written */
    size_t written, rehearsed_for; /* steps; and how many were at the latest dry runs */
    struct journal_writer journal;
    enum commit_phase ending; /* while it is recording */
    struct source_request *record;
    int64_t record_due;
    struct entry entry;
    struct step_task task; /* without a step between two tasks */
    struct step reverse;
};

/*
 * Starts on a plan that plan_assess has passed, and lives in its arena. A dry run ends after the
 * steps' dry runs, with the impact of what they returned; a commit soon after does not repeat them.
 * The commit orders the steps and sets their statuses, and may call plan_reassess.
 */
struct commit *commit_start(struct plan *plan, bool dry_run) __attribute__((returns_nonnull));
/* Does the next piece of work. Returns how long to wait on the source's poller before the next. */
int commit_advance(struct commit *commit);

static inline bool commit_has_ended(const struct commit *commit)
{
    return commit->phase >= COMMIT_DONE;
}

static inline bool commit_remains_in_part(const struct commit *commit)
{
    return commit->phase == COMMIT_FAILED && commit->error.code == ERROR_INCOMPLETE;
}

/* Whether the next commit_advance runs a program that writes to the terminal. */
bool commit_needs_terminal(const struct commit *commit);
/* Lets a write that is under way finish, and then reverses what was written. */
void commit_stop(struct commit *commit);
/* The same, without waiting for the answer to that write. Its outcome is then unknown. */
void commit_abandon_step(struct commit *commit);
