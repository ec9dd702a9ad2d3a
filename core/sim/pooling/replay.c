#include "core/sim/pooling/replay.h"

#include <ctype.h>
#include <math.h>

/*
 * From Lettich et al., arXiv 2412.17484, who take the trace's G2 for an A10 and its G3 for an A100.
 * The last two are estimates.
 */
static const struct watts usual_watts[] = {
    { "T4", 10, 70 },    { "A10", 30, 150 },  { "P100", 25, 250 },
    { "V100", 30, 300 }, { "A100", 50, 400 }, { "G2", 30, 150 },
    { "G3", 50, 400 },   { "L4", 16, 72 },    { "H100", 70, 700 },
};

enum { JOULES_PER_KWH = 3600 * 1000 };

/* One job, from its arrival to its end. */
struct stay {
    const struct trace_job *job;
    double arrival, start, end;
    struct allocation allocation;
    struct stay *next; /* of its shape, while both wait */
};

struct heap_entry {
    double key;
    struct stay *stay;
};

/* The least key is first. */
typedef VEC(struct heap_entry) heap;

struct sample {
    double time, allocated, waiting;
};

struct node_power {
    const struct watts *watts; /* NULL if they are unknown */
    double drawn;
};

struct replay {
    struct arena *arena;
    struct scenario scenario;
    struct pool_state *pool;
    VEC(struct stay) stays; /* in order of arrival */
    size_t arrived, waiting;
    /* Only the first that waits of each shape is tried, and not again until a job has left. */
    heap untried, refused;
    struct stay **last_waiting; /* by shape */
    heap running;
    bool starting;            /* a job that takes no time ends only after all have been tried */
    struct node_power *power; /* by node */
    uint64_t metered;         /* the count of the pool's changes when `watts` was last summed */
    double began, now, watts, joules, waited;
    VEC(struct sample) samples;
    struct outcome outcome;
};

static void heap_push(struct arena *arena, heap *entries, struct heap_entry entry)
{
    size_t at = entries->count;

    (void)vec_add(arena, entries);
    for (; at > 0 && entry.key < entries->items[(at - 1) / 2].key; at = (at - 1) / 2)
        entries->items[at] = entries->items[(at - 1) / 2];
    entries->items[at] = entry;
}

static struct heap_entry heap_pop(heap *entries)
{
    struct heap_entry *items = entries->items, first = items[0], last = items[--entries->count];
    size_t at = 0;

