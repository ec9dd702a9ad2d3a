/* The cause according to the scheduler's message, for where the simulation finds none. */
#include "core/diagnose/scheduling/pending.h"

#include "core/diagnose/messages.h"
#include "core/model/gpu/vendor.h"

#include <ctype.h>
#include <stdlib.h>

/* Newer schedulers do not name taints, and this many nodes are usually the control plane. */
enum { CONTROL_PLANE_NODES = 3 };

static const char *message_of_events(struct diagnosis *diagnosis, const struct pod *pod)
{
    static const char *const reasons[] = { "FailedScheduling", "Unschedulable", "FilteringFailed",
                                           NULL };
    event_list events = diagnoser_events(diagnosis->diagnoser, &pod->object);

    for (size_t i = events.count; i-- > 0;)
        if (contains_any(events.items[i]->reason, reasons) &&
            !starts_with(events.items[i]->message, KARPENTER_REFUSAL))
            return events.items[i]->message;
    return "";
}

const char *scheduler_message(struct diagnosis *diagnosis, const struct pod *pod)
{
    static const char *const tails[] = { " no new claims to deallocate", " still not schedulable",
                                         " preemption: " };
    const char *message =
        *pod->trouble->unscheduled ? pod->trouble->unscheduled : message_of_events(diagnosis, pod);
    size_t length = strlen(message);

    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        const char *tail = strstr(message, tails[i]);

        length = tail ? min_size(length, (size_t)(tail - message)) : length;
    }
    return arena_strndup(diagnosis->arena, message, length);
}

/* One reason of the message, or several that mean the same. */
struct reason {
    int64_t nodes;
    enum cause cause;
    const char *meaning;
};

/* Each node reports only the first filter that it fails, so the later filters tell the most. */
struct reasons {
    struct reason unknown;
    struct reason missed_taint; /* a named one that is plainly meant for such pods */
    struct reason late;         /* from a filter after the resources, so the node has the devices */
    struct reason basics, devices;
    struct reason taints, service, selector;
    bool taints_unnamed;
};

static void count(struct reason *reason, int64_t nodes, enum cause cause, const char *meaning)
{
    if (!reason->meaning)
        *reason = (struct reason){ 0, cause, meaning };
    reason->nodes += nodes;
}

static void add_taint(struct arena *arena, const struct pod *pod, const char *text, int64_t nodes,
                      struct reasons *reasons)
{
    struct taint taint = { text_after(arena, text, "taint {", ":}"), "", EFFECT_NO_SCHEDULE };
    const char *meaning;

    if (!taint.key) {
        reasons->taints_unnamed = true;
        count(&reasons->taints, max_int64(nodes - CONTROL_PLANE_NODES, 0), CAUSE_UNTOLERATED_TAINT,
              arena_printf(arena, "it does not tolerate the taints of %lld node%s",
                           (long long)nodes, plural((size_t)nodes)));
        return;
    }
    meaning = arena_printf(arena, "it does not tolerate the taint %s", taint.key);
    if (taint_purpose(&taint) != TAINT_LASTING)
        count(&reasons->service, nodes, CAUSE_NODE_NOT_READY,
              arena_printf(arena, "nodes are not ready: they have the taint %s", taint.key));
    else if (tolerations_near(&pod->tolerations, &taint) ||
             resources_find(&pod->requests, taint.key))
        count(&reasons->missed_taint, nodes, CAUSE_UNTOLERATED_TAINT, meaning);
    else if (!starts_with(taint.key, "node-role."))
        count(&reasons->taints, nodes, CAUSE_UNTOLERATED_TAINT, meaning);
}

static void add_reason(struct arena *arena, const struct pod *pod, const char *clause,
                       struct reasons *reasons)
{
    char *text;
    int64_t nodes = clamp_int64(strtoll(clause, &text, 10), 1, INT32_MAX);
    const struct message_pattern *pattern = message_match(REPORTER_SCHEDULER, text);
    const char *resource = text_after(arena, text, "Insufficient ", " ");

