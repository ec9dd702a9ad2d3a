/* Between a dialog's inputs and its command. */
#include "tui/console/panels/dialog.h"

#include "core/base/words.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/sim/scheduler/reach.h"
#include "forms/flags.h"
#include "forms/general_forms.h"
#include "tui/console/panels/panels.h"

/* NULL if the field has no value. */
static const char *text_for(struct arena *arena, const value_list *values,
                            const struct field *field)
{
    string_list texts = values_all(arena, values, field->name);

    if (texts.count == 0)
        return NULL;
    return field->flags & FIELD_REPEATED ? words_join(arena, &texts)
                                         : values_text(values, field->name);
}

static const char *default_text(const struct field *field)
{
    return text_or(field->initial, field->type == FIELD_SWITCH ? "false" : "");
}

/* Leaves in `offer` only the values that the command offers for the operands that are fixed. */
static bool prefill(const struct dialog *dialog, struct arena *arena, struct call *offer,
                    struct error *err)
{
    size_t given = dialog->base.values.count;
    bool has_operands = true;

    *offer = dialog->base;
    offer->arena = arena;
    offer->values = (value_list){ 0 };
    vec_each(value, &dialog->base.values)
        vec_push(arena, &offer->values, *value);
    for (const struct field *field = offer->command->form; field && field->name; field++)
        has_operands &= !(field->flags & FIELD_OPERAND) || !(field->flags & FIELD_REQUIRED) ||
                        values_text(&offer->values, field->name);
    source_follow(offer->source, offer->command->needs);
    if (offer->command->prefill && has_operands && !call_prefill(offer, err))
        return false;
    if (given > 0)
        offer->values = (value_list){ offer->values.items + given, offer->values.count - given };
    return true;
}

/* An operand that the other fields were filled from cannot be changed any more. */
static bool is_asked(const struct call *call, const struct call *offer, const struct field *field)
{
    bool given = values_text(&call->values, field->name) != NULL;

    if (field->flags & FIELD_BATCH_ONLY)
        return false;
    if (given)
        return !(field->flags & FIELD_OPERAND) || !call->command->prefill;
    return !strings_contain(&offer->withheld, field->name);
}

bool dialog_fill(struct dialog *dialog, struct error *err)
{
    struct arena *arena = &dialog->panel.arena;
    value_list kept = { 0 };
    struct call offered;

    if (!prefill(dialog, arena, &offered, err))
        return false;
    for (const struct field *field = dialog->base.command->form; field && field->name; field++) {
        const char *given = text_for(arena, &dialog->base.values, field),
                   *offer = text_for(arena, &offered.values, field);
        struct input *input;

        if (!is_asked(&dialog->base, &offered, field))
            continue;
        input = vec_add(arena, &dialog->inputs);
        *input = (struct input){ field, .initial = offer ? offer : default_text(field) };
        line_edit_set(&input->edit, given ? given : input->initial);
        dialog->focus += given && *given && dialog->focus + 1 == dialog->inputs.count;
    }
    vec_each(value, &dialog->base.values)
        if (!is_asked(&dialog->base, &offered, value->field))
            vec_push(arena, &kept, *value);
    dialog->base.values = kept;
    /* Room for the namespace, since an editor may be pointing into the inputs by then. */
    vec_reserve(arena, &dialog->inputs, dialog->inputs.count + 1);
    dialog->focus = dialog->focus < dialog->inputs.count ? dialog->focus : 0;
    return dialog->inputs.count > 0 ||
           fail(err, ERROR_USAGE, "%s has no fields", dialog->base.command->name);
}

static bool add_input(struct arena *arena, const struct input *input, value_list *values,
                      struct error *err)
{
    const struct field *field = input->field;
    const char *text = buf_text(&input->edit.text);
    bool needed = field->type == FIELD_DOCUMENT || (field->flags & FIELD_REQUIRED);
    string_list words = { 0 };

    if ((needed && !*text) || (!needed && streq(text, input->initial)) ||
        (!*text && field->type != FIELD_TEXT))
        return true;
    if ((field->flags & FIELD_REPEATED) && !words_next(arena, &text, &words, err))
        return fail_field(err, arena_printf(arena, "--%s", field->name), "%s", err->message);
    if (words.count == 0)
        vec_push(arena, &words, text);
    vec_each(word, &words)
        if (!values_add(arena, values, field, *word, err))
            return false;
    return true;
}

struct call dialog_so_far(const struct dialog *dialog, struct arena *arena)
{
    struct call call = dialog->base;
    struct error ignored;

    call.arena = arena;
    call.values = (value_list){ 0 };
    vec_each(value, &dialog->base.values)
        vec_push(arena, &call.values, *value);
    for (size_t i = 0; i < dialog->focus; i++)
        add_input(arena, &dialog->inputs.items[i], &call.values, &ignored);
    return call;
}

bool dialog_words(const struct dialog *dialog, struct arena *arena, string_list *words,
                  struct error *err)
{
    value_list values = { 0 };

