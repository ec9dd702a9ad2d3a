/* `why` on the recorded cases and on pods that wait for a node, and the lists beside it. */
#include "tests/support/diagnosis.h"

static const char *waiting(const char *limits, const char *more)
{
    return pod_yaml("p", NULL, spec_yaml(limits, more), "phase: Pending");
}

static void the_recorded_cases_give_their_cause_first(void **state)
{
    json_t *cases = parsed(contents_of("tests/data/doctor/expected.json")), *expected;
    const char *file;

    assert_int_equal(json_object_size(cases), 10);
    json_object_foreach(cases, file, expected) {
        const char *finding = root_cause(
            text_of("tests/data/doctor/%s", file),
            text_of("%s -n %s", doc_text(expected, "target"), doc_text(expected, "namespace")),
            doc_text(expected, "cause"));

        doc_each(mention, doc_at(expected, "mentions"))
            assert_contains(finding, json_string_value(mention));
    }
}

static void the_nodes_turn_a_pod_away(void **state)
{
    const char *a = node_yaml("a", 4, "", ""), *finding;

    assert_contains(
        root_cause(yaml_file(a, waiting(GPU ": 6", "")), "pod/p", "request-exceeds-node"),
        "a, has 4");
    assert_contains(root_cause(yaml_file(a, waiting(GPU ": 1", "nodeSelector: {zone: q}")), "pod/p",
                               "selector-mismatch"),
                    "they have zone=a");
    assert_contains(root_cause(yaml_file(a, waiting("", "nodeSelector: {zoen: a}")), "pod/p",
                               "selector-mismatch"),
                    "did you mean \\\"zone");
    assert_contains(
        root_cause(yaml_file(node_yaml("a", 4, "unschedulable: true", ""), waiting(GPU ": 1", "")),
                   "pod/p", "node-cordoned"),
        "gpuadm node uncordon a");
    finding = root_cause(yaml_file(node_yaml("a", 4, UNREACHABLE, NOT_READY),
                                   node_yaml("b", 0, "", ""), waiting(GPU ": 1", "")),
                         "pod/p", "node-not-ready");
    assert_contains(finding, "Kubelet stopped posting");
    assert_lacks(finding, "olerate");
    root_cause(yaml_file(node_yaml("a", 4, UNREACHABLE, NOT_READY), running_yaml("p", "a", "", "")),
               "pod/p", "node-not-ready");
}

static void other_pods_leave_no_room(void **state)
{
    const char *a = node_yaml("a", 4, "", ""), *b = node_yaml("b", 4, "", "");
    const char *x = running_yaml("x", "a", GPU ": 2", ""),
               *z = running_yaml("z", "b", GPU ": 1", "");

    assert_contains(
        root_cause(yaml_file(a, b, x, z, waiting(GPU ": 4", "")), "pod/p", "gpus-fragmented"),
        "5 are free in total, but the largest free block is 3");
    assert_contains(
        root_cause(
            yaml_file(
                a, x,
                waiting(
                    "",
                    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
                    " [{labelSelector: {matchLabels: {app: x}}, topologyKey: zone}]}}")),
            "pod/p", "placement-rule"),
        "zone");
}

static void a_pod_never_reaches_the_scheduler(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *claim =
        object_yaml("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: fsat}");
    const char *class =
        "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}";

    assert_contains(root_cause(yaml_file(a, waiting("", "schedulerName: volcano")), "pod/p",
                               "scheduler-missing"),
                    "volcano");
    assert_contains(
        root_cause(yaml_file(a, waiting("", "schedulingGates: [{name: example.com/hold}]")),
                   "pod/p", "scheduling-gated"),
        "example.com/hold");
    assert_contains(
        root_cause(yaml_file(a, claim, class,
                             waiting("", "volumes: [{persistentVolumeClaim: {claimName: data}}]")),
                   "pod/p", "volume-unbound"),
        "fsat does not exist; did you mean");
}

static void a_volume_is_never_provisioned(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 4, "", ""),
        object_yaml("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: late}"),
        object_yaml("storage.k8s.io/v1", "StorageClass", "late",
                    "volumeBindingMode: WaitForFirstConsumer"),
        event_yaml("PersistentVolumeClaim", "data", "ProvisioningFailed", "the pool is full"),
        waiting("", "volumes: [{persistentVolumeClaim: {claimName: data}}]"));

    assert_contains(root_cause(cluster, "pod/p", "volume-unbound"), "the pool is full");
}

