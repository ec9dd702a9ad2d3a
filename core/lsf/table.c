#include "core/lsf/table.h"

#include "core/base/buf.h"

static const char *wanted_cell(const struct wanted_row *row, const char *column)
{
    for (size_t i = 0; row->cells[i]; i += 2)
        if (strcasecmp(row->cells[i], column) == 0)
            return row->cells[i + 1];
    return NULL;
}

/* LSF drops a row whose cells do not match the header, so the row is built from the header. */
static const char *build_row(const struct conf_line *header, const struct wanted_row *row)
{
    cell_list columns = conf_cells(header);
    struct buf text = { 0 };

    vec_each(column, &columns) {
        size_t at = column->start - header->start;

        buf_repeat(&text, " ", max_size(at - min_size(at, text.length), text.length > 0));
        buf_puts(&text, text_or(wanted_cell(row, column->text), "()"));
    }
    return buf_finish(&text, header->conf->arena);
}

static void correct_row(const struct conf_line *header, const struct conf_line *line,
                        const struct wanted_row *row)
{
    cell_list columns = conf_cells(header), cells = conf_cells(line);
    struct conf *conf = line->conf;

    if (cells.count != columns.count) {
        conf_replace(conf,
                     (struct conf_cell){ trimmed(conf->arena, line->code), cells.items->start },
                     trimmed(conf->arena, build_row(header, row)));
        return;
    }
    for (size_t i = 0; row->enforced && i < cells.count; i++) {
        const char *wanted = wanted_cell(row, columns.items[i].text);

        if (wanted && strcasecmp(cells.items[i].text, wanted) != 0)
            conf_replace(conf, cells.items[i], wanted);
    }
}

/*
 * Corrects the first row that holds all day, and returns whether there is one. An enforced row is
 * corrected wherever it stands, since a repeat or an #if branch could overrule the first.
 */
static bool correct_rows(const line_list *lines, const char *name, const struct wanted_row *row)
{
    bool found = false;

    for (struct conf_section section = conf_section(lines, name, NULL); section.begin;
         section = conf_section(lines, name, section.end)) {
        const struct conf_line *header = conf_header(section);

        section_each(line, section) {
            if (!header || line <= header ||
                !streq(conf_cell_under(header, line, row->cells[0]), row->cells[1]))
                continue;
            if (row->enforced || (!found && !line->conditional))
                correct_row(header, line, row);
            found |= !line->conditional;
        }
    }
    return found;
}

/* False if the section has no such row in a comment. */
static bool uncomment_row(struct conf_section section, const struct wanted_row *row)
{
    const struct conf_line *header = conf_header(section);

    section_each(line, section) {
        const char *raw = conf_raw(line);
        size_t mark = strspn(raw, " \t");
        const struct conf *bare =
            conf_new(line->conf->arena, "", raw[mark] == '#' ? raw + mark + 1 : "");

        if (line->conditional || line <= header || bare->lines.count == 0 ||
            conf_cells(bare->lines.items).count != conf_cells(header).count ||
            !streq(conf_cell_under(header, bare->lines.items, row->cells[0]), row->cells[1]))
            continue;
        conf_replace(line->conf, (struct conf_cell){ "#", line->start + mark }, "");
        return true;
    }
    return false;
}

/* The header of a new or empty section is ours. */
static bool add_row(const struct lsf_tree *tree, struct conf *main, const struct wanted_row *row,
                    struct conf **changed, struct error *err)
{
    const char *name = lowered(tree->arena, row->section);
    line_list lines = lsf_lines(tree, main);
    struct conf_section section = conf_section(&lines, name, NULL);
    const struct conf_line *header;
    cell_list columns;

    if (!section.begin)
        conf_append_section(main, row->section, row->fresh);
    else if (!conf_header(section))
        conf_insert(section.begin->conf, section.begin->end, row->fresh);
    lines = lsf_lines(tree, main);
    section = conf_section(&lines, name, NULL);
    header = conf_header(section);
    columns = conf_cells(header);
    if (conf_column(&columns, row->cells[0]) == SIZE_MAX)
        return fail(err, ERROR_INVALID, "%s:%zu: the header of the %s section has no column %s",
                    header->conf->path, header->number, row->section, row->cells[0]);
    if (!row->enforced && uncomment_row(section, row))
        *changed = conf_apply(&lines);
    else
        conf_insert(*changed = section.end->conf, section.end->start, build_row(header, row));
    return true;
}

bool table_ensure_row(const struct lsf_tree *tree, struct conf *main, const struct wanted_row *row,
                      struct conf **changed, struct error *err)
{
    line_list lines = lsf_lines(tree, main);
    bool found = correct_rows(&lines, lowered(tree->arena, row->section), row);

    *changed = conf_apply(&lines);
    return found || add_row(tree, main, row, changed, err);
}
