/* A view is data: the commands that fill its table and its detail pane, and what its keys run. */
#pragma once

#include "core/base/strings.h"

#define CTRL_KEY(letter) ((letter)&0x1f)

enum action_flag {
    ACTION_ROW = 1,     /* the row's operands follow the command's words, as many as it takes */
    ACTION_MARKED = 2,  /* the same, for all marked rows if there are any */
    ACTION_DIALOG = 4,  /* opens the form first; it also opens if a required field is missing */
    ACTION_CREATES = 8, /* is offered even where there is no row to start from */
    ACTION_TYPED = 16,  /* the command takes the row's object as KIND/NAME */
};

/* The keymap is made from these. Tables of them end with a NULL name. */
struct action {
    const char
        *name; /* one word, for the hint bar and the settings file, so it must never change */
    int key;
    const char *command; /* a command line. A change goes to the review, a report opens in full */
    unsigned flags;
    const char *help; /* NULL if the command's summary says it */
};

struct view_type {
    const char *name;  /* for the : prompt and the settings file */
    const char *alias; /* a short form, or NULL */
    const char *title;
    const char *summary;
    const char *kinds;   /* that it lists, with spaces between, so their names open it; or NULL */
    const char *needs;   /* what must be installed for it, or NULL */
    char tab;            /* its digit, or 0 if only the prompt opens it */
    const char *list;    /* the command line whose report it shows */
    const char *detail;  /* run with the current row's operands for the detail pane; or NULL */
    const char *subject; /* a flag that, once given here, holds for all its commands; or NULL */
    const struct action *actions; /* or NULL */
    bool counts_faults;           /* its tab shows how many of its rows are faults */
};

/* NULL-ended. Those with a tab come first, in its order. */
extern const struct view_type *const view_types[];

/* By name, in the singular too, or by alias. NULL if there is none. */
const struct view_type *view_find(const char *word);
string_list view_names(struct arena *arena);
