#include "tui/console/widgets/line_edit.h"

#include "core/base/utf8.h"

void line_edit_set(struct line_edit *edit, const char *text)
{
    buf_splice(&edit->text, 0, edit->text.length, text, strlen(text));
    edit->cursor = edit->text.length;
}

void line_edit_insert(struct line_edit *edit, const char *text)
{
    buf_splice(&edit->text, edit->cursor, 0, text, strlen(text));
    edit->cursor += strlen(text);
}

void line_edit_erase_to(struct line_edit *edit, size_t offset)
{
    size_t from = min_size(offset, edit->cursor);

    buf_splice(&edit->text, from, max_size(offset, edit->cursor) - from, "", 0);
    edit->cursor = from;
}

size_t start_of_line(const char *text, size_t offset)
{
    while (offset > 0 && text[offset - 1] != '\n')
        offset--;
    return offset;
}

size_t end_of_line(const char *text, size_t offset)
{
    return offset + strcspn(text + offset, "\n");
}

size_t word_start(const char *text, size_t offset)
{
    while (offset > 0 && !strchr(" \n", text[offset - 1]))
        offset--;
    return offset;
}

static size_t next_character(const char *text, size_t offset)
{
    const char *at = text + offset;

    if (*at)
        utf8_next(&at);
    return (size_t)(at - text);
}

/* A copied line usually brings its line end along. */
static void type_text(struct line_edit *edit, const char *text)
{
    struct arena scratch = { 0 };

    line_edit_insert(edit, strpbrk(text, "\n\t") ? squeezed(&scratch, text) : text);
    arena_release(&scratch);
}

bool line_edit_key(struct line_edit *edit, const struct key *key)
{
    const char *text = buf_text(&edit->text);
    size_t at = edit->cursor;

    if (key->text.length > 0)
        type_text(edit, buf_text(&key->text));
    else if (key->code == PRESS_LEFT)
        edit->cursor = utf8_previous(text, at);
    else if (key->code == PRESS_RIGHT)
        edit->cursor = next_character(text, at);
    else if (key->code == PRESS_HOME || key->code == CTRL_KEY('a'))
        edit->cursor = start_of_line(text, at);
    else if (key->code == PRESS_END || key->code == CTRL_KEY('e'))
        edit->cursor = end_of_line(text, at);
    else if (key->code == PRESS_BACKSPACE)
        line_edit_erase_to(edit, utf8_previous(text, at));
    else if (key->code == PRESS_DELETE || key->code == CTRL_KEY('d'))
        line_edit_erase_to(edit, next_character(text, at));
    else if (key->code == CTRL_KEY('u'))
        line_edit_erase_to(edit, start_of_line(text, at));
    else if (key->code == CTRL_KEY('k'))
        line_edit_erase_to(edit, max_size(end_of_line(text, at), next_character(text, at)));
    else if (key->code == CTRL_KEY('w'))
        line_edit_erase_to(edit, word_start(text, utf8_previous(text, at)));
    else
        return false;
    return true;
}

bool line_edit_takes(int code)
{
    struct line_edit trial = { 0 };
    bool taken = key_types(code) || line_edit_key(&trial, &(struct key){ code });

    buf_release(&trial.text);
    return taken;
}

void line_edit_draw(const struct line_edit *edit, struct pen pen, enum role role, bool focused,
                    const char *ghost)
{
    const char *text = buf_text(&edit->text), *shown = text;
    int before = 0, start = pen.x;

    for (const char *at = text; focused && at < text + edit->cursor;)
        before += (int)utf8_character_width(utf8_next(&at));
    while (before >= pen.end - start - 1 && shown < text + edit->cursor)
        before -= (int)utf8_character_width(utf8_next(&shown));
    pen_write(&pen, role, shown);
    pen_write(&pen, ROLE_MUTED, ghost);
    pen_fill(&pen, role, " ", pen.end);
    if (focused && pen.end > start)
        screen_cursor(start + before, pen.y);
}
