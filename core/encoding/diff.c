#include "core/encoding/diff.h"

#include "core/base/buf.h"
#include "core/base/strings.h"

#include <stdlib.h>

/* Past this many pairs of lines the middle is shown as replaced whole, which is still correct. */
enum { CONTEXT = 3, MOST_PAIRS = 16 * 1024 * 1024 };

struct edit {
    char mark;
    const char *text;
    size_t old_line, new_line; /* lines of each text that come before this one */
};

struct edit_script {
    struct arena *arena;
    string_list old, new;
    size_t old_done, new_done;
    VEC(struct edit) edits;
};

static string_list lines_of(struct arena *arena, const char *text)
{
    string_list lines = strings_split(arena, text, '\n');

    lines.count -= !*lines.items[lines.count - 1];
    return lines;
}

static void record(struct edit_script *script, char mark)
{
    struct edit *edit = vec_add(script->arena, &script->edits);

    *edit = (struct edit){ mark, NULL, script->old_done, script->new_done };
    if (mark != '-')
        edit->text = script->new.items[script->new_done++];
    if (mark != '+')
        edit->text = script->old.items[script->old_done++];
}

/* For each pair of positions, the length of the longest common subsequence from there on. */
static uint16_t *common_lengths(const char **old, size_t rows, const char **new, size_t columns)
{
    size_t width = columns + 1;
    uint16_t *common = xcalloc((rows + 1) * width, sizeof(*common));

    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            uint16_t *cell = &common[i * width + j];

            *cell = (uint16_t)(streq(old[i], new[j]) ? cell[width + 1] + 1U
                                                     : max_size(cell[width], cell[1]));
        }
    }
    return common;
}

/* Walks the next `rows` old and `columns` new lines along their longest common subsequence. */
static void record_middle(struct edit_script *script, size_t rows, size_t columns)
{
    const char **old = script->old.items + script->old_done;
    const char **new = script->new.items + script->new_done;
    uint16_t *common =
        rows * columns <= MOST_PAIRS ? common_lengths(old, rows, new, columns) : NULL;
    size_t width = columns + 1, i = 0, j = 0;

    while (common && i < rows && j < columns) {
        char mark = ' ';

        if (!streq(old[i], new[j]))
            mark = common[(i + 1) * width + j] < common[i * width + j + 1] ? '+' : '-';
        record(script, mark);
        i += mark != '+';
        j += mark != '-';
    }
    for (; i < rows; i++)
        record(script, '-');
    for (; j < columns; j++)
        record(script, '+');
    free(common);
}

static void record_all(struct edit_script *script)
{
    const char **old = script->old.items, **new = script->new.items;
    size_t rows = script->old.count, columns = script->new.count;
    size_t shorter = min_size(rows, columns), head = 0, tail = 0;

    for (; head < shorter && streq(old[head], new[head]); head++)
        record(script, ' ');
    while (head + tail < shorter && streq(old[rows - 1 - tail], new[columns - 1 - tail]))
        tail++;
    record_middle(script, rows - head - tail, columns - head - tail);
    while (tail-- > 0)
        record(script, ' ');
}

static bool near_a_change(const struct edit_script *script, size_t at)
{
    for (size_t i = at - min_size(at, CONTEXT); i <= at + CONTEXT && i < script->edits.count; i++)
        if (script->edits.items[i].mark != ' ')
            return true;
    return false;
}

static void write_hunk(struct buf *out, const struct edit *edits, size_t count)
{
    size_t old = 0, new = 0;

    for (size_t i = 0; i < count; i++) {
        old += edits[i].mark != '+';
        new += edits[i].mark != '-';
    }
    buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", edits->old_line + (old > 0), old,
               edits->new_line + (new > 0), new);
    for (size_t i = 0; i < count; i++)
        buf_printf(out, "%c%s\n", edits[i].mark, edits[i].text);
}

const char *diff_lines(struct arena *arena, const char *before, const char *after)
{
    struct edit_script script = {
        .arena = arena,
        .old = lines_of(arena, before),
        .new = lines_of(arena, after),
    };
    struct buf out = { 0 };

    record_all(&script);
    for (size_t start = 0, end = 0; start < script.edits.count; start = ++end) {
        while (end < script.edits.count && near_a_change(&script, end))
            end++;
        if (end > start)
            write_hunk(&out, script.edits.items + start, end - start);
    }
    return buf_finish(&out, arena);
}
