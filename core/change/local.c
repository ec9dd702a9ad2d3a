#include "core/change/local.h"

#include "core/base/base64.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/words.h"
#include "core/change/secrets.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool step_is_run(const struct step *step)
{
    return !step->target.kind && doc_at(step->after, "run");
}

bool steps_are_local(const step_list *steps)
{
    vec_each(step, steps)
        if (step->target.kind)
            return false;
    return true;
}

struct target target_of_state(const json_t *state)
{
    if (doc_at(state, "apiVersion"))
        return target_of_doc(state);
    return file_target(text_or(doc_text(state, "path"), doc_text(state, "run[0]")));
}

const char *resolved_path(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *slash = strrchr(path, '/');

    arena_defer(arena, free, real);
    if (real || slash == path || streq(path, "."))
        return text_or(real, path);
    return arena_printf(
        arena, "%s/%s",
        resolved_path(arena, slash ? arena_strndup(arena, path, (size_t)(slash - path)) : "."),
        slash ? slash + 1 : path);
}

static json_t *new_state(struct arena *arena, const char *path, const char *bytes, size_t length,
                         const struct stat *like)
{
    struct buf coded = { 0 };

    base64_encode(&coded, bytes, length);
    return arena_json(
        arena, json_pack("{so ss sI sI sI}", "path", doc_string(path), "bytes",
                         buf_finish(&coded, arena), "mode", (json_int_t)(like->st_mode & 07777),
                         "owner", (json_int_t)like->st_uid, "group", (json_int_t)like->st_gid));
}

static struct buf bytes_of(const json_t *state)
{
    struct buf bytes = { 0 };

    base64_decode(&bytes, doc_text(state, "bytes"));
    return bytes;
}

json_t *file_state(struct arena *arena, const char *path, struct error *err)
{
    struct buf bytes = { 0 };
    struct stat status;
    json_t *state = NULL;

    if (stat(path, &status) != 0)
        return errno == ENOENT || file_failure(err, "read", path) ? json_null() : NULL;
    if (!S_ISREG(status.st_mode))
        error_set(err, ERROR_INVALID, "", "%s is not a regular file", path);
    else if (file_read(path, &bytes, err))
        state = new_state(arena, path, buf_text(&bytes), bytes.length, &status);
    buf_release(&bytes);
    return state;
}

static json_t *planned_state(const struct plan *plan, const char *path, struct error *err)
{
    const struct step *step = plan_step(plan, file_target(path));

    return step ? state_or_null(step->after) : file_state(plan->arena, path, err);
}

const char *plan_file_text(const struct plan *plan, const char *path, struct error *err)
{
    const json_t *state = planned_state(plan, resolved_path(plan->arena, path), err);
    struct buf bytes = bytes_of(state);
    size_t length = bytes.length;
    const char *text = buf_finish(&bytes, plan->arena);

    if (json_is_null(state))
        error_set(err, ERROR_NOT_FOUND, "", "there is no file %s", path);
    else if (strlen(text) < length)
        error_set(err, ERROR_INVALID, "",
                  "%s holds NUL bytes, as UTF-16 does; save it as UTF-8 text", path);
    return json_is_object(state) && strlen(text) == length ? text : NULL;
}

bool plan_write_file(struct plan *plan, const char *path, const char *text, unsigned mode,
                     struct error *err)
{
    json_t *before = planned_state(plan, path = resolved_path(plan->arena, path), err);
    struct stat like = { .st_uid = geteuid(), .st_gid = getegid() };

    if (!before)
        return false;
    if (json_is_null(before) && geteuid() == 0 &&
        stat(path_beside(plan->arena, path, "."), &like) != 0)
        return file_failure(err, "write", path);
    like.st_mode = (mode_t)doc_integer(before, "mode", mode);
    like.st_uid = (uid_t)doc_integer(before, "owner", like.st_uid);
    like.st_gid = (gid_t)doc_integer(before, "group", like.st_gid);
    plan_restore(plan, file_target(path), json_is_null(before) ? NULL : before,
                 new_state(plan->arena, path, text, strlen(text), &like));
    return true;
}

void plan_run(struct plan *plan, const struct run_request *request)
{
    json_t *state =
        arena_json(plan->arena, json_pack("{so so}", "run", doc_string_array(&request->shown),
                                          "confirmation", doc_string(request->confirmation)));

    *vec_add(plan->arena, &plan->steps) =
        (struct step){ target_of_state(state), .after = state, .run = request };
}

bool plan_runs_command(const struct plan *plan)
{
    vec_each(step, &plan->steps)
        if (step->run)
            return true;
    return false;
}

const char *local_state_text(struct arena *arena, const json_t *state)
{
    struct buf bytes = bytes_of(state);
    const char *text = buf_finish(&bytes, arena);
    string_list argv = doc_strings(arena, state, "run");

    return argv.count > 0 ? words_join(arena, &argv) : secrets_masked(arena, text);
}

static bool run_command(struct arena *arena, const struct run_request *request, bool dry_run,
                        struct error *err)
{
    struct process process = { .argv = request->argv,
                               .input = text_or(request->input, ""),
                               .reports_only = true };
    const char *program = request->argv.items[0];

    if (!program_is_installed(arena, program))
        return fail(err, ERROR_NOT_FOUND, "%s is not on PATH; %s", program, request->install_hint);
    return dry_run || (process_run(&process, err) &&
                       (process.status == 0 ||
                        fail(err, ERROR_INCOMPLETE, "it ended with status %d", process.status)));
}

static bool write_file(struct arena *arena, const struct step *step, bool dry_run,
                       struct error *err)
{
    const char *path = step->target.name;
    const json_t *now = file_state(arena, path, err);
    struct file_access wanted = { (mode_t)doc_integer(step->after, "mode", 0), true,
                                  (uid_t)doc_integer(step->after, "owner", 0),
                                  (gid_t)doc_integer(step->after, "group", 0) };
    struct buf bytes;
    bool ok;

    if (!now)
        return false;
    if (!json_equal(now, state_or_null(step->before)))
        return fail(err, ERROR_CONFLICT, "conflict: the file has been changed in the meantime");
    if (access(path_beside(arena, path, "."), W_OK) != 0)
        return file_failure(err, "write", path);
    if (step->after && geteuid() != 0 && wanted.owner != geteuid())
        return fail(err, ERROR_FORBIDDEN,
                    "the file belongs to another user, and must go on doing so; run this as that "
                    "user or as root");
    if (dry_run || !step->after)
        return dry_run || unlink(path) == 0 || file_failure(err, "remove", path);
    bytes = bytes_of(step->after);
    ok = file_replace_as(path, buf_text(&bytes), bytes.length, &wanted, err);
    buf_release(&bytes);
    return ok;
}

json_t *local_perform(struct arena *arena, const struct step *step, bool dry_run, struct error *err)
{
    bool ok = step->run ? run_command(arena, step->run, dry_run, err)
                        : write_file(arena, step, dry_run, err);

    return ok ? state_or_null(step->after) : NULL;
}
