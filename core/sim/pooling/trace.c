#include "core/sim/pooling/trace.h"

#include "core/encoding/doc.h"
#include "core/model/kubernetes/node.h"
#include "core/model/kubernetes/pod.h"

#include <stdlib.h>

#define GPU "nvidia.com/gpu"

enum { MEBIBYTE = 1024 * 1024 };

static int64_t amount(const resource_list *list, const char *name, int64_t unit, int64_t most)
{
    return min_int64(resources_get(list, name) / unit, most);
}

void trace_take_nodes(struct trace *trace, const struct cluster *cluster)
{
    cluster_each(object, cluster, KIND_NODE) {
        const resource_list *has = &as_node(object)->allocatable;

        if (!as_node(object)->cordoned && !as_node(object)->not_ready)
            *vec_add(trace->arena, &trace->nodes) =
                (struct trace_node){ amount(has, "cpu", 1, TRACE_LARGEST),
                                     amount(has, "memory", MEBIBYTE, TRACE_LARGEST),
                                     (size_t)amount(has, GPU, 1, TRACE_MOST_GPUS),
                                     arena_strdup(trace->arena,
                                                  labels_value(&object->labels, GPU ".product")) };
    }
}

void trace_take_pods(struct trace *trace, const struct cluster *cluster, timestamp_ms now)
{
    vec_reserve(trace->arena, &trace->jobs, trace->jobs.count + cluster_count(cluster, KIND_POD));
    cluster_each(object, cluster, KIND_POD) {
        const resource_list *wants = &as_pod(object)->requests;
        size_t gpus = (size_t)amount(wants, GPU, 1, TRACE_MOST_GPUS);
        int64_t arrival = (object->created ? object->created : now) / 1000;

        if (!pod_is_finished(as_pod(object)))
            *vec_add(trace->arena, &trace->jobs) = (struct trace_job){
                .cpu = amount(wants, "cpu", 1, TRACE_LARGEST),
                .memory = amount(wants, "memory", MEBIBYTE, TRACE_LARGEST),
                .gpus = gpus,
                .share = gpus ? WHOLE_GPU : 0,
                .models = "",
                .arrival = arrival,
                .duration = max_int64(now / 1000 - arrival, 1),
            };
    }
}

size_t seeded_below(uint64_t *state, size_t limit)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (size_t)((mixed ^ mixed >> 31) % limit);
}

void trace_invent_jobs(struct trace *trace, uint64_t seed)
{
    enum { JOBS_PER_GPU = 9, MOST_JOBS = 20000, SMALL_KINDS = 5 };
    enum { DAY = 24 * 3600, SHORTEST = 600, LONGEST = 9600 };
    static const struct trace_job kinds[] = {
        { 4000, 16384, 1, 250 },         { 8000, 32768, 1, 500 },
        { 8000, 65536, 1, WHOLE_GPU },   { 32000, 131072, 1, WHOLE_GPU },
        { 24000, 131072, 2, WHOLE_GPU }, { 48000, 262144, 4, WHOLE_GPU },
        { 64000, 524288, 8, WHOLE_GPU },
    };
    size_t gpus = 0;

    vec_each(node, &trace->nodes)
        gpus += node->gpus;
    for (size_t i = 0; i < min_size(JOBS_PER_GPU * gpus, MOST_JOBS); i++) {
        struct trace_job *job = vec_add(trace->arena, &trace->jobs);

        *job = kinds[seeded_below(&seed, seeded_below(&seed, 2) ? COUNT_OF(kinds) : SMALL_KINDS)];
        job->models = "";
        job->arrival = (int64_t)seeded_below(&seed, DAY);
        job->duration = SHORTEST + (int64_t)seeded_below(&seed, LONGEST - SHORTEST);
    }
}

static int by_arrival(const void *left, const void *right)
{
    const struct trace_job *const *a = left, *const *b = right;
    int order = compare_int64((*a)->arrival, (*b)->arrival);

    return order ? order : compare_int64(*a - *b, 0);
}

static void add_to_shape(struct trace *trace, struct trace_job *job, struct buf *key)
{
    const int64_t numbers[] = { job->cpu, job->memory, (int64_t)job->gpus, job->share };
    struct trace_shape *shape;

    buf_truncate(key, 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        key_add_number(key, numbers[i]);
    key_add_text(key, job->models);
    shape = map_get(&trace->shapes, buf_text(key));
    if (!shape) {
        shape = map_put(trace->arena, &trace->shapes, arena_strdup(trace->arena, buf_text(key)));
        shape->first = job;
    }
    shape->jobs++;
    job->shape = (size_t)(shape - trace->shapes.items);
}

void trace_finish(struct trace *trace)
{
    struct buf key = { 0 };

    vec_each(node, &trace->nodes)
        trace->gpus += node->gpus;
    vec_reserve(trace->arena, &trace->arrivals, trace->jobs.count);
    vec_each(job, &trace->jobs) {
        add_to_shape(trace, job, &key);
        vec_push(trace->arena, &trace->arrivals, job);
    }
    vec_sort(&trace->arrivals, by_arrival);
    buf_release(&key);
}
