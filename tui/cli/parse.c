/* Reading a command line against the list of commands. */
#include "tui/cli/command.h"

#include "forms/flags.h"
#include "forms/general_forms.h"

static bool read_command_word(struct parser *parser, const char *word, struct error *err)
{
    struct arena *arena = parser->call->arena;
    string_list known = command_words_after(arena, parser->prefix);
    const char *hint = did_you_mean(arena, &known, word);

    if (!*parser->prefix && streq(word, complete_command.name)) {
        parser->call->command = &complete_command;
        return true;
    }
    if (!strings_contain(&known, word))
        return fail(
            err, ERROR_USAGE, "there is no command \"%s%s\"%s", parser->prefix, word,
            *hint ? hint
                  : arena_printf(arena, "; choose from %s", strings_join(arena, &known, ", ")));
    parser->call->command = command_find(arena_printf(arena, "%s%s", parser->prefix, word));
    parser->prefix = arena_printf(arena, "%s%s ", parser->prefix, word);
    return true;
}

static bool unknown_flag(const struct call *call, const char *word, struct error *err)
{
    string_list known = flag_names(call->arena, call->command ? call->command->form : NULL);
    string_list options = flag_names(call->arena, option_form);
    const char *flag = arena_strndup(call->arena, word, strcspn(word, "="));
    const char *name = call->command ? call->command->name : "";
    string_list longer;

    vec_each(option, &options)
        vec_push(call->arena, &known, *option);
    /* Options are never abbreviated, but whoever tries meant one that starts so. */
    longer = strings_starting_with(call->arena, known, flag);
    if (longer.count == 1)
        return fail(err, ERROR_USAGE, "%s has no option %s; did you mean \"%s\"?",
                    text_or(name, "gpuadm"), flag, longer.items[0]);
    return fail(
        err, ERROR_USAGE, "%s has no option %s%s", text_or(name, "gpuadm"), flag,
        text_or(did_you_mean(call->arena, &known, flag),
                arena_printf(call->arena, "; see `gpuadm help%s%s`", *name ? " " : "", name)));
}

const struct field *call_flag(const struct call *call, const char *word)
{
    const struct field *own = flag_field(call->command ? call->command->form : NULL, word);

    return own ? own : flag_field(option_form, word);
}

static bool read_flag(struct parser *parser, const string_list *words, size_t *at,
                      struct error *err)
{
    struct call *call = parser->call;
    const char *word = words->items[*at];
    const struct field *field = call_flag(call, word);

    if (!field) {
        (*at)++;
        return unknown_flag(call, word, err);
    }
    if (*at + 1 == words->count && flag_awaits_value(field, word))
        parser->awaited = field;
    return flag_read(call->arena, field, words, at,
                     field == flag_field(option_form, word) ? &call->options : &call->values, err);
}

static bool read_word(struct parser *parser, const string_list *words, size_t *at,
                      struct error *err)
{
    struct call *call = parser->call;
    const char *word = words->items[*at];

    if (!parser->operands_only && is_flag(word) && !streq(word, "--"))
        return read_flag(parser, words, at, err);
    (*at)++;
    if (!parser->operands_only && streq(word, "--"))
        return parser->operands_only = true;
    return call->command ? operand_read(call->arena, call->command->form, word, &call->values, err)
                         : read_command_word(parser, word, err);
}

/* Reads on past a fault, and reports the first. */
static bool read_words(struct parser *parser, const string_list *words, struct error *err)
{
    struct error later;
    bool ok = true;

    for (size_t at = 0; at < words->count;)
        ok = read_word(parser, words, &at, ok ? err : &later) && ok;
    return ok;
}

struct parser call_parse_start(struct arena *arena, const string_list *words, struct call *call)
{
    struct parser parser = { call, "" };
    struct error ignored;

    *call = (struct call){ .arena = arena };
    read_words(&parser, words, &ignored);
    return parser;
}

/* `gpuadm NOUN --help` means `gpuadm help NOUN`. */
static void ask_for_help(struct call *call, const char *topic)
{
    call->command = command_find("help");
    call->values.count = 0;
    if (*topic)
        call_offer(call, "topic", trimmed(call->arena, topic));
}

/* As in kubectl, -k may come before a command that has nothing else to read. */
static void claim_kustomize(struct call *call)
{
    const struct field *files = form_field(call->command->form, "filename");
    value_list others = { 0 };

    if (!files || !files->unless || !(files->flags & FIELD_REQUIRED) ||
        values_text(&call->values, files->name) || values_text(&call->values, files->unless))
        return;
    vec_each(option, &call->options) {
        if (streq(option->field->name, files->unless))
            call_offer(call, files->unless, option->text);
        else
            vec_push(call->arena, &others, *option);
    }
    call->options = others;
}

bool call_parse(struct arena *arena, const string_list *words, struct call *call, struct error *err)
{
    struct parser parser = { call, "" };
    string_list verbs;
    bool ok;

    *call = (struct call){ .arena = arena };
    ok = read_words(&parser, words, err);
    if (call->command) {
        operands_finish(call->command->form, &call->values);
        claim_kustomize(call);
    }
    if (ok && values_switch(&call->options, "help", false))
        ask_for_help(call, parser.prefix);
    if (!ok || call->command || !*parser.prefix)
        return ok;
    verbs = command_words_after(arena, parser.prefix);
    return fail(err, ERROR_USAGE, "%sneeds a verb: %s", parser.prefix,
                strings_join(arena, &verbs, ", "));
}

void append_operands(struct arena *arena, string_list *words, const string_list *operands)
{
    struct call call;
    bool awaits_value = call_parse_start(arena, words, &call).awaited != NULL;
    const struct field *form = call.command ? call.command->form : NULL, *field = NULL;

    vec_each(operand, operands) {
        if (!awaits_value && !(field = operand_next(form, &call.values)))
            return;
        vec_push(arena, words, arena_strdup(arena, *operand));
        if (awaits_value)
            return;
        vec_push(arena, &call.values, ((struct value){ field, *operand }));
    }
}
