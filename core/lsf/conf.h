/* One of LSF's configuration files, read as LSF reads it and changed a few bytes at a time. */
#pragma once

#include "core/model/object.h"

/* A logical line: backslashes join several physical ones. */
struct conf_line {
    struct conf *conf;
    size_t start, end; /* offsets in the text; `end` is past the line end */
    size_t number;
    const char *code;    /* with comments and line ends blanked, so that offsets carry over */
    const char *section; /* in lower case; "" outside of any, and on Begin and End lines */
    const char *opens;   /* the section that a Begin line opens, or NULL */
    const char *include; /* the path on an #INCLUDE line, or NULL */
    bool conditional;    /* within #if ... #endif */
};

typedef VEC(struct conf_line) line_list;

/* A stretch of the text. */
struct conf_cell {
    const char *text;
    size_t start;
};

typedef VEC(struct conf_cell) cell_list;

struct conf {
    struct arena *arena;
    const char *path, *text;
    bool exists, changed;
    line_list lines; /* every edit makes these anew */
    VEC(struct conf_edit {
        struct conf_cell cell;
        const char *text;
    }) queued;
};

/* The lines between a Begin and its End. */
struct conf_section {
    const struct conf_line *begin, *end; /* NULL if there is no such section */
};

static inline struct target conf_target(const struct conf *conf)
{
    return file_target(conf->path);
}

/* Lives in `arena`, as does all that is read from it. `text` is NULL if there is no such file. */
struct conf *conf_new(struct arena *arena, const char *path, const char *text);
/* What makes the file unsafe to edit, and on which line; or NULL, as the other functions need. */
const char *conf_fault(const struct conf *conf, size_t *number);
/* A line with its comment and its line end. */
const char *conf_raw(const struct conf_line *line);
/* "\r\n" or "\n". */
const char *conf_line_end(const struct conf *conf);

/* The first section of this lower-case name after `previous`, which may be NULL. */
struct conf_section conf_section(const line_list *lines, const char *name,
                                 const struct conf_line *previous);
/* Runs the body for each line within a section. */
#define section_each(line, section) /* NOLINTNEXTLINE(*-macro-parentheses) */                      \
    for (const struct conf_line *line = (section).begin; (line) && ++(line) < (section).end;)

/* The value on a KEY = value line, trimmed and with any quotes; its text is NULL on other lines. */
struct conf_cell conf_value(const struct conf_line *line, const char *key);
/* The last value of a key in a section, or outside of any for ""; unquoted, or "". */
const char *conf_get(const line_list *lines, const char *section, const char *key);
/* The cells of a table row; a group in parentheses is one. */
cell_list conf_cells(const struct conf_line *line);
/* The first line of a section that is not blank, or NULL. */
const struct conf_line *conf_header(struct conf_section section);
/* SIZE_MAX if the header has no such column. */
size_t conf_column(const cell_list *header, const char *name);
/* A row's cell in a column; "" if the header or the row has none there. */
const char *conf_cell_under(const struct conf_line *header, const struct conf_line *row,
                            const char *column);
/* The words of a value or a cell, without quotes and parentheses. */
string_list conf_words(struct arena *arena, const char *text);

/* Queues an edit, so that the lines stay as they are. Only one at each place counts. */
void conf_replace(struct conf *conf, struct conf_cell cell, const char *text);
/* Makes the queued edits in the files of these lines. Returns the last that changed, or NULL. */
struct conf *conf_apply(const line_list *lines);
/* Inserts whole lines at once, joined by "\n", at the start of a line or the end of the text. */
void conf_insert(struct conf *conf, size_t offset, const char *lines);

/* Adds a section at the end; `lines` are given as for conf_insert. */
void conf_append_section(struct conf *conf, const char *name, const char *lines);
