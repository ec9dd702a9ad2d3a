/* The steps that create, update and delete an object of the cluster. */
#include "core/change/commit/conflict.h"
#include "core/change/plan.h"
#include "core/change/runtime_trial.h"
#include "core/change/secrets.h"
#include "core/encoding/patch.h"
#include "core/encoding/yaml_write.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile.h"

enum { MOST_ATTEMPTS = 5 };

static const char *describe(struct arena *arena, const json_t *state, const json_t *earlier)
{
    json_t *shown = manifest_clean(arena, state);

    mask_manifest_secrets(arena, shown, earlier);
    return yaml_text(arena, shown);
}

static const char *display_name(struct arena *arena, const struct step *step)
{
    const struct kind *kind = step->target.kind;

    if (!kind->display_name)
        return step->target.name;
    return text_or(squeezed(arena, kind->display_name(step->before)), step->target.name);
}

static const char *api_version(const struct step *step)
{
    return doc_text(step->type->creates ? step->after : step->before, "apiVersion");
}

static struct source_request *send_write(struct plan *plan, const struct step *step, bool dry_run)
{
    struct write write = {
        .verb = WRITE_PATCH,
        .target = step->target,
        .api_version = api_version(step),
        .body = step->after,
        .uid = doc_text(step->before, "metadata.uid"),
        .resource_version = doc_text(step->before, "metadata.resourceVersion"),
        .dry_run = dry_run,
    };

    if (step->type->creates)
        write.verb = WRITE_CREATE;
    else if (step->type->deletes)
        write.verb = WRITE_DELETE;
    else
        write.body = patch_between(plan->arena, step->before, step->after);
    return request_write(plan->source, plan->arena, &write);
}

static struct source_request *send_fetch(struct plan *plan, const struct step *step)
{
    return request_fetch(plan->source, plan->arena, step->target, api_version(step));
}

/* Moves the step onto the object as it is now, if the fields that it changes are untouched. */
static bool rebase(struct arena *arena, struct step *step, json_t *current, struct error *err)
{
    if (!same_object(current, step->before))
        return fail(err, ERROR_CONFLICT,
                    "conflict: %s has been deleted and created again by someone else",
                    target_text(arena, step->target));
    if (step->type->deletes) {
        if (!change_still_holds(arena, step->before, current, err))
            return false;
    } else {
        json_t *after = change_rebased(arena, step->before, step->after, current, err);

        if (!after)
            return false;
        step->after = after;
    }
    step->before = current;
    return true;
}

static void end_as_written(struct step_task *task, json_t *stored)
{
    task->step->after = task->step->type->deletes ? NULL : stored;
    task->step->rehearsed = NULL;
    task_end(task, STEP_DONE);
}

static void on_second_dry_run(struct step_task *task)
{
    task_end(task, task->request->reply ? STEP_FAILED : STEP_UNKNOWN);
}

static bool has_taken_effect(struct arena *arena, const struct step *step,
                             const struct source_request *fetch)
{
    struct error ignored;

    if (step->type->deletes)
        return !fetch->reply && fetch->error.code == ERROR_NOT_FOUND;
    return fetch->reply &&
           json_equal(change_rebased(arena, step->before, step->after, fetch->reply, &ignored),
                      fetch->reply);
}

/* After a write that got no clear answer, the object shows whether it happened. */
static void on_outcome(struct step_task *task)
{
    struct arena *arena = task->plan->arena;
    json_t *current = task->request->reply;
    struct step again = *task->step;
    struct error ignored;

    if (has_taken_effect(arena, task->step, task->request)) {
        end_as_written(task, current);
        return;
    }
    /* It may still happen, unless the server has answered and so is no longer at work on it. */
    if (task->may_land) {
        task_end(task, STEP_UNKNOWN);
        return;
    }
    if (current && !again.type->creates)
        rebase(arena, &again, current, &ignored);
    task_continue(task, send_write(task->plan, &again, true), on_second_dry_run);
}

/* Admission names no field when it refuses a whole kind. */
static void explain_refusal(struct step_task *task)
{
    const struct step *step = task->step;
    const char *retirement = profile_retirement(step->target.kind);
    struct error *err = &task->error;
    bool refused =
        err->code == ERROR_INVALID ||
        (err->code == ERROR_FORBIDDEN && dashboard_is_third_generation(task->plan->before));

    if (err->code == ERROR_CONNECTION || err->code == ERROR_UNAUTHORIZED)
        return;
    task_name_step(task);
    if (retirement && refused && !*err->field && !step->type->deletes)
        error_append(err, "\n%s", retirement);
}

static task_function perform;

static void on_current_state(struct step_task *task)
{
    json_t *current = task->request->reply;

    /* A proxy may send a write twice. The step keeps its `before`, which an undo restores. */
    if (current && !task->dry_run && same_object(current, task->step->before) &&
        has_taken_effect(task->plan->arena, task->step, task->request)) {
        end_as_written(task, current);
        return;
    }
    task->error = task->request->error;
    if (!current || !rebase(task->plan->arena, task->step, current, &task->error)) {
        task_end(task, STEP_FAILED);
        return;
    }
    task->plan->steps_changed = true;
    perform(task);
}

