/* The queries for present values, the window before them, Xids and charts. */
#include "core/source/metrics/inquiry.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod.h"
#include "core/model/kubernetes/pod_claims.h"

#include <math.h>

enum {
    MINUTE_MS = 60 * 1000,
    HOUR_MS = 60 * MINUTE_MS,
    COVERAGE_STEPS = 60,
    HISTORY_HOURS = 30 * 24,
    XID_STEP_MS = 5 * MINUTE_MS,
    XID_STEPS = 24 * 12,
    /* The filter stands four times in a URL, which some proxies limit to 8 KB. */
    LONGEST_FILTER = 1200,
};

/* The context of each function that takes a series. */
struct taker {
    struct gpu_metrics *metrics;
    const struct exporter *exporter;
};

static struct gpu_device *device_of(const struct taker *taker, const struct series *series)
{
    struct arena scratch = { 0 };
    struct gpu_device *device = map_get(
        &taker->metrics->devices, exporter_device_key(&scratch, taker->exporter, &series->labels));

    arena_release(&scratch);
    return device;
}

static void take_present(void *metrics, const struct series *series)
{
    exporter_take_sample(metrics, labels_value(&series->labels, "__name__"), &series->labels,
                         series->points.items->value);
}

/* Of `count` steps that end at `end`, the one that a point is for; `count` if none. */
static size_t step_of(const struct point *point, timestamp_ms end, int64_t step_ms, size_t count)
{
    int64_t back = (end - point->time + step_ms / 2) / step_ms;

    return back >= 0 && back < (int64_t)count ? count - 1 - (size_t)back : count;
}

static struct promql steps_until(const char *text, timestamp_ms end, int64_t step_ms, size_t count)
{
    return (struct promql){ text, end, end - step_ms * (int64_t)(count - 1), step_ms };
}

static void take_peaks(void *context, const struct series *series)
{
    const struct gpu_metrics *metrics = ((const struct taker *)context)->metrics;
    struct gpu_device *device = device_of(context, series);

    vec_each(point, &series->points) {
        size_t part =
            step_of(point, metrics->time, metrics->window_ms / WINDOW_PARTS, WINDOW_PARTS);

        if (device && part < WINDOW_PARTS)
            device->peaks[part] = point->value;
    }
}

static void take_coverage(void *context, const struct series *series)
{
    struct gpu_device *device = device_of(context, series);

    if (device)
        device->observed = fmin(series->points.items->value / COVERAGE_STEPS, 1);
}

static void take_xids(void *context, const struct series *series)
{
    const struct taker *taker = context;
    struct gpu_metrics *metrics = taker->metrics;
    struct arena *arena = &metrics->arena;
    struct pod_name pod = exporter_pod(taker->exporter, &series->labels);

    pod = (struct pod_name){ arena_strdup(arena, pod.namespace), arena_strdup(arena, pod.name) };
    vec_each(point, &series->points) {
        bool goes_on = point > series->points.items && point[-1].value == point->value;

        if (!goes_on && point->value >= 1 && point->value < INT16_MAX)
            vec_push(arena, &metrics->xids,
                     ((struct xid_event){
                         exporter_card_key(arena, taker->exporter, &series->labels),
                         (int)point->value, point->time,
                         step_of(point, metrics->time, XID_STEP_MS, XID_STEPS) == 0, pod }));
    }
}

static int oldest_first(const void *left, const void *right)
{
    return compare_int64(((const struct xid_event *)left)->when,
                         ((const struct xid_event *)right)->when);
}

/* The gauge outlives its cause, so each later holder of the card seems to have the Xid anew. */
static void keep_first_xids(struct gpu_metrics *metrics)
{
    struct arena scratch = { 0 };
    MAP(int) latest = { 0 };
    size_t kept = 0;

    vec_sort(&metrics->xids, oldest_first);
    vec_each(event, &metrics->xids) {
        int *code = map_put(&scratch, &latest, event->card);

        if (*code != event->code)
            metrics->xids.items[kept++] = *event;
        *code = event->code;
    }
    metrics->xids.count = kept;
    arena_release(&scratch);
}

