/* What controllers do when their pods are evicted: replace them, or lose the work. */
#pragma once

#include "core/base/map.h"
#include "core/model/cluster.h"
#include "core/model/kubernetes/pod.h"

/* From the mildest to the worst. From LOSS_NO_CONTROLLER on, the pods are not replaced. */
enum loss {
    LOSS_NONE,
    LOSS_UNKNOWN, /* gpuadm does not know its controller */
    LOSS_EMPTY_DIR,
    LOSS_DISTRIBUTED, /* its other pods cannot go on without this one */
    LOSS_NO_CONTROLLER,
    LOSS_BACKOFF_LIMIT,
    LOSS_FAILURE_POLICY,
};

/* The evicted pods of one controller, or a pod that has none. */
struct evicted_work {
    const struct object *workload; /* the top of its owners that is known */
    pod_list pods;
    enum loss loss;
    const char
        *detail; /* the name of the emptyDir, or of the kind that is distributed or unknown */
    int64_t failures, backoff_limit; /* of a Job, with these pods counted */
};

/* Set the first two fields, and zero the rest. It borrows from the cluster. */
struct reaction {
    struct arena *arena;
    const struct cluster *cluster;
    MAP(struct evicted_work) work;
};

/* Pods that do no work until all of them run. */
struct gang {
    const char *title; /* "PyTorchJob lab/train", which no other gang has; NULL if there is none */
    bool ends;         /* it gives its devices back by itself */
};

struct gang pod_gang(struct arena *arena, const struct cluster *cluster, const struct pod *pod);

void reaction_evict(struct reaction *reaction, const struct pod *pod);
/* For a pod that was evicted. A later eviction can turn the answer to no. */
bool reaction_replaces(const struct reaction *reaction, const struct pod *pod);