static void end_rehearsal(struct step_task *task, json_t *reply)
{
    struct step *step = task->step;
    struct arena scratch = { 0 };
    const json_t *known = manifest_clean(&scratch, step_result(step));
    bool deferred = !reply;

    /* Files have no server, and nothing comes back from a delete. */
    if (!step->after || task->plan->source->type == SOURCE_FILES ||
        json_equal(manifest_clean(&scratch, reply), manifest_clean(&scratch, step->after)))
        reply = NULL;
    step->rehearsed = reply;
    task->plan->steps_changed |=
        deferred != step->deferred ||
        (known && !json_equal(known, manifest_clean(&scratch, step_result(step))));
    step->deferred = deferred;
    arena_release(&scratch);
    task_end(task, STEP_DONE);
}

/* As the server and webhooks refuse a reference to what is not there. A schema names a field. */
static bool may_lack_earlier_step(const struct error *refusal)
{
    return refusal->code == ERROR_NOT_FOUND || (refusal->code == ERROR_INVALID && !*refusal->field);
}

/*
 * For a step that follows a wait. Its object is not yet in the state that the step starts from, so
 * after a conflict it must not be rebased: a start would become empty while the stop is to come.
 */
static bool may_write_later(const struct source_request *dry_run)
{
    return dry_run->reply || dry_run->error.code == ERROR_CONFLICT;
}

/* A field may be locked until the wait is over. An empty patch at least proves the right to write.
 */
static void on_empty_dry_run(struct step_task *task)
{
    task->error = task->request->error;
    explain_refusal(task);
    task_end(task, may_write_later(task->request) ? STEP_DONE : STEP_FAILED);
}

static void on_reply(struct step_task *task)
{
    struct step *step = task->step;
    enum error_code code = task->request->error.code;

    if (task->early && step->follows_wait && may_write_later(task->request)) {
        task_end(task, STEP_DONE);
        return;
    }
    if (task->request->reply) {
        (task->dry_run ? end_rehearsal : end_as_written)(task, task->request->reply);
        return;
    }
    if (task->early && step->follows_wait && step->type == &step_update &&
        (code == ERROR_INVALID || code == ERROR_FORBIDDEN)) {
        struct step unchanged = { step->type, step->target, step->before, step->before };

        task_continue(task, send_write(task->plan, &unchanged, true), on_empty_dry_run);
        return;
    }
    if (task->early && may_lack_earlier_step(&task->request->error)) {
        end_rehearsal(task, NULL);
        return;
    }
    if (code == ERROR_CONFLICT && !step->type->creates && ++task->attempts < MOST_ATTEMPTS) {
        task_continue(task, send_fetch(task->plan, step), on_current_state);
        return;
    }
    task->error = task->request->error;
    task->may_land = request_may_land(task->request);
    explain_refusal(task);
    if (!task->dry_run && (code == ERROR_NO_REPLY || code == ERROR_SERVER))
        task_continue(task, send_fetch(task->plan, step), on_outcome);
    else
        task_end(task, STEP_FAILED);
}

static void perform(struct step_task *task)
{
    task_continue(task, send_write(task->plan, task->step, task->dry_run), on_reply);
}

static void on_runtime_trial(struct step_task *task)
{
    if (runtime_trial_passed(task->request, &task->error))
        perform(task);
    else
        task_end(task, STEP_FAILED);
}

static void dry_run_step(struct step_task *task)
{
    struct source_request *trial = runtime_trial_start(task->plan, task->step);

    if (trial)
        task_continue(task, trial, on_runtime_trial);
    else
        perform(task);
}

static bool reverse_create(struct arena *arena, const struct step *step, json_t *now,
                           struct step *reverse, struct error *err)
{
    if (!now)
        return true;
    if (!change_still_holds(arena, step->after, now, err))
        return false;
    *reverse = (struct step){ &step_delete, step->target, .before = now };
    return true;
}

static bool reverse_update(struct arena *arena, const struct step *step, json_t *now,
                           struct step *reverse, struct error *err)
{
    json_t *restored;

    if (!now)
        return fail(err, ERROR_CONFLICT, "conflict: %s has been deleted since",
                    target_text(arena, step->target));
    if (!(restored = change_rebased(arena, step->after, step->before, now, err)))
        return false;
    *reverse = (struct step){ &step_update, step->target, now, restored };
    return true;
}

static bool reverse_delete(struct arena *arena, const struct step *step, json_t *now,
                           struct step *reverse, struct error *err)
{
    /* Then the delete never happened. */
    if (now && step->status == STEP_UNKNOWN)
        return true;
    if (now)
        return fail(err, ERROR_EXISTS, "conflict: %s exists again",
                    target_text(arena, step->target));
    *reverse =
        (struct step){ &step_create, step->target, .after = manifest_clean(arena, step->before) };
    return true;
}

const struct step_type step_create = {
    .name = "create",
    .action = "create",
    .creates = true,
    .describe = describe,
    .dry_run = dry_run_step,
    .perform = perform,
    .reverse = reverse_create,
};

const struct step_type step_update = {
    .name = "update",
    .action = "update",
    .describe = describe,
    .dry_run = dry_run_step,
    .perform = perform,
    .reverse = reverse_update,
};

const struct step_type step_delete = {
    .name = "delete",
    .action = "delete",
    .deletes = true,
    .goes_last = true,
    .describe = describe,
    .confirmation = display_name,
    .dry_run = dry_run_step,
    .perform = perform,
    .reverse = reverse_delete,
};
