/* Command lines as text: shell-style quotes and comments, and no expansion of any kind. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"

/*
 * Appends the words of the command at `*text` and steps past its line end. Quotes and a
 * backslash may carry it over several lines. Fails on a quote that is never closed.
 */
bool words_next(struct arena *arena, const char **text, string_list *words, struct error *err);
/* A line that both words_next and a shell read back as `words`. */
const char *words_join(struct arena *arena, const string_list *words);
/* One word, quoted if it needs that. */
const char *word_quote(struct arena *arena, const char *word);
