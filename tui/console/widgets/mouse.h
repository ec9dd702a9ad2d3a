/* The mouse. Whoever draws something that can be clicked or scrolled says so in the same frame. */
#pragma once

#include "tui/console/keymap.h"
#include "tui/console/keys.h"
#include "tui/console/screen.h"

struct hotspot {
    struct rect area;
    int gesture; /* PRESS_CLICK or a turn of the wheel */
    key_handler *run;
    int argument;
};

/* Those of the last frame. Zeroed, it is empty. */
struct hotspots {
    struct arena arena;
    VEC(struct hotspot) list;
};

/* Handlers get the top panel, so clear these whenever that changes. */
void hotspots_clear(struct hotspots *spots);
void on_click(struct hotspots *spots, struct rect area, key_handler *run, int argument);
/* `run` gets `rows` for a turn down, and its negative for a turn up. */
void on_wheel(struct hotspots *spots, struct rect area, key_handler *run, int rows);
/* The one drawn last under the pointer; NULL if there is none, or the key is not the mouse's. */
const struct hotspot *hotspot_at(const struct hotspots *spots, const struct key *key);
