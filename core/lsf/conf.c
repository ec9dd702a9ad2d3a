#include "core/lsf/conf.h"

#include "core/base/buf.h"
#include "core/base/utf8.h"

#define BLANKS " \t"

/* Blanks what LSF ignores of the logical line at `code`, and returns its length. */
static size_t blank_comments(char *code, size_t *physical_lines)
{
    bool quoted = false, comment = false;
    char *at = code;

    for (*physical_lines = 1; *at && *at != '\n'; at++) {
        size_t joined = comment ? 0 : line_continuation(at);

        quoted ^= *at == '"' && !comment;
        comment |= *at == '#' && !quoted;
        if (joined) {
            memset(at, ' ', joined);
            ++*physical_lines;
        } else if (comment || *at == '\r') {
            *at = ' ';
        }
    }
    return (size_t)(at - code);
}

static bool is_directive(const char *raw, const char *word)
{
    raw += strspn(raw, BLANKS);
    return strncasecmp(raw, word, strlen(word)) == 0 && strchr(" \t\r\n(\"", raw[strlen(word)]);
}

static void parse(struct conf *conf)
{
    char *code = arena_strdup(conf->arena, conf->text);
    const char *section = "";
    size_t depth = 0, physical_lines;

    conf->lines = (__typeof__(conf->lines)){ 0 };
    for (size_t start = utf8_mark_length(code), number = 1; conf->text[start];
         number += physical_lines) {
        size_t length = blank_comments(code + start, &physical_lines);
        struct conf_line line = { start, start + length + (code[start + length] != '\0'), number,
                                  code + start };
        string_list words;

        code[start + length] = '\0';
        words = conf_words(conf->arena, line.code);
        depth += is_directive(conf->text + start, "#if") &&
                 strcasestr(arena_strndup(conf->arena, conf->text + start, length), "time");
        depth -= depth > 0 && is_directive(conf->text + start, "#endif");
        if (words.count == 2 && strcasecmp(words.items[0], "end") == 0)
            section = "";
        line.section = section;
        if (words.count == 2 && strcasecmp(words.items[0], "begin") == 0)
            section = line.opens = lowered(conf->arena, words.items[1]);
        line.conditional = depth > 0;
        vec_push(conf->arena, &conf->lines, line);
        start = line.end;
    }
}

struct conf *conf_new(struct arena *arena, const char *path, const char *text)
{
    struct conf *conf = arena_new(arena, struct conf);

    *conf = (struct conf){ arena, path, text_or(text, ""), .exists = text != NULL };
    parse(conf);
    return conf;
}

/* Whether a line that is added after the last would become part of it. */
static bool runs_on(const struct conf *conf, const struct conf_line *last)
{
    char *raw = arena_printf(conf->arena, "%s%s", conf->text + last->start,
                             ends_with(conf->text, "\n") ? "" : "\n");
    size_t length = strlen(raw), physical_lines;

    return blank_comments(raw, &physical_lines) == length;
}

const char *conf_fault(const struct conf *conf, size_t *number)
{
    const struct conf_line *section = NULL, *branch = NULL, *last = NULL;

    vec_each(line, &conf->lines) {
        if (section && line->opens)
            break;
        if (line->opens || !*line->section)
            section = line->opens ? line : NULL;
        if (!branch || !line->conditional)
            branch = line->conditional ? line : NULL;
        last = line;
    }
    if (section || branch) {
        *number = section ? section->number : branch->number;
        return section ? "this section has no End line" : "this #if has no #endif";
    }
    if (!last || !runs_on(conf, last))
        return NULL;
    *number = last->number;
    return "the last line ends with a backslash, which would join it to any that is added";
}

const char *conf_raw(const struct conf *conf, const struct conf_line *line)
{
    return arena_strndup(conf->arena, conf->text + line->start, line->end - line->start);
}

string_list conf_includes(const struct conf *conf)
{
    string_list paths = { 0 };

    vec_each(line, &conf->lines) {
        const char *raw = conf_raw(conf, line);
        string_list parts = strings_split(conf->arena, raw, '"');

        if (is_directive(raw, "#include") && parts.count >= 3)
            vec_push(conf->arena, &paths, parts.items[1]);
    }
    return paths;
}

