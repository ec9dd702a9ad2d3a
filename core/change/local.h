/*
 * The steps that are not objects: files, and one command at the end of a plan. Their states are
 * documents too, {path, bytes, mode, owner, group} and {run, ...}, so one journal and undo serve
 * all.
 */
#pragma once

#include "core/base/buf.h"
#include "core/change/plan.h"

bool step_is_run(const struct step *step);
/* Whether the steps touch no cluster, which makes their entry belong to every source. */
bool steps_are_local(const step_list *steps);
/* The target of a state of any kind of step; it borrows from `state`. */
struct target target_of_state(const json_t *state);

/* The path that a plan knows a file by: absolute, with links resolved. It need not exist. */
const char *resolved_path(struct arena *arena, const char *path);
/* The file as it is on disk; JSON null if there is none, NULL on failure. */
json_t *file_state(struct arena *arena, const char *path, struct error *err);
/* A step's `before` or `after`, in the form that file_state gives. */
static inline json_t *state_or_null(json_t *state)
{
    return state ? state : json_null();
}

/* The text of a file as the plan leaves it. NULL, with ERROR_NOT_FOUND if there is none. */
const char *plan_file_text(const struct plan *plan, const char *path, struct error *err);
/* A file that exists keeps its mode and owner; a new one gets `mode` and its folder's owner. */
bool plan_write_file(struct plan *plan, const char *path, const char *text, unsigned mode,
                     struct error *err);

struct run_request {
    string_list argv;
    string_list shown;        /* the same with secrets masked, for the diff and the journal */
    const char *input;        /* a secret for its standard input, or NULL */
    const char *confirmation; /* what must be typed first, or NULL */
    const char *install_hint;
};

/* Ends the plan with a command. The request must live as long as the plan. */
void plan_run(struct plan *plan, const struct run_request *request);

bool plan_runs_command(const struct plan *plan);

/* What a diff shows of a state: its text with secrets masked, or the command line. */
const char *local_state_text(struct arena *arena, const json_t *state);
/*
 * Does a file or run step, or with `dry_run` only checks that it could. Returns the new state, or
 * NULL: with ERROR_CONFLICT if the file is not as `before`, and ERROR_INCOMPLETE if the command
 * failed.
 */
json_t *local_perform(struct arena *arena, const struct step *step, bool dry_run,
                      struct error *err);
