#include "core/change/journal/undo.h"

#include "core/change/local.h"
#include "core/change/sharing/share.h"

static bool belongs_to(const struct entry *entry, const struct source *source)
{
    return streq(entry->source, source->identity) || entry->local;
}

static bool can_undo(const struct entry *entry, const struct source *source, struct error *err)
{
    if (entry->state == ENTRY_DAMAGED)
        return fail(err, ERROR_IO, "entry %s cannot be read: %s; name another one to undo",
                    entry->id, entry->failure);
    if (entry->ran_command)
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
    if (entry->state == ENTRY_FAILED)
        return fail(err, ERROR_NOT_FOUND, "entry %s failed and left nothing to undo", entry->id);
    return true;
}

/* The newest entry may be the one that is meant, so it is never passed over for being beyond
 * undoing. */
static bool is_next_in_line(const struct entry *entry, const struct source *source, bool newest)
{
    if (entry->state == ENTRY_DAMAGED || entry->ran_command)
        return newest;
    return belongs_to(entry, source) && entry->state != ENTRY_FAILED && !*entry->undone_by &&
           (!*entry->undoes || entry->state != ENTRY_DONE);
}

static const struct entry *next_in_line(struct arena *arena, const struct source *source,
                                        struct error *err)
{
    struct journal_reader reader;
    const struct entry *entry;

    if (!journal_open(arena, &reader, err))
        return NULL;
    for (bool newest = true; (entry = journal_next(&reader)); newest = false)
        if (is_next_in_line(entry, source, newest))
            return entry;
    error_set(err, ERROR_NOT_FOUND, "", "there is nothing to undo on %s", source->label);
    return NULL;
}

const struct entry *undo_choose(struct arena *arena, const struct source *source, const char *id,
                                struct error *err)
{
    const struct entry *entry =
        id ? journal_find(arena, id, err) : next_in_line(arena, source, err);

    if (!entry)
        return NULL;
    entry = journal_read_steps(arena, entry);
    return can_undo(entry, source, err) ? entry : NULL;
}

/* Sets `*now` to the step's target as the plan has it, or to NULL if there is none. */
static bool state_now(struct plan *plan, const struct step *step, json_t **now, struct error *err)
{
    struct target target = step->target;

    *now = NULL;
    if (step->type->local)
        return file_state(plan->arena, target.name, now, err);
    if (cluster_get(plan->after, target))
        return (*now = plan_edit(plan, target, err)) != NULL;
    if (cluster_knows(plan->after, KIND_BIT(kind_id_of(target.kind))))
        return true;
    *now = source_fetch(plan->source, plan->arena, target, err);
    return *now || err->code == ERROR_NOT_FOUND;
}

/* Reversing a delete gives the object a new uid, and earlier entries still mean that object. */
static bool restores(const struct entry *entry, const struct step *step, const json_t *now)
{
    if (step->status == STEP_REVERTED)
        return step->type->deletes && target_equal(step->target, target_of_doc(now));
    return *entry->undoes && step->type->creates && same_object(step->after, now);
}

static bool was_restored(const json_t *now)
{
    struct arena scratch = { 0 };
    struct journal_reader reader;
    struct error ignored;
    bool found = false, readable = journal_open(&scratch, &reader, &ignored);

    for (const struct entry *entry; readable && !found && (entry = journal_next(&reader));) {
        if (!*entry->undoes && entry->state == ENTRY_DONE)
            continue;
        entry = journal_read_steps(&scratch, entry);
        vec_each(step, &entry->steps)
            found |= restores(entry, step, now);
    }
    arena_release(&scratch);
    return found;
}

/* Whether `now` is somebody else's object, which only has the name of the one that was written. */
static bool is_namesake(const struct step *step, const json_t *now)
{
    return now && doc_at(step->after, "metadata.uid") && !same_object(step->after, now) &&
           !was_restored(now);
}

static bool reverse_step(struct plan *plan, const struct step *step, struct error *err)
{
    struct step reverse = { 0 };
    json_t *now;

    if (!step->type->reverse || (step->status != STEP_DONE && step->status != STEP_UNKNOWN))
        return true;
    if (!state_now(plan, step, &now, err))
        return false;
    if (is_namesake(step, now))
        now = NULL;
    if (!step->type->reverse(plan->arena, step, now, &reverse, err))
        return false;
    /* To ask for the undo is to confirm it. */
    reverse.confirmed = true;
    if (reverse.type)
        plan_add(plan, reverse);
    return true;
}

/* The layouts, keys and policy of the steps before `end` stay if any node has come to need them. */
static void reverse_gpu_settings(struct plan *plan, const struct entry *entry, size_t end)
{
    struct plan trial = *plan;
    struct error why;
    bool can = true;

    trial.steps = (step_list){ 0 };
    trial.after = cluster_fork(plan->arena, plan->after);
    for (size_t i = end; can && i-- > 0;)
        can = !kind_among(entry->steps.items[i].target.kind, KINDS_SHARING) ||
              reverse_step(&trial, &entry->steps.items[i], &why);
    if (can && (trial.steps.count == 0 || nodes_share_alike(plan->after, trial.after, &why))) {
        vec_each(step, &trial.steps)
            plan_add(plan, *step);
        return;
    }
    finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_SKIPPED, entry->steps.items[end].target,
                "What entry %s added to the GPU operator's settings stays: %s", entry->id,
                why.message);
}

/* A change of sharing is undone by another, which takes the place of its last step. */
static bool reverse_steps(struct plan *plan, const struct entry *entry, struct error *err)
{
    const struct step *move = last_sharing_move(&entry->steps);

    for (size_t i = entry->steps.count; i-- > 0;) {
        const struct step *step = &entry->steps.items[i];
        struct step rest = move ? without_sharing(plan->arena, &entry->steps, step) : *step;

        if (step == move) {
            if (!plan_share_back(plan, &entry->steps, err))
                return false;
            reverse_gpu_settings(plan, entry, i);
        }
        if (move && step < move && kind_among(step->target.kind, KINDS_SHARING))
            continue;
        if (rest.type && !reverse_step(plan, &rest, err))
            return false;
    }
    return true;
}

bool plan_undo(struct plan *plan, const struct entry *entry, struct error *err)
{
    string_list losses = strings_copy(plan->arena, &entry->irreversible);

    if (!reverse_steps(plan, entry, err))
        return fail_at(err, "cannot undo entry %s: ", entry->id);
    vec_each(step, &entry->steps)
        if (step->type == &step_evict &&
            (step->status == STEP_DONE || step->status == STEP_UNKNOWN))
            vec_push(plan->arena, &losses,
                     arena_printf(plan->arena, "%s was evicted",
                                  target_text(plan->arena, step->target)));
    if (losses.count > 0 && entry->steps.count > 0) {
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE,
                    entry->steps.items->target,
                    "Undo cannot reverse everything that entry %s did: evicted pods stay evicted",
                    entry->id);
        vec_each(loss, &losses)
            finding_evidence(&plan->findings, "%s", *loss);
    }
    plan->undoes = entry->id;
    return true;
}