    vec_each(value, &dialog->base.values)
        vec_push(arena, &values, *value);
    vec_each(input, &dialog->inputs)
        if (!add_input(arena, input, &values, err))
            return false;
    if (!values_complete(arena, &values, dialog->base.command->form, err))
        return false;
    *words = strings_split(arena, dialog->base.command->name, ' ');
    values_to_words(arena, &dialog->base.options, words);
    values_to_words(arena, &values, words);
    return true;
}

static void preview_profile(const struct plan *plan, const struct object *object,
                            struct page *preview)
{
    struct profile profile = profile_decode(plan->arena, object);
    struct reach reach = profile_reach(plan->arena, plan->after, &profile);
    struct findings findings = { .arena = plan->arena };
    size_t count = reach.eligible.count;

    if (*profile.queue) {
        page_line(preview, ROLE_MUTED, "The queue's flavors decide which nodes it runs on");
        return;
    }
    if (!cluster_knows(plan->after, KIND_BIT(KIND_NODE))) {
        page_line(preview, ROLE_WARNING, "? The nodes are not known");
        return;
    }
    page_line(preview, count ? ROLE_GOOD : ROLE_ERROR, "%s Fits on %zu node%s", count ? "✓" : "✗",
              count, plural(count));
    page_put(preview, ROLE_MUTED, "%s%s", count ? ": " : "",
             strings_phrase(plan->arena, &reach.eligible, 4));
    examine_profile(plan->after, &profile, &findings);
    if (findings.list.count > 0)
        page_line(preview, ROLE_WARNING, "  %s", findings.list.items->summary);
}

static bool try_command(struct console *console, struct dialog *dialog, bool thorough)
{
    struct arena *arena = &dialog->check_arena;
    struct error *err = &dialog->problem;
    string_list words;
    struct call call;
    struct plan *plan;

    if (!dialog_words(dialog, arena, &words, err) ||
        !prepare_call(console, arena, &words, &call, err))
        return false;
    /* Half a path is not worth reading, and a report may be slow. */
    vec_each(value, &call.values)
        if (value->field->type == FIELD_PATH && !thorough)
            return true;
    if (!console_has_loaded(console, call.command->needs))
        return true;
    if (!call_changes(&call))
        return !thorough || call_query(&call, report_new(arena), err);
    plan = plan_new(arena, console->source);
    if (!call_change(&call, plan, err))
        return false;
    vec_each(step, &plan->steps)
        if (step->after && profile_codec_of(step->target.kind))
            preview_profile(plan, cluster_get(plan->after, step->target), &dialog->preview);
    return true;
}

/* The namespace is asked for only once the command has said that it cannot tell. */
static const struct input *input_at_fault(struct dialog *dialog)
{
    const struct field *namespace = form_field(option_form, "namespace");
    const struct field *field =
        form_field_for(option_form, dialog->problem.field) == namespace
            ? namespace
            : form_field_for(dialog->base.command->form, dialog->problem.field);
    struct input *added;

    vec_each(input, &dialog->inputs)
        if (input->field == field)
            return input;
    if (field != namespace)
        return NULL;
    added = vec_add(&dialog->panel.arena, &dialog->inputs);
    *added = (struct input){ field, .initial = "" };
    return added;
}

static bool is_untouched(const struct input *input)
{
    return !input->touched && streq(buf_text(&input->edit.text), input->initial);
}

void dialog_check(struct console *console, struct dialog *dialog, bool thorough)
{
    arena_release(&dialog->check_arena);
    dialog->preview = (struct page){ &dialog->check_arena };
    dialog->at_fault = NULL;
    if (try_command(console, dialog, thorough)) {
        dialog->problem.code = ERROR_NONE;
        return;
    }
    dialog->at_fault = input_at_fault(dialog);
    /* Nobody wants to be scolded for a field that they have not reached yet. */
    if (!dialog->submitted &&
        (dialog->at_fault ? is_untouched(dialog->at_fault) : dialog->problem.code == ERROR_USAGE))
        dialog->problem.code = ERROR_NONE;
}

bool dialog_is_current(struct dialog *dialog)
{
    struct arena *arena = &dialog->panel.arena;
    struct call offered;
    bool current = true;

    if (!prefill(dialog, arena, &offered, &dialog->problem))
        return false;
    vec_each(input, &dialog->inputs) {
        const char *now = text_for(arena, &offered.values, input->field);

        if (streq(now = now ? now : default_text(input->field), input->initial))
            continue;
        if (streq(buf_text(&input->edit.text), input->initial))
            line_edit_set(&input->edit, now);
        input->initial = now;
        dialog->at_fault = input;
        current = fail(&dialog->problem, ERROR_CONFLICT,
                       "conflict: someone else has just changed this%s%.200s; submit again to "
                       "change the new version",
                       input->field->type == FIELD_DOCUMENT ? "" : " to ",
                       input->field->type == FIELD_DOCUMENT ? "" : word_quote(arena, now));
    }
    return current;
}
