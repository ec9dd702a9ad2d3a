/* Pods that wait for autoscalers, other schedulers or each other, and the advice that they get. */
#include "tests/support/nodes.h"

#define EARLIER "2026-03-10T08:40:00Z"

static const char *gpus(const char *name, int count)
{
    return NODE(.name = name, .capacity = text_of(GPU ": %d", count));
}

/* `node` is "" for one that waits. */
static const char *owned_pod(const char *name, const char *kind, const char *owner,
                             const char *node, int count, const char *more_metadata)
{
    return text_of(
        "{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: lab, creationTimestamp: "
        "'" LONG_AGO
        "', ownerReferences: [{kind: %s, name: %s}], %s}, spec: {%s}, status: {phase: %s}}",
        name, kind, owner, more_metadata,
        spec_yaml(text_of(GPU ": %d", count), text_of("nodeName: '%s'", node)),
        *node ? "Running" : "Pending");
}

static const char *pod_event(const char *reason, const char *when, const char *message)
{
    return timed_event_yaml("Pod", "p", "Normal", reason, when, message);
}

static const char *remedy_of(const char *cluster, const char *target, const char *cause)
{
    return doc_dump(test_arena(), doc_at(parsed(root_cause(cluster, target, cause)), "remedy"));
}

static void the_autoscalers_latest_answer_counts(void **state)
{
    const char *cpu = NODE(.name = "cpu"), *pod = pending_yaml(GPU ": 1", "");
    const char *asked = pod_event("TriggeredScaleUp", EARLIER,
                                  "pod triggered scale-up: [{MachineSet/lab/gpu 0->1 (max: 2)}]");
    const char *full = pod_event("NotTriggerScaleUp", JUST_NOW,
                                 "pod didn't trigger scale-up: 1 max node group size reached");
    const char *unsuited = pod_event("NotTriggerScaleUp", JUST_NOW,
                                     "pod didn't trigger scale-up: 1 Insufficient nvidia.com/gpu");
    const char *holder = running_yaml("x", "a", GPU ": 1", "");
    const char *machine =
        "{apiVersion: machine.openshift.io/v1beta1, kind: Machine, metadata: {name: m, namespace: "
        "lab, ownerReferences: [{kind: MachineSet, name: gpu}]}, status: {phase: Failed, "
        "errorMessage: InsufficientInstanceCapacity}}";

    only_note(yaml_file(cpu, pod, asked), "pod/p", "scaling-up");
    assert_contains(
        root_cause(yaml_file(cpu, pod, asked,
                             pod_event("FailedScheduling", JUST_NOW,
                                       "0/1 nodes are available: 1 Insufficient nvidia.com/gpu.")),
                   "pod/p", "scale-up-refused"),
        "48m ago, and that has not come");
    assert_contains(
        root_cause(yaml_file(cpu, pod, asked,
                             pod_event("FailedScaleUp", JUST_NOW, "GCE out of resources")),
                   "pod/p", "scale-up-refused"),
        "GCE out of resources");
    assert_contains(root_cause(yaml_file(cpu, pod, asked, machine), "pod/p", "scale-up-refused"),
                    "InsufficientInstanceCapacity");
    root_cause(yaml_file(gpus("a", 1), holder, pod, full), "pod/p", "scale-up-refused");
    root_cause(yaml_file(unscheduled_yaml(GPU ": 1", "",
                                          "0/1 nodes are available: 1 Insufficient " GPU "."),
                         unsuited),
               "pod/p", "scale-up-refused");
    assert_contains(
        root_cause(yaml_file(gpus("a", 1), holder, pod, unsuited), "pod/p", "gpus-exhausted"),
        "trigger scale-up");
    root_cause(yaml_file(gpus("a", 1), pending_yaml("nvidia.com/gpus: 1", ""), full), "pod/p",
               "unknown-identifier");
    assert_contains(
        root_cause(yaml_file(cpu, pod,
                             "{apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, spec: "
                             "{replicas: 0}, metadata: {name: gpu, namespace: lab, annotations: "
                             "{machine.openshift.io/GPU: '1'}}}"),
                   "pod/p", "scale-up-refused"),
        "machineset/gpu");
}

