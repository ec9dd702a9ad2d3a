#include "core/model/gpu/metrics.h"

#include <math.h>
#include <stdlib.h>

struct gpu_metrics *metrics_new(timestamp_ms time)
{
    struct gpu_metrics *metrics = xcalloc(1, sizeof(*metrics));

    metrics->references = 1;
    metrics->time = time;
    return metrics;
}

struct gpu_metrics *metrics_retain(struct gpu_metrics *metrics)
{
    if (metrics)
        metrics->references++;
    return metrics;
}

void metrics_release(struct gpu_metrics *metrics)
{
    if (!metrics || --metrics->references > 0)
        return;
    arena_release(&metrics->arena);
    free(metrics);
}

struct gpu_device *metrics_device(struct gpu_metrics *metrics, const char *key)
{
    struct gpu_device *device = map_get(&metrics->devices, key);

    if (device)
        return device;
    key = arena_strdup(&metrics->arena, key);
    device = map_put(&metrics->arena, &metrics->devices, key);
    *device =
        (struct gpu_device){ key, key, "", "", "", "", "", "", .selector = "", .observed = NAN };
    for (size_t i = 0; i < READING_COUNT; i++)
        device->readings[i] = NAN;
    for (size_t i = 0; i < WINDOW_PARTS; i++)
        device->peaks[i] = NAN;
    return device;
}

double device_activity(const struct gpu_device *device)
{
    double profiled = device->readings[READING_ACTIVITY];

    return profiled > 0 ? profiled : fmax(profiled, device->readings[READING_UTILIZATION]);
}

double device_memory(const struct gpu_device *device)
{
    const double *readings = device->readings;

    return fmax(readings[READING_MEMORY_TOTAL],
                readings[READING_MEMORY_USED] + readings[READING_MEMORY_FREE]);
}

double device_peak(const struct gpu_device *device)
{
    double peak = fmax(device->readings[READING_ACTIVITY], device->readings[READING_UTILIZATION]);

    for (size_t i = 0; i < WINDOW_PARTS; i++)
        peak = fmax(peak, device->peaks[i]);
    return peak;
}

bool device_is_quiet(const struct gpu_device *device)
{
    bool has_peaks = false;

    /* The query for them may have failed. */
    for (size_t i = 0; i < WINDOW_PARTS; i++)
        has_peaks |= !isnan(device->peaks[i]);
    return has_peaks && device->observed >= OBSERVED_SHARE && device_peak(device) < ACTIVE_SHARE;
}

const char *device_title(struct arena *arena, const struct gpu_device *device)
{
    return arena_printf(arena, "GPU %s%s%s", text_or(device->index, device->card),
                        *device->profile ? ", MIG " : "", device->profile);
}
