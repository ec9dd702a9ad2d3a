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

/* Without quotes, only a lone absolute path tells the directive from a comment. */
static const char *included_path(struct arena *arena, const char *raw)
{
    string_list quoted = strings_split(arena, raw, '"'),
                words = conf_words(arena, trimmed(arena, raw));

    if (quoted.count >= 3)
        return quoted.items[1];
    return words.count == 2 && *words.items[1] == '/' ? words.items[1] : NULL;
}

static void parse(struct conf *conf)
{
    char *code = arena_strdup(conf->arena, conf->text);
    const char *section = "";
    size_t depth = 0, physical_lines;

    conf->lines = (line_list){ 0 };
    for (size_t start = utf8_mark_length(code), number = 1; conf->text[start];
         number += physical_lines) {
        size_t length = blank_comments(code + start, &physical_lines);
        struct conf_line line = { conf, start, start + length + (code[start + length] != '\0'),
                                  number, code + start };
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
        if (is_directive(conf->text + start, "#include"))
            line.include = included_path(conf->arena, conf_raw(&line));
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

const char *conf_raw(const struct conf_line *line)
{
    return arena_strndup(line->conf->arena, line->conf->text + line->start,
                         line->end - line->start);
}

const char *conf_line_end(const struct conf *conf)
{
    return strstr(conf->text, "\r\n") ? "\r\n" : "\n";
}

struct conf_section conf_section(const line_list *lines, const char *name,
                                 const struct conf_line *previous)
{
    struct conf_section section = { 0 };

    vec_each(line, lines) {
        if (section.begin && !*line->section)
            return (struct conf_section){ section.begin, line };
        if (line->opens && streq(line->opens, name) && (!previous || line >= previous))
            section.begin = line;
    }
    return (struct conf_section){ 0 };
}

struct conf_cell conf_value(const struct conf_line *line, const char *key)
{
    const char *at = line->code + strspn(line->code, BLANKS), *value;

    /* Keys ignore case within sections, but not in lsf.conf. */
    if ((*line->section ? strncasecmp : strncmp)(at, key, strlen(key)) != 0)
        return (struct conf_cell){ 0 };
    at += strlen(key) + strspn(at + strlen(key), BLANKS);
    if (*at++ != '=')
        return (struct conf_cell){ 0 };
    value = trimmed(line->conf->arena, at);
    return (struct conf_cell){ value, line->start + (size_t)(at - line->code) +
                                          (*value ? strspn(at, BLANKS) : 0) };
}

const char *conf_get(const line_list *lines, const char *section, const char *key)
{
    for (size_t i = lines->count; i-- > 0;) {
        const struct conf_line *line = &lines->items[i];
        const char *value = streq(line->section, section) ? conf_value(line, key).text : NULL;
        struct arena *arena = line->conf->arena;
        string_list parts;

        if (!value)
            continue;
        parts = strings_split(arena, value, '"');
        return trimmed(arena, strings_join(arena, &parts, ""));
    }
    return "";
}

cell_list conf_cells(const struct conf_line *line)
{
    struct arena *arena = line->conf->arena;
    cell_list cells = { 0 };

    for (const char *at = line->code; *(at += strspn(at, BLANKS));) {
        const char *start = at;

        for (int depth = 0; *at && (depth > 0 || !strchr(BLANKS, *at)); at++) {
            depth += (*at == '(') - (*at == ')');
            /* A range of hosts may hold blanks. */
            if (depth == 0 && *at == '[')
                at += strspn(at + 1, DECIMAL_DIGITS "-:," BLANKS);
        }
        *vec_add(arena, &cells) =
            (struct conf_cell){ trimmed(arena, arena_strndup(arena, start, (size_t)(at - start))),
                                line->start + (size_t)(start - line->code) };
    }
    return cells;
}

const struct conf_line *conf_header(struct conf_section section)
{
    section_each(line, section)
        if (conf_cells(line).count > 0)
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

const char *conf_cell_under(const struct conf_line *header, const struct conf_line *row,
                            const char *column)
{
    cell_list columns = conf_cells(header), cells = conf_cells(row);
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
    vec_push(conf->arena, &conf->queued, ((struct conf_edit){ cell, text }));
}

static int by_offset(const void *left, const void *right)
{
    const struct conf_edit *a = left, *b = right;

    return compare_int64((int64_t)a->cell.start, (int64_t)b->cell.start);
}

/* A file that is included twice gets each edit queued twice. */
static void apply_queued(struct conf *conf)
{
    struct buf text = { 0 };
    size_t done = 0;

    vec_sort(&conf->queued, by_offset);
    vec_each(edit, &conf->queued) {
        if (edit->cell.start < done ||
            (edit > conf->queued.items && edit[-1].cell.start == edit->cell.start))
            continue;
        buf_add(&text, conf->text + done, edit->cell.start - done);
        buf_puts(&text, edit->text);
        done = edit->cell.start + strlen(edit->cell.text);
    }
    buf_puts(&text, conf->text + done);
    conf->text = buf_finish(&text, conf->arena);
    conf->queued.count = 0;
    conf->changed = true;
    parse(conf);
}

struct conf *conf_apply(const line_list *lines)
{
    line_list before = *lines;
    struct conf *changed = NULL;

    vec_each(line, &before)
        if (line->conf->queued.count > 0)
            apply_queued(changed = line->conf);
    return changed;
}

void conf_insert(struct conf *conf, size_t offset, const char *lines)
{
    const char *ending = conf_line_end(conf);
    string_list pieces = strings_split(conf->arena, lines, '\n');
    bool unterminated = offset > 0 && !conf->text[offset] && conf->text[offset - 1] != '\n';

    conf_replace(conf, (struct conf_cell){ "", offset },
                 arena_printf(conf->arena, "%s%s%s", unterminated ? ending : "",
                              strings_join(conf->arena, &pieces, ending), ending));
    apply_queued(conf);
}

void conf_append_section(struct conf *conf, const char *name, const char *lines)
{
    conf_insert(conf, strlen(conf->text),
                arena_printf(conf->arena, "%sBegin %s\n%s\nEnd %s", *conf->text ? "\n" : "", name,
                             lines, name));
}
