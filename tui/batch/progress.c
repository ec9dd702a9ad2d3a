#include "tui/batch/progress.h"
#include "tui/batch/output.h"

#include <stdio.h>
#include <unistd.h>

enum { LINE_COLUMNS = 60, WAIT_LINE_MS = 2000 };

bool progress_of_reading(void *context, size_t objects)
{
    struct progress *progress = context;

    if ((progress->shown = isatty(STDERR_FILENO)))
        fprintf(stderr, "\rgpuadm: reading the cluster, %7zu objects so far", objects);
    return true;
}

/* In whole lines, and for scripts too: a log should show where a long wait stood. */
static void progress_of_wait(struct progress *progress, const struct commit *commit)
{
    if (commit->task.progress == progress->said || clock_ticks() < progress->next_line)
        return;
    progress_erase(progress);
    print_message("step %zu of %zu is waiting: %s", commit->done + 1, commit->plan->steps.count,
                  commit->task.progress);
    progress->said = commit->task.progress;
    progress->next_line = clock_ticks() + WAIT_LINE_MS;
}

void progress_of_commit(struct progress *progress, const struct commit *commit)
{
    if (commit->phase != COMMIT_WRITING || commit_needs_terminal(commit)) {
        progress_erase(progress);
        return;
    }
    if (commit->task.step && commit->task.progress) {
        progress_of_wait(progress, commit);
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
