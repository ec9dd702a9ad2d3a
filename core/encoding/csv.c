#include "core/encoding/csv.h"

#include "core/base/buf.h"
#include "core/base/quantity.h"

/* Reads one record and steps past it; false if a quote is never closed. */
static bool read_record(struct arena *arena, const char **text, char separator, size_t *line,
                        string_list *cells)
{
    struct buf cell = { 0 };
    bool quoted = false;

    for (const char *at = *text;; at++) {
        bool ends_record = !*at || (!quoted && (*at == '\n' || *at == '\r'));

        if (ends_record || (!quoted && *at == separator))
            vec_push(arena, cells, trimmed(arena, buf_finish(&cell, arena)));
        else if (*at == '"' && quoted && at[1] == '"')
            buf_putc(&cell, *at++);
        else if (*at == '"' && (quoted || !buf_text(&cell)[strspn(buf_text(&cell), " ")]))
            quoted = !quoted;
        else
            buf_putc(&cell, *at);
        *line += ends_record || *at == '\n';
        if (ends_record) {
            *text = at + (*at != '\0') + starts_with(at, "\r\n");
            return !quoted;
        }
    }
}

static string_list as_header(struct arena *arena, const string_list *cells)
{
    string_list names = { 0 };

    vec_each(cell, cells) {
        string_list words = strings_split(arena, lowered(arena, *cell), ' ');

        vec_push(arena, &names, strings_join(arena, &words, "_"));
    }
    return names;
}

/* Returns the separator, or NUL; `text` and `line` are then past the header. */
static char find_header(struct arena *arena, const char **text, size_t *line,
                        const char *key_column, struct csv *csv)
{
    enum { MOST_TITLE_ROWS = 20 };

    for (const char *separator = ",;\t"; *separator; separator++) {
        const char *at = *text;
        size_t number = 1;

        for (int row = 0; row < MOST_TITLE_ROWS && *at; row++) {
            string_list cells = { 0 };

            read_record(arena, &at, *separator, &number, &cells);
            csv->header = as_header(arena, &cells);
            if (strings_contain(&csv->header, key_column)) {
                *text = at;
                *line = number;
                return *separator;
            }
        }
    }
    return '\0';
}

bool csv_read(struct arena *arena, const char *text, const char *label, const char *key_column,
              struct csv *csv, struct error *err)
{
    size_t line = 1;
    char separator = find_header(arena, &text, &line, key_column, csv);

    if (!separator)
        return fail(err, ERROR_INVALID, "%s:1: there is no header with the column %s", label,
                    key_column);
    while (*text) {
        struct csv_row row = { line };
        size_t filled = 0;

        if (!read_record(arena, &text, separator, &line, &row.cells))
            return fail(err, ERROR_INVALID, "%s:%zu: a quote is never closed", label, row.line);
        for (size_t i = 0; i < row.cells.count; i++)
            filled = *row.cells.items[i] ? i + 1 : filled;
        if (filled > csv->header.count)
            return fail(err, ERROR_INVALID, "%s:%zu: this row has %zu cells, and the header %zu",
                        label, row.line, filled, csv->header.count);
        if (filled > 0)
            vec_push(arena, &csv->rows, row);
    }
    return true;
}

const char *csv_cell(const struct csv *csv, const struct csv_row *row, const char *column)
{
    for (size_t i = 0; i < min_size(csv->header.count, row->cells.count); i++)
        if (streq(csv->header.items[i], column))
            return row->cells.items[i];
    return "";
}

bool csv_whole_number(const char *cell, int64_t *value)
{
    enum { GROUP = 3, MOST_EXPONENT = 400 };
    size_t before = strspn(cell, DECIMAL_DIGITS);
    const char *fraction = cell + before + (cell[before] == '.' || cell[before] == ',');
    size_t after = strspn(fraction, DECIMAL_DIGITS);
    const char *rest = fraction + after;
    int64_t exponent = 0, whole_digits;

    if (before == 0 || (!*rest && after == GROUP))
        return false;
    if (*rest && (!strchr("eE", *rest) || !parse_integer(rest + 1, &exponent) ||
                  exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT))
        return false;
    whole_digits = (int64_t)before + exponent;
    *value = 0;
    for (size_t i = 0; i < before + after || (int64_t)i < whole_digits; i++) {
        int digit = 0;

        if (i < before + after)
            digit = (i < before ? cell[i] : fraction[i - before]) - '0';
        if ((int64_t)i < whole_digits)
            *value = quantity_add(quantity_times(*value, 10), digit);
        else if (digit != 0)
            return false;
    }
    return *value < INT64_MAX;
}
