#include "tests/support/terminal.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/utf8.h"
#include "core/base/words.h"
#include "core/encoding/diff.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a failing test waits this long. */
enum { GRACE_MS = 30 * 1000 };
/* A frame comes in several writes, and is not judged until they pause. */
enum { FRAME_GAP_MS = 15 };

static void terminal_close(void *resource)
{
    struct terminal *terminal = resource;

    if (terminal->child) {
        kill(terminal->child, SIGKILL);
        waitpid(terminal->child, NULL, 0);
    }
    if (terminal->master >= 0)
        close(terminal->master);
    vterm_free(terminal->vterm);
    buf_release(&terminal->received);
}

static _Noreturn void become(const string_list *words)
{
    char **argv = arena_alloc(test_arena(), words->count + 1, sizeof(*argv));

    for (size_t i = 0; i < words->count; i++)
        argv[i] = arena_strdup(test_arena(), words->items[i]);
    setenv("TERM", "xterm-256color", 1);
    unsetenv("COLORFGBG");
    execvp(text_or(argv[0], ""), argv);
    _exit(127);
}

struct terminal *terminal_start(int columns, int rows, const char *format, ...)
{
    struct terminal *terminal = arena_new(test_arena(), struct terminal);
    struct winsize size = { .ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns };
    string_list words = { 0 };
    struct error err;
    va_list arguments;
    const char *line;

    va_start(arguments, format);
    line = arena_vprintf(test_arena(), format, arguments);
    va_end(arguments);
    assert_true(words_next(test_arena(), &line, &words, &err));
    *terminal =
        (struct terminal){ .rows = rows, .columns = columns, .vterm = vterm_new(rows, columns) };
    vterm_set_utf8(terminal->vterm, 1);
    vterm_screen_enable_altscreen(vterm_obtain_screen(terminal->vterm), 1);
    vterm_screen_reset(vterm_obtain_screen(terminal->vterm), 1);
    if ((terminal->child = forkpty(&terminal->master, NULL, NULL, &size)) == 0)
        become(&words);
    assert_true(terminal->child > 0);
    fcntl(terminal->master, F_SETFD, FD_CLOEXEC);
    arena_defer(test_arena(), terminal_close, terminal);
    return terminal;
}

bool terminal_read(struct terminal *terminal, int milliseconds)
{
    char bytes[65536];

    for (; poll(&(struct pollfd){ .fd = terminal->master, .events = POLLIN }, 1, milliseconds) > 0;
         milliseconds = milliseconds ? FRAME_GAP_MS : 0) {
        ssize_t got = read(terminal->master, bytes, sizeof(bytes));

        if (got <= 0)
            return false;
        buf_add(&terminal->received, bytes, (size_t)got);
        vterm_input_write(terminal->vterm, bytes, (size_t)got);
    }
    return true;
}

static void send_bytes(struct terminal *terminal, const char *bytes, size_t length)
{
    for (size_t sent = 0; sent < length; sent += 256) {
        assert_true(write(terminal->master, bytes + sent, min_size(length - sent, 256)) > 0);
        terminal_read(terminal, 0);
    }
}

/* Escape goes as the key code that modern terminals use for it, which no following key can extend.
 */
static const char *const key_codes[][2] = {
    { "<Enter>", "\r" },     { "<Esc>", "\033[27u" }, { "<Tab>", "\t" },
    { "<BTab>", "\033[Z" },  { "<Up>", "\033OA" },    { "<Down>", "\033OB" },
    { "<Right>", "\033OC" }, { "<Left>", "\033OD" },  { "<Home>", "\033OH" },
    { "<End>", "\033OF" },   { "<PgUp>", "\033[5~" }, { "<PgDn>", "\033[6~" },
    { "<BS>", "\177" },      { "<Del>", "\033[3~" },  { "<F2>", "\033OQ" },
};

void press(struct terminal *terminal, const char *keys)
{
    struct buf bytes = { 0 };

    /* Until the program has drawn something, the terminal may still be editing lines itself. */
    for (int64_t until = clock_ticks() + GRACE_MS;
         !*trimmed(test_arena(), screen_text(terminal)) && clock_ticks() < until;)
        terminal_read(terminal, 20);
    while (*keys) {
        size_t key = 0;

        while (key < COUNT_OF(key_codes) && !starts_with(keys, key_codes[key][0]))
            key++;
        if (key < COUNT_OF(key_codes)) {
            buf_puts(&bytes, key_codes[key][1]);
            keys += strlen(key_codes[key][0]);
        } else if (starts_with(keys, "<C-")) {
            buf_putc(&bytes, (char)(keys[3] & 0x1f));
            keys += strlen("<C-x>");
        } else {
            buf_putc(&bytes, *keys++);
        }
    }
    send_bytes(terminal, buf_text(&bytes), bytes.length);
    buf_release(&bytes);
}

