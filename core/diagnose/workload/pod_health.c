/* Rules for a pod that has a node. Each is true if it has added a finding about the pod. */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/messages.h"

enum {
    SLOW_PULL_MS = 5 * 60 * 1000, /* Kueue's usual limit for pods to become ready */
    LOOPING_RESTARTS = 3,
};

static bool rule_node(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const struct object *node = cluster_find(diagnosis->cluster, KIND_NODE, "", pod->node_name);

    /* To its owner, a deleted pod is no fault: it has a replacement. */
    if (!node || !as_node(node)->not_ready || pod_is_finished(pod) ||
        (pod->object.terminating && &pod->object != diagnosis->object))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_NODE_NOT_READY, pod->object.id,
                "%s is on %s, which is not ready", subject, pod->node_name);
    if (*as_node(node)->trouble)
        finding_evidence(diagnosis->findings, "%s: %s", pod->node_name, as_node(node)->trouble);
    finding_remedy(diagnosis->findings,
                   "Repair %s, or delete the pod so that its replacement starts elsewhere",
                   pod->node_name);
    return true;
}

/* Runtimes wrap the registry's answer in several layers, each ending with a colon. */
static const char *innermost(const char *message)
{
    for (const char *at; (at = strstr(message, ": ")) && at[2];)
        message = at + 2;
    return message;
}

static bool fails_to_pull(const struct container_trouble *container)
{
    return strstr(container->waiting, "Image") ||
           streq(container->waiting, "RegistryUnavailable") ||
           streq(container->waiting, "SignatureValidationFailed");
}

static bool rule_pull(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    vec_each(container, &pod->trouble->containers) {
        const struct event *event;
        const char *message;

        if (!fails_to_pull(container))
            continue;
        event = latest_event(
            diagnosis->diagnoser, &pod->object, "Failed",
            arena_printf(diagnosis->arena, "Failed to pull image \"%s\"", container->image));
        if (!event && pod->images.count == 1)
            event =
                latest_event(diagnosis->diagnoser, &pod->object, "Failed", "Failed to pull image");
        message = event ? event->message : text_or(container->message, container->waiting);
        finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_IMAGE_PULL, pod->object.id,
                    "%s cannot pull its image %s: %s", subject, container->image,
                    innermost(message));
        finding_evidence(diagnosis->findings, "Container %s is in %s: %s", container->name,
                         container->waiting, message);
        finding_remedy(
            diagnosis->findings, "%s",
            message_match(REPORTER_REGISTRY, lowered(diagnosis->arena, message))->meaning);
        return true;
    }
    return false;
}

/* The kubelet counts such a try as a run, and backs off as it does after a crash. */
static bool never_ran(const struct container_trouble *container)
{
    return !container->running &&
           (streq(container->ended, "StartError") || streq(container->ended, "ContainerCannotRun"));
}

static bool rule_start(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    vec_each(container, &pod->trouble->containers) {
        const char *message = text_or(container->message, container->waiting);
        const char *remedy = "Create the missing object named above, or correct the container";

        if (!ends_with(container->waiting, "Error")) {
            if (!never_ran(container))
                continue;
            message = text_or(squeezed(diagnosis->arena, container->termination_message),
                              container->ended);
            remedy =
                "Correct its command, image or mounts. Its program never ran, so it has no log";
        }
        finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_CONTAINER_ERROR, pod->object.id,
                    "%s cannot start its container %s: %s", subject, container->name, message);
        finding_remedy(diagnosis->findings, "%s", message_remedy(message, remedy));
        return true;
    }
    return false;
}

/* The pod's newest event, if it has not started; an older one has been overtaken. */
static const struct event *last_step(struct diagnosis *diagnosis, const struct pod *pod)
{
    event_list events = pod->phase == POD_PENDING && *pod->node_name
                            ? diagnoser_events(diagnosis->diagnoser, &pod->object)
                            : (event_list){ 0 };

    return events.count ? events.items[events.count - 1] : NULL;
}

static bool rule_setup(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const struct event *event = last_step(diagnosis, pod);
    bool by_volume = event && (streq(event->reason, "FailedMount") ||
                               streq(event->reason, "FailedAttachVolume"));

    if (!by_volume && !(event && streq(event->reason, "FailedCreatePodSandBox")))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR,
                by_volume ? CAUSE_VOLUME_UNBOUND : CAUSE_CONTAINER_ERROR, pod->object.id,
                "%s cannot %s on %s: %s", subject, by_volume ? "mount a volume" : "be set up",
                pod->node_name, event->message);
    finding_remedy(diagnosis->findings,
                   by_volume ? "Create the missing object named above, or detach the volume from "
                               "the node that holds it"
                             : "Check the container runtime and the network plugin on that node");
    return true;
}

