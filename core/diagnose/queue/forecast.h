/* A waiting Workload's place and prospects, in words. */
#pragma once

#include "core/diagnose/diagnoser.h"
#include "core/whatif/forecast.h"

/* Of a Workload of the diagnoser's cluster. The first call works out all of them. */
const struct forecast *diagnoser_forecast(struct diagnoser *diagnoser,
                                          const struct object *workload);
/* "It is 2 of 5 in its queue, and ..."; NULL if it waits in none. */
const char *forecast_text(struct arena *arena, const struct forecast *forecast, timestamp_ms now);
