/* Fragmentation gradient descent, after Weng et al., "Beware of Fragmentation", USENIX ATC 2023. */
#include "core/sim/pooling/pool.h"

#include <math.h>

/* The usual shapes cover this share of the jobs. */
enum { USUAL_PERCENT = 95 };

struct usual {
    const struct trace_job *job;
    int64_t count;
};

struct fgd {
    VEC(struct usual) usual;
    size_t covered; /* the jobs of those shapes */
};

static int compare_counts(const void *left, const void *right)
{
    const struct usual *a = left, *b = right;
    int order = compare_int64(b->count, a->count);

    return order ? order : compare_int64(a->job - b->job, 0);
}

struct fgd *fgd_new(const struct pool_state *pool)
{
    const struct trace *trace = pool->trace;
    struct fgd *fgd = arena_new(pool->arena, struct fgd);
    size_t kept = 0;

    vec_each(shape, &trace->shapes) {
        const struct trace_job *job = shape->first;
        struct usual *same = NULL;

        vec_each(usual, &fgd->usual)
            if (usual->job->cpu == job->cpu && usual->job->gpus == job->gpus &&
                usual->job->share == job->share)
                same = usual;
        same = same ? same : vec_add(pool->arena, &fgd->usual);
        *same = (struct usual){ same->job ? same->job : job, same->count + (int64_t)shape->jobs };
    }
    vec_sort(&fgd->usual, compare_counts);
    while (fgd->covered * 100 < trace->jobs.count * USUAL_PERCENT)
        fgd->covered += (size_t)fgd->usual.items[kept++].count;
    fgd->usual.count = kept;
    return fgd;
}

/* The GPU capacity that the usual jobs could not use, once `job`, unless NULL, is on the node. */
static int64_t fragmentation(const struct pool_state *pool, const struct pool_node *node,
                             const struct trace_job *job, size_t shared_gpu)
{
    int64_t sum = 0, total = node->gpu - (job ? (int64_t)job->gpus * job->share : 0),
            cpu = node->cpu - (job ? job->cpu : 0);
    size_t taken_whole = job && job->share == WHOLE_GPU ? job->gpus : 0;

    vec_each(usual, &pool->fgd->usual) {
        int64_t slivers = 0;
        size_t able = 0;

        for (size_t i = node->first; i < node->first + node->gpus; i++) {
            int64_t left = pool->gpus.items[i].left - (job && i == shared_gpu ? job->share : 0);

            able += left >= usual->job->share;
            slivers += left < usual->job->share ? left : 0;
        }
        sum += usual->count * (usual->job->gpus == 0 || cpu < usual->job->cpu ||
                                       able < usual->job->gpus + taken_whole
                                   ? total
                                   : slivers);
    }
    return sum;
}

int64_t fgd_cost(const struct pool_state *pool, const struct pool_node *node,
                 const struct trace_job *job, size_t *gpu)
{
    bool shares = job->gpus > 0 && job->share < WHOLE_GPU;
    int64_t least = shares ? INT64_MAX : fragmentation(pool, node, job, NO_GPU);
    double growth;

    *gpu = NO_GPU;
    for (size_t i = node->first; shares && i < node->first + node->gpus; i++) {
        int64_t left = pool->gpus.items[i].left;
        bool is_new =
            left >= job->share && (i == node->first || left != pool->gpus.items[i - 1].left);
        int64_t after = is_new ? fragmentation(pool, node, job, i) : INT64_MAX;

        if (after < least) {
            least = after;
            *gpu = i;
        }
    }
    /* As published, a score from 0 to 100. Its many ties pack jobs onto the earliest node. */
    growth = (double)(least - fragmentation(pool, node, NULL, NO_GPU)) / (double)pool->fgd->covered;
    return -(int64_t)(100 / (1 + exp(growth / WHOLE_GPU)));
}
