/* Running other programs: always from an argv, never through a shell. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"
#include "core/base/strings.h"

struct process {
    string_list argv;
    string_list environment; /* NAME=VALUE, over our own */
    bool interactive;        /* reads our standard input; otherwise it has none */
    const char *input;    /* if set, a short text to read; it then has no terminal to prompt on */
    bool reports_only;    /* its standard output is progress, and goes to our standard error */
    struct buf *output;   /* collects standard output; NULL passes it through */
    struct buf *messages; /* the same for standard error */
    /* If set, asked five times a second while output is collected; false ends the program. */
    bool (*keep_waiting)(void *context);
    void *context;
    int status; /* set by process_run: the exit status, or 128 + the signal */
};

/* Whether a folder of PATH holds it. */
bool program_is_installed(struct arena *arena, const char *program);
/*
 * Waits for the program. Fails if it cannot start, with ERROR_NOT_FOUND if it is missing, and with
 * ERROR_INTERRUPTED if `keep_waiting` ended it.
 */
bool process_run(struct process *process, struct error *err);