static void without_nodes_the_schedulers_words_are_read(void **state)
{
    const char *pod = waiting(GPU ": 1", "");

    assert_contains(
        root_cause(
            yaml_file(pod, event_yaml("Pod", "p", "FailedScheduling",
                                      "0/3 nodes are available: 1 Insufficient " GPU
                                      ", 2 node(s) had untolerated taint {" GPU ": present}.")),
            "pod/p", "untolerated-taint"),
        "the taint " GPU);
    root_cause(yaml_file(pod, event_yaml("Pod", "p", "FailedScheduling",
                                         "0/3 nodes are available: 3 Insufficient " GPU ".")),
               "pod/p", "gpus-exhausted");
    assert_contains(
        root_cause(yaml_file(pod, event_yaml("Pod", "p", "FailedScheduling",
                                             "0/3 nodes are available: 1 node(s) had untolerated "
                                             "taint(s), 2 Insufficient " GPU ".")),
                   "pod/p", "gpus-exhausted"),
        "behind taints");
    assert_contains(expect(3, gpuadm("--from %s why pod/p", yaml_file(pod))).out,
                    "nodes could not be seen");
}

static void what_is_healthy_raises_nothing(void **state)
{
    const char *job =
        object_yaml("batch/v1", "Job", "j",
                    text_of("spec: {template: {spec: {%s}}}", spec_yaml(GPU ": 4", "")));
    const char *cluster =
        yaml_file(node_yaml("a", 4, "", ""), job, running_yaml("j", "a", GPU ": 4", ""),
                  pod_yaml("j-old", "j", spec_yaml(GPU ": 4", "nodeName: a"),
                           "phase: Failed, reason: Evicted"),
                  event_yaml("Pod", "j", "FailedScheduling", "0/1 nodes are available"),
                  object_yaml("dashboard.opendatahub.io/v1", "AcceleratorProfile", "gpu",
                              "spec: {displayName: G, enabled: true, identifier: " GPU "}"));
    const char *commands[] = { "why job/j", "why pod/j", "why namespace/lab", "audit" };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_json(doc_at(expect_json(0, gpuadm("--from %s %s -o json", cluster, commands[i])),
                           "findings"),
                    "[]");
    assert_json(doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", cluster)), "items"),
                "[]");
    root_cause(cluster, "profile/gpu", "gpus-exhausted");
    expect(0, gpuadm("--demo why notebook/old-detector"));
    expect(0, gpuadm("--demo why isvc/chat"));
    assert_contains(expect(1, gpuadm("--demo why job/distill")).err, "did you mean");
}

static void pods_events_and_logs_are_listed(void **state)
{
    const char *pod = running_yaml("p", "a", "", "");

    assert_json(
        doc_at(item_where(doc_at(expect_json(0, gpuadm("--demo pod list -o json")), "items"),
                          "name", "indexer-0"),
               "status"),
        "CrashLoopBackOff");
    assert_contains(expect(0, gpuadm("--demo pod show viewer-0")).out, "manifest unknown");
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo event list job/distil -o json")), "items[0].count"),
        "9");
    assert_contains(expect(0, gpuadm("--demo event show indexer-0.1")).out, "Back-off");
    sandbox_file("dump/pod.yaml", pod);
    sandbox_file("dump/image/namespaces/lab/pods/p/main/main/logs/previous.log",
                 "one\ntwo\nthree\nfour");
    assert_string_equal(expect(0, gpuadm("--from %s pod logs p --previous --tail 3 --search ^t",
                                         sandbox_path("dump")))
                            .out,
                        "two\nthree\n");
    assert_contains(expect(1, gpuadm("--from %s pod logs p -c side", sandbox_path("dump"))).err,
                    "it has main");
    assert_contains(expect(1, gpuadm("--demo pod logs job/distil")).err, "no node yet");
}

