/* One CSV file as both the nodes and the jobs of a trace, replayed to its end. */
#include "tests/fuzz/fuzz.h"

#include "core/sim/pooling/replay.h"

/* Past this a replay only takes longer. */
enum { MOST_GPUS = 64 };

static void replay(const struct trace *trace, enum policy policy)
{
    struct outcome outcome = replay_trace(trace, &(struct scenario){ policy, trace->gpus, 4, 1 });

    require(outcome.placed + outcome.dropped + outcome.skipped == trace->jobs.count);
    outcome = fill_cluster(trace, policy, 0, 1);
    require(outcome.allocated <= (double)trace->gpus * WHOLE_GPU && outcome.fractions >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_strndup(&arena, (const char *)data, size);
    struct trace trace = { &arena };
    struct error err;
    bool has_nodes = trace_read_nodes(&trace, text, "nodes", &err);

    if (trace_read_jobs(&trace, text, "jobs", &err) && has_nodes) {
        trace_finish(&trace);
        if (trace.gpus <= MOST_GPUS)
            replay(&trace, (enum policy)(size % POLICY_COUNT));
    }
    arena_release(&arena);
    return 0;
}
