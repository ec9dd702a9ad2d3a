#include "core/sim/pooling/pool.h"

#include <stdlib.h>

/* A GPU weighs as much as this many CPUs, which is their ratio on the trace's largest nodes. */
enum { GPU_WEIGHT = 16 };

const char *const policy_names[] = { "first-fit", "best-fit",     "spread", "fgd",
                                     "pooled",    "consolidated", NULL };

static void note_change(struct pool_state *pool, struct pool_node *node)
{
    node->changed = ++pool->changes;
    if (pool->last_changed == node)
        return;
    if (node->earlier)
        node->earlier->later = node->later;
    if (node->later)
        node->later->earlier = node->earlier;
    node->earlier = pool->last_changed;
    node->later = NULL;
    if (node->earlier)
        node->earlier->later = node;
    pool->last_changed = node;
}

static void recount(struct pool_state *pool, struct pool_node *node)
{
    pool->whole -= node->whole;
    node->gpu = node->largest = 0;
    node->whole = 0;
    for (size_t i = node->first; i < node->first + node->gpus; i++) {
        int64_t left = pool->gpus.items[i].left;

        node->gpu += left;
        node->whole += left == WHOLE_GPU;
        node->largest = max_int64(node->largest, left);
    }
    pool->whole += node->whole;
    note_change(pool, node);
}

struct pool_state *pool_new(struct arena *arena, const struct trace *trace, enum policy policy,
                            size_t gpus)
{
    struct pool_state *pool = arena_new(arena, struct pool_state);

    *pool = (struct pool_state){ arena, trace, policy };
    vec_reserve(arena, &pool->nodes, trace->nodes.count);
    vec_each(spec, &trace->nodes) {
        struct pool_node *node = vec_add(arena, &pool->nodes);

        *node = (struct pool_node){ spec, spec->cpu, spec->memory, .first = pool->gpus.count,
                                    .gpus = min_size(spec->gpus, gpus - pool->gpus.count) };
        for (size_t i = 0; i < node->gpus; i++)
            *vec_add(arena, &pool->gpus) = (struct pool_gpu){ WHOLE_GPU, node };
        recount(pool, node);
    }
    pool->fgd = policy == POLICY_FGD ? fgd_new(pool) : NULL;
    return pool;
}

static bool accepts_model(const struct trace_job *job, const struct pool_node *node)
{
    size_t length = *job->models ? strlen(node->spec->model) : 0;

    for (const char *at = job->models; *at; at += strcspn(at, "|"), at += *at == '|')
        if (strcspn(at, "|") == length && strncasecmp(at, node->spec->model, length) == 0)
            return true;
    return !*job->models;
}

static bool can_host(const struct pool_node *node, const struct trace_job *job)
{
    return node->cpu >= job->cpu && node->memory >= job->memory;
}

static bool fits_locally(const struct pool_node *node, const struct trace_job *job)
{
    return can_host(node, job) &&
           (job->gpus == 0 ||
            ((job->share < WHOLE_GPU ? node->largest >= job->share : node->whole >= job->gpus) &&
             accepts_model(job, node)));
}

/* kube-scheduler's default: the most CPU and memory left, and the two in balance. */
static int64_t spread_cost(const struct pool_node *node, const struct trace_job *job)
{
    int64_t cpu = node->spec->cpu ? (node->cpu - job->cpu) * 100 / node->spec->cpu : 0;
    int64_t memory =
        node->spec->memory ? (node->memory - job->memory) * 100 / node->spec->memory : 0;

    return llabs(cpu - memory) / 2 - (cpu + memory) / 2;
}

static int64_t policy_cost(const struct pool_state *pool, const struct pool_node *node,
                           const struct trace_job *job)
{
    size_t gpu;

    switch (pool->policy) {
    case POLICY_FIRST_FIT:
        return 0;
    case POLICY_SPREAD:
        return spread_cost(node, job);
    case POLICY_FGD:
        return fgd_cost(pool, node, job, &gpu);
    default:
        return node->cpu + GPU_WEIGHT * node->gpu;
    }
}

