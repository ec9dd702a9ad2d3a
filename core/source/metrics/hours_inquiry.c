/*
 * The queries for the hours that each pod held. They count samples, each worth one scrape interval:
 * a series that has ended can linger for five minutes, which would make short pods too long.
 */
#include "core/source/metrics/inquiry.h"

#include <math.h>

enum {
    STEP_MS = 5 * 60 * 1000,
    SURVEY_STEP_MS = 30 * 60 * 1000,
    HOUR_MS = 60 * 60 * 1000,
    LONGEST_PART_MS = 24 * HOUR_MS,
    SHORTEST_SPLIT_MS = HOUR_MS,
    /* The exporters come first. */
    ALLOCATIONS = EXPORTER_COUNT,
    SURVEYS,
};

#define REQUESTS                                                                                   \
    "kube_pod_container_resource_requests{node!=\"\",resource=~\"nvidia_com_(gpu|gpu_shared|mig_." \
    "*)|amd_com_(gpu|.px_nps.)|habana_ai_gaudi\"}"
#define PHASES "kube_pod_status_phase{phase=~\"Pending|Running\"}"

/* A stretch that one query covers, in steps of equal length. */
struct period_part {
    timestamp_ms end;
    int64_t step_ms, steps;
    double intervals_ms[SURVEYS]; /* between two samples; 0 where there are none */
    bool is_surveyed, is_done;
};

/* The context of each function that takes a series. */
struct taker {
    struct inquiry *inquiry;
    struct hours_inquiry *hours;
    struct period_part *part;
    size_t source; /* an exporter's position, or ALLOCATIONS */
    bool is_busy;
    double *most; /* for the survey: in each of its steps, the milliseconds that have samples */
};

static int64_t length_of(const struct period_part *part)
{
    return part->step_ms * part->steps;
}

static size_t survey_steps(const struct period_part *part)
{
    return (size_t)(length_of(part) / SURVEY_STEP_MS) + 3;
}

static void add_part(struct inquiry *inquiry, struct hours_inquiry *hours, timestamp_ms end,
                     int64_t step_ms, int64_t steps)
{
    struct period_part *part = arena_new(&inquiry->exchange.arena, struct period_part);

    *part = (struct period_part){ end, step_ms, steps };
    if (step_ms >= 1000 && steps > 0)
        vec_push(&inquiry->exchange.arena, &hours->parts, part);
}

static void plan_parts(struct inquiry *inquiry, struct hours_inquiry *hours)
{
    timestamp_ms end = hours->hours.until, since = hours->hours.since;

    for (int64_t length; end - since >= STEP_MS; end -= length) {
        length = min_int64(LONGEST_PART_MS, (end - since) / STEP_MS * STEP_MS);
        add_part(inquiry, hours, end, STEP_MS, length / STEP_MS);
    }
    add_part(inquiry, hours, end, end - since, 1);
}

static int by_value(const void *left, const void *right)
{
    double a = ((const struct point *)left)->value, b = ((const struct point *)right)->value;

    return (a > b) - (a < b);
}

/* A series has a point for each half hour: the most samples that any one device had in it. */
static void take_survey(void *context, const struct series *series)
{
    const struct taker *taker = context;
    struct period_part *part = taker->part;
    struct gpu_hours *hours = &taker->hours->hours;
    size_t source = (size_t)(*labels_value(&series->labels, "source") - '0');
    timestamp_ms start = part->end - length_of(part);
    struct series sorted = *series;
    double full, interval;

    vec_sort(&sorted.points, by_value);
    full = sorted.points.items[sorted.points.count * 3 / 4].value;
    if (source >= SURVEYS || full < 1)
        return;
    /* Jitter can put one sample more into a step, and intervals are round numbers. */
    interval = SURVEY_STEP_MS / full;
    part->intervals_ms[source] = interval > 7500 ? round(interval / 5000) * 5000 : interval;
    vec_each(point, &series->points) {
        size_t step = (size_t)((part->end - point->time) / SURVEY_STEP_MS);
        double share = fmin(point->value / full, 1);
        timestamp_ms first = max_int64(point->time - llround(share * SURVEY_STEP_MS), start);

        if (point->time <= start || step >= survey_steps(part))
            continue;
        taker->most[step] = fmax(taker->most[step], (double)(point->time - first));
        hours->first = hours->first ? min_int64(hours->first, first) : first;
    }
}

