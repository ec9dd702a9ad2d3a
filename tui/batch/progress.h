/* A line on standard error that counts long work, if that is a terminal. */
#pragma once

#include "core/change/commit.h"

/* Zero it first. */
struct progress {
    int64_t due;
    bool shown;
};

/* The hook of a source, and of a commit. Each takes a struct progress, and never cancels. */
bool progress_of_reading(void *progress, size_t objects);
bool progress_of_commit(void *progress, const struct step *step, size_t done, size_t total);
/* Call it before anything else is printed. */
void progress_erase(struct progress *progress);