static void karpenter_is_read_in_the_same_way(void **state)
{
    const char *cpu = NODE(.name = "cpu"), *pod = pending_yaml(GPU ": 1", "");
    const char *nominated =
        pod_event("Nominated", JUST_NOW, "Pod should schedule on: nodeclaim/gpu-x");

    only_note(yaml_file(cpu, pod, nominated), "pod/p", "scaling-up");
    assert_contains(root_cause(yaml_file(cpu, pod,
                                         pod_event("FailedScheduling", JUST_NOW,
                                                   "Failed to schedule pod, all available instance "
                                                   "types exceed limits for nodepool gpu")),
                               "pod/p", "scale-up-refused"),
                    "Karpenter adds none");
    assert_contains(
        root_cause(yaml_file(cpu, pod, nominated,
                             object_yaml("karpenter.sh/v1", "NodeClaim", "gpu-x",
                                         "status: {conditions: [{type: Launched, status: Unknown, "
                                         "reason: LaunchFailed, message: VcpuLimitExceeded}]}")),
                   "pod/p", "scale-up-refused"),
        "VcpuLimitExceeded");
    assert_contains(root_cause(yaml_file(cpu, pod, nominated,
                                         timed_event_yaml("NodeClaim", "gpu-x", "Warning",
                                                          "InsufficientCapacityError", JUST_NOW,
                                                          "no capacity")),
                               "pod/p", "scale-up-refused"),
                    "no capacity");
}

static const char *rollout(int replicas, const char *strategy)
{
    const char *set = "{apiVersion: apps/v1, kind: ReplicaSet, metadata: {namespace: lab, "
                      "ownerReferences: [{kind: Deployment, name: d}], name: ";

    return text_of(
        "%s\n---\n%sold}}\n---\n%snew}}",
        object_yaml("apps/v1", "Deployment", "d",
                    text_of("spec: {replicas: %d, strategy: {%s}, template: {spec: {%s}}}",
                            replicas, strategy, spec_yaml(GPU ": 1", ""))),
        set, set);
}

static void a_rollout_is_deadlocked_only_if_no_old_pod_may_stop(void **state)
{
    const char *old = owned_pod("old-1", "ReplicaSet", "old", "a", 1, ""),
               *new = owned_pod("new-1", "ReplicaSet", "new", "", 1, "");
    const char *leaving =
        owned_pod("old-1", "ReplicaSet", "old", "a", 1, "deletionTimestamp: '" JUST_NOW "'");

    assert_contains(
        root_cause(yaml_file(gpus("a", 1), rollout(1, ""), old, new), "deploy/d", "deadlock"),
        "old-1");
    root_cause(yaml_file(gpus("a", 1), rollout(1, ""), old, new), "pod/new-1", "deadlock");
    root_cause(yaml_file(rollout(1, ""), old, new,
                         timed_event_yaml("Pod", "new-1", "Warning", "FailedScheduling", JUST_NOW,
                                          "0/1 nodes are available: 1 Insufficient " GPU ".")),
               "deploy/d", "deadlock");
    /* Its controller has had hours to stop the old pod. */
    root_cause(yaml_file(gpus("a", 1), rollout(1, "rollingUpdate: {maxUnavailable: 1}"), old, new),
               "deploy/d", "not-ready");
    only_note(yaml_file(gpus("a", 1), rollout(1, "rollingUpdate: {maxSurge: 0}"), leaving, new),
              "deploy/d", "starting");
    root_cause(yaml_file(gpus("a", 2), rollout(1, ""), old, running_yaml("x", "a", GPU ": 1", ""),
                         owned_pod("new-1", "ReplicaSet", "new", "", 2, "")),
               "deploy/d", "gpus-exhausted");
}

static void a_rollout_may_wait_for_its_own_quota(void **state)
{
    const char *old = owned_pod("old-1", "ReplicaSet", "old", "a", 1, ""),
               *quota = quota_yaml("requests." GPU ": 1");
    const char *refused = object_yaml(
        "apps/v1", "Deployment", "d",
        text_of("spec: {template: {spec: {%s}}}, status: {conditions: [{type: ReplicaFailure, "
                "status: 'True', message: 'exceeded quota: q, requested: 1'}]}",
                spec_yaml(GPU ": 1", "")));

    assert_contains(root_cause(yaml_file(gpus("a", 4), rollout(1, ""), refused, old, quota),
                               "deploy/d", "deadlock"),
                    "old-1 holds the requests." GPU " of ResourceQuota q");
    root_cause(yaml_file(gpus("a", 4), rollout(1, ""), refused, old, quota,
                         running_yaml("x", "a", GPU ": 1", "")),
               "deploy/d", "resource-quota");
}

