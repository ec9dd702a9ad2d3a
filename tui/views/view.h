/* A view is data: the commands that fill its table and its detail pane, and what its keys run. */
#pragma once

#include "core/model/kind.h"

#define CTRL_KEY(letter) ((letter)&0x1f)

enum action_flag {
    ACTION_ROW = 1,    /* the row's operands follow the command's words, as many as it takes */
    ACTION_MARKED = 2, /* the same, for all marked rows if there are any */
    ACTION_DIALOG = 4, /* opens the form first; it also opens if a required field is missing */
};

/* Dispatch, the hint bar and the help all read this. Tables of these end with a NULL name. */
struct action {
    const char *name; /* one word, for the hint bar */
    int key;
    const char *command; /* a command line. A change goes to the review, a report opens in full */
    unsigned flags;
};

struct view_type {
    const char *name;  /* for the : prompt */
    const char *alias; /* a short form, or NULL */
    const char *title;
    char tab;           /* its digit, or 0 if only the prompt opens it */
    const char *list;   /* the command line whose report it shows */
    const char *detail; /* run with the current row's operands for the detail pane; or NULL */
    const struct action *actions;
    bool counts_faults; /* its tab shows how many of its rows are faults */
};

extern const struct view_type profiles_view, tolerations_view, images_view, runtimes_view,
    queues_view, workloads_view, compatibility_view, troubleshoot_view, pods_view, events_view,
    nodes_view, simulate_view, history_view, replay_view, lsf_view, determined_view;

/* NULL-ended, in the order of the tabs. */
extern const struct view_type *const view_types[];
