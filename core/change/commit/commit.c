#include "core/change/commit/commit.h"

#include "core/change/commit/record.h"
#include "core/change/impact/impact.h"

enum {
    RECORD_MS = 3000,   /* the longest that the cluster's record of it may hold a commit up */
    POLL_MS = 50,       /* for what wakes no poller: a lock, or a request that is to be repeated */
    OLD_DATA_MS = 5000, /* what was read longer ago is read again before the first write */
};

static void order_steps(struct plan *plan)
{
    step_list ordered = { 0 };

    for (int last = 0; last < 2; last++)
        vec_each(step, &plan->steps)
            if (step->type->goes_last == last)
                vec_push(plan->arena, &ordered, *step);
    plan->steps = ordered;
}

struct written_name {
    const struct kind *kind;
    size_t count; /* of the steps up to the one that writes it */
};

typedef MAP(struct written_name) written_names;

static void await_names_in(const written_names *names, json_t *value, struct step *step)
{
    const struct written_name *named =
        json_is_string(value) ? map_get(names, json_string_value(value)) : NULL;
    const char *key;
    json_t *field;

    if (named && named->kind != step->target.kind)
        step->awaits = max_size(step->awaits, named->count);
    json_object_foreach(value, key, field)
        await_names_in(names, field, step);
    doc_each(item, value)
        await_names_in(names, item, step);
}

/* Any text may be a reference that some webhook follows. A needless wait costs one more dry run. */
static void find_dependencies(struct plan *plan)
{
    struct arena scratch = { 0 };
    written_names names = { 0 };
    size_t last_wait = 0;

    for (size_t i = 0; i < plan->steps.count; i++) {
        struct step *step = &plan->steps.items[i];

        if (step->type == &step_wait)
            last_wait = i + 1;
        if (step->type->local || step->type->is_action)
            continue;
        step->awaits = last_wait;
        step->follows_wait = last_wait > 0;
        await_names_in(&names, step->after, step);
        *map_put(&scratch, &names, step->target.name) =
            (struct written_name){ step->target.kind, i + 1 };
    }
    arena_release(&scratch);
}

struct commit *commit_start(struct plan *plan, bool dry_run)
{
    struct commit *commit = arena_new(plan->arena, struct commit);

    commit->plan = plan;
    commit->dry_run = dry_run;
    commit->phase = dry_run ? COMMIT_DRY_RUN : COMMIT_LOCKING;
    /* An undo without steps is still recorded, so that the next one goes further back. */
    if (plan->steps.count == 0 && !plan->undoes)
        commit->phase = COMMIT_DONE;
    order_steps(plan);
    find_dependencies(plan);
    return commit;
}

static void enter(struct commit *commit, enum commit_phase phase)
{
    commit->phase = phase;
    commit->done = phase == COMMIT_REVERSING ? 0 : commit->written;
    if (commit_has_ended(commit))
        journal_unlock(&commit->journal);
}

/* Tells the cluster first, if that can be done without making anybody wait for long. */
static void end_commit(struct commit *commit, enum commit_phase ending)
{

    commit->ending = ending;
    commit->record_due = clock_ticks() + RECORD_MS;
    if (!commit->stopping && !commit->unreachable && commit->entry.state != ENTRY_FAILED)
        commit->record = record_start(commit->plan, &commit->entry);
    enter(commit, commit->record ? COMMIT_RECORDING : ending);
}

static bool may_have_lasted(const struct step *step)
{
    return step->lasts && (step->status == STEP_DONE || step->status == STEP_UNKNOWN);
}

/* Pods have been ended, or may have been, so the cluster cannot be put back as it was. */
static bool has_acted(const struct commit *commit)
{
    vec_each(step, &commit->plan->steps)
        if (may_have_lasted(step) || (step->type->is_action && step->status != STEP_PLANNED &&
                                      (step->status != STEP_FAILED || step->type == &step_wait ||
                                       commit->error.code == ERROR_INCOMPLETE)))
            return true;
    return false;
}

