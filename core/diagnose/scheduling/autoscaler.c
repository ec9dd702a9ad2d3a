/* What the cluster autoscaler and Karpenter have said about a pod. */
#include "core/diagnose/scheduling/pending.h"

#include "core/diagnose/node/node.h"

static const struct autoscaler_event {
    const char *reason, *start; /* of the message */
    const char *sender;
    bool adds_node;
} autoscaler_events[] = {
    { "TriggeredScaleUp", "", "the cluster autoscaler", true },
    { "NotTriggerScaleUp", "", "the cluster autoscaler" },
    { "FailedScaleUp", "", "the cluster autoscaler" },
    { "Nominated", "Pod should schedule on", "Karpenter", true },
    { "FailedScheduling", KARPENTER_REFUSAL, "Karpenter" },
};

struct answer {
    const struct autoscaler_event *type; /* NULL if there is none */
    const struct event *event;
    const char *failure; /* why the node that it asked for has not come, or NULL */
    int64_t waited_ms;
};

/* Karpenter deletes a claim that the cloud has no capacity for, and leaves only an event. */
static const char *claim_failure(const struct waiting_pod *waiting, const char *message)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const char *name = text_after(diagnosis->arena, message, "nodeclaim/", ", ");
    const struct object *claim =
        name ? cluster_find(diagnosis->cluster, KIND_NODE_CLAIM, "", name) : NULL;
    const json_t *launched = claim ? condition_named(claim->doc, "Launched") : NULL;
    const struct event *event;

    if (launched && !streq(doc_text(launched, "status"), "True") &&
        !streq(doc_text(launched, "reason"), "AwaitingReconciliation"))
        return arena_printf(diagnosis->arena, "NodeClaim %s was not launched: %s", name,
                            text_or(doc_text(launched, "message"), doc_text(launched, "reason")));
    if (!name || claim)
        return NULL;
    event = latest_event(diagnosis->diagnoser,
                         &(struct object){ { kind_get(KIND_NODE_CLAIM), "default", name }, "" },
                         "InsufficientCapacityError", "");
    return event ? event->message : NULL;
}

/* The autoscaler names OpenShift's node groups "MachineSet/NAMESPACE/NAME". */
static const char *machine_failure(const struct waiting_pod *waiting, const char *message)
{
    struct arena *arena = waiting->diagnosis->arena;
    const char *path = text_after(arena, message, "MachineSet/", " "), *failure = NULL;

    if (!path || !strchr(path, '/'))
        return NULL;
    cluster_each(machine, waiting->diagnosis->cluster, KIND_MACHINE) {
        const char *phase = doc_text(machine->doc, "status.phase");

        if (!streq(machine->owner.name, strchr(path, '/') + 1))
            continue;
        if (starts_with(phase, "Provision"))
            return NULL;
        if (streq(phase, "Failed"))
            failure = arena_printf(
                arena, "Machine %s has failed: %s", machine->id.name,
                text_or(doc_text(machine->doc, "status.errorMessage"), "no reason is given"));
    }
    return failure;
}

static struct answer latest_answer(const struct waiting_pod *waiting)
{
    struct diagnoser *diagnoser = waiting->diagnosis->diagnoser;
    event_list events = diagnoser_events(diagnoser, &waiting->pod->object);
    struct answer answer = { 0 };
    bool has_clock;

    vec_each(event, &events)
        for (size_t i = 0; i < COUNT_OF(autoscaler_events); i++)
            if (streq((*event)->reason, autoscaler_events[i].reason) &&
                starts_with((*event)->message, autoscaler_events[i].start))
                answer = (struct answer){ &autoscaler_events[i], *event };
    if (!answer.type || !answer.type->adds_node)
        return answer;
    /* Files without heartbeats do not say how long ago they were saved. */
    has_clock = !diagnoser->cluster->recorded || cluster_is_frozen(diagnoser->cluster);
    answer.waited_ms =
        (has_clock ? diagnoser->now : events.items[events.count - 1]->last) - answer.event->first;
    answer.failure = text_or(claim_failure(waiting, answer.event->message),
                             machine_failure(waiting, answer.event->message));
    return answer;
}

/* Karpenter goes on nominating a node that has come and cannot work. */
static bool names_faulty_node(const struct waiting_pod *waiting, const char *message)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const char *name = text_after(diagnosis->arena, message, " node/", ", ");
    const struct object *node = name ? cluster_find(diagnosis->cluster, KIND_NODE, "", name) : NULL;
    const struct finding *obstacle =
        node ? node_obstacle(diagnosis->diagnoser, as_node(node)) : NULL;

    return obstacle && obstacle->severity == SEVERITY_ERROR;
}

/* The first MachineSet at zero, or below its maximum, whose nodes would suit the pod; or NULL. */
static const struct object *suitable_machine_set(const struct waiting_pod *waiting)
{
    struct diagnoser *diagnoser = waiting->diagnosis->diagnoser;

    if (!diagnoser->coming_nodes) {
        diagnoser->coming_nodes = arena_new(diagnoser->arena, new_object_list);
        *diagnoser->coming_nodes = nodes_that_can_come(diagnoser->arena, diagnoser->cluster);
    }
    vec_each(node, diagnoser->coming_nodes)
        if (sim_filter_idle(waiting->diagnosis->arena, as_node(*node), waiting->pod).filter ==
            FILTER_PASSED)
            return *node;
    return NULL;
}

bool autoscaler_may_add_node(const struct waiting_pod *waiting)
{
    return latest_answer(waiting).type || suitable_machine_set(waiting);
}