/* The text within the message's first quotes. */
static const char *quoted(struct arena *arena, const char *message)
{
    return text_or(text_after(arena, message, "\"", "\""), message);
}

static const struct event *unfinished_pull(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct event *pulling =
        last_step(diagnosis, pod) ? latest_event(diagnosis->diagnoser, &pod->object, "Pulling", "")
                                  : NULL;
    const struct event *pulled = pulling
                                     ? latest_event(diagnosis->diagnoser, &pod->object, "Pulled",
                                                    quoted(diagnosis->arena, pulling->message))
                                     : NULL;

    return pulled && pulled->last >= pulling->last ? NULL : pulling;
}

static bool has_crashed(const struct pod *pod)
{
    vec_each(container, &pod->trouble->containers)
        if (container->exit_code != 0 && !container->running)
            return true;
    return false;
}

static bool rule_slow_pull(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const struct event *pulling = unfinished_pull(diagnosis, pod);
    struct arena *arena = diagnosis->arena;
    int64_t elapsed;

    if (!pulling || has_crashed(pod))
        return false;
    elapsed = diagnosis->diagnoser->now - pulling->first;
    finding_add(diagnosis->findings, elapsed >= SLOW_PULL_MS ? SEVERITY_ERROR : SEVERITY_NOTE,
                CAUSE_SLOW_IMAGE_PULL, pod->object.id,
                "%s has been pulling the image %s on %s for %s", subject,
                quoted(arena, pulling->message), pod->node_name,
                duration_format(arena, elapsed / 1000));
    finding_evidence(diagnosis->findings, "There is a Pulling event and no Pulled event");
    finding_remedy(diagnosis->findings,
                   "Wait, pull the image onto the nodes beforehand, or use a smaller one");
    finding_remedy(diagnosis->findings,
                   "If Kueue evicts it first, lengthen waitForPodsReady.timeout "
                   "or use restartPolicy OnFailure");
    return true;
}

static void advise_logs(struct diagnosis *diagnosis, const struct pod *pod,
                        const struct container_trouble *container)
{
    const char *remedy = message_remedy(container->termination_message, NULL);

    if (*container->termination_message)
        finding_evidence(diagnosis->findings, "Its termination message: %s",
                         trimmed(diagnosis->arena, container->termination_message));
    if (remedy)
        finding_remedy(diagnosis->findings, "%s", remedy);
    else
        finding_remedy(diagnosis->findings, "Read its log: gpuadm pod logs %s -c %s%s",
                       target_path(diagnosis->arena, pod->object.id), container->name,
                       container->restarts ? " --previous" : "");
}

static bool has_recovered(const struct pod *pod, const struct container_trouble *container)
{
    return container->running && !pod->trouble->not_ready;
}

static bool rule_memory(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    vec_each(container, &pod->trouble->containers) {
        if (!streq(container->ended, "OOMKilled"))
            continue;
        finding_add(diagnosis->findings,
                    has_recovered(pod, container) ? SEVERITY_WARNING : SEVERITY_ERROR,
                    CAUSE_OOM_KILLED, pod->object.id,
                    "%s ran out of memory: %scontainer %s was killed %s%s", subject,
                    container->is_init ? "init " : "", container->name,
                    *container->memory_limit ? "at its limit of " : "by its node, having no limit",
                    container->memory_limit);
        finding_evidence(diagnosis->findings,
                         "OOMKilled with exit code %lld; restarts so far: %lld",
                         (long long)container->exit_code, (long long)container->restarts);
        finding_remedy(diagnosis->findings, "%s",
                       container->is_init
                           ? message_match(REPORTER_INIT_MEMORY, container->name)->meaning
                           : "Give it more memory, or choose a larger size");
        return true;
    }
    return false;
}

/* A program that acts as the pod's service account, and dies of being refused. */
static bool rule_rights(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    vec_each(container, &pod->trouble->containers)
        if (!has_recovered(pod, container) &&
            strstr(container->termination_message, FORBIDDEN_WORDS))
            return diagnose_refusal(diagnosis->cluster, pod->object.id, subject,
                                    trimmed(diagnosis->arena, container->termination_message),
                                    diagnosis->findings);
    return false;
}