static bool ask_window(struct inquiry *inquiry, struct arena *arena, struct taker *taker,
                       bool with_xids)
{
    const struct exporter *exporter = taker->exporter;
    timestamp_ms now = taker->metrics->time;
    int64_t window = taker->metrics->window_ms, part = window / WINDOW_PARTS;
    const char *coverage = arena_printf(arena, "count_over_time((%s)[%lldms:%lldms])",
                                        promql_observed(arena, exporter, ""), (long long)window - 1,
                                        (long long)window / COVERAGE_STEPS);
    const char *xids = arena_printf(
        arena, "max by (%s,err_code,%s) (%s) > 0", exporter->key_labels[0],
        promql_pod_labels(arena, exporter),
        promql_over_time(arena, exporter, "max_over_time", READING_XID, "", XID_STEP_MS));
    bool complete = inquiry_ask(
        inquiry, steps_until(promql_peak(arena, exporter, "", part), now, part, WINDOW_PARTS),
        take_peaks, taker);

    complete &= inquiry_ask(inquiry, (struct promql){ coverage, now }, take_coverage, taker);
    if (with_xids && exporter->metrics[READING_XID].name)
        complete &=
            inquiry_ask(inquiry, steps_until(xids, now, XID_STEP_MS, XID_STEPS), take_xids, taker);
    return complete;
}

/* Each point is the peak of an hour in which the device was observed. */
static void take_history(void *context, const struct series *series)
{
    struct gpu_device *device = device_of(context, series);
    timestamp_ms since = ((const struct taker *)context)->metrics->time;

    if (!device || !device_is_quiet(device))
        return;
    device->history = HISTORY_ENDS;
    for (size_t i = series->points.count; i-- > 0 && since - series->points.items[i].time < 1000;
         since -= HOUR_MS) {
        if (series->points.items[i].value >= ACTIVE_SHARE) {
            device->history = HISTORY_SHOWS_ACTIVITY;
            break;
        }
    }
    device->quiet_since = since;
}

struct quiet_device {
    const struct gpu_device *device;
    int64_t held; /* by its pod, in all */
};

static int64_t held_by(struct arena *arena, const struct cluster *cluster,
                       const struct gpu_device *device)
{
    vec_each(name, &device->pods) {
        const struct pod *pod =
            as_pod(cluster_find(cluster, KIND_POD, name->namespace, name->name));
        resource_list held = pod ? pod_accelerators(arena, cluster, pod) : (resource_list){ 0 };

        if (held.count > 0 || (pod && pod_has_claims(pod)))
            return held.count > 0 ? held.items->amount : 1;
    }
    return 0;
}

static int largest_holder_first(const void *left, const void *right)
{
    const struct quiet_device *a = left, *b = right;
    int order = compare_int64(b->held, a->held);

    return order ? order : strcmp(a->device->pods.items->name, b->device->pods.items->name);
}

/* A month of samples costs too much for every device. "" if none needs looking up. */
static const char *history_filter(struct inquiry *inquiry, const struct use_inquiry *use,
                                  const struct exporter *exporter)
{
    struct arena *arena = &inquiry->exchange.arena;
    const struct gpu_metrics *earlier = use->earlier;
    VEC(struct quiet_device) quiet = { 0 };
    struct string_set selectors = { 0 };
    const char *filter = "";

    if (earlier && use->metrics->time - earlier->time > use->metrics->window_ms / 2)
        earlier = NULL;
    vec_each(device, &use->metrics->devices) {
        const struct gpu_device *before = earlier ? map_get(&earlier->devices, device->key) : NULL;
        int64_t held;

        if (device->exporter != exporter || !device_is_quiet(device))
            continue;
        if (before && before->history != HISTORY_UNREAD) {
            device->quiet_since = before->quiet_since;
            device->history = before->history;
        } else if ((held = held_by(arena, &inquiry->source->cluster, device))) {
            vec_push(arena, &quiet, ((struct quiet_device){ device, held }));
        }
    }
    vec_sort(&quiet, largest_holder_first);
    for (size_t i = 0; i < quiet.count && strlen(filter) < LONGEST_FILTER; i++)
        if (set_add(arena, &selectors, quiet.items[i].device->selector))
            filter = promql_among(arena, exporter, &selectors.keys);
    return filter;
}

