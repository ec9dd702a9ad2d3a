/* Rules for a pod that has no node yet. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/messages.h"
#include "core/diagnose/queue/queue_health.h"

static const char *schedulers_word(struct diagnosis *diagnosis, const struct pod *pod)
{
    const struct event *event =
        latest_event(diagnosis->diagnoser, &pod->object, "FailedScheduling", "");
    const char *message = text_or(pod->trouble->unscheduled, event ? event->message : "");
    const char *end = strstr(message, " no new claims to deallocate");

    end = end ? end : strstr(message, " preemption: ");
    return end ? arena_strndup(diagnosis->arena, message, (size_t)(end - message)) : message;
}

/* What is left to say of Kueue's gate when no Workload has explained it. */
static bool explain_kueues_gate(struct diagnosis *diagnosis, const struct pod *pod,
                                const char *subject)
{
    const struct cluster *cluster = diagnosis->cluster;
    const struct controller *kueue = controller_of(kind_get(KIND_WORKLOAD));
    struct workload_info info = { .arena = diagnosis->arena,
                                  .namespace = pod->object.id.namespace,
                                  .queue = labels_value(&pod->object.labels,
                                                        "kueue.x-k8s.io/queue-name") };
    const char *fault;

    if (*info.queue && cluster_knows(cluster, KIND_BIT(KIND_LOCAL_QUEUE)) &&
        cluster_count(cluster, KIND_LOCAL_QUEUE) > 0 &&
        !cluster_find(cluster, KIND_LOCAL_QUEUE, info.namespace, info.queue)) {
        explain_inadmissible(diagnoser_kueue(diagnosis->diagnoser),
                             &(struct admission_result){ &info }, pod->object.id, subject,
                             diagnosis->findings);
        return true;
    }
    if (!(fault = diagnoser_controller_fault(diagnosis->diagnoser, kueue->name)))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, pod->object.id,
                "%s waits for Kueue to remove its scheduling gate, but Kueue is down: %s", subject,
                fault);
    finding_remedy(diagnosis->findings, "Read the log of the %s pod, and restart it", kueue->name);
    return true;
}

bool rule_gates(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    const string_list *gates = &pod->rules->gates;
    bool by_kueue = gates->count > 0 && starts_with(gates->items[0], "kueue.x-k8s.io/");

    if (!pod_awaits_node(pod) || gates->count == 0)
        return false;
    if (by_kueue && !findings_blocker(diagnosis->findings) &&
        explain_kueues_gate(diagnosis, pod, subject))
        return true;
    finding_add(diagnosis->findings,
                by_kueue && findings_blocker(diagnosis->findings) ? SEVERITY_NOTE : SEVERITY_ERROR,
                CAUSE_SCHEDULING_GATED, pod->object.id,
                "%s is held back from the scheduler by the gate %s", subject,
                strings_phrase(diagnosis->arena, gates, 3));
    finding_remedy(
        diagnosis->findings,
        by_kueue ? "Kueue removes it when it admits the pod's Workload; check that Kueue is running"
                 : "Check the controller that set the gate, since only that controller should "
                   "remove it");
    return true;
}

static bool is_new(const struct diagnosis *diagnosis, const struct pod *pod)
{
    return diagnosis->diagnoser->now - pod->object.created < GRACE_MS;
}

static void report_no_scheduler(struct diagnosis *diagnosis, const struct pod *pod,
                                const char *subject)
{
    const char *fault = diagnoser_controller_fault(diagnosis->diagnoser, pod->scheduler);
    const struct string_set *schedulers = diagnoser_schedulers(diagnosis->diagnoser);
    string_list working = { 0 };

    vec_each(name, &schedulers->keys)
        if (!streq(*name, pod->scheduler))
            vec_push(diagnosis->arena, &working, *name);
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_SCHEDULER_MISSING, pod->object.id,
                "%s waits for the scheduler %s, which has never looked at it%s", subject,
                pod->scheduler, did_you_mean(diagnosis->arena, &working, pod->scheduler));
    finding_evidence(diagnosis->findings, "%s",
                     text_or(fault, "It has no PodScheduled condition and no scheduling event"));
    finding_remedy(diagnosis->findings, streq(pod->scheduler, DEFAULT_SCHEDULER)
                                            ? "Check that kube-scheduler is running"
                                            : "Start that scheduler, or remove spec.schedulerName");
}

bool rule_scheduler(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    if (!pod_awaits_node(pod) || streq(pod->scheduler, DEFAULT_SCHEDULER) ||
        *schedulers_word(diagnosis, pod) ||
        (is_new(diagnosis, pod) &&
         set_has(diagnoser_schedulers(diagnosis->diagnoser), pod->scheduler)))
        return false;
    report_no_scheduler(diagnosis, pod, subject);
    return true;
}

/* The taint in an older scheduler's "taint {key: value}" that the pod seems meant to tolerate. */
static const char *missed_taint(struct arena *arena, const struct pod *pod, const char *message)
{
    for (const char *at = message; (at = strstr(at, "taint {")); at++) {
        const char *key = text_after(arena, at, "taint {", ":}");
        struct taint taint = { key, "", EFFECT_NO_SCHEDULE };

        if (!taint_is_transient(&taint) &&
            (tolerations_near(&pod->tolerations, &taint) || resources_find(&pod->requests, key)))
            return key;
    }
    return NULL;
}

