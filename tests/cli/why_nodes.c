/* `why node/NAME`, and the pods that suffer from a node's fault. */
#include "tests/support/nodes.h"

#define PRESENT "nvidia.com/gpu.present: 'true'"
#define PLUGIN "nvidia-device-plugin-daemonset"
#define DRIVER "nvidia-driver-daemonset"
#define CORDONED "unschedulable: true"
#define XID "{type: GpuXidError, status: 'True', message: Xid 79 on GPU 3}"

static const char *operand(const char *set, const char *status)
{
    return daemon_pod_yaml("gpu-operator", set, LONG_AGO, status);
}

static const char *broken_stack(const char *cluster)
{
    return doc_text(parsed(root_cause(cluster, "node/a", "device-plugin-missing")), "summary");
}

static void a_healthy_node_raises_no_alarm(void **state)
{
    const char *cluster = yaml_file(
        NODE(.labels = PRESENT ", nvidia.com/gpu.count: '4', nvidia.com/mig.config.state: success, "
                               "nvidia.com/gpu-driver-upgrade-state: upgrade-required, "
                               "k8saas.nvidia.com/uncordon-by: NVSentinel",
             .spec = "taints: [{key: " GPU
                     ", effect: NoSchedule}, {key: team, value: default, effect: NoSchedule}]",
             .capacity = GPU ": 4, nvidia.com/mig-1g.5gb: 0, rdma/old: 0",
             .conditions =
                 "{type: DiskPressure, status: 'False'}, {type: SysctlChanged, status: 'True'}, "
                 "{type: EtcdIsVoter, status: 'True'}, {type: GpuMemWatch, status: 'False', "
                 "reason: GpuMemWatchIsHealthy}, "
                 "{type: AcceleratedHardwareReady, status: 'True'}, {type: GPUDriverInstalled, "
                 "status: 'True'}, {type: NetworkUnavailable, status: 'False'}"),
        operand(PLUGIN, SERVING), operand("nvidia-cuda-validator", "phase: Succeeded"),
        daemon_set_yaml("gpu-operator", "nvidia-mig-manager", "nodeSelector: {mig: 'true'}"),
        timed_event_yaml("Node", "a", "Warning", "GPUXid", JUST_NOW,
                         "NVRM: Xid (PCI:0000:3b:00): 31, page fault"));

    expect_no_findings(cluster, "node/a");
    assert_contains(expect(0, gpuadm("--from %s trouble list", cluster)).err, "Nothing is stuck");
}

static void the_stack_is_followed_to_its_first_broken_component(void **state)
{
    const char *node = NODE(.labels = PRESENT), *plugin = operand(PLUGIN, INITIALIZING);
    const char *validator =
        operand("nvidia-operator-validator", crashing_status("toolkit-validation"));

    assert_contains(
        broken_stack(yaml_file(node, operand(DRIVER, crashing_status("main")), plugin, validator)),
        "its driver pod gpu-operator/" DRIVER);
    assert_contains(
        broken_stack(yaml_file(node, operand(DRIVER, SERVING),
                               operand("nvidia-container-toolkit-daemonset", INITIALIZING), plugin,
                               validator)),
        "its container toolkit pod");
    assert_contains(broken_stack(yaml_file(node, operand(DRIVER, SERVING), plugin, validator)),
                    "its validator pod");
    assert_contains(
        root_cause(yaml_file(node,
                             operand("nvidia-container-toolkit-daemonset",
                                     "phase: Pending, conditions: [{type: Ready, status: "
                                     "'False'}], initContainerStatuses: [{name: driver-validation, "
                                     "state: {running: {startedAt: '" LONG_AGO "'}}}]"),
                             plugin),
                   "node/a", "device-plugin-missing"),
        "It waits for a working driver");
    assert_contains(broken_stack(yaml_file(node, operand(DRIVER, SERVING), plugin)),
                    "its device plugin pod");
    assert_contains(broken_stack(yaml_file(
                        NODE(.labels = "node.kubernetes.io/instance-type: g5.xlarge",
                             .spec = "taints: [{key: team, effect: NoSchedule}]"),
                        daemon_set_yaml("nfd", "nfd-worker", ""),
                        daemon_set_yaml("gpu-operator", PLUGIN, "nodeSelector: {" PRESENT "}"))),
                    "nfd/nfd-worker does not tolerate the taint team");
    assert_contains(
        broken_stack(yaml_file(
            NODE(.labels = PRESENT ", nvidia.com/gpu.deploy.driver: 'true'"),
            daemon_set_yaml("gpu-operator", DRIVER "-418", "nodeSelector: {os-version: '418'}"),
            plugin)),
        "lacks the label os-version=418");
    assert_contains(broken_stack(yaml_file(
                        node, daemon_set_yaml("lab", PLUGIN, ""), operand("other", SERVING),
                        event_yaml("DaemonSet", PLUGIN, "FailedCreate", "violates PodSecurity"))),
                    "has no pod there: violates PodSecurity");
    assert_contains(broken_stack(yaml_file(NODE(.capacity = GPU ": 8"), validator)),
                    "offers " GPU ", and its validator");
}

