/* `help`, made from the command and field tables. */
#include "forms/general_forms.h"
#include "tui/commands/command.h"

enum { TERM_WIDTH = 28 };

static void define(struct page *page, const char *term, const char *meaning)
{
    page_line(page, ROLE_ACCENT, "  %-*s ", TERM_WIDTH, term);
    page_hang(page);
    page_put(page, ROLE_TEXT, "%s", meaning);
}

static const char *field_usage(struct arena *arena, const struct field *field)
{
    const char *more = field->flags & FIELD_REPEATED ? "..." : "";

    if (field->flags & FIELD_OPERAND)
        return arena_printf(arena, "%s%s", field->placeholder, more);
    return arena_printf(
        arena, "%s--%s%s%s%s", field->letter ? arena_printf(arena, "-%c, ", field->letter) : "",
        field->name, field->placeholder ? " " : "", text_or(field->placeholder, ""), more);
}

static void describe_form(struct page *page, const struct field *form)
{
    for (const struct field *field = form; field && field->name; field++) {
        string_list choices = strings_of(page->arena, field->choices);

        define(page, field_usage(page->arena, field), field->help);
        if (choices.count > 0)
            page_put(page, ROLE_TEXT, ": %s", strings_join(page->arena, &choices, ", "));
        if (field->initial)
            page_put(page, ROLE_MUTED, " (default %s)", field->initial);
        if ((field->flags & FIELD_REQUIRED) && !(field->flags & FIELD_OPERAND))
            page_put(page, ROLE_MUTED, " (required)");
    }
}

static const char *command_usage(struct arena *arena, const struct command *command)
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
    page_text(
        page, ROLE_TEXT,
        "gpuadm administers GPU clusters, and simulates each change before it is committed.\n\n"
        "Usage: gpuadm [OPTIONS]                     the console\n"
        "       gpuadm [OPTIONS] [--batch] COMMAND   one command\n"
        "       gpuadm [OPTIONS] --batch < SCRIPT    changes, one a line, as one plan\n");
    page_heading(page, "Commands");
}

static void conclude(struct page *page)
{
    page_heading(page, "Options");
    describe_form(page, option_form);
    page_heading(page, "Exit status");
    define(page, "0", "Done, or the answer is yes");
    define(page, "1", "It could not be done; no change remains");
    define(page, "2", "Bad usage or invalid input; nothing was written");
    define(page, "3", "The answer is no; nothing was written");
    define(page, "4", "Something was or may have been written; see `history`");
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
    { "help", "Explain gpuadm, a noun or a command", help_form, 0, help, .suggest = suggest_topics,
      .flags = COMMAND_OFFLINE },
    { 0 },
};