/* The first of the fullest that hold the job's share, which the node must have. */
static size_t fullest_gpu(const struct pool_state *pool, const struct pool_node *node,
                          const struct trace_job *job)
{
    const struct pool_gpu *gpus = pool->gpus.items;
    size_t best = NO_GPU;

    for (size_t i = node->first; i < node->first + node->gpus; i++)
        if (gpus[i].left >= job->share && (best == NO_GPU || gpus[i].left < gpus[best].left))
            best = i;
    return best;
}

int64_t pool_cost(const struct pool_state *pool, const struct pool_node *node,
                  const struct trace_job *job, enum criterion criterion)
{
    if (criterion == FOR_WHOLE_JOB)
        return fits_locally(node, job) ? policy_cost(pool, node, job) : NO_FIT;
    if (criterion == FOR_CPU_AND_MEMORY)
        return can_host(node, job) ? node->cpu : NO_FIT;
    if (node->gpus == 0 || node->largest < job->share || !accepts_model(job, node))
        return NO_FIT;
    return pool->gpus.items[fullest_gpu(pool, node, job)].left;
}

static void account_host(struct pool_state *pool, const struct allocation *allocation, int sign)
{
    allocation->host->cpu -= sign * allocation->job->cpu;
    allocation->host->memory -= sign * allocation->job->memory;
    note_change(pool, allocation->host);
}

static void account_gpu(struct pool_state *pool, size_t index, int64_t share)
{
    pool->gpus.items[index].left -= share;
    pool->allocated += share;
    recount(pool, pool->gpus.items[index].node);
}

static void take_local_gpus(struct pool_state *pool, struct allocation *allocation)
{
    const struct trace_job *job = allocation->job;
    size_t chosen = NO_GPU;

    if (pool->policy == POLICY_FGD)
        fgd_cost(pool, allocation->host, job, &chosen);
    for (size_t i = 0; i < job->gpus; i++) {
        allocation->gpus[i] = chosen == NO_GPU ? fullest_gpu(pool, allocation->host, job) : chosen;
        account_gpu(pool, allocation->gpus[i], job->share);
    }
}

/* From any nodes; or none, if there are too few. */
static bool take_pooled_gpus(struct pool_state *pool, struct allocation *allocation)
{
    const struct trace_job *job = allocation->job;

    if (job->share == WHOLE_GPU && job->gpus > pool->whole)
        return false;
    for (size_t i = 0; i < job->gpus; i++) {
        const struct pool_node *node = cheapest_node(pool, job, FOR_ONE_GPU);

        if (!node) {
            while (i-- > 0)
                account_gpu(pool, allocation->gpus[i], -job->share);
            return false;
        }
        allocation->gpus[i] = fullest_gpu(pool, node, job);
        account_gpu(pool, allocation->gpus[i], job->share);
    }
    return true;
}

bool pool_place(struct pool_state *pool, const struct trace_job *job, struct allocation *allocation)
{
    allocation->job = job;
    allocation->gpus = allocation->gpus
                           ? allocation->gpus
                           : arena_alloc(pool->arena, job->gpus, sizeof(*allocation->gpus));
    allocation->host =
        pool->policy == POLICY_CONSOLIDATED ? NULL : cheapest_node(pool, job, FOR_WHOLE_JOB);
    if (allocation->host) {
        take_local_gpus(pool, allocation);
    } else {
        struct pool_node *host =
            pool->policy >= POLICY_POOLED ? cheapest_node(pool, job, FOR_CPU_AND_MEMORY) : NULL;

        if (!host || !take_pooled_gpus(pool, allocation))
            return false;
        allocation->host = host;
    }
    for (size_t i = 0; i < job->gpus; i++)
        allocation->remote |= pool->policy == POLICY_CONSOLIDATED ||
                              pool->gpus.items[allocation->gpus[i]].node != allocation->host;
    account_host(pool, allocation, 1);
    return true;
}

void pool_release(struct pool_state *pool, const struct allocation *allocation)
{
    account_host(pool, allocation, -1);
    for (size_t i = 0; i < allocation->job->gpus; i++)
        account_gpu(pool, allocation->gpus[i], -allocation->job->share);
}
