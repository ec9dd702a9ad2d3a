/* Prometheus's HTTP API, directly or through the API server's proxy. */
#pragma once

#include "core/model/labels.h"
#include "core/source/metrics/exchange.h"

struct prometheus {
    struct http *http;
    const char *prefix; /* of every path */
    const char *title;  /* "Prometheus at HOST" */
    const char *advice; /* for a refusal */
};

struct point {
    timestamp_ms time;
    double value;
};

struct series {
    label_map labels;
    VEC(struct point) points; /* never empty */
};

/* With `step_ms` a range query from `start`; otherwise one for the moment `end`. */
struct promql {
    const char *text;
    timestamp_ms end, start;
    int64_t step_ms;
};

/* As exchange_get. */
struct reply *prometheus_ask(struct exchange *exchange, const struct prometheus *prometheus,
                             struct promql query);

struct series_reader {
    void (*take)(void *context, const struct series *series); /* borrowed for the call */
    void *context;
    struct arena *arena;   /* for `warnings` */
    string_list *warnings; /* gets the server's: the data may be partial */
};

/* Hands over each series, and frees the reply's text. Fails for an error or a reply of another
 * kind. */
bool prometheus_read(const struct prometheus *prometheus, struct reply *reply,
                     const struct series_reader *reader, struct error *err);
/* Whether the query was refused for its cost, so that a smaller one may pass. */
bool prometheus_found_too_costly(const struct reply *reply);
