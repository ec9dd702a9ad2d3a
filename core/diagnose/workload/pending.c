/* Rules for a pod that has no node yet. */
#include "core/diagnose/diagnosis.h"

#include "core/diagnose/queue/queue_health.h"
#include "core/diagnose/scheduling/pending.h"
#include "core/model/kueue/workload.h"

static bool is_new(const struct diagnosis *diagnosis, const struct pod *pod)
{
    return diagnosis->diagnoser->now - pod->object.created < GRACE_MS;
}

/* The pods that a topology assignment has a place for, in either version of the API. */
static int64_t pods_placed(const json_t *topology)
{
    int64_t placed = 0;

    doc_each(domain, doc_at(topology, "domains"))
        placed += doc_integer(domain, "count", 0);
    doc_each(slice, doc_at(topology, "slices")) {
        placed +=
            doc_integer(slice, "podCounts.universal", 0) * doc_integer(slice, "domainCount", 0);
        doc_each(count, doc_at(slice, "podCounts.individual"))
            placed += json_integer_value(count);
    }
    return placed;
}

/* Adds the first pod set that has more pods than places to the newest finding. */
static bool cite_unplaced_pods(struct findings *findings, const object_list *workloads)
{
    vec_each(workload, workloads)
        doc_each(set, doc_at((*workload)->doc, "status.admission.podSetAssignments")) {
            int64_t placed = pods_placed(doc_at(set, "topologyAssignment"));
            int64_t count = doc_integer(set, "count", 0);

            if (placed == 0 || placed >= count)
                continue;
            finding_evidence(
                findings,
                "Workload %s: its topology assignment places only %lld of the %lld pods of %s",
                (*workload)->id.name, (long long)placed, (long long)count, doc_text(set, "name"));
            return true;
        }
    return false;
}

static bool explain_gate_after_admission(struct diagnosis *diagnosis, const struct pod *pod,
                                         const char *subject)
{
    object_list workloads = owned_objects(diagnosis->arena, diagnosis->diagnoser->owners,
                                          diagnosis->root, KIND_BIT(KIND_WORKLOAD));
    struct findings *findings = diagnosis->findings;
    const char *gate = pod->rules->gates.items[0];

    /* With the admission gate, a pod may be waiting for a Workload of its own. */
    if (workloads.count == 0 || !streq(gate, "kueue.x-k8s.io/topology"))
        return false;
    vec_each(workload, &workloads)
        if (as_workload(*workload)->state != WORKLOAD_ADMITTED)
            return false;
    finding_add(findings, is_new(diagnosis, pod) ? SEVERITY_NOTE : SEVERITY_ERROR,
                CAUSE_SCHEDULING_GATED, pod->object.id,
                "%s is admitted, but Kueue has not removed its gate %s", subject, gate);
    finding_remedy(
        findings,
        cite_unplaced_pods(findings, &workloads)
            ? "Make the number of pods a multiple of kueue.x-k8s.io/podset-slice-size, and submit "
              "it again"
            : "Kueue removes it when it gives the pod a place in the topology: read Kueue's log");
    return true;
}

/* What is left to say of Kueue's gate when no Workload has explained it. */
static bool explain_kueues_gate(struct diagnosis *diagnosis, const struct pod *pod,
                                const char *subject)
{
    const struct cluster *cluster = diagnosis->cluster;
    const struct controller *kueue = controller_of(kind_get(KIND_WORKLOAD), NULL);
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
        return explain_gate_after_admission(diagnosis, pod, subject);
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
    if (streq(pod->scheduler, DEFAULT_SCHEDULER))
        finding_remedy(diagnosis->findings, "Check that kube-scheduler is running");
    else if (!fault && set_has(schedulers, pod->scheduler))
        finding_remedy(diagnosis->findings, "That scheduler has placed other pods: check that it "
                                            "still runs, and that the pod's queue and group exist");
    else
        finding_remedy(diagnosis->findings, "Start that scheduler, or remove spec.schedulerName");
}