    for (size_t child = 1; child < entries->count; at = child, child = 2 * at + 1) {
        child += child + 1 < entries->count && items[child + 1].key < items[child].key;
        if (items[child].key >= last.key)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}

static bool names_model(const char *name, const char *model)
{
    for (const char *at = name; *model && (at = strcasestr(at, model)); at++)
        if ((at == name || !isalnum((unsigned char)at[-1])) &&
            !isdigit((unsigned char)at[strlen(model)]))
            return true;
    return streq(model, "*");
}

static const struct watts *watts_of(const struct scenario *scenario, const char *name)
{
    vec_each(watts, &scenario->watts)
        if (names_model(name, watts->model))
            return watts;
    for (size_t i = 0; i < COUNT_OF(usual_watts); i++)
        if (names_model(name, usual_watts[i].model))
            return &usual_watts[i];
    return NULL;
}

static int compare_waits(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* A job that the idle cluster could not hold would wait for ever, and is dropped at once. */
static void admit_jobs(struct replay *run, const struct trace *trace)
{
    bool *possible = arena_alloc(run->arena, trace->shapes.count, sizeof(bool));

    vec_each(shape, &trace->shapes) {
        struct allocation allocation = { 0 };

        if ((possible[shape->first->shape] = pool_place(run->pool, shape->first, &allocation)))
            pool_release(run->pool, &allocation);
    }
    vec_reserve(run->arena, &run->stays, trace->jobs.count);
    vec_each(entry, &trace->arrivals) {
        const struct trace_job *job = *entry;

        if (job->duration < 0)
            run->outcome.skipped++;
        else if (!possible[job->shape])
            run->outcome.dropped++;
        else
            *vec_add(run->arena, &run->stays) =
                (struct stay){ job, (double)job->arrival / (double)run->scenario.compress };
    }
}

/* A GPU with any share allocated counts as drawing its peak. */
static void meter_power(struct replay *run)
{
    const struct pool_state *pool = run->pool;

    for (const struct pool_node *node = pool->last_changed; node && node->changed > run->metered;
         node = node->earlier) {
        struct node_power *power = &run->power[node - pool->nodes.items];

        if (!power->watts)
            continue;
        run->watts -= power->drawn;
        power->drawn = power->watts->idle * (double)node->whole +
                       power->watts->peak * (double)(node->gpus - node->whole);
        run->watts += power->drawn;
    }
    run->metered = pool->changes;
}

static void pass_time(struct replay *run, double until)
{
    const struct pool_state *pool = run->pool;
    double span = until - run->now, whole = (double)pool->whole;

    meter_power(run);
    run->joules += span * run->watts;
    run->outcome.allocated += span * (double)pool->allocated;
    if (run->waiting > 0) {
        run->waited += span;
        run->outcome.whole_gpus += span * whole;
        run->outcome.fractions +=
            span * (((double)pool->gpus.count - whole) * WHOLE_GPU - (double)pool->allocated);
    }
    if (!run->scenario.means_only)
        *vec_add(run->arena, &run->samples) =
            (struct sample){ until, (double)pool->allocated, (double)run->waiting };
    run->now = until;
}

static void line_up(struct replay *run, struct stay *stay)
{
    heap_push(run->arena, &run->untried,
              (struct heap_entry){ (double)(stay - run->stays.items), stay });
}

static void arrive(struct replay *run, struct stay *stay)
{
    struct stay **last = &run->last_waiting[stay->job->shape];

    if (*last)
        (*last)->next = stay;
    else
        line_up(run, stay);
    *last = stay;
    run->waiting++;
}

static void try_to_start(struct replay *run, struct heap_entry entry)
{
    struct stay *stay = entry.stay;

    if (!pool_place(run->pool, stay->job, &stay->allocation)) {
        vec_push(run->arena, &run->refused, entry);
        return;
    }
    stay->start = run->now;
    stay->end = run->now + (double)stay->job->duration *
                               (1 + (stay->allocation.remote ? run->scenario.slowdown / 100 : 0));
    run->outcome.placed++;
    run->outcome.remote += stay->allocation.remote;
    run->waiting--;
    heap_push(run->arena, &run->running, (struct heap_entry){ stay->end, stay });
    if (stay->next)
        line_up(run, stay->next);
    else
        run->last_waiting[stay->job->shape] = NULL;
}

static void end(struct replay *run, const struct stay *stay)
{
    pool_release(run->pool, &stay->allocation);
    vec_each(entry, &run->refused)
        heap_push(run->arena, &run->untried, *entry);
    run->refused.count = 0;
}

static void summarise(struct replay *run)
{
    static const size_t percentiles[] = { 50, 95, 99, 100 };
    struct outcome *outcome = &run->outcome;
    VEC(double) waits = { 0 };

    vec_each(stay, &run->stays) {
        if (!run->scenario.means_only)
            vec_push(run->arena, &waits, stay->start - stay->arrival);
        outcome->mean_wait += (stay->start - stay->arrival) / (double)run->stays.count;
        outcome->mean_lifetime += (stay->end - stay->arrival) / (double)run->stays.count;
    }
    vec_sort(&waits, compare_waits);
    for (size_t i = 0; waits.count > 0 && i < COUNT_OF(percentiles); i++)
        outcome->waits[i] = waits.items[(percentiles[i] * waits.count + 99) / 100 - 1];
    outcome->makespan = run->now - run->began;
    outcome->allocated /= fmax(outcome->makespan, 1e-9);
    outcome->whole_gpus /= fmax(run->waited, 1e-9);
    outcome->fractions /= fmax(run->waited, 1e-9);
    outcome->kilowatt_hours = outcome->kilowatt_hours < 0 ? -1 : run->joules / JOULES_PER_KWH;
    for (size_t point = 0, at = 0; point < CURVE_POINTS && run->samples.count > 0; point++) {
        while (at + 1 < run->samples.count &&
               run->samples.items[at].time <
                   run->began + outcome->makespan * ((double)point + 0.5) / CURVE_POINTS)
            at++;
        outcome->allocation_curve[point] = run->samples.items[at].allocated;
        outcome->queue_curve[point] = run->samples.items[at].waiting;
    }
}

struct replay *replay_new(struct arena *arena, const struct trace *trace,
                          const struct scenario *scenario)
{
    struct replay *run = arena_new(arena, struct replay);

    *run = (struct replay){ arena, *scenario,
                            pool_new(arena, trace, scenario->policy, scenario->gpus) };
    run->last_waiting = arena_alloc(arena, trace->shapes.count, sizeof(struct stay *));
    run->power = arena_alloc(arena, trace->nodes.count, sizeof(*run->power));
    for (size_t i = 0; i < trace->nodes.count; i++)
        if (trace->nodes.items[i].gpus > 0 &&
            !(run->power[i].watts = watts_of(scenario, trace->nodes.items[i].model)))
            run->outcome.kilowatt_hours = -1;
    admit_jobs(run, trace);
    run->now = run->began = run->stays.count ? run->stays.items->arrival : 0;
    return run;
}

/* At each moment jobs end, then arrive, and then start. */
const struct outcome *replay_advance(struct replay *run)
{
    double arrival =
        run->arrived < run->stays.count ? run->stays.items[run->arrived].arrival : INFINITY;
    double first_end = run->running.count > 0 ? run->running.items->key : INFINITY;

    if (!run->starting && first_end <= run->now) {
        end(run, heap_pop(&run->running).stay);
    } else if (arrival <= run->now) {
        arrive(run, &run->stays.items[run->arrived++]);
    } else if (run->untried.count > 0) {
        run->starting = true;
        try_to_start(run, heap_pop(&run->untried));
    } else if (run->arrived < run->stays.count || run->running.count > 0) {
        run->starting = false;
        pass_time(run, fmin(arrival, first_end));
    } else {
        summarise(run);
        return &run->outcome;
    }
    return NULL;
}

struct outcome replay_trace(const struct trace *trace, const struct scenario *scenario)
{
    struct arena arena = { 0 };
    struct replay *run = replay_new(&arena, trace, scenario);
    const struct outcome *ended;
    struct outcome outcome;

    while (!(ended = replay_advance(run)))
        continue;
    outcome = *ended;
    arena_release(&arena);
    return outcome;
}
