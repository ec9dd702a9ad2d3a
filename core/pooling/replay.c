#include "core/pooling/replay.h"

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
    struct lease lease;
};

typedef VEC(struct stay *) stay_list;

struct sample {
    double time, allocated, waiting;
};

struct run {
    struct arena arena;
    const struct scenario *scenario;
    struct farm *farm;
    VEC(struct stay) stays;
    stay_list waiting, running;
    bool *refused;              /* by shape, since a job last left */
    const struct watts **watts; /* by node */
    double now, joules, waited;
    VEC(struct sample) samples;
    struct outcome outcome;
};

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

static int compare_arrivals(const void *left, const void *right)
{
    const struct stay *a = left, *b = right;
    int order = compare_int64(a->job->arrival, b->job->arrival);

    return order ? order : compare_int64(a->job - b->job, 0);
}

static int compare_waits(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* A job that the idle cluster could not hold would wait for ever, and is dropped at once. */
static void admit_jobs(struct run *run, const struct trace *trace)
{
    bool *possible = arena_alloc(&run->arena, trace->shapes.count, sizeof(bool));

    vec_each(shape, &trace->shapes) {
        struct lease lease = { 0 };

        if ((possible[shape->shape] = farm_place(run->farm, shape, &lease)))
            farm_release(run->farm, &lease);
    }
    vec_each(job, &trace->jobs) {
        if (job->duration < 0)
            run->outcome.skipped++;
        else if (!possible[job->shape])
            run->outcome.dropped++;
        else
            *vec_add(&run->arena, &run->stays) =
                (struct stay){ job, (double)job->arrival / (double)run->scenario->compress };
    }
    vec_sort(&run->stays, compare_arrivals);
}

/* A GPU with any share allocated counts as drawing its peak. */
static void pass_time(struct run *run, double until)
{
    const struct farm *farm = run->farm;
    double span = until - run->now, whole = 0;

    for (size_t i = 0; i < farm->nodes.count && span > 0; i++) {
        const struct farm_node *node = &farm->nodes.items[i];

        whole += (double)node->whole;
        if (run->watts[i])
            run->joules += span * (run->watts[i]->idle * (double)node->whole +
                                   run->watts[i]->peak * (double)(node->gpus - node->whole));
    }
    run->outcome.allocated += span * (double)farm->allocated;
    if (run->waiting.count > 0) {
        run->waited += span;
        run->outcome.whole_gpus += span * whole;
        run->outcome.fractions +=
            span * (((double)farm->gpus.count - whole) * WHOLE_GPU - (double)farm->allocated);
    }
    *vec_add(&run->arena, &run->samples) =
        (struct sample){ until, (double)farm->allocated, (double)run->waiting.count };
    run->now = until;
}

static void end_jobs(struct run *run)
{
    for (size_t i = run->running.count; i-- > 0;) {
        if (run->running.items[i]->end > run->now)
            continue;
        farm_release(run->farm, &run->running.items[i]->lease);
        run->running.items[i] = run->running.items[--run->running.count];
        memset(run->refused, 0, run->farm->trace->shapes.count * sizeof(bool));
    }
}

static void start_jobs(struct run *run)
{
    size_t kept = 0;

    vec_each(place, &run->waiting) {
        struct stay *stay = *place;
        bool *refused = &run->refused[stay->job->shape];

        if ((*refused = *refused || !farm_place(run->farm, stay->job, &stay->lease))) {
            run->waiting.items[kept++] = stay;
            continue;
        }
        stay->start = run->now;
        stay->end = run->now + (double)stay->job->duration *
                                   (1 + (stay->lease.remote ? run->scenario->slowdown / 100 : 0));
        run->outcome.placed++;
        run->outcome.remote += stay->lease.remote;
        vec_push(&run->arena, &run->running, stay);
    }
    run->waiting.count = kept;
}

static void summarise(struct run *run, double began)
{
    static const size_t percentiles[] = { 50, 95, 99, 100 };
    struct outcome *outcome = &run->outcome;
    VEC(double) waits = { 0 };

    vec_each(stay, &run->stays) {
        vec_push(&run->arena, &waits, stay->start - stay->arrival);
        outcome->mean_wait += (stay->start - stay->arrival) / (double)run->stays.count;
        outcome->mean_lifetime += (stay->end - stay->arrival) / (double)run->stays.count;
    }
    vec_sort(&waits, compare_waits);
    for (size_t i = 0; waits.count > 0 && i < COUNT_OF(percentiles); i++)
        outcome->waits[i] = waits.items[(percentiles[i] * waits.count + 99) / 100 - 1];
    outcome->makespan = run->now - began;
    outcome->allocated /= fmax(outcome->makespan, 1e-9);
    outcome->whole_gpus /= fmax(run->waited, 1e-9);
    outcome->fractions /= fmax(run->waited, 1e-9);
    outcome->kilowatt_hours = outcome->kilowatt_hours < 0 ? -1 : run->joules / JOULES_PER_KWH;
    for (size_t point = 0, at = 0; point < CURVE_POINTS && run->samples.count > 0; point++) {
        while (at + 1 < run->samples.count &&
               run->samples.items[at].time <
                   began + outcome->makespan * ((double)point + 0.5) / CURVE_POINTS)
            at++;
        outcome->allocation_curve[point] = run->samples.items[at].allocated;
        outcome->queue_curve[point] = run->samples.items[at].waiting;
    }
}

struct outcome replay_trace(const struct trace *trace, const struct scenario *scenario)
{
    struct run run = { .scenario = scenario };
    double began;

    run.farm = farm_new(&run.arena, trace, scenario->policy, scenario->gpus);
    run.refused = arena_alloc(&run.arena, trace->shapes.count, sizeof(bool));
    run.watts = arena_alloc(&run.arena, trace->nodes.count, sizeof(*run.watts));
    for (size_t i = 0; i < trace->nodes.count; i++)
        if (trace->nodes.items[i].gpus > 0 &&
            !(run.watts[i] = watts_of(scenario, trace->nodes.items[i].model)))
            run.outcome.kilowatt_hours = -1;
    admit_jobs(&run, trace);
    run.now = began = run.stays.count ? run.stays.items->arrival : 0;
    for (size_t next = 0; next < run.stays.count || run.running.count > 0;) {
        double event = next < run.stays.count ? run.stays.items[next].arrival : INFINITY;

        vec_each(stay, &run.running)
            event = (*stay)->end < event ? (*stay)->end : event;
        pass_time(&run, event);
        end_jobs(&run);
        for (; next < run.stays.count && run.stays.items[next].arrival <= run.now; next++)
            vec_push(&run.arena, &run.waiting, &run.stays.items[next]);
        start_jobs(&run);
    }
    summarise(&run, began);
    arena_release(&run.arena);
    return run.outcome;
}
