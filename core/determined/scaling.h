/* One pool's provisioner and placement, tick by tick as Determined's master runs them. Times are
 * seconds. */
#pragma once

#include "core/determined/pools.h"

struct task {
    int64_t slots, submitted, duration;
    const char *job;   /* tasks of one job share `max_slots`; NULL for a job of its own */
    int64_t max_slots; /* 0 for no limit */

    int64_t started;   /* -1 if it never did */
    const char *never; /* why it can never run, or NULL */
    bool refused;      /* at its submission, so it never waits */
};

typedef VEC(struct task) task_list;

/* A moment at which the agents changed. */
struct scaling_sample {
    int64_t time, agents, launched, terminated;
};

struct scaling {
    VEC(struct scaling_sample) samples;
    int64_t end, peak_agents;
    int64_t busy_gpu_seconds, idle_gpu_seconds; /* a starting agent's GPUs are idle */
    bool cut_short; /* work was left when the longest run that we simulate had passed */
    string_list not_modelled;
};

/* `shape` must have passed examine_pool_shape. `warm` agents are there, idle, at the start. */
struct scaling simulate_scaling(struct arena *arena, const struct pool_shape *shape,
                                task_list *tasks, int64_t boot_time, int64_t warm);
