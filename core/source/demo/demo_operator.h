/* Plays NVIDIA's GPU operator on the demo's documents. */
#pragma once

#include "core/encoding/doc.h"

/* If a write has moved a sharing label, changes the `node`, which is among `items`, and drops its
 * resourceVersion. */
void demo_operator_react(json_t *items, const json_t *before, json_t *node);
