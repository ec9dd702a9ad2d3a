/* Rules for a pod that has no node yet. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/messages.h"
#include "core/diagnose/queue/queue_health.h"

static const char *schedulers_word(struct patient *patient, const struct pod *pod)
{
    const struct event *event = latest_event(patient->doctor, &pod->object, "FailedScheduling", "");
    const char *message = text_or(pod->trouble->unscheduled, event ? event->message : "");
    const char *end = strstr(message, " no new claims to deallocate");

    end = end ? end : strstr(message, " preemption: ");
    return end ? arena_strndup(patient->arena, message, (size_t)(end - message)) : message;
}

/* What is left to say of Kueue's gate when no Workload has explained it. */
static bool explain_kueues_gate(struct patient *patient, const struct pod *pod, const char *subject)
{
    const struct cluster *cluster = patient->cluster;
    const struct controller *kueue = controller_of(kind_get(KIND_WORKLOAD));
    struct ticket ticket = { .arena = patient->arena,
                             .namespace = pod->object.id.namespace,
                             .queue =
                                 labels_value(&pod->object.labels, "kueue.x-k8s.io/queue-name") };
    const char *fault;

    if (*ticket.queue && cluster_knows(cluster, KIND_BIT(KIND_LOCAL_QUEUE)) &&
        cluster_count(cluster, KIND_LOCAL_QUEUE) > 0 &&
        !cluster_find(cluster, KIND_LOCAL_QUEUE, ticket.namespace, ticket.queue)) {
        explain_ruling(doctor_kueue(patient->doctor), &(struct ruling){ &ticket }, pod->object.id,
                       subject, patient->findings);
        return true;
    }
    if (!(fault = doctor_controller_fault(patient->doctor, kueue->name)))
        return false;
    finding_add(patient->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, pod->object.id,
                "%s waits for Kueue to lift its gate, but Kueue is down: %s", subject, fault);
    finding_remedy(patient->findings, "Read the log of the %s pod, and restart it", kueue->name);
    return true;
}

bool rule_gates(struct patient *patient, const struct pod *pod, const char *subject)
{
    const string_list *gates = &pod->rules->gates;
    bool by_kueue = gates->count > 0 && starts_with(gates->items[0], "kueue.x-k8s.io/");

    if (!pod_awaits_node(pod) || gates->count == 0)
        return false;
    if (by_kueue && !findings_blocker(patient->findings) &&
        explain_kueues_gate(patient, pod, subject))
        return true;
    finding_add(patient->findings,
                by_kueue && findings_blocker(patient->findings) ? SEVERITY_NOTE : SEVERITY_ERROR,
                CAUSE_SCHEDULING_GATED, pod->object.id,
                "%s is held back from the scheduler by the gate %s", subject,
                strings_phrase(patient->arena, gates, 3));
    finding_remedy(
        patient->findings,
        by_kueue ? "Kueue lifts it on admitting the pod's Workload; check that Kueue is running"
                 : "Check the controller that set the gate, which alone should lift it");
    return true;
}

static bool is_new(const struct patient *patient, const struct pod *pod)
{
    return patient->doctor->now - pod->object.created < PATIENCE_MS;
}

static void report_no_scheduler(struct patient *patient, const struct pod *pod, const char *subject)
{
    const char *fault = doctor_controller_fault(patient->doctor, pod->scheduler);
    const struct string_set *schedulers = doctor_schedulers(patient->doctor);
    string_list working = { 0 };

    vec_each(name, &schedulers->keys)
        if (!streq(*name, pod->scheduler))
            vec_push(patient->arena, &working, *name);
    finding_add(patient->findings, SEVERITY_ERROR, CAUSE_SCHEDULER_MISSING, pod->object.id,
                "%s waits for the scheduler %s, which has never looked at it%s", subject,
                pod->scheduler, did_you_mean(patient->arena, &working, pod->scheduler));
    finding_evidence(patient->findings, "%s",
                     text_or(fault, "It has no PodScheduled condition and no scheduling event"));
    finding_remedy(patient->findings, streq(pod->scheduler, DEFAULT_SCHEDULER)
                                          ? "Check that kube-scheduler is running"
                                          : "Start that scheduler, or remove spec.schedulerName");
}