/* Ends the commit for the reason in its `error`, after reversing what it has written. */
static void fail_commit(struct commit *commit)
{
    commit->acted = has_acted(commit);
    commit->entry.state = ENTRY_RUNNING;
    commit->entry.failure = arena_strdup(commit->plan->arena, commit->error.message);
    enter(commit, commit->id ? COMMIT_REVERSING : COMMIT_FAILED);
}

static void interrupt(struct commit *commit)
{
    error_set(&commit->error, ERROR_INTERRUPTED, "", "the commit was interrupted");
    fail_commit(commit);
}

static struct step *step_to_reverse(const struct commit *commit)
{
    return &commit->plan->steps.items[commit->plan->steps.count - 1 - commit->done];
}

static void end_task(struct commit *commit)
{
    struct step_task *task = &commit->task;

    if (commit->phase == COMMIT_WRITING)
        task->step->status = task->outcome;
    if (commit->phase == COMMIT_REVERSING && task->outcome == STEP_DONE)
        step_to_reverse(commit)->status = STEP_REVERTED;
    commit->unreachable |= task->outcome != STEP_DONE && (task->error.code == ERROR_NO_REPLY ||
                                                          task->error.code == ERROR_CONNECTION);
    task->step = NULL;
    if (task->outcome == STEP_DONE || commit->phase == COMMIT_REVERSING) {
        commit->done++;
        commit->written += commit->phase == COMMIT_WRITING;
        return;
    }
    commit->error = task->error;
    fail_commit(commit);
}

static void cancel_task(struct commit *commit, enum step_status outcome)
{
    struct step_task *task = &commit->task;

    if (task->request)
        request_cancel(task->request);
    error_set(&task->error, ERROR_INTERRUPTED, "", "the commit was interrupted");
    task_end(task, outcome);
    end_task(commit);
}

static int continue_task(struct commit *commit)
{
    struct step_task *task = &commit->task;

    if (task->request ? !request_answered(task->request) : clock_ticks() < task->due)
        return POLL_MS;
    task->next(task);
    if (!task->next)
        end_task(commit);
    else if (!task->request && commit->stopping)
        cancel_task(commit, STEP_FAILED);
    else if (!task->request)
        return POLL_MS;
    return 0;
}

static int start_task(struct commit *commit, struct step *step)
{
    bool dry_run = commit->phase == COMMIT_DRY_RUN;

    commit->task =
        (struct step_task){ commit->plan, step, dry_run, dry_run && step->awaits > commit->written,
                            .next = dry_run ? step->type->dry_run : step->type->perform };
    return continue_task(commit);
}

static int take_lock(struct commit *commit)
{
    const struct plan *plan = commit->plan;

    if (journal_lock(plan->arena, &commit->journal, &commit->error)) {
        enter(commit, COMMIT_DRY_RUN);
        if (plan->rehearsed_at && clock_ticks() - plan->rehearsed_at < OLD_DATA_MS &&
            !commit->waited_for_lock && !plan_is_outdated(plan))
            commit->done = plan->steps.count;
    } else if (commit->error.code == ERROR_CONFLICT) {
        commit->waited_for_lock = true;
        return POLL_MS;
    } else {
        fail_commit(commit);
    }
    return 0;
}

static bool update_impact(struct commit *commit, struct error *err)
{
    struct source *source = commit->plan->source;
    bool old = commit->waited_for_lock || clock_ticks() - source->loaded_at > OLD_DATA_MS;

    if (source->freshness == FRESHNESS_STALE)
        return fail(err, ERROR_CONNECTION,
                    "the cluster cannot be read now, so the impact may be out of date");
    if (old && !source_reload(source, err))
        return false;
    if (plan_is_outdated(commit->plan))
        plan_reassess(commit->plan);
    return true;
}

static bool has_actions(const step_list *steps)
{
    vec_each(step, steps)
        if (step->type->is_action)
            return true;
    return false;
}

