#include "tui/batch/script.h"

#include "core/base/file.h"
#include "core/base/words.h"

#include <unistd.h>

static size_t lines_between(const char *from, const char *to)
{
    size_t count = 0;

    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static bool suits_a_script(const struct call *call, struct error *err)
{
    static const char *const line_options[] = { "namespace", "confirm", "allow", "batch", NULL };
    const char *stray = call_stray_option(call, line_options);

    if (!call->command)
        return fail(err, ERROR_USAGE, "there is no command on this line");
    if (!call_changes(call) || (call->command->flags & COMMAND_ALONE))
        return fail(err, ERROR_USAGE,
                    "a script is one plan, so it cannot contain `%s`; run that by itself",
                    call->command->name);
    if (stray)
        return fail(
            err, ERROR_USAGE,
            "--%s is for the whole script; only -n, --confirm and --allow can be used on a line",
            stray);
    return values_complete(call->arena, &call->values, call->command->form, err);
}

static bool blame(const struct script_line *line, struct error *err)
{
    call_explain(&line->call, err);
    return fail_at(err, "line %zu: ", line->number);
}

static bool parse_script(struct arena *arena, const char *text, struct script *script,
                         struct error *err)
{
    for (size_t number = 1; *text;) {
        struct script_line line = { number, .call.arena = arena };
        const char *start = text;
        string_list words = { 0 };

        if (!words_next(arena, &text, &words, err))
            return blame(&line, err);
        number += lines_between(start, text);
        if (words.count == 0)
            continue;
        /* So that the line that the console shows can be pasted as it is. */
        if (streq(words.items[0], "gpuadm"))
            words = (string_list){ words.items + 1, words.count - 1 };
        if (!call_parse(arena, &words, &line.call, err) || !suits_a_script(&line.call, err))
            return blame(&line, err);
        script->needs |= line.call.command->needs;
        script->needs_cluster |=
            !(line.call.command->flags & (COMMAND_CLUSTER_OPTIONAL | COMMAND_LOCAL));
        vec_push(arena, &script->lines, line);
    }
    return true;
}

bool script_read(struct arena *arena, struct script *script, struct error *err)
{
    struct buf bytes = { 0 };
    bool ok =
        !isatty(STDIN_FILENO)
            ? file_read_text("-", &bytes, err)
            : fail(err, ERROR_USAGE,
                   "--batch needs a command, or a script on standard input; see `gpuadm help`");
    size_t length = bytes.length;
    char *text = buf_finish(&bytes, arena);

    /* A carriage return by itself ends a line too, or a comment would hide all that follows. */
    for (char *at = strchr(text, '\r'); at; at = strchr(at + 1, '\r'))
        if (at[1] != '\n')
            *at = '\n';

    if (ok && strlen(text) < length)
        return fail(err, ERROR_INVALID, "line %zu: a NUL byte; save the script as UTF-8 text",
                    lines_between(text, text + strlen(text)) + 1);
    return ok && parse_script(arena, text, script, err);
}

bool script_plan(struct script *script, const struct call *outer, struct plan *plan,
                 struct error *err)
{
    vec_each(line, &script->lines)
        if (!call_bind(&line->call, outer->source, outer->namespace, err) ||
            !call_change(&line->call, plan, err))
            return blame(line, err);
    return call_confirm(outer, plan, err);
}
