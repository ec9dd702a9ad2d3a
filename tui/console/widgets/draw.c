#include "tui/console/widgets/draw.h"

#include "core/base/utf8.h"

struct pen pen_in(struct rect area, int y)
{
    return (struct pen){ area.x, area.y + y,
                         y >= 0 && y < area.height ? area.x + area.width : area.x };
}

struct rect pen_span(struct pen pen, int columns)
{
    return (struct rect){ pen.x, pen.y, min_int(columns, pen.end - pen.x), 1 };
}

struct rect rect_take_top(struct rect *area, int rows)
{
    struct rect taken = { area->x, area->y, area->width, max_int(0, min_int(rows, area->height)) };

    area->y += taken.height;
    area->height -= taken.height;
    return taken;
}

struct rect rect_take_bottom(struct rect *area, int rows)
{
    rows = max_int(0, min_int(rows, area->height));
    area->height -= rows;
    return (struct rect){ area->x, area->y + area->height, area->width, rows };
}

struct rect rect_inset(struct rect area, int columns, int rows)
{
    return (struct rect){ area.x + columns, area.y + rows, max_int(0, area.width - 2 * columns),
                          max_int(0, area.height - 2 * rows) };
}

int text_columns(const char *text)
{
    return (int)min_size(utf8_width(text), 100000);
}

int line_columns(const struct line *line)
{
    int columns = 0;

    vec_each(span, &line->spans)
        columns += text_columns(span->text);
    return columns;
}

void pen_write(struct pen *pen, enum role role, const char *text)
{
    size_t room = (size_t)max_int(0, pen->end - pen->x);
    bool cut = text[utf8_fit(text, room)] != '\0';

    if (room == 0)
        return;
    for (const char *end = text + utf8_fit(text, room - cut); text < end;)
        pen->x += screen_put(pen->x, pen->y, role, utf8_next(&text));
    if (cut) {
        screen_put(pen->x, pen->y, role, L'…');
        pen->x = pen->end;
    }
}

void pen_fill(struct pen *pen, enum role role, const char *symbol, int until)
{
    while (pen->x < min_int(until, pen->end))
        pen_write(pen, role, symbol);
}

void pen_line(struct pen *pen, const struct line *line)
{
    vec_each(span, &line->spans)
        pen_write(pen, span->role, span->text);
}

static void write_caption(struct pen *pen, enum role role, const char *text)
{
    if (!*text)
        return;
    pen_write(pen, ROLE_TEXT, " ");
    pen_write(pen, role, text);
    pen_write(pen, ROLE_TEXT, " ");
}

void draw_rule(struct rect row, const char *title, const char *note)
{
    struct pen pen = pen_in(row, 0), left = pen;
    int note_at = pen.end - (*note ? text_columns(note) + 3 : 1);

    pen_fill(&pen, ROLE_BORDER, "─", pen.end);
    left.x++;
    left.end = note_at - 1;
    write_caption(&left, ROLE_HEADING, title);
    pen.x = max_int(note_at, row.x);
    write_caption(&pen, ROLE_MUTED, note);
}

void draw_more_marks(struct rect area, bool above, bool below)
{
    struct pen first = pen_in(area, 0), last = pen_in(area, area.height - 1);

    pen_write(&first, ROLE_ACCENT, above ? "↑" : "");
    pen_write(&last, ROLE_ACCENT, below ? "↓" : "");
}

void draw_blank(struct rect area)
{
    for (int y = 0; y < area.height; y++) {
        struct pen pen = pen_in(area, y);

        pen_fill(&pen, ROLE_TEXT, " ", pen.end);
    }
}

struct rect draw_box(struct rect area, const char *title)
{
    for (int y = 0; y < area.height; y++) {
        struct pen pen = pen_in(area, y);
        bool top = y == 0, bottom = y == area.height - 1;

        pen_write(&pen, ROLE_BORDER, top ? "╭" : bottom ? "╰" : "│");
        pen_fill(&pen, ROLE_BORDER, top || bottom ? "─" : " ", pen.end - 1);
        pen_write(&pen, ROLE_BORDER, top ? "╮" : bottom ? "╯" : "│");
    }
    draw_rule(rect_inset(area, 1, 0), title, "");
    return rect_inset(area, 2, 1);
}

/* How much of `text` goes on a line that has `room` left; a word is split only on a fresh line. */
static size_t break_at(const char *text, size_t room, bool fresh)
{
    size_t fits = utf8_fit(text, room), end = fits;
    const char *next = text;

    if (!text[fits])
        return fits;
    while (end > 0 && text[end] != ' ')
        end--;
    if (end > 0 || !fresh)
        return end;
    utf8_next(&next);
    return max_size(fits, (size_t)(next - text));
}

/* Such as " [error: in-use]", which reads badly in two halves. */
static bool is_tag(const char *text)
{
    return starts_with(text, " [") && ends_with(text, "]");
}

static void wrap_line(const struct line *line, size_t width, struct page *into)
{
    size_t hang = line->hang <= width * 2 / 3 ? line->hang : min_size(4, width / 2), used = 0;

    page_line(into, ROLE_TEXT, "%s", "");
    vec_each(span, &line->spans) {
        for (const char *text = span->text; *text;) {
            size_t room = width - min_size(used, width);
            size_t length = used > hang && is_tag(text) && utf8_width(text) > room
                                ? 0
                                : break_at(text, room, used <= hang);
            const char *piece = arena_strndup(into->arena, text, length);

            page_put(into, span->role, "%s", piece);
            used += utf8_width(piece);
            text += length;
            if (*text && *(text += strspn(text, " "))) {
                page_line(into, ROLE_TEXT, "%*s", (int)hang, "");
                used = hang;
            }
        }
    }
}

void page_wrap(const struct page *page, int width, struct page *into)
{
    size_t room = (size_t)max_int(width, 2);

    vec_each(line, &page->lines) {
        struct page fitted = { into->arena };

        if (!line->table)
            wrap_line(line, room, into);
        else if (line->table_line == 0)
            page_table_within(&fitted, line->table, room);
        vec_each(row, &fitted.lines)
            wrap_line(row, room, into);
    }
}

int draw_page(struct rect area, const struct page *page)
{
    struct arena scratch = { 0 };
    struct page wrapped = { &scratch };
    int rows;

    page_wrap(page, area.width, &wrapped);
    rows = (int)wrapped.lines.count;
    for (int y = 0; y < min_int(rows, area.height); y++) {
        struct pen pen = pen_in(area, y);

        pen_line(&pen, &wrapped.lines.items[y]);
    }
    arena_release(&scratch);
    return rows;
}