static bool create_entry(struct commit *commit, struct error *err)
{
    const struct plan *plan = commit->plan;
    struct entry *entry = &commit->entry;

    *entry = (struct entry){
        .time = plan->now,
        .source = plan->steps.count > 0 && steps_are_local(&plan->steps) ? "local"
                                                                         : plan->source->identity,
        .user = plan->source->user,
        .command = plan->command,
        .reason = plan->reason,
        .undoes = text_or(plan->undoes, ""),
        .failure = "",
        .steps = plan->steps,
    };
    vec_each(finding, &plan->findings.list)
        if (finding->cause == CAUSE_WOULD_EVICT && !has_actions(&plan->steps))
            vec_push(plan->arena, &entry->irreversible, finding->summary);
    if (!journal_create(plan->arena, &commit->journal, entry, err))
        return false;
    commit->id = entry->id;
    return true;
}

static void start_writing(struct commit *commit)
{
    if (!update_impact(commit, &commit->error)) {
        fail_commit(commit);
        return;
    }
    commit->plan->deadline = clock_ticks() + commit->plan->timeout_ms;
    if (findings_blocker(&commit->plan->findings))
        enter(commit, COMMIT_BLOCKED);
    else if (create_entry(commit, &commit->error))
        enter(commit, COMMIT_WRITING);
    else
        fail_commit(commit);
}

/* After the dry runs of steps that had to wait for earlier ones. */
static void resume_writing(struct commit *commit)
{
    const struct finding *blocker;

    /* Half way through evictions, the cluster is not one that the plan can be judged on. */
    if (commit->plan->steps_changed && !has_actions(&commit->plan->steps))
        plan_reassess(commit->plan);
    blocker = findings_blocker(&commit->plan->findings);
    commit->rehearsed_for = commit->written;
    commit->blocked = blocker != NULL;
    if (blocker) {
        error_set(&commit->error, ERROR_CONFLICT, "", "%s", blocker->summary);
        fail_commit(commit);
    } else {
        enter(commit, COMMIT_WRITING);
    }
}

static int dry_run_next(struct commit *commit)
{
    struct plan *plan = commit->plan;

    for (; commit->done < plan->steps.count; commit->done++) {
        struct step *step = &plan->steps.items[commit->done];

        if (!commit->id ||
            (step->awaits > commit->rehearsed_for && step->awaits <= commit->written))
            return start_task(commit, step);
    }
    if (commit->id) {
        resume_writing(commit);
    } else if (commit->dry_run) {
        if (plan->steps_changed)
            plan_reassess(plan);
        plan->rehearsed_at = clock_ticks();
        enter(commit, COMMIT_DONE);
    } else {
        start_writing(commit);
    }
    return 0;
}

static void finish_writing(struct commit *commit)
{
    /* A command or an action that has run to its end cannot be stopped any more. */
    if (commit->stopping && !steps_run_command(&commit->plan->steps) &&
        !has_actions(&commit->plan->steps)) {
        interrupt(commit);
        return;
    }
    commit->entry.state = ENTRY_DONE;
    if (journal_append(&commit->journal, &commit->entry, &commit->error))
        end_commit(commit, COMMIT_DONE);
    else
        fail_commit(commit);
}

static int write_next(struct commit *commit)
{
    step_list *steps = &commit->plan->steps;
    struct step *step;

    if (commit->done == steps->count) {
        finish_writing(commit);
        return 0;
    }
    if (commit->stopping) {
        interrupt(commit);
        return 0;
    }
    step = &steps->items[commit->done];
    if (step->awaits > commit->rehearsed_for) {
        enter(commit, COMMIT_DRY_RUN);
        return 0;
    }
    /* One append records the step before as done, and this one as under way. */
    step->status = STEP_UNKNOWN;
    if (journal_append(&commit->journal, &commit->entry, &commit->error))
        return start_task(commit, step);
    step->status = STEP_PLANNED;
    fail_commit(commit);
    return 0;
}

/* The next step with the same target, which puts back what this one changes for a while; or NULL.
 */
static const struct step *later_step(const step_list *steps, const struct step *step)
{
    for (const struct step *later = step + 1; later < steps->items + steps->count; later++)
        if (!later->type->is_action && target_equal(later->target, step->target))
            return later;
    return NULL;
}

