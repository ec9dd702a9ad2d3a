#include "tui/console/throttle.h"

#include "tui/console/console.h"

enum {
    SHORTEST_PAUSE_MS = 200,
    LONGEST_PAUSE_MS = 5000,
    PAUSE_PER_COST = 200,
    PAUSE_PER_COST_WHILE_LOADING = 4, /* what is on its way should show as soon as it is there */
    CHEAP_MS = 4,
    SHORTEST_QUIET_MS = 500,
    QUIET_PER_COST = 40,
    LONGEST_DELAY_MS = 10 * 1000,
};

/* A key seldom comes alone, so a costly job waits for a lull; but not for ever. */
static int64_t after_quiet(const struct throttle *throttle, const struct console *console)
{
    int64_t quiet = max_int64(SHORTEST_QUIET_MS, throttle->cost * QUIET_PER_COST);

    if (key_is_waiting())
        return throttle->started + quiet;
    return min_int64(console->last_key + quiet, throttle->next + LONGEST_DELAY_MS);
}

bool throttle_due(struct throttle *throttle, const struct console *console, int *wait_ms)
{
    int64_t due = throttle->next;

    throttle->started = clock_ticks();
    if (!throttle->next || throttle->edit_count != console->edit_count)
        return true;
    if (throttle->generation == console->source->cluster.generation)
        return false;
    if (throttle->cost > CHEAP_MS)
        due = max_int64(due, after_quiet(throttle, console));
    if (throttle->started < due)
        *wait_ms = min_int(*wait_ms, (int)(due - throttle->started));
    return throttle->started >= due;
}

void throttle_done(struct throttle *throttle, const struct console *console)
{
    int64_t now = clock_ticks();
    int cost = (int)(throttle->cost = now - throttle->started);

    throttle->generation = console->source->cluster.generation;
    throttle->edit_count = console->edit_count;
    if (console->source->freshness == FRESHNESS_LOADING)
        throttle->next = now + cost * PAUSE_PER_COST_WHILE_LOADING;
    else
        throttle->next =
            now + max_int(SHORTEST_PAUSE_MS, min_int(LONGEST_PAUSE_MS, cost * PAUSE_PER_COST));
}