static const char *survey_of(struct arena *arena, size_t source, const char *series)
{
    return arena_printf(
        arena, "label_replace(max(count_over_time(%s[%dms])), \"source\", \"%zu\", \"\", \"\")",
        series, SURVEY_STEP_MS - 1, source);
}

static struct promql survey_query(struct arena *arena, const struct period_part *part)
{
    string_list counts = { 0 };

    for (size_t i = 0; exporters[i].vendor; i++)
        for (enum gpu_reading reading = 0; reading <= READING_UTILIZATION; reading++)
            if (exporters[i].metrics[reading].name)
                vec_push(arena, &counts,
                         survey_of(arena, i, promql_series(arena, &exporters[i], reading, "")));
    vec_push(arena, &counts, survey_of(arena, ALLOCATIONS, REQUESTS));
    return (struct promql){ strings_join(arena, &counts, " or "), part->end,
                            part->end - SURVEY_STEP_MS * (int64_t)(survey_steps(part) - 1),
                            SURVEY_STEP_MS };
}

static struct pod_hours *hours_of(const struct taker *taker, struct pod_hours wanted)
{
    struct arena *arena = &taker->inquiry->exchange.arena;
    struct hours_inquiry *hours = taker->hours;
    const char **texts[] = { &wanted.pod.namespace, &wanted.pod.name, &wanted.profile,
                             &wanted.model,         &wanted.host,     &wanted.resource,
                             &wanted.node };
    struct buf key = { 0 };
    size_t *position;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        key_add_text(&key, *texts[i] = text_or(*texts[i], ""));
    if (!(position = map_get(&hours->positions, buf_text(&key)))) {
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = arena_strdup(arena, *texts[i]);
        position = map_put(arena, &hours->positions, arena_strdup(arena, buf_text(&key)));
        *position = hours->hours.pods.count;
        vec_push(arena, &hours->hours.pods, wanted);
    }
    buf_release(&key);
    return &hours->hours.pods.items[*position];
}

static double in_hours(const struct taker *taker, const struct series *series)
{
    return series->points.items->value * taker->part->intervals_ms[taker->source] / HOUR_MS;
}

static void take_device_hours(void *context, const struct series *series)
{
    const struct taker *taker = context;
    const struct exporter *exporter = &exporters[taker->source];
    const label_map *labels = &series->labels;
    struct arena scratch = { 0 };
    string_list holder = strings_split(&scratch, labels_value(labels, "holder"), '/');

    /* A GPU that nobody holds is given to the exporter's own pod. */
    if (holder.count == 2 && *holder.items[1] && !is_exporter_pod(holder.items[1])) {
        struct pod_hours *pod = hours_of(
            taker, (struct pod_hours){
                       { holder.items[0], holder.items[1] },
                       exporter->profile_label ? labels_get(labels, exporter->profile_label) : "",
                       exporter->model_label ? labels_get(labels, exporter->model_label) : "",
                       exporter_host(labels),
                       exporter->resource });

        *(taker->is_busy ? &pod->busy : &pod->observed) += in_hours(taker, series);
    }
    arena_release(&scratch);
}

static void take_allocation(void *context, const struct series *series)
{
    const label_map *labels = &series->labels;

    hours_of(context,
             (struct pod_hours){ { labels_get(labels, "namespace"), labels_get(labels, "pod") },
                                 .resource = labels_get(labels, "resource"),
                                 .node = labels_get(labels, "node") })
        ->allocated += in_hours(context, series);
}

static void take_owner(void *context, const struct series *series)
{
    const struct taker *taker = context;
    struct arena *arena = &taker->inquiry->exchange.arena;
    const label_map *labels = &series->labels;

    *map_put(arena, &taker->hours->hours.owners,
             arena_printf(arena, "%s/%s", labels_value(labels, "namespace"),
                          labels_value(labels, "pod"))) =
        (struct pod_owner){ arena_strdup(arena, labels_value(labels, "owner_kind")),
                            arena_strdup(arena, labels_value(labels, "owner_name")) };
}

