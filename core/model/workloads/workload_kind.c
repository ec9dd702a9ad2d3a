#include "core/model/workloads/workload_kind.h"

#include "core/model/workloads/pod_set_reader.h"

#include <strings.h>

/* A Job starts no more pods than it has completions left, and none once a work queue is empty. */
static int64_t job_wants(const json_t *doc, int64_t succeeded)
{
    int64_t parallelism = clamp_int64(doc_integer(doc, "spec.parallelism", 1), 0, INT32_MAX);
    int64_t completions = doc_integer(doc, "spec.completions", -1);

    if (completions < 0)
        return succeeded > 0 ? 0 : parallelism;
    return clamp_int64(completions - succeeded, 0, parallelism);
}

static int64_t replicas_wanted(const json_t *doc, int64_t succeeded)
{
    (void)succeeded;
    return clamp_int64(doc_integer(doc, "spec.replicas", 1), 0, INT32_MAX);
}

static int64_t daemon_set_wants(const json_t *doc, int64_t succeeded)
{
    (void)succeeded;
    return clamp_int64(doc_integer(doc, "status.desiredNumberScheduled", 0), 0, INT32_MAX);
}

static int64_t wants_none(const json_t *doc, int64_t succeeded)
{
    (void)doc, (void)succeeded;
    return 0;
}

/* clang-format off */
#define SUSPEND { STOP_FLAG, "spec.suspend" }
#define DEADLINE .deadline = "spec.activeDeadlineSeconds"
#define REPLICAS { STOP_REPLICAS, "spec.replicas" }
#define KSERVE_STOP { STOP_TEXT_FLAG, ANNOTATION("serving.kserve.io/stop") }
#define TRAINING_JOB(name, roles)                                                                  \
    { read_replica_specs, { STOP_FLAG, "spec.runPolicy.suspend" }, name,      \
      .kueue_suspends = true, .runs_once = true, .replica_specs = (roles), \
      .deadline = "spec.runPolicy.activeDeadlineSeconds" }
/* clang-format on */

static const struct workload_kind workload_kinds[KIND_COUNT] = {
    [KIND_POD] = { read_pod, .framework = "Pod", .wanted_pods = wants_none },
    [KIND_DEPLOYMENT] = { read_deployment, REPLICAS, .framework = "Deployment",
                          .wanted_pods = replicas_wanted },
    [KIND_REPLICA_SET] = { read_deployment, .wanted_pods = replicas_wanted },
    [KIND_STATEFUL_SET] = { read_stateful_set, REPLICAS, .framework = "StatefulSet",
                            .wanted_pods = replicas_wanted },
    [KIND_DAEMON_SET] = { .wanted_pods = daemon_set_wants },
    [KIND_JOB] = { read_job, SUSPEND, "BatchJob", .kueue_suspends = true, .runs_once = true,
                   .wanted_pods = job_wants, DEADLINE },
    [KIND_CRON_JOB] = { read_cron_job, SUSPEND, "BatchJob", .wanted_pods = wants_none },
    [KIND_JOB_SET] = { read_job_set, SUSPEND, "JobSet", .kueue_suspends = true, .runs_once = true,
                       .phase = "status.terminalState" },
    [KIND_LEADER_WORKER_SET] = { read_leader_worker_set, REPLICAS, "LeaderWorkerSet" },
    [KIND_APP_WRAPPER] = { read_app_wrapper, SUSPEND, "AppWrapper", .kueue_suspends = true,
                           .runs_once = true, .phase = "status.phase" },
    [KIND_WORKLOAD] = { read_kueue_workload, .wanted_pods = wants_none },

    [KIND_NOTEBOOK] = { read_stateful_set,
                        { STOP_TIMESTAMP, NOTEBOOK_STOP },
                        .wanted_pods = replicas_wanted,
                        .profile_spec = "spec.template.spec",
                        .profile_container = "containers[0]" },
    [KIND_INFERENCE_SERVICE] = { read_inference_service, KSERVE_STOP,
                                 .profile_spec = "spec.predictor", .profile_container = "model" },
    [KIND_LLM_SERVICE] = { read_llm_service, KSERVE_STOP, .profile_spec = "spec.template",
                           .profile_container = "containers[0]" },

    [KIND_RAY_CLUSTER] = { read_ray_cluster, SUSPEND, "RayCluster", .kueue_suspends = true },
    [KIND_RAY_JOB] = { read_ray_job, SUSPEND, "RayJob", .kueue_suspends = true, .runs_once = true,
                       .phase = "status.jobDeploymentStatus", DEADLINE },
    [KIND_RAY_SERVICE] = { read_ray_service,
                           { STOP_FLAG, "spec.rayClusterConfig.suspend", "spec.suspend" },
                           "RayService",
                           .kueue_suspends = true },

    [KIND_TRAIN_JOB] = { read_train_job, SUSPEND, "TrainJob", .kueue_suspends = true,
                         .runs_once = true, DEADLINE },
    [KIND_PYTORCH_JOB] = TRAINING_JOB("PyTorchJob", "spec.pytorchReplicaSpecs"),
    [KIND_TF_JOB] = TRAINING_JOB("TFJob", "spec.tfReplicaSpecs"),
    [KIND_XGBOOST_JOB] = TRAINING_JOB("XGBoostJob", "spec.xgbReplicaSpecs"),
    [KIND_PADDLE_JOB] = TRAINING_JOB("PaddleJob", "spec.paddleReplicaSpecs"),
    [KIND_JAX_JOB] = TRAINING_JOB("JaxJob", "spec.jaxReplicaSpecs"),
    [KIND_MPI_JOB] = TRAINING_JOB("MPIJob", "spec.mpiReplicaSpecs"),
};

