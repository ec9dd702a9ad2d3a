#pragma once

#include "core/source/source.h"

/*
 * The demo as it stands, to read: unlike --demo, it makes no copy in the state folder. It lasts no
 * longer than `arena`; close it with source_close. NULL on failure.
 */
struct source *demo_peek(struct arena *arena, struct error *err);
