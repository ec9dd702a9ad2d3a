#include "core/change/commit.h"

#include "core/base/patch.h"
#include "core/change/conflict.h"
#include "core/change/journal.h"
#include "core/change/local.h"
#include "core/change/runtime_trial.h"
#include "core/model/profile.h"

#include <unistd.h>

enum { MOST_ATTEMPTS = 5 };

static enum write_verb verb_of(const struct step *step)
{
    if (!step->before)
        return WRITE_CREATE;
    return step->after ? WRITE_PATCH : WRITE_DELETE;
}

static json_t *send(struct plan *plan, const struct step *step, bool dry_run, struct error *err)
{
    struct write write = {
        .verb = verb_of(step),
        .target = step->target,
        .api_version = doc_text(step->before ? step->before : step->after, "apiVersion"),
        .body = verb_of(step) == WRITE_PATCH ? patch_between(plan->arena, step->before, step->after)
                                             : step->after,
        .uid = doc_text(step->before, "metadata.uid"),
        .resource_version = doc_text(step->before, "metadata.resourceVersion"),
        .dry_run = dry_run,
    };

    return source_write(plan->source, plan->arena, &write, err);
}

/* Moves the step onto the object as it is now, if the fields that it changes are untouched. */
static bool catch_up(struct plan *plan, struct step *step, struct error *err)
{
    json_t *current = source_fetch(plan->source, plan->arena, step->target, err), *after = NULL;

    if (!current)
        return false;
    if (!streq(doc_text(current, "metadata.uid"), doc_text(step->before, "metadata.uid")))
        return fail(err, ERROR_CONFLICT,
                    "conflict: %s has been deleted and made again in the meantime",
                    target_text(plan->arena, step->target));
    if (step->after &&
        !(after = change_rebased(plan->arena, step->before, step->after, current, err)))
        return false;
    if (!step->after && !change_still_holds(plan->arena, step->before, current, err))
        return false;
    step->before = current;
    step->after = after;
    return true;
}

static json_t *perform(struct plan *plan, struct step *step, bool dry_run, struct error *err)
{
    json_t *stored = step->target.kind ? send(plan, step, dry_run, err)
                                       : local_perform(plan->arena, step, dry_run, err);

    for (int attempt = 1; !stored && err->code == ERROR_CONFLICT && step->before &&
                          step->target.kind && attempt < MOST_ATTEMPTS;
         attempt++) {
        if (!catch_up(plan, step, err))
            return NULL;
        stored = send(plan, step, dry_run, err);
    }
    if (!stored && err->code != ERROR_CONNECTION && err->code != ERROR_UNAUTHORIZED)
        error_prefix(err, "cannot %s %s: ", step_action(step),
                     target_text(plan->arena, step->target));
    if (!stored && strstr(err->message, "denied") && profile_retirement(step->target.kind))
        error_append(err, "\n%s", profile_retirement(step->target.kind));
    return stored;
}

static void put_deletes_last(struct plan *plan)
{
    step_list ordered = { 0 };

    for (int deletes = 0; deletes < 2; deletes++)
        vec_each(step, &plan->steps)
            if ((step->after == NULL) == deletes)
                vec_push(plan->arena, &ordered, *step);
    plan->steps = ordered;
}

static bool makes_namespace_of(const struct plan *plan, const struct step *step)
{
    return !cluster_find(plan->before, KIND_NAMESPACE, "", step->target.namespace) &&
           cluster_find(plan->after, KIND_NAMESPACE, "", step->target.namespace);
}

bool plan_rehearse(struct plan *plan, struct error *err)
{
    put_deletes_last(plan);
    vec_each(step, &plan->steps)
        if (!makes_namespace_of(plan, step) &&
            !(rehearse_inner_runtime(plan, step, err) && perform(plan, step, true, err)))
            return false;
    return true;
}

/* After a write that got no clear answer, looks at the object to see whether it happened. */
static enum step_status look_at_outcome(struct plan *plan, struct step *step)
{
    struct error err;
    json_t *current = source_fetch(plan->source, plan->arena, step->target, &err);
    const json_t *rebased;

    if (!current)
        return err.code == ERROR_NOT_FOUND && !step->after ? STEP_DONE : STEP_UNKNOWN;
    rebased =
        step->after ? change_rebased(plan->arena, step->before, step->after, current, &err) : NULL;
    /* A write that has not landed yet may still do so, unless it can be seen that it did. */
    if (!json_equal(rebased, current))
        return STEP_UNKNOWN;
    step->after = current;
    return STEP_DONE;
}