static const char *claiming(void)
{
    return waiting("", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
}

static const char *local_volume(const char *name, const char *zone, const char *more)
{
    return object_yaml(
        "v1", "PersistentVolume", name,
        text_of("spec: {storageClassName: local, %s, nodeAffinity: {required: {nodeSelectorTerms: "
                "[{matchExpressions: [{key: zone, operator: In, values: [%s]}]}]}}}",
                more, zone));
}

static void a_waiting_claim_goes_only_where_a_volume_could_bind(void **state)
{
    const char *class = object_yaml(
        "storage.k8s.io/v1", "StorageClass", "local",
        "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer");
    const char *claim = object_yaml("v1", "PersistentVolumeClaim", "data",
                                    "spec: {storageClassName: local, accessModes: [ReadWriteOnce], "
                                    "resources: {requests: {storage: 2Gi}}}");
    const char *sound = "accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}";
    const char *unfit = yaml_file(
        node_yaml("a", 4, "", ""), class, claim, claiming(),
        local_volume("small", "a", "accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}"),
        local_volume("read", "a", "accessModes: [ReadOnlyMany], capacity: {storage: 2Gi}"),
        local_volume("taken", "a", text_of("%s, claimRef: {name: other}", sound)),
        local_volume("far", "b", sound));

    assert_contains(root_cause(unfit, "pod/p", "volume-unbound"),
                    "cannot mount claim data, whose volume needs zone=b");
    assert_json(doc_at(expect_json(0, gpuadm("--from %s --from %s simulate fit pod/p -o json",
                                             unfit, yaml_file(node_yaml("b", 4, "", "")))),
                       "feasible"),
                "[b]");
    assert_contains(root_cause(yaml_file(node_yaml("a", 4, "", ""), claiming(),
                                         object_yaml("v1", "PersistentVolumeClaim", "date", "")),
                               "pod/p", "volume-unbound"),
                    "did you mean \\\"date");
}

static void each_placement_rule_is_put_in_words(void **state)
{
    static const char *const cases[][2] = {
        { "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
          "[{labelSelector: {matchLabels: {app: gone}}, topologyKey: zone}]}}",
          "shares no zone with a pod" },
        { "topologySpreadConstraints: [{topologyKey: rack, maxSkew: 1}]", "lacks the label rack" },
        { "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, minDomains: 2, "
          "labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}]",
          "too unevenly over zone" },
        { "initContainers: [{restartPolicy: Always, ports: [{hostPort: 80}]}]",
          "host port 80 in use" },
    };
    const char *held = pod_yaml("x", NULL, "nodeName: a, containers: [{ports: [{hostPort: 80}]}]",
                                "phase: Running");

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            root_cause(yaml_file(node_yaml("a", 4, "", ""), held, waiting("", cases[i][0])),
                       "pod/p", "placement-rule"),
            cases[i][1]);
    assert_contains(
        root_cause(
            yaml_file(
                node_yaml("a", 4, "", ""),
                waiting("",
                        "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                        "{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, "
                        "values: [a]}]}]}}}")),
            "pod/p", "selector-mismatch"),
        "they have zone=a");
}

static void amounts_that_no_one_node_has_together_are_named(void **state)
{
    const char *other = object_yaml(
        "v1", "Node", "b", "status: {capacity: {cpu: 64, memory: 8Gi, pods: 9, amd.com/gpu: 2}}");

    assert_contains(root_cause(yaml_file(node_yaml("a", 4, "", ""), other,
                                         waiting(GPU ": 1, amd.com/gpu: 1", "")),
                               "pod/p", "request-exceeds-node"),
                    "no one node offers together");
    assert_contains(root_cause(yaml_file(node_yaml("a", 4, "", ""), other,
                                         waiting("cpu: 32, memory: 32Gi", "")),
                               "pod/p", "request-exceeds-node"),
                    "more than any one node");
}

static void hardware_that_is_not_advertised_blames_its_plugin(void **state)
{
    static const char slices[] = GPU ": 0, nvidia.com/mig-1g.10gb: 0";
    static const struct {
        const char *labels, *capacity, *allocatable, *request, *mention;
    } cases[] = {
        { "", slices, slices, "nvidia.com/mig-1g.10gb: 1", "needs 1 nvidia.com/mig-1g.10gb" },
        { "feature.node.kubernetes.io/pci-10de.present: 'true'", "", "", GPU ": 1",
          "advertises no " },
        { "feature.node.kubernetes.io/pci-1da3.present: 'true'", "", "", "habana.ai/gaudi: 1",
          "advertises no " },
        { "", "example.com/npu: 4", "example.com/npu: 0", "example.com/npu: 1", "advertises no " },
        { "", GPU ": 4", GPU ": 0", GPU ": 8", "advertises no " },
    };
    const char *split = GPU ": 0, nvidia.com/mig-1g.10gb: 7, rdma/hca_b: 1";

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            root_cause(yaml_file(gpu_node(cases[i].labels, cases[i].capacity, cases[i].allocatable),
                                 waiting(cases[i].request, "")),
                       "pod/p", "device-plugin-missing"),
            cases[i].mention);
    root_cause(yaml_file(gpu_node(GPU ".present: 'true'", split, split), waiting(GPU ": 1", "")),
               "pod/p", "unknown-identifier");
    assert_contains(root_cause(yaml_file(gpu_node("", split, split), waiting("rdma/hca_a: 1", "")),
                               "pod/p", "unknown-identifier"),
                    "nearest that exists is rdma/hca_b");
}

