/* The record of every commit: a folder with one file for each entry, and a lock. */
#pragma once

#include "core/base/map.h"
#include "core/change/journal/entry.h"

/* Reads summaries from the newest entry back, so that a caller can stop early. */
struct journal_reader {
    struct arena *arena; /* owns the summaries */
    string_list ids;
    size_t unread;
    MAP(const char *) undone_by;
};

bool journal_open(struct arena *arena, struct journal_reader *reader, struct error *err);
/* NULL after the oldest. A running entry without a process is incomplete. */
const struct entry *journal_next(struct journal_reader *reader);
/* The summary of one entry; NULL, with ERROR_NOT_FOUND, if there is none. */
const struct entry *journal_find(struct arena *arena, const char *id, struct error *err);
/* The entry of a summary with its steps. It borrows from the summary, and `arena` owns the rest. */
const struct entry *journal_read_steps(struct arena *arena, const struct entry *summary);

/* Zeroed, it holds nothing. */
struct journal_writer {
    bool locked;
    int lock;
    const char *path;
    size_t length;      /* of the whole lines in the file */
    struct step *saved; /* the steps as the file has them */
};

/*
 * Fails with ERROR_CONFLICT while another commit holds the lock. `writer` must last as long as
 * `arena`, whose release unlocks it at the latest.
 */
bool journal_lock(struct arena *arena, struct journal_writer *writer, struct error *err);
void journal_unlock(struct journal_writer *writer);
/* These need the lock, and return once the disk has it. Gives `entry` the next id, and its file. */
bool journal_create(struct arena *arena, struct journal_writer *writer, struct entry *entry,
                    struct error *err);
/* Adds what has changed in the entry since. After a failure, the next call tries that again. */
bool journal_append(struct journal_writer *writer, const struct entry *entry, struct error *err);
