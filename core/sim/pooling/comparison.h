/* Several policies side by side, worked out in small steps so that it can be given up. */
#pragma once

#include "core/sim/pooling/replay.h"

enum { MOST_SLOWDOWN = 1000 };

/* A bisection: `good` is known to do and `bad` not to. */
struct bisection {
    int64_t good, bad;
};

struct policy_run {
    enum policy policy;
    bool has_run;
    struct outcome outcome;
    /* `good` is the fewest with the baseline's waits; -1 if all of them are too few. */
    struct bisection gpus;
    /* `good` is the most at which it still pays; -1 if it does not, or does not pool. */
    struct bisection slowdown;
};

/* Set all up to `policies`, and of each of those its policy. It borrows the trace. */
struct comparison {
    const struct trace *trace;
    struct scenario scenario;
    bool fills;
    int64_t percent;
    uint64_t seed;
    VEC(struct policy_run) policies; /* the first is the baseline */
    size_t runs, current;            /* that have ended; and the policy that is being worked on */
    struct replay *replay;           /* under way, or NULL */
    struct arena replay_arena;
};

/* Does a little of the work; false if there was none left to do. */
bool comparison_advance(struct comparison *comparison);
/* Frees what a comparison holds if it is given up. */
void comparison_release(struct comparison *comparison);
