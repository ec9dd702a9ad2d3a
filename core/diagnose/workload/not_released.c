/* Work that has ended, and still holds accelerators or quota. */
#include "core/diagnose/diagnosis.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/kueue/workload.h"

static bool is_usual_sidecar(const char *name)
{
    static const char *const names[] = { "istio-proxy",     "linkerd-proxy", "oauth-proxy",
                                         "kube-rbac-proxy", "vault-agent",   "cloud-sql-proxy",
                                         "envoy",           "fluent",        "otc-container",
                                         "sidecar" };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strstr(name, names[i]))
            return true;
    return false;
}

/* The container that did the pod's work, if it ended long ago and only sidecars run on; or NULL. */
static const struct container_run *outlived_container(const struct pod *pod, timestamp_ms now)
{
    const struct container_run *ended = NULL;
    const struct owner *owner = &pod->object.owner;
    bool of_job = workload_kind_get(kind_named(owner->api_version, owner->kind))->runs_once;
    bool any_runs = false, only_sidecars = true;

    vec_each(run, &pod->trouble->runs) {
        if (run->ended && (!ended || run->has_devices || (run->is_first && !ended->has_devices)))
            ended = run;
        if (!run->ended && run->has_devices)
            return NULL;
        any_runs |= !run->ended;
        only_sidecars &= run->ended || is_usual_sidecar(run->name);
    }
    if (pod->phase != POD_RUNNING || !ended || !any_runs)
        return NULL;
    /* The steps of a pipeline's pod end one after another. */
    if (!ended->has_devices && !only_sidecars && !(of_job && ended->is_first))
        return NULL;
    return now - ended->since >= PROGRESS_DEADLINE_MS ? ended : NULL;
}

/* The job above the object, if it ended long enough ago to have cleaned up; or NULL. */
static const struct object *dead_job(const struct diagnoser *diagnoser, const struct object *object)
{
    const struct object *job = ended_job_above(diagnoser->cluster, object);
    int64_t kept_ms;

    if (!job)
        return NULL;
    kept_ms =
        1000 * clamp_int64(doc_integer(job->doc, "spec.ttlSecondsAfterFinished", 0), 0, INT32_MAX);
    return diagnoser->now - max_int64(workload_ended_at(job->doc), job->created) >=
                   PROGRESS_DEADLINE_MS + kept_ms
               ? job
               : NULL;
}

static bool holds_accelerators(const struct diagnosis *diagnosis, const struct pod *pod)
{
    return pod_holds_resources(pod) && !pod->object.terminating &&
           pod_accelerators(diagnosis->arena, diagnosis->cluster, pod).count > 0;
}

static const char *held_text(const struct diagnosis *diagnosis, const struct pod *pod)
{
    resource_list held = pod_accelerators(diagnosis->arena, diagnosis->cluster, pod);

    return resources_text(diagnosis->arena, held.count ? &held : &pod->requests);
}

static bool report_sidecar(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct container_run *ended = outlived_container(pod, diagnosis->diagnoser->now);
    struct arena *arena = diagnosis->arena;
    string_list running = { 0 };

    if (!ended || pod->object.terminating)
        return false;
    vec_each(run, &pod->trouble->runs)
        if (!run->ended)
            vec_push(arena, &running, run->name);
    finding_add(
        diagnosis->findings, SEVERITY_ERROR, CAUSE_NOT_RELEASED, pod->object.id,
        "%s is kept running by %s, and still holds %s on %s, though its container %s has ended",
        target_text(arena, pod->object.id), strings_phrase(arena, &running, 3),
        held_text(diagnosis, pod), pod->node_name, ended->name);
    if (ended->since)
        finding_evidence(diagnosis->findings, "Container %s ended with exit code %lld, %s ago",
                         ended->name, (long long)ended->exit_code,
                         time_since(diagnosis, ended->since));
    finding_remedy(diagnosis->findings, "Stop the sidecar, or delete %s",
                   target_text(arena, diagnosis->root->id));
    finding_remedy(diagnosis->findings,
                   "For the next run, turn off its injection, or make it an init container with "
                   "restartPolicy Always, which ends with the pod");
    return true;
}