/* A subquery's steps are multiples of their length, so an offset moves them to the part's end. */
static timestamp_ms aligned_end(const struct period_part *part)
{
    return (part->end + part->step_ms - 1) / part->step_ms * part->step_ms;
}

static const char *over_step(struct arena *arena, const struct period_part *part,
                             const char *function, const char *series)
{
    int64_t offset = aligned_end(part) - part->end;

    return arena_printf(arena, "%s(%s[%lldms]%s)", function, series, (long long)part->step_ms - 1,
                        offset ? arena_printf(arena, " offset %lldms", (long long)offset) : "");
}

static struct promql sum_of_steps(struct arena *arena, const struct period_part *part,
                                  const char *labels, const char *each)
{
    return (struct promql){ arena_printf(arena, "sum by (%s) (sum_over_time((%s)[%lldms:%lldms]))",
                                         labels, each, (long long)length_of(part) - 1,
                                         (long long)part->step_ms),
                            aligned_end(part) };
}

/* The labels that describe a device, after "holder". */
static const char *group_labels(struct arena *arena, const struct exporter *exporter)
{
    return arena_printf(arena, "holder,hostname,Hostname,%s,%s",
                        text_or(exporter->model_label, "holder"),
                        text_or(exporter->profile_label, "holder"));
}

/* One series for each device and pod, with the pod as "holder" whichever form its labels have. */
static const char *by_holder(struct arena *arena, const struct taker *taker, const char *aggregate,
                             const char *function, enum gpu_reading reading)
{
    const struct exporter *exporter = &exporters[taker->source];

    return arena_printf(
        arena,
        "%s by (%s,%s) (label_replace(label_join(%s, \"holder\", \"/\", \"exported_namespace\", "
        "\"exported_pod\", \"%s\", \"%s\"), \"holder\", \"$2\", \"holder\", "
        "\"(//)?([^/]*/[^/]*).*\"))",
        aggregate, promql_keys(arena, exporter), group_labels(arena, exporter),
        over_step(arena, taker->part, function, promql_series(arena, exporter, reading, "")),
        exporter->namespace_label, exporter->pod_label);
}

/* Adding bridges an exporter's restart, and the limit keeps a second scrape from counting twice. */
static struct promql device_query(struct arena *arena, const struct taker *taker)
{
    const struct exporter *exporter = &exporters[taker->source];
    const struct period_part *part = taker->part;
    const char *samples =
        arena_printf(arena, "clamp_max(%s or %s, %g)",
                     by_holder(arena, taker, "sum", "count_over_time", READING_ACTIVITY),
                     by_holder(arena, taker, "sum", "count_over_time", READING_UTILIZATION),
                     ceil((double)part->step_ms / part->intervals_ms[taker->source]));

    if (taker->is_busy)
        samples = arena_printf(arena, "%s * (%s > 0 or %s * %g > 0)", samples,
                               by_holder(arena, taker, "max", "avg_over_time", READING_ACTIVITY),
                               by_holder(arena, taker, "max", "avg_over_time", READING_UTILIZATION),
                               exporter->metrics[READING_UTILIZATION].scale);
    return sum_of_steps(arena, part, group_labels(arena, exporter), samples);
}

/* A pod that waits for a node, or has ended, still has its requests. */
static struct promql allocation_query(struct arena *arena, const struct period_part *part)
{
    return sum_of_steps(
        arena, part, "namespace,pod,resource,node",
        arena_printf(arena,
                     "max by (namespace,pod,container,resource,node) (%s) * on (namespace,pod) "
                     "group_left () clamp_max(sum by (namespace,pod) (max by (namespace,pod,phase) "
                     "(%s)), 1)",
                     over_step(arena, part, "sum_over_time", REQUESTS),
                     over_step(arena, part, "avg_over_time", PHASES)));
}

