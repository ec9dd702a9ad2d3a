#include "core/determined/pool_file.h"

#include "core/base/map.h"
#include "core/base/utf8.h"
#include "core/encoding/yaml_read.h"

#include <stdlib.h>

#define ABSENT SIZE_MAX
/* What a YAML parser is shown for an action that inserts a value, and a mapping. */
#define ACTION_VALUE "template-action"
#define SPLICE_KEY "template-splice"
#define PROVIDER_SPLICE ".resource_pools.gcp"

enum { DEEPEST_COLUMN = 200 };

static const char *content(const char *line)
{
    return line + strspn(line, " ");
}

static bool is_blank(const char *line)
{
    return strchr("#\r", *content(line)) != NULL;
}

/* A line such as {{ if }} or {{ end }}, which renders nothing, so that its column means nothing. */
static bool is_control(const char *line)
{
    return starts_with(content(line), "{{") && !strstr(line, "toYaml") && !strstr(line, "nindent");
}

static bool is_filler(const char *line)
{
    return is_blank(line) || is_control(line);
}

/* How many more actions the lines open than they end. */
static int open_actions(const struct pool_file *file, size_t first, size_t end)
{
    string_list openers =
        strings_of(file->arena, (const char *[]){ "if", "range", "with", "block", "define", NULL });
    int depth = 0;

    for (size_t i = first; i < end; i++) {
        for (const char *at = file->lines.items[i]; (at = strstr(at, "{{"));) {
            const char *word;

            at += strlen("{{");
            at += strspn(at, "- ");
            word = arena_strndup(file->arena, at, strcspn(at, " -}("));
            depth += strings_contain(&openers, word) - streq(word, "end");
        }
    }
    return depth;
}

/* Moves `end` past the {{ end }} lines that belong to the lines before it. */
static size_t balanced_end(const struct pool_file *file, size_t first, size_t end, size_t limit)
{
    int depth = open_actions(file, first, end);

    for (size_t i = end; depth > 0 && i < limit && is_filler(file->lines.items[i]); i++)
        if ((depth += open_actions(file, i, i + 1)) == 0)
            return i + 1;
    return end;
}

/* The column of the keys on a line; for a splice, nindent decides, wherever it stands. */
static size_t key_column(const char *line)
{
    const char *nindent = starts_with(content(line), "{{") ? strstr(line, "nindent") : NULL;

    if (starts_with(line, "---"))
        return 0;
    return nindent ? min_size(strtoul(nindent + strlen("nindent"), NULL, 10), DEEPEST_COLUMN)
                   : strspn(line, " -");
}

static bool has_key(const char *line, const char *key)
{
    line += utf8_mark_length(line);
    line += strspn(line, " -");
    return starts_with(line, key) && line[strlen(key)] == ':';
}

/* Where the lines that lie deeper than `column`, from `first` on, end; fillers at the end stay
 * outside. */
static size_t block_end(const struct pool_file *file, size_t first, size_t limit, size_t column)
{
    size_t end = first;

    for (size_t i = first; i < limit && (is_filler(file->lines.items[i]) ||
                                         key_column(file->lines.items[i]) > column);
         i++)
        end = is_filler(file->lines.items[i]) ? end : i + 1;
    return balanced_end(file, first, end, limit);
}

static size_t list_line(const struct pool_file *file)
{
    for (size_t i = 0; i < file->lines.count; i++)
        if (starts_with(file->lines.items[i] + utf8_mark_length(file->lines.items[i]),
                        "resource_pools:"))
            return i;
    return ABSENT;
}

const char *pool_file_text(const struct pool_file *file)
{
    return strings_join(file->arena, &file->lines, "\n");
}

/* Stands a key in for a splice and a word for an action, so that a YAML parser can judge the rest.
 */