static bool must_reverse(const struct commit *commit, const struct step *step)
{
    const struct step *later = later_step(&commit->plan->steps, step);

    if (step->status != STEP_DONE || !step->type->reverse || step->lasts)
        return false;
    return !commit->acted || (later && later->status != STEP_DONE && !may_have_lasted(later));
}

static const char *cordons_left(struct arena *arena, const step_list *steps)
{
    string_list nodes = steps_cordons_left(arena, steps);

    return nodes.count
               ? arena_printf(arena,
                              "; %s may still be cordoned, which `undo` or `node uncordon` lifts",
                              strings_phrase(arena, &nodes, 5))
               : "";
}

static void finish_reversing(struct commit *commit)
{
    struct error *err = &commit->error, ignored;
    bool remains = commit->acted, reverted = false;

    vec_each(step, &commit->plan->steps) {
        remains |= step->status == STEP_DONE || step->status == STEP_UNKNOWN;
        reverted |= step->status == STEP_REVERTED;
    }
    remains |= reverted && commit->entry.irreversible.count > 0;
    commit->entry.state = remains ? ENTRY_INCOMPLETE : ENTRY_FAILED;
    journal_append(&commit->journal, &commit->entry, &ignored);
    /* The outcome comes first, so that a long cause is what gets cut off. */
    if (remains)
        error_set(err, ERROR_INCOMPLETE, "",
                  "some of the change remains or may remain (see `gpuadm history %s`)%s: %s",
                  commit->id, cordons_left(commit->plan->arena, &commit->plan->steps),
                  err->message);
    else if (reverted)
        error_set(err, err->code == ERROR_INVALID ? ERROR_SERVER : err->code, "",
                  "the commit failed, and what it had written was reversed: %s", err->message);
    end_commit(commit, commit->blocked && !remains ? COMMIT_BLOCKED : COMMIT_FAILED);
}

static int reverse_next(struct commit *commit)
{
    struct step *step, *reverse = &commit->reverse;
    struct error ignored;

    if (commit->done == commit->plan->steps.count) {
        finish_reversing(commit);
        return 0;
    }
    step = step_to_reverse(commit);
    reverse->type = NULL;
    if (must_reverse(commit, step) &&
        step->type->reverse(commit->plan->arena, step, step->after, reverse, &ignored)) {
        /* A full disk must not keep the cluster from being put back. */
        journal_append(&commit->journal, &commit->entry, &ignored);
        if (reverse->type)
            return start_task(commit, reverse);
        step->status = STEP_REVERTED;
    }
    commit->done++;
    return 0;
}

int commit_advance(struct commit *commit)
{
    if (commit->task.step)
        return continue_task(commit);
    switch (commit->phase) {
    case COMMIT_LOCKING:
        return take_lock(commit);
    case COMMIT_DRY_RUN:
        return dry_run_next(commit);
    case COMMIT_WRITING:
        return write_next(commit);
    case COMMIT_REVERSING:
        return reverse_next(commit);
    case COMMIT_RECORDING:
        if (!request_answered(commit->record) && clock_ticks() < commit->record_due)
            return POLL_MS;
        request_cancel(commit->record);
        enter(commit, commit->ending);
        return 0;
    default:
        return 0;
    }
}

bool commit_needs_terminal(const struct commit *commit)
{
    const step_list *steps = &commit->plan->steps;

    if (commit->phase != COMMIT_WRITING || commit->stopping || commit->done == steps->count)
        return false;
    return steps->items[commit->done].type->takes_terminal;
}

void commit_stop(struct commit *commit)
{
    bool has_task = commit->task.step != NULL;

    commit->stopping = true;
    if (commit->phase < COMMIT_WRITING && !has_task)
        interrupt(commit);
    else if (has_task && (commit->task.dry_run || !commit->task.request))
        cancel_task(commit, STEP_FAILED);
}

void commit_abandon_step(struct commit *commit)
{
    commit_stop(commit);
    if (commit->task.step)
        cancel_task(commit, STEP_UNKNOWN);
}
