/* A script: changing commands, one a line, that make one plan. Errors name the line. */
#pragma once

#include "tui/cli/command.h"

struct script_line {
    size_t number;
    struct call call;
};

/* Zeroed, it is empty. */
struct script {
    VEC(struct script_line) lines;
    kind_set needs;
    bool needs_cluster;
};

/* Reads and parses standard input, without touching a source. */
bool script_read(struct arena *arena, struct script *script, struct error *err);
/* Adds each line to the plan in turn. `outer` is the bound call that holds the options. */
bool script_plan(struct script *script, const struct call *outer, struct plan *plan,
                 struct error *err);
