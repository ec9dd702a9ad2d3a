/* Lines of text with roles: a detail pane, a review, a batch command's output. */
#pragma once

#include "core/diagnose/finding.h"
#include "tui/report/invocation.h"
#include "tui/report/table.h"

struct span {
    const char *text; /* not yet cleaned: whoever draws it does that */
    enum role role;
};

/* What a line is, for formats that have their own way to show that. */
enum line_form { LINE_TEXT, LINE_HEADING, LINE_DIFF, LINE_YAML, LINE_FINDING, LINE_DETAIL };

struct line {
    enum line_form form;
    VEC(struct span) spans;
    size_t hang; /* the indentation of its continuation, if it is wrapped */
    /* If it is a table's, which a narrow screen lays out anew: 0 for the titles, or 1 + the row. */
    const struct table *table;
    size_t table_line;
};

/* Set `arena` and zero the rest. */
struct page {
    struct arena *arena;
    VEC(struct line) lines;
};

/* Starts a line with this text. */
void page_line(struct page *page, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* Continues the newest line. */
void page_put(struct page *page, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* Wrapped text of the newest line will line up with what is put next. */
void page_hang(struct page *page);
/* An empty line, unless the page is empty or ends with one. */
void page_gap(struct page *page);
/* A gap and a title. */
void page_heading(struct page *page, const char *title);
/* "Label     value", with values aligned from line to line. */
void page_field(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);

/* Each of these adds several lines. */
void page_text(struct page *page, enum role role, const char *text);
void page_diff(struct page *page, const char *diff);
void page_yaml(struct page *page, const char *yaml);
void page_findings(struct page *page, const struct findings *findings);
/* Aligned columns; those marked COLUMN_WIDE only if `wide`. The rows must last as the page does. */
void page_table(struct page *page, const struct table *table, bool wide);
/* The same, with the columns fitted to `width`, but for a sentence at the end. */
void page_table_within(struct page *page, const struct table *table, size_t width);

enum role severity_role(enum severity severity);
/* "✗", "!" or "·", so that colour is never the only sign. */
const char *severity_mark(enum severity severity);
/* The length of a YAML line's indentation, dash and key, colon included; 0 if it has no key. */
size_t yaml_key_length(const char *line);
