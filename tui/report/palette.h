/* The 256 colours of terminals, and making do with fewer. */
#pragma once

#include <stdint.h>

/* A colour is an index into the palette, or this: whatever the terminal uses. */
enum { COLOUR_DEFAULT = -1, COLOUR_BLACK = 0, COLOUR_WHITE = 7, COLOUR_BRIGHT = 8 };

/* 0xRRGGBB, as xterm draws it. */
uint32_t palette_rgb(short colour);
/* Leaves out the first 16, which people redefine. */
short palette_nearest(uint32_t rgb);
/* Its stand-in among 8 or 16 `colours`; COLOUR_DEFAULT for a middle grey, which has none. */
short palette_reduce(short colour, int colours);
/* WCAG's ratio, from 1 to 21. */
double palette_contrast(short one, short other);
