/* What is left of a trace's machines, GPU by GPU, and the policies that place jobs on them. */
#pragma once

#include "core/sim/pooling/trace.h"

#define NO_GPU SIZE_MAX
#define NO_FIT INT64_MAX

enum policy {
    POLICY_FIRST_FIT,
    POLICY_BEST_FIT,
    POLICY_SPREAD,
    POLICY_FGD,
    POLICY_POOLED,
    POLICY_CONSOLIDATED,
    POLICY_COUNT
};

/* NULL-ended. */
extern const char *const policy_names[];

struct pool_node {
    const struct trace_node *spec;
    int64_t cpu, memory, gpu;          /* what is left */
    int64_t largest;                   /* the most that is left of one GPU */
    size_t whole;                      /* GPUs that nothing uses */
    size_t first, gpus;                /* its stretch of the pool's GPUs */
    uint64_t changed;                  /* the count of the pool's changes at its own last one */
    struct pool_node *earlier, *later; /* the nodes that changed before and after it */
};

struct pool_gpu {
    int64_t left;
    struct pool_node *node;
};

struct pool_state {
    struct arena *arena;
    const struct trace *trace;
    enum policy policy;
    VEC(struct pool_node) nodes;
    VEC(struct pool_gpu) gpus;
    int64_t allocated;
    size_t whole; /* GPUs that nothing uses */
    uint64_t changes;
    struct pool_node *last_changed;
    struct cost_index *indexes; /* by shape and criterion */
    struct fgd *fgd;            /* for POLICY_FGD */
};

/* What a job holds. Zero it before pool_place. */
struct allocation {
    const struct trace_job *job;
    struct pool_node *host; /* gives the CPU and memory */
    size_t *gpus;           /* one for each that the job asked for */
    bool remote;
};

/* Lives in `arena`. It has only the first `gpus` of the trace's GPUs, but all its CPUs. */
struct pool_state *pool_new(struct arena *arena, const struct trace *trace, enum policy policy,
                            size_t gpus);
/* False, with nothing changed, if the job does not fit now. */
bool pool_place(struct pool_state *pool, const struct trace_job *job,
                struct allocation *allocation);
void pool_release(struct pool_state *pool, const struct allocation *allocation);

/* What a node is chosen for. */
enum criterion { FOR_WHOLE_JOB, FOR_CPU_AND_MEMORY, FOR_ONE_GPU, CRITERION_COUNT };

/* The lower the better; NO_FIT if the node will not do. It depends on that node alone. */
int64_t pool_cost(const struct pool_state *pool, const struct pool_node *node,
                  const struct trace_job *job, enum criterion criterion);
/* node_choice.c: ties go to the earliest node; NULL if none will do. */
struct pool_node *cheapest_node(struct pool_state *pool, const struct trace_job *job,
                                enum criterion criterion);

/* descent.c: what the job adds to the node's fragmentation, on the best GPU for a share. */
struct fgd *fgd_new(const struct pool_state *pool);
int64_t fgd_cost(const struct pool_state *pool, const struct pool_node *node,
                 const struct trace_job *job, size_t *gpu);
