/*
 * Whether a workload could start if nothing else ran or waited. Time cures any other obstacle, so
 * these are the answers that a change must not make worse.
 */
#pragma once

#include "core/model/dashboard/profile_webhook.h"
#include "core/whatif/submit.h"

/* What these functions read, besides KINDS_KUEUE for a workload that is queued. */
#define KINDS_IDLE                                                                                 \
    (KIND_BIT(KIND_NODE) | KINDS_STORAGE | KINDS_ADMISSION | KIND_BIT(KIND_MACHINE_SET))

/* From best to worst. */
enum start_level {
    START_POSSIBLE,
    START_AFTER_UNCORDON, /* it needs a node that is cordoned or failing */
    START_IN_PART,        /* some of its pods could start */
    START_NEVER,
};

struct start_check {
    enum start_level level;
    const struct submission
        *submission; /* NULL for a stored pod. If it is not admitted, that is why */
    /* The pods that fare worst, if it got as far as the nodes. */
    const struct pod *pod;
    int64_t wanted;
    struct idle_room room;
};

/* The cluster without its pods and Workloads, and with the nodes that can come. */
struct idle_cluster {
    struct simulation *simulation;
    MAP(const struct start_check *) checks; /* by what they were asked about */
    MAP(struct idle_room) rooms;
    size_t hint;
};

/* It and all its answers live in `arena`. */
struct idle_cluster *idle_cluster_new(struct arena *arena, const struct cluster *cluster);
/* For a document with pod sets. Unless it is `queued`, Kueue is passed over. */
const struct start_check *idle_check_workload(struct idle_cluster *idle, const json_t *doc,
                                              bool queued);
const struct start_check *idle_check_profile(struct idle_cluster *idle,
                                             const struct profile *profile, const char *namespace);
/* For a copy of a pod that has passed admission. */
const struct start_check *idle_check_pod(struct idle_cluster *idle, const struct pod *pod);