bool explain_scale_up(const struct waiting_pod *waiting)
{
    struct answer answer = latest_answer(waiting);
    struct findings *findings = waiting->diagnosis->findings;

    if (!answer.type || !answer.type->adds_node || answer.failure ||
        answer.waited_ms >= NODE_START_MS)
        return false;
    if (names_faulty_node(waiting, answer.event->message))
        return false;
    finding_add(findings, SEVERITY_NOTE, CAUSE_SCALING_UP, waiting->pod->object.id,
                "%s waits for a node that %s is adding: %s", waiting->subject, answer.type->sender,
                answer.event->message);
    finding_remedy(findings, "Wait: a new node and its driver can take %d minutes",
                   NODE_START_MS / 60000);
    return true;
}

/* With nodes that scale from zero, these say only that the right node is not there now. */
static bool blames_request(const struct waiting_pod *waiting, const struct finding *finding)
{
    if (finding->cause != CAUSE_UNKNOWN_IDENTIFIER)
        return finding->cause == CAUSE_SELECTOR_MISMATCH ||
               finding->cause == CAUSE_REQUEST_EXCEEDS_NODE;
    vec_each(request, &waiting->pod->requests)
        if (diagnoser_is_typo(waiting->diagnosis->diagnoser, request->name))
            return false;
    return true;
}

/* A node would suit the pod, and the autoscaler may not or cannot add it. */
static bool is_limited(const struct answer *answer)
{
    static const char *const limits[] = { "max ",
                                          "backoff",
                                          "limit",
                                          "quota",
                                          "capacity",
                                          "not ready for scale-up",
                                          "out of resources",
                                          NULL };

    return answer->type->adds_node || streq(answer->event->reason, "FailedScaleUp") ||
           mentions_any(answer->event->message, limits);
}

static bool refusal_is_the_cause(const struct waiting_pod *waiting, const struct answer *answer)
{
    const struct finding *first = first_finding(waiting);

    if (first->cause == CAUSE_UNKNOWN_IDENTIFIER)
        return blames_request(waiting, first);
    /* The scheduler's message does not tell full nodes from nodes without the device. */
    if (first->cause == CAUSE_GPUS_EXHAUSTED && !diagnoser_sim(waiting->diagnosis->diagnoser))
        return true;
    /* A control-plane node is no node that it was meant for. */
    if (first->cause == CAUSE_UNTOLERATED_TAINT)
        return is_limited(answer) && strstr(first->summary, "node-role.");
    return is_limited(answer) &&
           (cause_is_crowding(first->cause) || blames_request(waiting, first));
}

static void report_refusal(const struct waiting_pod *waiting, const struct answer *answer)
{
    struct findings *findings = waiting->diagnosis->findings;
    struct target target = waiting->pod->object.id;

    if (!cause_is_crowding(first_finding(waiting)->cause))
        findings->list.count = waiting->first;
    if (!answer->type->adds_node) {
        finding_add(findings, SEVERITY_ERROR, CAUSE_SCALE_UP_REFUSED, target,
                    "%s fits on no node, and %s adds none: %s", waiting->subject,
                    answer->type->sender, answer->event->message);
    } else {
        finding_add(findings, SEVERITY_ERROR, CAUSE_SCALE_UP_REFUSED, target,
                    "%s waits for a node that %s asked for %s ago, and that has not come%s%s",
                    waiting->subject, answer->type->sender,
                    duration_format(findings->arena, answer->waited_ms / 1000),
                    answer->failure ? ": " : "", text_or(answer->failure, ""));
        finding_evidence(findings, "%s: %s", answer->event->reason, answer->event->message);
    }
    finding_remedy(findings,
                   is_limited(answer)
                       ? "Check the node group or NodePool: its maximum size or limits, and the "
                         "cloud's quota and capacity"
                       : "Give a node group or NodePool the devices, labels and taints that the "
                         "pod needs; a group at zero must declare them in its tags or annotations");
    findings_promote(findings, waiting->first);
}

/* Without any event, a MachineSet still shows that the pod asks for nothing wrong. */
static void report_idle_machine_set(const struct waiting_pod *waiting, const struct object *node)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    bool is_new = diagnosis->diagnoser->now - waiting->pod->object.created < GRACE_MS;

    diagnosis->findings->list.count = waiting->first;
    finding_add(diagnosis->findings, is_new ? SEVERITY_NOTE : SEVERITY_ERROR,
                is_new ? CAUSE_SCALING_UP : CAUSE_SCALE_UP_REFUSED, waiting->pod->object.id,
                "%s needs a new node from %s, and no autoscaler has asked for one%s",
                waiting->subject, node->id.name, is_new ? " yet" : "");
    finding_remedy(diagnosis->findings,
                   "Scale the MachineSet up, or check that a ClusterAutoscaler runs and that a "
                   "MachineAutoscaler names it");
}

void add_scale_up_refusal(const struct waiting_pod *waiting)
{
    struct answer answer = latest_answer(waiting);
    struct finding *first = first_finding(waiting);
    struct arena *arena = waiting->diagnosis->arena;

    if (first->severity != SEVERITY_ERROR)
        return;
    if (!answer.type) {
        const struct object *node = suitable_machine_set(waiting);

        if (node && blames_request(waiting, first))
            report_idle_machine_set(waiting, node);
    } else if (refusal_is_the_cause(waiting, &answer)) {
        report_refusal(waiting, &answer);
    } else {
        vec_push(arena, &first->evidence,
                 arena_printf(arena, "From %s: %s", answer.type->sender, answer.event->message));
    }
}
