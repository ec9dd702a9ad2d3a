/*
 * `completion`, and the hidden command that its scripts call. That answers as kubectl expects of a
 * plugin: a line "WORD<Tab>MEANING" for each offer, and last a colon and the sum of some
 * directives.
 */
#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/utf8.h"
#include "core/base/words.h"
#include "forms/general_forms.h"
#include "tui/cli/complete.h"
#include "tui/cli/detached.h"
#include "tui/cli/operand.h"
#include "tui/cli/session.h"

enum shell_directive { DIRECTIVE_FILES = 0, DIRECTIVE_NO_SPACE = 2, DIRECTIVE_NO_FILES = 4 };
enum { GRACE_MS = 2000 };

extern const struct embedded_file shell_files[];

struct question {
    struct cursor cursor;
    struct source_options options;
    bool plain;
    /* bash splits and quotes for nobody, so for it both are done here. */
    const char *replacing; /* NULL for other shells */
    const char *quote;     /* that the line ends within, or "" */
};

static bool print_script(const struct call *call, struct report *report, struct error *err)
{
    const char *shell = values_text(&call->values, "shell");
    const struct embedded_file *file = shell_files;

    while (file->name && !streq(file->name, shell))
        file++;
    if (!file->name)
        return fail(err, ERROR_NOT_FOUND, "this build has no script for %s", shell);
    report->json =
        arena_json(call->arena, json_pack("{ss ss}", "shell", shell, "script", file->text));
    page_text(&report->page, ROLE_TEXT, file->text);
    return true;
}

/* The words after the program's name. A mark at the cursor shows whether a new word starts there.
 */
static string_list split_line(struct arena *arena, const char *line, const char **open_quote)
{
    static const char *const quotes[] = { "", "'", "\"" };
    struct error ignored;

    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        const char *text = arena_printf(arena, "%s^%s", line, *open_quote = quotes[i]), *last;
        string_list words = { 0 };

        if (!words_next(arena, &text, &words, &ignored) || words.count < 2 ||
            !ends_with(last = words.items[words.count - 1], "^"))
            continue;
        words.items[words.count - 1] = arena_strndup(arena, last, strlen(last) - 1);
        return (string_list){ words.items + 1, words.count - 1 };
    }
    return (string_list){ 0 };
}

/* A shell hands over the line before it expands anything. */
static void expand_homes(struct arena *arena, value_list *values)
{
    vec_each(value, values)
        if (value->field->type == FIELD_PATH && starts_with(value->text, "~/"))
            value->text = arena_printf(arena, "%s%s", home_folder(), value->text + 1);
}

static bool needs_quotes(struct arena *arena, const char *word)
{
    return *word && !streq(word_quote(arena, word), word);
}

/* What bash puts in place of `replacing`; NULL if it cannot be written within the open quote. */
static const char *for_bash(const struct question *question, const char *word)
{
    struct arena *arena = question->cursor.call.arena;
    const char *rest = word + strlen(question->cursor.typed);
    struct buf text = { 0 };

    if (*question->quote && strpbrk(rest, *question->quote == '"' ? "\"\\$`!" : "'"))
        return NULL;
    buf_puts(&text, question->replacing);
    for (; *rest; rest++) {
        if (!*question->quote && (unsigned char)*rest < 0x80 &&
            needs_quotes(arena, arena_strndup(arena, rest, 1)))
            buf_putc(&text, '\\');
        buf_putc(&text, *rest);
    }
    return buf_finish(&text, arena);
}

/* NULL if the word is not fit to offer. */
static const char *offer_line(const struct question *question, const struct completion *offer)
{
    struct arena *arena = question->cursor.call.arena;
    struct buf clean = { 0 };

    utf8_clean(&clean, offer->word, false);
    if (!streq(buf_finish(&clean, arena), offer->word) ||
        (question->plain && needs_quotes(arena, offer->word)))
        return NULL;
    if (question->replacing)
        return for_bash(question, offer->word);
    return *offer->meaning ? arena_printf(arena, "%s\t%s", offer->word, offer->meaning)
                           : offer->word;
}

static const char *answer(const struct question *question)
{
    const struct cursor *cursor = &question->cursor;
    completion_list offers = cursor_completions(cursor, true);
    int directives = DIRECTIVE_NO_FILES;
    struct buf text = { 0 };

    vec_each(offer, &offers) {
        const char *line = offer_line(question, offer);

        if (line)
            buf_printf(&text, "%s\n", line);
        if (ends_with(offer->word, "/") || ends_with(offer->word, "="))
            directives |= DIRECTIVE_NO_SPACE;
    }
    if (cursor->field && offers.count == 0 &&
        (cursor->field->type == FIELD_PATH || cursor->field == form_field(option_form, "theme")))
        directives = DIRECTIVE_FILES;
    buf_printf(&text, ":%d\n", directives);
    return buf_finish(&text, cursor->call.arena);
}

/* Whatever goes wrong, the answer is drawn from what could be read. */
static const char *answer_from_source(void *context)
{
    struct question *question = context;
    struct call *call = &question->cursor.call;
    struct error ignored;

    question->options.leaves_no_trace = true;
    question->options.only_namespace = only_namespace(call);
    call->source = source_open(&question->options, &ignored);
    if (call->source) {
        source_load(call->source, cursor_needs(&question->cursor), &ignored);
        call->cluster = &call->source->cluster;
    }
    return answer(question);
}

static bool complete(const struct call *call, struct report *report, struct error *err)
{
    static const struct cluster nothing;
    const char *line = values_text(&call->values, "line");
    struct question question = { .plain = values_switch(&call->values, "plain", false),
                                 .replacing = values_text(&call->values, "replacing"),
                                 .quote = "" };
    string_list words = line ? split_line(call->arena, line, &question.quote)
                             : values_all(call->arena, &call->values, "word");

    if (words.count == 0)
        return fail(err, ERROR_USAGE, "there is no word to complete");
    question.cursor = cursor_after(call->arena, &words);
    question.cursor.call.cluster = &nothing;
    expand_homes(call->arena, &question.cursor.call.options);
    if (cursor_needs(&question.cursor) &&
        session_source_options(&question.cursor.call, &question.options, err))
        report->verbatim =
            detached_text(call->arena, answer_from_source, &question,
                          question.options.timeout_ms ? question.options.timeout_ms : GRACE_MS);
    report->verbatim = report->verbatim ? report->verbatim : answer(&question);
    return true;
}

const struct command complete_command = { "__complete",  "List completions for the last word",
                                          complete_form, 0,
                                          complete,      .flags = COMMAND_OFFLINE };

const struct command completion_commands[] = {
    { "completion", "Print the completion script for a shell", completion_form, 0, print_script,
      .flags = COMMAND_OFFLINE },
    { 0 },
};