static struct promql owner_query(struct arena *arena, const struct period_part *part)
{
    long long length = length_of(part);

    return (struct promql){
        arena_printf(
            arena,
            "max by (namespace,pod,owner_kind,owner_name) (max_over_time(kube_pod_owner[%lldms]))"
            " and on (namespace,pod) count_over_time(" REQUESTS "[%lldms])",
            length, length),
        part->end
    };
}

struct planned_query {
    struct promql query;
    void (*take)(void *context, const struct series *series);
    struct taker taker;
};

typedef VEC(struct planned_query) query_plan;

static query_plan plan_queries(struct arena *arena, struct taker taker)
{
    query_plan plan = { 0 };

    for (taker.source = 0; exporters[taker.source].vendor; taker.source++) {
        for (int busy = 0; busy < 2 && taker.part->intervals_ms[taker.source] > 0; busy++) {
            taker.is_busy = busy;
            vec_push(
                arena, &plan,
                ((struct planned_query){ device_query(arena, &taker), take_device_hours, taker }));
        }
    }
    if (taker.part->intervals_ms[taker.source = ALLOCATIONS] > 0) {
        vec_push(arena, &plan,
                 ((struct planned_query){ allocation_query(arena, taker.part), take_allocation,
                                          taker }));
        vec_push(arena, &plan,
                 ((struct planned_query){ owner_query(arena, taker.part), take_owner, taker }));
    }
    return plan;
}

static void split(struct inquiry *inquiry, struct hours_inquiry *hours,
                  const struct period_part *part)
{
    int64_t later = part->steps / 2;

    add_part(inquiry, hours, part->end, part->step_ms, later);
    add_part(inquiry, hours, part->end - later * part->step_ms, part->step_ms, part->steps - later);
    for (size_t i = hours->parts.count - 2; i < hours->parts.count; i++) {
        memcpy(hours->parts.items[i]->intervals_ms, part->intervals_ms, sizeof(part->intervals_ms));
        hours->parts.items[i]->is_surveyed = true;
    }
}

/* No reply is taken until all have come, since one that is refused has the part asked in halves. */
static bool read_part(struct inquiry *inquiry, struct arena *arena, struct hours_inquiry *hours,
                      struct period_part *part)
{
    struct taker taker = { inquiry, hours, part,
                           .most = arena_alloc(arena, survey_steps(part), sizeof(double)) };
    bool complete = true, too_costly = false;
    query_plan plan;

    if (!part->is_surveyed && !inquiry_ask(inquiry, survey_query(arena, part), take_survey, &taker))
        return false;
    part->is_surveyed = true;
    for (size_t i = 0; i < survey_steps(part); i++)
        hours->covered_ms += taker.most[i];
    plan = plan_queries(arena, taker);
    vec_each(planned, &plan) {
        const struct reply *reply =
            prometheus_ask(&inquiry->exchange, inquiry->prometheus, planned->query);

        complete &= reply != NULL;
        too_costly |= reply && prometheus_found_too_costly(reply);
    }
    if (complete && too_costly && length_of(part) >= SHORTEST_SPLIT_MS)
        split(inquiry, hours, part);
    else if (complete)
        vec_each(planned, &plan)
            inquiry_ask(inquiry, planned->query, planned->take, &planned->taker);
    return complete;
}

bool read_hours(struct inquiry *inquiry, struct hours_inquiry *hours)
{
    enum { PARTS_AT_ONCE = 2 };
    size_t open = 0;

    if (hours->parts.count == 0)
        plan_parts(inquiry, hours);
    for (size_t i = 0; i < hours->parts.count && open < PARTS_AT_ONCE && !inquiry->error.code;
         i++) {
        struct period_part *part = hours->parts.items[i];
        struct arena scratch = { 0 };

        part->is_done = part->is_done || read_part(inquiry, &scratch, hours, part);
        open += !part->is_done;
        arena_release(&scratch);
    }
    hours->hours.covered =
        fmin(hours->covered_ms / (double)(hours->hours.until - hours->hours.since), 1);
    return open == 0 || inquiry->error.code;
}
