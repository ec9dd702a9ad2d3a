#include "tests/support/fixtures.h"

#define NOT_READY "conditions: [{type: Ready, status: Unknown, message: Kubelet stopped posting}]"
#define UNREACHABLE "taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]"

/* Checks the first finding, and returns all of its text. */
static const char *root_cause(const char *cluster, const char *target, const char *cause)
{
    json_t *finding =
        doc_at(expect_json(3, gpuadm("--from %s why %s -o json", cluster, target)), "findings[0]");

    assert_string_equal(doc_text(finding, "cause"), cause);
    assert_true(json_array_size(doc_at(finding, "remedy")) > 0);
    return doc_dump(test_arena(), finding);
}

static const char *waiting(const char *limits, const char *more)
{
    return pod_yaml("p", NULL, spec_yaml(limits, more), "phase: Pending");
}

static const char *started(const char *phase, const char *state)
{
    return yaml_file(
        node_yaml("a", 4, "", ""),
        pod_yaml("p", NULL, spec_yaml("memory: 2Gi", "nodeName: a"),
                 text_of("phase: %s, containerStatuses: [{name: main, %s}]", phase, state)));
}

static const char *event_yaml(const char *kind, const char *name, const char *reason,
                              const char *message)
{
    return object_yaml(
        "v1", "Event", lowered(test_arena(), reason),
        text_of("involvedObject: {kind: %s, name: %s}, type: Warning, reason: %s, message: '%s'",
                kind, name, reason, message));
}

