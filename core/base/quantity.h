/* Kubernetes quantities, such as 500m, 1.5Gi and 2e3. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum quantity_scale { QUANTITY_WHOLE = 0, QUANTITY_MILLI = 3, QUANTITY_NANO = 9 };

/* Rounds away from zero and clamps to 64 bits, as Kubernetes does. False if it is no quantity. */
bool quantity_parse(const char *text, enum quantity_scale scale, int64_t *value);
/* The same for a JSON string or number. */
bool quantity_from_json(const json_t *json, enum quantity_scale scale, int64_t *value);

/* Exact forms: "1500m" or "2"; "1536Mi" or "2G". */
const char *quantity_format_milli(struct arena *arena, int64_t milli);
const char *quantity_format_bytes(struct arena *arena, int64_t bytes);
/* A rounded form for people: "62.9Gi". */
const char *quantity_round_bytes(struct arena *arena, int64_t bytes);

/* Arithmetic that sticks at the limits instead of overflowing. */
int64_t quantity_add(int64_t a, int64_t b);
int64_t quantity_times(int64_t a, int64_t b);
