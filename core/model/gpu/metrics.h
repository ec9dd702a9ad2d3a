/* What the exporters say about each accelerator. A number that was not measured is NAN. */
#pragma once

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/map.h"

/* Below this share of the time, a GPU does nothing. */
#define ACTIVE_SHARE 0.01
/* "Nearly all" of a window. */
#define OBSERVED_SHARE 0.95

enum { IDLE_WINDOW_MS = 60 * 60 * 1000, WINDOW_PARTS = 12 };

/* Shares run from 0 to 1, memory is in bytes, and temperatures are in Celsius. */
enum gpu_reading {
    READING_ACTIVITY,    /* by the profiling counters, which can stick at 0 */
    READING_UTILIZATION, /* the coarser figure of the driver */
    READING_MEMORY_USED,
    READING_MEMORY_FREE,
    READING_MEMORY_TOTAL,
    READING_TEMPERATURE,
    READING_XID, /* the latest, however long ago */
    READING_REMAPPED_ROWS,
    READING_PENDING_ROWS,
    READING_REMAP_FAILURE,
    READING_ECC_SINCE_RESET, /* errors that could not be corrected */
    READING_ECC_IN_ALL,
    READING_HEALTHY,
    READING_COUNT,
};

/* A pod that a series names. It may be gone, or be the exporter itself. */
struct pod_name {
    const char *namespace, *name;
};

/* A card, a MIG instance or partition of one, or one replica of a shared card. Absent texts are "".
 */
struct gpu_device {
    const char *key;  /* tells it from all others */
    const char *card; /* the same for all parts of one card */
    const char *replica, *profile;
    const char *index, *host, *model;
    const char *vendor;              /* the domain of its resources, with the slash */
    const struct exporter *exporter; /* NULL on the demo */
    const char *selector;            /* the value of that one's first key label */
    VEC(struct pod_name) pods;
    double readings[READING_COUNT];

    double peaks[WINDOW_PARTS]; /* of its activity, in each part of the window */
    double observed;            /* the share of the window for which there are samples */
    timestamp_ms quiet_since;   /* for one that is quiet, if its history was read; else 0 */
    enum { HISTORY_UNREAD, HISTORY_ENDS, HISTORY_SHOWS_ACTIVITY } history; /* just before that */
};

/* The first moment at which a card showed an Xid. */
struct xid_event {
    const char *card;
    int code;
    timestamp_ms when;
    bool is_older; /* it was there at the start of what was read */
    struct pod_name pod;
};

/* It never changes once a cluster has it, and is counted. */
struct gpu_metrics {
    struct arena arena;
    size_t references;
    const char *origin;   /* "Prometheus at HOST"; NULL if nothing could be read */
    struct error problem; /* why nothing, or only a part, could be read */
    bool is_partial;      /* a query failed */
    bool is_expected;     /* a place was named or found, so a problem is a fault */
    timestamp_ms time;    /* the end of the window */
    int64_t window_ms;    /* 0 if there are only present values */
    MAP(struct gpu_device) devices;
    VEC(struct xid_event) xids; /* of the last day, oldest first */
};

/* With one reference, which the caller owns. */
struct gpu_metrics *metrics_new(timestamp_ms time) __attribute__((returns_nonnull));
/* These accept NULL. */
struct gpu_metrics *metrics_retain(struct gpu_metrics *metrics);
void metrics_release(struct gpu_metrics *metrics);

/* The device with that key, which is copied if it is new. It lasts until the next is added. */
struct gpu_device *metrics_device(struct gpu_metrics *metrics, const char *key);

/* How busy it is now. */
double device_activity(const struct gpu_device *device);
double device_memory(const struct gpu_device *device);
/* The highest activity in the window, now included. */
double device_peak(const struct gpu_device *device);
/* Observed for nearly all of the window, and never active. */
bool device_is_quiet(const struct gpu_device *device);
/* "GPU 3", or "GPU 3, MIG 1g.10gb". */
const char *device_title(struct arena *arena, const struct gpu_device *device);

enum { CHART_POINTS = 48 };

/* One device over time. */
struct device_chart {
    double activity[CHART_POINTS]; /* the average in each step */
    double memory[CHART_POINTS];   /* the most in each step */
};

struct gpu_chart {
    timestamp_ms end;
    int64_t step_ms;
    MAP(struct device_chart) devices; /* by key */
};

/* What one pod held over a period, in hours of one device, of whatever size. */
struct pod_hours {
    struct pod_name pod;
    const char *profile, *model, *host; /* as the exporter names them */
    const char *resource, *node;        /* as kube-state-metrics does, if that is the source */
    double observed, busy;              /* by the exporter */
    double allocated;                   /* by kube-state-metrics */
};

/* The owner that kube-state-metrics saw for a pod. */
struct pod_owner {
    const char *kind, *name;
};

struct gpu_hours {
    timestamp_ms since, until;
    timestamp_ms first; /* the start of the oldest samples; 0 if there are none */
    double covered;     /* the share of the period for which there are any */
    VEC(struct pod_hours) pods;
    MAP(struct pod_owner) owners; /* by namespace/name */
    const char *origin;
    string_list warnings;
};