static bool report_probe(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    vec_each(container, &pod->trouble->containers) {
        const struct event *kill, *probe;

        if (has_recovered(pod, container) || container->restarts < LOOPING_RESTARTS)
            continue;
        kill =
            latest_event(diagnosis->diagnoser, &pod->object, "Killing",
                         arena_printf(diagnosis->arena, "Container %s failed ", container->name));
        if (!kill)
            continue;
        probe = latest_event(diagnosis->diagnoser, &pod->object, "Unhealthy",
                             strstr(kill->message, "startup probe") ? "Startup" : "Liveness");
        finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_CRASH_LOOP, pod->object.id,
                    "%s keeps being stopped by its probe: container %s ended with exit code %lld "
                    "and has restarted %lld times",
                    subject, container->name, (long long)container->exit_code,
                    (long long)container->restarts);
        finding_evidence(diagnosis->findings, "%s", (probe ? probe : kill)->message);
        finding_remedy(diagnosis->findings,
                       "Correct the probe, or give it longer if the program is slow to start");
        advise_logs(diagnosis, pod, container);
        return true;
    }
    return false;
}

static bool rule_crash(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    if (report_probe(diagnosis, pod, subject))
        return true;
    vec_each(container, &pod->trouble->containers) {
        bool looping = streq(container->waiting, "CrashLoopBackOff") ||
                       (container->restarts >= (container->running ? LOOPING_RESTARTS : 1) &&
                        container->exit_code != 0);

        if (has_recovered(pod, container) ||
            !(looping || (!container->running && container->exit_code != 0)))
            continue;
        finding_add(diagnosis->findings, SEVERITY_ERROR,
                    looping ? CAUSE_CRASH_LOOP : CAUSE_WORKLOAD_FAILED, pod->object.id,
                    "%s %s: %scontainer %s ended with exit code %lld%s", subject,
                    looping ? "keeps crashing" : "has failed", container->is_init ? "init " : "",
                    container->name, (long long)container->exit_code,
                    looping ? arena_printf(diagnosis->arena, " and has restarted %lld times",
                                           (long long)container->restarts)
                            : "");
        advise_logs(diagnosis, pod, container);
        return true;
    }
    return false;
}

static enum cause cause_of_end(const struct pod_trouble *trouble)
{

    if (starts_with(trouble->reason, "OutOf"))
        return strchr(trouble->reason, '/') ? CAUSE_GPUS_EXHAUSTED : CAUSE_CPU_MEMORY_EXHAUSTED;
    return CAUSE_WORKLOAD_FAILED;
}

static bool rule_evicted(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const char *message = trimmed(diagnosis->arena, pod->trouble->message);

    if (pod->phase != POD_FAILED || !streq(pod->trouble->reason, "Evicted"))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_WORKLOAD_FAILED, pod->object.id,
                "%s was evicted by the kubelet of %s: %s", subject,
                text_or(pod->node_name, "its node"), text_or(message, "no reason is given"));
    finding_remedy(diagnosis->findings, "%s", message_match(REPORTER_EVICTION, message)->meaning);
    return true;
}

/* The kubelet or the control plane ended it, rather than its own containers. */
static bool rule_ended_from_outside(struct diagnosis *diagnosis, const struct pod *pod,
                                    const char *subject)
{
    const struct pod_trouble *trouble = pod->trouble;
    enum cause cause = cause_of_end(trouble);

    if (pod->phase != POD_FAILED || (!*trouble->reason && trouble->containers.count > 0))
        return false;
    /* A faulty node rejects more pods than rule_node_devices lists. */
    if (streq(trouble->reason, "UnexpectedAdmissionError") && findings_blocker(diagnosis->findings))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, cause, pod->object.id,
                "%s has failed on %s: %s", subject, text_or(pod->node_name, "no node"),
                text_or(trouble->message, text_or(trouble->reason, "no reason is given")));

    finding_remedy(diagnosis->findings, "%s",
                   message_remedy(trouble->message, "Fix the error above, and start it again"));
    return true;
}

