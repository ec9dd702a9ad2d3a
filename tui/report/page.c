#include "tui/report/page.h"

#include "core/base/utf8.h"

enum { LABEL_WIDTH = 13, COLUMN_GAP = 2 };

static struct line *newest(struct page *page)
{
    return &page->lines.items[page->lines.count - 1];
}

static void add_span(struct page *page, enum role role, const char *text)
{
    vec_push(page->arena, &newest(page)->spans, ((struct span){ text, role }));
}

void page_line(struct page *page, enum role role, const char *format, ...)
{
    struct line *line = vec_add(page->arena, &page->lines);
    va_list arguments;

    va_start(arguments, format);
    add_span(page, role, arena_vprintf(page->arena, format, arguments));
    va_end(arguments);
    line->hang = strspn(line->spans.items->text, " ");
}

void page_put(struct page *page, enum role role, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_span(page, role, arena_vprintf(page->arena, format, arguments));
    va_end(arguments);
}

void page_hang(struct page *page)
{
    newest(page)->hang = 0;
    vec_each(span, &newest(page)->spans)
        newest(page)->hang += utf8_width(span->text);
}

void page_gap(struct page *page)
{
    if (page->lines.count > 0 && newest(page)->spans.count > 0)
        (void)vec_add(page->arena, &page->lines);
}

void page_heading(struct page *page, const char *title)
{
    page_gap(page);
    page_line(page, ROLE_HEADING, "%s", title);
}

void page_field(struct page *page, const char *label, const char *format, ...)
{
    va_list arguments;

    page_line(page, ROLE_MUTED, "%-*s ", LABEL_WIDTH, label);
    page_hang(page);
    va_start(arguments, format);
    add_span(page, ROLE_TEXT, arena_vprintf(page->arena, format, arguments));
    va_end(arguments);
}

static string_list lines_of(struct page *page, const char *text)
{
    string_list lines = strings_split(page->arena, text, '\n');

    lines.count -= !*lines.items[lines.count - 1];
    return lines;
}

void page_text(struct page *page, enum role role, const char *text)
{
    string_list lines = lines_of(page, text);

    vec_each(line, &lines)
        page_line(page, role, "%s", *line);
}

void page_diff(struct page *page, const char *diff)
{
    string_list lines = lines_of(page, diff);

    vec_each(line, &lines) {
        char mark = **line;

        if (mark == '@' && line != lines.items)
            page_line(page, ROLE_MUTED, "    …");
        else if (mark != '@')
            page_line(page,
                      mark == '+'   ? ROLE_ADDED
                      : mark == '-' ? ROLE_REMOVED
                                    : ROLE_MUTED,
                      "  %c %s", mark, *line + 1);
    }
}

size_t yaml_key_length(const char *line)
{
    size_t start = strspn(line, " -"), end = start + strcspn(line + start, " #");

    return end > start && line[end - 1] == ':' ? end : 0;
}

void page_yaml(struct page *page, const char *yaml)
{
    string_list lines = lines_of(page, yaml);

    vec_each(line, &lines) {
        size_t key = yaml_key_length(*line);

        page_line(page, ROLE_YAML_KEY, "%.*s", (int)key, *line);
        page_put(page, ROLE_TEXT, "%s", *line + key);
        newest(page)->hang = strspn(*line, " -") + 2;
    }
}

enum role severity_role(enum severity severity)
{
    return severity == SEVERITY_ERROR     ? ROLE_ERROR
           : severity == SEVERITY_WARNING ? ROLE_WARNING
                                          : ROLE_MUTED;
}

const char *severity_mark(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "✗" : severity == SEVERITY_WARNING ? "!" : "·";
}

static void page_detail(struct page *page, const char *label, enum role role, const char *text)
{
    page_line(page, ROLE_MUTED, "    %s", label);
    page_hang(page);
    page_put(page, role, "%s", text);
}

void page_findings(struct page *page, const struct findings *findings)
{
    vec_each(finding, &findings->list) {
        enum role role = finding->waived ? ROLE_WARNING : severity_role(finding->severity);

        page_line(page, role, "%s ", severity_mark(finding->severity));
        page_hang(page);
        page_put(page, role == ROLE_ERROR ? ROLE_HEADING : ROLE_TEXT, "%s", finding->summary);
        if (finding->severity != SEVERITY_NOTE)
            page_put(page, ROLE_MUTED, " [%s: %s%s]", severity_name(finding->severity),
                     cause_name(finding->cause), finding->waived ? ", allowed" : "");
        vec_each(evidence, &finding->evidence)
            page_detail(page, "", ROLE_MUTED, *evidence);
        vec_each(remedy, &finding->remedy)
            page_detail(page, "→ ", ROLE_TEXT, *remedy);
        if (finding->fix)
            page_detail(page, "$ ", ROLE_ACCENT, invocation(page->arena, finding->fix));
    }
}

static void put_cells(struct page *page, const struct column *columns, const size_t *widths,
                      const struct row *row)
{
    size_t owed = 0; /* padding is added only when something follows it */

    (void)vec_add(page->arena, &page->lines);
    for (size_t i = 0; columns[i].title; i++) {
        struct cell cell =
            !row ? (struct cell){ columns[i].title, .role = ROLE_MUTED } : row->cells.items[i];
        size_t padding = widths[i] - min_size(widths[i], utf8_width(cell.text));
        bool right = columns[i].flags & COLUMN_RIGHT;

        if (widths[i] == 0)
            continue;
        owed += right ? padding : 0;
        if (*cell.text) {
            page_put(page, ROLE_TEXT, "%*s", (int)owed, "");
            page_hang(page);
            add_span(page, cell.role, cell.text);
            owed = 0;
        }
        owed += (right ? 0 : padding) + COLUMN_GAP;
    }
}

void page_table(struct page *page, const struct table *table, bool wide)
{
    VEC(size_t) widths = { 0 };

    for (size_t i = 0; table->columns[i].title; i++) {
        size_t width = utf8_width(table->columns[i].title);

        vec_each(row, &table->rows)
            width = max_size(width, utf8_width(row->cells.items[i].text));
        vec_push(page->arena, &widths,
                 wide || !(table->columns[i].flags & COLUMN_WIDE) ? width : 0);
    }
    if (widths.count == 0)
        return;
    put_cells(page, table->columns, widths.items, NULL);
    vec_each(row, &table->rows)
        put_cells(page, table->columns, widths.items, row);
}