static bool ask_history(struct inquiry *inquiry, struct arena *arena, struct use_inquiry *use,
                        struct taker *taker)
{
    const struct exporter *exporter = taker->exporter;
    const char **filter = &use->history_filters[exporter - exporters];

    if (!*filter)
        *filter = history_filter(inquiry, use, exporter);
    return !**filter ||
           inquiry_ask_optional(
               inquiry,
               steps_until(arena_printf(arena, "%s and count_over_time((%s)[3599s:5m]) >= 11",
                                        promql_peak(arena, exporter, *filter, HOUR_MS),
                                        promql_observed(arena, exporter, *filter)),
                           use->metrics->time, HOUR_MS, HISTORY_HOURS),
               take_history, taker);
}

static bool has_devices_of(const struct gpu_metrics *metrics, const struct exporter *exporter)
{
    vec_each(device, &metrics->devices)
        if (device->exporter == exporter)
            return true;
    return false;
}

static bool ask_about_use(struct inquiry *inquiry, struct arena *arena, struct use_inquiry *use)
{
    struct gpu_metrics *metrics = use->metrics;
    bool complete =
             inquiry_ask(inquiry, (struct promql){ promql_present(arena, false), metrics->time },
                         take_present, metrics),
         has_devices =
             inquiry_ask(inquiry, (struct promql){ promql_present(arena, true), metrics->time },
                         take_present, metrics);

    if (!has_devices)
        return false;
    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++) {
        struct taker taker = { metrics, exporter };

        if (has_devices_of(metrics, exporter))
            complete &= ask_window(inquiry, arena, &taker, use->with_xids) &&
                        ask_history(inquiry, arena, use, &taker);
    }
    return complete;
}

bool read_use(struct inquiry *inquiry, struct use_inquiry *use)
{
    struct arena scratch = { 0 };
    bool complete = ask_about_use(inquiry, &scratch, use);

    if (complete)
        keep_first_xids(use->metrics);
    arena_release(&scratch);
    return complete;
}

struct chart_taker {
    const struct exporter *exporter;
    struct gpu_chart *chart;
    bool of_memory;
};

static void take_chart(void *context, const struct series *series)
{
    const struct chart_taker *taker = context;
    struct arena scratch = { 0 };
    struct device_chart *chart = map_get(
        &taker->chart->devices, exporter_device_key(&scratch, taker->exporter, &series->labels));

    vec_each(point, &series->points) {
        size_t step = step_of(point, taker->chart->end, taker->chart->step_ms, CHART_POINTS);

        if (chart && step < CHART_POINTS)
            (taker->of_memory ? chart->memory : chart->activity)[step] = point->value;
    }
    arena_release(&scratch);
}

bool read_chart(struct inquiry *inquiry, const struct gpu_metrics *metrics, struct gpu_chart *chart)
{
    struct arena scratch = { 0 };
    bool complete = true;

    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++) {
        string_list selectors = { 0 };
        const char *filter, *queries[2];

        vec_each(key, &chart->devices.set.keys) {
            const struct gpu_device *device = map_get(&metrics->devices, *key);

            if (device && device->exporter == exporter)
                strings_add_once(&scratch, &selectors, device->selector);
        }
        filter = promql_among(&scratch, exporter, &selectors);
        queries[0] = promql_average(&scratch, exporter, filter, chart->step_ms);
        queries[1] = arena_printf(&scratch, "max by (%s) (%s)", promql_keys(&scratch, exporter),
                                  promql_over_time(&scratch, exporter, "max_over_time",
                                                   READING_MEMORY_USED, filter, chart->step_ms));
        for (size_t i = 0; selectors.count > 0 && i < COUNT_OF(queries); i++)
            complete &= inquiry_ask(
                inquiry, steps_until(queries[i], chart->end, chart->step_ms, CHART_POINTS),
                take_chart, &(struct chart_taker){ exporter, chart, i == 1 });
    }
    arena_release(&scratch);
    return complete;
}