static const char *ray_cluster(const char *more)
{
    return object_yaml("ray.io/v1", "RayCluster", "r",
                       text_of("spec: {headGroupSpec: {template: {spec: {%s}}}}, %s",
                               spec_yaml(GPU ": 1", ""), more));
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

static void a_container_fails(void **state)
{
    const char *looping =
        "restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: ";

    assert_contains(
        root_cause(started("Running", text_of("%s{reason: Error, exitCode: 2}}", looping)), "pod/p",
                   "crash-loop"),
        "exit code 2");
    assert_contains(
        root_cause(started("Running", text_of("%s{reason: OOMKilled, exitCode: 137}}", looping)),
                   "pod/p", "oom-killed"),
        "2Gi");
    assert_contains(
        root_cause(started("Pending", "state: {waiting: {reason: CreateContainerConfigError, "
                                      "message: secret hf not found}}"),
                   "pod/p", "container-error"),
        "secret hf");
    root_cause(started("Failed", "state: {terminated: {reason: Error, exitCode: 1}}"), "pod/p",
               "workload-failed");
    expect(0, gpuadm("--from %s why pod/p",
                     started("Running", "restartCount: 6, state: {running: {}}, lastState: "
                                        "{terminated: {reason: Error, exitCode: 1}}")));
}

static void the_streaming_reader_keeps_what_a_diagnosis_needs(void **state)
{
    const char *list = sandbox_path("snapshot.json");
    json_t *items = parsed("{apiVersion: v1, kind: List, items: []}");
    string_list documents = strings_split(
        test_arena(),
        contents_of(started("Running", "state: {terminated: {reason: OOMKilled, exitCode: 137}}")),
        '\n');

    json_array_append(doc_at(items, "items"), parsed(documents.items[0]));
    json_array_append(doc_at(items, "items"), parsed(documents.items[2]));
    sandbox_file("snapshot.json", doc_dump(test_arena(), items));
    assert_contains(root_cause(list, "pod/p", "oom-killed"), "2Gi");
}

static void a_workload_gets_no_pods(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *operator= pod_yaml("kuberay-operator-1", NULL, spec_yaml("", "nodeName: a"),
                                   "phase: Running, containerStatuses: [{name: main, state: "
                                   "{waiting: {reason: CrashLoopBackOff}}}]");

    assert_contains(
        root_cause(yaml_file(a, operator, ray_cluster("")), "raycluster/r", "operator-down"),
        "lab/kuberay-operator-1 is in CrashLoopBackOff");
    root_cause(yaml_file(a, ray_cluster("")), "raycluster/r", "operator-down");
    assert_contains(
        root_cause(yaml_file(a, ray_cluster("status: {desiredGPU: '1'}"),
                             event_yaml("RayCluster", "r", "FailedToCreateHeadPod",
                                        "failed calling webhook \"mpod.kb.io\": no endpoints "
                                        "available for service \"kueue-webhook-service\"")),
                   "raycluster/r", "webhook-down"),
        "mpod.kb.io");
    assert_contains(
        root_cause(yaml_file(a, ray_cluster("status: {conditions: [{type: ReplicaFailure, status: "
                                            "'True', message: violates PodSecurity}]}")),
                   "raycluster/r", "pod-refused"),
        "PodSecurity");
}

static void a_project_refuses_new_work(void **state)
{
    const char *webhook =
        object_yaml("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "codeflare",
                    "webhooks: [{name: mraycluster.ray.openshift.ai, clientConfig: {service: "
                    "{name: codeflare-operator-webhook-service, namespace: lab}},"
                    " rules: [{operations: [CREATE], resources: [rayclusters]}]}]");
    const char *role =
        object_yaml("rbac.authorization.k8s.io/v1", "Role", "ray",
                    "rules: [{apiGroups: [ray.io], resources: ['*'], verbs: [list, create]}]");
    const char *binding =
        object_yaml("rbac.authorization.k8s.io/v1", "RoleBinding", "ray",
                    "roleRef: {kind: Role, name: ray}, subjects: [{kind: User, name: owner}]");

    assert_contains(
        root_cause(yaml_file(webhook, object_yaml("v1", "Endpoints",
                                                  "codeflare-operator-webhook-service", "")),
                   "namespace/lab", "webhook-down"),
        "mraycluster.ray.openshift.ai");
    expect(0, gpuadm("--from %s why namespace/lab",
                     yaml_file(webhook,
                               object_yaml("v1", "Endpoints", "codeflare-operator-webhook-service",
                                           "subsets: [{addresses: [{}]}]"))));
    assert_contains(root_cause(yaml_file(role, binding),
                               "namespace/lab --as system:serviceaccount:lab:bench", "forbidden"),
                    "rayclusters.ray.io");
    expect(0, gpuadm("--from %s why namespace/lab --as owner", yaml_file(role, binding)));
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
    assert_contains(expect(0, gpuadm("--from %s why pod/p", yaml_file(pod))).out,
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

static void an_audit_finds_settings_that_do_not_work(void **state)
{
    const char *project = "{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                          "{scheduler.alpha.kubernetes.io/defaultTolerations: '[{key}]'}}}";
    const char *cluster = yaml_file(
        node_yaml("a", 4, "", ""), node_yaml("b", 4, "", "allocatable: {cpu: '1'}"),
        running_yaml("cache", "a", "memory: 60Gi", ""),
        object_yaml("v1", "ResourceQuota", "cap", "spec: {hard: {" GPU ": 2}}"),
        object_yaml(
            "kubeflow.org/v1", "Notebook", "n1",
            text_of("spec: {template: {spec: {%s}}}",
                    spec_yaml(
                        "", "tolerations: [{key: k, effect: NoSchedule, tolerationSeconds: 5}]"))),
        project);
    const char *expected[][2] = {
        { "device-plugin-missing", "b" }, { "resource-quota", "cap" },
        { "pod-refused", "n1" },          { "no-profile", "a" },
        { "cpu-memory-exhausted", "a" },  { "broken-annotation", "lab" }
    };
    json_t *findings =
        doc_at(expect_json(3, gpuadm("--from %s audit -o json", cluster)), "findings");

    assert_int_equal(json_array_size(findings), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(doc_text(item_where(findings, "cause", expected[i][0]), "target.name"),
                            expected[i][1]);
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

static void the_kubelet_ends_a_pod_or_cannot_set_it_up(void **state)
{
    const char *a = node_yaml("a", 4, "", ""),
               *bound = spec_yaml("memory: 1073741824", "nodeName: a");

    assert_contains(
        root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                         "phase: Failed, reason: Evicted, message: low on disk")),
                   "pod/p", "workload-failed"),
        "low on disk");
    root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                     "phase: Failed, reason: UnexpectedAdmissionError, message: no "
                                     "healthy devices present")),
               "pod/p", "device-plugin-missing");
    root_cause(yaml_file(a, pod_yaml("p", NULL, bound, "phase: Pending"),
                         event_yaml("Pod", "p", "FailedMount", "secret is missing")),
               "pod/p", "volume-unbound");
    assert_contains(
        root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                         "phase: Failed, containerStatuses: [{name: main, state: "
                                         "{terminated: {reason: OOMKilled, exitCode: 137}}}]")),
                   "pod/p", "oom-killed"),
        "at its limit of 1Gi");
}

