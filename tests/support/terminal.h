/* A program on a real pseudo-terminal, with libvterm as the terminal that shows it. */
#pragma once

#include "tests/support/test.h"

#include "core/base/buf.h"

#include <sys/types.h>
#include <vterm.h>

struct terminal {
    pid_t child; /* 0 once it has been waited for */
    int master;
    int rows, columns;
    VTerm *vterm;
    struct buf received; /* every byte that the program wrote */
};

/* Runs a line with shell-style quotes. The program is killed when the test ends. */
struct terminal *terminal_start(int columns, int rows, const char *format, ...) PRINTF_LIKE(3, 4);
/* Goes to the Profiles tab, and returns the terminal. */
struct terminal *on_profiles(struct terminal *terminal);
/* The console at 80x24 with these options: as it opens, and on the Profiles tab. */
#define overview(...) terminal_start(80, 24, GPUADM " " __VA_ARGS__)
#define console(...) on_profiles(overview(__VA_ARGS__))

/* Types text, in which <Enter> <Esc> <Tab> <BTab> <Up> <Down> <Left> <Right> <Home> <End> <PgUp>
 * <PgDn> <BS> <Del> <F2> and <C-x> are keys. */
void press(struct terminal *terminal, const char *keys);
void paste(struct terminal *terminal, const char *text);
/* Presses and releases a button of the mouse where `text` first shows; 4 and 5 are the wheel. */
void click(struct terminal *terminal, int button, const char *text);
void terminal_resize(struct terminal *terminal, int columns, int rows);
/* Takes in what the program writes within this time; false once it has closed the terminal. */
bool terminal_read(struct terminal *terminal, int milliseconds);

/* The screen, without spaces at the ends of lines. */
const char *screen_text(struct terminal *terminal);
/* These wait until it is so, and fail the test with the screen if it does not become so. */
void await_text(struct terminal *terminal, const char *text);
void await_absence(struct terminal *terminal, const char *text);
/* Compares with tests/screen/expected/NAME.txt. With UPDATE_SCREENS=1 it writes that file. */
void await_screen(struct terminal *terminal, const char *name);
/* The exit status, or 128 + the signal. */
int await_exit(struct terminal *terminal);
