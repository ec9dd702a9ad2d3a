#include "tui/batch/output.h"

#include "core/base/utf8.h"
#include "core/encoding/yaml_write.h"
#include "tui/report/gpu_map.h"
#include "tui/report/markdown.h"

#include <stdlib.h>
#include <unistd.h>

enum format format_parse(const char *name)
{
    static const char *const names[] = {
        "table", "wide", "json", "yaml", "name", "csv", "markdown"
    };

    for (enum format format = FORMAT_TABLE; name && format < COUNT_OF(names); format++)
        if (streq(name, names[format]))
            return format;
    return FORMAT_TABLE;
}

bool output_is_data(const struct output *output)
{
    return output->format == FORMAT_JSON || output->format == FORMAT_YAML;
}

static int colours_of(FILE *stream)
{
    const char *terminal = text_or(getenv("TERM"), "dumb");

    if (!isatty(fileno(stream)) || colour_is_unwanted() || streq(terminal, "dumb") ||
        starts_with(terminal, "vt"))
        return 0;
    return strstr(terminal, "256color") || getenv("COLORTERM") ? 256 : 8;
}

/* Backgrounds are left to the terminal here, since the text stands among other programs' output. */
static void add_span(struct buf *out, const struct output *output, const struct span *span,
                     int colours)
{
    struct style style = theme_style(&output->theme, span->role, colours);
    bool styled = colours > 0 && span->role != ROLE_TEXT;

    if (styled && (style.flags & STYLE_BOLD))
        buf_puts(out, "\033[1m");
    if (styled && style.foreground != COLOUR_DEFAULT && span->role != ROLE_HEADING)
        buf_printf(out, style.foreground < 8 ? "\033[3%dm" : "\033[38;5;%dm", style.foreground);
    utf8_clean(out, span->text, output->plain_symbols);
    buf_puts(out, styled ? "\033[0m" : "");
}

void print_page(const struct output *output, FILE *stream, const struct page *page)
{
    int colours = colours_of(stream);
    struct buf out = { 0 };

    if (output->format == FORMAT_MARKDOWN && stream == stdout) {
        fputs(markdown_text(page->arena, page), stream);
        return;
    }
    vec_each(line, &page->lines) {
        buf_truncate(&out, 0);
        vec_each(span, &line->spans)
            add_span(&out, output, span, colours);
        fprintf(stream, "%s\n", buf_text(&out));
    }
    buf_release(&out);
}

/* jansson escapes only ASCII's controls, but a terminal obeys the others too. */
static void put_json(const json_t *json, int indent)
{
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

    for (const char *at = text_or(text, "null"), *start = at; *at; start = at) {
        uint32_t character = utf8_next(&at);

        if (character >= 0x7f && utf8_is_control(character))
            printf("\\u%04x", character);
        else
            fwrite_unlocked(start, 1, (size_t)(at - start), stdout);
        if (character == '\n')
            printf("%*s", indent, "");
    }
    free(text);
}

static void print_yaml(const json_t *json)
{
    struct arena scratch = { 0 };

    fputs(yaml_text(&scratch, json), stdout);
    arena_release(&scratch);
}

void print_data(const struct output *output, const json_t *json)
{
    if (output->format == FORMAT_JSON) {
        put_json(json, 0);
        putchar('\n');
    } else {
        print_yaml(json);
    }
}

/* These print report_json a row at a time, since its tree would be many times the table's size. */
static void print_rows_json(const struct report *report)
{
    fputs("{\n  \"items\": [", stdout);
    vec_each(row, &report->table.rows) {
        json_t *item = row_json(&report->table, row);

        fputs(row == report->table.rows.items ? "\n    " : ",\n    ", stdout);
        put_json(item, 4);
        json_decref(item);
    }
    fputs("\n  ],\n  \"unknown\": ", stdout);
    put_json(report->unknown, 2);
    fputs("\n}\n", stdout);
}

static void print_rows_yaml(const struct report *report)
{
    fputs("items:\n", stdout);
    vec_each(row, &report->table.rows) {
        json_t *item = json_pack("[o]", row_json(&report->table, row));

        print_yaml(item);
        json_decref(item);
    }
    print_yaml(arena_json(report->arena, json_pack("{sO}", "unknown", report->unknown)));
}

static void print_report_data(const struct output *output, const struct report *report)
{
    if (report->manifests || report->json || report->table.rows.count == 0)
        print_data(output, report_json(report));
    else if (output->format == FORMAT_JSON)
        print_rows_json(report);
    else
        print_rows_yaml(report);
}

static void print_csv_cell(const char *text, bool first)
{
    struct buf clean = { 0 };
    const char *start;
    bool formula, quoted;

    utf8_clean(&clean, text, false);
    start = buf_text(&clean) + strspn(buf_text(&clean), " ");
    formula = *start && strchr("=+-@", *start);
    quoted = strpbrk(start, ",\";") != NULL;
    printf("%s%s%s", first ? "" : ",", quoted ? "\"" : "", formula ? "'" : "");
    for (const char *at = buf_text(&clean); *at; at++)
        printf(*at == '"' ? "%c\"" : "%c", *at);
    fputs(quoted ? "\"" : "", stdout);
    buf_release(&clean);
}

