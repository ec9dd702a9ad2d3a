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
static const char *build_row(struct conf *conf, const struct conf_line *header,
                             const struct wanted_row *row)
{
    cell_list columns = conf_cells(conf, header);
    struct buf text = { 0 };

    vec_each(column, &columns) {
        size_t at = column->start - header->start;

        buf_repeat(&text, " ", max_size(at - min_size(at, text.length), text.length > 0));
        buf_puts(&text, text_or(wanted_cell(row, column->text), "()"));
    }
    return buf_finish(&text, conf->arena);
}

static void correct_row(struct conf *conf, const struct conf_line *header,
                        const struct conf_line *line, const struct wanted_row *row)
{
    cell_list columns = conf_cells(conf, header), cells = conf_cells(conf, line);

    if (cells.count != columns.count) {
        conf_replace(conf,
                     (struct conf_cell){ trimmed(conf->arena, line->code), cells.items->start },
                     trimmed(conf->arena, build_row(conf, header, row)));
        return;
    }
    for (size_t i = cells.count; row->enforced && i-- > 0;) {
        const char *wanted = wanted_cell(row, columns.items[i].text);

        if (wanted && strcasecmp(cells.items[i].text, wanted) != 0)
            conf_replace(conf, cells.items[i], wanted);
    }
}

/* A row in an #if branch does not hold all day, but would overrule ours while it does. */
static void correct_branches(struct conf *conf, const char *name, const struct wanted_row *row)
{
    const struct conf_line *lines = conf->lines.items;

    /* From the end, so that the offsets of the lines still to come stay true. */
    for (size_t i = conf->lines.count; row->enforced && i-- > 0;) {
        const struct conf_line *line = &lines[i], *begin = line, *header;

        if (!line->conditional || !streq(line->section, name))
            continue;
        while (!begin->opens)
            begin--;
        header = conf_header(conf, (struct conf_section){ begin, line });
        if (header && streq(conf_cell_under(conf, header, line, row->cells[0]), row->cells[1]))
            correct_row(conf, header, line, row);
    }
}

/* Finds the row in one section, or with `uncomment` brings one back; false if there is none. */
static bool repair_row(struct conf *conf, struct conf_section section, const struct wanted_row *row,
                       bool uncomment)
{
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns;
    size_t key;

    if (!header)
        return false;
    columns = conf_cells(conf, header);
    key = conf_column(&columns, row->cells[0]);
    section_each(line, section) {
        const char *raw = conf_raw(conf, line);
        size_t mark = strspn(raw, " \t");
        const struct conf *bare =
            conf_new(conf->arena, "", uncomment && raw[mark] == '#' ? raw + mark + 1 : raw);
        cell_list cells =
            bare->lines.count ? conf_cells(bare, bare->lines.items) : (cell_list){ 0 };

        if (line->conditional || line <= header || key >= cells.count ||
            !streq(cells.items[key].text, row->cells[1]))
            continue;
        if (!uncomment)
            correct_row(conf, header, line, row);
        else if (!row->enforced && cells.count == columns.count)
            conf_replace(conf, (struct conf_cell){ "#", line->start + mark }, "");
        else
            continue;
        return true;
    }
    return false;
}

/* The header of a new or empty section is ours. */
static bool add_row(struct conf *conf, const char *name, const struct wanted_row *row,
                    struct error *err)
{
    const struct conf_line *header;
    struct conf_section section = conf_section(conf, name, NULL);
    cell_list columns;

    if (!section.begin)
        conf_append_section(conf, row->section, row->fresh);
    else if (!conf_header(conf, section))
        conf_insert(conf, section.end->start, row->fresh);
    section = conf_section(conf, name, NULL);
    header = conf_header(conf, section);
    columns = conf_cells(conf, header);
    if (conf_column(&columns, row->cells[0]) == SIZE_MAX)
        return fail(err, ERROR_INVALID, "%s:%zu: the header of the %s section has no column %s",
                    conf->path, header->number, row->section, row->cells[0]);
    if (!repair_row(conf, section, row, true))
        conf_insert(conf, section.end->start, build_row(conf, header, row));
    return true;
}

bool table_ensure_row(const struct lsf_tree *tree, struct conf *main, const struct wanted_row *row,
                      struct conf **changed, struct error *err)
{
    const char *name = lowered(tree->arena, row->section);
    struct conf *home = NULL;

    for (struct conf **conf = lsf_with_includes(tree, main); *conf; conf++) {
        const char *before = (*conf)->text;

        correct_branches(*conf, name, row);
        for (struct conf_section section = conf_section(*conf, name, NULL); section.begin;
             section = conf_section(*conf, name, section.end)) {
            if (repair_row(*conf, section, row, false)) {
                *changed = (*conf)->text != before ? *conf : NULL;
                return true;
            }
            home = home ? home : *conf;
        }
    }
    *changed = home ? home : main;
    return add_row(*changed, name, row, err);
}

static void ensure_resources_column(struct conf *conf)
{
    struct conf_section section = conf_section(conf, "host", NULL);
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns = conf_cells(conf, header);

    if (conf_column(&columns, "RESOURCES") != SIZE_MAX)
        return;
    /* From the end, so that the offsets of the lines still to come stay true. */
    for (const struct conf_line *line = section.end - 1; line >= header; line--) {
        cell_list cells = conf_cells(conf, line);
        struct conf_cell last =
            cells.count ? cells.items[cells.count - 1] : (struct conf_cell){ 0 };

        if (last.text)
            conf_replace(conf, (struct conf_cell){ "", last.start + strlen(last.text) },
                         line == header ? "  RESOURCES" : "  ()");
    }
}

static bool tag_host(struct conf *conf, const char *name)
{
    struct conf_section section = conf_section(conf, "host", NULL);
    const struct conf_line *header = conf_header(conf, section);
    cell_list columns = conf_cells(conf, header);
    size_t resources = conf_column(&columns, "RESOURCES");

    if (resources == SIZE_MAX)
        return false;
    section_each(line, section) {
        cell_list cells = conf_cells(conf, line);
        struct conf_cell cell;

        if (line == header || cells.count != columns.count ||
            !streq(cells.items[conf_column(&columns, "HOSTNAME")].text, name))
            continue;
        cell = cells.items[resources];
        if (*cell.text == '(')
            conf_replace(conf, (struct conf_cell){ "", cell.start + 1 },
                         conf_words(conf->arena, cell.text).count ? "kubernetes " : "kubernetes");
        else
            conf_replace(conf, cell,
                         streq(cell.text, "-")
                             ? "(kubernetes)"
                             : arena_printf(conf->arena, "(kubernetes %s)", cell.text));
        return true;
    }
    return false;
}

bool table_tag_host(struct conf *conf, const char *name)
{
    ensure_resources_column(conf);
    return tag_host(conf, name);
}