static void report_job(struct diagnosis *diagnosis, const struct object *job, const char *held)
{
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_NOT_RELEASED, job->id,
                "%s has %s, but still holds %s", target_text(diagnosis->arena, job->id),
                workload_outcome(job->doc) == OUTCOME_FAILED ? "failed" : "finished", held);
    finding_remedy(diagnosis->findings, "Save its logs, and delete it");
    if (object_is(job, KIND_RAY_JOB) && !doc_flag(job->doc, "spec.shutdownAfterJobFinishes", false))
        finding_remedy(diagnosis->findings, "For the next run, set shutdownAfterJobFinishes");
}

static bool report_member(struct diagnosis *diagnosis, const struct object *object)
{
    struct arena *arena = diagnosis->arena;
    const struct object *job;

    if (object_is(object, KIND_POD)) {
        const struct pod *pod = as_pod(object);

        job = holds_accelerators(diagnosis, pod) ? dead_job(diagnosis->diagnoser, object) : NULL;
        if (job)
            report_job(diagnosis, job,
                       arena_printf(arena, "%s on %s, through its pod %s",
                                    held_text(diagnosis, pod), pod->node_name, object->id.name));
        return job || report_sidecar(diagnosis, pod);
    }
    if (!object_is(object, KIND_WORKLOAD) || as_workload(object)->state == WORKLOAD_FINISHED ||
        !*as_workload(object)->cluster_queue)
        return false;
    job = dead_job(diagnosis->diagnoser, object);
    if (job)
        report_job(
            diagnosis, job,
            arena_printf(arena, "quota in ClusterQueue %s", as_workload(object)->cluster_queue));
    return job != NULL;
}

/* Its controller deletes its pods within moments of a stop. */
static bool report_stopped(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct object *root = diagnosis->root;
    const char *stop = doc_text(root->doc, NOTEBOOK_STOP);
    timestamp_ms since = timestamp_parse(
        text_or(stop, doc_text(condition_holding(root->doc, "Suspended"), "lastTransitionTime")));

    if (!holds_accelerators(diagnosis, pod) || !is_late(diagnosis, since))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_NOT_RELEASED, root->id,
                "%s was stopped %s ago, but its pod %s still holds %s on %s",
                target_text(diagnosis->arena, root->id), time_since(diagnosis, since),
                pod->object.id.name, held_text(diagnosis, pod), pod->node_name);
    finding_remedy(diagnosis->findings, "Check that the %s controller runs, and read its log",
                   root->id.kind->name);
    return true;
}

void examine_release(struct diagnosis *diagnosis)
{
    vec_each(member, &diagnosis->members)
        if (report_member(diagnosis, member->object))
            return;
    if (!diagnosis->stopped || object_is(diagnosis->root, KIND_OTHER))
        return;
    vec_each(pod, &diagnosis->pods)
        if (report_stopped(diagnosis, *pod))
            return;
}

/* It looks at every pod, so it is left out of a list. */
void cite_unreleased(struct diagnosis *diagnosis)
{
    struct diagnoser *diagnoser = diagnosis->diagnoser;
    struct arena *arena = diagnosis->arena;
    struct finding *finding = NULL;
    string_list holders = { 0 };

    for (size_t i = diagnosis->findings->list.count; i-- > diagnosis->first;) {
        enum cause cause = diagnosis->findings->list.items[i].cause;

        if (cause == CAUSE_GPUS_EXHAUSTED || cause == CAUSE_GPUS_FRAGMENTED ||
            cause == CAUSE_RESOURCE_QUOTA)
            finding = &diagnosis->findings->list.items[i];
    }
    if (!finding || diagnoser->brief)
        return;
    cluster_each(object, diagnoser->cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (finding->cause == CAUSE_RESOURCE_QUOTA &&
            !streq(object->id.namespace, diagnosis->object->id.namespace))
            continue;
        if (holds_accelerators(diagnosis, pod) &&
            (outlived_container(pod, diagnoser->now) || dead_job(diagnoser, object)))
            vec_push(arena, &holders,
                     arena_printf(arena, "%s (%s on %s)",
                                  pod_workload_label(arena, diagnoser->cluster, pod),
                                  held_text(diagnosis, pod), pod->node_name));
    }
    if (holders.count > 0)
        vec_push(arena, &finding->evidence,
                 arena_printf(arena, "Work that has ended still holds accelerators: %s",
                              strings_phrase(arena, &holders, MOST_EVIDENCE)));
}
