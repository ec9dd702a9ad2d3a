#include "tui/batch/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { LINE_COLUMNS = 60 };

bool progress_of_reading(void *context, size_t objects)
{
    struct progress *progress = context;

    if ((progress->shown = isatty(STDERR_FILENO)))
        fprintf(stderr, "\rgpuadm: reading the cluster, %7zu objects so far", objects);
    return true;
}

void progress_of_commit(struct progress *progress, const struct commit *commit)
{
    if (commit->phase != COMMIT_WRITING || commit_needs_terminal(commit)) {
        progress_erase(progress);
        return;
    }
    if (clock_ticks() < progress->due || !isatty(STDERR_FILENO))
        return;
    /* A quick commit shows nothing. */
    if (progress->due && commit->done < commit->plan->steps.count) {
        fprintf(stderr, "\rgpuadm: writing %zu of %zu", commit->done + 1,
                commit->plan->steps.count);
        progress->shown = true;
    }
    progress->due = clock_ticks() + PROGRESS_MS;
}

void progress_erase(struct progress *progress)
{
    if (progress->shown)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    progress->shown = false;
}
