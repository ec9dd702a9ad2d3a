#include "core/base/words.h"

#include "core/base/buf.h"

static bool read_word(const char **text, struct buf *word, struct error *err)
{
    const char *at = *text;
    char quote = '\0';

    while (*at && (quote || !strchr(" \t\r\n", *at))) {
        if (quote != '\'' && line_continuation(at)) {
            at += line_continuation(at);
        } else if (*at == quote) {
            quote = '\0';
            at++;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at++;
        } else {
            bool escaped =
                *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));

            at += escaped || starts_with(at, "\r\n");
            buf_putc(word, *at++);
        }
    }
    *text = at;
    return !quote || fail(err, ERROR_USAGE, "a %c quote is never closed", quote);
}

bool words_next(struct arena *arena, const char **text, string_list *words, struct error *err)
{
    while (**text && **text != '\n') {
        size_t blank = strspn(*text, " \t\r") + line_continuation(*text);
        struct buf word = { 0 };
        bool ok;

        if (blank || **text == '#') {
            *text += blank ? blank : strcspn(*text, "\n");
            continue;
        }
        ok = read_word(text, &word, err);
        vec_push(arena, words, buf_finish(&word, arena));
        if (!ok)
            return false;
    }
    *text += **text == '\n';
    return true;
}

const char *word_quote(struct arena *arena, const char *word)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    string_list pieces;

    if (*word && !word[strspn(word, harmless)])
        return word;
    pieces = strings_split(arena, word, '\'');
    return arena_printf(arena, "'%s'", strings_join(arena, &pieces, "'\\''"));
}

const char *words_join(struct arena *arena, const string_list *words)
{
    string_list quoted = { 0 };

    vec_each(word, words)
        vec_push(arena, &quoted, word_quote(arena, *word));
    return strings_join(arena, &quoted, " ");
}
