#include "core/source/metrics/metrics.h"

#include "core/sim/scheduler/sim.h"
#include "core/source/demo/demo.h"
#include "core/source/metrics/inquiry.h"
#include "core/source/metrics/locator.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    REFRESH_MS = 60 * 1000,
    SEARCH_AGAIN_MS = 10 * 60 * 1000,
    REST_PER_WORK = 20, /* so that a large cluster's Prometheus is seldom kept busy */
    KEPT_MS = 5 * 60 * 1000,
    MOST_KEPT = 16,
};

#define HOW_TO_GET_METRICS                                                                         \
    "run your vendor's GPU exporter with Prometheus, or name one with --prometheus URL"

/* A question, and in the end its answer. Only one of the last three is used. */
struct task {
    struct inquiry inquiry;
    const char *key;
    bool (*step)(struct task *task);
    int64_t started; /* by clock_ticks */
    bool done;
    struct task *next;

    struct use_inquiry use;
    struct gpu_chart chart;
    struct hours_inquiry hours;
};

struct metrics_reader {
    struct locator locator;
    struct task *tasks;    /* the newest first */
    struct task *followed; /* under way for metrics_follow, and not among those */
    int64_t due;           /* of the next of those, by clock_ticks; 0 before the first */
    uint64_t generation;   /* of the cluster, when it got the last */
    bool has_woken;        /* the generation has been moved for what is there now */
};

bool inquiry_ask(struct inquiry *inquiry, struct promql query,
                 void (*take)(void *context, const struct series *series), void *context)
{
    struct reply *reply = prometheus_ask(&inquiry->exchange, inquiry->prometheus, query);
    struct series_reader reader = { take, context, &inquiry->exchange.arena, &inquiry->warnings };
    struct error err;

    if (reply && !reply->was_read && !prometheus_read(inquiry->prometheus, reply, &reader, &err) &&
        !inquiry->error.code)
        inquiry->error = err;
    return reply != NULL;
}

bool inquiry_ask_optional(struct inquiry *inquiry, struct promql query,
                          void (*take)(void *context, const struct series *series), void *context)
{
    enum error_code before = inquiry->error.code;
    bool has_ended = inquiry_ask(inquiry, query, take, context);

    inquiry->error.code = before;
    return has_ended;
}

static struct metrics_reader *reader_of(struct source *source)
{
    if (!source->metrics) {
        source->metrics = xcalloc(1, sizeof(*source->metrics));
        source->metrics->locator.source = source;
    }
    return source->metrics;
}

static bool is_made_up(const struct source *source)
{
    return source->type == SOURCE_DEMO && !source->options.metrics.url;
}

static struct task *task_new(struct source *source, const char *key, bool (*step)(struct task *))
{
    struct task *task = xcalloc(1, sizeof(*task));

    *task = (struct task){ .inquiry.source = source, .step = step, .started = clock_ticks() };
    task->key = arena_strdup(&task->inquiry.exchange.arena, key);
    return task;
}

static void task_free(struct task *task)
{
    if (!task)
        return;
    exchange_release(&task->inquiry.exchange);
    metrics_release(task->use.metrics);
    free(task);
}

/* The console asks the same again whenever the cluster changes. NULL if it has not been asked. */
static struct task *find_task(struct metrics_reader *reader, const char *key)
{
    struct task *found = NULL;
    size_t count = 0;

    for (struct task **link = &reader->tasks, *task; (task = *link);) {
        if (++count > MOST_KEPT || (task->done && clock_ticks() - task->started > KEPT_MS) ||
            task->inquiry.error.code == ERROR_INTERRUPTED) {
            *link = task->next;
            task_free(task);
            continue;
        }
        found = streq(task->key, key) ? task : found;
        link = &task->next;
    }
    return found;
}

static struct task *add_task(struct source *source, const char *key, bool (*step)(struct task *))
{
    struct task *task = task_new(source, key, step);

    task->next = reader_of(source)->tasks;
    return reader_of(source)->tasks = task;
}

static bool advance_task(struct task *task)
{
    struct inquiry *inquiry = &task->inquiry;
    struct metrics_reader *reader = reader_of(inquiry->source);

    reader->has_woken = false;
    if (task->done || !locator_step(&reader->locator, inquiry->exchange.out_of_time))
        return task->done;
    exchange_collect(&inquiry->exchange);
    inquiry->prometheus = inquiry->prometheus ? inquiry->prometheus : reader->locator.found;
    if ((task->done = task->step(task)))
        exchange_cancel(&inquiry->exchange);
    return task->done;
}

