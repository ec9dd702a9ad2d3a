/* The words of `help`, which the man page and the reference are also written from. */
#pragma once

#include "tui/cli/command.h"

/* Tables of these end with a NULL term. */
struct definition {
    const char *term, *meaning;
};

/* The ways to start gpuadm, each without the program's name; and how it can end. */
extern const struct definition help_invocations[], help_exit_statuses[];

/* These live in `arena`. "node taint NODE KEY[=VALUE]:EFFECT" */
const char *command_usage(struct arena *arena, const struct command *command);
/* "-n, --namespace NAME" */
const char *field_usage(struct arena *arena, const struct field *field);
/* Its help, with its choices. */
const char *field_meaning(struct arena *arena, const struct field *field);
/* " (default X)", " (required)" or "". */
const char *field_remark(struct arena *arena, const struct field *field);
