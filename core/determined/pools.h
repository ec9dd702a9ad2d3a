/* What a pool launches, and whether the master and GCP would have it. */
#pragma once

#include "core/determined/gcp.h"
#include "core/determined/pool_file.h"
#include "core/determined/settings.h"

enum { LEAST_DISK_GB = 100 };

/* A pool's values, with those that a template takes from det's flags filled in. */
struct pool_shape {
    struct machine machine;
    bool provisioned; /* it has a provider; otherwise its agents are static */
    bool preemptible, cpu_slots;
    int64_t aux_containers, min_agents, max_agents; /* -1 for what is no number */
    const char *idle_period, *starting_period;
    const char
        *provider; /* such as "gcp". For another, `machine.gpus` is -1 unless the pool states it */
    const char *scheduler, *fitting_policy;
    bool preempts;     /* the priority scheduler does */
    bool launch_error; /* the master refuses a task that is larger than the pool can become */
};

struct pool_shape pool_shape_of(const struct pool_file *file, const struct pool *pool,
                                const struct deployment *deployment);
/* What the flags make of the default template's pools. */
struct pool_shape flag_pool_shape(const struct deployment *deployment, bool aux);

/* The pool's settings that could change a simulation, and that its shape leaves out. */
string_list pool_not_modelled(const struct pool_file *file, const struct pool *pool);

/* Faults of the text that stop the master, and those of each pool. */
void examine_pools(const struct pool_file *file, const struct deployment *deployment,
                   struct findings *findings);
void examine_pool_shape(struct findings *findings, struct target target, const char *subject,
                        const struct pool_shape *shape);
