/* --demo: a built-in cluster, copied to the state folder on first use and writable there. */
#pragma once

#include "core/model/gpu/metrics.h"
#include "core/source/source.h"

struct source *demo_open(const struct source_options *options);
/* Drops the copy, and with it every change. */
bool demo_reset(struct error *err);

/* demo_metrics.c: each fills what a real Prometheus would be asked for. */
void demo_metrics(const struct cluster *cluster, struct gpu_metrics *metrics);
void demo_chart(const struct cluster *cluster, struct gpu_chart *chart);
void demo_hours(struct arena *arena, const struct cluster *cluster, struct gpu_hours *hours);