    if (resource && is_extended(resource))
        count(&reasons->devices, reasons->devices.meaning ? 0 : nodes, CAUSE_GPUS_EXHAUSTED,
              arena_printf(arena, "no node that it may use has %lld %s free",
                           (long long)resources_get(&pod->requests, resource), resource));
    else if (pattern->cause == CAUSE_CPU_MEMORY_EXHAUSTED && nodes > reasons->basics.nodes)
        reasons->basics =
            (struct reason){ nodes, pattern->cause,
                             resource ? arena_printf(arena, "the nodes are short of %s", resource)
                                      : pattern->meaning };
    else if (pattern->cause == CAUSE_UNTOLERATED_TAINT)
        add_taint(arena, pod, text, nodes, reasons);
    else if (pattern->cause == CAUSE_NODE_CORDONED)
        count(&reasons->service, nodes, pattern->cause, pattern->meaning);
    else if (pattern->cause == CAUSE_SELECTOR_MISMATCH)
        count(&reasons->selector, nodes, pattern->cause, pattern->meaning);
    else if (pattern->cause == CAUSE_NOT_READY)
        count(&reasons->unknown, nodes, pattern->cause,
              arena_printf(arena, "\"%s\"", trimmed(arena, clause)));
    else if (pattern->cause != CAUSE_CPU_MEMORY_EXHAUSTED)
        count(&reasons->late, nodes, pattern->cause, pattern->meaning);
}

/* "0/9 nodes are available: 2 Insufficient cpu, 7 node(s) were unschedulable." */
static struct reasons read_reasons(struct arena *arena, const struct pod *pod, const char *message)
{
    const char *start = text_or(text_after(arena, message, "nodes are available: ", ""), message);
    struct reasons reasons = { 0 };

    while (*start) {
        const char *end = start;

        while (*end && !(starts_with(end, ", ") && isdigit((unsigned char)end[2])))
            end++;
        add_reason(
            arena, pod,
            arena_strndup(arena, start, (size_t)(end - start) - (end > start && end[-1] == '.')),
            &reasons);
        start = *end ? end + 2 : end;
    }
    return reasons;
}

/* Admission gives every pod tolerations for the taints of conditions. */
static bool has_own_tolerations(const struct pod *pod)
{
    vec_each(toleration, &pod->tolerations)
        if (!starts_with(toleration->key, "node.kubernetes.io/"))
            return true;
    return false;
}

/* What kept the pod off the nodes that have its accelerator. Nodes without one also count as short
 * of it. */
static struct reason choose_reason(struct arena *arena, const struct pod *pod,
                                   const struct reasons *reasons)
{
    bool selects = pod->node_selector.count > 0 || pod->rules->node_affinity.count > 0;
    bool needs_toleration = accelerators_among(arena, &pod->requests).count > 0 &&
                            !has_own_tolerations(pod) && reasons->taints.nodes > 0;

    if (reasons->missed_taint.meaning)
        return reasons->missed_taint;
    if (reasons->unknown.meaning)
        return reasons->unknown;
    if (reasons->late.meaning)
        return reasons->late;
    if (reasons->basics.nodes > reasons->devices.nodes)
        return reasons->basics;
    if (needs_toleration && !(selects && reasons->devices.meaning) &&
        reasons->taints.nodes >= reasons->service.nodes)
        return reasons->taints;
    if (reasons->devices.meaning)
        return reasons->devices;
    if (reasons->taints.nodes > max_int64(reasons->service.nodes, reasons->selector.nodes))
        return reasons->taints;
    if (reasons->service.meaning)
        return reasons->service;
    if (reasons->selector.meaning)
        return reasons->selector;
    return reasons->taints.meaning ? reasons->taints
                                   : (struct reason){ 0, CAUSE_UNTOLERATED_TAINT,
                                                      "it does not tolerate the nodes' taints" };
}

void explain_by_message(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    struct reasons reasons = read_reasons(diagnosis->arena, waiting->pod, waiting->message);
    struct reason reason = choose_reason(diagnosis->arena, waiting->pod, &reasons);

    finding_add(diagnosis->findings, SEVERITY_ERROR, reason.cause, waiting->pod->object.id,
                "%s is not scheduled: according to the scheduler's message, %s", waiting->subject,
                reason.meaning);
    if (reason.cause == CAUSE_NOT_READY) {
        finding_remedy(diagnosis->findings,
                       "gpuadm does not know that reason: look it up for the scheduler's plugins");
        return;
    }
    if (reasons.taints_unnamed &&
        (reason.cause == CAUSE_GPUS_EXHAUSTED || reason.cause == CAUSE_SELECTOR_MISMATCH) &&
        !diagnoser_sim(diagnosis->diagnoser))
        finding_evidence(diagnosis->findings,
                         "Other nodes may have room, behind taints that the message does not name");
    if (reason.cause == CAUSE_GPUS_EXHAUSTED && reasons.service.meaning)
        finding_evidence(diagnosis->findings, "Other nodes may have room, but %s",
                         reasons.service.meaning);
    finding_remedy(diagnosis->findings,
                   cluster_knows(diagnosis->cluster, KINDS_CAPACITY)
                       ? "Compare with `gpuadm simulate fit`, which lists what it does not model"
                       : "Someone who may read all nodes and pods can get the exact cause from the "
                         "same command");
}