static void a_workload_without_pods_is_judged_by_its_template_or_its_own_word(void **state)
{
    const char *job =
        object_yaml("batch/v1", "Job", "j",
                    text_of("spec: {template: {spec: {%s}}}", spec_yaml(GPU ": 6", "")));

    root_cause(yaml_file(node_yaml("a", 4, "", ""), running_yaml("x", "a", "", ""), job), "job/j",
               "request-exceeds-node");
    assert_json(doc_at(expect_json(0, gpuadm("--from %s why job/j -o json",
                                             yaml_file(node_yaml("a", 8, "", ""),
                                                       running_yaml("x", "a", "", ""), job))),
                       "findings[0].cause"),
                "starting");
    assert_contains(root_cause(yaml_file(object_yaml("batch/v1", "Job", "j",
                                                     "status: {conditions: [{type: Failed, status: "
                                                     "'True', message: deadline passed}]}")),
                               "job/j", "workload-failed"),
                    "deadline passed");
}

static const char *project_findings(int status, const char *objects)
{
    return expect(status, gpuadm("--from %s why namespace/lab -o json",
                                 yaml_file(object_yaml("v1", "Namespace", "lab", ""), objects)))
        .out;
}

static const char *hooked(const char *more, const char *objects)
{
    return text_of(
        "%s\n---\n%s",
        object_yaml(
            "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "kueue",
            text_of(
                "webhooks: [{name: mjob.kb.io, clientConfig: {service: {namespace: lab, name: "
                "kueue-webhook-service}}, rules: [{operations: [CREATE], resources: [jobs]}], %s}]",
                more)),
        objects);
}

static const char *slice_yaml(const char *ready)
{
    return text_of("{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: s, "
                   "namespace: lab, labels: {kubernetes.io/service-name: kueue-webhook-service}}, "
                   "endpoints: [{conditions: {ready: %s}}]}",
                   ready);
}

static void a_webhook_is_down_by_its_endpoints_or_else_its_pods(void **state)
{
    const char *service =
        object_yaml("v1", "Service", "kueue-webhook-service", "spec: {selector: {app: backend}}");
    const char *crashing =
        pod_yaml("backend", NULL, spec_yaml("", "nodeName: a"),
                 "phase: Running, containerStatuses: [{name: main, state: {waiting: {reason: "
                 "CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 1}}}]");

    assert_contains(project_findings(3, hooked("", slice_yaml("false"))), "New jobs are refused");
    project_findings(0, hooked("", slice_yaml("true")));
    project_findings(0, hooked("failurePolicy: Ignore", slice_yaml("false")));
    project_findings(0, hooked("namespaceSelector: {matchExpressions: [{key: "
                               "kubernetes.io/metadata.name, operator: NotIn, values: [lab]}]}",
                               slice_yaml("false")));
    assert_contains(project_findings(3, hooked("", text_of("%s\n---\n%s", service, crashing))),
                    "pod lab/backend is in CrashLoopBackOff after Error");
    project_findings(
        0, hooked("", text_of("%s\n---\n%s", service, running_yaml("backend", "a", "", ""))));
}

