#include "tui/console/keys.h"

#include "core/base/utf8.h"

#include <curses.h>

enum { CODE_PASTE_START = KEY_MAX + 400, CODE_PASTE_END, CODE_ESCAPE, PASTE_PATIENCE_MS = 2000 };

static const struct {
    int curses, ours;
    const char *name;
} specials[] = {
    { KEY_UP, PRESS_UP, "↑" },
    { KEY_DOWN, PRESS_DOWN, "↓" },
    { KEY_LEFT, PRESS_LEFT, "←" },
    { KEY_RIGHT, PRESS_RIGHT, "→" },
    { KEY_HOME, PRESS_HOME, "home" },
    { KEY_END, PRESS_END, "end" },
    { KEY_PPAGE, PRESS_PAGE_UP, "pgup" },
    { KEY_NPAGE, PRESS_PAGE_DOWN, "pgdn" },
    { KEY_DC, PRESS_DELETE, "del" },
    { KEY_BTAB, PRESS_BACK_TAB, "shift-tab" },
    { KEY_BACKSPACE, PRESS_BACKSPACE, "backspace" },
    { KEY_ENTER, PRESS_ENTER, "enter" },
    { CODE_ESCAPE, PRESS_ESCAPE, "esc" },
    { KEY_STAB, PRESS_TAB, "tab" },
    { KEY_SUSPEND, 'z' & 0x1f, "^z" },
};

void keys_init(void)
{
    define_key("\033[200~", CODE_PASTE_START);
    define_key("\033[201~", CODE_PASTE_END);
    define_key("\033[27u", CODE_ESCAPE);
    /* What multiplexers send, whatever $TERM says. */
    define_key("\033[1~", KEY_HOME);
    define_key("\033[4~", KEY_END);
}

static void read_paste(struct buf *text)
{
    wint_t code, previous = 0;
    int type;

    timeout(PASTE_PATIENCE_MS);
    for (; (type = get_wch(&code)) != ERR && !(type == KEY_CODE_YES && code == CODE_PASTE_END);
         previous = code) {
        if (type == KEY_CODE_YES || (code == '\n' && previous == '\r'))
            continue;
        if (code == '\r' || code == '\n' || code == '\t' || !utf8_is_control(code))
            utf8_put(text, code == '\r' ? '\n' : code);
    }
    nodelay(stdscr, TRUE);
}

bool key_read(struct key *key)
{
    wint_t code;
    int type = get_wch(&code);

    buf_truncate(&key->text, 0);
    key->queued = key->was_read;
    key->was_read = type != ERR;
    if (type == ERR)
        return false;
    if (type == OK) {
        key->code = code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : (int)code;
        if (!utf8_is_control(code))
            utf8_put(&key->text, code);
        return true;
    }
    key->code = code == CODE_PASTE_START ? PRESS_PASTE : PRESS_NOTHING;
    if (key->code == PRESS_PASTE)
        read_paste(&key->text);
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (specials[i].curses == (int)code)
            key->code = specials[i].ours;
    return true;
}

const char *key_label(struct arena *arena, int code)
{
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (specials[i].ours == code)
            return specials[i].name;
    return code == ' '  ? "space"
           : code < ' ' ? arena_printf(arena, "^%c", code | 0x60)
                        : arena_printf(arena, "%c", code);
}
