/* From a command line to the panel that serves it. */
#include "tui/console/panels/panels.h"

#include "core/base/words.h"
#include "forms/general_forms.h"

static bool suits_the_console(const struct call *call, struct error *err)
{
    static const char *const usable[] = { "namespace", "all-namespaces", "confirm", "allow",
                                          "force",     "reason",         "timeout", "batch",
                                          "help",      "selector",       NULL };
    const char *stray = call_stray_option(call, usable);

    if (!call->command)
        return fail(err, ERROR_USAGE, "there is no command on this line");
    if (stray)
        return fail(
            err, ERROR_USAGE,
            "--%s is for the command line; here every change is reviewed before it is written",
            stray);
    vec_each(value, &call->values)
        if (value->field->type == FIELD_PATH && streq(value->text, "-"))
            return fail_field(err, arena_printf(call->arena, "--%s", value->field->name),
                              "the console has no standard input to read; name a file");
    return true;
}

static void recall_subject(const struct console *console, struct call *call)
{
    const char *flag = text_or(console->view->subject, "");
    const char *value = json_string_value(json_object_get(console->subjects, flag));
    const struct field *field = form_field(call->command->form, flag);

    if (value && field && !values_text(&call->values, flag))
        *vec_add(call->arena, &call->values) =
            (struct value){ field, arena_strdup(call->arena, value) };
}

static void keep_subject(struct console *console, const struct call *call)
{
    const char *flag = console->view->subject,
               *value = flag ? values_text(&call->values, flag) : NULL;

    if (!value)
        return;
    json_object_set_new(console->subjects, flag, json_string_nocheck(value));
    console->edit_count++;
}

bool prepare_call(struct console *console, struct arena *arena, const string_list *words,
                  struct call *call, struct error *err)
{
    const char *namespace = console->namespace ? arena_strdup(arena, console->namespace) : NULL;

    if (!call_parse(arena, words, call, err) || !suits_the_console(call, err) ||
        !call_bind(call, console->source, namespace, err))
        return false;
    if (console->read_only)
        values_add(arena, &call->options, form_field(option_form, "read-only"), "true", err);
    call->interactive = true;
    recall_subject(console, call);
    /* The namespace that is being looked at narrows lists; it does not decide where settings go. */
    if (call_changes(call) && !values_text(&call->options, "namespace") &&
        !values_text(&console->launch->options, "namespace"))
        call->namespace = NULL;
    return true;
}

static void act(struct console *console, struct call *call)
{
    struct report *report = report_new(call->arena);

    console_source(console);
    if (!call_query(call, report, &console->message))
        return;
    if (report->page.lines.count > 0)
        console_say(console, "%s", report->page.lines.items->spans.items->text);
    else
        error_set(&console->message, ERROR_USAGE, "", "here %s needs a file to write to",
                  call->command->name);
}

void run_words(struct console *console, const string_list *words, bool dialog_first)
{
    struct arena scratch = { 0 };
    struct call call;
    struct error err;

    if (!prepare_call(console, &scratch, words, &call, &err)) {
        call_explain(&call, &err);
        console_complain(console, &err);
    } else if (console->read_only && call_changes(&call)) {
        error_set(&console->message, ERROR_USAGE, "", "the console was opened with --read-only");
    } else if (call.command->flags & COMMAND_ACTS) {
        act(console, &call);
    } else if (dialog_first || !values_complete(&scratch, &call.values, call.command->form, &err)) {
        push_dialog(console, words);
    } else {
        keep_subject(console, &call);
        (call_changes(&call) ? push_review : push_report)(console, words);
    }
    arena_release(&scratch);
}

void run_line(struct console *console, const char *line)
{
    struct arena scratch = { 0 };
    string_list words = { 0 };

    if (words_next(&scratch, &line, &words, &console->message))
        run_words(console, &words, false);
    arena_release(&scratch);
}
