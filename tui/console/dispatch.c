/* From a key or a command line to the panel that serves it. */
#include "tui/console/panels.h"

#include "core/base/words.h"
#include "forms/general_forms.h"

static bool suits_the_console(const struct call *call, struct error *err)
{
    static const char *const usable[] = { "namespace", "all-namespaces", "confirm", "allow",
                                          "force",     "batch",          "help",    NULL };
    string_list allowed = strings_of(call->arena, usable);

    if (!call->command)
        return fail(err, ERROR_USAGE, "there is no command on this line");
    vec_each(option, &call->options)
        if (!strings_contain(&allowed, option->field->name))
            return fail(
                err, ERROR_USAGE,
                "--%s is for the command line; here every change is reviewed before it is written",
                option->field->name);
    vec_each(value, &call->values)
        if (value->field->type == FIELD_PATH && streq(value->text, "-"))
            return fail_field(err, arena_printf(call->arena, "--%s", value->field->name),
                              "the console has no standard input to read; name a file");
    return true;
}

bool prepare_call(struct console *console, struct arena *arena, const string_list *words,
                  struct call *call, struct error *err)
{
    const char *namespace = console->namespace ? arena_strdup(arena, console->namespace) : NULL;

    if (!call_parse(arena, words, call, err) || !suits_the_console(call, err) ||
        !call_bind(call, console->source, namespace, err))
        return false;
    if (values_switch(&console->launch->options, "read-only", false))
        values_add(arena, &call->options, form_field(option_form, "read-only"), "true", err);
    call->interactive = true;
    /* The namespace that is being looked at narrows lists; it does not decide where settings go. */
    if (call_changes(call) && !values_text(&call->options, "namespace") &&
        !values_text(&console->launch->options, "namespace"))
        call->namespace = NULL;
    return true;
}

static bool is_read_only(const struct console *console)
{
    return values_switch(&console->launch->options, "read-only", false);
}

static void act(struct console *console, struct call *call)
{
    struct report *report = report_new(call->arena);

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
    } else if (is_read_only(console) && call_changes(&call)) {
        error_set(&console->message, ERROR_USAGE, "", "the console was opened with --read-only");
    } else if (call.command->flags & COMMAND_ACTS) {
        act(console, &call);
    } else if (dialog_first || !values_complete(&scratch, &call.values, call.command->form, &err)) {
        push_dialog(console, words);
    } else {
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

/* The command that an action's line starts with. */
static const struct command *command_of(const struct action *action)
{
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++)
        if (starts_with(action->command, command->name) &&
            strchr(" ", action->command[strlen(command->name)]))
            break;
    return command;
}

const struct action *view_action(const struct console *console, const struct view_type *view,
                                 size_t index)
{
    for (const struct action *action = view ? view->actions : NULL; action && action->name;
         action++) {
        const struct command *command = command_of(action);

        if ((!is_read_only(console) || !command || command->query) && index-- == 0)
            return action;
    }
    return NULL;
}

void describe_key(struct page *page, const char *keys, const char *meaning)
{
    page_line(page, ROLE_ACCENT, "  %s%*s", keys, max_int(1, 18 - text_columns(keys)), "");
    page_hang(page);
    page_put(page, ROLE_TEXT, "%s", meaning);
}

static void describe_bindings(struct page *page, const struct binding *binding)
{
    for (; binding->run; binding++)
        describe_key(page,
                     arena_printf(page->arena, "%s %s", key_label(page->arena, binding->key),
                                  binding->alias ? key_label(page->arena, binding->alias) : ""),
                     binding->help);
}

static void write_help(struct page *page, const void *context)
{
    const struct console *console = context;
    const struct panel *bottom = console->top;
    const struct action *action;

    page_heading(page, console->view->title);
    for (size_t i = 0; (action = view_action(console, console->view, i)); i++)
        describe_key(page, key_label(page->arena, action->key),
                     command_of(action) ? command_of(action)->summary : action->name);
    while (bottom->below)
        bottom = bottom->below;
    page_heading(page, "Tables and text");
    describe_bindings(page, bottom->type->bindings);
    page_heading(page, "Everywhere");
    describe_key(page, "1 to 9", "Open that tab");
    describe_bindings(page, console_bindings);
    describe_bindings(page, universal_bindings);
    page_heading(page, "At the : prompt");
    describe_prompt(page);
}

static void show_help(struct console *console, struct panel *panel, int unused)
{
    (void)panel, (void)unused;
    push_page(console, "Help", write_help, console);
}

static void show_prompt(struct console *console, struct panel *panel, int unused)
{
    (void)panel, (void)unused;
    push_prompt(console);
}

static void step_tab(struct console *console, struct panel *panel, int direction)
{
    const struct view_type *next = NULL;

    (void)panel;
    for (int step = 1; step <= 9 && !next; step++)
        for (const struct view_type *const *view = view_types; *view; view++)
            if ((*view)->tab ==
                '1' + (max_int(console->view->tab, '0') - '1' + 18 + step * direction) % 9)
                next = *view;
    open_view(console, next ? next : console->view);
}

static void quit(struct console *console, struct panel *panel, int unused)
{
    (void)panel, (void)unused;
    console->quitting = true;
}

/* In a dialog, ctrl-c gives up the dialog and not the whole console. */
static void interrupt(struct console *console, struct panel *panel, int unused)
{
    (panel->type->modal ? panel_pop : quit)(console, panel, unused);
}

static void back_or_quit(struct console *console, struct panel *panel, int unused)
{
    (panel->below ? panel_pop : quit)(console, panel, unused);
}

static void redraw(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)panel, (void)unused;
    screen_invalidate();
}

const struct binding console_bindings[] = {
    { ':', 0, "command", "Open a view, or run any batch command", show_prompt },
    { '?', 0, "help", "Show this help", show_help },
    { PRESS_TAB, PRESS_RIGHT, NULL, "Open the next tab", step_tab, 1 },
    { PRESS_BACK_TAB, PRESS_LEFT, NULL, "Open the previous tab", step_tab, -1 },
    { 'q', 0, NULL, "Go back, or quit", back_or_quit },
    { 0 },
};

const struct binding universal_bindings[] = {
    { CTRL_KEY('l'), 0, NULL, "Draw the screen again", redraw },
    { CTRL_KEY('c'), 0, NULL, "Give up a dialog, or quit", interrupt },
    { 0 },
};
