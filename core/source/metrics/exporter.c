#include "core/source/metrics/exporter.h"

#include <ctype.h>
#include <math.h>

#define MIB (1024.0 * 1024)
#define HOST_LABELS "hostname,Hostname,node"

const struct exporter exporters[EXPORTER_COUNT + 1] = {
    { "nvidia.com/",
      "dcgm-exporter",
      "nvidia.com/gpu",
      9400,
      .key_labels = { "UUID", "GPU_I_ID", "vgpu" },
      .card_labels = 1,
      "namespace",
      "pod",
      "gpu",
      "modelName",
      "GPU_I_PROFILE",
      "vgpu",
      {
          /* For a replica this is the whole card's, and for MIG the other figure is always 0. */
          [READING_ACTIVITY] = { "DCGM_FI_PROF_GR_ENGINE_ACTIVE", 1, "vgpu", "" },
          [READING_UTILIZATION] = { "DCGM_FI_DEV_GPU_UTIL", 0.01, "GPU_I_ID", "" },
          [READING_MEMORY_USED] = { "DCGM_FI_DEV_FB_USED", MIB },
          [READING_MEMORY_FREE] = { "DCGM_FI_DEV_FB_FREE", MIB },
          [READING_TEMPERATURE] = { "DCGM_FI_DEV_GPU_TEMP", 1 },
          [READING_XID] = { "DCGM_FI_DEV_XID_ERRORS", 1 },
          [READING_REMAPPED_ROWS] = { "DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", 1 },
          [READING_REMAP_FAILURE] = { "DCGM_FI_DEV_ROW_REMAP_FAILURE", 1 },
          [READING_ECC_SINCE_RESET] = { "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", 1 },
          [READING_ECC_IN_ALL] = { "DCGM_FI_DEV_ECC_DBE_AGG_TOTAL", 1 },
      } },
    { "amd.com/",
      "metrics-exporter",
      "amd.com/gpu",
      5000,
      .takes_prefix = true,
      .key_labels = { "hostname", "gpu_id", "gpu_partition_id" },
      .card_labels = 2,
      "namespace",
      "pod",
      "gpu_id",
      "card_model",
      NULL,
      NULL,
      {
          [READING_UTILIZATION] = { "gpu_gfx_activity", 0.01, "gpu_partition_id", "0|NA" },
          [READING_MEMORY_USED] = { "gpu_used_vram", MIB },
          [READING_MEMORY_TOTAL] = { "gpu_total_vram", MIB },
          [READING_TEMPERATURE] = { "gpu_edge_temperature", 1 },
          [READING_ECC_IN_ALL] = { "gpu_ecc_uncorrect_total", 1 },
          [READING_HEALTHY] = { "gpu_health", 1 },
      } },
    { "habana.ai/",
      "metric-exporter",
      "habana.ai/gaudi",
      41611,
      .key_labels = { "UUID" },
      .card_labels = 1,
      "pod_namespace",
      "pod_name",
      NULL,
      NULL,
      NULL,
      NULL,
      {
          [READING_UTILIZATION] = { "habanalabs_utilization", 0.01 },
          [READING_MEMORY_USED] = { "habanalabs_memory_used_bytes", 1 },
          [READING_MEMORY_TOTAL] = { "habanalabs_memory_total_bytes", 1 },
          [READING_TEMPERATURE] = { "habanalabs_temperature_onchip", 1 },
          [READING_PENDING_ROWS] = { "habanalabs_pending_rows_state", 1 },
      } },
    { 0 },
};

static const char *value_of(const label_map *labels, const char *label)
{
    return label ? labels_value(labels, label) : "";
}

static const char *join_values(struct arena *arena, const struct exporter *exporter,
                               const label_map *labels, size_t count)
{
    struct buf key = { 0 };

    for (size_t i = 0; i < count && exporter->key_labels[i]; i++) {
        if (i > 0)
            buf_putc(&key, '/');
        buf_puts(&key, labels_value(labels, exporter->key_labels[i]));
    }
    return buf_finish(&key, arena);
}

const char *exporter_device_key(struct arena *arena, const struct exporter *exporter,
                                const label_map *labels)
{
    return join_values(arena, exporter, labels, COUNT_OF(exporter->key_labels));
}

const char *exporter_card_key(struct arena *arena, const struct exporter *exporter,
                              const label_map *labels)
{
    return join_values(arena, exporter, labels, exporter->card_labels);
}