static void await_task(struct task *task, int64_t patience_ms)
{
    struct source *source = task->inquiry.source;
    int64_t report_at = 0, deadline = patience_ms ? clock_ticks() + patience_ms : INT64_MAX;

    while (!advance_task(task)) {
        struct exchange *exchange = &task->inquiry.exchange;

        if (!exchange_has_news(exchange) && !exchange_has_news(&source->metrics->locator.search))
            poller_wait(locator_poller(&source->metrics->locator), NULL, 0,
                        (int)clamp_int64(deadline - clock_ticks(), 0, PROGRESS_MS));
        exchange->out_of_time = clock_ticks() >= deadline ||
                                !source_may_go_on(source, &report_at, &(struct error){ 0 });
    }
}

static void explain(const struct task *task)
{
    const struct inquiry *inquiry = &task->inquiry;
    const struct locator *locator = &inquiry->source->metrics->locator;
    const struct error *trouble = locator->trouble.code ? &locator->trouble : &inquiry->error;
    struct gpu_metrics *metrics = task->use.metrics;
    struct arena *arena = &metrics->arena;
    const char *origin = inquiry->prometheus ? inquiry->prometheus->title : "the exporters";

    metrics->is_expected |= inquiry->prometheus || trouble->code;
    metrics->is_partial = inquiry->error.code != ERROR_NONE;
    if (metrics->devices.count > 0)
        metrics->origin = arena_strdup(arena, origin);
    if (trouble->code)
        metrics->problem = *trouble;
    else if (inquiry->warnings.count > 0)
        error_set(&metrics->problem, ERROR_SERVER, "", "%s warns that data may be missing: %s",
                  origin, strings_phrase(arena, &inquiry->warnings, 2));
    else if (!metrics->origin && metrics->is_expected)
        error_set(&metrics->problem, ERROR_NOT_FOUND, "", "%s gave no GPU metrics for %.16s UTC",
                  origin, timestamp_format(arena, metrics->time));
    else if (!metrics->origin)
        error_set(&metrics->problem, ERROR_NOT_FOUND, "", HOW_TO_GET_METRICS);
}

static bool step_use(struct task *task)
{
    struct inquiry *inquiry = &task->inquiry;
    struct source *source = inquiry->source;
    struct gpu_metrics *metrics = task->use.metrics;

    if (is_made_up(source)) {
        demo_metrics(&source->cluster, metrics);
        return true;
    }
    task->use.earlier = source->cluster.metrics;
    if (inquiry->prometheus && !read_use(inquiry, &task->use))
        return false;
    if (!inquiry->prometheus) {
        metrics->window_ms = 0;
        if (source->type == SOURCE_LIVE && !source->metrics->locator.options.url &&
            !scrape_exporters(inquiry, metrics))
            return false;
    }
    explain(task);
    return true;
}

static void start_use(struct task *task, struct metrics_request request)
{
    task->use = (struct use_inquiry){ metrics_new(request.now), .with_xids = request.with_xids };
    task->use.metrics->window_ms = request.window_ms;
}

struct gpu_metrics *metrics_load(struct source *source, struct metrics_request request)
{
    char key[64];
    struct task *task;

    snprintf(key, sizeof(key), "use %lld %d", (long long)request.window_ms, request.with_xids);
    if (!(task = find_task(reader_of(source), key)))
        start_use(task = add_task(source, key, step_use), request);
    await_task(task, request.patience_ms);
    return task->use.metrics;
}

static bool says_nothing_new(const struct gpu_metrics *before, const struct gpu_metrics *after)
{
    return before && !before->origin && !after->origin &&
           streq(before->problem.message, after->problem.message);
}

void metrics_follow(struct source *source, timestamp_ms now)
{
    struct metrics_reader *reader = reader_of(source);
    /* The demo's figures follow from its pods, and cost nothing. */
    bool is_due = clock_ticks() >= reader->due ||
                  (is_made_up(source) && source->cluster.generation != reader->generation);
    struct gpu_metrics *metrics;

    if (!cluster_has_loaded(&source->cluster, KINDS_CAPACITY))
        return;
    if (!reader->followed && is_due)
        start_use(reader->followed = task_new(source, "", step_use),
                  (struct metrics_request){ now, IDLE_WINDOW_MS, .with_xids = true });
    for (struct task *task = reader->tasks; task; task = task->next)
        advance_task(task);
    if (!reader->followed || !advance_task(reader->followed))
        return;
    metrics = reader->followed->use.metrics;
    reader->due =
        clock_ticks() +
        max_int64(metrics->is_expected || metrics->origin ? REFRESH_MS : SEARCH_AGAIN_MS,
                  metrics->origin ? REST_PER_WORK * (clock_ticks() - reader->followed->started)
                                  : 0);
    if (!metrics->origin)
        locator_forget(&reader->locator);
    if (!says_nothing_new(source->cluster.metrics, metrics))
        cluster_set_metrics(&source->cluster, metrics);
    reader->generation = source->cluster.generation;
    task_free(reader->followed);
    reader->followed = NULL;
}

