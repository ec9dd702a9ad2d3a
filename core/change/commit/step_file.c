/* The steps that create, update and delete a file. */
#include "core/base/file.h"
#include "core/change/local.h"
#include "core/change/secrets.h"

#include <unistd.h>

static const char *describe(struct arena *arena, const json_t *state, const json_t *earlier)
{
    struct buf bytes = file_state_bytes(state);

    (void)earlier;
    return secrets_masked(arena, buf_finish(&bytes, arena));
}

static const char *path_of(struct arena *arena, const struct step *step)
{
    (void)arena;
    return step->target.name;
}

static bool same_state(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

static bool may_write(struct arena *arena, const struct step *step, struct error *err)
{
    const char *path = step->target.name;
    json_t *now;

    if (!file_state(arena, path, &now, err))
        return false;
    if (!same_state(now, step->before))
        return fail(err, ERROR_CONFLICT, "conflict: the file has been changed by someone else");
    if (access(path_beside(arena, path, "."), W_OK) != 0)
        return file_failure(err, "write", path);
    if (!step->type->deletes && geteuid() != 0 && doc_integer(step->after, "owner", 0) != geteuid())
        return fail(err, ERROR_FORBIDDEN,
                    "the file belongs to another user; run this as that user or as root");
    return true;
}

static bool write_file(const struct step *step, struct error *err)
{
    struct file_access access = { (mode_t)doc_integer(step->after, "mode", 0), true,
                                  (uid_t)doc_integer(step->after, "owner", 0),
                                  (gid_t)doc_integer(step->after, "group", 0) };
    struct buf bytes = file_state_bytes(step->after);
    bool ok = file_replace_as(step->target.name, buf_text(&bytes), bytes.length, &access, err);

    buf_release(&bytes);
    return ok;
}

static bool remove_file(const struct step *step, struct error *err)
{
    if (unlink(step->target.name) != 0)
        return file_failure(err, "remove", step->target.name);
    return true;
}

static void perform(struct step_task *task)
{
    const struct step *step = task->step;
    bool ok = may_write(task->plan->arena, step, &task->error);

    if (ok && !task->dry_run)
        ok = step->type->deletes ? remove_file(step, &task->error) : write_file(step, &task->error);
    if (!ok)
        task_name_step(task);
    task_end(task, ok ? STEP_DONE : STEP_FAILED);
}

static bool reverse_file(struct arena *arena, const struct step *step, json_t *now,
                         struct step *reverse, struct error *err)
{
    const struct step_type *type = step->type->creates   ? &step_delete_file
                                   : step->type->deletes ? &step_create_file
                                                         : &step_update_file;

    (void)arena;
    if (same_state(now, step->before))
        return true;
    if (!same_state(now, step->after))
        return fail(err, ERROR_CONFLICT, "conflict: %s has been changed since", step->target.name);
    *reverse = (struct step){ type, step->target, step->after, step->before };
    return true;
}

const struct step_type step_create_file = {
    .name = "create-file",
    .action = "create",
    .creates = true,
    .local = true,
    .describe = describe,
    .dry_run = perform,
    .perform = perform,
    .reverse = reverse_file,
};

const struct step_type step_update_file = {
    .name = "update-file",
    .action = "update",
    .local = true,
    .describe = describe,
    .dry_run = perform,
    .perform = perform,
    .reverse = reverse_file,
};

const struct step_type step_delete_file = {
    .name = "delete-file",
    .action = "delete",
    .deletes = true,
    .local = true,
    .goes_last = true,
    .describe = describe,
    .confirmation = path_of,
    .dry_run = perform,
    .perform = perform,
    .reverse = reverse_file,
};