static bool write_step(struct plan *plan, struct step *step, struct error *err)
{
    json_t *stored = perform(plan, step, false, err);

    if (stored) {
        step->after = step->after ? stored : NULL;
        step->status = STEP_DONE;
    } else if (err->code == ERROR_NO_REPLY || err->code == ERROR_SERVER) {
        step->status = look_at_outcome(plan, step);
        /* A server that has answered is no longer at work on the request. */
        if (step->status == STEP_UNKNOWN && err->code == ERROR_SERVER &&
            perform(plan, &(struct step){ step->target, step->before, step->after }, true,
                    &(struct error){ 0 }))
            step->status = STEP_FAILED;
    } else {
        step->status = err->code == ERROR_INCOMPLETE ? STEP_UNKNOWN : STEP_FAILED;
    }
    return step->status == STEP_DONE;
}

static void reverse_step(struct plan *plan, struct step *step)
{
    struct step reverse = { .target = step->target, .before = step->after };
    struct error err;

    if (step->run)
        return;
    if (!step->target.kind)
        reverse.after = step->before;
    else if (verb_of(step) == WRITE_DELETE)
        reverse.after = manifest_clean(plan->arena, step->before);
    else if (verb_of(step) == WRITE_PATCH &&
             !(reverse.after =
                   change_rebased(plan->arena, step->after, step->before, step->after, &err)))
        return; /* a step without an `after` would delete the object */
    if (write_step(plan, &reverse, &err))
        step->status = STEP_REVERTED;
}

static bool proceed(const struct commit_hook *hook, const struct plan *plan, size_t done,
                    struct error *err)
{
    return hook->proceed(hook->context, done < plan->steps.count ? &plan->steps.items[done] : NULL,
                         done, plan->steps.count) ||
           fail(err, ERROR_INTERRUPTED, "the commit was interrupted");
}

static bool write_steps(struct plan *plan, struct entry *entry, const struct commit_hook *hook,
                        struct error *err)
{
    for (size_t i = 0; i < plan->steps.count; i++) {
        struct step *step = &plan->steps.items[i];

        if (!proceed(hook, plan, i, err))
            return false;
        /* One save records the step before as done, and this one as under way. */
        step->status = STEP_UNKNOWN;
        if (!journal_save(entry, err)) {
            step->status = STEP_PLANNED;
            return false;
        }
        if (!write_step(plan, step, err))
            return false;
    }
    entry->state = ENTRY_DONE;
    /* A command that has run to its end cannot be cancelled any more. */
    return (proceed(hook, plan, plan->steps.count, err) || plan_runs_command(plan)) &&
           journal_save(entry, err);
}

static void roll_back(struct plan *plan, struct entry *entry, struct error *err)
{
    bool remains = false, reverted = false;
    struct error ignored;

    entry->state = ENTRY_RUNNING;
    entry->failure = arena_strdup(plan->arena, err->message);
    for (size_t i = plan->steps.count; i-- > 0;) {
        struct step *step = &plan->steps.items[i];

        if (step->status == STEP_DONE) {
            journal_save(entry, &ignored);
            reverse_step(plan, step);
        }
        remains |= step->status == STEP_DONE || step->status == STEP_UNKNOWN;
        reverted |= step->status == STEP_REVERTED;
    }
    remains |= reverted && entry->irreversible.count > 0;
    entry->state = remains ? ENTRY_INCOMPLETE : ENTRY_FAILED;
    journal_save(entry, &ignored);
    if (remains)
        error_set(err, ERROR_INCOMPLETE, "",
                  "%s; some of the change remains or may remain: see `gpuadm history %s`",
                  err->message, entry->id);
    else if (reverted)
        error_set(err, err->code == ERROR_INVALID ? ERROR_SERVER : err->code, "",
                  "%s; what had been written was reversed", err->message);
}

bool plan_commit(struct plan *plan, const struct commit_hook *hook, const char **id,
                 struct error *err)
{
    struct entry entry = {
        .time = plan->now,
        .source = steps_are_local(&plan->steps) ? "local" : plan->source->identity,
        .user = plan->source->user,
        .command = plan->command,
        .undoes = text_or(plan->undoes, ""),
        .failure = "",
    };
    int lock;
    bool ok;

    *id = NULL;
    if (plan->steps.count == 0)
        return true;
    if (!plan_rehearse(plan, err) || (lock = journal_begin(plan->arena, &entry, err)) < 0)
        return false;
    entry.steps = plan->steps;
    vec_each(finding, &plan->findings.list)
        if (finding->cause == CAUSE_WOULD_EVICT)
            vec_push(plan->arena, &entry.irreversible, finding->summary);
    if (!(ok = write_steps(plan, &entry, hook, err)))
        roll_back(plan, &entry, err);
    *id = entry.id;
    close(lock);
    return ok;
}
