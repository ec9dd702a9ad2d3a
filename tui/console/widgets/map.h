/* A grid whose table is a map of accelerators: see tui/report/gpu_map.h. */
#pragma once

#include "tui/console/widgets/grid.h"
#include "tui/console/widgets/mouse.h"

/* Takes the roomiest scale at which all of it fits, or else the tightest. Returns its height. */
int map_fit(struct grid *grid, int width, int height);
/* `on_cell` gets the index of the row that is clicked. */
void map_draw(struct grid *grid, struct rect area, bool focused, struct hotspots *spots,
              key_handler *on_cell);
/* By lines, or by cells. False if the cursor is at that end already. */
bool map_move_down(struct grid *grid, int lines);
bool map_move_right(struct grid *grid, int cells);
