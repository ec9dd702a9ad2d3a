/* --demo: a built-in cluster, copied to the state folder on first use and writable there. */
#pragma once

#include "core/source/source.h"

struct source *demo_open(const struct source_options *options);
/* Drops the copy, and with it every change. */
bool demo_reset(struct error *err);
