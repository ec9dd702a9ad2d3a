#include "tui/console/screen.h"

#include "core/base/utf8.h"

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25 };

static struct {
    SCREEN *curses;
    attr_t attributes[ROLE_COUNT];
    bool plain_symbols, coloured, brackets_paste;
    int cursor_x, cursor_y;
    struct termios original;
} screen;

static volatile sig_atomic_t told_to_end, interrupted, told_to_stop;

static void send_text(const char *text)
{
    /* The terminal may be gone, and then there is nobody to tell. */
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        return;
}

static void note_signal(int number)
{
    if (number == SIGTSTP)
        told_to_stop = true;
    else if (number == SIGINT || number == SIGQUIT)
        interrupted = true;
    else
        told_to_end = true;
}

/* curses cannot be called from a crash, so this sends what nearly every terminal understands. */
static void restore_and_die(int number)
{
    send_text("\033[?1006;1000l\033[?2004l\033[0m\033[?25h\033[?1l\033>\033[?1049l");
    tcsetattr(STDIN_FILENO, TCSANOW, &screen.original);
    raise(number);
}

static void catch_signals(void)
{
    static const int gentle[] = { SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGTSTP },
                     fatal[] = { SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL };

    for (size_t i = 0; i < COUNT_OF(gentle); i++)
        sigaction(gentle[i], &(struct sigaction){ .sa_handler = note_signal }, NULL);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(
            fatal[i],
            &(struct sigaction){ .sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND },
            NULL);
}

static short colour_pair(enum role role)
{
    return (short)(screen.coloured ? role + 1 : 0);
}

void screen_use_theme(const struct theme *theme)
{
    cchar_t background;

    for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++) {
        struct style style = theme_style(theme, role, screen.coloured ? COLORS : 0);

        if (screen.coloured)
            init_pair(colour_pair(role), style.foreground, style.background);
        screen.attributes[role] = (style.flags & STYLE_BOLD ? A_BOLD : 0) |
                                  (style.flags & STYLE_DIM ? A_DIM : 0) |
                                  (style.flags & STYLE_UNDERLINE ? A_UNDERLINE : 0) |
                                  (style.flags & STYLE_REVERSE ? A_REVERSE : 0);
    }
    setcchar(&background, L" ", A_NORMAL, colour_pair(ROLE_TEXT), NULL);
    bkgrndset(&background);
    screen_invalidate();
}

bool screen_use_mouse(bool wanted)
{
    mmask_t events = wanted ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0;

    /* Otherwise curses holds each press back, to see whether a second follows. */
    mouseinterval(0);
    return mousemask(events, NULL) != 0 || !wanted;
}

bool screen_open(const struct theme *theme, bool plain_symbols, struct error *err)
{
    const char *type = text_or(getenv("TERM"), "");

    /* Exported, these would freeze the size. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    tcgetattr(STDIN_FILENO, &screen.original);
    catch_signals();
    if (streq(type, "dumb") || !(screen.curses = newterm(NULL, stdout, stdin)))
        return fail(err, ERROR_USAGE,
                    "the console cannot draw on TERM=%s; try TERM=xterm-256color, or use --batch",
                    type);
    screen.plain_symbols = plain_symbols;
    screen.brackets_paste = !starts_with(type, "vt") && !streq(type, "linux");
    screen.coloured =
        has_colors() && !colour_is_unwanted() && start_color() == OK && use_default_colors() == OK;
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    screen_use_theme(theme);
    screen_lend(false);
    return true;
}

void screen_lend(bool lent)
{
    if (screen.brackets_paste)
        send_text(lent ? "\033[?2004l" : "\033[?2004h");
    if (lent) {
        endwin();
    } else {
        /* A ctrl-c that was meant for the other program is not meant for us. */
        interrupted = false;
        reset_prog_mode();
        screen_invalidate();
    }
}

void screen_close(void)
{
    screen_lend(true);
    delscreen(screen.curses);
}

void screen_suspend(void)
{
    screen_lend(true);
    raise(SIGSTOP);
    screen_lend(false);
}

bool screen_handle_signals(void)
{
    struct pollfd input = { .fd = STDIN_FILENO };

    if (told_to_stop) {
        told_to_stop = false;
        screen_suspend();
    }
    return !told_to_end && !interrupted && poll(&input, 1, 0) <= 0;
}

struct rect screen_area(void)
{
    return (struct rect){ 0, 0, COLS, LINES };
}

struct rect screen_begin(void)
{
    erase();
    screen.cursor_x = -1;
    return screen_area();
}

void screen_show(void)
{
    leaveok(stdscr, screen.cursor_x < 0);
    move(screen.cursor_y, screen.cursor_x);
    refresh();
    curs_set(screen.cursor_x >= 0);
}

void screen_invalidate(void)
{
    clearok(stdscr, TRUE);
}

void screen_cursor(int x, int y)
{
    screen.cursor_x = x;
    screen.cursor_y = y;
}

void screen_fade(struct rect area)
{
    for (int y = area.y; y < area.y + area.height; y++)
        mvchgat(y, area.x, area.width, A_NORMAL, colour_pair(ROLE_BORDER), NULL);
}

int screen_put(int x, int y, enum role role, uint32_t character)
{
    int width = (int)utf8_character_width(character);
    wchar_t shown[] = { (wchar_t)utf8_visible(character), L'\0' };
    cchar_t cell;

    if (screen.plain_symbols)
        shown[0] = (wchar_t)utf8_plain_symbol((uint32_t)shown[0]);
    if ((screen.plain_symbols && shown[0] > '~') || wcwidth(shown[0]) < 0)
        shown[0] = '?';
    setcchar(&cell, shown, screen.attributes[role], colour_pair(role), NULL);
    for (int i = 0; i < (shown[0] == '?' ? width : 1); i++)
        mvadd_wch(y, x + i, &cell);
    return width;
}
