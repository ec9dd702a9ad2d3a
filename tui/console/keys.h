/* Keys: a Unicode character, a control character, or one of these. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"
#include "tui/views/view.h"

#include <stdint.h>

enum special_key {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
    PRESS_F12 = PRESS_F1 + 11,
    PRESS_PASTE, /* text that was pasted, so it is never taken for keys */
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_NOTHING, /* a resize, or a key without a meaning */
};

/* Zero it before the first key_read, and release `text` after the last. */
struct key {
    int code;
    int x, y;        /* of the mouse */
    bool queued;     /* it was already waiting when the key before it had been handled */
    bool was_read;   /* by the last key_read */
    struct buf text; /* what it would type: a character or a paste, with "\n" for line ends */
};

/* Call once the screen is open. */
void keys_init(void);
/* False if no key is waiting. */
bool key_read(struct key *key);

/* Whether the terminal has sent something that has not been read. */
bool key_is_waiting(void);

/* Whether Escape or ctrl-c is waiting. If so, all that waits is dropped; if not, all stays. */
bool keys_ask_to_stop(void);

/* The key that a terminal means by this character. */
int key_of_character(uint32_t character);
/* Whether it types a character. */
bool key_types(int code);
/* "e", "ctrl-d", "enter". */
const char *key_spelling(struct arena *arena, int code);
/* The same where room is short: "^d". */
const char *key_label(struct arena *arena, int code);
/* Reads a name or a label, and the spellings of k9s and tmux. */
bool key_parse(const char *name, int *code, struct error *err);
