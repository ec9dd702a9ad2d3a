/* Machines and jobs, in the units of Alibaba's GPU trace: thousandths of a CPU or a GPU, MiB,
 * seconds. */
#pragma once

#include "core/base/map.h"
#include "core/model/cluster.h"

enum { WHOLE_GPU = 1000 };

/* Bounds for one node or job, which keep the sums from overflowing. */
enum { TRACE_MOST_GPUS = 1024 };
#define TRACE_LARGEST INT64_C(1000000000000)

struct trace_node {
    int64_t cpu, memory;
    size_t gpus;
    const char *model;
};

struct trace_job {
    int64_t cpu, memory;
    size_t gpus;
    int64_t share;             /* of each of its GPUs */
    const char *models;        /* those that it accepts, joined by "|"; "" for any */
    int64_t arrival, duration; /* the last is -1 if it is unknown */
    size_t shape;              /* set by trace_finish: its position among the shapes */
};

/* The jobs that ask for the same. */
struct trace_shape {
    const struct trace_job *first;
    size_t jobs;
};

/* Set `arena`, fill it, and call trace_finish. */
struct trace {
    struct arena *arena;
    VEC(struct trace_node) nodes;
    VEC(struct trace_job) jobs;
    MAP(struct trace_shape) shapes;
    VEC(const struct trace_job *) arrivals; /* the jobs in that order */
    size_t gpus;
};

/* These add to the trace. A bad cell is named by `label`, its line and its column. */
bool trace_read_nodes(struct trace *trace, const char *text, const char *label, struct error *err);
bool trace_read_jobs(struct trace *trace, const char *text, const char *label, struct error *err);
/* These count nvidia.com/gpu. A pod is taken to run for as long as it has existed. */
void trace_take_nodes(struct trace *trace, const struct cluster *cluster);
void trace_take_pods(struct trace *trace, const struct cluster *cluster, timestamp_ms now);
/* Makes up a day of jobs that keeps the nodes busy. */
void trace_invent_jobs(struct trace *trace, uint64_t seed);
void trace_finish(struct trace *trace);

/* A number below `limit`, the same on every machine for the same state. */
size_t seeded_below(uint64_t *state, size_t limit);
