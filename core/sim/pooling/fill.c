/* The experiment that ignores time: jobs arrive until the cluster is full. */
#include "core/sim/pooling/replay.h"

static void offer(struct pool_state *pool, const struct trace_job *job, struct outcome *outcome)
{
    struct allocation allocation = { 0 };
    bool placed = pool_place(pool, job, &allocation);

    outcome->placed += placed;
    outcome->dropped += !placed;
    outcome->remote += allocation.remote;
}

struct outcome fill_cluster(const struct trace *trace, enum policy policy, int64_t percent,
                            uint64_t seed)
{
    struct arena arena = { 0 };
    struct pool_state *pool = pool_new(&arena, trace, policy, trace->gpus);
    size_t count = trace->jobs.count, *order = arena_alloc(&arena, count, sizeof(*order));
    int64_t wanted = (int64_t)trace->gpus * WHOLE_GPU * percent / 100, demand = 0;
    struct outcome outcome = { 0 };

    for (size_t i = 0; i < count; i++) {
        size_t other = percent ? seeded_below(&seed, i + 1) : i;

        order[i] = order[other];
        order[other] = i;
    }
    /* If no job wants a GPU, no number of draws would reach the demand. */
    for (size_t i = 0; percent ? demand < wanted && (i < count || demand > 0) : i < count; i++) {
        const struct trace_job *job =
            &trace->jobs.items[i < count ? order[i] : seeded_below(&seed, count)];

        demand += (int64_t)job->gpus * job->share;
        offer(pool, job, &outcome);
    }
    outcome.allocated = (double)pool->allocated;
    outcome.whole_gpus = (double)pool->whole;
    outcome.fractions = ((double)trace->gpus - outcome.whole_gpus) * WHOLE_GPU - outcome.allocated;
    arena_release(&arena);
    return outcome;
}
