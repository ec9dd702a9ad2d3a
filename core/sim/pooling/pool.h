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

struct farm_node {
    const struct trace_node *spec;
    int64_t cpu, memory, gpu;          /* what is left */
    int64_t largest;                   /* the most that is left of one GPU */
    size_t whole;                      /* GPUs that nothing uses */
    size_t first, gpus;                /* its stretch of the farm's GPUs */
    uint64_t changed;                  /* the count of the farm's changes at its own last one */
    struct farm_node *earlier, *later; /* the nodes that changed before and after it */
};

struct farm_gpu {
    int64_t left;
    struct farm_node *node;
};

struct farm {
    struct arena *arena;
    const struct trace *trace;
    enum policy policy;
    VEC(struct farm_node) nodes;
    VEC(struct farm_gpu) gpus;
    int64_t allocated;
    size_t whole; /* GPUs that nothing uses */
    uint64_t changes;
    struct farm_node *last_changed;
    struct cost_index *indexes; /* by shape and criterion */
    struct descent *descent;    /* for POLICY_FGD */
};

/* What a job holds. Zero it before farm_place. */
struct lease {
    const struct trace_job *job;
    struct farm_node *host; /* gives the CPU and memory */
    size_t *gpus;           /* one for each that the job asked for */
    bool remote;
};

/* Lives in `arena`. It has only the first `gpus` of the trace's GPUs, but all its CPUs. */
struct farm *farm_new(struct arena *arena, const struct trace *trace, enum policy policy,
                      size_t gpus);
/* False, with nothing changed, if the job does not fit now. */
bool farm_place(struct farm *farm, const struct trace_job *job, struct lease *lease);
void farm_release(struct farm *farm, const struct lease *lease);

/* What a node is chosen for. */
enum criterion { FOR_WHOLE_JOB, FOR_CPU_AND_MEMORY, FOR_ONE_GPU, CRITERION_COUNT };

/* The lower the better; NO_FIT if the node will not do. It depends on that node alone. */
int64_t farm_cost(const struct farm *farm, const struct farm_node *node,
                  const struct trace_job *job, enum criterion criterion);
/* node_choice.c: ties go to the earliest node; NULL if none will do. */
struct farm_node *cheapest_node(struct farm *farm, const struct trace_job *job,
                                enum criterion criterion);

/* descent.c: what the job adds to the node's fragmentation, on the best GPU for a share. */
struct descent *descent_new(const struct farm *farm);
int64_t descent_cost(const struct farm *farm, const struct farm_node *node,
                     const struct trace_job *job, size_t *gpu);
