/* `help`, made from the command and field tables. */
#include "tui/cli/help.h"

#include "forms/general_forms.h"

enum { TERM_WIDTH = 28 };

const struct definition help_invocations[] = {
    { "[OPTIONS]", "the console" },
    { "[OPTIONS] [--batch] COMMAND", "one command" },
    { "[OPTIONS] --batch < SCRIPT", "changes, one a line, as one plan" },
    { 0 },
};

const struct definition help_exit_statuses[] = {
    { "0", "Done, or the answer is yes: it fits, it is admitted, no error was found" },
    { "1", "It could not be done: connection, permission, conflict, not found, already exists. No "
           "change remains" },
    { "2", "Bad usage or invalid input. Nothing was written" },
    { "3", "The answer is no: an error stopped the plan or was found, it does not fit, it would "
           "wait. Nothing was written" },
    { "4", "Something was or may have been written, and remains; `history` shows what" },
    { 0 },
};

static void define(struct page *page, const char *term, const char *meaning)
{
    page_line(page, ROLE_ACCENT, "  %-*s ", TERM_WIDTH, term);
    page_hang(page);
    page_put(page, ROLE_TEXT, "%s", meaning);
}

const char *field_usage(struct arena *arena, const struct field *field)
{
    const char *more = field->flags & FIELD_REPEATED ? "..." : "";

    if (field->flags & FIELD_OPERAND)
        return arena_printf(arena, "%s%s", field->placeholder, more);
    return arena_printf(
        arena, "%s--%s%s%s%s", field->letter ? arena_printf(arena, "-%c, ", field->letter) : "",
        field->name, field->placeholder ? " " : "", text_or(field->placeholder, ""), more);
}

const char *field_meaning(struct arena *arena, const struct field *field)
{
    string_list choices = strings_of(arena, field->choices);

    return arena_printf(arena, "%s%s%s", field->help, choices.count ? ": " : "",
                        strings_join(arena, &choices, ", "));
}

const char *field_remark(struct arena *arena, const struct field *field)
{
    if (field->initial)
        return arena_printf(arena, " (default %s)", field->initial);
    return (field->flags & FIELD_REQUIRED) && !(field->flags & FIELD_OPERAND) ? " (required)" : "";
}

static void describe_form(struct page *page, const struct field *form)
{
    for (const struct field *field = form; field && field->name; field++) {
        define(page, field_usage(page->arena, field), field_meaning(page->arena, field));
        page_put(page, ROLE_MUTED, "%s", field_remark(page->arena, field));
    }
}

const char *command_usage(struct arena *arena, const struct command *command)
{
    const char *usage = command->name;

    for (const struct field *field = command->form; field && field->name; field++)
        if (field->flags & FIELD_OPERAND)
            usage = arena_printf(arena, field->flags & FIELD_REQUIRED ? "%s %s" : "%s [%s]", usage,
                                 field_usage(arena, field));
    return usage;
}

static void describe_command(struct page *page, const struct command *command)
{
    page_line(page, ROLE_HEADING, "Usage: gpuadm %s [OPTIONS]",
              command_usage(page->arena, command));
    page_gap(page);
    page_line(page, ROLE_TEXT, "%s.", command->summary);
    page_gap(page);
    describe_form(page, command->form);
    page_gap(page);
    page_line(page, ROLE_MUTED, "`gpuadm help` lists the options that all commands take.");
}

static json_t *command_json(struct arena *arena, const struct command *command)
{
    json_t *fields = json_array();

    for (const struct field *field = command->form; field && field->name; field++)
        json_array_append_new(
            fields, json_pack("{ss ss}", "usage", field_usage(arena, field), "help", field->help));
    return json_pack("{ss ss sb so}", "name", command->name, "summary", command->summary, "writes",
                     command->change != NULL, "fields", fields);
}

static void introduce(struct page *page)
{
    page_line(page, ROLE_TEXT,
              "gpuadm administers GPU clusters, and simulates each change before it is committed.");
    page_gap(page);
    for (const struct definition *way = help_invocations; way->term; way++)
        page_line(page, ROLE_TEXT, "%-6s gpuadm %-29s %s", way == help_invocations ? "Usage:" : "",
                  way->term, way->meaning);
    page_heading(page, "Commands");
}

static void conclude(struct page *page)
{
    page_heading(page, "Options");
    describe_form(page, option_form);
    page_heading(page, "Exit status");
    for (const struct definition *status = help_exit_statuses; status->term; status++) {
        page_line(page, ROLE_ACCENT, "  %s  ", status->term);
        page_hang(page);
        page_put(page, ROLE_TEXT, "%s", status->meaning);
    }
}

static bool help(const struct call *call, struct report *report, struct error *err)
{
    string_list words = values_all(call->arena, &call->values, "topic");
    const char *topic = strings_join(call->arena, &words, " "),
               *prefix = arena_printf(call->arena, "%s ", topic);
    const struct command *command;

    report->json = arena_json(call->arena, json_pack("{s[]}", "commands"));
    if (!*topic)
        introduce(&report->page);
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (streq(command->name, topic))
            describe_command(&report->page, command);
        else if (!*topic || starts_with(command->name, prefix))
            define(&report->page, command->name, command->summary);
        else
            continue;
        json_array_append_new(doc_at(report->json, "commands"), command_json(call->arena, command));
    }
    if (!*topic)
        conclude(&report->page);
    return report->page.lines.count > 0 ||
           fail(err, ERROR_USAGE, "there is no command \"%s\"; `gpuadm help` lists them", topic);
}

static string_list suggest_topics(const struct call *call)
{
    string_list words = values_all(call->arena, &call->values, "topic");

    vec_push(call->arena, &words, "");
    return command_words_after(call->arena, strings_join(call->arena, &words, " "));
}

const struct command help_commands[] = {
    { "help", "Show help for gpuadm, a noun or a command", help_form, 0, help,
      .suggest = suggest_topics, .flags = COMMAND_OFFLINE },
    { 0 },
};