static void a_failed_cuda_test_is_one_gpu_fault(void **state)
{
    const char *failing = crashing_status("cuda-validation");
    const char *cluster = yaml_file(
        NODE(.capacity = GPU ": 8"),
        daemon_set_yaml("gpu-operator", "nvidia-operator-validator", ""),
        operand("nvidia-operator-validator", failing), operand("nvidia-cuda-validator", failing),
        operand("logger", crashing_status("main")));
    const char *rows = expect(0, gpuadm("--from %s trouble list", cluster)).out;

    assert_contains(root_cause(cluster, "node/a", "gpu-fault"), "node cordon a");
    assert_contains(rows, "node/a");
    assert_contains(rows, "logger");
    assert_int_equal(
        json_array_size(
            doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", cluster)), "items")),
        2);
    assert_contains(expect(0, gpuadm("--from %s trouble list -n gpu-operator", cluster)).out,
                    "nvidia-cuda-validator");
}

static void a_host_of_lsf_needs_no_device_plugin(void **state)
{
    const char *a = NODE(.labels = PRESENT), *b = NODE(.name = "b", .labels = PRESENT);
    const char *job = running_yaml("x", "a", "", "schedulerName: lsf");
    const char *cluster = yaml_file(a, b, job);

    only_note(cluster, "node/a", "not-simulated");
    only_note(cluster, "node/b", "not-simulated");
    assert_lacks(expect(0, gpuadm("--from %s audit", cluster)).out, "device-plugin-missing");
    assert_contains(root_cause(yaml_file(a, job, pending_yaml(GPU ": 1", "")), "pod/p",
                               "device-plugin-missing"),
                    "schedulerName: lsf");
    broken_stack(yaml_file(a, job, operand(PLUGIN, crashing_status("main"))));
    root_cause(yaml_file(a, b, job, daemon_set_yaml("gpu-operator", PLUGIN, "")), "node/b",
               "device-plugin-missing");
}

static void other_vendors_and_devices_have_a_stack_too(void **state)
{
    const char *crashing = crashing_status("main"), *nvidia = operand(PLUGIN, crashing);

    assert_contains(
        broken_stack(
            yaml_file(NODE(.capacity = "amd.com/gpu: 0"), nvidia,
                      daemon_pod_yaml("kube-amd-gpu", "default-device-plugin", LONG_AGO, crashing),
                      daemon_pod_yaml("kube-amd-network", "a-device-plugin", LONG_AGO, SERVING))),
        "kube-amd-gpu/default-device-plugin");
    assert_contains(
        broken_stack(yaml_file(
            NODE(.labels = "habana.ai/device.count: '8'"),
            daemon_pod_yaml("habana-ai-operator", "habana-ai-driver-rhel", LONG_AGO, crashing),
            daemon_pod_yaml("habana-ai-operator", "habana-ai-device-plugin-ds", LONG_AGO,
                            crashing))),
        "its driver pod");
    assert_contains(root_cause(yaml_file(NODE(.capacity = GPU ": 4, rdma/hca: 0"),
                                         daemon_set_yaml("net", "rdma-shared-dp-ds",
                                                         "nodeSelector: {mellanox: 'true'}"),
                                         pending_yaml(GPU ": 1, rdma/hca: 1", "")),
                               "pod/p", "device-plugin-missing"),
                    "net/rdma-shared-dp-ds does not select it");
    assert_contains(root_cause(yaml_file(NODE(.name = "a"),
                                         daemon_pod_yaml("kube-system", "neuron-device-plugin",
                                                         LONG_AGO, crashing),
                                         pending_yaml("aws.amazon.com/neuron: 1", "")),
                               "pod/p", "device-plugin-missing"),
                    "neuron-device-plugin-x fails");
}

static void a_plugin_explains_a_device_that_no_label_tells_of(void **state)
{
    const char *bare = NODE(.name = "a"), *pod = pending_yaml(GPU ": 1", "");
    const char *refusal = timed_event_yaml("Pod", "p", "Normal", "NotTriggerScaleUp", JUST_NOW,
                                           "1 Insufficient " GPU);

    assert_contains(root_cause(yaml_file(bare, operand(PLUGIN, SERVING), pod), "pod/p",
                               "device-plugin-missing"),
                    "runs, but finds too few devices");
    assert_contains(
        root_cause(yaml_file(bare,
                             daemon_set_yaml("kube-amd-gpu", "x-device-plugin",
                                             "nodeSelector: {kmm.node.kubernetes.io/x.ready: ''}"),
                             pending_yaml("amd.com/gpu: 1", "")),
                   "pod/p", "device-plugin-missing"),
        "Kernel Module Management");
    expect_no_findings(yaml_file(bare, operand(PLUGIN, crashing_status("main"))), "node/a");
    root_cause(yaml_file(bare, operand(PLUGIN, SERVING), pod, refusal), "pod/p",
               "scale-up-refused");
    root_cause(yaml_file(NODE(.capacity = GPU ": 1"), operand(PLUGIN, SERVING),
                         pending_yaml("nvidia.io/card: 1", "")),
               "pod/p", "unknown-identifier");
    assert_contains(
        broken_stack(yaml_file(
            NODE(.labels = PRESENT), operand("nvidia-device-plugin-gpu-feature-discovery", SERVING),
            operand("nvidia-device-plugin", crashing_status("config-manager-init")))),
        "nvidia-device-plugin-x fails");
}

static void a_new_node_gets_time_to_start(void **state)
{
    const char *pod = pending_yaml(GPU ": 1", "");
    const char *cluster =
        yaml_file(NODE(.created = JUST_NOW, .labels = PRESENT),
                  daemon_pod_yaml("gpu-operator", PLUGIN, JUST_NOW, INITIALIZING), pod);

    only_note(cluster, "node/a", "starting");
    only_note(cluster, "pod/p", "scaling-up");
    broken_stack(
        yaml_file(NODE(.created = JUST_NOW, .labels = PRESENT),
                  daemon_pod_yaml("gpu-operator", DRIVER, JUST_NOW, crashing_status("main"))));
    only_note(
        yaml_file(
            NODE(.created = JUST_NOW, .capacity = GPU ": 1",
                 .spec = "taints: [{key: node.cilium.io/agent-not-ready, effect: NoSchedule}]"),
            pod),
        "pod/p", "scaling-up");
    assert_contains(
        broken_stack(yaml_file(NODE(.created = JUST_NOW, .labels = PRESENT,
                                    .spec = "taints: [{key: team, effect: NoSchedule}]"),
                               daemon_set_yaml("gpu-operator", PLUGIN, ""))),
        "does not tolerate");
}

static void an_upgrade_or_a_mig_change_may_be_stuck(void **state)
{
    const char *draining =
        NODE(.labels = "nvidia.com/gpu-driver-upgrade-state: pod-deletion-required",
             .spec = CORDONED, .capacity = GPU ": 4");
    const char *holder = running_yaml("chat", "a", GPU ": 1", "");
    const char *finding = root_cause(yaml_file(draining, holder, pending_yaml(GPU ": 1", "")),
                                     "pod/p", "device-plugin-missing");

    assert_contains(finding, "driver upgrade is stuck");
    assert_contains(finding, "lab/chat");
    assert_lacks(finding, "ncordon");
    only_note(
        yaml_file(draining, holder,
                  timed_event_yaml("Node", "a", "Normal", "NodeNotSchedulable", JUST_NOW, "")),
        "node/a", "starting");
    assert_contains(
        root_cause(
            yaml_file(
                NODE(.labels =
                         "nvidia.com/mig.config: all-1g.5gb, nvidia.com/mig.config.state: failed",
                     .capacity = GPU ": 4"),
                pending_yaml("nvidia.com/mig-1g.5gb: 1", "")),
            "pod/p", "device-plugin-missing"),
        "MIG change has failed");
    assert_contains(root_cause(yaml_file(NODE(.labels = "nvidia.com/gpu.product: A100-MIG-1g.5gb",
                                              .capacity = GPU ": 7"),
                                         pending_yaml("nvidia.com/mig-1g.5gb: 1", "")),
                               "pod/p", "unknown-identifier"),
                    "with the strategy single");
}

static void every_sign_of_failed_hardware_is_a_gpu_fault(void **state)
{
    const char *faults[][2] = {
        { NODE(.capacity = GPU ": 8", .allocatable = GPU ": 7"), "only 7 of its 8" },
        { NODE(.capacity = GPU ": 7", .labels = "nvidia.com/gpu.count: '8'"), "only 7 of its 8" },
        { NODE(.capacity = GPU ": 8", .conditions = XID), "Xid 79 on GPU 3" },
        { NODE(.capacity = GPU ": 8", .conditions = "{type: AcceleratedHardwareReady, status: "
                                                    "'False', reason: NvidiaDoubleBitError}"),
          "NvidiaDoubleBitError" },
        { NODE(.capacity = "amd.com/gpu: 8", .conditions = "{type: AMDGPUXgmi, status: 'True'}"),
          "AMDGPUXgmi" },
        { NODE(.capacity = "amd.com/gpu: 8",
               .labels = "metricsexporter.amd.com.gpu.2.state: unhealthy"),
          "gpu.2.state" },
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *cluster = yaml_file(faults[i][0]);

        assert_contains(root_cause(cluster, "node/a", "gpu-fault"), faults[i][1]);
        assert_contains(expect(0, gpuadm("--from %s node list", cluster)).out, "GPU fault");
        assert_contains(expect(0, gpuadm("--from %s node show a", cluster)).out, "node cordon a");
        assert_contains(expect(0, gpuadm("--from %s trouble list", cluster)).out, "node/a");
        assert_lacks(expect(0, gpuadm("--from %s trouble list -n lab", cluster)).out, "node/a");
    }
    root_cause(
        yaml_file(NODE(.capacity = GPU ": 8", .allocatable = GPU ": 0"), operand(PLUGIN, SERVING)),
        "node/a", "gpu-fault");
}

static void an_xid_event_counts_until_the_node_restarts(void **state)
{
    const char *node = NODE(.capacity = GPU ": 8");
    const char *xid = timed_event_yaml("Node", "a", "Warning", "GPUError", "2026-03-10T09:00:00Z",
                                       "Xid 79: GPU has fallen off the bus");
    const char *cluster = yaml_file(node, xid);

    assert_contains(expect(0, gpuadm("--from %s trouble list", cluster)).out, "gpu-fault");
    assert_contains(expect(0, gpuadm("--from %s event list no/a", cluster)).out, "Xid 79");
    assert_contains(
        doc_text(expect_json(0, gpuadm("--from %s trouble show node/a -o json", cluster)),
                 "events[0].message"),
        "Xid 79");
    expect_no_findings(
        yaml_file(node, xid, timed_event_yaml("Node", "a", "Warning", "Rebooted", JUST_NOW, "")),
        "node/a");
}

static void a_node_without_devices_says_so_in_its_row_and_its_pane(void **state)
{
    const char *cluster = yaml_file(NODE(.capacity = GPU ": 4", .allocatable = GPU ": 0"),
                                    running_yaml("x", "a", GPU ": 1", ""));
    const char *pane = expect(0, gpuadm("--from %s node show a", cluster)).out;

    assert_contains(expect(0, gpuadm("--from %s node list", cluster)).out, "no devices");
    assert_contains(pane, "no devices");
    assert_contains(pane, "1 of 0 allocated  4 more unavailable");
}

static const char *crashed(const char *message)
{
    return text_of("phase: Failed, containerStatuses: [{name: main, state: {terminated: {reason: "
                   "Error, exitCode: 1, message: %s}}}]",
                   message);
}

static void a_workload_names_its_faulty_node_first(void **state)
{
    const char *on_a = spec_yaml(GPU ": 1", "nodeName: a"),
               *faulty = NODE(.capacity = GPU ": 2", .conditions = XID);
    const char *cluster = yaml_file(faulty, pod_yaml("p", NULL, on_a, crashed("CUDA error")));

    assert_contains(root_cause(cluster, "pod/p", "gpu-fault"), "node a has a GPU fault");
    assert_contains(gpuadm("--from %s why pod/p", cluster).out, "workload-failed");
    root_cause(
        yaml_file(faulty, pod_yaml("p", NULL, spec_yaml("", "nodeName: a"), crashed("oops"))),
        "pod/p", "workload-failed");
    root_cause(yaml_file(faulty, pod_yaml("p", NULL, on_a,
                                          "phase: Running, startTime: '" LONG_AGO
                                          "', conditions: [{type: Ready, status: 'False'}]")),
               "pod/p", "gpu-fault");
    root_cause(yaml_file(NODE(.capacity = GPU ": 0"),
                         pod_yaml("p", NULL, on_a, "phase: Failed, reason: OutOf" GPU)),
               "pod/p", "device-plugin-missing");
    expect_no_findings(yaml_file(faulty, pod_yaml("p", NULL, on_a, SERVING)), "pod/p");
    root_cause(yaml_file(NODE(.capacity = GPU ": 2"),
                         pod_yaml("p", NULL, on_a, crashed("uncorrectable ECC error encountered"))),
               "pod/p", "gpu-fault");
    root_cause(yaml_file(NODE(.capacity = GPU ": 2", .allocatable = GPU ": 1"),
                         running_yaml("x", "a", GPU ": 1", ""), pending_yaml(GPU ": 1", "")),
               "pod/p", "gpu-fault");
}

static void a_placement_on_a_faulty_node_is_warned_of(void **state)
{
    const char *cluster = yaml_file(NODE(.capacity = GPU ": 2", .conditions = XID),
                                    NODE(.name = "b", .capacity = GPU ": 1"));
    static const char *const cases[][3] = {
        { GPU ": 2", "", "gpu-fault" },
        { GPU ": 1", "nodeSelector: {kubernetes.io/hostname: b}", "" },
        { "cpu: 1", "nodeSelector: {kubernetes.io/hostname: a}", "" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            doc_text(expect_json(0, gpuadm("--from %s simulate fit -f %s -o json", cluster,
                                           yaml_file(pending_yaml(cases[i][0], cases[i][1])))),
                     "findings[0].cause"),
            cases[i][2]);
}

static void a_cordon_or_taint_with_a_reason_stays(void **state)
{
    const char *pod = pending_yaml(GPU ": 1", "");
    const char *cases[][3] = {
        { NODE(.capacity = GPU ": 1", .spec = CORDONED,
               .annotations = "machineconfiguration.openshift.io/state: Working"),
          "node-cordoned", "state=Working" },
        { NODE(.capacity = GPU ": 1", .spec = CORDONED,
               .annotations = "example.com/cordon-reason: new fans"),
          "node-cordoned", "new fans" },
        { NODE(.capacity = GPU ": 1", .spec = CORDONED,
               .conditions = "{type: KernelDeadlock, status: 'True'}"),
          "node-not-ready", "KernelDeadlock" },
        { NODE(.capacity = GPU ": 1",
               .spec = "taints: [{key: example.com/gpu-unhealthy, effect: NoSchedule}]"),
          "gpu-fault", "marked for repair" },
        { NODE(.capacity = GPU ": 1",
               .spec = "taints: [{key: example.com/hold, effect: NoSchedule}]", .conditions = XID),
          "gpu-fault", "example.com/hold" },
        { NODE(.capacity = GPU ": 1",
               .spec = "taints: [{key: readiness.k8s.io/network, effect: NoSchedule}]"),
          "node-not-ready", "not finished starting" },
        { NODE(.capacity = GPU ": 1",
               .spec = "taints: [{key: node.kubernetes.io/disk-pressure, effect: NoSchedule}]",
               .conditions = "{type: DiskPressure, status: 'True'}"),
          "node-not-ready", "DiskPressure" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *finding = root_cause(yaml_file(cases[i][0], pod), "pod/p", cases[i][1]);

        assert_contains(finding, cases[i][2]);
        assert_lacks(finding, "olerate");
        assert_lacks(finding, "ncordon");
    }
    only_note(yaml_file(cases[0][0]), "node/a", "node-cordoned");
    expect_no_findings(
        yaml_file(
            NODE(.capacity = GPU ": 1",
                 .spec = "taints: [{key: team, value: error-analysis, effect: NoSchedule}]"),
            running_yaml("x", "a", GPU ": 1", "tolerations: [{key: team, operator: Exists}]")),
        "node/a -n lab");
    assert_contains(
        doc_text(
            item_where(
                doc_at(expect_json(3, gpuadm("--from %s why pod/p -o json",
                                             yaml_file(NODE(.capacity = GPU ": 1", .spec = CORDONED,
                                                            .conditions = XID),
                                                       NODE(.name = "b", .capacity = GPU ": 1",
                                                            .spec = CORDONED),
                                                       pod))),
                       "findings"),
                "cause", "node-cordoned"),
            "fix"),
        "gpuadm node uncordon b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_healthy_node_raises_no_alarm),
        TEST(the_stack_is_followed_to_its_first_broken_component),
        TEST(a_failed_cuda_test_is_one_gpu_fault),
        TEST(a_host_of_lsf_needs_no_device_plugin),
        TEST(other_vendors_and_devices_have_a_stack_too),
        TEST(a_plugin_explains_a_device_that_no_label_tells_of),
        TEST(a_new_node_gets_time_to_start),
        TEST(an_upgrade_or_a_mig_change_may_be_stuck),
        TEST(every_sign_of_failed_hardware_is_a_gpu_fault),
        TEST(an_xid_event_counts_until_the_node_restarts),
        TEST(a_node_without_devices_says_so_in_its_row_and_its_pane),
        TEST(a_workload_names_its_faulty_node_first),
        TEST(a_placement_on_a_faulty_node_is_warned_of),
        TEST(a_cordon_or_taint_with_a_reason_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
