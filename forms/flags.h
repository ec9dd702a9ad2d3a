/* A form as command-line words, in both directions. */
#pragma once

#include "forms/form.h"

/* "-" alone and negative numbers are operands. */
bool is_flag(const char *word);
/* The field that --name, --name=value, -n or -nvalue means, or NULL. Flags are never abbreviated.
 */
const struct field *flag_field(const struct field *form, const char *word);
/* Reads the flag at `words[*at]` with its value, and steps past them. */
bool flag_read(struct arena *arena, const struct field *field, const string_list *words, size_t *at,
               value_list *values, struct error *err);
/* Whether the flag's value is the next word. */
bool flag_awaits_value(const struct field *field, const char *word);
/* The first operand of the form that can still take a word, or NULL. */
const struct field *operand_next(const struct field *form, const value_list *values);
/* Gives `word` to that operand. */
bool operand_read(struct arena *arena, const struct field *form, const char *word,
                  value_list *values, struct error *err);
/* The flags of a form, with their dashes. */
string_list flag_names(struct arena *arena, const struct field *form);

/* Appends the words that give these values. */
void values_to_words(struct arena *arena, const value_list *values, string_list *words);
/* The operand that follows a repeated one, if only that has a value so far; or NULL. */
const struct field *operand_trailing(const struct field *form, const value_list *values);
/* If no word was recognized as that operand, it gets the last of the repeated one's. */
void operands_finish(const struct field *form, value_list *values);
