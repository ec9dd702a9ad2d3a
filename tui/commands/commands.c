/* The list of commands. */
#include "tui/cli/command.h"

static const struct command *const groups[] = {
    overview_commands,   profile_commands,       toleration_commands, image_commands,
    runtime_commands,    compatibility_commands, why_commands,        action_commands,
    trouble_commands,    pod_commands,           event_commands,      node_commands,
    get_commands,        queue_commands,         simulate_commands,   share_commands,
    replay_commands,     lsf_commands,           determined_commands, manifest_commands,
    export_commands,     history_commands,       snapshot_commands,   demo_commands,
    completion_commands, help_commands,
};

const struct command *command_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const struct command *command = groups[i]; command->name; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

const struct command *command_of_line(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const struct command *command = groups[i]; command->name; command++)
            if (*line == *command->name && starts_with(line, command->name) &&
                strchr(" ", line[strlen(command->name)]))
                return command;
    return NULL;
}

const struct command *command_find(const char *name)
{
    const struct command *command = command_of_line(name);

    return command && streq(command->name, name) ? command : NULL;
}

string_list command_words_after(struct arena *arena, const char *prefix)
{
    string_list words = { 0 };
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++) {
        const char *rest =
            starts_with(command->name, prefix) ? command->name + strlen(prefix) : NULL;

        if (rest)
            strings_add_once(arena, &words, arena_strndup(arena, rest, strcspn(rest, " ")));
    }
    return words;
}
