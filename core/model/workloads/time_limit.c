#include "core/model/workloads/time_limit.h"

#include "core/model/kubernetes/pod.h"
#include "core/model/owners.h"

#define POD_DEADLINE "spec.podSets[0].template.spec.activeDeadlineSeconds"

enum { USUAL_GRACE_SECONDS = 30 };

/* NO_END without a start or a number of seconds. */
static timestamp_ms after(timestamp_ms start, int64_t seconds)
{
    return start == 0 || start == NO_END || seconds < 0 || seconds > INT32_MAX
               ? NO_END
               : start + seconds * 1000;
}

static timestamp_ms changed_at(const json_t *condition)
{
    return timestamp_parse(doc_text(condition, "lastTransitionTime"));
}

/* A controller would replace the pod, but the replacement gets a Workload of its own. */
static bool is_of_one_pod(const struct object *workload)
{
    return streq(workload->owner.kind, "Pod") &&
           !doc_at(workload->doc, ANNOTATION("kueue.x-k8s.io/is-group-workload"));
}

kind_set kinds_for_time_limits(const struct cluster *cluster)
{
    cluster_each(workload, cluster, KIND_WORKLOAD)
        if (is_of_one_pod(workload) && doc_at(workload->doc, POD_DEADLINE))
            return KIND_BIT(KIND_POD);
    return 0;
}

int64_t workload_grace(const struct object *workload)
{
    int64_t seconds = 0;

    doc_each(set, doc_at(workload->doc, "spec.podSets"))
        seconds = max_int64(seconds, doc_integer(set, "template.spec.terminationGracePeriodSeconds",
                                                 USUAL_GRACE_SECONDS));
    return min_int64(seconds, INT32_MAX) * 1000;
}

static timestamp_ms by_kueues_limit(const json_t *doc, timestamp_ms admitted)
{
    int64_t limit = doc_integer(doc, "spec.maximumExecutionTimeSeconds", -1);
    /* v1beta1 misspells it. */
    int64_t spent = doc_integer(doc, "status.accumulatedPastExecutionTimeSeconds",
                                doc_integer(doc, "status.accumulatedPastExexcutionTimeSeconds", 0));

    return after(admitted, limit < 0 ? -1 : limit - clamp_int64(spent, 0, limit));
}

/* When the job's own clock began to run; 0 if it has not. */
static timestamp_ms started_at(const struct object *job)
{
    if (object_is(job, KIND_POD))
        return as_pod(job)->started;
    if (object_is(job, KIND_TRAIN_JOB))
        return max_int64(job->created, changed_at(condition_named(job->doc, "Suspended")));
    return timestamp_parse(doc_text(job->doc, "status.startTime"));
}

/* `start` is 0 for the job's own. */
static timestamp_ms by_jobs_limit(const struct cluster *cluster, const struct object *workload,
                                  timestamp_ms start)
{
    const struct object *job = owner_of(cluster, workload);
    const char *deadline = workload_kind_get(job ? job->id.kind : NULL)->deadline;
    timestamp_ms end;

    if (!start && job)
        start = started_at(job);
    if (is_of_one_pod(workload))
        return after(start, doc_integer(workload->doc, POD_DEADLINE, -1));
    if (!job || !deadline)
        return NO_END;
    end = after(start, doc_integer(job->doc, deadline, -1));
    return object_is(job, KIND_RAY_JOB)
               ? after(end, doc_integer(job->doc, "spec.ttlSecondsAfterFinished", 0))
               : end;
}

static timestamp_ms with_grace(const struct object *workload, timestamp_ms end)
{
    return after(end, workload_grace(workload) / 1000);
}

timestamp_ms workload_ends_by(const struct cluster *cluster, const struct object *workload)
{
    timestamp_ms admitted = changed_at(condition_holding(workload->doc, "Admitted"));

    if (!condition_holding(workload->doc, "Admitted"))
        return NO_END;
    return with_grace(workload, min_int64(by_kueues_limit(workload->doc, admitted),
                                          by_jobs_limit(cluster, workload, 0)));
}

timestamp_ms workload_would_end_by(const struct cluster *cluster, const struct object *workload,
                                   timestamp_ms start)
{
    return with_grace(workload, min_int64(by_kueues_limit(workload->doc, start),
                                          by_jobs_limit(cluster, workload, start)));
}
