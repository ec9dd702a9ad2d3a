/* Measured use and health, from Prometheus, else from the exporters, or made up for the demo. */
#pragma once

#include "core/model/gpu/metrics.h"
#include "core/source/source.h"

struct metrics_request {
    timestamp_ms now;
    int64_t window_ms;
    bool with_xids;
    int64_t patience_ms; /* after which it makes do with what has come; 0 for no limit */
};

/*
 * Never NULL: if nothing could be read, the result says why. It is borrowed until the next call
 * of any function here. The source's pods and nodes should be loaded.
 */
struct gpu_metrics *metrics_load(struct source *source, struct metrics_request request)
    __attribute__((returns_nonnull));
/*
 * Never waits. Reads the replies that have come, gives the source's cluster the result once that is
 * whole, and starts anew when that is old. Call it whenever the cluster's generation has moved.
 */
void metrics_follow(struct source *source, timestamp_ms now);
/* For source_advance: moves the generation on when that has work to do. */
void metrics_advance(struct source *source, int *wait_ms);

/*
 * The last `span_ms` of some of the devices; NULL if there is no history, or it has not come within
 * `patience_ms`. It is borrowed as above. With no patience, a later call finds it.
 */
const struct gpu_chart *metrics_chart(struct source *source, struct gpu_metrics *metrics,
                                      const string_list *keys, int64_t span_ms,
                                      int64_t patience_ms);
/* What each pod held in a period. Borrowed as above; NULL on failure. */
const struct gpu_hours *metrics_hours(struct source *source, timestamp_ms since, timestamp_ms until,
                                      struct error *err);

/* For source_close. */
void metrics_close(struct source *source);
