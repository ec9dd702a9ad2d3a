/* One question about metrics, from its first request to its answer. */
#pragma once

#include "core/source/metrics/exporter.h"
#include "core/source/metrics/prometheus.h"

struct inquiry {
    struct exchange exchange; /* its arena holds the answer too */
    struct source *source;
    const struct prometheus *prometheus; /* NULL if there is none */
    string_list warnings;
    struct error error; /* the first */
};

/*
 * Asks Prometheus, and hands the reply's series to `take` once, however often it is called.
 * False until then. A failure is kept in `error`.
 */
bool inquiry_ask(struct inquiry *inquiry, struct promql query,
                 void (*take)(void *context, const struct series *series), void *context);
/* The same, for what the answer can do without: a failure is passed over. */
bool inquiry_ask_optional(struct inquiry *inquiry, struct promql query,
                          void (*take)(void *context, const struct series *series), void *context);

/* Each of these takes what has come, starts what is needed next, and is true when it has ended. */

/* use_inquiry.c. `earlier` may be NULL. */
struct use_inquiry {
    struct gpu_metrics *metrics; /* with its time and window set */
    const struct gpu_metrics *earlier;
    bool with_xids;
    const char
        *history_filters[EXPORTER_COUNT]; /* one for each exporter, once they have been chosen */
};
bool read_use(struct inquiry *inquiry, struct use_inquiry *use);
/* The devices must be among `metrics`, and the chart must have its end and step. */
bool read_chart(struct inquiry *inquiry, const struct gpu_metrics *metrics,
                struct gpu_chart *chart);

/* scrape.c: present values, from each exporter through the API server. */
bool scrape_exporters(struct inquiry *inquiry, struct gpu_metrics *metrics);
/* Takes the samples of a page in Prometheus's text format. */
void scrape_read_page(struct gpu_metrics *metrics, const char *page, const char *node);

/* hours_inquiry.c */
struct hours_inquiry {
    struct gpu_hours hours; /* with its period set */
    VEC(struct period_part *) parts;
    MAP(size_t) positions; /* among its pods */
    double covered_ms;
};
bool read_hours(struct inquiry *inquiry, struct hours_inquiry *hours);
