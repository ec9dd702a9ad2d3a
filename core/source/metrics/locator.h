/* Finding a Prometheus, and deciding which credentials it may get. */
#pragma once

#include "core/source/metrics/prometheus.h"

/* Set `source` and zero the rest. */
struct locator {
    struct source *source;
    struct arena arena;
    struct metrics_options options; /* those that hold for this source */
    bool has_direct;
    struct http direct; /* to the one server that is not behind the API server */
    struct source_options direct_options;
    struct poller own_poller;
    bool sends_cluster_token;

    struct exchange search;
    timestamp_ms time; /* that the search asks about */
    bool settled;
    const struct prometheus *found; /* once settled; NULL if there is none */
    struct error trouble;           /* why one that was named or seen is of no use */
};

/* Never waits. True once it is settled. */
bool locator_step(struct locator *locator, bool out_of_time);
/* Makes the next step search again. What has been found stays valid. */
void locator_forget(struct locator *locator);
/* What to wait on for the requests of any Prometheus that it finds. */
struct poller *locator_poller(struct locator *locator);
/* Every exchange with what it has found must have been released. */
void locator_release(struct locator *locator);
