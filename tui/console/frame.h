/* What surrounds the panels: the header with its meters, the tabs, the message and the hint bar. */
#pragma once

#include "tui/console/console.h"

void frame_draw(struct console *console, struct rect screen);
/* Works out the meters and the fault count. Returns the milliseconds until it has more to do. */
int frame_refresh(struct console *console);
