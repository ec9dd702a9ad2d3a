#include "tui/commands/measured.h"

#include "core/base/quantity.h"
#include "core/source/metrics/metrics.h"
#include "core/whatif/smaller.h"

#include <math.h>

enum { HOUR_MS = 60 * 60 * 1000, LONGEST_CHART_MS = 24 * HOUR_MS, MOST_CHARTS = 32 };

static json_t *number_json(double number)
{
    return isnan(number) ? json_null() : json_real(round(number * 1e4) / 1e4);
}

static json_t *bytes_json(double bytes)
{
    return bytes >= 0 && bytes < 1e18 ? json_integer(llround(bytes)) : json_null();
}

static const char *bytes_text(struct arena *arena, double bytes)
{
    return bytes >= 0 && bytes < 1e18 ? quantity_round_bytes(arena, llround(bytes)) : "?";
}

static json_t *share_json(const struct cell *cell)
{
    return cell->number < 0 ? json_null() : json_real((double)cell->number / 1e4);
}

void table_share(struct table *table, double share)
{
    bool known = !isnan(share);
    struct cell *cell =
        table_text(table, known && share >= ACTIVE_SHARE ? ROLE_TEXT : ROLE_MUTED, "%s",
                   known ? arena_printf(table->arena, "%.0f%%", fmin(share, 1) * 100) : "-");

    cell->number = known ? llround(fmin(share, 1) * 1e4) : -1;
    cell->to_json = share_json;
}

void table_memory(struct table *table, double used, double total)
{
    table_number(table, used >= 0 && used < 1e18 ? llround(used) : -1);
    if (isnan(used))
        table_show(table, ROLE_MUTED, "-");
    else
        table_show(table, ROLE_TEXT, "%s%s%s", bytes_text(table->arena, used),
                   isnan(total) ? "" : "/", isnan(total) ? "" : bytes_text(table->arena, total));
}

void describe_origin(struct page *page, const struct cluster *cluster)
{
    const struct gpu_metrics *metrics = cluster->metrics;

    if (metrics && metrics->origin)
        page_line(page, ROLE_MUTED, "Use is measured by %s%s", metrics->origin,
                  metrics->window_ms ? "" : ", which keep no history; idle work needs Prometheus");
    else if (metrics && !metrics->is_expected)
        page_line(page, ROLE_MUTED, "To see GPU use, %s", metrics->problem.message);
}

static const struct gpu_chart *chart_of(const struct call *call, const gpu_device_list *devices,
                                        int64_t span_ms)
{
    string_list keys = { 0 };

    for (size_t i = 0; i < min_size(devices->count, MOST_CHARTS); i++)
        vec_push(call->arena, &keys, devices->items[i]->key);
    return metrics_chart(call->source, call->cluster->metrics, &keys, span_ms,
                         call->interactive ? 0 : call_metrics_patience(call));
}

static json_t *points_json(const double *points)
{
    json_t *list = json_array();

    for (size_t i = 0; i < CHART_POINTS; i++)
        json_array_append_new(list, number_json(points[i]));
    return list;
}

static json_t *device_json(const struct gpu_device *device, const struct gpu_chart *chart)
{
    const struct device_chart *points = chart ? map_get(&chart->devices, device->key) : NULL;

    return json_pack("{so so so so so so so so so}", "id", doc_string(device->card), "index",
                     doc_string(text_or(device->index, NULL)), "profile",
                     doc_string(text_or(device->profile, NULL)), "utilization",
                     number_json(device_activity(device)), "memoryUsed",
                     bytes_json(device->readings[READING_MEMORY_USED]), "memoryTotal",
                     bytes_json(device_memory(device)), "temperature",
                     number_json(device->readings[READING_TEMPERATURE]), "history",
                     points ? points_json(points->activity) : json_null(), "historyStep",
                     points ? json_integer(chart->step_ms / 1000) : json_null());
}

/* Two points make one column, so that the chart fits a pane. */
static const char *chart_text(struct arena *arena, const struct device_chart *chart)
{
    double columns[CHART_POINTS / 2];

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const double *pair = &chart->activity[2 * i];

        columns[i] = (fmin(pair[0], pair[1]) + fmax(pair[0], pair[1])) / 2;
    }
    return sparkline(arena, columns, COUNT_OF(columns));
}