bool rule_scheduler(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    if (!pod_awaits_node(pod) || streq(pod->scheduler, DEFAULT_SCHEDULER) ||
        *scheduler_message(diagnosis, pod) ||
        (is_new(diagnosis, pod) &&
         set_has(diagnoser_schedulers(diagnosis->diagnoser), pod->scheduler)))
        return false;
    report_no_scheduler(diagnosis, pod, subject);
    return true;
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

static void cite_examples(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    struct finding *finding = first_finding(waiting);
    const struct object *claim =
        finding->cause == CAUSE_VOLUME_UNBOUND ? unbound_claim(diagnosis, waiting->pod) : NULL;
    const struct event *event = claim ? latest_event(diagnosis->diagnoser, claim, "", "") : NULL;

    if (event)
        vec_push(diagnosis->arena, &finding->evidence,
                 arena_printf(diagnosis->arena, "Claim %s: %s: %s", claim->id.name, event->reason,
                              event->message));
    if (*waiting->message && finding->cause != CAUSE_OTHER_SCHEDULER)
        vec_push(diagnosis->arena, &finding->evidence,
                 arena_printf(diagnosis->arena, "The scheduler says: %s", waiting->message));
}

/* For a pod whose wait the simulation does not explain, or where the nodes are unknown. */
static void report_unexplained(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct pod *pod = waiting->pod;
    const struct object *claim = unbound_claim(diagnosis, pod);

    if (explain_device_claims(waiting))
        return;
    /* A message from before the scheduler chose a node is out of date. */
    if (claim && (!*waiting->message || *pod->trouble->nominated))
        report_provisioning(diagnosis, pod, waiting->subject, claim);
    else if (*waiting->message)
        explain_by_message(waiting);
    else if (diagnoser_sim(diagnosis->diagnoser) && pod->object.created && !is_new(diagnosis, pod))
        report_no_scheduler(diagnosis, pod, waiting->subject);
    else
        finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING, pod->object.id,
                    "%s has not been scheduled yet", waiting->subject);
}

/* From Kubernetes 1.35 a pod is also nominated while it waits for a volume, so this looks for
 * victims. */
static bool explain_preemption(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct pod *pod = waiting->pod, *overdue = NULL;
    const char *node = pod->trouble->nominated;
    const struct sim *sim = *node ? diagnoser_sim(diagnosis->diagnoser) : NULL;
    const struct sim_node *host = sim ? sim_find_node(sim, node) : NULL;

    if (!*node || (host ? sim_fits_on(sim, pod, host) : unbound_claim(diagnosis, pod) != NULL))
        return false;
    for (size_t i = 0; host && i < host->pods.count; i++)
        if (pod_is_overdue(host->pods.items[i], diagnosis->diagnoser->now))
            overdue = host->pods.items[i];
    if (!overdue) {
        finding_add(diagnosis->findings, SEVERITY_WARNING, CAUSE_STARTING, pod->object.id,
                    "%s has preempted others on %s, and waits for them to leave", waiting->subject,
                    node);
        return true;
    }
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_STUCK_TERMINATING, pod->object.id,
                "%s has preempted others on %s, but %s does not leave", waiting->subject, node,
                target_path(diagnosis->arena, overdue->object.id));
    finding_remedy(diagnosis->findings, "Find out why: gpuadm why pod/%s",
                   target_path(diagnosis->arena, overdue->object.id));
    return true;
}

/* Only a pod that other pods keep out can be waiting for particular ones. */
static void look_for_deadlock(const struct waiting_pod *waiting)
{
    struct findings *findings = waiting->diagnosis->findings;
    bool crowded = false;

    for (size_t i = waiting->first; i < findings->list.count; i++)
        crowded |= cause_is_crowding(findings->list.items[i].cause) ||
                   findings->list.items[i].cause == CAUSE_PLACEMENT_RULE;
    if (!crowded || !(explain_rollout(waiting) || explain_gang_deadlock(waiting)))
        return;
    /* The advice for a crowded cluster, to wait, would be wrong. */
    findings_promote(findings, waiting->first);
    findings->list.count = waiting->first + 1;
}

static void explain_wait(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct pod *counted = pod_as_nodes_count_it(waiting);
    struct pending_pod pending =
        pending_pod_of(diagnosis, counted, waiting->pod->object.id, waiting->subject);
    bool unplaced;

    for (size_t i = 0; !pending.brief && counted == waiting->pod && i < diagnosis->pods.count; i++)
        if (diagnosis->pods.items[i] != counted && pod_awaits_node(diagnosis->pods.items[i]))
            pending_add_copies(diagnosis->arena, &pending, diagnosis->pods.items[i], 1);
    pending.may_get_node = autoscaler_may_add_node(waiting);
    unplaced = diagnoser_explain_unplaced(diagnosis->diagnoser, &pending, diagnosis->findings);
    if (unplaced)
        look_for_deadlock(waiting);
    if (!explain_other_scheduler(waiting, counted) && !unplaced)
        report_unexplained(waiting);
    if (!diagnoser_sim(diagnosis->diagnoser) &&
        first_finding(waiting)->cause == CAUSE_GPUS_EXHAUSTED)
        look_for_deadlock(waiting);
    add_scale_up_refusal(waiting);
}

bool rule_placement(struct diagnosis *diagnosis, const struct pod *pod, const char *subject)
{
    struct waiting_pod waiting = { diagnosis, pod, subject,
                                   .first = diagnosis->findings->list.count };

    if (!pod_awaits_node(pod))
        return false;
    waiting.message = scheduler_message(diagnosis, pod);
    if (!explain_preemption(&waiting) && !explain_scale_up(&waiting))
        explain_wait(&waiting);
    cite_examples(&waiting);
    return true;
}
