#include "tui/batch/drive.h"

#include "core/source/poller.h"
#include "tui/batch/output.h"
#include "tui/batch/progress.h"

#include <signal.h>

static const int stop_signals[] = { SIGHUP, SIGINT, SIGTERM };

static void hold_signals(void)
{
    sigset_t held;

    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;

        /* Under nohup a hang-up is not meant to stop anything. */
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
}

static bool signal_has_come(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i]))
            return true;
    return false;
}

void drive_commit(struct commit *commit)
{
    struct source *source = commit->plan->source;
    struct progress progress = { 0 };

    while (!commit_has_ended(commit)) {
        bool had_waited = commit->waited_for_lock;
        int wait_ms;

        if (commit->phase == COMMIT_WRITING)
            hold_signals();
        if (!commit->stopping && signal_has_come())
            commit_stop(commit);
        progress_of_commit(&progress, commit);
        wait_ms = commit_advance(commit);
        if (commit->waited_for_lock && !had_waited)
            print_message("waiting for another commit to finish");
        if (source->watched && source_advance(source, &wait_ms))
            continue;
        if (wait_ms > 0)
            poller_wait(source->options.poller, NULL, 0, wait_ms);
    }
    progress_erase(&progress);
}