static struct message_pattern sign_in(struct arena *arena, const struct pod *pod,
                                      const char *message)
{

    const char *taint = missed_taint(arena, pod, message);
    const struct message_pattern *sign = message_match(REPORTER_SCHEDULER, message);

    if (taint)
        return (struct message_pattern){ REPORTER_SCHEDULER, "", CAUSE_UNTOLERATED_TAINT,
                                         arena_printf(arena, "it does not tolerate the taint %s",
                                                      taint) };

    if (sign->cause == CAUSE_VOLUME_UNBOUND || sign->cause == CAUSE_PLACEMENT_RULE)
        return *sign;
    vec_each(request, &pod->requests)
        if (is_extended(request->name) &&
            strstr(message, arena_printf(arena, "Insufficient %s", request->name)))
            return (struct message_pattern){ REPORTER_SCHEDULER, "", CAUSE_GPUS_EXHAUSTED,
                                             arena_printf(
                                                 arena, "no node that it may use has %lld %s free",
                                                 (long long)request->amount, request->name) };
    return *sign;
}

static void read_message(struct diagnosis *diagnosis, const struct pod *pod, const char *subject,
                         const char *message)
{
    struct message_pattern sign = sign_in(diagnosis->arena, pod, message);

    finding_add(diagnosis->findings, SEVERITY_ERROR, sign.cause, pod->object.id,
                "%s is not scheduled: according to the scheduler's message, %s", subject,
                sign.meaning);
    if (sign.cause == CAUSE_GPUS_EXHAUSTED && strstr(message, "untolerated taint(s)"))
        finding_evidence(diagnosis->findings,
                         "Other nodes may have room, behind taints that the message does not name");
    finding_remedy(diagnosis->findings,
                   cluster_knows(diagnosis->cluster, KINDS_CAPACITY)
                       ? "Compare with `gpuadm simulate fit`, which lists what it does not model"
                       : "Someone who may read all nodes and pods can get the exact cause from the "
                         "same command");
}

static const struct object *unbound_claim(const struct diagnosis *diagnosis, const struct pod *pod)
{
    vec_each(name, &pod->rules->volume_claims) {
        const struct object *claim =
            cluster_find(diagnosis->cluster, KIND_VOLUME_CLAIM, pod->object.id.namespace, *name);

        if (claim && !*doc_text(claim->doc, "spec.volumeName"))
            return claim;
    }
    return NULL;
}

/* A claim that binds late holds the pod up after a node was found, and without a word from the
 * scheduler. */
static void report_provisioning(struct diagnosis *diagnosis, const struct pod *pod,
                                const char *subject, const struct object *claim)
{
    finding_add(diagnosis->findings, is_new(diagnosis, pod) ? SEVERITY_NOTE : SEVERITY_ERROR,
                CAUSE_VOLUME_UNBOUND, pod->object.id,
                "%s waits for the claim %s (StorageClass %s), for which no volume has been created",
                subject, claim->id.name,
                text_or(doc_text(claim->doc, "spec.storageClassName"), "none"));
    finding_remedy(diagnosis->findings, "Check the provisioner of that class, and its capacity");
}

static void cite_examples(struct diagnosis *diagnosis, struct finding *finding,
                          const struct pod *pod)
{
    const char *message = schedulers_word(diagnosis, pod);
    const struct object *claim = unbound_claim(diagnosis, pod);
    const struct event *event = claim && finding->cause == CAUSE_VOLUME_UNBOUND
                                    ? latest_event(diagnosis->diagnoser, claim, "", "")
                                    : NULL;

    if (event)
        vec_push(diagnosis->arena, &finding->evidence,
                 arena_printf(diagnosis->arena, "Claim %s: %s: %s", claim->id.name, event->reason,
                              event->message));
    if (*message)
        vec_push(diagnosis->arena, &finding->evidence,
                 arena_printf(diagnosis->arena, "The scheduler says: %s", message));
}

/* For a pod whose wait the simulation does not explain, or where the nodes are unknown. */
static void report_unexplained(struct diagnosis *diagnosis, const struct pod *pod,
                               const char *subject)
{
    const char *message = schedulers_word(diagnosis, pod);
    const struct object *claim = unbound_claim(diagnosis, pod);

    if (*message)
        read_message(diagnosis, pod, subject, message);
    else if (claim)
        report_provisioning(diagnosis, pod, subject, claim);
    else if (diagnoser_sim(diagnosis->diagnoser) && pod->object.created && !is_new(diagnosis, pod))
        report_no_scheduler(diagnosis, pod, subject);
    else
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING, pod->object.id,
                    "%s has not been scheduled yet", subject);
}

bool rule_placement(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    struct findings *findings = diagnosis->findings;
    size_t first = findings->list.count;
    struct pending_pod pending;

    if (!pod_awaits_node(pod))
        return false;
    pending = pending_pod_of(diagnosis, pod, pod->object.id, subject);
    if (*pod->trouble->nominated)
        finding_add(findings, SEVERITY_WARNING, CAUSE_STARTING, pod->object.id,
                    "%s has preempted others on %s, and waits for them to leave", subject,
                    pod->trouble->nominated);
    else if (!diagnoser_explain_unplaced(diagnosis->diagnoser, &pending, findings))
        report_unexplained(diagnosis, pod, subject);
    cite_examples(diagnosis, &findings->list.items[first], pod);
    return true;
}
