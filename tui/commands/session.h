/* What batch mode and the console share around a command: its source, and a commit's signals. */
#pragma once

#include "core/change/commit.h"
#include "tui/commands/command.h"

/* Reads the options that choose a source. The result borrows from the call. */
bool session_source_options(const struct call *call, struct source_options *options,
                            struct error *err);
/* Why nothing may be committed, as the option that forbids it; NULL if it may. */
const char *session_write_ban(const struct call *call);
/* plan_assess, after asking the server what the simulation cannot know: see probe.h. */
void session_assess(struct plan *plan);
/* A sentence about a commit that was killed half way, or NULL. */
const char *session_unfinished(struct arena *arena);

/*
 * plan_commit, with SIGHUP, SIGINT and SIGTERM held back: one that comes lets the step under way
 * finish and then counts as a failure.
 */
bool session_commit(struct plan *plan, const struct commit_hook *hook, const char **id,
                    struct error *err);
