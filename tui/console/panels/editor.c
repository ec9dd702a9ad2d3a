/* The embedded YAML editor. */
#include "tui/console/panels/panels.h"

#include "core/base/utf8.h"
#include "core/encoding/yaml_read.h"
#include "tui/console/panels/external_editor.h"

#include <stdlib.h>

enum { GUTTER = 6, PAGE_LINES = 15 };

struct snapshot {
    const char *text;
    size_t cursor;
};

struct editor {
    struct panel panel;
    const char *title;
    struct line_edit *edit;
    editor_save *save;
    void *context;

    VEC(struct snapshot) undo;
    bool typing; /* a run of letters is undone as one */
    struct line_edit search;
    bool searching;
    struct error problem;
    size_t problem_line, top; /* lines count from 1 */
};

static struct editor *as_editor(struct panel *panel)
{
    return (struct editor *)panel;
}

static size_t line_number(const char *text, size_t offset)
{
    size_t number = 1;

    while (offset-- > 0)
        number += text[offset] == '\n';
    return number;
}

static size_t offset_of_line(const char *text, size_t number)
{
    size_t offset = 0;

    for (; number > 1 && text[end_of_line(text, offset)]; number--)
        offset = end_of_line(text, offset) + 1;
    return offset;
}

static void check_syntax(struct editor *editor)
{
    struct arena scratch = { 0 };

    if (yaml_read_one(&scratch, buf_text(&editor->edit->text), &editor->problem_line,
                      &editor->problem))
        editor->problem.code = ERROR_NONE;
    else
        error_prefix(&editor->problem, "line %zu: ", editor->problem_line);
    arena_release(&scratch);
}

static void remember(struct editor *editor, const char *text, size_t cursor)
{
    vec_push(&editor->panel.arena, &editor->undo,
             ((struct snapshot){ arena_strdup(&editor->panel.arena, text), cursor }));
}

static void undo(struct console *console, struct panel *panel, int unused)
{
    struct editor *editor = as_editor(panel);

    (void)unused;
    if (editor->undo.count == 0) {
        console_say(console, "Nothing to undo");
        return;
    }
    editor->undo.count--;
    line_edit_set(editor->edit, editor->undo.items[editor->undo.count].text);
    editor->edit->cursor = editor->undo.items[editor->undo.count].cursor;
    check_syntax(editor);
}

static int cursor_column(const struct line_edit *edit)
{
    const char *text = buf_text(&edit->text);
    int column = 0;

    for (const char *at = text + start_of_line(text, edit->cursor); at < text + edit->cursor;)
        column += (int)utf8_character_width(utf8_next(&at));
    return column;
}

static void move_lines(struct console *console, struct panel *panel, int lines)
{
    struct line_edit *edit = as_editor(panel)->edit;
    const char *text = buf_text(&edit->text);
    size_t start =
        offset_of_line(text, (size_t)max_int(1, (int)line_number(text, edit->cursor) + lines));

    (void)console;
    edit->cursor = min_size(start + utf8_fit(text + start, (size_t)cursor_column(edit)),
                            end_of_line(text, start));
}

static void find(struct console *console, struct panel *panel, int unused)
{
    struct editor *editor = as_editor(panel);
    const char *text = buf_text(&editor->edit->text), *wanted = buf_text(&editor->search.text);
    const char *found =
        strcasestr(text + min_size(editor->edit->cursor + 1, editor->edit->text.length), wanted);

    (void)unused;
    found = found ? found : strcasestr(text, wanted);
    if (found && *wanted)
        editor->edit->cursor = (size_t)(found - text);
    else
        console_say(console, "No match");
}

static void start_search(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)unused;
    line_edit_set(&as_editor(panel)->search, "");
    as_editor(panel)->searching = true;
}

static void save(struct console *console, struct panel *panel, int unused)
{
    struct editor *editor = as_editor(panel);
    const char *place;

    (void)unused;
    check_syntax(editor);
    if (!editor->problem.code && editor->save(console, editor->context, &editor->problem))
        return;
    place = strstr(editor->problem.message, "line ");
    editor->problem_line = place ? strtoul(place + strlen("line "), NULL, 10) : 0;
    if (editor->problem_line > 0)
        editor->edit->cursor = offset_of_line(buf_text(&editor->edit->text), editor->problem_line);
}

static void hand_over(struct console *console, struct panel *panel, int unused)
{
    struct editor *editor = as_editor(panel);
    struct buf text = { 0 };

    (void)unused;
    buf_puts(&text, buf_text(&editor->edit->text));
    if (edit_elsewhere(&panel->arena, &text, &console->message)) {
        remember(editor, buf_text(&editor->edit->text), editor->edit->cursor);
        line_edit_set(editor->edit, buf_text(&text));
        editor->edit->cursor = 0;
        check_syntax(editor);
    }
    buf_release(&text);
}

static bool change_text(struct arena *scratch, struct line_edit *edit, const struct key *key,
                        bool in_burst)
{
    const char *line = buf_text(&edit->text) + start_of_line(buf_text(&edit->text), edit->cursor);
    /* A terminal that does not mark a paste still sends it faster than anyone types. */
    int indentation = in_burst ? 0 : min_int((int)strspn(line, " "), cursor_column(edit));

    if (key->code == PRESS_ENTER)
        line_edit_insert(edit, arena_printf(scratch, "\n%*s", indentation, ""));
    else if (key->code == PRESS_TAB)
        line_edit_insert(edit, "  ");
    else if (key->code == PRESS_PASTE)
        line_edit_insert(edit, buf_text(&key->text));
    else
        return line_edit_key(edit, key);
    return true;
}

