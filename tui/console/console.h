/* The console: a stack of panels inside a frame, driven by one loop. Handlers never draw. */
#pragma once

#include "core/base/map.h"
#include "tui/cli/command.h"
#include "tui/console/job.h"
#include "tui/console/settings.h"
#include "tui/console/throttle.h"
#include "tui/console/widgets/draw.h"
#include "tui/console/widgets/line_edit.h"
#include "tui/console/widgets/mouse.h"

/* What the bottom row offers. Set `arena` and zero the rest. */
struct hints {
    struct arena *arena;
    VEC(struct hint {
        int key;
        const char *word;
    }) list;
};

struct panel_type {
    void (*draw)(struct console *console, struct panel *panel, struct rect area);
    const struct key_group *keys;
    /* Optional: sees each key before the bindings do; true if it took it. */
    bool (*key)(struct console *console, struct panel *panel, const struct key *key);
    /* Optional: adds hints of its own, before those of the bindings. */
    void (*hints)(const struct console *console, const struct panel *panel, struct hints *hints);
    /* Optional: catches up with the cluster. Returns the milliseconds until it has more to do. */
    int (*refresh)(struct console *console, struct panel *panel);
    void (*release)(struct panel *panel); /* optional: frees what the arena does not hold */
    /* Optional: asked before panel_pop closes it; false keeps it open. */
    bool (*may_close)(struct console *console, struct panel *panel);
    bool floats;     /* the panel below shows around it */
    bool modal;      /* the console's own keys do not reach through it */
    bool concurrent; /* its keys and frames may come while a job runs: see job.h */
};

struct panel {
    const struct panel_type *type;
    struct arena arena; /* holds the panel itself */
    struct panel *below;
};

struct console {
    const struct call *launch; /* holds the program's options */
    struct keymap keymap;
    struct poller *poller;           /* the loop waits here, for the terminal and every server */
    struct source *source, *retired; /* job.h says when they may be used */
    struct jobs jobs;
    struct query *discarded;
    char *namespace;       /* NULL for all */
    const char *write_ban; /* the option that forbids commits, or NULL */
    bool read_only;        /* changes cannot even be reviewed */
    struct panel *top;
    struct panel *closed; /* popped, and freed once the handler that did it has returned */
    const struct view_type *view;
    struct hotspots hotspots;
    bool quitting, left_partial;
    int64_t last_key;
    unsigned edit_count; /* counts what the user has done that views must show at once */
    unsigned commit_count;
    struct string_set committed; /* the target_key of each step of the latest, in `history_arena` */
    json_t *subjects;            /* the value of each view's subject, by its flag */

    struct error message; /* shown until the next key; ERROR_NONE for good news */
    struct arena history_arena;
    struct query *meters; /* its page has a line for each; NULL before the first */
    size_t faults;        /* in the view that counts them */
    struct throttle meter_throttle, fault_throttle;
    string_list history; /* of the prompt */
};

enum { IDLE_MS = 1000, WHEEL_ROWS = 3 };

/*
 * Runs until the user leaves. Fails if it cannot start, or with ERROR_INCOMPLETE after a commit
 * that did.
 */
bool console_run(const struct call *launch, const struct settings *settings, struct error *err);
/* Replaces the source with that of another kubeconfig context. */
bool console_switch_context(struct console *console, const char *context, struct error *err);

void console_say(struct console *console, const char *format, ...) PRINTF_LIKE(2, 3);
void console_complain(struct console *console, const struct error *err);
/* Starts following the kinds; true once none of them is still on its way. */
bool console_has_loaded(struct console *console, kind_set kinds);
/* Does what the key does now. */
void console_handle(struct console *console, const struct key *key);

/* Pushes a zeroed panel of `size` bytes that starts with its struct panel. */
void *panel_push(struct console *console, const struct panel_type *type, size_t size);
/* Closes the top panel, unless it is the last. */
key_handler panel_pop;

/* Adds "KEY word" to the hint bar, unless `key` is 0. */
void hints_add(struct hints *hints, int key, const char *word);
