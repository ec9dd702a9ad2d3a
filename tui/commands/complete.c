#include "tui/commands/complete.h"

#include "forms/flags.h"
#include "tui/commands/command.h"

static const struct field *next_operand(const struct call *call)
{
    const struct field *field = call->command->form;

    while (field && field->name &&
           (!(field->flags & FIELD_OPERAND) ||
            (!(field->flags & FIELD_REPEATED) && values_text(&call->values, field->name))))
        field++;
    return field && field->name ? field : NULL;
}

static string_list offers(struct arena *arena, const string_list *before, const char *partial,
                          const struct cluster *cluster)
{
    const char *previous = before->count ? before->items[before->count - 1] : "";
    const struct field *field;
    struct call call;
    struct error ignored;

    call_parse(arena, before, &call, &ignored);
    if (!call.command)
        return command_words_after(
            arena,
            before->count ? arena_printf(arena, "%s ", strings_join(arena, before, " ")) : "");
    field = is_flag(previous) ? flag_field(call.command->form, previous) : NULL;
    if (!field || field->type == FIELD_SWITCH)
        field = *partial == '-' ? NULL : next_operand(&call);
    if (!field)
        return flag_names(arena, call.command->form);
    return field->suggest ? field->suggest(arena, cluster) : strings_of(arena, field->choices);
}

string_list complete_words(struct arena *arena, const string_list *words,
                           const struct cluster *cluster)
{
    const char *partial = words->items[words->count - 1];

    return strings_starting_with(
        arena, offers(arena, &(string_list){ words->items, words->count - 1 }, partial, cluster),
        partial);
}
