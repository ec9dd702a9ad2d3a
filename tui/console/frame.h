/* What surrounds the panels: the header, the tabs, the message and the hint bar. */
#pragma once

#include "tui/console/console.h"

void frame_draw(struct console *console, struct rect screen);
