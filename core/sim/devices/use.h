/* The measured devices, joined to the pods that hold them and to their nodes. */
#pragma once

#include "core/model/gpu/metrics.h"
#include "core/sim/devices/holders.h"

typedef VEC(const struct gpu_device *) gpu_device_list;

/* It lives in `arena`, and borrows from the cluster, which need have no metrics. */
struct use_index *use_index_new(struct arena *arena, const struct cluster *cluster);
/* Whether anything was measured. */
bool cluster_is_measured(const struct cluster *cluster);

/* In the order of their numbers. */
gpu_device_list devices_of_node(const struct use_index *index, const struct node *node);
/* Those that the exporter gives to the pod. */
gpu_device_list devices_of_pod(const struct use_index *index, const struct pod *pod);

enum idleness { IDLE_UNKNOWN, IDLE_NO, IDLE_YES };

/* Of the accelerators that some pods hold. A number that is not known is NAN. */
struct measured_use {
    enum idleness idle;
    const char *why_not;     /* unless it is idle, in a few words */
    timestamp_ms idle_since; /* if it is idle */
    bool is_idle_longer;     /* or may be: nothing before that moment was read */
    gpu_device_list devices; /* whose figures are these pods' own */
    double utilization;      /* now, on average */
    double memory_used, memory_total;
    double peaks[WINDOW_PARTS];
};

/* Pods without accelerators are passed over. The result lives in `arena`. */
struct measured_use use_of_pods(struct arena *arena, const struct use_index *index,
                                const pod_list *pods);

/* How many of the devices of one hold worked in the last minutes, and how many did not. */
struct busy_count {
    int64_t busy, quiet; /* the rest were not measured */
};
struct busy_count count_busy(const struct use_index *index, const struct hold *hold);
/* Sets `busy` of totals by identifier or by model; -1 where no held device was measured. */
void total_busy(struct arena *arena, const struct cluster *cluster, device_totals_list *totals);

/* When the notebook culler last saw a workbench at work, which says nothing of its GPUs; or 0. */
timestamp_ms last_activity_hint(const struct object *workload, const pod_list *pods);
