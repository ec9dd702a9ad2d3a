/* What the word that is being typed could become, for the console's prompt and for shells. */
#pragma once

#include "tui/cli/command.h"

struct completion {
    const char *word;
    const char *meaning; /* "" if the word speaks for itself */
};

typedef VEC(struct completion) completion_list;

/* The place of the last word of a line. All of it lives in the call's arena. */
struct cursor {
    struct call call;          /* as far as the words before it go */
    const char *prefix;        /* the command's words among those */
    const struct field *field; /* that the word is a value of; NULL for a command or a flag */
    const char *lead;          /* the "--flag=" that the word starts with, or "" */
    const char *typed;         /* the rest of the word */
    bool operands_only;
};

/* There is at least one word; the last may be "". */
struct cursor cursor_after(struct arena *arena, const string_list *words);
/* The kinds that the offers there are drawn from. */
kind_set cursor_needs(const struct cursor *cursor);
/*
 * What could replace `typed`, drawn from `call.cluster`, which the caller sets. The options that
 * all commands take are offered only `with_options`. The words borrow from the cluster.
 */
completion_list cursor_completions(const struct cursor *cursor, bool with_options);

/* What the last of the words, which may be "", could become: a command, a flag or a value. */
string_list complete_words(struct arena *arena, const string_list *words,
                           const struct cluster *cluster);
