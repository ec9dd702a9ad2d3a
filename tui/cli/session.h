/* What batch mode and the console share around a command: its source, and its plan. */
#pragma once

#include "tui/cli/command.h"

/* Reads the options that choose a source. The result borrows from the call. */
bool session_source_options(const struct call *call, struct source_options *options,
                            struct error *err);
/* Why nothing may be committed, as the option that forbids it; NULL if it may. */
const char *session_write_ban(const struct call *call);
/* plan_assess, after asking the server what the simulation cannot know: see probe.h. */
void session_assess(struct plan *plan);
/* A sentence about a commit that was killed half way, or NULL. */
const char *session_unfinished(struct arena *arena);
/* The options that choose the source, quoted for a shell. */
const char *session_source_flags(struct arena *arena, const struct source_options *options);
/* Gives a new plan what the options say of all of it: its waivers, its reason and its timeout. */
bool session_start_plan(const struct call *call, struct plan *plan, struct error *err);
