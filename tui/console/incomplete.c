#include "tui/console/incomplete.h"

bool lacks_last_operand(const struct call *call)
{
    vec_each(value, &call->values) {
        const struct field *field = value->field;

        if (field->recognizes && !field->recognizes(value->text) &&
            cluster_find(call->cluster, kind_first(field[-1].kinds), "", value->text))
            return true;
    }
    return false;
}

bool is_about_subject(const struct view_type *view, const struct error *problem)
{
    return strstr(problem->field, view->subject) || strstr(problem->message, view->subject);
}

static bool lacks_an_alternative(const struct call *call)
{
    bool has_some = false;

    for (const struct field *field = call->command->form; field->name; field++) {
        if ((field->flags & FIELD_EITHER) && call_given(call, field->name))
            return false;
        has_some |= (field->flags & FIELD_EITHER) != 0;
    }
    return has_some;
}

static bool has_only_operands(const struct call *call)
{
    vec_each(value, &call->values)
        if (!(value->field->flags & FIELD_OPERAND))
            return false;
    return true;
}

/* While the cluster loads, only a value that was left out is surely the line's own fault. */
static bool form_can_mend(const struct call *call, const struct error *err, bool loaded)
{
    const struct field *field = form_field_for(call->command->form, err->field);

    if (!loaded)
        return field && starts_with(err->field, "--") && !call_given(call, field->name);
    return field || err->code == ERROR_USAGE;
}

static bool trial_falls_short(struct console *console, const struct call *call)
{
    struct source *source = console_source(console);
    bool loaded = console_has_loaded(console, call->command->needs);
    struct call trial = *call;
    struct plan *plan;
    struct error err;

    trial.preview = true;
    if (!call_changes(call))
        return !call_query(&trial, report_new(call->arena), &err) &&
               form_can_mend(call, &err, loaded);
    plan = plan_new(call->arena, source);
    if (!call_change(&trial, plan, &err))
        return form_can_mend(call, &err, loaded);
    /* An edit that names only what to edit. */
    return call->command->prefill && plan->steps.count == 0 && has_only_operands(call);
}

bool call_is_incomplete(struct console *console, const struct call *call)
{
    const struct command *command = call->command;
    struct error ignored;

    if (!command->form)
        return false;
    if (!values_complete(call->arena, &call->values, command->form, &ignored) ||
        lacks_an_alternative(call)) {
        console_source(console);
        return true;
    }
    if (command->flags & COMMAND_ACTS)
        return call->values.count == 0;
    /* Other reports need nothing more, and may be slow. */
    if (!call_changes(call) && !(command->flags & COMMAND_LOCAL) &&
        !((command->flags & COMMAND_CLUSTER_OPTIONAL) && call->values.count == 0))
        return false;
    return trial_falls_short(console, call) || (call_changes(call) && lacks_last_operand(call));
}