/* A new pod is no progress if those before it have just failed, one after another. */
static bool is_carried_on(const struct diagnosis *diagnosis)
{
    enum { RECENT_MS = 60 * 60 * 1000, REPEATED = 2 };
    size_t unfinished = 0, serving = 0, lasting = 0, failures = 0, evictions = 0;

    if (diagnosis->stopped || workload_has_ended(diagnosis->root->doc))
        return workload_outcome(diagnosis->root->doc) != OUTCOME_FAILED;
    vec_each(entry, &diagnosis->pods) {
        const struct pod *pod = *entry;
        int64_t age = diagnosis->diagnoser->now - pod->object.created;
        bool just_failed = pod->phase == POD_FAILED && age < RECENT_MS;

        unfinished += !pod_is_finished(pod);
        serving += pod_is_serving(pod);
        lasting += pod_is_serving(pod) && age >= PROGRESS_DEADLINE_MS;
        failures += just_failed;
        evictions += just_failed && streq(pod->trouble->reason, "Evicted");
    }
    /* A pod is ready for a while before it has filled its node's disk or memory. */
    if (evictions >= REPEATED)
        return lasting > 0;
    return serving > 0 || (unfinished > 0 && failures < REPEATED);
}

static bool is_of_succeeded_job(const struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct object *job = ended_job_above(diagnosis->cluster, &pod->object);

    return job && workload_outcome(job->doc) == OUTCOME_SUCCEEDED;
}

/* A failed pod that has been replaced, or whose job went on to succeed, is history. */
static pod_list current_pods(const struct diagnosis *diagnosis)
{
    bool carries_on = is_carried_on(diagnosis);
    pod_list pods = { 0 };

    vec_each(pod, &diagnosis->pods) {
        bool is_history =
            (*pod)->object.terminating ||
            ((*pod)->phase == POD_FAILED && (carries_on || is_of_succeeded_job(diagnosis, *pod)));
        bool matters = &(*pod)->object == diagnosis->object || !is_history;

        /* Sidecars are killed when a pod succeeds, which is no failure. */
        if ((matters && (*pod)->phase != POD_SUCCEEDED) ||
            pod_is_overdue(*pod, diagnosis->diagnoser->now))
            vec_push(diagnosis->arena, &pods, *pod);
    }
    return pods;
}

static const char *subject_of(const struct diagnosis *diagnosis, const struct pod *pod)
{
    if (diagnosis->root == &pod->object)
        return target_text(diagnosis->arena, pod->object.id);
    return arena_printf(diagnosis->arena, "Pod %s of %s %s", pod->object.id.name,
                        diagnosis->root->id.kind->name, diagnosis->root->id.name);
}

/* Folds the findings from `from` on into one from `first` on, if that has their cause. */
static bool merge_repeat(struct findings *findings, size_t first, size_t from)
{
    for (size_t i = first; i < from; i++) {
        if (findings->list.items[i].cause == findings->list.items[from].cause &&
            findings->list.items[i].severity >= findings->list.items[from].severity) {
            vec_push(findings->arena, &findings->list.items[i].evidence,
                     arena_printf(findings->arena, "The same applies to %s",
                                  findings->list.items[from].target.name));
            findings->list.count = from;
            return true;
        }
    }
    return false;
}

void examine_pods(struct diagnosis *diagnosis)
{
    /* Earlier trouble causes later trouble: workers crash while their head waits for a node. */
    static bool (*const rules[])(struct diagnosis *, const struct pod *, const char *) = {
        rule_gates,        rule_lsf_pod,   rule_scheduler,
        rule_placement,    rule_node,      rule_terminating,
        rule_node_devices, rule_evicted,   rule_ended_from_outside,
        rule_pull,         rule_start,     rule_setup,
        rule_slow_pull,    rule_memory,    rule_rights,
        rule_crash,        rule_not_ready, rule_starting,
    };
    enum { MOST_REPEATS = 4 };
    pod_list pods = current_pods(diagnosis);
    const char **subjects = arena_alloc(diagnosis->arena, pods.count, sizeof(*subjects));
    size_t first = diagnosis->findings->list.count;

    for (size_t at = 0; at < pods.count; at++)
        subjects[at] = subject_of(diagnosis, pods.items[at]);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        size_t repeats = 0;

        for (size_t at = 0; at < pods.count && repeats < MOST_REPEATS; at++) {
            size_t from = diagnosis->findings->list.count;

            if (subjects[at] && rules[i](diagnosis, pods.items[at], subjects[at])) {
                subjects[at] = NULL;
                repeats += merge_repeat(diagnosis->findings, first, from);
            }
        }
        if (diagnosis->diagnoser->brief && findings_blocker(diagnosis->findings))
            return;
    }
}