bool rule_scheduler(struct patient *patient, const struct pod *pod, const char *subject)
{
    if (!pod_awaits_node(pod) || streq(pod->scheduler, DEFAULT_SCHEDULER) ||
        *schedulers_word(patient, pod) ||
        (is_new(patient, pod) && set_has(doctor_schedulers(patient->doctor), pod->scheduler)))
        return false;
    report_no_scheduler(patient, pod, subject);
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

static void read_message(struct patient *patient, const struct pod *pod, const char *subject,
                         const char *message)
{
    struct message_pattern sign = sign_in(patient->arena, pod, message);

    finding_add(patient->findings, SEVERITY_ERROR, sign.cause, pod->object.id,
                "%s is not scheduled: going by the scheduler's message, %s", subject, sign.meaning);
    if (sign.cause == CAUSE_GPUS_EXHAUSTED && strstr(message, "untolerated taint(s)"))
        finding_evidence(patient->findings,
                         "Other nodes may have room, behind taints that the message does not name");
    finding_remedy(patient->findings,
                   cluster_knows(patient->cluster, KINDS_CAPACITY)
                       ? "Compare with `gpuadm simulate fit`, which lists what it does not model"
                       : "Someone who may read all nodes and pods can get the exact cause from the "
                         "same command");
}

static const struct object *unbound_claim(const struct patient *patient, const struct pod *pod)
{
    vec_each(name, &pod->rules->volume_claims) {
        const struct object *claim =
            cluster_find(patient->cluster, KIND_VOLUME_CLAIM, pod->object.id.namespace, *name);

        if (claim && !*doc_text(claim->doc, "spec.volumeName"))
            return claim;
    }
    return NULL;
}

/* A claim that binds late holds the pod up after a node was found, and without a word from the
 * scheduler. */
static void report_provisioning(struct patient *patient, const struct pod *pod, const char *subject,
                                const struct object *claim)
{
    finding_add(patient->findings, is_new(patient, pod) ? SEVERITY_NOTE : SEVERITY_ERROR,
                CAUSE_VOLUME_UNBOUND, pod->object.id,
                "%s waits for the claim %s (StorageClass %s), for which no volume has been made",
                subject, claim->id.name,
                text_or(doc_text(claim->doc, "spec.storageClassName"), "none"));
    finding_remedy(patient->findings, "Check the provisioner of that class, and its capacity");
}

static void cite_witnesses(struct patient *patient, struct finding *finding, const struct pod *pod)
{
    const char *message = schedulers_word(patient, pod);
    const struct object *claim = unbound_claim(patient, pod);
    const struct event *event = claim && finding->cause == CAUSE_VOLUME_UNBOUND
                                    ? latest_event(patient->doctor, claim, "", "")
                                    : NULL;

    if (event)
        vec_push(patient->arena, &finding->evidence,
                 arena_printf(patient->arena, "Claim %s: %s: %s", claim->id.name, event->reason,
                              event->message));
    if (*message)
        vec_push(patient->arena, &finding->evidence,
                 arena_printf(patient->arena, "The scheduler says: %s", message));
}

/* For a pod whose wait the simulation does not explain, or where the nodes are unknown. */
static void report_unexplained(struct patient *patient, const struct pod *pod, const char *subject)
{
    const char *message = schedulers_word(patient, pod);
    const struct object *claim = unbound_claim(patient, pod);

    if (*message)
        read_message(patient, pod, subject, message);
    else if (claim)
        report_provisioning(patient, pod, subject, claim);
    else if (doctor_sim(patient->doctor) && pod->object.created && !is_new(patient, pod))
        report_no_scheduler(patient, pod, subject);
    else
        finding_add(patient->findings, SEVERITY_NOTE, CAUSE_STARTING, pod->object.id,
                    "%s has not been scheduled yet", subject);
}

bool rule_placement(struct patient *patient, const struct pod *pod, const char *subject)
{
    struct findings *findings = patient->findings;
    size_t first = findings->list.count;
    struct applicant applicant;

    if (!pod_awaits_node(pod))
        return false;
    applicant = applicant_of(patient, pod, pod->object.id, subject);
    if (*pod->trouble->nominated)
        finding_add(findings, SEVERITY_WARNING, CAUSE_STARTING, pod->object.id,
                    "%s has preempted others on %s, and waits for them to leave", subject,
                    pod->trouble->nominated);
    else if (!doctor_explain_unplaced(patient->doctor, &applicant, findings))
        report_unexplained(patient, pod, subject);
    cite_witnesses(patient, &findings->list.items[first], pod);
    return true;
}