static void every_pod_of_a_large_job_waits_for_the_autoscaler(void **state)
{
    string_list objects = { 0 };

    vec_push(test_arena(), &objects,
             object_yaml("batch/v1", "Job", "j",
                         text_of("spec: {parallelism: 9, template: {spec: {%s}}}",
                                 spec_yaml(GPU ": 1", ""))));
    for (int i = 0; i < 9; i++) {
        vec_push(test_arena(), &objects, owned_pod(text_of("j-%d", i), "Job", "j", "", 1, ""));
        vec_push(test_arena(), &objects,
                 timed_event_yaml("Pod", text_of("j-%d", i), "Normal", "TriggeredScaleUp", JUST_NOW,
                                  "pod triggered scale-up"));
    }
    only_note(yaml_file(NODE(.name = "cpu"), strings_join(test_arena(), &objects, "\n---\n")),
              "job/j", "scaling-up");
}

static const char *half_placed(const char *job)
{
    return text_of("%s\n---\n%s", owned_pod(text_of("%s-0", job), "MPIJob", job, "a", 1, ""),
                   owned_pod(text_of("%s-1", job), "MPIJob", job, "", 1, ""));
}

static void partly_placed_jobs_are_deadlocked_only_if_nothing_will_end(void **state)
{
    const char *x = half_placed("x"), *z = half_placed("z");

    assert_contains(remedy_of(yaml_file(gpus("a", 2), x, z), "pod/x-1", "deadlock"),
                    "Stop MPIJob lab/z, and this one starts");
    root_cause(yaml_file(gpus("a", 3), x, z, owned_pod("model", "ReplicaSet", "model", "a", 1, "")),
               "pod/x-1", "deadlock");
    root_cause(yaml_file(gpus("a", 3), x, z, running_yaml("batch", "a", GPU ": 1", "")), "pod/x-1",
               "gpus-exhausted");
    root_cause(yaml_file(gpus("a", 1), x), "pod/x-1", "gpus-exhausted");
}

static void another_scheduler_is_quoted(void **state)
{
    const char *kai = "schedulerName: kai-scheduler", *a = gpus("a", 1);
    const char *over = timed_event_yaml("Pod", "p", "Warning", "Unschedulable", JUST_NOW,
                                        "Non-preemptible workload is over quota");

    assert_contains(
        root_cause(yaml_file(a, pending_yaml(GPU ": 1", kai), over), "pod/p", "other-scheduler"),
        "is over quota");
    assert_contains(
        root_cause(yaml_file(a, unscheduled_yaml("example.com/share: 30", kai, "no share left")),
                   "pod/p", "other-scheduler"),
        "only the scheduler counts it");
    assert_contains(
        root_cause(yaml_file(a, unscheduled_yaml(
                                    GPU ": 1, nvidia.com/gpumem: 3000", "",
                                    "0/1 nodes are available: 1 Insufficient nvidia.com/gpumem.")),
                   "pod/p", "other-scheduler"),
        "only HAMi's scheduler counts it, and the pod's is default-scheduler");
    root_cause(yaml_file(a, unscheduled_yaml("nvidia.com/gpus: 1", kai, "no fit")), "pod/p",
               "unknown-identifier");
    root_cause(yaml_file(a, unscheduled_yaml(GPU ": 2", kai, "no fit")), "pod/p",
               "request-exceeds-node");
}

