/* The top row: the source, its state, and a meter for each accelerator. */
#pragma once

#include "tui/console/console.h"

void header_draw(const struct console *console, struct arena *scratch, struct pen pen);
/* Works out the meters and the fault count. Returns the milliseconds until it has more to do. */
int header_refresh(struct console *console);