static void a_project_is_told_of_refusals_full_quotas_and_stopped_operators(void **state)
{
    assert_contains(
        project_findings(3, event_yaml("Job", "j", "FailedCreate",
                                       "failed calling webhook \"mjob.kb.io\": no endpoints "
                                       "available for service \"kueue-webhook-service\"")),
        "Restart the kueue pod");
    assert_contains(
        project_findings(
            0, object_yaml("v1", "ResourceQuota", "q",
                           "spec: {hard: {pods: 2, cpu: 9}}, status: {used: {pods: 2, cpu: 1}}")),
        "used up: all 2 of pods");
    assert_contains(project_findings(0, object_yaml("apps/v1", "Deployment", "kuberay-operator",
                                                    "spec: {replicas: 0}")),
                    "lab/kuberay-operator is scaled to 0");
}

static void a_controllers_refusal_is_read_from_its_event(void **state)
{
    const char *job = object_yaml("batch/v1", "Job", "j",
                                  text_of("spec: {template: {spec: {%s}}}", spec_yaml("", "")));

    root_cause(
        yaml_file(job, event_yaml("Job", "j", "FailedCreate",
                                  "pods is forbidden: exceeded quota: q, requested: pods=1")),
        "job/j", "resource-quota");
    assert_contains(
        root_cause(
            yaml_file(job, event_yaml("Job", "j", "FailedCreate",
                                      "pods is forbidden: User \"robot\" cannot create resource")),
            "job/j", "forbidden"),
        "robot lacks the right");
}

static const char *gpu_node(const char *labels, const char *capacity, const char *allocatable)
{
    return text_of("{apiVersion: v1, kind: Node, metadata: {name: a, labels: {%s}}, status: "
                   "{capacity: {pods: 9, %s}, allocatable: {pods: 9, %s}}}",
                   labels, capacity, allocatable);
}

static void expect_no_findings(const char *cluster, const char *target)
{
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s why %s -o json", cluster, target)), "findings"),
        "[]");
}

