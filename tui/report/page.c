#include "tui/report/page.h"

#include "core/base/utf8.h"
#include "tui/report/layout.h"

enum { LABEL_WIDTH = 13 };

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
    newest(page)->form = LINE_HEADING;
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
        else
            continue;
        newest(page)->form = LINE_DIFF;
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
        newest(page)->form = LINE_YAML;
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
    newest(page)->form = LINE_DETAIL;
    page_hang(page);
    page_put(page, role, "%s", text);
}

void page_findings(struct page *page, const struct findings *findings)
{
    vec_each(finding, &findings->list) {
        enum role role = finding->waived ? ROLE_WARNING : severity_role(finding->severity);

        page_line(page, role, "%s ", severity_mark(finding->severity));
        newest(page)->form = LINE_FINDING;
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

/* `cells` is NULL for the titles. */
static void put_cells(struct page *page, const struct column *columns, const size_t *widths,
                      const struct cell *cells)
{
    size_t owed = 0; /* padding is added only when something follows it */

    (void)vec_add(page->arena, &page->lines);
    for (size_t i = 0; columns[i].title; i++) {
        struct cell cell = cells ? cells[i] : (struct cell){ columns[i].title, .role = ROLE_MUTED };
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
    struct table *kept = arena_new(page->arena, struct table);
    VEC(size_t) widths = { 0 };

    *kept = *table;
    for (size_t i = 0; table->columns[i].title; i++) {
        size_t width = utf8_width(table->columns[i].title);
        bool is_empty = i > 0 && table->rows.count > 0 && !(table->columns[i].flags & COLUMN_KEPT);

        vec_each(row, &table->rows) {
            width = max_size(width, utf8_width(row->cells.items[i].text));
            is_empty &= cell_is_blank(row->cells.items[i].text);
        }
        if (is_empty || table->columns[i].flags & (COLUMN_CSV_ONLY | (wide ? 0 : COLUMN_WIDE)))
            width = 0;
        vec_push(page->arena, &widths, width);
    }
    for (size_t i = 0; widths.count > 0 && i <= table->rows.count; i++) {
        put_cells(page, table->columns, widths.items,
                  i ? table->rows.items[i - 1].cells.items : NULL);
        newest(page)->table = kept;
        newest(page)->table_line = i;
    }
}

static const char *cut_to(struct arena *arena, const char *text, size_t width)
{
    if (utf8_width(text) <= width)
        return text;
    return arena_printf(arena, "%.*s…", (int)utf8_fit(text, width - 1), text);
}

void page_table_within(struct page *page, const struct table *table, size_t width)
{
    struct arena *arena = page->arena;
    table_size size = table_measure(arena, table);
    const size_t *widths = layout_columns(arena, &size, width, false);
    string_list *texts = arena_alloc(arena, size.count, sizeof(*texts));
    struct cell *cells = arena_alloc(arena, size.count, sizeof(*cells));

    for (size_t i = 0; i < size.count; i++)
        vec_each(row, &table->rows)
            vec_push(arena, &texts[i], row->cells.items[i].text);
    put_cells(page, table->columns, widths, NULL);
    for (size_t row = 0; row < table->rows.count; row++) {
        for (size_t i = 0; i < size.count; i++) {
            cells[i] = table->rows.items[row].cells.items[i];
            if (widths[i] > 0 && (table->columns[i].flags & COLUMN_NAME))
                cells[i].text =
                    name_shortened(arena, &texts[i], row, &size.items[i].shared, widths[i]);
            if (widths[i] > 0 && i + 1 < size.count)
                cells[i].text = cut_to(arena, cells[i].text, widths[i]);
        }
        put_cells(page, table->columns, widths, cells);
    }
}
