/* The terminal: taking it over, giving it back, and its signals. There is one, so its state is
 * static. */
#pragma once

#include "tui/report/theme.h"

struct rect {
    int x, y, width, height;
};

/* Fails if $TERM is unknown. From here on, every way out of the program restores the terminal. */
bool screen_open(const struct theme *theme, bool plain_symbols, struct error *err);
void screen_close(void);
void screen_use_theme(const struct theme *theme);
/* False if it is wanted and the terminal has none. */
bool screen_use_mouse(bool wanted);
/* Hands the terminal to another program (true), and takes it back (false). */
void screen_lend(bool lent);
/* Stops the process until the shell continues it. */
void screen_suspend(void);
/* Acts on a stop signal. False once we have been told to end or the terminal has gone. */
bool screen_handle_signals(void);

struct rect screen_area(void);
/* A frame is drawn from blank between these two; only what differs from the last is sent. */
struct rect screen_begin(void);
void screen_show(void);
/* Sends everything again with the next frame. */
void screen_invalidate(void);
/* Shows the cursor there in this frame. */
void screen_cursor(int x, int y);
/* Makes what has been drawn there recede, behind a dialog. */
void screen_fade(struct rect area);
/* One character, made safe for the terminal. Returns the columns that it takes. */
int screen_put(int x, int y, enum role role, uint32_t character);
