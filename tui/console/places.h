/* What the prompt opens by name, as k9s does: a view, or the objects of a kind. */
#pragma once

#include "tui/console/console.h"

/*
 * The name may be followed by a project, a label selector or a /filter. False, with nothing done,
 * if the words are not of that form.
 */
bool open_place(struct console *console, struct arena *arena, const string_list *words);
/* The views, and then the kinds. */
string_list place_names(struct arena *arena);
