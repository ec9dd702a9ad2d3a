#include "core/pooling/farm.h"

#include <stdlib.h>

/* A GPU weighs as much as this many CPUs, which is their ratio on the trace's largest nodes. */
enum { GPU_WEIGHT = 16 };

const char *const policy_names[] = { "first-fit", "best-fit",     "spread", "fgd",
                                     "pooled",    "consolidated", NULL };

static void recount(const struct farm *farm, struct farm_node *node)
{
    node->gpu = node->largest = 0;
    node->whole = 0;
    node->changes++;
    for (size_t i = node->first; i < node->first + node->gpus; i++) {
        int64_t left = farm->gpus.items[i].left;

        node->gpu += left;
        node->whole += left == WHOLE_GPU;
        node->largest = max_int64(node->largest, left);
    }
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

static int64_t cost_on(const struct farm *farm, const struct farm_node *node,
                       const struct trace_job *job, size_t *gpu)
{
    *gpu = NO_GPU;
    switch (farm->policy) {
    case POLICY_FIRST_FIT:
        return 0;
    case POLICY_SPREAD:
        return spread_cost(node, job);
    case POLICY_FGD:
        return descent_cost(farm, node, job, gpu);
    default:
        return node->cpu + GPU_WEIGHT * node->gpu;
    }
}

/* Ties go to the earliest node. */
static struct farm_node *choose_node(const struct farm *farm, const struct trace_job *job,
                                     size_t *chosen_gpu)
{
    struct farm_node *best = NULL;
    int64_t least = INT64_MAX;

    vec_each(node, &farm->nodes) {
        size_t gpu = NO_GPU;
        int64_t cost = fits_locally(node, job) ? cost_on(farm, node, job, &gpu) : INT64_MAX;

        if (cost < least) {
            least = cost;
            best = node;
            *chosen_gpu = gpu;
        }
    }
    return best;
}

/* Picks among the GPUs from `first` to `end`: the fullest that holds a share, or the first whole
 * ones. */
static bool choose_gpus(const struct farm *farm, const struct trace_job *job, size_t first,
                        size_t end, size_t *chosen)
{
    bool shares = job->gpus > 0 && job->share < WHOLE_GPU;
    size_t found = 0;

    for (size_t i = first; i < end && (shares || found < job->gpus); i++) {
        const struct farm_gpu *gpu = &farm->gpus.items[i];

        if (gpu->left < job->share || !accepts_model(job, gpu->node))
            continue;
        if (found < job->gpus)
            chosen[found++] = i;
        else if (gpu->left < farm->gpus.items[*chosen].left)
            *chosen = i;
    }
    return found == job->gpus;
}

static struct farm_node *choose_host(const struct farm *farm, const struct trace_job *job)
{
    struct farm_node *best = NULL;

    vec_each(node, &farm->nodes)
        if (can_host(node, job) && (!best || node->cpu < best->cpu))
            best = node;
    return best;
}

static void account(struct farm *farm, const struct lease *lease, int sign)
{
    const struct trace_job *job = lease->job;

    lease->host->cpu -= sign * job->cpu;
    lease->host->memory -= sign * job->memory;
    lease->host->changes++;
    for (size_t i = 0; i < job->gpus; i++) {
        struct farm_gpu *gpu = &farm->gpus.items[lease->gpus[i]];

        gpu->left -= sign * job->share;
        farm->allocated += sign * job->share;
        recount(farm, gpu->node);
    }
}

bool farm_place(struct farm *farm, const struct trace_job *job, struct lease *lease)
{
    size_t gpu = NO_GPU;
    struct farm_node *host =
        farm->policy == POLICY_CONSOLIDATED ? NULL : choose_node(farm, job, &gpu);

    lease->job = job;
    lease->gpus =
        lease->gpus ? lease->gpus : arena_alloc(farm->arena, job->gpus, sizeof(*lease->gpus));
    if (host && gpu != NO_GPU)
        *lease->gpus = gpu;
    else if (host)
        choose_gpus(farm, job, host->first, host->first + host->gpus, lease->gpus);
    else if (farm->policy < POLICY_POOLED || !(host = choose_host(farm, job)) ||
             !choose_gpus(farm, job, 0, farm->gpus.count, lease->gpus))
        return false;
    lease->host = host;
    for (size_t i = 0; i < job->gpus; i++)
        lease->remote |=
            farm->policy == POLICY_CONSOLIDATED || farm->gpus.items[lease->gpus[i]].node != host;
    account(farm, lease, 1);
    return true;
}

void farm_release(struct farm *farm, const struct lease *lease)
{
    account(farm, lease, -1);
}

size_t farm_whole_gpus(const struct farm *farm)
{
    size_t whole = 0;

    vec_each(node, &farm->nodes)
        whole += node->whole;
    return whole;
}
