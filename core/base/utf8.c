#include "core/base/utf8.h"

#include "core/base/strings.h"

#include <wchar.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t utf8_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";

    return starts_with(text, mark) ? strlen(mark) : 0;
}

uint32_t utf8_next(const char **text)
{
    static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
    const char *at = (*text)++;
    uint32_t character = (unsigned char)*at;
    size_t more = 1U + (character >= 0xe0) + (character >= 0xf0);

    if (character < 0x80)
        return character;
    if (character < 0xc0 || character > 0xf4)
        return UTF8_REPLACEMENT;
    character &= 0x3fU >> more;
    for (size_t i = 1; i <= more; i++) {
        if (!is_continuation(at[i]))
            return UTF8_REPLACEMENT;
        character = character << 6 | ((unsigned char)at[i] & 0x3fU);
    }
    if (character < smallest[more] || character > 0x10ffff || (character & ~0x7ffU) == 0xd800)
        return UTF8_REPLACEMENT;
    *text += more;
    return character;
}

size_t utf8_previous(const char *text, size_t offset)
{
    while (offset > 0 && is_continuation(text[--offset]))
        continue;
    return offset;
}

void utf8_put(struct buf *out, uint32_t character)
{
    static const uint32_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    size_t more = 0U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

    buf_putc(out, (char)(leads[more] | character >> (6 * more)));
    while (more-- > 0)
        buf_putc(out, (char)(0x80 | (character >> (6 * more) & 0x3f)));
}

bool utf8_valid(const char *text)
{
    while (*text) {
        const char *start = text;

        if (utf8_next(&text) == UTF8_REPLACEMENT && text - start == 1)
            return false;
    }
    return true;
}

bool utf8_is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xfeff;
}

uint32_t utf8_visible(uint32_t character)
{
    if (character == '\t' || character == '\n' || character == '\r')
        return ' ';
    return utf8_is_control(character) ? '?' : character;
}

uint32_t utf8_plain_symbol(uint32_t character)
{
    static const struct {
        wchar_t symbol;
        char plain;
    } symbols[] = {
        { L'■', '#' }, { L'□', '.' }, { L'█', '#' }, { L'░', '/' }, { L'✗', 'x' }, { L'✓', '+' },
        { L'▸', '>' }, { L'·', '-' }, { L'…', '~' }, { L'→', '>' }, { L'←', '<' }, { L'↑', '^' },
        { L'↓', 'v' }, { L'─', '-' }, { L'│', '|' }, { L'╭', '+' }, { L'╮', '+' }, { L'╰', '+' },
        { L'╯', '+' }, { L'├', '|' }, { L'└', '`' }, { L'•', '*' }, { L'×', 'x' }, { L'‹', '<' },
        { L'›', '>' }, { L'▁', '_' }, { L'▂', '.' }, { L'▃', ':' }, { L'▄', '-' }, { L'▅', '=' },
        { L'▆', '+' }, { L'▇', '*' }, { L'▪', 'o' }, { L'◆', '@' }, { L'●', '%' }, { L'○', ',' },
    };

    for (size_t i = 0; character >= 0x80 && i < COUNT_OF(symbols); i++)
        if ((uint32_t)symbols[i].symbol == character)
            return (uint32_t)symbols[i].plain;
    return character;
}

void utf8_clean(struct buf *out, const char *text, bool plain)
{
    while (*text) {
        uint32_t character = utf8_visible(utf8_next(&text));

        utf8_put(out, plain ? utf8_plain_symbol(character) : character);
    }
}

size_t utf8_character_width(uint32_t character)
{
    int width = character < 0x80 ? 1 : wcwidth((wchar_t)utf8_visible(character));

    return width < 0 ? 1 : (size_t)width;
}

size_t utf8_width(const char *text)
{
    size_t width = 0;

    for (; *text >= ' ' && *text <= '~'; text++)
        width++;
    while (*text)
        width += utf8_character_width(utf8_next(&text));
    return width;
}

size_t utf8_fit(const char *text, size_t columns)
{
    const char *end = text;

    for (const char *at = text; *at; end = at) {
        size_t width = utf8_character_width(utf8_next(&at));

        if (width > columns)
            break;
        columns -= width;
    }
    return (size_t)(end - text);
}
