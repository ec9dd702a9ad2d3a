/* The two experiments: a trace through time, and filling a cluster until it is full. */
#pragma once

#include "core/sim/pooling/pool.h"

enum { CURVE_POINTS = 60 };

struct watts {
    const char *model; /* a word of the model's name, or the start of one */
    double idle, peak;
};

typedef VEC(struct watts) watts_list;

struct scenario {
    enum policy policy;
    size_t gpus;
    double slowdown;  /* per cent, for a job with a remote GPU */
    int64_t compress; /* arrivals come this many times faster */
    watts_list watts; /* consulted before the built-in table */
    bool means_only;  /* leave out the percentiles and the curves */
};

struct outcome {
    size_t placed, dropped, skipped, remote; /* jobs; the skipped have no run time */
    double allocated; /* thousandths of a GPU: at the end of a fill, or the mean of a replay */
    /* Left unused: at the end of a fill, or on average while a job waits. */
    double whole_gpus, fractions;
    /* The rest is for a replay. */
    double makespan, mean_wait, mean_lifetime, waits[4]; /* the percentiles 50, 95, 99 and 100 */
    double kilowatt_hours; /* negative if a model's watts are unknown */
    double allocation_curve[CURVE_POINTS], queue_curve[CURVE_POINTS];
};

/*
 * Waiting jobs are tried in order of arrival, and one that does not fit holds up no other. A replay
 * lives in `arena`, and borrows the trace.
 */
struct replay *replay_new(struct arena *arena, const struct trace *trace,
                          const struct scenario *scenario);
/* Lets one job arrive, start or end. Returns NULL until all have ended. */
const struct outcome *replay_advance(struct replay *run);
/* All of that at once. */
struct outcome replay_trace(const struct trace *trace, const struct scenario *scenario);
/*
 * Jobs arrive and never leave; one that does not fit is dropped. They are shuffled and topped up by
 * random draws to `percent` of the GPUs, or with a `percent` of 0 come once in the trace's order.
 */
struct outcome fill_cluster(const struct trace *trace, enum policy policy, int64_t percent,
                            uint64_t seed);
