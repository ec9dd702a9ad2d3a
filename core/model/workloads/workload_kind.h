/* The table of workload kinds: how each makes its pods, stops, ends and is queued. */
#pragma once

#include "core/model/cluster.h"

#define KINDS_TRAINING_JOB                                                                         \
    (KIND_BIT(KIND_PYTORCH_JOB) | KIND_BIT(KIND_TF_JOB) | KIND_BIT(KIND_XGBOOST_JOB) |             \
     KIND_BIT(KIND_PADDLE_JOB) | KIND_BIT(KIND_JAX_JOB) | KIND_BIT(KIND_MPI_JOB))
/* The kinds that have pod sets. */
#define KINDS_WITH_PODS                                                                            \
    (KIND_BIT(KIND_POD) | KIND_BIT(KIND_DEPLOYMENT) | KIND_BIT(KIND_REPLICA_SET) |                 \
     KIND_BIT(KIND_STATEFUL_SET) | KIND_BIT(KIND_JOB) | KIND_BIT(KIND_CRON_JOB) |                  \
     KIND_BIT(KIND_JOB_SET) | KIND_BIT(KIND_LEADER_WORKER_SET) | KIND_BIT(KIND_NOTEBOOK) |         \
     KIND_BIT(KIND_INFERENCE_SERVICE) | KIND_BIT(KIND_LLM_SERVICE) | KIND_BIT(KIND_RAY_CLUSTER) |  \
     KIND_BIT(KIND_RAY_JOB) | KIND_BIT(KIND_RAY_SERVICE) | KINDS_TRAINING_JOB |                    \
     KIND_BIT(KIND_TRAIN_JOB) | KIND_BIT(KIND_APP_WRAPPER) | KIND_BIT(KIND_WORKLOAD))
/* All that can be, or own, a pod. */
#define KINDS_WORKLOAD (KINDS_WITH_PODS | KIND_BIT(KIND_DAEMON_SET) | KIND_BIT(KIND_OTHER))

#define NOTEBOOK_STOP ANNOTATION("kubeflow-resource-stopped")
/* Its value on a new workbench, which only the notebook controller should remove. */
#define NOTEBOOK_LOCK "odh-notebook-controller-lock"

/* The field by which a workload is stopped and started. */
struct stop_switch {
    enum stop_type {
        STOP_NONE,
        STOP_FLAG,      /* the boolean true */
        STOP_REPLICAS,  /* a count of 0 */
        STOP_TEXT_FLAG, /* the text "true" */
        STOP_TIMESTAMP, /* any text, by custom the time; only removing it starts the workload */
    } type;
    const char *path;
    const char *newer_path; /* of a flag that newer releases heed instead; or NULL */
};

struct pod_set_reader;

struct workload_kind {
    void (*read_pod_sets)(struct pod_set_reader *reader); /* NULL outside KINDS_WITH_PODS */
    struct stop_switch stop;

    const char *framework; /* what Red Hat's Kueue must list in order to manage it, or NULL */
    bool kueue_suspends;   /* Kueue holds it back by `stop`, and not by a gate on its pods */
    bool runs_once;        /* it ends, and a pod that has succeeded is not replaced */
    /* The unfinished pods that it wants once so many have succeeded. If NULL, its pod sets tell. */
    int64_t (*wanted_pods)(const json_t *doc, int64_t succeeded);
    const char *phase; /* a field that tells how it ended, besides its conditions; or NULL */
    const char *replica_specs; /* of KINDS_TRAINING_JOB: the path of its roles */
    const char *deadline;      /* the path of its time limit in seconds; or NULL */
    /* Where a hardware profile's webhook writes: the pod spec, and within it what has resources. */
    const char *profile_spec, *profile_container;
};

/* A kind without a row gets one that assumes little. `doc` may be NULL, as for a pod. */
const struct workload_kind *workload_kind_get(const struct kind *kind)
    __attribute__((returns_nonnull));
const struct workload_kind *workload_kind_of(const json_t *doc) __attribute__((returns_nonnull));

/* Its kind's switch, or the newer one if the document shows that the server has that. */
struct stop_switch workload_stop_switch(const json_t *doc);
/* Whether the workload is suspended or stopped, and so is not meant to have pods now. */
bool workload_is_paused(const json_t *doc);

enum workload_outcome { OUTCOME_NONE, OUTCOME_SUCCEEDED, OUTCOME_FAILED };
enum workload_outcome workload_outcome(const json_t *doc);
/* Whether it has run to its end, well or badly. */
bool workload_has_ended(const json_t *doc);
/* When that was; 0 if its status does not say. */
timestamp_ms workload_ended_at(const json_t *doc);
/* Its status in a word, such as "Running"; or "". */
const char *workload_phase(const json_t *doc);

/* Whether an object of a kind without pod sets looks as if it would run pods. */
bool describes_pods(const json_t *doc);