struct pod_name exporter_pod(const struct exporter *exporter, const label_map *labels)
{
    /* Prometheus renames the labels that clash with its own, unless it is told to honour them. */
    if (*labels_value(labels, "exported_pod"))
        return (struct pod_name){ text_or(labels_get(labels, "exported_namespace"),
                                          labels_value(labels, "namespace")),
                                  labels_value(labels, "exported_pod") };
    return (struct pod_name){ labels_value(labels, exporter->namespace_label),
                              labels_value(labels, exporter->pod_label) };
}

const char *exporter_host(const label_map *labels)
{
    return text_or(labels_get(labels, "hostname"),
                   text_or(labels_get(labels, "Hostname"), labels_value(labels, "node")));
}

bool is_exporter_pod(const char *name)
{
    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++)
        if (strstr(name, exporter->pod_name))
            return true;
    return false;
}

static void add_pod(struct arena *arena, struct gpu_device *device, struct pod_name pod)
{
    vec_each(known, &device->pods)
        if (streq(known->name, pod.name) && streq(known->namespace, pod.namespace))
            return;
    if (*pod.name)
        vec_push(arena, &device->pods,
                 ((struct pod_name){ arena_strdup(arena, pod.namespace),
                                     arena_strdup(arena, pod.name) }));
}

static void keep_text(struct arena *arena, const char **field, const char *value)
{
    if (!**field && *value)
        *field = arena_strdup(arena, value);
}

static void describe_device(struct arena *arena, struct gpu_device *device, const label_map *labels)
{
    const struct exporter *exporter = device->exporter;

    keep_text(arena, &device->selector, labels_value(labels, exporter->key_labels[0]));
    keep_text(arena, &device->replica, value_of(labels, exporter->replica_label));
    keep_text(arena, &device->profile, value_of(labels, exporter->profile_label));
    keep_text(arena, &device->index, value_of(labels, exporter->index_label));
    keep_text(arena, &device->model, value_of(labels, exporter->model_label));
    keep_text(arena, &device->host, exporter_host(labels));
    add_pod(arena, device, exporter_pod(exporter, labels));
    /* This may be the exporter, which tells the node. */
    add_pod(arena, device,
            (struct pod_name){ labels_value(labels, "namespace"), labels_value(labels, "pod") });
}

static bool is_meaningful(struct arena *arena, const struct exporter_metric *metric,
                          const label_map *labels)
{
    string_list allowed;

    if (!*value_of(labels, metric->only_if))
        return true;
    allowed = strings_split(arena, metric->is_one_of, '|');
    return strings_contain(&allowed, value_of(labels, metric->only_if));
}

static void take_reading(struct gpu_metrics *metrics, const struct exporter *exporter,
                         enum gpu_reading reading, const label_map *labels, double value)
{
    const struct exporter_metric *metric = &exporter->metrics[reading];
    struct arena scratch = { 0 };
    struct gpu_device *device =
        metrics_device(metrics, exporter_device_key(&scratch, exporter, labels));

    if (!device->exporter) {
        device->exporter = exporter;
        device->vendor = exporter->vendor;
        device->card = exporter_card_key(&metrics->arena, exporter, labels);
    }
    describe_device(&metrics->arena, device, labels);
    /* An exporter that has restarted has two series for a while. */
    if (isfinite(value) && value >= 0 && is_meaningful(&scratch, metric, labels))
        device->readings[reading] = fmax(device->readings[reading], value * metric->scale);
    arena_release(&scratch);
}

void exporter_take_sample(struct gpu_metrics *metrics, const char *name, const label_map *labels,
                          double value)
{
    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++) {
        for (enum gpu_reading reading = 0; reading < READING_COUNT; reading++) {
            const char *own = exporter->metrics[reading].name;

            if (own && (exporter->takes_prefix ? ends_with(name, own) : streq(name, own)) &&
                labels_get(labels, exporter->key_labels[exporter->card_labels - 1])) {
                take_reading(metrics, exporter, reading, labels, value);
                return;
            }
        }
    }
}

const char *promql_keys(struct arena *arena, const struct exporter *exporter)
{
    string_list keys = strings_of(arena, exporter->key_labels);

    return strings_join(arena, &keys, ",");
}

const char *promql_pod_labels(struct arena *arena, const struct exporter *exporter)
{
    return arena_printf(arena, "exported_namespace,exported_pod,%s,%s", exporter->namespace_label,
                        exporter->pod_label);
}

static const char *name_pattern(struct arena *arena, const struct exporter *exporter,
                                enum gpu_reading reading)
{
    return arena_printf(arena, "%s%s", exporter->takes_prefix ? ".*" : "",
                        exporter->metrics[reading].name);
}

