#include "core/change/impact/secrets.h"

#include "core/base/strings.h"

#include <ctype.h>

#define STARS "********"

/* Whether the word that ends before `separator` names one. */
static bool names_secret(struct arena *arena, const char *line, const char *separator)
{
    const char *end = separator, *start, *key;

    while (end > line && strchr(" \t\"'", end[-1]))
        end--;
    for (start = end;
         start > line && (isalnum((unsigned char)start[-1]) || strchr("_-.", start[-1]));)
        start--;
    key = lowered(arena, arena_strndup(arena, start, (size_t)(end - start)));
    return ends_with(key, "_key") || ends_with(key, "_oldkey") || strstr(key, "passw") ||
           strstr(key, "secret") || strstr(key, "token");
}

/* A template's action only says where the value comes from. */
static bool is_one_action(const char *value)
{
    const char *close = strstr(value, "}}");

    return starts_with(value + strspn(value, " \"'"), "{{") && close &&
           !close[2 + strspn(close + 2, " \"'\r")];
}

/* The = or : after the line's first secret key, or NULL. */
static const char *secret_separator(struct arena *arena, const char *line)
{
    for (const char *at = line; (at = strpbrk(at, "=:")); at++)
        if (names_secret(arena, line, at) && !is_one_action(at + 1))
            return at;
    return NULL;
}

static bool is_continued(const char *line)
{
    return ends_with(line, "\\") || ends_with(line, "\\\r");
}

const char *secrets_masked(struct arena *arena, const char *text)
{
    string_list lines = strings_split(arena, text, '\n');
    size_t key_column = SIZE_MAX; /* of a YAML key whose secret may go on in deeper lines */
    bool continued = false;

    vec_each(entry, &lines) {
        const char *line = *entry, *separator;
        size_t column = strspn(line, " ");

        if (!continued && !*trimmed(arena, line))
            continue;
        if (continued || column > key_column) {
            *entry = arena_printf(arena, "%*s" STARS, (int)column, "");
            continued = is_continued(line);
            continue;
        }
        separator = secret_separator(arena, line);
        key_column =
            separator && *separator == ':' && line[column] != '#' ? strspn(line, " -") : SIZE_MAX;
        if (separator) {
            *entry = arena_printf(arena, "%.*s%s" STARS, (int)(separator + 1 - line), line,
                                  *separator == ':' ? " " : "");
            continued = is_continued(line);
        }
    }
    return strings_join(arena, &lines, "\n");
}
