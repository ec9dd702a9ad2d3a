#include "core/change/local.h"

#include "core/base/file.h"
#include "core/encoding/base64.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

struct buf file_state_bytes(const json_t *state)
{
    struct buf bytes = { 0 };

    base64_decode(&bytes, doc_text(state, "bytes"));
    return bytes;
}

bool file_state(struct arena *arena, const char *path, json_t **state, struct error *err)
{
    struct buf bytes = { 0 };
    struct stat status;

    *state = NULL;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? true : file_failure(err, "read", path);
    if (!S_ISREG(status.st_mode))
        return fail(err, ERROR_INVALID, "%s is not a regular file", path);
    if (file_read(path, &bytes, err))
        *state = new_state(arena, path, buf_text(&bytes), bytes.length, &status);
    buf_release(&bytes);
    return *state != NULL;
}

static bool planned_state(const struct plan *plan, const char *path, json_t **state,
                          struct error *err)
{
    const struct step *step = plan_step(plan, file_target(path));

    if (!step)
        return file_state(plan->arena, path, state, err);
    *state = step->after;
    return true;
}

const char *plan_file_text(const struct plan *plan, const char *path, struct error *err)
{
    struct buf bytes;
    const char *text;
    json_t *state;
    size_t length;

    if (!planned_state(plan, resolved_path(plan->arena, path), &state, err))
        return NULL;
    if (!state) {
        error_set(err, ERROR_NOT_FOUND, "", "there is no file %s", path);
        return NULL;
    }
    bytes = file_state_bytes(state);
    length = bytes.length;
    text = buf_finish(&bytes, plan->arena);
    if (strlen(text) == length)
        return text;
    error_set(err, ERROR_INVALID, "", "%s holds NUL bytes, as UTF-16 does; save it as UTF-8 text",
              path);
    return NULL;
}

bool plan_write_file(struct plan *plan, const char *path, const char *text, unsigned mode,
                     struct error *err)
{
    struct stat like = { .st_uid = geteuid(), .st_gid = getegid() };
    json_t *before;

    path = resolved_path(plan->arena, path);
    if (!planned_state(plan, path, &before, err))
        return false;
    if (!before && geteuid() == 0 && stat(path_beside(plan->arena, path, "."), &like) != 0)
        return file_failure(err, "write", path);
    like.st_mode = (mode_t)doc_integer(before, "mode", mode);
    like.st_uid = (uid_t)doc_integer(before, "owner", like.st_uid);
    like.st_gid = (gid_t)doc_integer(before, "group", like.st_gid);
    plan_add(plan,
             (struct step){ before ? &step_update_file : &step_create_file, file_target(path),
                            before, new_state(plan->arena, path, text, strlen(text), &like) });
    return true;
}

void plan_run(struct plan *plan, const struct run_request *request)
{
    json_t *state =
        arena_json(plan->arena, json_pack("{so so}", "run", doc_string_array(&request->shown),
                                          "confirmation", doc_string(request->confirmation)));

    *vec_add(plan->arena, &plan->steps) =
        (struct step){ &step_run, target_of_state(state), .after = state, .run = request };
}
