/* The look of each role, from a theme file. Nothing here knows curses. */
#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"
#include "tui/report/role.h"

enum { COLOUR_DEFAULT = -1 };
enum style_flag { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

/* Colours are indexes into the 256-colour palette, or COLOUR_DEFAULT. */
struct style {
    short foreground, background;
    unsigned flags;
};

struct theme {
    struct style styles[ROLE_COUNT];
};

/* `name` is a built-in theme, one in the configuration folder's themes/, or a path. NULL is the
 * usual one. */
bool theme_load(const char *name, struct theme *theme, struct error *err);
string_list theme_names(struct arena *arena);
/* The role's style on a terminal with this many colours, which is 0 for none. */
struct style theme_style(const struct theme *theme, enum role role, int colours);
/* Whether the user has set NO_COLOR. */
bool colour_is_unwanted(void);
/* 0xRRGGBB of a palette entry, as xterm draws it. */
uint32_t palette_rgb(short colour);
