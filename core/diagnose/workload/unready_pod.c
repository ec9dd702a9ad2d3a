/* The last rules for a pod that has a node: it is not ready, and nothing has plainly failed. */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/messages.h"
#include "core/model/workloads/status.h"

/* A pod is not ready once one of its containers has ended, however well the others work. */
static bool has_done_a_part(const struct pod *pod)
{
    size_t ended = 0;

    vec_each(run, &pod->trouble->runs) {
        if (run->ended ? run->exit_code != 0 : !run->ready)
            return false;
        ended += run->ended;
    }
    return ended > 0 && ended < pod->trouble->runs.count && pod->trouble->containers.count == 0;
}

static bool is_unready(const struct pod *pod)
{
    if (pod_is_finished(pod) || pod->object.terminating || !*pod->node_name)
        return false;
    return pod->phase != POD_RUNNING || (!pod_is_serving(pod) && !has_done_a_part(pod));
}

/* The container that holds the pod up, if it runs; else NULL. */
static const struct container_run *unready_container(const struct pod *pod)
{
    vec_each(run, &pod->trouble->runs)
        if (!run->ended && (run->is_init || !run->ready))
            return run;
    return NULL;
}

static const char *pod_state(struct arena *arena, const struct pod *pod)
{
    const struct container_run *run = unready_container(pod);
    const struct container_trouble *waiting = pod->trouble->containers.items;

    if (run && run->is_init)
        return arena_printf(arena, "waiting for its init container %s", run->name);
    if (waiting && *waiting->waiting)
        return arena_printf(arena, "in %s", waiting->waiting);
    return pod->phase == POD_RUNNING ? "running but not ready" : pod_phase_name(pod->phase);
}

static const char *pod_quote(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct event *warning = latest_warning(diagnosis->diagnoser, &pod->object);
    const char *message = pod->trouble->message;

    /* What kept it from a node is over. */
    if (warning && !streq(warning->reason, "FailedScheduling"))
        return trimmed(diagnosis->arena, warning->message);
    vec_each(container, &pod->trouble->containers)
        message = text_or(message, container->message);
    return text_or(message, pod->phase == POD_RUNNING ? pod->trouble->unready : NULL);
}

static void advise_on_pod(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct container_run *run = unready_container(pod);
    struct findings *findings = diagnosis->findings;

    if (run && run->is_init)
        finding_remedy(findings, "%s", message_match(REPORTER_INIT_WAIT, run->name)->meaning);
    else if (run)
        finding_remedy(findings, "Check the probes of container %s, and what they ask for",
                       run->name);
    if (run)
        finding_remedy(findings, "Read its log: gpuadm pod logs %s -c %s",
                       target_path(diagnosis->arena, pod->object.id), run->name);
    else if (pod->phase == POD_RUNNING)
        finding_remedy(findings, "Check its probes and readiness gates, and read its log");
    else
        finding_remedy(
            findings,
            "Read the kubelet's log on %s: it may still be pulling an image, or mounting a volume",
            pod->node_name);
}

static void cite_failed_pods(struct diagnosis *diagnosis)
{
    const struct pod *latest = NULL;

    vec_each(pod, &diagnosis->pods)
        if ((*pod)->phase == POD_FAILED &&
            (!latest || (*pod)->object.created > latest->object.created))
            latest = *pod;
    if (latest)
        finding_evidence(diagnosis->findings, "Before it, %s%s%s",
                         pod_fault(diagnosis->arena, latest), *latest->trouble->message ? ": " : "",
                         latest->trouble->message);
}

/* A probe only says that the program is not ready. Its controller may know why. */
static const char *cite_owner(struct diagnosis *diagnosis)
{
    const struct object *root = diagnosis->root;
    const char *part =
        object_is(root, KIND_POD) ? NULL : status_unfinished_part(diagnosis->arena, root->doc);

    if (part)
        finding_evidence(diagnosis->findings, "%s %s: %s", root->id.kind->name, root->id.name,
                         part);
    return part;
}

bool rule_not_ready(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const struct finding *blocker = findings_blocker(diagnosis->findings);
    timestamp_ms since = max_int64(pod_progressed(pod), pod->trouble->unready_since);
    const char *quote, *remedy;

    if (!is_unready(pod) || !is_late(diagnosis, since) ||
        (blocker && blocker->cause != CAUSE_NOT_READY))
        return false;
    quote = pod_quote(diagnosis, pod);
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_NOT_READY, pod->object.id,
                "%s has been %s on %s for %s%s%s", subject, pod_state(diagnosis->arena, pod),
                pod->node_name, time_since(diagnosis, since),
                quote ? ": " : ", and no event says why", text_or(quote, ""));
    cite_failed_pods(diagnosis);
    remedy = message_remedy(quote, message_remedy(cite_owner(diagnosis), NULL));
    if (remedy)
        finding_remedy(diagnosis->findings, "%s", remedy);
    else
        advise_on_pod(diagnosis, pod);
    return true;
}

bool rule_starting(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    /* It was ready, or it would have been not ready since its start. */
    bool relapsed = pod_progressed(pod) &&
                    pod->trouble->unready_since - pod_progressed(pod) >= PROGRESS_DEADLINE_MS;
    const char *quote;

    if (!is_unready(pod) || findings_blocker(diagnosis->findings))
        return false;
    quote = pod_quote(diagnosis, pod);
    finding_add(diagnosis->findings, relapsed ? SEVERITY_WARNING : SEVERITY_NOTE,
                relapsed ? CAUSE_NOT_READY : CAUSE_STARTING, pod->object.id,
                "%s is on %s, but %s%s%s", subject, pod->node_name,
                relapsed                    ? "is no longer ready"
                : pod->phase == POD_RUNNING ? "is not ready yet"
                                            : "has not started yet",
                quote ? ": " : "", text_or(quote, ""));
    return true;
}