static const char *without_actions(struct arena *arena, const char *line)
{
    const char *open = strstr(line, "{{"), *close = open;

    if (!open)
        return line;
    for (const char *at = open; at; at = strstr(at + 1, "}}"))
        close = at;
    if (open != content(line))
        return arena_printf(arena, "%.*s" ACTION_VALUE "%s", (int)(open - line), line, close + 2);
    if (!strstr(open, "nindent"))
        return "";
    return arena_printf(arena, "%*s" SPLICE_KEY ": 'value'%s", (int)key_column(line), "",
                        close + 2);
}

static const char *false_space(const char *line)
{
    static const char *const wide[] = { "\u00a0", "\u2007", "\u202f", "\u3000" };
    const char *start = line + strspn(line, " -"), *colon = start + strcspn(start, ":#\"'{");

    if (*start == '\t' && start == content(line) && !is_filler(start + strspn(start, " \t")))
        return "a tab";
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (starts_with(start, wide[i]) || (*colon == ':' && starts_with(colon + 1, wide[i])))
            return "a no-break or wide space";
    return NULL;
}

static bool starts_block_scalar(const char *line)
{
    const char *value = strstr(line, ": ");

    return value && (*content(value + 1) == '|' || *content(value + 1) == '>');
}

bool pool_file_check_spaces(const struct pool_file *file, size_t *line, struct error *err)
{
    size_t scalar_column = ABSENT;

    for (size_t i = 0; i < file->lines.count; i++) {
        const char *text = file->lines.items[i];

        if (is_filler(text) || (scalar_column != ABSENT && strspn(text, " ") > scalar_column))
            continue;
        if (false_space(text)) {
            *line = i + 1;
            return fail(err, ERROR_INVALID, "there is %s where YAML needs plain spaces",
                        false_space(text));
        }
        scalar_column = starts_block_scalar(text) ? key_column(text) : ABSENT;
    }
    return true;
}

static const json_t *parse(const struct pool_file *file, size_t *line, struct error *err)
{
    string_list lines = { 0 };

    vec_each(text, &file->lines)
        vec_push(file->arena, &lines, without_actions(file->arena, *text));
    return yaml_read_one(file->arena, strings_join(file->arena, &lines, "\n"), line, err);
}

bool pool_file_parses(const struct pool_file *file, size_t *line, struct error *err)
{
    return pool_file_check_spaces(file, line, err) && parse(file, line, err);
}

static void refresh(struct pool_file *file)
{
    file->doc = parse(file, &(size_t){ 0 }, &(struct error){ 0 });
}

bool pool_file_read(struct arena *arena, const char *path, const char *text, struct pool_file *file,
                    struct error *err)
{
    *file = (struct pool_file){ arena, path, strings_split(arena, text, '\n'),
                                strstr(text, "\r\n") ? "\r" : "" };
    refresh(file);
    if (list_line(file) == ABSENT)
        return fail(err, ERROR_INVALID,
                    "%s has no resource_pools; `det deploy gcp dump-master-config-template` prints "
                    "a template with pools",
                    path);
    return is_blank(strchr(file->lines.items[list_line(file)], ':') + 1) ||
           fail(err, ERROR_INVALID,
                "%s:%zu: write the pools below this line, each starting with a dash", path,
                list_line(file) + 1);
}

struct pool master_settings(const struct pool_file *file)
{
    return (struct pool){ "", 0, file->lines.count, .doc = file->doc };
}

/* A field's line, or ABSENT; and the lines among which it is or would be. */
struct place {
    size_t line, first, end, column;
};

/* The lines of the mapping below a field that was found. */
static struct place place_below(const struct pool_file *file, struct place parent)
{
    struct place place = { ABSENT, parent.line + 1,
                           block_end(file, parent.line + 1, parent.end, parent.column),
                           parent.column + 2 };

    for (size_t i = place.end; i-- > place.first;)
        if (!is_filler(file->lines.items[i]))
            place.column = key_column(file->lines.items[i]);
    return place;
}

