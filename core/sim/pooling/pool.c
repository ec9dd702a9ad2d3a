#include "core/sim/pooling/pool.h"

#include <stdlib.h>

/* A GPU weighs as much as this many CPUs, which is their ratio on the trace's largest nodes. */
enum { GPU_WEIGHT = 16 };

const char *const policy_names[] = { "first-fit", "best-fit",     "spread", "fgd",
                                     "pooled",    "consolidated", NULL };

static void note_change(struct farm *farm, struct farm_node *node)
{
    node->changed = ++farm->changes;
    if (farm->last_changed == node)
        return;
    if (node->earlier)
        node->earlier->later = node->later;
    if (node->later)
        node->later->earlier = node->earlier;
    node->earlier = farm->last_changed;
    node->later = NULL;
    if (node->earlier)
        node->earlier->later = node;
    farm->last_changed = node;
}

static void recount(struct farm *farm, struct farm_node *node)
{
    farm->whole -= node->whole;
    node->gpu = node->largest = 0;
    node->whole = 0;
    for (size_t i = node->first; i < node->first + node->gpus; i++) {
        int64_t left = farm->gpus.items[i].left;

        node->gpu += left;
        node->whole += left == WHOLE_GPU;
        node->largest = max_int64(node->largest, left);
    }
    farm->whole += node->whole;
    note_change(farm, node);
}

struct farm *farm_new(struct arena *arena, const struct trace *trace, enum policy policy,
                      size_t gpus)
{
    struct farm *farm = arena_new(arena, struct farm);

    *farm = (struct farm){ arena, trace, policy };
    vec_reserve(arena, &farm->nodes, trace->nodes.count);
    vec_each(spec, &trace->nodes) {
        struct farm_node *node = vec_add(arena, &farm->nodes);

        *node = (struct farm_node){ spec, spec->cpu, spec->memory, .first = farm->gpus.count,
                                    .gpus = min_size(spec->gpus, gpus - farm->gpus.count) };
        for (size_t i = 0; i < node->gpus; i++)
            *vec_add(arena, &farm->gpus) = (struct farm_gpu){ WHOLE_GPU, node };
        recount(farm, node);
    }
    farm->descent = policy == POLICY_FGD ? descent_new(farm) : NULL;
    return farm;
}

static bool accepts_model(const struct trace_job *job, const struct farm_node *node)
{
    size_t length = *job->models ? strlen(node->spec->model) : 0;

    for (const char *at = job->models; *at; at += strcspn(at, "|"), at += *at == '|')
        if (strcspn(at, "|") == length && strncasecmp(at, node->spec->model, length) == 0)
            return true;
    return !*job->models;
}

static bool can_host(const struct farm_node *node, const struct trace_job *job)
{
    return node->cpu >= job->cpu && node->memory >= job->memory;
}

static bool fits_locally(const struct farm_node *node, const struct trace_job *job)
{
    return can_host(node, job) &&
           (job->gpus == 0 ||
            ((job->share < WHOLE_GPU ? node->largest >= job->share : node->whole >= job->gpus) &&
             accepts_model(job, node)));
}

/* kube-scheduler's default: the most CPU and memory left, and the two in balance. */
static int64_t spread_cost(const struct farm_node *node, const struct trace_job *job)
{
    int64_t cpu = node->spec->cpu ? (node->cpu - job->cpu) * 100 / node->spec->cpu : 0;
    int64_t memory =
        node->spec->memory ? (node->memory - job->memory) * 100 / node->spec->memory : 0;

    return llabs(cpu - memory) / 2 - (cpu + memory) / 2;
}

static int64_t policy_cost(const struct farm *farm, const struct farm_node *node,
                           const struct trace_job *job)
{
    size_t gpu;

    switch (farm->policy) {
    case POLICY_FIRST_FIT:
        return 0;
    case POLICY_SPREAD:
        return spread_cost(node, job);
    case POLICY_FGD:
        return descent_cost(farm, node, job, &gpu);
    default:
        return node->cpu + GPU_WEIGHT * node->gpu;
    }
}

