#include "core/whatif/forecast.h"

#include "core/model/gpu/vendor.h"
#include "core/sim/kueue/cycle.h"

enum {
    TRIES_FOR_EACH = 10, /* Workload, which keeps the cost in step with the cluster */
    SPARE_TRIES = 10000,
    OVERDUE_MS = 60 * 1000, /* one that outlives its limit by more has none that works */
};

struct ending {
    timestamp_ms when;
    struct admitted_workload *holder;
};

struct forecaster {
    struct arena *arena;
    const struct cluster *cluster;
    struct kueue *kueue;
    struct forecast *forecasts;
    VEC(struct ending) endings; /* the latest first */
    timestamp_ms now;
};

static int compare_endings(const void *left, const void *right)
{
    const struct ending *a = left, *b = right;

    return (a->when < b->when) - (a->when > b->when);
}

static void add_ending(struct forecaster *forecaster, struct ending ending)
{
    struct ending *at = vec_add(forecaster->arena, &forecaster->endings);

    for (; at > forecaster->endings.items && at[-1].when < ending.when; at--)
        *at = at[-1];
    *at = ending;
}

static struct forecast *forecast_of(const struct forecaster *forecaster,
                                    const struct object *workload)
{
    return &forecaster->forecasts[cluster_position(forecaster->cluster, KIND_WORKLOAD,
                                                   workload->id.namespace, workload->id.name)];
}

static void record_admission(struct forecaster *forecaster, const struct admission_result *result,
                             timestamp_ms when, const struct object *after)
{
    const struct object *workload = result->info->workload;
    struct forecast *forecast = forecast_of(forecaster, workload);
    bool has_checks = queue_checks(forecaster->arena, result->queue->object->doc).count > 0;
    timestamp_ms start =
        max_int64(when, timestamp_parse(doc_text(workload->doc, "status.requeueState.requeueAt")));
    timestamp_ms end;

    vec_each(victim, &result->victims) {
        start = max_int64(start, when + workload_grace(victim->admitted->workload));
        kueue_requeue_victim(forecaster->kueue, victim->admitted);
        kueue_requeue_after(forecaster->kueue, victim->admitted);
    }
    if (forecast->position > 0 && forecast->outlook == OUTLOOK_NONE) {
        forecast->outlook = has_checks                ? OUTLOOK_CHECKS
                            : start > forecaster->now ? OUTLOOK_BY
                                                      : OUTLOOK_NOW;
        forecast->starts_by = forecast->outlook == OUTLOOK_BY ? start : 0;
        forecast->after = after;
    }
    end = has_checks ? NO_END : workload_would_end_by(forecaster->cluster, workload, start);
    if (end != NO_END)
        add_ending(forecaster,
                   (struct ending){ end, quota_tree_admitted(forecaster->kueue->tree, workload) });
}

static bool may_go_on(const struct forecaster *forecaster)
{
    return forecaster->kueue->tries <
           SPARE_TRIES + TRIES_FOR_EACH * cluster_count(forecaster->cluster, KIND_WORKLOAD);
}

/* Those that were preempted wait again, and may find room elsewhere at once. */
static void run_queues(struct forecaster *forecaster, timestamp_ms when, const struct object *after)
{
    for (bool preempted = true; preempted && may_go_on(forecaster);) {
        admission_result_list admitted = kueue_run(forecaster->kueue, NULL);

        preempted = false;
        vec_each(result, &admitted) {
            record_admission(forecaster, result, when, after);
            preempted |= result->victims.count > 0;
        }
    }
}

/* Those that end at one moment end together. */
static void end_next(struct forecaster *forecaster)
{
    struct ending *endings = forecaster->endings.items;
    size_t *count = &forecaster->endings.count;
    timestamp_ms when = endings[*count - 1].when;
    const struct object *last = NULL;

    for (; *count > 0 && endings[*count - 1].when == when; (*count)--) {
        struct admitted_workload *holder = endings[*count - 1].holder;

        if (holder->released)
            continue;
        quota_release(holder);
        kueue_requeue_after(forecaster->kueue, holder);
        last = holder->workload;
    }
    if (last)
        run_queues(forecaster, when, last);
}

/* An accelerator's, if it lacks one; NO_PAIR if waiting is of no use to it. */
static size_t lacking_pair(const struct quota_tree *tree, const struct equivalence_class *class)
{
    size_t pair = NO_PAIR;

    for (size_t i = 0; class && i < class->lacks.count; i++)
        if (pair == NO_PAIR ||
            (!is_accelerator(tree->pairs.items[pair].resource) &&
             is_accelerator(tree->pairs.items[class->lacks.items[i].pair].resource)))
            pair = class->lacks.items[i].pair;
    return pair;
}

/* By now only those without a limit hold quota. Behind a strict queue's head, its lack counts. */
static void explain_rest(const struct forecaster *forecaster, struct quota_node *queue)
{
    struct quota_tree *tree = forecaster->kueue->tree;
    const struct pending_workload *head = NULL;

    vec_each(entry, &forecaster->kueue->pending[queue->position].workloads) {
        struct forecast *forecast = &forecaster->forecasts[(*entry)->position];
        size_t pair = lacking_pair(tree, (head ? head : *entry)->class);

        if (!head && kueue_is_held_up_by(forecaster->kueue, *entry))
            head = *entry;
        if (forecast->position == 0 || forecast->outlook != OUTLOOK_NONE || pair == NO_PAIR)
            continue;
        forecast->outlook = may_go_on(forecaster) ? OUTLOOK_NO_LIMIT : OUTLOOK_UNFINISHED;
        forecast->resource = tree->pairs.items[pair].resource;
        forecast->holders = quota_usage_by_job(tree, queue, pair);
    }
}

/* False if a placement that it needs cannot be worked out, so that any time would be a guess. */
static bool is_known(const struct cluster *cluster)
{
    if (!cluster_knows(cluster, KINDS_QUOTA))
        return false;
    cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR) {
        const char *topology = doc_text(flavor->doc, "spec.topologyName");

        if (*topology &&
            (!topologies_can_place(cluster) || !cluster_find(cluster, KIND_TOPOLOGY, "", topology)))
            return false;
    }
    return true;
}

struct forecast *forecast_queues(struct arena *arena, const struct cluster *cluster,
                                 timestamp_ms now)
{
    struct forecaster forecaster = { arena, cluster, kueue_new(arena, cluster),
                                     arena_alloc(arena, cluster_count(cluster, KIND_WORKLOAD),
                                                 sizeof(struct forecast)),
                                     .now = now };
    struct kueue *kueue = forecaster.kueue;

    for (size_t i = 0; i < kueue->tree->queues.count; i++)
        for (size_t at = 0; at < kueue->pending[i].workloads.count; at++)
            forecaster.forecasts[kueue->pending[i].workloads.items[at]->position] =
                (struct forecast){ at + 1, kueue->pending[i].workloads.count };
    if (kueue->line.count == 0 || !is_known(cluster))
        return forecaster.forecasts;
    vec_each(holder, &kueue->tree->admitted) {
        timestamp_ms end = workload_ends_by(cluster, (*holder)->workload);

        if (end != NO_END && end > now - OVERDUE_MS)
            *vec_add(arena, &forecaster.endings) = (struct ending){ max_int64(end, now), *holder };
    }
    vec_sort(&forecaster.endings, compare_endings);
    run_queues(&forecaster, now, NULL);
    while (forecaster.endings.count > 0 && may_go_on(&forecaster))
        end_next(&forecaster);
    vec_each(queue, &kueue->tree->queues)
        explain_rest(&forecaster, *queue);
    return forecaster.forecasts;
}
