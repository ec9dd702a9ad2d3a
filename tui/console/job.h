/*
 * Queries run on a second thread, one at a time, so that the loop can answer keys meanwhile.
 *
 * Nothing is locked. Instead the job owns the source, its cluster and the poller until it ends, and
 * the loop only reads keys and draws what it has already. Code that needs the source calls
 * console_source, which waits for the job. Refresh hooks need not, since they are called only
 * between jobs; nor need a panel that is not `concurrent`, since no job runs while one is on top.
 */
#pragma once

#include "core/source/source.h"
#include "tui/console/worker.h"

struct console;

struct job {
    worker_function *run; /* may use the source, and of the rest only what no key or frame does */
    void (*finish)(struct console *console, void *context); /* optional: back on the loop */
    void *context; /* may live in a panel, since closed ones are freed only between jobs */
};

/* What a frame shows of the source, as it was when the loop last had it. */
struct source_status {
    enum source_type type;
    const char *name, *label, *user;
    enum freshness freshness;
    size_t objects_read, pods;
    struct error trouble;
};

struct jobs {
    struct worker worker;
    struct job current;
    struct source_status status;
    bool waits_for_server; /* and has for long enough that the bottom row says so */
    bool awaited;          /* the loop stands still until the job ends */
    bool stopped;          /* the user has ended its wait */
    bool lent;             /* a program that it started has the terminal */
};

/* No other may be running. Under a panel that is not `concurrent`, it runs to its end at once. */
void job_start(struct console *console, struct job job);
bool job_is_running(const struct console *console);
/* Serves the job without waiting. True if it has just ended. */
bool job_serve(struct console *console);
/* Ends a wait for the server, if the job is in one. */
bool job_stop_waiting(struct console *console);
/* Cuts the job short as far as that can be done, and waits for it. */
void job_cancel(struct console *console);
/* Over the bottom row, if the job waits for the server. */
void job_draw_progress(const struct console *console);

/* The source, once no job is running. */
struct source *console_source(struct console *console);
/* Whether a query is likely to take longer than a frame. */
bool console_has_many_pods(const struct console *console);
/* Updates `status`, unless a job is running. */
void console_note_status(struct console *console);
/* Sets the hooks through which a source reaches the terminal from either thread. */
void console_hook_source(struct console *console, struct source_options *options);