const struct workload_kind *workload_kind_get(const struct kind *kind)
{
    return &workload_kinds[kind ? kind_id_of(kind) : KIND_OTHER];
}

const struct workload_kind *workload_kind_of(const json_t *doc)
{
    return workload_kind_get(kind_of_doc(doc));
}

static bool is_stopped_by(const json_t *doc, struct stop_switch stop)
{
    switch (stop.type) {
    case STOP_FLAG:
        return doc_flag(doc, stop.path, false);
    case STOP_REPLICAS:
        return doc_integer(doc, stop.path, 1) == 0;
    case STOP_TEXT_FLAG:
        return streq(doc_text(doc, stop.path), "true");
    case STOP_TIMESTAMP:
        return doc_at(doc, stop.path) != NULL;
    default:
        return false;
    }
}

struct stop_switch workload_stop_switch(const json_t *doc)
{
    struct stop_switch stop = workload_kind_of(doc)->stop, newer = { stop.type, stop.newer_path };

    if (!newer.path || !doc_at(doc, newer.path))
        return stop;
    /* Kueue still sets the older one. */
    return is_stopped_by(doc, stop) && !is_stopped_by(doc, newer) ? stop : newer;
}

bool workload_is_paused(const json_t *doc)
{
    static const struct stop_switch customary[] = { SUSPEND,
                                                    REPLICAS,
                                                    { STOP_FLAG, "spec.runPolicy.suspend" } };
    static const char *const states[] = { "Suspended", "Stopped", "Paused",    "Cancelled",
                                          "Canceled",  "Aborted", "Hibernated" };
    const struct kind *kind = kind_of_doc(doc);

    if (kind || !doc)
        return is_stopped_by(doc, workload_stop_switch(doc));
    for (size_t i = 0; i < COUNT_OF(customary); i++)
        if (is_stopped_by(doc, customary[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (condition_holding(doc, states[i]) || strcasecmp(workload_phase(doc), states[i]) == 0)
            return true;
    return false;
}

const char *workload_phase(const json_t *doc)
{
    static const char *const customary[] = { "status.phase", "status.state", "status.state.phase",
                                             "status.applicationState.state",
                                             "status.printableStatus" };
    const char *path = workload_kind_of(doc)->phase, *phase = "";

    if (path)
        return doc_text(doc, path);
    for (size_t i = 0; !*phase && i < COUNT_OF(customary); i++)
        phase = doc_text(doc, customary[i]);
    return phase;
}

static const char *const success_words[] = { "Complete", "Completed", "Succeeded", "Finished" };

enum workload_outcome workload_outcome(const json_t *doc)
{
    const struct kind *kind = kind_of_doc(doc);
    /* Other kinds' phases come and go. */
    const char *phase = !kind || workload_kind_get(kind)->phase ? workload_phase(doc) : "";

    if (condition_holding(doc, "Failed") || ends_with(phase, "Failed") ||
        strcasecmp(phase, "failed") == 0)
        return OUTCOME_FAILED;
    for (size_t i = 0; i < COUNT_OF(success_words); i++)
        if (condition_holding(doc, success_words[i]) || strcasecmp(phase, success_words[i]) == 0)
            return streq(doc_text(doc, "status.jobStatus"), "FAILED") ? OUTCOME_FAILED
                                                                      : OUTCOME_SUCCEEDED;
    return OUTCOME_NONE;
}

bool workload_has_ended(const json_t *doc)
{
    return workload_outcome(doc) != OUTCOME_NONE;
}

timestamp_ms workload_ended_at(const json_t *doc)
{
    const json_t *condition = condition_holding(doc, "Failed");

    for (size_t i = 0; !condition && i < COUNT_OF(success_words); i++)
        condition = condition_holding(doc, success_words[i]);
    return timestamp_parse(
        text_or(doc_text(condition, "lastTransitionTime"),
                text_or(doc_text(doc, "status.endTime"), doc_text(doc, "status.completionTime"))));
}

static bool mentions_pods(const json_t *value)
{
    static const char *const keys[] = { "containers", "container", "image", "replicas",
                                        "requests",   "limits",    "gpu",   "gpus" };
    json_t *walked = doc_for_walking(value), *inner;
    const char *key;

    doc_each(item, walked)
        if (mentions_pods(item))
            return true;
    json_object_foreach(walked, key, inner) {
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (streq(key, keys[i]))
                return true;
        if (mentions_pods(inner))
            return true;
    }
    return false;
}

bool describes_pods(const json_t *doc)
{
    /* These hold a pod's fields for others to use. */
    static const char *const settings[] = {
        "Template", "Runtime",          "Class",       "Policy",     "Profile",
        "Quota",    "StorageContainer", "BuildConfig", "Autoscaler", "Queue"
    };
    const struct kind *kind = kind_of_doc(doc);

    if (kind)
        return kind_among(kind, KINDS_WORKLOAD);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (ends_with(doc_text(doc, "kind"), settings[i]))
            return false;
    return mentions_pods(doc_at(doc, "spec"));
}
