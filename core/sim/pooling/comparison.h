/* Several policies side by side, worked out in small steps so that it can be given up. */
#pragma once

#include "core/sim/pooling/replay.h"

enum { MOST_SLOWDOWN = 1000 };

/* A bisection: `good` is known to do and `bad` not to. */
struct search {
    int64_t good, bad;
};

struct contender {
    enum policy policy;
    bool has_run;
    struct outcome outcome;
    /* `good` is the fewest with the baseline's waits; -1 if all of them are too few. */
    struct search gpus;
    /* `good` is the most at which it still pays; -1 if it does not, or does not pool. */
    struct search slowdown;
};

/* Set all up to `contenders`, and of each of those its policy. It borrows the trace. */
struct study {
    const struct trace *trace;
    struct scenario scenario;
    bool fills;
    int64_t percent;
    uint64_t seed;
    VEC(struct contender) contenders; /* the first is the baseline */
    size_t runs, current;  /* that have ended; and the contender that is being worked on */
    struct replay *replay; /* under way, or NULL */
    struct arena replay_arena;
};

/* Does a little of the work; false if there was none left to do. */
bool study_advance(struct study *study);
/* Frees what a study holds if it is given up. */
void study_release(struct study *study);
