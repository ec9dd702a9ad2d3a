/* Keys as people write them. */
#include "tui/console/keys.h"

#include "core/base/strings.h"
#include "core/base/utf8.h"

#include <ctype.h>
#include <strings.h>

/* Of a key's names, the first is the one that is shown. */
static const struct {
    const char *name;
    int code;
} named[] = {
    { "up", PRESS_UP },
    { "down", PRESS_DOWN },
    { "left", PRESS_LEFT },
    { "right", PRESS_RIGHT },
    { "home", PRESS_HOME },
    { "end", PRESS_END },
    { "pgup", PRESS_PAGE_UP },
    { "pageup", PRESS_PAGE_UP },
    { "pgdn", PRESS_PAGE_DOWN },
    { "pagedown", PRESS_PAGE_DOWN },
    { "del", PRESS_DELETE },
    { "delete", PRESS_DELETE },
    { "backspace", PRESS_BACKSPACE },
    { "tab", PRESS_TAB },
    { "shift-tab", PRESS_BACK_TAB },
    { "enter", PRESS_ENTER },
    { "return", PRESS_ENTER },
    { "esc", PRESS_ESCAPE },
    { "escape", PRESS_ESCAPE },
    { "space", ' ' },
};

int key_of_character(uint32_t character)
{
    return character == '\n' ? PRESS_ENTER : character == '\b' ? PRESS_BACKSPACE : (int)character;
}

bool key_types(int code)
{
    return code < PRESS_UP && !utf8_is_control((uint32_t)code);
}

const char *key_spelling(struct arena *arena, int code)
{
    struct buf character = { 0 };

    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i].code == code)
            return named[i].name;
    if (code >= PRESS_F1 && code <= PRESS_F12)
        return arena_printf(arena, "f%d", code - PRESS_F1 + 1);
    if (code < ' ')
        return arena_printf(arena, "ctrl-%c", tolower(code | 0x40));
    utf8_put(&character, (uint32_t)code);
    return buf_finish(&character, arena);
}

const char *key_label(struct arena *arena, int code)
{
    const char *name = key_spelling(arena, code);

    return starts_with(name, "ctrl-") ? arena_printf(arena, "^%s", name + strlen("ctrl-")) : name;
}

/* The one letter after `prefix`, in lower case; 0 if the name is anything else. */
static int letter_after(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);

    if (strncasecmp(name, prefix, length) != 0 || !isalpha((unsigned char)name[length]))
        return 0;
    return name[length + 1] ? 0 : tolower((unsigned char)name[length]);
}

/* 0 if it is no key. */
static int code_of(const char *name)
{
    static const char *const control[] = { "ctrl-", "ctrl+", "c-", "^" };
    const char *rest = name;
    int first = *name ? (int)utf8_next(&rest) : 0;
    int64_t number;

    if (!*rest)
        return key_types(first) ? first : 0;
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcasecmp(name, named[i].name) == 0)
            return named[i].code;
    for (size_t i = 0; i < COUNT_OF(control); i++)
        if (letter_after(name, control[i]))
            return key_of_character((uint32_t)CTRL_KEY(letter_after(name, control[i])));
    if (letter_after(name, "shift-"))
        return toupper(letter_after(name, "shift-"));
    if ((first == 'f' || first == 'F') && parse_integer(rest, &number) && number >= 1 &&
        number <= 12)
        return PRESS_F1 + (int)number - 1;
    return 0;
}

bool key_parse(const char *name, int *code, struct error *err)
{
    return (*code = code_of(name)) != 0 ||
           fail(err, ERROR_INVALID,
                "\"%s\" is not a key; write one character, ctrl-LETTER, f1 to f12, space, enter, "
                "esc, tab, shift-tab, backspace, del, home, end, pgup, pgdn, up, down, left or "
                "right",
                name);
}