const char *promql_present(struct arena *arena, bool of_use)
{
    string_list names = { 0 }, labels = { 0 };

    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++) {
        const char *const described[] = { exporter->index_label, exporter->model_label,
                                          exporter->profile_label };

        for (enum gpu_reading reading = 0; reading < READING_COUNT; reading++)
            if (exporter->metrics[reading].name && (reading <= READING_MEMORY_USED) == of_use)
                vec_push(arena, &names, name_pattern(arena, exporter, reading));
        vec_push(arena, &labels, promql_keys(arena, exporter));
        for (size_t i = 0; of_use && i < COUNT_OF(described); i++)
            if (described[i])
                vec_push(arena, &labels, described[i]);
        if (of_use)
            vec_push(arena, &labels, promql_pod_labels(arena, exporter));
    }
    vec_push(arena, &labels, HOST_LABELS);
    labels = strings_split(arena, strings_join(arena, &labels, ","), ',');
    labels = strings_distinct(arena, &labels);
    return arena_printf(arena, "max by (__name__,%s) ({__name__=~\"%s\"})",
                        strings_join(arena, &labels, ","), strings_join(arena, &names, "|"));
}

const char *promql_series(struct arena *arena, const struct exporter *exporter,
                          enum gpu_reading reading, const char *filter)
{
    const struct exporter_metric *metric = &exporter->metrics[reading];

    if (!metric->name)
        return "gpuadm_no_such_metric";
    return arena_printf(
        arena, "{__name__%s\"%s\"%s%s}", exporter->takes_prefix ? "=~" : "=",
        name_pattern(arena, exporter, reading),
        metric->only_if ? arena_printf(arena, ",%s=~\"|%s\"", metric->only_if, metric->is_one_of)
                        : "",
        filter);
}

const char *promql_over_time(struct arena *arena, const struct exporter *exporter,
                             const char *function, enum gpu_reading reading, const char *filter,
                             int64_t range_ms)
{
    return arena_printf(arena, "%s(%s[%lldms]) * %.9g", function,
                        promql_series(arena, exporter, reading, filter), (long long)range_ms,
                        exporter->metrics[reading].scale);
}

/* `or` would drop the second series if both had the same labels. */
const char *promql_peak(struct arena *arena, const struct exporter *exporter, const char *filter,
                        int64_t range_ms)
{
    return arena_printf(
        arena, "max by (%s) (label_replace(%s, \"by\", \"profiling\", \"\", \"\") or %s)",
        promql_keys(arena, exporter),
        promql_over_time(arena, exporter, "max_over_time", READING_ACTIVITY, filter, range_ms),
        promql_over_time(arena, exporter, "max_over_time", READING_UTILIZATION, filter, range_ms));
}

const char *promql_average(struct arena *arena, const struct exporter *exporter, const char *filter,
                           int64_t range_ms)
{
    const char *profiled =
        promql_over_time(arena, exporter, "avg_over_time", READING_ACTIVITY, filter, range_ms);

    return arena_printf(
        arena, "max by (%s) (%s > 0 or %s >= 0 or %s >= 0)", promql_keys(arena, exporter), profiled,
        promql_over_time(arena, exporter, "avg_over_time", READING_UTILIZATION, filter, range_ms),
        profiled);
}

/* NaN is no sample. */
const char *promql_observed(struct arena *arena, const struct exporter *exporter,
                            const char *filter)
{
    return arena_printf(arena, "max by (%s) (%s >= 0 or %s >= 0)", promql_keys(arena, exporter),
                        promql_series(arena, exporter, READING_ACTIVITY, filter),
                        promql_series(arena, exporter, READING_UTILIZATION, filter));
}

/* The start of a UUID tells it from nearly all others, and keeps the URL short. */
const char *promql_among(struct arena *arena, const struct exporter *exporter,
                         const string_list *selectors)
{
    enum { UUID_LENGTH = sizeof("GPU-00000000-0000-0000-0000-000000000000") - 1, UUID_START = 12 };
    struct buf filter = { 0 };

    buf_printf(&filter, ",%s=~\"(", exporter->key_labels[0]);
    vec_each(selector, selectors) {
        bool is_uuid = starts_with(*selector, "GPU-") && strlen(*selector) == UUID_LENGTH;

        buf_puts(&filter, selector == selectors->items ? "" : "|");
        /* Any other byte could mean something in a pattern or a string, so it matches any text. */
        for (const char *at = *selector; *at && !(is_uuid && at == *selector + UUID_START); at++) {
            if (isalnum((unsigned char)*at) || *at == '-' || *at == '_')
                buf_putc(&filter, *at);
            else
                buf_puts(&filter, *at == '.' ? "." : ".*");
        }
        buf_puts(&filter, is_uuid ? ".*" : "");
    }
    buf_puts(&filter, ")\"");
    return buf_finish(&filter, arena);
}