void metrics_advance(struct source *source, int *wait_ms)
{
    struct metrics_reader *reader = source->metrics;
    bool has_work;

    if (!reader || reader->has_woken)
        return;
    if (reader->followed)
        has_work = exchange_has_news(&reader->followed->inquiry.exchange);
    else
        has_work = reader->due && clock_ticks() >= reader->due;
    has_work |= exchange_has_news(&reader->locator.search);
    for (const struct task *task = reader->tasks; task; task = task->next)
        has_work |= exchange_has_news(&task->inquiry.exchange);
    if (has_work) {
        reader->has_woken = true;
        source->cluster.generation++;
        *wait_ms = 0;
    }
}

static bool step_chart(struct task *task)
{
    if (is_made_up(task->inquiry.source))
        demo_chart(&task->inquiry.source->cluster, &task->chart);
    return !task->inquiry.prometheus || read_chart(&task->inquiry, task->use.metrics, &task->chart);
}

static void start_chart(struct task *task, const string_list *keys, int64_t span_ms)
{
    struct arena *arena = &task->inquiry.exchange.arena;

    task->chart = (struct gpu_chart){ task->use.metrics->time, span_ms / CHART_POINTS };
    vec_each(key, keys) {
        struct device_chart *chart =
            map_put(arena, &task->chart.devices, arena_strdup(arena, *key));

        for (size_t i = 0; i < CHART_POINTS; i++)
            chart->activity[i] = chart->memory[i] = NAN;
    }
}

const struct gpu_chart *metrics_chart(struct source *source, struct gpu_metrics *metrics,
                                      const string_list *keys, int64_t span_ms, int64_t patience_ms)
{
    struct arena scratch = { 0 };
    const char *key = arena_printf(&scratch, "chart %lld %s", (long long)span_ms,
                                   strings_join(&scratch, keys, " "));
    struct task *task = find_task(reader_of(source), key);

    if (!task && metrics->window_ms) {
        task = add_task(source, key, step_chart);
        task->use.metrics = metrics_retain(metrics);
        start_chart(task, keys, span_ms);
    }
    arena_release(&scratch);
    if (task && patience_ms)
        await_task(task, patience_ms);
    return task && advance_task(task) && !task->inquiry.error.code ? &task->chart : NULL;
}

static bool step_hours(struct task *task)
{
    struct inquiry *inquiry = &task->inquiry;
    const struct locator *locator = &inquiry->source->metrics->locator;
    struct gpu_hours *hours = &task->hours.hours;

    if (is_made_up(inquiry->source)) {
        demo_hours(&inquiry->exchange.arena, &inquiry->source->cluster, hours);
        return true;
    }
    if (!inquiry->prometheus) {
        inquiry->error = locator->trouble;
        if (!inquiry->error.code)
            error_set(&inquiry->error, ERROR_NOT_FOUND, "",
                      "a report needs Prometheus, and none with GPU metrics was "
                      "found; " HOW_TO_GET_METRICS);
        return true;
    }
    hours->origin = inquiry->prometheus->title;
    if (!read_hours(inquiry, &task->hours))
        return false;
    hours->warnings = inquiry->warnings;
    return true;
}

const struct gpu_hours *metrics_hours(struct source *source, timestamp_ms since, timestamp_ms until,
                                      struct error *err)
{
    char key[64];
    struct task *task;

    /* In the console, "the last week" moves on with every second. */
    snprintf(key, sizeof(key), "hours %lld %lld", (long long)(until - since),
             (long long)(until / KEPT_MS));
    if (!(task = find_task(reader_of(source), key)))
        (task = add_task(source, key, step_hours))->hours.hours =
            (struct gpu_hours){ since, until };
    await_task(task, 0);
    *err = task->inquiry.error;
    return err->code ? NULL : &task->hours.hours;
}

void metrics_close(struct source *source)
{
    struct metrics_reader *reader = source->metrics;

    if (!reader)
        return;
    for (struct task *task; (task = reader->tasks); task_free(task))
        reader->tasks = task->next;
    task_free(reader->followed);
    locator_release(&reader->locator);
    free(reader);
}
