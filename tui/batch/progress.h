/* A line on standard error that counts long work, if that is a terminal. */
#pragma once

#include "core/change/commit/commit.h"

/* Zero it first. */
struct progress {
    int64_t due;
    const char *said; /* of the latest wait */
    int64_t next_line;
    bool shown;
};

/* The hook of a source. It takes a struct progress, and never cancels. */
bool progress_of_reading(void *progress, size_t objects);
/* Call it before each commit_advance. */
void progress_of_commit(struct progress *progress, const struct commit *commit);
/* Call it before anything else is printed. */
void progress_erase(struct progress *progress);
