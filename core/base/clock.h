/* Moments, as milliseconds since 1970 in UTC. Zero means unknown. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef int64_t timestamp_ms;

/* The wall clock, or the moment in $GPUADM_NOW, which makes output reproducible. */
timestamp_ms clock_now(void);
/* Milliseconds that never step back, for deadlines. */
int64_t clock_ticks(void);

/* Reads RFC 3339; zero if `text` is anything else. */
timestamp_ms timestamp_parse(const char *text);
/* "2025-01-29T19:53:27.027Z" */
const char *timestamp_format(struct arena *arena, timestamp_ms when);
/* "45s", "5m30s", "3h", "12d" */
const char *duration_format(struct arena *arena, int64_t seconds);
/* Reads a duration as Go does, such as 1h30m, rounding up; false if it is none. */
bool duration_parse(const char *text, int64_t *milliseconds);
/* The same, and it may start with weeks and days, as in 2w or 1d12h. */
bool period_parse(const char *text, int64_t *milliseconds);
