/* The step that runs another program. It has the terminal meanwhile, so this one does wait. */
#include "core/base/process.h"
#include "core/base/words.h"
#include "core/change/local.h"

static const char *describe(struct arena *arena, const json_t *state, const json_t *earlier)
{
    string_list argv = doc_strings(arena, state, "run");

    (void)earlier;
    return words_join(arena, &argv);
}

static const char *confirmation(struct arena *arena, const struct step *step)
{
    (void)arena;
    return step->run ? step->run->confirmation : NULL;
}

static enum step_status run(struct arena *arena, const struct run_request *request, bool dry_run,
                            struct error *err)
{
    struct process process = { .argv = request->argv,
                               .input = text_or(request->input, ""),
                               .reports_only = true };
    const char *program = request->argv.items[0];

    if (!program_is_installed(arena, program)) {
        error_set(err, ERROR_NOT_FOUND, "", "%s is not on PATH; %s", program,
                  request->install_hint);
        return STEP_FAILED;
    }
    if (dry_run)
        return STEP_DONE;
    if (!process_run(&process, err))
        return STEP_FAILED;
    if (process.status == 0)
        return STEP_DONE;
    error_set(err, ERROR_INCOMPLETE, "", "it ended with status %d", process.status);
    return STEP_UNKNOWN;
}

static void perform(struct step_task *task)
{
    enum step_status outcome = run(task->plan->arena, task->step->run, task->dry_run, &task->error);

    if (outcome != STEP_DONE)
        task_name_step(task);
    task_end(task, outcome);
}

const struct step_type step_run = {
    .name = "run",
    .action = "run",
    .creates = true,
    .local = true,
    .takes_terminal = true,
    .describe = describe,
    .confirmation = confirmation,
    .dry_run = perform,
    .perform = perform,
};