/* The line of a pool's first key, which may come after that of its dash. */
static size_t first_key_line(const struct pool_file *file, const struct pool *pool)
{
    size_t at = pool->first;

    while (at + 1 < pool->end &&
           is_filler(file->lines.items[at] + strspn(file->lines.items[at], " -")))
        at++;
    return at;
}

static struct place locate(const struct pool_file *file, const struct pool *pool, const char *path)
{
    string_list keys = strings_split(file->arena, path, '.');
    struct place place = { ABSENT, pool->first, pool->end,
                           key_column(file->lines.items[first_key_line(file, pool)]) };

    vec_each(key, &keys) {
        if (key != keys.items && place.line == ABSENT)
            return (struct place){ ABSENT, ABSENT };
        if (key != keys.items)
            place = place_below(file, place);
        for (size_t i = place.first; i < place.end; i++)
            if (key_column(file->lines.items[i]) == place.column &&
                has_key(file->lines.items[i], *key))
                place.line = i;
    }
    return place;
}

const char *pool_splice(const struct pool_file *file, const struct pool *pool, const char *path)
{
    struct place place = locate(file, pool, path);

    for (size_t i = place.first; i < place.end; i++)
        if (strstr(file->lines.items[i], "toYaml") &&
            key_column(file->lines.items[i]) == place.column)
            return file->lines.items[i];
    return NULL;
}

string_list pool_keys(const struct pool_file *file, const struct pool *pool, const char *path)
{
    string_list keys = doc_keys(file->arena, *path ? doc_at(pool->doc, path) : pool->doc);

    return strings_without(file->arena, &keys, &(string_list){ (const char *[]){ SPLICE_KEY }, 1 });
}

static const char *scalar_text(struct arena *arena, const json_t *value)
{
    if (json_is_null(value))
        return "";
    return value && !json_is_string(value) ? doc_dump(arena, value) : json_string_value(value);
}

/* The scalar after a line's colon; NULL if it is a template action. */
static const char *scalar_on(const struct pool_file *file, const char *line)
{
    struct error ignored;
    size_t fault;
    const json_t *value = strstr(line, "{{")
                              ? NULL
                              : yaml_read_one(file->arena, strchr(line, ':') + 1, &fault, &ignored);

    return scalar_text(file->arena, value);
}

/* For what does not stand on a line of its own, as in a flow mapping or behind an alias. */
static const char *parsed_field(struct arena *arena, const struct pool *pool, const char *path,
                                const char *from_flags, const char *otherwise)
{
    const char *value = scalar_text(arena, doc_at(pool->doc, path)), *key = strrchr(path, '.');

    if (value)
        return strstr(value, ACTION_VALUE) && json_is_string(doc_at(pool->doc, path)) ? from_flags
                                                                                      : value;
    return key && doc_at(pool->doc,
                         arena_printf(arena, "%.*s." SPLICE_KEY, (int)(key - path), path))
               ? from_flags
               : otherwise;
}

const char *pool_field(const struct pool_file *file, const struct pool *pool, const char *path,
                       const char *from_flags, const char *otherwise)
{
    struct place place = locate(file, pool, path);
    const char *value =
        place.line == ABSENT ? NULL : scalar_on(file, file->lines.items[place.line]);

    if (value)
        return value;
    return parsed_field(file->arena, pool, path, from_flags,
                        place.line != ABSENT || pool_splice(file, pool, path) ? from_flags
                                                                              : otherwise);
}

string_list pool_logic_lines(const struct pool_file *file, const struct pool *pool)
{
    string_list numbers = { 0 };

    for (size_t i = pool->first; i < pool->end; i++) {
        const char *action = text_after(file->arena, file->lines.items[i], "{{", "}"), *rest;

        if (!action || is_blank(file->lines.items[i]))
            continue;
        action += strspn(action, "- ");
        action += starts_with(action, "toYaml ") ? strlen("toYaml ") : 0;
        rest = action + strcspn(action, " |");
        rest += strspn(rest, " |-");
        if (!starts_with(action, "end") &&
            (!starts_with(action, ".resource_") || (*rest && !starts_with(rest, "nindent"))))
            vec_push(file->arena, &numbers, arena_printf(file->arena, "%zu", i + 1));
    }
    return numbers;
}