/* The first of the fullest that hold the job's share, which the node must have. */
static size_t fullest_gpu(const struct farm *farm, const struct farm_node *node,
                          const struct trace_job *job)
{
    const struct farm_gpu *gpus = farm->gpus.items;
    size_t best = NO_GPU;

    for (size_t i = node->first; i < node->first + node->gpus; i++)
        if (gpus[i].left >= job->share && (best == NO_GPU || gpus[i].left < gpus[best].left))
            best = i;
    return best;
}

int64_t farm_cost(const struct farm *farm, const struct farm_node *node,
                  const struct trace_job *job, enum criterion criterion)
{
    if (criterion == FOR_WHOLE_JOB)
        return fits_locally(node, job) ? policy_cost(farm, node, job) : NO_FIT;
    if (criterion == FOR_CPU_AND_MEMORY)
        return can_host(node, job) ? node->cpu : NO_FIT;
    if (node->gpus == 0 || node->largest < job->share || !accepts_model(job, node))
        return NO_FIT;
    return farm->gpus.items[fullest_gpu(farm, node, job)].left;
}

static void account_host(struct farm *farm, const struct lease *lease, int sign)
{
    lease->host->cpu -= sign * lease->job->cpu;
    lease->host->memory -= sign * lease->job->memory;
    note_change(farm, lease->host);
}

static void account_gpu(struct farm *farm, size_t index, int64_t share)
{
    farm->gpus.items[index].left -= share;
    farm->allocated += share;
    recount(farm, farm->gpus.items[index].node);
}

static void take_local_gpus(struct farm *farm, struct lease *lease)
{
    const struct trace_job *job = lease->job;
    size_t chosen = NO_GPU;

    if (farm->policy == POLICY_FGD)
        descent_cost(farm, lease->host, job, &chosen);
    for (size_t i = 0; i < job->gpus; i++) {
        lease->gpus[i] = chosen == NO_GPU ? fullest_gpu(farm, lease->host, job) : chosen;
        account_gpu(farm, lease->gpus[i], job->share);
    }
}

/* From any nodes; or none, if there are too few. */
static bool take_pooled_gpus(struct farm *farm, struct lease *lease)
{
    const struct trace_job *job = lease->job;

    if (job->share == WHOLE_GPU && job->gpus > farm->whole)
        return false;
    for (size_t i = 0; i < job->gpus; i++) {
        const struct farm_node *node = cheapest_node(farm, job, FOR_ONE_GPU);

        if (!node) {
            while (i-- > 0)
                account_gpu(farm, lease->gpus[i], -job->share);
            return false;
        }
        lease->gpus[i] = fullest_gpu(farm, node, job);
        account_gpu(farm, lease->gpus[i], job->share);
    }
    return true;
}

bool farm_place(struct farm *farm, const struct trace_job *job, struct lease *lease)
{
    lease->job = job;
    lease->gpus =
        lease->gpus ? lease->gpus : arena_alloc(farm->arena, job->gpus, sizeof(*lease->gpus));
    lease->host =
        farm->policy == POLICY_CONSOLIDATED ? NULL : cheapest_node(farm, job, FOR_WHOLE_JOB);
    if (lease->host) {
        take_local_gpus(farm, lease);
    } else {
        struct farm_node *host =
            farm->policy >= POLICY_POOLED ? cheapest_node(farm, job, FOR_CPU_AND_MEMORY) : NULL;

        if (!host || !take_pooled_gpus(farm, lease))
            return false;
        lease->host = host;
    }
    for (size_t i = 0; i < job->gpus; i++)
        lease->remote |= farm->policy == POLICY_CONSOLIDATED ||
                         farm->gpus.items[lease->gpus[i]].node != lease->host;
    account_host(farm, lease, 1);
    return true;
}

void farm_release(struct farm *farm, const struct lease *lease)
{
    account_host(farm, lease, -1);
    for (size_t i = 0; i < lease->job->gpus; i++)
        account_gpu(farm, lease->gpus[i], -lease->job->share);
}