struct conf_section conf_section(const struct conf *conf, const char *name,
                                 const struct conf_line *previous)
{
    struct conf_section section = { 0 };

    vec_each(line, &conf->lines) {
        if (section.begin && !*line->section)
            return (struct conf_section){ section.begin, line };
        if (line->opens && streq(line->opens, name) && (!previous || line > previous))
            section.begin = line;
    }
    return (struct conf_section){ 0 };
}

struct conf_cell conf_value(const struct conf *conf, const struct conf_line *line, const char *key)
{
    const char *at = line->code + strspn(line->code, BLANKS), *value;

    /* Keys ignore case within sections, but not in lsf.conf. */
    if ((*line->section ? strncasecmp : strncmp)(at, key, strlen(key)) != 0)
        return (struct conf_cell){ 0 };
    at += strlen(key) + strspn(at + strlen(key), BLANKS);
    if (*at++ != '=')
        return (struct conf_cell){ 0 };
    value = trimmed(conf->arena, at);
    return (struct conf_cell){ value, line->start + (size_t)(at - line->code) +
                                          (*value ? strspn(at, BLANKS) : 0) };
}

const char *conf_get(const struct conf *conf, const char *section, const char *key)
{
    string_list words = { 0 };

    vec_each(line, &conf->lines) {
        const char *value = streq(line->section, section) ? conf_value(conf, line, key).text : NULL;

        if (value)
            words = strings_split(conf->arena, value, '"');
    }
    return trimmed(conf->arena, strings_join(conf->arena, &words, ""));
}

cell_list conf_cells(const struct conf *conf, const struct conf_line *line)
{
    cell_list cells = { 0 };

    for (const char *at = line->code; *(at += strspn(at, BLANKS));) {
        const char *start = at;

        for (int depth = 0; *at && (depth > 0 || !strchr(BLANKS, *at)); at++)
            depth += (*at == '(') - (*at == ')');
        *vec_add(conf->arena, &cells) =
            (struct conf_cell){ trimmed(conf->arena,
                                        arena_strndup(conf->arena, start, (size_t)(at - start))),
                                line->start + (size_t)(start - line->code) };
    }
    return cells;
}

const struct conf_line *conf_header(const struct conf *conf, struct conf_section section)
{
    section_each(line, section)
        if (conf_cells(conf, line).count > 0)
            return line;
    return NULL;
}

size_t conf_column(const cell_list *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (strcasecmp(header->items[i].text, name) == 0)
            return i;
    return SIZE_MAX;
}

const char *conf_cell_under(const struct conf *conf, const struct conf_line *header,
                            const struct conf_line *row, const char *column)
{
    cell_list columns = conf_cells(conf, header), cells = conf_cells(conf, row);
    size_t at = conf_column(&columns, column);

    return at < cells.count ? cells.items[at].text : "";
}

string_list conf_words(struct arena *arena, const char *text)
{
    static const char separators[] = BLANKS "\"()";
    string_list words = { 0 };

    for (; *(text += strspn(text, separators)); text += strcspn(text, separators))
        vec_push(arena, &words, arena_strndup(arena, text, strcspn(text, separators)));
    return words;
}

void conf_replace(struct conf *conf, struct conf_cell cell, const char *text)
{
    conf->text = arena_printf(conf->arena, "%.*s%s%s", (int)cell.start, conf->text, text,
                              conf->text + cell.start + strlen(cell.text));
    conf->changed = true;
    parse(conf);
}

void conf_insert(struct conf *conf, size_t offset, const char *lines)
{
    const char *ending = strstr(conf->text, "\r\n") ? "\r\n" : "\n";
    string_list pieces = strings_split(conf->arena, lines, '\n');
    bool unterminated = offset > 0 && !conf->text[offset] && conf->text[offset - 1] != '\n';

    conf_replace(conf, (struct conf_cell){ "", offset },
                 arena_printf(conf->arena, "%s%s%s", unterminated ? ending : "",
                              strings_join(conf->arena, &pieces, ending), ending));
}

void conf_append_section(struct conf *conf, const char *name, const char *lines)
{
    conf_insert(conf, strlen(conf->text),
                arena_printf(conf->arena, "%sBegin %s\n%s\nEnd %s", *conf->text ? "\n" : "", name,
                             lines, name));
}
