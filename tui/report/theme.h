/* The look of each role, from a theme file. Nothing here knows curses. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"
#include "tui/report/palette.h"
#include "tui/report/role.h"

enum style_flag { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

struct style {
    short foreground, background;
    unsigned flags;
};

struct theme {
    struct style styles[ROLE_COUNT];
};

/* Dark, unless the terminal says that it is light. */
struct theme theme_default(void);
/* `name` is a built-in theme, one in the configuration folder's themes/, or a path. */
bool theme_load(const char *name, struct theme *theme, struct error *err);
bool theme_is_path(const char *name);
string_list theme_names(struct arena *arena);
/* The role's style on a terminal with this many colours, which is 0 for none. */
struct style theme_style(const struct theme *theme, enum role role, int colours);
/* Whether the user has set NO_COLOR. */
bool colour_is_unwanted(void);