void paste(struct terminal *terminal, const char *text)
{
    text = text_of("\033[200~%s\033[201~", text);
    send_bytes(terminal, text, strlen(text));
}

void click(struct terminal *terminal, int button, const char *text)
{
    const char *screen, *found;
    string_list above;
    char report[128];

    await_text(terminal, text);
    screen = screen_text(terminal);
    found = strstr(screen, text);
    above = strings_split(test_arena(),
                          arena_strndup(test_arena(), screen, (size_t)(found - screen)), '\n');
    vterm_mouse_move(terminal->vterm, (int)above.count - 1,
                     (int)utf8_width(above.items[above.count - 1]), VTERM_MOD_NONE);
    vterm_mouse_button(terminal->vterm, button, true, VTERM_MOD_NONE);
    if (button < 4)
        vterm_mouse_button(terminal->vterm, button, false, VTERM_MOD_NONE);
    send_bytes(terminal, report, vterm_output_read(terminal->vterm, report, sizeof(report)));
}

void terminal_resize(struct terminal *terminal, int columns, int rows)
{
    terminal_read(terminal, 0);
    terminal->rows = rows;
    terminal->columns = columns;
    vterm_set_size(terminal->vterm, rows, columns);
    ioctl(terminal->master, TIOCSWINSZ,
          &(struct winsize){ .ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns });
}

const char *screen_text(struct terminal *terminal)
{
    struct buf text = { 0 };

    for (VTermPos at = { 0 }; at.row < terminal->rows; at.row++) {
        VTermScreenCell cell;

        for (at.col = 0; at.col < terminal->columns; at.col += cell.width) {
            vterm_screen_get_cell(vterm_obtain_screen(terminal->vterm), at, &cell);
            utf8_put(&text, cell.chars[0] && cell.chars[0] <= 0x10ffff ? cell.chars[0] : ' ');
        }
        while (text.length > 0 && text.data[text.length - 1] == ' ')
            buf_truncate(&text, text.length - 1);
        buf_putc(&text, '\n');
    }
    return buf_finish(&text, test_arena());
}

enum expectation { HOLDS, LACKS, EQUALS };

static bool becomes(struct terminal *terminal, enum expectation expectation, const char *text)
{
    bool open = true;

    for (int64_t until = clock_ticks() + GRACE_MS;; open = terminal_read(terminal, 50)) {
        const char *screen = screen_text(terminal);

        if (expectation == EQUALS ? streq(screen, text)
                                  : (strstr(screen, text) != NULL) == (expectation == HOLDS))
            return true;
        if (!open || clock_ticks() > until)
            return false;
    }
}

void await_text(struct terminal *terminal, const char *text)
{
    if (!becomes(terminal, HOLDS, text))
        fail_test("\"%s\" never appeared on:\n%s", text, screen_text(terminal));
}

void await_absence(struct terminal *terminal, const char *text)
{
    if (!becomes(terminal, LACKS, text))
        fail_test("\"%s\" never left:\n%s", text, screen_text(terminal));
}

void await_screen(struct terminal *terminal, const char *name)
{
    const char *path = text_of("tests/screen/expected/%s.txt", name);
    struct error err;

    if (getenv("UPDATE_SCREENS")) {
        for (int64_t until = clock_ticks() + 2500;
             clock_ticks() < until && terminal_read(terminal, 50);)
            continue;
        assert_true(
            file_replace(path, screen_text(terminal), strlen(screen_text(terminal)), 0644, &err));
    }
    if (!becomes(terminal, EQUALS, contents_of(path)))
        fail_test("the screen differs from %s:\n%s", path,
                  diff_lines(test_arena(), contents_of(path), screen_text(terminal)));
}

int await_exit(struct terminal *terminal)
{
    int status = 0;

    for (int64_t until = clock_ticks() + GRACE_MS;
         waitpid(terminal->child, &status, WNOHANG) == 0;) {
        if (clock_ticks() > until)
            fail_test("the program did not exit:\n%s", screen_text(terminal));
        if (!terminal_read(terminal, 20))
            poll(NULL, 0, 10);
    }
    terminal_read(terminal, 0);
    terminal->child = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct terminal *on_profiles(struct terminal *terminal)
{
    await_text(terminal, "? help");
    press(terminal, "1");
    return terminal;
}
