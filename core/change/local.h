/*
 * The steps that are not objects: files, and one command at the end of a plan. Their states are
 * documents too, {path, bytes, mode, owner, group} and {run, ...}, so one journal and undo serve
 * all.
 */
#pragma once

#include "core/base/buf.h"
#include "core/change/plan.h"

/* The target of a state of any kind of step; it borrows from `state`. */
struct target target_of_state(const json_t *state);

/* The path that a plan knows a file by: absolute, with links resolved. It need not exist. */
const char *resolved_path(struct arena *arena, const char *path);
/* Sets `*state` to the file as it is on disk, or to NULL if there is none. */
bool file_state(struct arena *arena, const char *path, json_t **state, struct error *err);
/* The contents of a state, which may be NULL. The caller releases them. */
struct buf file_state_bytes(const json_t *state);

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