static void claims_say_what_they_wait_for(void **state)
{
    const char *spec = "resourceClaims: [{name: gpu, resourceClaimName: mine}]",
               *a = NODE(.name = "a");
    const char *pod =
        unscheduled_yaml("", spec, "0/1 nodes are available: 1 cannot allocate all claims.");
    const char *claim =
        object_yaml("resource.k8s.io/v1", "ResourceClaim", "mine",
                    "spec: {devices: {requests: [{exactly: {deviceClassName: gpu.example.com}}]}}");
    const char *slice = object_yaml(
        "resource.k8s.io/v1", "ResourceSlice", "s",
        "spec: {driver: gpu.example.com, nodeName: a, pool: {name: a}, devices: [{name: g}]}");
    const char *taken = object_yaml("resource.k8s.io/v1", "ResourceClaim", "theirs",
                                    "status: {allocation: {devices: {results: [{driver: "
                                    "gpu.example.com, pool: a, device: g}]}}}");

    assert_contains(root_cause(yaml_file(a, pod, claim, slice, taken), "pod/p", "gpus-exhausted"),
                    "0 of the 1 that suit are free; the rest are held by ResourceClaim lab/theirs");
    assert_contains(root_cause(yaml_file(a, pod, claim, slice), "pod/p", "not-ready"), "selectors");
    assert_contains(root_cause(yaml_file(a, pending_yaml("", spec)), "pod/p", "claim-missing"),
                    "mine");
}

#define TAINTED " node(s) had untolerated taint(s)"
#define SELECTED " node(s) didn't match Pod's node affinity/selector"
#define TOLERATES "tolerations: [{key: " GPU ", operator: Exists}]"

