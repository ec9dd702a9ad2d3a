#include "core/change/secrets.h"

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

/* Here "token" must end the name, since model servers have many flags about tokens of text. */
static bool is_secret_name(struct arena *arena, const char *name, size_t length)
{
    static const char *const endings[] = { "token",    "key",    "secret",
                                           "password", "passwd", "credentials" };

    name = lowered(arena, arena_strndup(arena, name, length));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(name, endings[i]))
            return true;
    return false;
}

struct masking {
    struct arena *arena;
    const char *earlier; /* as JSON text, or NULL */
};

static const char *stars_for(const struct masking *masking, const char *value)
{
    const char *quoted = doc_dump(masking->arena, arena_json(masking->arena, doc_string(value)));

    /* A reference to a variable only says where the value comes from. */
    if (!*value || *value == '$')
        return value;
    quoted = arena_strndup(masking->arena, quoted + 1, strlen(quoted) - 2);
    return masking->earlier && !strstr(masking->earlier, quoted) ? STARS " (new)" : STARS;
}

/* `follows_flag` carries over from one argument to the next. A shell's line has several words. */
static void mask_argument(const struct masking *masking, json_t *argument, bool *follows_flag)
{
    struct arena *arena = masking->arena;
    string_list words = strings_split(arena, json_string_value(argument), ' ');

    vec_each(word, &words) {
        size_t name = strcspn(*word, "=");
        bool is_value = *follows_flag && **word != '-',
             is_secret = is_secret_name(arena, *word, name);

        if (!**word)
            continue;
        *follows_flag = is_secret && **word == '-' && !(*word)[name];
        if (is_value)
            *word = stars_for(masking, *word);
        else if (is_secret && (*word)[name])
            *word = arena_printf(arena, "%.*s=%s", (int)name, *word,
                                 stars_for(masking, *word + name + 1));
    }
    json_string_set(argument, strings_join(arena, &words, " "));
}

static void mask_within(const struct masking *masking, json_t *value)
{
    const char *key, *name = doc_text(value, "name");
    bool follows_flag = false;
    json_t *field;

    if (*doc_text(value, "value") && is_secret_name(masking->arena, name, strlen(name)))
        doc_set(value, "value", doc_string(stars_for(masking, doc_text(value, "value"))));
    json_object_foreach(value, key, field) {
        if (streq(key, "args") || streq(key, "command"))
            doc_each(argument, field)
                if (json_is_string(argument))
                    mask_argument(masking, argument, &follows_flag);
        mask_within(masking, field);
    }
    doc_each(item, value)
        mask_within(masking, item);
}

void mask_manifest_secrets(struct arena *arena, json_t *manifest, const json_t *earlier)
{
    const char *applied = "metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]";
    struct masking masking = { arena, earlier ? doc_dump(arena, earlier) : NULL };
    json_t *copy = doc_parse(arena, doc_text(manifest, applied));

    mask_within(&masking, manifest);
    if (!copy)
        return;
    mask_within(&masking, copy);
    doc_set(manifest, applied, doc_string(doc_dump(arena, copy)));
}
