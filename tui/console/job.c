#include "tui/console/job.h"

#include "tui/console/console.h"

enum { MANY_PODS = 2000 };

static void copy_status(struct console *console)
{
    const struct source *source = console->source;

    console->jobs.status = (struct source_status){ source->type,
                                                   source_name(source),
                                                   source->label,
                                                   source->user,
                                                   source->freshness,
                                                   source->objects_read,
                                                   cluster_count(&source->cluster, KIND_POD),
                                                   source->trouble };
}

void console_note_status(struct console *console)
{
    if (!job_is_running(console))
        copy_status(console);
}

bool console_has_many_pods(const struct console *console)
{
    return console->jobs.status.pods > MANY_PODS;
}

bool job_is_running(const struct console *console)
{
    return console->jobs.worker.busy;
}

static void finish(struct console *console)
{
    struct jobs *jobs = &console->jobs;

    jobs->waits_for_server = jobs->stopped = false;
    copy_status(console);
    if (jobs->current.finish)
        jobs->current.finish(console, jobs->current.context);
}

void job_start(struct console *console, struct job job)
{
    console->jobs.current = job;
    copy_status(console);
    if (console->top->type->concurrent && worker_start(&console->jobs.worker, job.run, job.context))
        return;
    job.run(job.context);
    finish(console);
}

bool job_serve(struct console *console)
{
    struct jobs *jobs = &console->jobs;

    if (!job_is_running(console))
        return false;
    do
        worker_attend(&jobs->worker, jobs->lent || jobs->awaited ? -1 : 0);
    while (job_is_running(console) && (jobs->lent || jobs->awaited));
    if (job_is_running(console))
        return false;
    finish(console);
    return true;
}

struct source *console_source(struct console *console)
{
    console->jobs.awaited = true;
    job_serve(console);
    console->jobs.awaited = false;
    return console->source;
}

bool job_stop_waiting(struct console *console)
{
    struct jobs *jobs = &console->jobs;

    if (!jobs->waits_for_server || jobs->stopped)
        return false;
    return jobs->stopped = true;
}

void job_cancel(struct console *console)
{
    console->jobs.stopped = job_is_running(console);
    console_source(console);
}

static void draw_progress(const struct source_status *status)
{
    struct rect screen = screen_area(), row = rect_take_bottom(&screen, 1);
    struct pen pen = pen_in(row, 0);
    char count[64];

    snprintf(count, sizeof(count), " Reading, %zu objects so far…", status->objects_read);
    draw_blank(row);
    pen_write(&pen, ROLE_WARNING,
              status->type == SOURCE_LIVE ? " Waiting for the cluster… esc stops" : count);
}

void job_draw_progress(const struct console *console)
{
    if (console->jobs.waits_for_server)
        draw_progress(&console->jobs.status);
}

struct job_progress {
    struct console *console;
    bool go_on;
};

static void take_progress(void *context)
{
    struct job_progress *progress = context;
    struct console *console = progress->console;
    struct jobs *jobs = &console->jobs;

    copy_status(console);
    jobs->waits_for_server = job_is_running(console) && jobs->status.type == SOURCE_LIVE;
    if (jobs->status.type != SOURCE_LIVE)
        jobs->status.freshness = FRESHNESS_LOADING;
    progress->go_on = !jobs->stopped;
    if (jobs->stopped || (job_is_running(console) && !jobs->awaited))
        return;
    /* The panels may be half rebuilt, so this draws over the last frame instead of making one. */
    draw_progress(&jobs->status);
    screen_show();
    progress->go_on =
        jobs->status.type != SOURCE_LIVE || (!keys_ask_to_stop() && screen_handle_signals());
}

static bool report_progress(void *console, size_t objects)
{
    struct job_progress progress = { console };

    (void)objects;
    worker_ask(&progress.console->jobs.worker, take_progress, &progress);
    return progress.go_on;
}

static void lend(void *jobs)
{
    screen_lend(((struct jobs *)jobs)->lent = true);
}

static void take_back(void *jobs)
{
    screen_lend(((struct jobs *)jobs)->lent = false);
}

static void lend_terminal(void *console, bool lent)
{
    struct jobs *jobs = &((struct console *)console)->jobs;

    worker_ask(&jobs->worker, lent ? lend : take_back, jobs);
}

void console_hook_source(struct console *console, struct source_options *options)
{
    options->progress = report_progress;
    options->lend_terminal = lend_terminal;
    options->context_of_hooks = console;
}