static void hardware_that_is_not_advertised_blames_its_plugin(void **state)
{
    static const char slices[] = GPU ": 0, nvidia.com/mig-1g.10gb: 0";
    static const struct {
        const char *labels, *capacity, *allocatable, *request, *mention;
    } cases[] = {
        { "", slices, slices, "nvidia.com/mig-1g.10gb: 1", "needs nvidia.com/mig-1g.10gb" },
        { "feature.node.kubernetes.io/pci-10de.present: 'true'", "", "", GPU ": 1",
          "advertises none" },
        { "feature.node.kubernetes.io/pci-1da3.present: 'true'", "", "", "habana.ai/gaudi: 1",
          "advertises none" },
        { "", "example.com/npu: 4", "example.com/npu: 0", "example.com/npu: 1", "advertises none" },
        { "", GPU ": 8", GPU ": 5", GPU ": 8", "only 5 of its 8" },
        { "", GPU ": 4", GPU ": 0", GPU ": 8", "advertises none" },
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

static const char *unready(const char *phase, const char *container)
{
    return pod_yaml("p", NULL, spec_yaml("", "nodeName: a"),
                    text_of("phase: %s, startTime: '2020-01-01T00:00:00Z', conditions: [{type: "
                            "Ready, status: 'False'}], "
                            "containerStatuses: [{name: main, %s}]",
                            phase, container));
}

static void the_kubelets_other_words_are_understood(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *stopped = unready(
        "Running", "restartCount: 9, state: {running: {}}, lastState: {terminated: {exitCode: 0}}");

    assert_contains(
        root_cause(
            yaml_file(a, stopped,
                      event_yaml("Pod", "p", "Killing",
                                 "Container main failed liveness probe, will be restarted"),
                      event_yaml("Pod", "p", "Unhealthy", "Liveness probe failed: HTTP 500")),
            "pod/p", "crash-loop"),
        "HTTP 500");
    expect(0, gpuadm("--from %s why pod/p", yaml_file(a, stopped)));
    root_cause(started("Pending", "state: {waiting: {reason: SignatureValidationFailed}}"), "pod/p",
               "image-pull");
    assert_contains(
        root_cause(started("Pending",
                           "state: {waiting: {reason: ErrImagePull, message: 401 Unauthorized}}"),
                   "pod/p", "image-pull"),
        "pull secret");
    root_cause(started("Failed", "state: {terminated: {exitCode: 1, message: 'rayclusters.ray.io "
                                 "is forbidden: User \"robot\" cannot list'}}"),
               "pod/p", "forbidden");
    root_cause(yaml_file(a, pod_yaml("p", NULL, spec_yaml("", "nodeName: a"),
                                     "phase: Failed, reason: OutOf" GPU)),
               "pod/p", "gpus-exhausted");
    assert_contains(
        expect(0, gpuadm("--from %s trouble list -o json",
                         yaml_file(a, unready("Pending",
                                              "state: {waiting: {reason: ContainerCreating}}"))))
            .out,
        "no event says why");
    expect_no_findings(started("Succeeded", "state: {terminated: {exitCode: 143}}"), "pod/p");
}

static void a_failed_pull_is_told_with_its_own_event(void **state)
{
    const char *pod = pod_yaml(
        "p", NULL, "nodeName: a, containers: [{name: main, image: one}, {name: side, image: two}]",
        "phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull, "
        "message: denied}}}]");

    assert_contains(
        root_cause(yaml_file(pod, event_yaml("Pod", "p", "Failed",
                                             "Failed to pull image \"two\": not found")),
                   "pod/p", "image-pull"),
        "image one: denied");
}

static const char *quota_yaml(const char *hard)
{
    return object_yaml("v1", "ResourceQuota", "q", text_of("spec: {hard: {%s}}", hard));
}

static const char *job_yaml(const char *limits, const char *status)
{
    return object_yaml(
        "batch/v1", "Job", "j",
        text_of("spec: {parallelism: 2, completions: 10, template: {spec: {%s}}}, status: {%s}",
                spec_yaml(limits, ""), status));
}

static const char *ray_group(const char *counts)
{
    return object_yaml("ray.io/v1", "RayCluster", "r",
                       text_of("spec: {workerGroupSpecs: [{groupName: w, %s, template: {spec: "
                               "{%s}}}]}, status: {state: ready}",
                               counts, spec_yaml(GPU ": 1", "")));
}

static void only_pods_that_a_controller_would_make_are_missed(void **state)
{
    const char *a = node_yaml("a", 4, "", ""), *one = quota_yaml("requests." GPU ": 1");
    const char *spec = spec_yaml(GPU ": 1", "nodeName: a");
    const char *set = object_yaml("apps/v1", "StatefulSet", "s",
                                  text_of("spec: {replicas: 3, template: {spec: {%s}}}", spec));
    const char *crashing = text_of("{apiVersion: v1, kind: Pod, metadata: {name: s-0, namespace: "
                                   "lab, ownerReferences: [{kind: StatefulSet, name: s}]}, "
                                   "spec: {%s}, status: {phase: Running, containerStatuses: "
                                   "[{name: main, state: {waiting: {reason: CrashLoopBackOff}}}]}}",
                                   spec);

    root_cause(yaml_file(a, one, job_yaml(GPU ": 1", "succeeded: 2"),
                         pod_yaml("j-1", "j", spec, "phase: Succeeded"),
                         pod_yaml("j-2", "j", spec, "phase: Succeeded")),
               "job/j", "resource-quota");
    expect_no_findings(yaml_file(a, one, job_yaml(GPU ": 1", "succeeded: 9"),
                                 running_yaml("j", "a", GPU ": 1", "")),
                       "job/j");
    root_cause(yaml_file(a, one, set, crashing), "statefulset/s", "crash-loop");
    root_cause(yaml_file(a, one, ray_group("replicas: 0, minReplicas: 2")), "raycluster/r",
               "resource-quota");
    expect_no_findings(yaml_file(a, one, ray_group("replicas: 4, maxReplicas: 0")), "raycluster/r");
    expect_no_findings(yaml_file(a, one, ray_group("replicas: 4, suspend: true")), "raycluster/r");
    assert_contains(root_cause(yaml_file(a, quota_yaml("limits.ephemeral-storage: 30Gi"),
                                         job_yaml("ephemeral-storage: 20Gi", "")),
                               "job/j", "resource-quota"),
                    "40Gi more limits.ephemeral-storage");
}

static void an_operators_own_account_is_read(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *notebook = object_yaml(
        "kubeflow.org/v1", "Notebook", "n1",
        text_of("spec: {template: {spec: {%s}}}, status: {readyReplicas: 0}", spec_yaml("", "")));

    root_cause(
        yaml_file(
            a,
            ray_cluster("status: {state: failed, reason: 'pods is forbidden: exceeded quota: q'}")),
        "raycluster/r", "resource-quota");
    assert_contains(
        root_cause(yaml_file(a, object_yaml("serving.kserve.io/v1beta1", "InferenceService", "m",
                                            "spec: {predictor: {model: {runtime: vlm}}}, status: "
                                            "{modelStatus: {transitionStatus: InvalidSpec, "
                                            "lastFailureInfo: {reason: RuntimeNotRecognized}}}")),
                   "isvc/m", "invalid-object"),
        "vlm: RuntimeNotRecognized");
    root_cause(yaml_file(a, notebook,
                         running_yaml("odh-notebook-controller-manager-1", "a", "", ""),
                         object_yaml("apps/v1", "Deployment", "notebook-controller-deployment",
                                     "spec: {replicas: 0}")),
               "notebook/n1", "operator-down");
    root_cause(yaml_file(event_yaml("Pod", "gone", "Failed",
                                    "pods is forbidden: User \"robot\" cannot list")),
               "namespace/lab", "forbidden");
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

static void the_events_of_a_controller_that_is_not_in_the_files_count(void **state)
{
    const char *spec =
        text_of("spec: {template: {spec: {%s}}}, status: {readyReplicas: 0}", spec_yaml("", ""));
    const char *deployment = object_yaml("apps/v1", "Deployment", "d", spec);
    const char *refusal =
        "failed calling webhook \"mpod.kb.io\": Post "
        "\"https://kueue-webhook-service.kueue.svc:443/mutate\": connection refused";

    assert_contains(root_cause(yaml_file(deployment, event_yaml("ReplicaSet", "d-5f9",
                                                                "FailedCreate", refusal)),
                               "deployment/d", "webhook-down"),
                    "Restart the kueue pod");
    expect(0, gpuadm("--from %s why deployment/d",
                     yaml_file(deployment,
                               event_yaml("ReplicaSet", "d-two-5f9", "FailedCreate", refusal))));
    root_cause(yaml_file(object_yaml("kubeflow.org/v1", "Notebook", "n1", spec),
                         event_yaml("StatefulSet", "n1", "FailedCreate", "exceeded quota: q")),
               "notebook/n1", "resource-quota");
}

static void an_old_refusal_by_a_webhook_that_is_back_raises_nothing(void **state)
{
    expect_no_findings(
        yaml_file(
            node_yaml("a", 4, "", ""),
            event_yaml("Job", "j", "FailedCreate",
                       "failed calling webhook \"m\": no endpoints available for service \"hook\""),
            object_yaml("v1", "Service", "hook", ""),
            object_yaml("v1", "Endpoints", "hook", "subsets: [{addresses: [{}]}]")),
        "namespace/lab");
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

static const char *audit_text(const char *cluster)
{
    return doc_dump(test_arena(), expect_json(0, gpuadm("--from %s audit -o json", cluster)));
}

static void an_audit_warns_of_what_may_be_meant_or_works_in_part(void **state)
{
    assert_contains(audit_text(yaml_file(gpu_node(
                        GPU ".present: 'true', " GPU ".deploy.operands: 'false'", "", ""))),
                    "deploy.operands=false");
    assert_contains(audit_text(yaml_file(gpu_node("", GPU ": 8", GPU ": 5"))), "only 5 of its 8");
    assert_contains(
        audit_text(yaml_file(node_yaml("a", 4, "", ""), quota_yaml("requests.nvidia.com/gpus: 1"))),
        "Rename the key to requests." GPU "\"");
    assert_lacks(
        audit_text(yaml_file(gpu_node("", "nvidia.com/mlnxnics: 8", "nvidia.com/mlnxnics: 4"),
                             quota_yaml("pods: 1"))),
        "mlnx");
}

static void a_selector_that_the_project_adds_is_traced_to_it(void **state)
{
    const char *project = "{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                          "{openshift.io/node-selector: zone=q}}}";

    assert_contains(root_cause(yaml_file(node_yaml("a", 4, "", ""), project,
                                         waiting(GPU ": 1", "nodeSelector: {zone: q}")),
                               "pod/p", "selector-mismatch"),
                    "namespace lab adds zone=q");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_recorded_cases_give_their_cause_first),
        TEST(the_nodes_turn_a_pod_away),
        TEST(other_pods_leave_no_room),
        TEST(a_pod_never_reaches_the_scheduler),
        TEST(a_volume_is_never_provisioned),
        TEST(a_container_fails),
        TEST(the_streaming_reader_keeps_what_a_diagnosis_needs),
        TEST(a_workload_gets_no_pods),
        TEST(a_project_refuses_new_work),
        TEST(without_nodes_the_schedulers_words_are_read),
        TEST(what_is_healthy_raises_nothing),
        TEST(an_audit_finds_settings_that_do_not_work),
        TEST(pods_events_and_logs_are_listed),
        TEST(a_waiting_claim_goes_only_where_a_volume_could_bind),
        TEST(each_placement_rule_is_put_in_words),
        TEST(amounts_that_no_one_node_has_together_are_named),
        TEST(the_kubelet_ends_a_pod_or_cannot_set_it_up),
        TEST(a_workload_without_pods_is_judged_by_its_template_or_its_own_word),
        TEST(a_webhook_is_down_by_its_endpoints_or_else_its_pods),
        TEST(a_project_is_told_of_refusals_full_quotas_and_stopped_operators),
        TEST(a_controllers_refusal_is_read_from_its_event),
        TEST(hardware_that_is_not_advertised_blames_its_plugin),
        TEST(a_taint_is_blamed_only_where_it_should_be_tolerated),
        TEST(the_kubelets_other_words_are_understood),
        TEST(a_failed_pull_is_told_with_its_own_event),
        TEST(only_pods_that_a_controller_would_make_are_missed),
        TEST(an_operators_own_account_is_read),
        TEST(a_small_cluster_has_all_of_its_pending_pods_simulated),
        TEST(the_events_of_a_controller_that_is_not_in_the_files_count),
        TEST(an_old_refusal_by_a_webhook_that_is_back_raises_nothing),
        TEST(another_scheduler_that_works_is_given_a_moment),
        TEST(an_audit_warns_of_what_may_be_meant_or_works_in_part),
        TEST(a_selector_that_the_project_adds_is_traced_to_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
