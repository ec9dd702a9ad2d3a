/* The record of every commit: one file for each, replaced whole, so that none is ever torn. */
#pragma once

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
    moment time;
    enum entry_state state;
    const char *source, *user, *command;
    const char *undoes, *failure; /* "" if none */
    string_list irreversible;     /* what an undo cannot bring back */
    step_list steps;
    /* Worked out on reading: */
    const char *undone_by; /* "" if it stands */
    bool killed;
};

typedef VEC(struct entry) entry_list;

const char *entry_state_name(enum entry_state state);

/* All entries, oldest first, owned by `arena`. A running entry without a process is incomplete. */
bool journal_read(struct arena *arena, entry_list *entries, struct error *err);
/* Whether the newest entry's process was killed in the middle. Reads that one entry alone. */
bool journal_unfinished(struct arena *arena, struct entry *entry);

/* Waits for other commits, and gives `entry` the next id. Returns the lock to close, or -1. */
int journal_begin(struct arena *arena, struct entry *entry, struct error *err);
/* Writes the entry's present state to disk. The caller holds the lock. */
bool journal_save(const struct entry *entry, struct error *err);
