/* What the : prompt takes besides views and batch commands. */
#pragma once

#include "tui/console/console.h"

struct directive {
    const char *name, *alias, *usage, *help;
    /* `argument` is "" if none was given and none is offered. */
    bool (*run)(struct console *console, const char *argument, struct error *err);
    string_list (*offer)(struct arena *arena, const struct console *console); /* optional */
};

/* Ends with a NULL name. */
extern const struct directive directives[];
/* By name or alias; NULL if there is none. */
const struct directive *directive_find(const char *word);