static size_t list_end(const struct pool_file *file)
{
    return block_end(file, list_line(file) + 1, file->lines.count, 0);
}

pool_list pools_of(const struct pool_file *file)
{
    size_t first = list_line(file) + 1, end = list_end(file), dash = ABSENT;
    const json_t *docs = doc_at(file->doc, "resource_pools");
    pool_list pools = { 0 };

    for (size_t i = first; i < end; i++) {
        const char *line = file->lines.items[i];

        if (*content(line) == '-' && strspn(line, " ") <= dash) {
            dash = strspn(line, " ");
            *vec_add(file->arena, &pools) =
                (struct pool){ .first = i, .conditional = open_actions(file, first, i) > 0 };
        }
        if (pools.count > 0 && !is_filler(line))
            pools.items[pools.count - 1].end = i + 1;
    }
    vec_each(pool, &pools) {
        pool->end = balanced_end(file, pool->first, pool->end, end);
        if (json_array_size(docs) == pools.count)
            pool->doc = json_array_get(docs, (size_t)(pool - pools.items));
        pool->name = pool_field(file, pool, "pool_name", "?", "");
    }
    return pools;
}

bool pool_find(const struct pool_file *file, const char *name, struct pool *pool, struct error *err)
{
    pool_list pools = pools_of(file);
    string_list names = { 0 };

    vec_each(candidate, &pools) {
        *pool = *candidate;
        if (streq(pool->name, name))
            return true;
        vec_push(file->arena, &names, pool->name);
    }
    return fail(err, ERROR_NOT_FOUND, "%s has no pool \"%s\"; it has %s", file->path, name,
                text_or(strings_phrase(file->arena, &names, 10), "none"));
}

const char *const pool_roles[] = { "aux", "compute", NULL };

