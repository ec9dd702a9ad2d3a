#include "core/change/undo.h"

#include "core/change/conflict.h"
#include "core/change/local.h"

static bool belongs_to(const struct entry *entry, const struct source *source)
{
    return streq(entry->source, source->identity) || steps_are_local(&entry->steps);
}

static bool ran_a_command(const struct entry *entry)
{
    return entry->steps.count > 0 && step_is_run(&entry->steps.items[entry->steps.count - 1]);
}

static bool can_undo(const struct entry *entry, const struct source *source, struct error *err)
{
    if (entry->state == ENTRY_DAMAGED)
        return fail(err, ERROR_IO, "entry %s cannot be read: %s; name another one to undo",
                    entry->id, entry->failure);
    if (ran_a_command(entry))
        return fail(err, ERROR_CONFLICT,
                    "entry %s ran a command, which cannot be undone; name another one to undo",
                    entry->id);
    if (!belongs_to(entry, source))
        return fail(err, ERROR_CONFLICT, "entry %s changed %s, and this is %s", entry->id,
                    entry->source, source->identity);
    if (*entry->undone_by)
        return fail(err, ERROR_CONFLICT, "entry %s has already been undone by entry %s", entry->id,
                    entry->undone_by);
    if (entry->state == ENTRY_RUNNING)
        return fail(err, ERROR_CONFLICT, "entry %s is still being committed", entry->id);
    return entry->state != ENTRY_FAILED ||
           fail(err, ERROR_NOT_FOUND, "entry %s failed and left nothing to undo", entry->id);
}

/* The newest entry may be the one that is meant, so it is never passed over for being beyond
 * undoing. */
static bool is_next_in_line(const struct entry *entry, const struct source *source, bool newest)
{
    if (entry->state == ENTRY_DAMAGED || ran_a_command(entry))
        return newest;
    return belongs_to(entry, source) && entry->state != ENTRY_FAILED && !*entry->undone_by &&
           (!*entry->undoes || entry->state != ENTRY_DONE);
}

const struct entry *undo_choose(struct arena *arena, const struct source *source, const char *id,
                                struct error *err)
{
    entry_list entries = { 0 };

    if (!journal_read(arena, &entries, err))
        return NULL;
    for (size_t i = entries.count; i-- > 0;) {
        const struct entry *entry = &entries.items[i];

        if (id ? streq(entry->id, id) : is_next_in_line(entry, source, i + 1 == entries.count))
            return can_undo(entry, source, err) ? entry : NULL;
    }
    if (id)
        error_set(err, ERROR_NOT_FOUND, "", "the history has no entry \"%s\"", id);
    else
        error_set(err, ERROR_NOT_FOUND, "", "there is nothing to undo on %s", source->label);
    return NULL;
}

/* The object as the plan has it, or JSON null if there is none. NULL on failure. */
static json_t *state_now(struct plan *plan, struct target target, struct error *err)
{
    json_t *doc;

    if (cluster_get(plan->after, target))
        return plan_edit(plan, target, err);
    if (cluster_knows(plan->after, KIND_BIT(kind_id_of(target.kind))))
        return json_null();
    doc = source_fetch(plan->source, plan->arena, target, err);
    return doc || err->code != ERROR_NOT_FOUND ? doc : json_null();
}

static bool reverse_file_step(struct plan *plan, const struct step *step, struct error *err)
{
    const json_t *now = file_state(plan->arena, step->target.name, err);

    if (!now || json_equal(now, state_or_null(step->before)))
        return now != NULL;
    if (!json_equal(now, state_or_null(step->after)))
        return fail(err, ERROR_CONFLICT, "conflict: %s has been changed since", step->target.name);
    plan_restore(plan, step->target, step->after, step->before);
    plan_confirm(plan, step->target.name);
    return true;
}

/* A step whose outcome is unknown may not have happened, which makes it nothing to reverse. */
static bool reverse_step(struct plan *plan, const struct step *step, struct error *err)
{
    struct arena *arena = plan->arena;
    json_t *now = state_now(plan, step->target, err), *restored = NULL;
    const char *name = target_text(arena, step->target);

    if (!now)
        return false;
    if (json_is_null(now) && step->after)
        return !step->before ||
               fail(err, ERROR_CONFLICT, "conflict: %s has been deleted since", name);
    if (!json_is_null(now) && !step->after)
        return step->status == STEP_UNKNOWN ||
               fail(err, ERROR_EXISTS, "conflict: %s exists again", name);
    if (!step->before && !change_still_holds(arena, step->after, now, err))
        return false;
    if (!step->after)
        restored = manifest_clean(arena, step->before);
    else if (step->before &&
             !(restored = change_rebased(arena, step->after, step->before, now, err)))
        return false;
    plan_restore(plan, step->target, json_is_null(now) ? NULL : now, restored);
    if (!restored)
        plan_confirm(plan, step->target.name);
    return true;
}

bool plan_undo(struct plan *plan, const struct entry *entry, struct error *err)
{
    for (size_t i = entry->steps.count; i-- > 0;) {
        const struct step *step = &entry->steps.items[i];

        if ((step->status == STEP_DONE || step->status == STEP_UNKNOWN) &&
            !(step->target.kind ? reverse_step : reverse_file_step)(plan, step, err))
            return fail_at(err, "cannot undo entry %s: ", entry->id);
    }
    if (entry->irreversible.count > 0 && entry->steps.count > 0) {
        finding_add(
            &plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE, entry->steps.items->target,
            "Undo cannot take back all that entry %s did: evicted pods stay evicted", entry->id);
        vec_each(loss, &entry->irreversible)
            finding_evidence(&plan->findings, "%s", *loss);
    }
    plan->undoes = entry->id;
    return true;
}
