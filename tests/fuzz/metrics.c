/* An exporter's page, and a reply of Prometheus. */
#include "tests/fuzz/fuzz.h"

#include "core/source/metrics/inquiry.h"

static void take_series(void *metrics, const struct series *series)
{
    require(series->points.count > 0);
    exporter_take_sample(metrics, labels_value(&series->labels, "__name__"), &series->labels,
                         series->points.items->value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gpu_metrics *metrics = metrics_new(1);
    struct reply reply = { .done = true, .status = 200 };
    struct arena arena = { 0 };
    string_list warnings = { 0 };
    struct error err;

    buf_add(&reply.body, (const char *)data, size);
    scrape_read_page(metrics, buf_text(&reply.body), "node");
    prometheus_read(&(struct prometheus){ .title = "", .advice = "" }, &reply,
                    &(struct series_reader){ take_series, metrics, &arena, &warnings }, &err);
    buf_release(&reply.body);
    arena_release(&arena);
    metrics_release(metrics);
    return 0;
}