static const char *csv_text(const struct cell *cell)
{
    if (cell->is_meter)
        return strchr(cell->text, ' ') + 1;
    return streq(cell->text, "-") ? "" : cell->text;
}

/* `row` is NULL for the titles. */
static void print_csv_line(const struct column *columns, const struct row *row)
{
    bool first = true;

    for (size_t i = 0; columns[i].title; i++) {
        if (columns[i].flags & COLUMN_NO_CSV)
            continue;
        print_csv_cell(row ? csv_text(&row->cells.items[i])
                           : text_or(columns[i].csv_title, columns[i].title),
                       first);
        first = false;
    }
    putchar('\n');
}

static void print_csv(const struct table *table)
{
    print_csv_line(table->columns, NULL);
    vec_each(row, &table->rows)
        print_csv_line(table->columns, row);
}

/* Each name is fit to pass back as an operand. */
static void print_names(const struct output *output, const struct report *report)
{
    struct page page = { report->arena };

    vec_each(row, &report->table.rows)
        page_line(&page, ROLE_TEXT, "%s", strings_join(report->arena, &row->operands, " "));
    print_page(output, stdout, &page);
}

static void add_table(const struct output *output, struct page *page, const struct table *table)
{
    if (table->rows.count == 0 && !table->title)
        return;
    page_gap(page);
    if (table->title)
        page_heading(page, table->title);
    if (table->rows.count == 0)
        page_line(page, ROLE_TEXT, "%s", table->empty);
    else if (table->is_map)
        page_gpu_map(page, table);
    else
        page_table(page, table, output->format == FORMAT_WIDE);
}

static void print_for_people(const struct output *output, const struct report *report)
{
    const struct table *table = &report->table;
    struct page page = { report->arena };

    if (table->columns && table->rows.count == 0 && !table->title && *table->empty)
        print_remark(output, "%s", table->empty);
    add_table(output, &page, table);
    vec_each(section, &report->sections)
        add_table(output, &page, *section);
    if (report->page.lines.count > 0)
        page_gap(&page);
    print_page(output, stdout, &page);
    print_page(output, stdout, &report->page);
}

void print_report(const struct output *output, const struct report *report)
{
    if (output->format == FORMAT_MARKDOWN && report->manifests) {
        struct page page = { report->arena };

        doc_each(manifest, report->manifests) {
            page_heading(&page, target_text(report->arena, target_of_doc(manifest)));
            page_yaml(&page, yaml_text(report->arena, manifest));
        }
        print_page(output, stdout, &page);
    } else if (report->verbatim) {
        fputs(report->verbatim, stdout);
    } else if (report->manifests && output->format != FORMAT_JSON) {
        doc_each(manifest, report->manifests) {
            fputs(manifest_index > 0 ? "---\n" : "", stdout);
            print_yaml(manifest);
        }
    } else if (output_is_data(output)) {
        print_report_data(output, report);
    } else if (output->format == FORMAT_CSV && report->table.columns) {
        print_csv(&report->table);
    } else if (output->format == FORMAT_NAME && report->table.columns) {
        print_names(output, report);
    } else {
        print_for_people(output, report);
    }
    doc_each(unknown, report->unknown)
        print_remark(output, "%s is unknown: %s", doc_text(unknown, "kind"),
                     doc_text(unknown, "reason"));
    vec_each(remark, &report->remarks)
        print_remark(output, "%s", *remark);
}

void print_message(const char *format, ...)
{
    struct arena scratch = { 0 };
    string_list lines;
    va_list arguments;

    va_start(arguments, format);
    lines = strings_split(&scratch, arena_vprintf(&scratch, format, arguments), '\n');
    va_end(arguments);
    fflush(stdout);
    vec_each(line, &lines) {
        struct buf clean = { 0 };

        utf8_clean(&clean, *line, false);
        fprintf(stderr, "gpuadm: %s\n", buf_finish(&clean, &scratch));
    }
    arena_release(&scratch);
}

void print_remark(const struct output *output, const char *format, ...)
{
    struct arena scratch = { 0 };
    struct page page = { &scratch };
    const char *text;
    va_list arguments;

    va_start(arguments, format);
    text = arena_vprintf(&scratch, format, arguments);
    va_end(arguments);
    if (output->format == FORMAT_MARKDOWN && *text) {
        page_text(&page, ROLE_TEXT, arena_printf(&scratch, "gpuadm: %s", text));
        print_page(output, stdout, &page);
    }
    print_message("%s", text);
    arena_release(&scratch);
}

json_t *error_json(const struct error *err)
{
    return json_pack("{ss so so}", "code", error_code_name(err->code), "message",
                     doc_string(err->message), "field", doc_string(text_or(err->field, NULL)));
}
