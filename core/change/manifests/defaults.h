/* What an API server adds to a manifest or respells in it, so that this counts as no difference. */
#pragma once

#include "core/encoding/doc.h"

/*
 * Gives `wanted` the stored form of each field that means the same: an empty one or a default that
 * it leaves out, and a quantity that it spells another way.
 */
void keep_defaults(struct arena *arena, json_t *wanted, const json_t *stored);
