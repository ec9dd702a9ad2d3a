/* Keys as curses reads them. */
#include "tui/console/keys.h"

#include "core/base/utf8.h"

#include <curses.h>
#include <poll.h>
#include <unistd.h>

enum { CODE_PASTE_START = KEY_MAX + 400, CODE_PASTE_END, CODE_ESCAPE, PASTE_TIMEOUT_MS = 2000 };

static const struct {
    int curses, ours;
} specials[] = {
    { KEY_UP, PRESS_UP },
    { KEY_DOWN, PRESS_DOWN },
    { KEY_LEFT, PRESS_LEFT },
    { KEY_RIGHT, PRESS_RIGHT },
    { KEY_HOME, PRESS_HOME },
    { KEY_END, PRESS_END },
    { KEY_PPAGE, PRESS_PAGE_UP },
    { KEY_NPAGE, PRESS_PAGE_DOWN },
    { KEY_DC, PRESS_DELETE },
    { KEY_BTAB, PRESS_BACK_TAB },
    { KEY_BACKSPACE, PRESS_BACKSPACE },
    { KEY_ENTER, PRESS_ENTER },
    { CODE_ESCAPE, PRESS_ESCAPE },
    { KEY_STAB, PRESS_TAB },
    { KEY_SUSPEND, CTRL_KEY('z') },
};

void keys_init(void)
{
    /* What terminals and multiplexers send, whatever $TERM says. */
    static const struct {
        const char *sequence;
        int code;
    } common[] = {
        { "\033[200~", CODE_PASTE_START },
        { "\033[201~", CODE_PASTE_END },
        { "\033[27u", CODE_ESCAPE },
        { "\033[A", KEY_UP },
        { "\033[B", KEY_DOWN },
        { "\033[C", KEY_RIGHT },
        { "\033[D", KEY_LEFT },
        { "\033[H", KEY_HOME },
        { "\033[F", KEY_END },
        { "\033[1~", KEY_HOME },
        { "\033[4~", KEY_END },
        { "\033[3~", KEY_DC },
        { "\033[5~", KEY_PPAGE },
        { "\033[6~", KEY_NPAGE },
        { "\033[Z", KEY_BTAB },
    };

    for (size_t i = 0; i < COUNT_OF(common); i++)
        define_key(common[i].sequence, common[i].code);
}

/*
 * After an Escape: swallows the rest of a sequence that curses does not know, if that is what it
 * starts. Taken for keys, ctrl-left would close a dialog and then run whatever D does.
 */
static bool skip_unknown_sequence(void)
{
    enum { FIRST_FINAL = '@', OLD_MOUSE_BYTES = 3 };
    int byte = getch(), length = 0;

    if (byte != '[') {
        if (byte != ERR)
            ungetch(byte);
        return false;
    }
    while ((byte = getch()) >= ' ' && byte < FIRST_FINAL)
        length++;
    for (int i = 0; byte == 'M' && length == 0 && i < OLD_MOUSE_BYTES; i++)
        getch();
    return true;
}

static void read_paste(struct buf *text)
{
    wint_t code, previous = 0;
    int type;

    timeout(PASTE_TIMEOUT_MS);
    for (; (type = get_wch(&code)) != ERR && !(type == KEY_CODE_YES && code == CODE_PASTE_END);
         previous = code) {
        if (type == KEY_CODE_YES || (code == '\n' && previous == '\r'))
            continue;
        if (code == '\r' || code == '\n' || code == '\t' || !utf8_is_control(code))
            utf8_put(text, code == '\r' ? '\n' : code);
    }
    nodelay(stdscr, TRUE);
}

static int read_mouse(struct key *key)
{
    MEVENT event;

    if (getmouse(&event) != OK)
        return PRESS_NOTHING;
    key->x = event.x;
    key->y = event.y;
    if (event.bstate & BUTTON1_PRESSED)
        return PRESS_CLICK;
    if (event.bstate & BUTTON4_PRESSED)
        return PRESS_WHEEL_UP;
    return event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN : PRESS_NOTHING;
}

static int read_special(int code, struct key *key)
{
    if (code == KEY_MOUSE)
        return read_mouse(key);
    if (code == CODE_PASTE_START) {
        read_paste(&key->text);
        return PRESS_PASTE;
    }
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return PRESS_F1 + code - KEY_F(1);
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (specials[i].curses == code)
            return specials[i].ours;
    return PRESS_NOTHING;
}

bool key_is_waiting(void)
{
    return poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) > 0;
}

bool keys_ask_to_stop(void)
{
    enum { MOST_AHEAD = 100 }; /* curses can take back 137 */
    int ahead[MOST_AHEAD];
    size_t count = 0;

    while (count < MOST_AHEAD && (ahead[count] = getch()) != ERR) {
        if (ahead[count] == PRESS_ESCAPE || ahead[count] == CODE_ESCAPE ||
            ahead[count] == CTRL_KEY('c')) {
            flushinp();
            return true;
        }
        count++;
    }
    while (count > 0)
        ungetch(ahead[--count]);
    return false;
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
    key->code = type == OK ? key_of_character(code) : read_special((int)code, key);
    if (type == OK && code == PRESS_ESCAPE && skip_unknown_sequence())
        key->code = PRESS_NOTHING;
    if (key_types(key->code))
        utf8_put(&key->text, code);
    return true;
}