static bool search_key(struct console *console, struct editor *editor, const struct key *key)
{
    if (line_edit_key(&editor->search, key))
        return true;
    editor->searching = false;
    if (key->code == PRESS_ENTER)
        find(console, &editor->panel, 0);
    return key->code == PRESS_ENTER || key->code == PRESS_ESCAPE;
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    struct editor *editor = as_editor(panel);
    struct arena scratch = { 0 };
    struct snapshot before = { arena_strdup(&scratch, buf_text(&editor->edit->text)),
                               editor->edit->cursor };
    bool letter = key->text.length > 0 && key->code != PRESS_PASTE && key->code != ' ';
    bool taken = editor->searching ? search_key(console, editor, key)
                                   : change_text(&scratch, editor->edit, key, key->queued);
    bool changed = !streq(before.text, buf_text(&editor->edit->text));

    if (changed && !(letter && editor->typing))
        remember(editor, before.text, before.cursor);
    if (changed)
        check_syntax(editor);
    editor->typing = changed && letter;
    arena_release(&scratch);
    return taken;
}

static void draw_line(struct arena *scratch, struct pen pen, const char *line, size_t skipped)
{
    size_t key = yaml_key_length(line), hidden = utf8_fit(line, skipped),
           start = max_size(key, hidden);
    bool comment = line[strspn(line, " ")] == '#';

    pen_write(&pen, ROLE_YAML_KEY, arena_strndup(scratch, line + hidden, start - hidden));
    pen_write(&pen,
              comment                                                   ? ROLE_MUTED
              : strchr("\"'", line[start + strspn(line + start, " -")]) ? ROLE_GOOD
                                                                        : ROLE_TEXT,
              line + start);
}

static void draw_text(struct editor *editor, struct arena *scratch, struct rect area)
{
    const char *text = buf_text(&editor->edit->text);
    size_t current = line_number(text, editor->edit->cursor),
           height = (size_t)max_int(area.height, 1);
    int column = cursor_column(editor->edit),
        skipped = max_int(0, column - (area.width - GUTTER - 2));
    string_list lines = strings_split(scratch, text, '\n');

    editor->top = max_size(min_size(editor->top, current), current - min_size(current, height) + 1);
    for (size_t number = editor->top; number <= lines.count && number < editor->top + height;
         number++) {
        struct pen pen = pen_in(area, (int)(number - editor->top));
        bool at_fault = editor->problem.code && number == editor->problem_line;

        pen_write(&pen, at_fault ? ROLE_ERROR : ROLE_MUTED,
                  arena_printf(scratch, "%s%4zu ", at_fault ? "✗" : " ", number));
        draw_line(scratch, pen, lines.items[number - 1], number == current ? (size_t)skipped : 0);
    }
    if (!editor->searching)
        screen_cursor(area.x + GUTTER + column - skipped, area.y + (int)(current - editor->top));
}

static void draw(struct console *console, struct panel *panel, struct rect area)
{
    struct editor *editor = as_editor(panel);
    struct arena scratch = { 0 };
    struct page status = { &scratch };
    struct rect footer = rect_inset(rect_take_bottom(&area, 2), 1, 0);
    struct pen pen = pen_in(footer, 0);

    on_wheel(&console->hotspots, area, move_lines, WHEEL_ROWS);
    draw_rule(rect_take_top(&area, 1), editor->title,
              arena_printf(&scratch, "%zu:%d",
                           line_number(buf_text(&editor->edit->text), editor->edit->cursor),
                           cursor_column(editor->edit) + 1));
    draw_rule(rect_take_bottom(&area, 1), "", "");
    if (editor->searching) {
        pen_write(&pen, ROLE_ACCENT, "Find: ");
        line_edit_draw(&editor->search, pen, ROLE_INPUT, true, "");
    } else if (editor->problem.code) {
        page_line(&status, ROLE_ERROR, "✗ %s", editor->problem.message);
        draw_page(footer, &status);
    }
    draw_text(editor, &scratch, area);
    arena_release(&scratch);
}

static void release(struct panel *panel)
{
    buf_release(&as_editor(panel)->search.text);
}

static bool edits_text(int key)
{
    return key == PRESS_ENTER || key == PRESS_TAB || line_edit_takes(key);
}

static const struct binding bindings[] = {
    { "save", { CTRL_KEY('s') }, "review", "Check the text and review the change", save },
    { "find", { CTRL_KEY('f') }, "find", "Find text", start_search },
    { "find-next", { CTRL_KEY('n') }, "next", "Find it again", find },
    { "undo", { CTRL_KEY('z') }, "undo", "Undo", undo },
    { "external", { CTRL_KEY('o') }, "$EDITOR", "Edit the text in $EDITOR", hand_over },
    { "down", { PRESS_DOWN }, NULL, "Down", move_lines, 1 },
    { "up", { PRESS_UP }, NULL, "Up", move_lines, -1 },
    { "page-down", { PRESS_PAGE_DOWN }, NULL, "A page down", move_lines, PAGE_LINES },
    { "page-up", { PRESS_PAGE_UP }, NULL, "A page up", move_lines, -PAGE_LINES },
    { "back", { PRESS_ESCAPE }, "other fields", "Back to the dialog, keeping the text", panel_pop },
    { 0 },
};

const struct key_group editor_keys = { "editor", "In the YAML editor", KEYS_OF_ONE_PANEL, bindings,
                                       edits_text };

void push_editor(struct console *console, const char *title, struct line_edit *text,
                 editor_save *save_text, void *context)
{
    static const struct panel_type type = { draw, &editor_keys, take_key, .release = release,
                                            .modal = true };
    struct editor *editor = panel_push(console, &type, sizeof(*editor));

    editor->title = title;
    editor->edit = text;
    editor->save = save_text;
    editor->context = context;
    check_syntax(editor);
}
