#include "tui/report/markdown.h"

#include "core/base/utf8.h"

static const char *cleaned(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    utf8_clean(&out, text, false);
    return buf_finish(&out, arena);
}

/* From the span `first` on. */
static const char *text_of_line(struct arena *arena, const struct line *line, size_t first)
{
    struct buf out = { 0 };

    for (size_t i = first; i < line->spans.count; i++)
        utf8_clean(&out, line->spans.items[i].text, false);
    return buf_finish(&out, arena);
}

/* Backticks that no run of them in `text` can close. */
static const char *fence_for(struct arena *arena, const char *text, size_t least)
{
    struct buf fence = { 0 };

    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = max_size(least, strspn(at, "`") + 1);
    buf_repeat(&fence, "`", least);
    return buf_finish(&fence, arena);
}

static void put_code(struct arena *arena, struct buf *out, const char *text)
{
    const char *fence = fence_for(arena, text, 1), *pad = strchr(text, '`') ? " " : "";

    buf_printf(out, "%s%s%s%s%s", fence, pad, text, pad, fence);
}

/* A backslash would not do: mentions, references and links are found after it is gone. */
static bool needs_code(const char *word, bool starts_line)
{
    const char *colon = strchr(word, ':');
    size_t digits = strspn(word, DECIMAL_DIGITS);

    if (strpbrk(word, "\\`*_[]<>&|~#@$!^{}") || strcasestr(word, "www.") ||
        strcasestr(word, "GH-") || (colon && colon[1]))
        return !streq(word, "!") && (starts_line || !streq(word, "->"));
    return starts_line &&
           (strchr("-+=/:", *word) || (digits > 0 && word[digits] && strchr(".)", word[digits])));
}

/* `text` has been cleaned. */
static void put_text(struct arena *arena, struct buf *out, const char *text, bool starts_line)
{
    string_list words = strings_split(arena, squeezed(arena, text), ' ');

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool has_comma = strlen(word) > 1 && ends_with(word, ",");

        word = arena_strndup(arena, word, strlen(word) - has_comma);
        buf_puts(out, i > 0 ? " " : "");
        if (*word && needs_code(word, starts_line && i == 0))
            put_code(arena, out, word);
        else
            buf_puts(out, word);
        buf_puts(out, has_comma ? "," : "");
    }
}

static void put_row(struct arena *arena, struct buf *out, const struct table *table,
                    const struct row *row, const char *filler)
{
    for (size_t i = 0; table->columns[i].title; i++) {
        struct buf cell = { 0 };

        if (table->columns[i].flags & (COLUMN_WIDE | COLUMN_CSV_ONLY))
            continue;
        put_text(arena, &cell,
                 cleaned(arena,
                         row ? row->cells.items[i].text : text_or(filler, table->columns[i].title)),
                 false);
        buf_puts(out, "| ");
        for (const char *at = buf_finish(&cell, arena); *at; at++)
            buf_printf(out, *at == '|' ? "\\%c" : "%c", *at);
        buf_putc(out, ' ');
    }
    buf_puts(out, "|\n");
}

static void put_table_line(struct arena *arena, struct buf *out, const struct line *line)
{
    const struct table *table = line->table;

    put_row(arena, out, table, line->table_line ? &table->rows.items[line->table_line - 1] : NULL,
            NULL);
    if (line->table_line == 0)
        put_row(arena, out, table, NULL, "---");
}

static void put_finding_line(struct arena *arena, struct buf *out, const struct line *line)
{
    const char *label = line->spans.items[0].text + strspn(line->spans.items[0].text, " ");

    if (line->form == LINE_FINDING) {
        const char *verdict = line->spans.count > 2 ? text_of_line(arena, line, 2) : " [note]";

        buf_printf(out, "- **%s%.*s** ", label, (int)strlen(verdict) - 3, verdict + 2);
        put_text(arena, out, cleaned(arena, line->spans.items[1].text), false);
    } else if (streq(label, "$ ")) {
        buf_puts(out, "  - ");
        put_code(arena, out, text_of_line(arena, line, 1));
    } else {
        buf_puts(out, "  - ");
        put_text(arena, out, text_of_line(arena, line, 0), true);
    }
    buf_putc(out, '\n');
}

enum block {
    BLOCK_NONE,
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_LIST,
    BLOCK_TABLE,
    BLOCK_DIFF,
    BLOCK_CODE
};

static enum block block_of(struct arena *arena, const struct line *line)
{
    const char *text = text_of_line(arena, line, 0);

    if (line->table)
        return BLOCK_TABLE;
    switch (line->form) {
    case LINE_HEADING:
        return BLOCK_HEADING;
    case LINE_FINDING:
    case LINE_DETAIL:
        return BLOCK_LIST;
    case LINE_DIFF:
        return BLOCK_DIFF;
    case LINE_YAML:
        return BLOCK_CODE;
    case LINE_TEXT:
        break;
    }
    if (!*text)
        return BLOCK_NONE;
    return strstr(text + strspn(text, " "), "  ") ? BLOCK_CODE : BLOCK_PARAGRAPH;
}

static void put_fenced(struct arena *arena, struct buf *out, const struct line *line,
                       const struct line *end, bool is_diff)
{
    struct buf body = { 0 };
    const char *fence;

    /* A diff's mark must start its line to get its colour. */
    for (; line < end; line++)
        buf_printf(&body, "%s\n", text_of_line(arena, line, 0) + (is_diff ? 2 : 0));
    fence = fence_for(arena, buf_text(&body), 3);
    buf_printf(out, "%s%s\n%s%s\n", fence, is_diff ? "diff" : "text", buf_text(&body), fence);
    buf_release(&body);
}

static void put_block(struct arena *arena, struct buf *out, enum block block,
                      const struct line *line, const struct line *end)
{
    if (block == BLOCK_DIFF || block == BLOCK_CODE) {
        put_fenced(arena, out, line, end, block == BLOCK_DIFF);
        return;
    }
    for (; line < end; line++) {
        if (block == BLOCK_TABLE) {
            put_table_line(arena, out, line);
        } else if (block == BLOCK_LIST) {
            put_finding_line(arena, out, line);
        } else {
            buf_puts(out, block == BLOCK_HEADING ? "### " : "");
            put_text(arena, out, text_of_line(arena, line, 0), true);
            buf_puts(out, line + 1 < end ? "\n\n" : "\n");
        }
    }
}

const char *markdown_text(struct arena *arena, const struct page *page)
{
    const struct line *lines = page->lines.items;
    struct buf out = { 0 };

    for (size_t first = 0, end; first < page->lines.count; first = end) {
        enum block block = block_of(arena, &lines[first]);

        for (end = first + 1; end < page->lines.count && lines[end].table == lines[first].table &&
                              block_of(arena, &lines[end]) == block;)
            end++;
        if (block == BLOCK_NONE)
            continue;
        put_block(arena, &out, block, &lines[first], lines + end);
        buf_putc(&out, '\n');
    }
    return buf_finish(&out, arena);
}
