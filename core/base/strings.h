/* Comparing, listing and wording strings. Results live in the arena that is passed. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DECIMAL_DIGITS "0123456789"

typedef VEC(const char *) string_list;

static inline bool streq(const char *a, const char *b)
{
    return *a == *b && strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `text`, unless that is NULL or empty. */
static inline const char *text_or(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool ends_with(const char *text, const char *suffix);
/* Whether it holds any of the NULL-ended `parts`. */
bool contains_any(const char *text, const char *const *parts);
/* The same in any case, and only where a word starts, also in CamelCase: "net" is not in
 * "kubernetes". */
bool mentions_any(const char *text, const char *const *words);
char *trimmed(struct arena *arena, const char *text);
/* Trimmed, with each inner run of white space made one space. */
char *squeezed(struct arena *arena, const char *text);
char *lowered(struct arena *arena, const char *text);
/* The line ends from `from` up to `to`. */
size_t count_lines(const char *from, const char *to);
/* What follows the first `lead`, up to any of the bytes in `stops`; NULL if there is no `lead`. */
const char *text_after(struct arena *arena, const char *text, const char *lead, const char *stops);
/* The length of the backslash and line end that `text` starts with, or 0. */
size_t line_continuation(const char *text);
/* FNV-1a. Start from TEXT_HASH_START, or go on from the hash of the text before. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const char *text);
/* A whole decimal number and nothing else. */
bool parse_integer(const char *text, int64_t *value);

/* Every piece between separators, the empty ones too. */
string_list strings_split(struct arena *arena, const char *text, char separator);
char *strings_join(struct arena *arena, const string_list *list, const char *separator);
/* For sentences: "a, b and c", or past `most` names "a, b and 7 more". */
char *strings_phrase(struct arena *arena, const string_list *list, size_t most);
bool strings_contain(const string_list *list, const char *text);
/* Adds the pointer, not a copy, unless an equal string is there. */
void strings_add_once(struct arena *arena, string_list *list, const char *text);
/* Sorts as people do: node-2 before node-10. */
void strings_sort(string_list *list);
/* Sorts as Go programs do. */
void strings_sort_bytewise(string_list *list);
/* A copy that borrows nothing. */
string_list strings_copy(struct arena *arena, const string_list *list);
string_list strings_starting_with(struct arena *arena, string_list list, const char *prefix);
/* Borrows a NULL-ended array. */
string_list strings_of(struct arena *arena, const char *const *array);

/* Insertions, deletions, replacements and swaps of neighbours that make one string the other. */
size_t edit_distance(const char *a, const char *b);
/* Differs only in case, or by at most two edits that leave the digits alone. */
bool is_near_miss(const char *typed, const char *real);
/* The candidate that `typed` most likely misspells, or NULL if none is close. */
const char *strings_nearest(const string_list *candidates, const char *typed);
/* `; did you mean "x"?` for the end of a message, or "". */
const char *did_you_mean(struct arena *arena, const string_list *candidates, const char *typed);
