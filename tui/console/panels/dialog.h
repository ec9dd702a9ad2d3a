/* A command's form as a dialog. It makes the same words that a script would hold. */
#pragma once

#include "tui/console/console.h"

struct input {
    const struct field *field;
    struct line_edit edit;
    const char *initial; /* leaving it so is the same as not giving it */
    bool touched;
};

struct dialog {
    struct panel panel;
    struct call base; /* the command, with the values that the dialog does not ask for */
    const char *title;
    VEC(struct input) inputs;
    size_t focus;
    bool submitted; /* from then on, fields that were left empty are errors too */

    struct arena check_arena; /* holds what follows, which each key works out anew */
    struct error problem;
    const struct input *at_fault; /* NULL if the problem is about no input */
    struct page preview;
    string_list picks; /* for the focused input */
    struct throttle throttle;
};

/* Makes the inputs, filled from the line and from the command's prefill. */
bool dialog_fill(struct dialog *dialog, struct error *err);
/* The call with the values of the inputs above the focus, as far as those are valid. */
struct call dialog_so_far(const struct dialog *dialog, struct arena *arena);
/* The command line that the inputs stand for. */
bool dialog_words(const struct dialog *dialog, struct arena *arena, string_list *words,
                  struct error *err);
/* Tries the command without writing, and sets `problem`, `at_fault` and `preview`. */
void dialog_check(struct console *console, struct dialog *dialog, bool thorough);
/* Takes in what others have changed since the dialog opened; false, with `problem`, if they have.
 */
bool dialog_is_current(struct dialog *dialog);

/* Takes the index of an input. */
key_handler dialog_focus;
void dialog_draw(struct console *console, struct panel *panel, struct rect area);