const char *pool_default(const struct pool_file *file, const char *role)
{
    struct pool master = master_settings(file);
    const char *roles[] = { role,
                            streq(role, "aux") ? "cpu" : "gpu" }; /* as older releases call it */

    if (streq(pool_field(file, &master, "resource_manager.no_default_resource_pools", "", ""),
              "true"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const char *name = pool_field(
            file, &master,
            arena_printf(file->arena, "resource_manager.default_%s_resource_pool", roles[i]), NULL,
            "");

        if (!name || *name)
            return name;
    }
    return UNNAMED_DEFAULT_POOL;
}

const char *pool_default_role(const struct pool_file *file, const char *name)
{
    for (const char *const *role = pool_roles; *role; role++)
        if (*name && streq(text_or(pool_default(file, *role), ""), name))
            return *role;
    return NULL;
}

static void insert_line(struct pool_file *file, size_t at, size_t column, const char *text)
{
    vec_push(file->arena, &file->lines, "");
    memmove(file->lines.items + at + 1, file->lines.items + at,
            (file->lines.count - 1 - at) * sizeof(*file->lines.items));
    file->lines.items[at] =
        arena_printf(file->arena, "%*s%s%s", (int)column, "", text, file->ending);
    refresh(file);
}

bool pool_add(struct pool_file *file, const char *name, struct error *err)
{
    pool_list pools = pools_of(file);
    const struct pool *last = pools.count ? &pools.items[pools.count - 1] : NULL;
    size_t at = list_end(file), column = last ? strspn(file->lines.items[last->first], " ") : 2;
    bool is_template = strstr(pool_file_text(file), "{{") != NULL;
    struct pool existing;

    if (pool_find(file, name, &existing, err))
        return fail(err, ERROR_EXISTS, "%s already has a pool \"%s\"", file->path, name);
    if (last)
        insert_line(file, at++, 0, "");
    insert_line(file, at++, column, arena_printf(file->arena, "- pool_name: %s", name));
    insert_line(file, at++, column + 2, "max_aux_containers_per_agent: 0");
    insert_line(file, at++, column + 2, "provider:");
    insert_line(file, at++, column + 4, "instance_type:");
    insert_line(file, at, column + 4,
                is_template
                    ? arena_printf(file->arena, "{{- toYaml " PROVIDER_SPLICE " | nindent %zu }}",
                                   column + 4)
                    : "type: gcp");
    return true;
}

/* Keeps the actions among them that open or end something beyond them. */
static void remove_lines(struct pool_file *file, size_t first, size_t end)
{
    bool balanced = open_actions(file, first, end) == 0;
    size_t kept = first;

    for (size_t i = first; i < file->lines.count; i++)
        if (i >= end || (!balanced && is_control(file->lines.items[i])))
            file->lines.items[kept++] = file->lines.items[i];
    file->lines.count = kept;
    refresh(file);
}

/* A spliced mapping holds these already, and a key may not stand twice. */
static bool comes_from_flags(const char *splice, const char *path)
{
    return splice && (!strstr(splice, PROVIDER_SPLICE) || strstr(path, "_instances") ||
                      strstr(path, "_period"));
}

/* A comment stays, unless quotes make it uncertain where that starts. */
static void replace_value(struct pool_file *file, size_t at, const char *value)
{
    const char *line = file->lines.items[at];
    const char *comment = strpbrk(line, "\"'") ? NULL : strstr(line, " #");

    file->lines.items[at] = arena_printf(file->arena, "%.*s %s%s", (int)strcspn(line, ":") + 1,
                                         line, value, comment ? comment : file->ending);
    refresh(file);
}

static size_t line_after_first_field(const struct pool_file *file, const struct pool *pool,
                                     struct place place)
{
    return block_end(file, first_key_line(file, pool) + 1, pool->end, place.column);
}

bool pool_set(struct pool_file *file, const char *name, const char *path, const char *value,
              struct error *err)
{
    const char *dot = strrchr(path, '.'), *key = dot ? dot + 1 : path;
    struct pool pool;
    struct place place;

    if (!pool_find(file, name, &pool, err))
        return false;
    if (starts_with(path, "provider.") && locate(file, &pool, "provider").line == ABSENT)
        return fail(err, ERROR_INVALID,
                    "the pool %s has no provider, so its agents are set up by hand", name);
    if (locate(file, &pool, path).first == ABSENT && dot &&
        !(pool_set(file, name, arena_strndup(file->arena, path, (size_t)(dot - path)), "", err) &&
          pool_find(file, name, &pool, err)))
        return false;
    place = locate(file, &pool, path);
    if (place.line != ABSENT) {
        remove_lines(file, place.line + 1, place_below(file, place).end);
        replace_value(file, place.line, value);
        return true;
    }
    if (comes_from_flags(pool_splice(file, &pool, path), path))
        return fail(
            err, ERROR_INVALID,
            "the template takes %s of %s from det's flags; change it with `gpuadm determined up`",
            key, name);
    if (place.first > pool.first && !is_blank(strchr(file->lines.items[place.first - 1], ':') + 1))
        return fail(err, ERROR_INVALID,
                    "%s:%zu: write this mapping with a key on each line, so that it can be edited",
                    file->path, place.first);
    insert_line(file, dot ? place.end : line_after_first_field(file, &pool, place), place.column,
                arena_printf(file->arena, "%s:%s%s", key, *value ? " " : "", value));
    return true;
}

void pool_remove(struct pool_file *file, const struct pool *pool)
{
    size_t first = pool->first - !*trimmed(file->arena, file->lines.items[pool->first - 1]);

    remove_lines(file, first, pool->end);
}