static void describe_devices(struct report *report, const gpu_device_list *devices,
                             const struct gpu_chart *chart, bool with_host)
{
    struct arena *arena = report->arena;
    struct column *columns = arena_alloc(arena, 6, sizeof(*columns));
    struct table table = { arena, columns };
    json_t *list = json_array();

    columns[0] = (struct column){ "DEVICE", NULL, COLUMN_NAME };
    columns[1] = (struct column){ "BUSY", NULL, COLUMN_NUMBER };
    columns[2] = (struct column){
        chart ? arena_printf(arena, "LAST %s",
                             duration_format(arena, chart->step_ms * CHART_POINTS / 1000))
              : "",
        NULL, COLUMN_WHOLE
    };
    columns[3] = (struct column){ "MEMORY", NULL, COLUMN_NUMBER | COLUMN_USEFUL };
    columns[4] = (struct column){ "TEMP", NULL, COLUMN_RIGHT | COLUMN_OPTIONAL };
    vec_each(entry, devices) {
        const struct gpu_device *device = *entry;
        const struct device_chart *points = chart ? map_get(&chart->devices, device->key) : NULL;
        double temperature = device->readings[READING_TEMPERATURE];

        json_array_append_new(list, device_json(device, chart));
        if (table.rows.count == MOST_CHARTS)
            continue;
        table_row(&table, (struct target){ 0 });
        table_text(&table, ROLE_TEXT, "%s%s%s", with_host ? device->host : "", with_host ? " " : "",
                   device_title(arena, device));
        table_share(&table, device_activity(device));
        table_text(&table, ROLE_METER, "%s", points ? chart_text(arena, points) : "");
        table_memory(&table, device->readings[READING_MEMORY_USED], device_memory(device));
        table_text(&table, ROLE_MUTED, "%s",
                   isnan(temperature) ? "-" : arena_printf(arena, "%.0f C", temperature));
    }
    doc_set(report->json, "gpus", list);
    page_gap(&report->page);
    page_table(&report->page, &table, false);
    if (devices->count > MOST_CHARTS)
        page_line(&report->page, ROLE_MUTED, "and %zu more", devices->count - MOST_CHARTS);
}

void describe_node_use(const struct call *call, struct report *report,
                       const struct use_index *index, const struct node *node)
{
    gpu_device_list devices = devices_of_node(index, node);

    if (devices.count > 0)
        describe_devices(report, &devices, chart_of(call, &devices, LONGEST_CHART_MS), false);
}

/* NAN unless every device has been watched for nearly an hour. */
static double peak_memory(const struct gpu_chart *chart, const gpu_device_list *devices)
{
    double peak = NAN;

    vec_each(device, devices) {
        const struct device_chart *points = map_get(&chart->devices, (*device)->key);
        int64_t watched_ms = 0;

        for (size_t i = 0; points && i < CHART_POINTS; i++) {
            watched_ms += isnan(points->memory[i]) ? 0 : chart->step_ms;
            peak = fmax(peak, points->memory[i]);
        }
        if ((double)watched_ms < HOUR_MS * OBSERVED_SHARE)
            return NAN;
        peak = fmax(peak, (*device)->readings[READING_MEMORY_USED]);
    }
    return peak;
}

static void describe_smaller(const struct call *call, struct report *report,
                             const struct gpu_device *own, double peak)
{
    struct smaller_device smaller = whatif_smaller(call->arena, call->cluster, own, peak);

    doc_set(report->json, "peakMemory", bytes_json(peak));
    doc_set(report->json, "smaller", doc_string(smaller.model));
    if (smaller.model)
        page_line(&report->page, ROLE_ACCENT,
                  "→ Its peak of %s would fit a smaller GPU: %s%s. It may be slower there",
                  bytes_text(call->arena, peak), smaller.is_offered ? "" : "the MIG slice ",
                  smaller.model);
}

void describe_pods_use(const struct call *call, struct report *report,
                       const struct use_index *index, const pod_list *pods)
{
    struct measured_use use = use_of_pods(call->arena, index, pods);
    const struct gpu_chart *chart;
    timestamp_ms started = 0;
    int64_t age_ms;
    bool spans_nodes = false;

    if (use.devices.count == 0)
        return;
    vec_each(pod, pods)
        started = max_int64(started, devices_of_pod(index, *pod).count ? pod_started(*pod) : 0);
    vec_each(device, &use.devices)
        spans_nodes |= !streq((*device)->host, use.devices.items[0]->host);
    /* Whole hours, so that the console can use one answer for a while. */
    age_ms = call->cluster->metrics->time - started;
    chart = chart_of(call, &use.devices,
                     clamp_int64(age_ms / HOUR_MS * HOUR_MS, HOUR_MS, LONGEST_CHART_MS));
    describe_devices(report, &use.devices, chart, spans_nodes);
    if (chart && age_ms >= HOUR_MS && peak_memory(chart, &use.devices) > 0)
        describe_smaller(call, report, use.devices.items[0], peak_memory(chart, &use.devices));
}
