/* Batch mode: one command, or a script as one plan. It never prompts. */
#pragma once

#include "tui/batch/output.h"
#include "tui/cli/command.h"

enum exit_status {
    EXIT_DONE,
    EXIT_CANNOT,  /* no change remains */
    EXIT_INVALID, /* nothing was written */
    EXIT_NO,      /* the answer is no */
    EXIT_PARTLY,  /* something was or may have been written, and remains */
};

/* Runs the call's command or, if it has none, the script on standard input. */
enum exit_status batch_run(struct call *call, const struct output *output);
/* Prints the error, and returns its status. */
enum exit_status batch_fail(const struct output *output, const struct error *err);

/* Assesses the plan, shows it, and goes as far with it as the call's options say. */
enum exit_status batch_conclude(const struct call *call, struct plan *plan,
                                const struct output *output);
enum exit_status exit_status_of(const struct error *err);
