/* Each vendor's exporter: its metrics and labels, and the queries that read them. */
#pragma once

#include "core/model/gpu/metrics.h"
#include "core/model/labels.h"

struct exporter_metric {
    const char *name; /* NULL if the exporter has no such reading */
    double scale;
    /* Its value means nothing where this label has another value than those listed, or none. */
    const char *only_if, *is_one_of;
};

struct exporter {
    const char *vendor;   /* the domain of its resources */
    const char *pod_name; /* part of the name of its pods */
    const char *resource; /* the usual one of its devices */
    int port;
    bool takes_prefix; /* a site may put any text before the names of its metrics */
    /* Those that tell devices apart, NULL-ended. The first `card_labels` tell cards apart. */
    const char *key_labels[4];
    size_t card_labels;
    const char *namespace_label, *pod_label;
    const char *index_label, *model_label, *profile_label, *replica_label; /* each may be NULL */
    struct exporter_metric metrics[READING_COUNT];
};

enum { EXPORTER_COUNT = 3 };

/* Ends with a NULL vendor. */
extern const struct exporter exporters[EXPORTER_COUNT + 1];

/* Takes one sample of any metric, and passes over those that no exporter has. */
void exporter_take_sample(struct gpu_metrics *metrics, const char *name, const label_map *labels,
                          double value);
/* The keys of the device and the card that a series is about. */
const char *exporter_device_key(struct arena *arena, const struct exporter *exporter,
                                const label_map *labels);
const char *exporter_card_key(struct arena *arena, const struct exporter *exporter,
                              const label_map *labels);
/* The pod that a series names, in either form of the labels; its name is "" if there is none. */
struct pod_name exporter_pod(const struct exporter *exporter, const label_map *labels);
const char *exporter_host(const label_map *labels);
/* Whether the pod is an exporter's own, by its name. */
bool is_exporter_pod(const char *name);

/* Parts of queries, in `arena`. A `filter` is "" or further matchers, each after a comma. */

/* The present values of all exporters: of use, with every label that matters, or of the rest. */
const char *promql_present(struct arena *arena, bool of_use);
/* "UUID,GPU_I_ID,vgpu", to group by. */
const char *promql_keys(struct arena *arena, const struct exporter *exporter);
/* The same for the labels that name a pod, in both forms. */
const char *promql_pod_labels(struct arena *arena, const struct exporter *exporter);
/* A selector. For a reading that the exporter lacks, it matches nothing. */
const char *promql_series(struct arena *arena, const struct exporter *exporter,
                          enum gpu_reading reading, const char *filter);
/* FUNCTION(SERIES[RANGE]), in the reading's own unit. */
const char *promql_over_time(struct arena *arena, const struct exporter *exporter,
                             const char *function, enum gpu_reading reading, const char *filter,
                             int64_t range_ms);
/* For each device: the highest activity in the range; its average; and whether it has any now. */
const char *promql_peak(struct arena *arena, const struct exporter *exporter, const char *filter,
                        int64_t range_ms);
const char *promql_average(struct arena *arena, const struct exporter *exporter, const char *filter,
                           int64_t range_ms);
const char *promql_observed(struct arena *arena, const struct exporter *exporter,
                            const char *filter);
/* A filter for devices with these selectors. It may let a few others through. */
const char *promql_among(struct arena *arena, const struct exporter *exporter,
                         const string_list *selectors);