static void without_the_nodes_the_message_tells_what_kept_it_off_its_accelerator(void **state)
{
    static const char *const cases[][3] = {
        { "2 node(s) were unschedulable, 38" TAINTED, "", "untolerated-taint" },
        { "2 node(s) were unschedulable, 38" TAINTED ", 3" SELECTED, "nodeSelector: {a: b}",
          "untolerated-taint" },
        { "38" TAINTED ", 5 Insufficient " GPU, "", "untolerated-taint" },
        { "2 node(s) had untolerated taint {team: x}, 9 Insufficient " GPU, "",
          "untolerated-taint" },
        { "3" TAINTED ", 9 Insufficient " GPU, "", "gpus-exhausted" },
        { "9" TAINTED ", 4 Insufficient " GPU ", 2 Insufficient cpu", TOLERATES, "gpus-exhausted" },
        { "2 Insufficient " GPU ", 4 Insufficient memory", TOLERATES, "cpu-memory-exhausted" },
        { "3" TAINTED ", 2 node(s) were unschedulable, 9" SELECTED, TOLERATES, "node-cordoned" },
        { "3" TAINTED ", 9" SELECTED, TOLERATES, "selector-mismatch" },
        { "1 node(s) had untolerated taint {amd-gpu-unhealthy: }, 9" SELECTED, "",
          "node-not-ready" },
        { "9 Insufficient " GPU ", 2 cannot align NUMA zones", "", "not-ready" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(root_cause(yaml_file(unscheduled_yaml(
                                       GPU ": 1", cases[i][1],
                                       text_of("0/43 nodes are available: %s.", cases[i][0]))),
                                   "pod/p", cases[i][2]),
                        cases[i][0]);
    assert_contains(
        doc_text(
            parsed(root_cause(
                yaml_file(gpus("a", 1),
                          unscheduled_yaml(GPU ": 1", "",
                                           "0/1 nodes are available: 1 cannot align NUMA zones.")),
                "pod/p", "not-ready")),
            "summary"),
        "\"1 cannot align NUMA zones\"");
}

static void room_is_made_by_the_smallest_move_that_works(void **state)
{
    const char *nodes = text_of("%s\n---\n%s\n---\n%s", gpus("a", 8), gpus("b", 8), gpus("c", 8));
    const char *job = running_yaml("job", "a", GPU ": 8", ""), *pod = pending_yaml(GPU ": 8", "");
    const char *on_b = owned_pod("web-b", "ReplicaSet", "web", "b", 1, ""),
               *on_c = owned_pod("web-c", "ReplicaSet", "web", "c", 1, "");
    const char *remedy =
        remedy_of(yaml_file(nodes, job, on_b, on_c, pod), "pod/p", "gpus-fragmented");

    assert_contains(remedy, "move lab/web-b from b to c, with b cordoned meanwhile");
    assert_lacks(remedy, "lab/job");
    assert_contains(remedy_of(yaml_file(gpus("b", 8), on_b, pod), "pod/p", "gpus-exhausted"),
                    "stop ReplicaSet lab/web");
    remedy = root_cause(
        yaml_file(gpus("b", 8), on_b, pod, owned_pod("first", "Job", "first", "", 8, "")), "pod/p",
        "gpus-exhausted");
    assert_contains(remedy, "may go to lab/first");
    assert_lacks(remedy, "To make room");
}

static void advice_that_is_not_enough_says_what_else_is_needed(void **state)
{
    const char *tainted =
        NODE(.capacity = GPU ": 2", .spec = "taints: [{key: team, effect: NoSchedule}]");
    const char *cordoned = NODE(.capacity = GPU ": 2", .spec = "unschedulable: true");
    const char *holder = running_yaml("x", "a", GPU ": 2", ""), *pod = pending_yaml(GPU ": 1", "");

    assert_json(parsed(remedy_of(yaml_file(tainted, pod), "pod/p", "untolerated-taint")),
                "['Tolerate team:NoSchedule']");
    assert_contains(remedy_of(yaml_file(tainted, holder, pod), "pod/p", "untolerated-taint"),
                    "not enough: it still needs 1 " GPU);
    assert_lacks(root_cause(yaml_file(cordoned, holder, pod), "pod/p", "node-cordoned"),
                 "gpuadm node uncordon");
    assert_contains(remedy_of(yaml_file(gpus("a", 2), pending_yaml(GPU ": 4, cpu: 20", "")),
                              "pod/p", "request-exceeds-node"),
                    "not enough: it still asks for");
    assert_contains(
        remedy_of(yaml_file(tainted,
                            object_yaml("batch/v1", "Job", "j",
                                        text_of("spec: {parallelism: 2, template: {spec: {%s}}}",
                                                spec_yaml(GPU ": 2", ""))),
                            owned_pod("j-0", "Job", "j", "", 2, ""),
                            owned_pod("j-1", "Job", "j", "", 2, "")),
                  "job/j", "untolerated-taint"),
        "1 of its 2 waiting pods would start");
}

static void a_request_that_is_too_large_shows_its_sum(void **state)
{
    const char *pod = pod_yaml("p", NULL,
                               "containers: [{name: x, resources: {limits: {" GPU
                               ": 3}}}, {name: z, resources: {limits: {" GPU ": 3}}}]",
                               "phase: Pending");

    assert_contains(root_cause(yaml_file(gpus("a", 4), pod), "pod/p", "request-exceeds-node"),
                    "3 (x) + 3 (z) = 6 " GPU);
}

static void a_quota_remedy_covers_every_resource_and_what_is_in_use(void **state)
{
    const char *job = object_yaml("batch/v1", "Job", "j",
                                  text_of("spec: {parallelism: 3, template: {spec: {%s}}}",
                                          spec_yaml(GPU ": 2, cpu: 4", "")));
    const char *quota = quota_yaml("requests." GPU ": 4, requests.cpu: 8"),
               *holder = running_yaml("x", "a", GPU ": 2, cpu: 2", "");
    const char *remedy =
        remedy_of(yaml_file(gpus("a", 8), quota, holder, job), "job/j", "resource-quota");

    assert_contains(remedy, "requests." GPU " in ResourceQuota lab/q to 8");
    assert_contains(remedy, "requests.cpu in ResourceQuota lab/q to 14");
    assert_lacks(remedy, "not enough");
    expect(0, gpuadm("--from %s simulate fit job/j",
                     yaml_file(gpus("a", 8), quota_yaml("requests." GPU ": 8, requests.cpu: 14"),
                               holder, job)));
    assert_contains(
        remedy_of(yaml_file(gpus("a", 6), quota, holder, job), "job/j", "resource-quota"),
        "not enough: 2 of its 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_autoscalers_latest_answer_counts),
        TEST(karpenter_is_read_in_the_same_way),
        TEST(a_rollout_is_deadlocked_only_if_no_old_pod_may_stop),
        TEST(partly_placed_jobs_are_deadlocked_only_if_nothing_will_end),
        TEST(a_rollout_may_wait_for_its_own_quota),
        TEST(every_pod_of_a_large_job_waits_for_the_autoscaler),
        TEST(another_scheduler_is_quoted),
        TEST(claims_say_what_they_wait_for),
        TEST(without_the_nodes_the_message_tells_what_kept_it_off_its_accelerator),
        TEST(room_is_made_by_the_smallest_move_that_works),
        TEST(advice_that_is_not_enough_says_what_else_is_needed),
        TEST(a_request_that_is_too_large_shows_its_sum),
        TEST(a_quota_remedy_covers_every_resource_and_what_is_in_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
