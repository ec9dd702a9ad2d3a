/* The user's settings file. */
#pragma once

#include "core/source/metrics/options.h"
#include "tui/console/keymap.h"
#include "tui/report/theme.h"
#include "tui/views/view.h"

struct settings {
    struct theme theme;
    bool plain_symbols; /* ASCII in place of bars, marks and lines */
    bool mouse;
    const struct view_type *first_view;
    struct keymap keymap;
    struct metrics_options metrics;
    const char *scheduler_config; /* a path, or NULL */
};

const char *settings_path(struct arena *arena);
/* The defaults, which live in `arena`. */
struct settings settings_new(struct arena *arena, bool plain_symbols);
/* Applies the file, if there is one. On failure `err` names the line; what came before it holds. */
bool settings_load(struct arena *arena, struct settings *settings, struct error *err);
/* The same for text; `path` is for messages, and for finding a theme beside it. */
bool settings_read(struct arena *arena, const char *text, const char *path,
                   struct settings *settings, struct error *err);
