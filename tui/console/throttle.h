/* Spaces out a recurring job by what it costs, so that keys hardly ever find it running. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct console;

/* Zeroed, the job is due. */
struct throttle {
    uint64_t generation; /* of the cluster, at the last run */
    unsigned edit_count; /* of the console, likewise */
    int64_t started, cost, next;
};

/* Whether the job should run now. If it should later, lowers `*wait_ms` to then. */
bool throttle_due(struct throttle *throttle, const struct console *console, int *wait_ms);
void throttle_done(struct throttle *throttle, const struct console *console);
