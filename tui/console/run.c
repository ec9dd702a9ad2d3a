/* From a command line to the panel that serves it. */
#include "tui/console/panels/panels.h"

#include "core/base/words.h"
#include "forms/general_forms.h"
#include "tui/console/incomplete.h"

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
    if (report->page.lines.count == 0) {
        error_set(&console->message, ERROR_USAGE, "", "here %s needs a file to write to",
                  call->command->name);
        return;
    }
    if (console->top->type->modal)
        panel_pop(console, NULL, 0);
    console_say(console, "%s", report->page.lines.items->spans.items->text);
}

/* Whether the line only says which subject the open view should show. */
static bool names_subject(const struct console *console, const struct call *call)
{
    const struct view_type *view = console->view;

    return view->subject && call->command == command_of_line(view->list) &&
           call->values.count == (size_t)call_given(call, view->subject);
}

static void proceed(struct console *console, struct call *call, const string_list *words)
{
    keep_subject(console, call);
    if (call->command->flags & COMMAND_ACTS)
        act(console, call);
    else if (names_subject(console, call))
        open_view(console, console->view);
    else
        (call_changes(call) ? push_review : push_report)(console, words);
}

static bool prepare_or_complain(struct console *console, struct arena *arena,
                                const string_list *words, struct call *call)
{
    struct error err;

    if (!prepare_call(console, arena, words, call, &err)) {
        call_explain(call, &err);
        console_complain(console, &err);
        return false;
    }
    return !(console->read_only && call_changes(call)) ||
           fail(&console->message, ERROR_USAGE, "the console was opened with --read-only");
}

void run_form(struct console *console, const string_list *words)
{
    struct arena scratch = { 0 };
    struct call call;

    if (prepare_or_complain(console, &scratch, words, &call))
        proceed(console, &call, words);
    arena_release(&scratch);
}

static void open_form(struct console *console, const struct call *call, const string_list *words,
                      struct dialog_start start)
{
    const struct view_type *view = console->view;

    if (start.field && names_subject(console, call) && streq(start.field, view->subject))
        start.question = arena_printf(call->arena, "%s: which folder?", view->title);
    push_dialog(console, words, start);
}

void run_words(struct console *console, const string_list *words, bool dialog_first)
{
    struct arena scratch = { 0 };
    struct call call;
    const struct field *awaited = call_parse_start(&scratch, words, &call).awaited;
    string_list line = strings_copy(&scratch, words);

    /* A flag at the end, without its value, is left to the dialog. */
    awaited = call.command && call.command->form ? awaited : NULL;
    line.count -= awaited != NULL;
    if (!prepare_or_complain(console, &scratch, &line, &call)) {
        arena_release(&scratch);
        return;
    }
    if (awaited || dialog_first) {
        open_form(console, &call, &line, (struct dialog_start){ awaited ? awaited->name : NULL });
    } else if (call_is_incomplete(console, &call)) {
        if (lacks_last_operand(&call))
            vec_push(&scratch, &line, "");
        open_form(console, &call, &line,
                  (struct dialog_start){ .incomplete = call.values.count > 0 });
    } else {
        proceed(console, &call, &line);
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
