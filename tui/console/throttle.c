#include "tui/console/throttle.h"

#include "tui/console/console.h"

enum {
    SHORTEST_PAUSE_MS = 200,
    LONGEST_PAUSE_MS = 5000,
    PAUSE_PER_COST = 200,
    PAUSE_PER_COST_WHILE_LOADING = 4, /* what is on its way should show as soon as it is there */
    CHEAP_MS = 4,
    SHORTEST_LULL_MS = 500,
    LULL_PER_COST = 40,
    LONGEST_DELAY_MS = 10 * 1000,
};

/* A key seldom comes alone, so a costly job waits for a lull; but not for ever. */
static int64_t after_lull(const struct pace *pace, const struct console *console)
{
    int64_t lull = max_int64(SHORTEST_LULL_MS, pace->cost * LULL_PER_COST);

    if (key_is_waiting())
        return pace->started + lull;
    return min_int64(console->last_key + lull, pace->next + LONGEST_DELAY_MS);
}

bool pace_due(struct pace *pace, const struct console *console, int *wait_ms)
{
    int64_t due = pace->next;

    pace->started = clock_ticks();
    if (!pace->next || pace->deeds != console->deeds)
        return true;
    if (pace->generation == console->source->cluster.generation)
        return false;
    if (pace->cost > CHEAP_MS)
        due = max_int64(due, after_lull(pace, console));
    if (pace->started < due)
        *wait_ms = min_int(*wait_ms, (int)(due - pace->started));
    return pace->started >= due;
}

void pace_done(struct pace *pace, const struct console *console)
{
    int64_t now = clock_ticks();
    int cost = (int)(pace->cost = now - pace->started);

    pace->generation = console->source->cluster.generation;
    pace->deeds = console->deeds;
    if (console->source->freshness == FRESHNESS_LOADING)
        pace->next = now + cost * PAUSE_PER_COST_WHILE_LOADING;
    else
        pace->next =
            now + max_int(SHORTEST_PAUSE_MS, min_int(LONGEST_PAUSE_MS, cost * PAUSE_PER_COST));
}
