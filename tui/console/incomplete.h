/* Whether a command line says too little, so that its form should open. */
#pragma once

#include "tui/console/console.h"

/* It may try the command, without writing. */
bool call_is_incomplete(struct console *console, const struct call *call);
/* Whether an object's name has been taken for the operand that follows the names. */
bool lacks_last_operand(const struct call *call);
/* Whether the problem is that the view has not been given its subject. */
bool is_about_subject(const struct view_type *view, const struct error *problem);
