/* Between a dialog's inputs and its command. */
#include "tui/console/panels/dialog.h"

#include "core/base/words.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/sim/scheduler/reach.h"
#include "forms/flags.h"
#include "tui/console/panels/panels.h"
#include "tui/report/sharing_page.h"

static bool add_input(struct arena *arena, const struct input *input, value_list *values,
                      struct error *err)
{
    const struct field *field = input->field;
    const char *text = input_text(input);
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
        if (!values_add(arena, values, field,
                        field->type == FIELD_PATH ? path_from_home(arena, *word) : *word, err))
            return false;
    return true;
}

/* `first` is followed by the other parts of its operand. */
static bool add_parts(struct arena *arena, const struct input *first, value_list *values,
                      struct error *err)
{
    string_list pieces = { 0 };

    for (size_t i = 0; first->whole->parts[i].name; i++) {
        const char *text = trimmed(arena, input_text(&first[i]));

        if (first[i].hidden)
            continue;
        if (!*text)
            return fail_field(err, field_title(arena, first[i].field), "a value is required");
        vec_push(arena, &pieces, i == 0 ? lowered(arena, text) : text);
    }
    return values_add(arena, values, first->whole, strings_join(arena, &pieces, "/"), err);
}

static bool add_value(struct arena *arena, const struct input *input, value_list *values,
                      struct error *err)
{
    if (!input->whole)
        return add_input(arena, input, values, err);
    return input->field != input->whole->parts || add_parts(arena, input, values, err);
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
        add_value(arena, &dialog->inputs.items[i], &call.values, &ignored);
    return call;
}

bool dialog_words(const struct dialog *dialog, struct arena *arena, string_list *words,
                  struct error *err)
{
    value_list values = { 0 };

    vec_each(value, &dialog->base.values)
        vec_push(arena, &values, *value);
    vec_each(input, &dialog->inputs)
        if (!add_value(arena, input, &values, err))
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
        return !thorough || (call.command->flags & COMMAND_ACTS) ||
               call_query(&call, report_new(arena), err);
    plan = plan_new(arena, console->source);
    if (!call_change(&call, plan, err))
        return false;
    page_cards(&dialog->preview, plan);
    vec_each(step, &plan->steps)
        if (step->after && profile_codec_of(step->target.kind))
            preview_profile(plan, cluster_get(plan->after, step->target), &dialog->preview);
    return true;
}

static struct input *input_for(const struct dialog *dialog, const char *error_field)
{
    const struct field *field;

    if (starts_with(error_field, "--"))
        return dialog_input(dialog, error_field + 2);
    field = form_field_for(dialog->base.command->form, error_field);
    if (field && field->parts)
        field = form_field_for(field->parts, error_field);
    return field ? dialog_input(dialog, field->name) : NULL;
}

static const struct input *input_at_fault(struct dialog *dialog)
{
    struct input *input = input_for(dialog, dialog->problem.field);

    if (input && input->dormant)
        input->dormant = input->hidden = false;
    return input && !input->hidden ? input : NULL;
}

static bool is_untouched(const struct input *input)
{
    return !input->touched && streq(buf_text(&input->edit.text), input->initial);
}

void dialog_check(struct console *console, struct dialog *dialog, bool thorough)
{
    arena_release(&dialog->check_arena);
    dialog_follow(dialog);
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
