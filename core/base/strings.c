#include "core/base/strings.h"

#include "core/base/buf.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define WHITE_SPACE " \t\r\n\v\f"

enum { LONGEST_COMPARED = 1024 };

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);

    return length >= tail && streq(text + length - tail, suffix);
}

bool contains_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

static bool starts_word(const char *text, const char *at)
{
    if (at == text || !isalpha((unsigned char)at[-1]))
        return true;
    return isupper((unsigned char)at[0]) &&
           (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]));
}

bool mentions_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        for (const char *at = text; (at = strcasestr(at, *words)); at++)
            if (starts_word(text, at))
                return true;
    return false;
}

char *trimmed(struct arena *arena, const char *text)
{
    size_t length;

    text += strspn(text, WHITE_SPACE);
    length = strlen(text);
    while (length > 0 && strchr(WHITE_SPACE, text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

char *squeezed(struct arena *arena, const char *text)
{
    char *result = trimmed(arena, text), *out = result;

    for (const char *in = result; *in;) {
        size_t blanks = strspn(in, WHITE_SPACE);

        *out++ = (char)(blanks ? ' ' : *in);
        in += blanks ? blanks : 1;
    }
    *out = '\0';
    return result;
}

char *lowered(struct arena *arena, const char *text)
{
    char *result = arena_strdup(arena, text);

    for (char *at = result; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    return result;
}

const char *text_after(struct arena *arena, const char *text, const char *lead, const char *stops)
{
    const char *at = strstr(text, lead);

    if (!at)
        return NULL;
    at += strlen(lead);
    return arena_strndup(arena, at, strcspn(at, stops));
}

size_t line_continuation(const char *text)
{
    if (starts_with(text, "\\\r\n"))
        return 3;
    return starts_with(text, "\\\n") ? 2 : 0;
}

uint64_t text_hash(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

bool parse_integer(const char *text, int64_t *value)
{
    char *end;

    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0 && !isspace((unsigned char)*text);
}

string_list strings_split(struct arena *arena, const char *text, char separator)
{
    string_list list = { 0 };

    for (;;) {
        const char *end = strchrnul(text, separator);

        vec_push(arena, &list, arena_strndup(arena, text, (size_t)(end - text)));
        if (!*end)
            return list;
        text = end + 1;
    }
}

char *strings_join(struct arena *arena, const string_list *list, const char *separator)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < list->count; i++) {
        buf_puts(&text, i ? separator : "");
        buf_puts(&text, list->items[i]);
    }
    return buf_finish(&text, arena);
}

char *strings_phrase(struct arena *arena, const string_list *list, size_t most)
{
    struct buf text = { 0 };
    size_t shown = min_size(list->count, most);

    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            buf_puts(&text, i + 1 == list->count ? " and " : ", ");
        buf_puts(&text, list->items[i]);
    }
    if (shown < list->count)
        buf_printf(&text, " and %zu more", list->count - shown);
    return buf_finish(&text, arena);
}

bool strings_contain(const string_list *list, const char *text)
{
    vec_each(item, list)
        if (streq(*item, text))
            return true;
    return false;
}

void strings_add_once(struct arena *arena, string_list *list, const char *text)
{
    if (!strings_contain(list, text))
        vec_push(arena, list, text);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(string_list *list)
{
    vec_sort(list, compare_naturally);
}

static int compare_bytewise(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_bytewise(string_list *list)
{
    vec_sort(list, compare_bytewise);
}

string_list strings_copy(struct arena *arena, const string_list *list)
{
    string_list copy = { 0 };

    vec_each(item, list)
        vec_push(arena, &copy, arena_strdup(arena, *item));
    return copy;
}

string_list strings_starting_with(struct arena *arena, string_list list, const char *prefix)
{
    string_list found = { 0 };

    vec_each(item, &list)
        if (starts_with(*item, prefix))
            vec_push(arena, &found, *item);
    return found;
}

string_list strings_of(struct arena *arena, const char *const *array)
{
    string_list list = { 0 };

    while (array && *array)
        vec_push(arena, &list, *array++);
    return list;
}

size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), width = strlen(b) + 1, distance;
    size_t *cells = xcalloc(3 * width, sizeof(*cells));

    for (size_t i = 0; i <= rows; i++) {
        size_t *row = cells + i % 3 * width;
        const size_t *above = cells + (i + 2) % 3 * width, *higher = cells + (i + 1) % 3 * width;

        for (size_t j = 0; j < width; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                min_size(min_size(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_size(row[j], higher[j - 2] + 1);
        }
    }
    distance = cells[rows % 3 * width + width - 1];
    free(cells);
    return distance;
}

static bool same_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strcspn(a, DECIMAL_DIGITS);
        b += strcspn(b, DECIMAL_DIGITS);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* The length test spares us the quadratic distance on long input. */
static bool within_edits(const char *a, const char *b, size_t edits)
{
    size_t shorter = min_size(strlen(a), strlen(b)), longer = max_size(strlen(a), strlen(b));

    return longer - shorter <= edits && longer < LONGEST_COMPARED && edit_distance(a, b) <= edits;
}

bool is_near_miss(const char *typed, const char *real)
{
    return !streq(typed, real) && (strcasecmp(typed, real) == 0 ||
                                   (same_digits(typed, real) && within_edits(typed, real, 2)));
}

const char *strings_nearest(const string_list *candidates, const char *typed)
{
    size_t allowed = min_size(strlen(typed) / 3, 3);

    vec_each(candidate, candidates)
        if (strcasecmp(*candidate, typed) == 0)
            return *candidate;
    for (size_t edits = 1; edits <= allowed; edits++)
        vec_each(candidate, candidates)
            if (within_edits(typed, *candidate, edits))
                return *candidate;
    return NULL;
}

const char *did_you_mean(struct arena *arena, const string_list *candidates, const char *typed)
{
    const char *nearest = strings_nearest(candidates, typed);

    return nearest ? arena_printf(arena, "; did you mean \"%s\"?", nearest) : "";
}

size_t count_lines(const char *from, const char *to)
{
    size_t lines = 0;

    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        lines++;
    return lines;
}
