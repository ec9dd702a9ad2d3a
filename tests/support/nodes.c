#include "tests/support/nodes.h"

const char *node_of(struct node_fixture node)
{
    const char *name = text_or(node.name, "a"), *created = text_or(node.created, LONG_AGO);

    return text_of("{apiVersion: v1, kind: Node, metadata: {name: %s, creationTimestamp: '%s', "
                   "labels: {kubernetes.io/hostname: %s, %s}, annotations: {%s}}, spec: {%s}, "
                   "status: {capacity: {cpu: 16, memory: 64Gi, pods: 20, %s}, allocatable: {cpu: "
                   "16, memory: 64Gi, pods: 20, %s}, "
                   "conditions: [{type: Ready, status: 'True', lastTransitionTime: '%s'}, %s]}}",
                   name, created, name, text_or(node.labels, ""), text_or(node.annotations, ""),
                   text_or(node.spec, ""), text_or(node.capacity, ""),
                   text_or(node.allocatable, text_or(node.capacity, "")), created,
                   text_or(node.conditions, ""));
}

const char *daemon_set_yaml(const char *namespace, const char *name, const char *spec)
{
    return text_of("{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: %s, namespace: %s}, "
                   "spec: {template: {spec: {containers: [{name: main}], %s}}}}",
                   name, namespace, spec);
}

const char *daemon_pod_yaml(const char *namespace, const char *set, const char *created,
                            const char *status)
{
    return text_of(
        "{apiVersion: v1, kind: Pod, metadata: {name: %s-x, namespace: %s, creationTimestamp: "
        "'%s', ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: %s}]}, "
        "spec: {nodeName: a, containers: [{name: main}]}, status: {startTime: '%s', %s}}",
        set, namespace, created, set, created, status);
}

const char *crashing_status(const char *container)
{
    return text_of(
        "phase: Pending, initContainerStatuses: [{name: %s, restartCount: 7, state: {waiting: "
        "{reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 1}}}]",
        container);
}

const char *pending_yaml(const char *limits, const char *more_spec)
{
    return pod_yaml("p", NULL, spec_yaml(limits, more_spec), "phase: Pending");
}

const char *unscheduled_yaml(const char *limits, const char *more_spec, const char *message)
{
    return pod_yaml(
        "p", NULL, spec_yaml(limits, more_spec),
        text_of(
            "phase: Pending, conditions: [{type: PodScheduled, status: 'False', message: \"%s\"}]",
            message));
}

const char *timed_event_yaml(const char *kind, const char *name, const char *type,
                             const char *reason, const char *when, const char *message)
{
    return text_of(
        "{apiVersion: v1, kind: Event, metadata: {name: %s, namespace: %s}, involvedObject: {kind: "
        "%s, name: %s}, type: %s, reason: %s, lastTimestamp: '%s', message: \"%s\"}",
        text_of("%s.%s", name, lowered(test_arena(), reason)),
        streq(kind, "Node") || streq(kind, "NodeClaim") ? "default" : "lab", kind, name, type,
        reason, when, message);
}

const char *only_note(const char *cluster, const char *target, const char *cause)
{
    json_t *finding =
        doc_at(expect_json(0, gpuadm("--from %s why %s -o json", cluster, target)), "findings[0]");

    assert_string_equal(doc_text(finding, "cause"), cause);
    assert_string_equal(doc_text(finding, "severity"), "note");
    assert_json(doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", cluster)), "items"),
                "[]");
    return doc_dump(test_arena(), finding);
}
