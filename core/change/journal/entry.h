/*
 * One entry of the journal, and its file. Format 2 is a JSON object on each line: a header, each
 * step of the plan, and then a line for each change of a step's status and one for the end.
 * Format 1, which is only read, is one object.
 */
#pragma once

#include "core/base/buf.h"
#include "core/change/plan.h"

enum entry_state {
    ENTRY_RUNNING, /* being committed, or its process was killed */
    ENTRY_DONE,
    ENTRY_FAILED,     /* nothing of it remains */
    ENTRY_INCOMPLETE, /* some of it remains, or may */
    ENTRY_DAMAGED,    /* its file cannot be read; `failure` says why */
};

struct entry {
    const char *id; /* a decimal number */
    timestamp_ms time;
    enum entry_state state;
    const char *source, *user, *command;
    const char *reason, *undoes, *failure; /* "" if none */
    string_list irreversible;              /* what an undo cannot bring back */
    step_list steps;                       /* empty in a summary */

    /* Worked out on reading: */
    const char *undone_by; /* "" if it has not been undone */
    bool killed;
    bool local, ran_command; /* as steps_are_local and steps_run_command say */
};

enum entry_detail { ENTRY_SUMMARY, ENTRY_WITH_STEPS };

const char *entry_state_name(enum entry_state state);
/* All but its id, owned by `arena`. A file that cannot be read makes an ENTRY_DAMAGED. */
struct entry entry_read(struct arena *arena, const char *path, enum entry_detail detail);

/* These append lines of format 2. The first lines: */
void entry_encode_plan(struct buf *out, const struct entry *entry);
/* What differs from the steps as they were `saved`, and the entry's state unless it is running. */
void entry_encode_progress(struct buf *out, const struct entry *entry, const struct step *saved);