static void a_taint_is_blamed_only_where_it_should_be_tolerated(void **state)
{
    const char *tainted =
        node_yaml("a", 4, "taints: [{key: team, value: red, effect: NoSchedule}]", "");
    const char *b = node_yaml("b", 1, "", ""), *holder = running_yaml("x", "b", GPU ": 1", "");

    root_cause(
        yaml_file(tainted, b, holder,
                  waiting(GPU ": 1", "tolerations: [{key: team, value: red, effect: NoExecute}]")),
        "pod/p", "untolerated-taint");
    root_cause(yaml_file(tainted, b, holder,
                         waiting(GPU ": 1", "tolerations: [{key: team, value: blue}]")),
               "pod/p", "gpus-exhausted");
    assert_lacks(
        root_cause(
            yaml_file(
                node_yaml("a", 4,
                          "taints: [{key: node.cilium.io/agent-not-ready, effect: NoSchedule}]",
                          ""),
                waiting(GPU ": 1", "")),
            "pod/p", "node-not-ready"),
        "olerate");
}

static void a_small_cluster_has_all_of_its_pending_pods_simulated(void **state)
{
    enum { PODS = 150 };
    const char *documents[PODS + 2] = { node_yaml("a", 4, "", "") };
    json_t *items;

    for (int i = 1; i <= PODS; i++)
        documents[i] =
            pod_yaml(text_of("p%d", i), NULL, spec_yaml(GPU ": 6", ""), "phase: Pending");
    items = doc_at(
        expect_json(0, gpuadm("--from %s trouble list -o json", yaml_file_of(documents))), "items");
    assert_int_equal(json_array_size(items), PODS);
    doc_each(item, items)
        assert_string_equal(doc_text(item, "finding.cause"), "request-exceeds-node");
}

static void another_scheduler_that_works_is_given_a_moment(void **state)
{
    const char *a = node_yaml(
        "a", 4, "",
        "conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '2031-01-01T00:00:05Z'}]");
    const char *fresh =
        "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: lab, creationTimestamp: "
        "'2031-01-01T00:00:00Z'}, spec: {schedulerName: volcano}}";

    expect(0, gpuadm("--from %s why pod/p",
                     yaml_file(a, fresh, running_yaml("x", "a", "", "schedulerName: volcano"))));
    root_cause(yaml_file(a, fresh), "pod/p", "scheduler-missing");
}

static void a_selector_that_the_project_adds_is_traced_to_it(void **state)
{
    const char *project = "{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                          "{openshift.io/node-selector: zone=q}}}";

    assert_contains(root_cause(yaml_file(node_yaml("a", 4, "", ""), project,
                                         waiting(GPU ": 1", "nodeSelector: {zone: q}")),
                               "pod/p", "selector-mismatch"),
                    "project lab adds zone=q");
}

static void a_log_search_loses_no_line(void **state)
{
    const char *dump = sandbox_path("dump"), *costly = text_of("%040d!", 0);
    struct run run;

    sandbox_file("dump/pod.yaml", running_yaml("p", "a", "", ""));
    sandbox_file("dump/lab/p/logs.txt",
                 text_of("error: cuda\nerror: cuda %030000d end\nerror: disk\n%s\n", 0, costly));
    run = expect(0, gpuadm("--from %s pod logs p --search error.*cuda", dump));
    assert_string_equal(run.out, text_of("error: cuda\nerror: cuda %030000d end\n", 0));
    assert_string_equal(run.err, "");
    run = expect(0, gpuadm("--from %s pod logs p --search ^(0+)+$", dump));
    assert_string_equal(run.out, text_of("%s\n", costly));
    assert_contains(run.err, "may not match");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_recorded_cases_give_their_cause_first),
        TEST(the_nodes_turn_a_pod_away),
        TEST(other_pods_leave_no_room),
        TEST(a_pod_never_reaches_the_scheduler),
        TEST(a_volume_is_never_provisioned),
        TEST(without_nodes_the_schedulers_words_are_read),
        TEST(what_is_healthy_raises_nothing),
        TEST(pods_events_and_logs_are_listed),
        TEST(a_waiting_claim_goes_only_where_a_volume_could_bind),
        TEST(each_placement_rule_is_put_in_words),
        TEST(amounts_that_no_one_node_has_together_are_named),
        TEST(hardware_that_is_not_advertised_blames_its_plugin),
        TEST(a_taint_is_blamed_only_where_it_should_be_tolerated),
        TEST(a_small_cluster_has_all_of_its_pending_pods_simulated),
        TEST(another_scheduler_that_works_is_given_a_moment),
        TEST(a_selector_that_the_project_adds_is_traced_to_it),
        TEST(a_log_search_loses_no_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
