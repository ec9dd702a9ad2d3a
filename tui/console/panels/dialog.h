/* A command's form as a dialog. It makes the same words that a script would hold. */
#pragma once

#include "tui/console/console.h"

struct input {
    const struct field *field;
    const struct field *whole; /* the operand that it is a part of, or NULL */
    struct line_edit edit;
    const char *initial; /* leaving it so is the same as not giving it */
    bool given;          /* by the line that opened the dialog */
    bool touched;
    bool hidden;  /* it does not apply, so it stands for its default whatever it holds */
    bool forced;  /* it came with a value, so it shows even though it does not apply */
    bool dormant; /* hidden until the command asks for it */
};

struct dialog {
    struct panel panel;
    struct call base; /* the command, with the values that the dialog does not ask for */
    const char *title;
    const char *only; /* if set, the name of the one field that is asked for */
    VEC(struct input) inputs;
    size_t focus;
    bool submitted; /* from then on, fields that were left empty are errors too */

    const char *leads; /* what the prefill last read; NULL if it must run again */
    bool prefilled;    /* it had its operands, and succeeded */
    label_map facts;

    struct arena check_arena; /* holds what follows, which each key works out anew */
    struct error problem;
    const struct input *at_fault; /* NULL if the problem is about no input that shows */
    struct page preview;
    string_list picks; /* for the focused input */
    struct throttle throttle;
};

/* dialog_inputs.c */
/* Makes the inputs, filled from the line and from the command's prefill. */
bool dialog_fill(const struct console *console, struct dialog *dialog, struct error *err);
/* After a change of any input: fills in what follows from it, and hides what does not apply. */
void dialog_follow(struct dialog *dialog);
/* Takes in what others have changed since the prefill; false, with `problem`, if they have. */
bool dialog_is_current(struct dialog *dialog);
/* NULL if there is none of that name. */
struct input *dialog_input(const struct dialog *dialog, const char *name);
/* What it stands for. */
const char *input_text(const struct input *input);
/* A path with a leading ~/ spelled out. */
const char *path_from_home(struct arena *arena, const char *path);

/* dialog_values.c */
/* The call with the values of the inputs above the focus, as far as those are valid. */
struct call dialog_so_far(const struct dialog *dialog, struct arena *arena);
/* The command line that the inputs stand for. */
bool dialog_words(const struct dialog *dialog, struct arena *arena, string_list *words,
                  struct error *err);
/* Tries the command without writing, and sets `problem`, `at_fault` and `preview`. */
void dialog_check(struct console *console, struct dialog *dialog, bool thorough);

/* dialog_picks.c */
void dialog_find_picks(struct dialog *dialog);
/* The index of the pick that the focused input ends with; their count if there is none. */
size_t dialog_picked(const struct dialog *dialog);
/* Puts the pick in place of the value that is being typed. */
void dialog_take_pick(struct dialog *dialog, size_t index);
/* Extends the focused path as far as its picks agree, as a shell would. */
void dialog_complete_path(struct dialog *dialog);

/* These take the index of an input, and of a pick. */
key_handler dialog_focus, dialog_pick;
void dialog_draw(struct console *console, struct panel *panel, struct rect area);
