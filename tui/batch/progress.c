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

bool progress_of_commit(void *context, const struct step *step, size_t done, size_t total)
{
    struct progress *progress = context;

    /* A command writes to the terminal itself. */
    if (!step || step->run) {
        progress_erase(progress);
    } else if (clock_ticks() >= progress->due && isatty(STDERR_FILENO)) {
        if ((progress->shown = done > 0))
            fprintf(stderr, "\rgpuadm: writing %zu of %zu", done + 1, total);
        progress->due = clock_ticks() + PROGRESS_MS;
    }
    return true;
}

void progress_erase(struct progress *progress)
{
    if (progress->shown)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    progress->shown = false;
}
