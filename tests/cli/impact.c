/* A change is all clear only if nothing that could start before it cannot after it. */
#include "tests/support/fixtures.h"
#include "tests/support/queues.h"
#include "tests/support/test.h"

#define UPSTREAM(name) " --from tests/data/upstream/" name ".yaml"
#define TICK "Nothing that runs or could start is affected"

/* "cause:severity" of each finding but the notes, without repeats. */
static const char *causes(const json_t *answer)
{
    string_list list = { 0 };

    doc_each(finding, doc_at(answer, "findings"))
        if (!streq(doc_text(finding, "severity"), "note"))
            strings_add_once(
                test_arena(), &list,
                text_of("%s:%s", doc_text(finding, "cause"), doc_text(finding, "severity")));
    strings_sort(&list);
    return strings_join(test_arena(), &list, " ");
}

static const char *impact_of(int status, const char *cluster, const char *line)
{
    return causes(expect_json(status, gpuadm("--from %s %s --dry-run -o json", cluster, line)));
}

static const char *drain_of(int status, const char *cluster, const char *nodes)
{
    const json_t *answer =
        expect_json(status, gpuadm("--from %s simulate drain %s -o json", cluster, nodes));

    assert_int_equal(doc_flag(answer, "safe", false), status == 0);
    return causes(answer);
}

static const char *applying(const char *yaml)
{
    return text_of("apply -f %s", yaml_file(yaml));
}

/* Nodes a, b and c, with four GPUs each. */
static const char *cluster_with(const char *const *objects)
{
    string_list list = strings_of(test_arena(), objects);

    return yaml_file(node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""),
                     node_yaml("c", 4, "", ""),
                     "{apiVersion: v1, kind: Namespace, metadata: {name: lab}}",
                     pod_yaml("done", NULL, spec_yaml("", ""), "phase: Succeeded"),
                     strings_join(test_arena(), &list, "\n---\n"));
}
#define CLUSTER(...) cluster_with((const char *[]){ __VA_ARGS__, NULL })

static const char *owned(const char *name, const char *kind, const char *node, const char *more)
{
    return text_of("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: lab, labels: {app: "
                   "w}, ownerReferences: [{kind: %s, name: w, controller: true}]}, spec: {%s}, "
                   "status: {phase: Running}}",
                   name, kind, spec_yaml(GPU ": 1", text_of("nodeName: %s, %s", node, more)));
}

static const char *job(const char *spec, const char *status)
{
    return object_yaml("batch/v1", "Job", "w",
                       text_of("spec: {" TEMPLATE("") ", %s}, status: {%s}", spec, status));
}

static const char *budget(const char *name, int allowed)
{
    return object_yaml(
        "policy/v1", "PodDisruptionBudget", name,
        text_of("spec: {selector: {matchLabels: {app: w}}}, status: {disruptionsAllowed: %d}",
                allowed));
}

static const char *daemon_set(const char *name, const char *spec)
{
    return object_yaml("apps/v1", "DaemonSet", name,
                       text_of("spec: {template: {spec: {%s}}}", spec_yaml("", spec)));
}

static void a_job_fails_as_its_controller_would_fail_it(void **state)
{
    static const struct {
        const char *spec, *status;
        bool fails;
    } cases[] = {
        { "", "", false },
        { "backoffLimit: 0", "", true },
        { "backoffLimit: 1", "", true },
        { "backoffLimit: 2", "", false },
        { "", "failed: 5", true },
        { "backoffLimitPerIndex: 1, backoffLimit: 0", "", false },
        { "backoffLimitPerIndex: 0", "", true },
        { "backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: "
          "DisruptionTarget}]}]}",
          "", false },
        { "podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: "
          "DisruptionTarget}]}]}",
          "", true },
        { "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: "
          "[42]}}]}",
          "", true },
        { "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: "
          "[42]}}]}",
          "", false },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *cluster = CLUSTER(job(cases[i].spec, cases[i].status),
                                      owned("w-1", "Job", "a", ""), owned("w-2", "Job", "a", ""));

        assert_string_equal(drain_of(cases[i].fails ? 3 : 0, cluster, "a"),
                            cases[i].fails ? "would-fail:error" : "");
        impact_of(cases[i].fails ? 3 : 0, cluster, "node taint a k:NoExecute --allow would-evict");
    }
}

static void other_work_is_lost_in_its_own_ways(void **state)
{
    assert_string_equal(drain_of(3, CLUSTER(owned("w-1", "PyTorchJob", "a", "")), "a"),
                        "would-fail:error");
    assert_string_equal(drain_of(0, CLUSTER(owned("w-1", "RayCluster", "a", "")), "a"), "");
    assert_string_equal(drain_of(3, CLUSTER(owned("w-1", "SparkApplication", "a", "")), "a"),
                        "not-simulated:warning");
    assert_string_equal(
        drain_of(3,
                 CLUSTER(owned("w-1", "ReplicaSet", "a", "volumes: [{name: work, emptyDir: {}}]")),
                 "a"),
        "would-fail:error");
    assert_string_equal(
        drain_of(0,
                 CLUSTER(owned("w-1", "ReplicaSet", "a",
                               "volumes: [{name: shm, emptyDir: {medium: Memory}}]")),
                 "a"),
        "");
}

static void budgets_count_across_the_whole_plan(void **state)
{
    const char *pods = text_of("%s\n---\n%s", owned("w-1", "ReplicaSet", "a", ""),
                               owned("w-2", "ReplicaSet", "b", ""));
    const char *one = CLUSTER(pods, budget("one", 1));

    assert_string_equal(drain_of(3, CLUSTER(pods, budget("none", 0)), "a"),
                        "disruption-budget:error");
    assert_string_equal(drain_of(3, CLUSTER(pods, budget("one", 1), budget("two", 2)), "a"),
                        "disruption-budget:error");
    assert_string_equal(drain_of(0, one, "a"), "");
    assert_string_equal(drain_of(0, one, "a b"), "disruption-budget:warning");
    assert_string_equal(drain_of(3, one, "a b c"), "disruption-budget:error unplaceable:error");
    impact_of(0, one, "node taint a k:NoExecute --allow would-evict");
    assert_contains(
        expect(3, gpuadm_with_input("node taint a k:NoExecute\nnode taint b k:NoExecute\n",
                                    "--from %s --batch --dry-run --allow would-evict", one))
            .err,
        "--allow disruption-budget");
}

static void a_taint_or_a_selector_shuts_a_daemon_set_out(void **state)
{
    const char *plugin = CLUSTER(
        daemon_set("nvidia-device-plugin", "tolerations: [{key: " GPU ", operator: Exists}]"));

    assert_string_equal(impact_of(3, plugin, "node taint a team=nlp:NoSchedule"),
                        "daemonset-excluded:error");
    assert_string_equal(impact_of(0, plugin, "node taint a " GPU ":NoSchedule"), "");
    assert_string_equal(impact_of(0, plugin, "node cordon a"), "");
    assert_string_equal(
        impact_of(3, plugin,
                  applying("{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                           "{openshift.io/node-selector: zone=a}}}")),
        "daemonset-excluded:error");
    assert_string_equal(impact_of(0, CLUSTER(daemon_set("logs", "")), "node taint a k:NoSchedule"),
                        "daemonset-excluded:warning");
    assert_string_equal(
        impact_of(0, CLUSTER(owned("w-1", "DaemonSet", "a", "")), "node taint a k:NoSchedule"),
        "daemonset-excluded:warning");
}

static void an_opened_node_lets_a_waiting_pod_preempt(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 4, "unschedulable: true", ""), running_yaml("low", "a", GPU ": 4", ""),
        pod_yaml("high", "high", spec_yaml(GPU ": 4", "priority: 9"), "phase: Pending"));

    assert_string_equal(impact_of(3, cluster, "node uncordon a"),
                        "unplaceable:error would-evict:error");
}

static void every_kind_is_compared(void **state)
{
    const char *web = object_yaml("apps/v1", "Deployment", "web",
                                  "spec: {replicas: 2, " TEMPLATE("nodeSelector: {zone: a},") "}");
    const char *cluster = CLUSTER(web, QUEUES(""));

    assert_string_equal(
        impact_of(3, cluster, applying(FLAVOR("cards", "nodeLabels: {zone: gone}"))),
        "selector-mismatch:error");
    assert_string_equal(impact_of(0, cluster, applying(FLAVOR("cards", "nodeLabels: {zone: b}"))),
                        "");
    assert_string_equal(
        impact_of(3, cluster,
                  applying("{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                           "{openshift.io/node-selector: zone=b}}}")),
        "pod-refused:error");
    assert_string_equal(impact_of(3, cluster,
                                  applying(object_yaml("v1", "ResourceQuota", "q",
                                                       "spec: {hard: {requests." GPU ": 1}}"))),
                        "resource-quota:error");
    assert_string_equal(impact_of(0, cluster,
                                  applying(object_yaml("v1", "ResourceQuota", "q",
                                                       "spec: {hard: {requests." GPU ": 2}}"))),
                        "");
    assert_string_equal(
        impact_of(3, cluster,
                  applying(object_yaml("v1", "LimitRange", "r",
                                       "spec: {limits: [{type: Container, default: {cpu: 99}}]}"))),
        "unplaceable:error");
    assert_string_equal(impact_of(3, cluster, "node taint a k:NoSchedule"), "unplaceable:error");
    assert_string_equal(impact_of(0, cluster, "node cordon a"), "unplaceable:warning");
    assert_contains(expect(0, gpuadm("--from %s node taint b k:NoSchedule --dry-run", cluster)).out,
                    TICK);
}

static void the_demos_flavor_runtime_and_image_are_guarded(void **state)
{
    json_t *image = expect_json(0, gpuadm("--demo image export pytorch -o json"));

    assert_contains(
        expect(3, gpuadm("--demo %s",
                         applying(
                             "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: "
                             "{name: a100}, spec: {nodeLabels: {nvidia.com/gpu.product: gone}}}")))
            .out,
        "matches no node");
    assert_contains(
        expect(3,
               gpuadm("--demo %s",
                      applying("{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, "
                               "metadata: {name: chat, namespace: language}, spec: {nodeSelector: "
                               "{pool: gone}, containers: [{name: kserve-container, image: i}], "
                               "supportedModelFormats: [{name: vLLM}]}}")))
            .out,
        "InferenceService language/chat keeps running, but if it is started again it would find no "
        "node");
    doc_set(doc_find(doc_at(image, "spec.tags"), "name", "2026.1"), "name", json_string("other"));
    assert_contains(expect(3, gpuadm("--demo %s", applying(doc_dump(test_arena(), image)))).out,
                    "would lack the image pytorch:2026.1");
}

static void what_is_not_modelled_gets_no_tick(void **state)
{
    const char *cluster = CLUSTER(QUEUES(""));
    const char *review =
        expect(0, gpuadm("--from %s %s --dry-run", cluster,
                         applying(FLAVOR("cards", "nodeLabels: {zone: a}, warmPool: 2"))))
            .out;

    assert_contains(review, "Not modelled: the effect of spec.warmPool in ResourceFlavor cards");
    assert_lacks(review, TICK);
    assert_contains(expect(0, gpuadm("--demo profile edit a100 --description other")).out, TICK);
}

static const char *on_release(const char *release, const char *notebook_spec, const char *line)
{
    const char *objects = yaml_file(
        text_of("{apiVersion: dscinitialization.opendatahub.io/v1, kind: DSCInitialization, "
                "metadata: {name: d}, status: {release: {version: %s}}}",
                release),
        "{apiVersion: infrastructure.opendatahub.io/v1, kind: HardwareProfile, metadata: {name: p, "
        "namespace: lab}, spec: {scheduling: {type: Node, node: {tolerations: [{key: x, operator: "
        "Exists}]}}}}",
        text_of(
            "{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: nb, namespace: lab, "
            "annotations: {opendatahub.io/hardware-profile-name: p, %s}}, spec: {template: "
            "{spec: {%s}}}}",
            notebook_spec, spec_yaml("", "tolerations: [{key: x, operator: Exists}]")));

    return causes(expect_json(
        0, gpuadm("--from %s --from %s %s --dry-run --force -o json", CLUSTER(""), objects, line)));
}

static void a_profiles_edit_restarts_workbenches_by_api_and_release(void **state)
{
    const char *add = "toleration add p --toleration y:NoSchedule",
               *remove = "toleration remove p 1";

    assert_string_equal(on_release("2.25.0", "", add), "would-restart:error");
    assert_string_equal(on_release("3.5.0", "", add), "would-restart:error");
    assert_string_equal(on_release("3.5.0", "kubeflow-resource-stopped: x", add), "");
    assert_string_equal(on_release("3.0.0", "", remove), "");
    assert_string_equal(on_release("3.3.0", "", remove), "would-restart:error");
    assert_string_equal(on_release("3.4.0", "", remove), "");
    assert_lacks(expect(3, gpuadm(UPSTREAM("base") UPSTREAM(
                               "accelerator-notebook") " toleration remove a100 1 --dry-run"))
                     .out,
                 "unplaceable");
    assert_contains(
        expect(3, gpuadm(UPSTREAM("base") UPSTREAM(
                      "accelerator-notebook") " profile migrate a100 --notebooks --dry-run"))
            .out,
        "would be restarted at once");
    assert_contains(
        expect(3, gpuadm(UPSTREAM("base") UPSTREAM(
                      "hardware-profile") " simulate fit -f "
                                          "tests/data/upstream/notebook-by-annotation.yaml"))
            .out,
        "4 nvidia.com/gpu");
    assert_contains(expect(3, gpuadm(UPSTREAM("base") UPSTREAM("hardware-profile") UPSTREAM(
                                  "llm-service") " profile delete four-gpus --dry-run"))
                        .out,
                    "used by LLMInferenceService team/llama");
}

static void only_a_new_dashboard_hides_a_preinstalled_image(void **state)
{
    const char *old = "tests/data/upstream/base.yaml" UPSTREAM("preinstalled-image");
    const char *new = text_of(
        "%s --from %s", old,
        yaml_file("{apiVersion: dscinitialization.opendatahub.io/v1, kind: DSCInitialization, "
                  "metadata: {name: default-dsci}, status: {release: {version: 3.5.0}}}"));

    assert_contains(impact_of(3, old, "image disable pytorch"), "preinstalled:error");
    assert_lacks(impact_of(0, new, "image disable pytorch"), "preinstalled");
    assert_contains(expect(0, gpuadm("--demo image disable pytorch")).out, "release is unknown");
}

static void whoever_puts_it_back_is_named(void **state)
{
    const char *others = "tests/data/upstream/owned-by-others.yaml";

    const char *untaint = "node untaint gpu-1 " GPU;

    assert_contains(impact_of(0, others, untaint), "would-revert:warning");
    assert_contains(
        impact_of(
            3,
            text_of(
                "%s --from %s", others,
                yaml_file(
                    "{apiVersion: machine.openshift.io/v1beta1, kind: Machine, metadata: {name: "
                    "gpu-abcde, namespace: openshift-machine-api}, spec: {taints: [{key: " GPU
                    ", effect: NoSchedule}]}}")),
            untaint),
        "would-revert:error");
    assert_lacks(impact_of(0, others, "node cordon gpu-1"), "would-revert");
    assert_contains(
        expect(0, gpuadm("--from %s profile edit a100 --display-name B --dry-run", others)).out,
        "the Git repository of the Application rhoai");
    assert_string_equal(
        impact_of(
            0,
            CLUSTER("{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile, metadata: "
                    "{name: p, namespace: lab, labels: {kustomize.toolkit.fluxcd.io/name: gpus}}, "
                    "spec: {displayName: P, enabled: true, identifier: " GPU "}}"),
            "profile disable p"),
        "would-revert:warning");
}

static void a_machine_set_at_zero_counts_as_nodes(void **state)
{
    const char *cluster = "tests/data/upstream/scaled-to-zero.yaml";

    assert_contains(expect(3, gpuadm("--from %s toleration remove a100 1 --dry-run", cluster)).out,
                    "does not tolerate nvidia.com/gpu:NoSchedule on machineset/gpu");
    assert_string_equal(impact_of(0, cluster, "profile duplicate a100 --display-name Copy"), "");
}

static void files_without_pods_are_no_idle_cluster(void **state)
{
    const char *nodes = yaml_file(node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""));
    const json_t *fit = expect_json(
        0, gpuadm("--from %s simulate fit -f %s -o json", nodes, yaml_file(job("", ""))));

    assert_contains(doc_text(fit, "notModelled[0]"), "the pods, which are unknown");
    assert_string_equal(drain_of(3, nodes, "a"), "not-simulated:warning");
    assert_string_equal(impact_of(0, nodes, "node taint a k:NoExecute"), "not-simulated:warning");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s node list -o json", nodes)), "unknown[0].kind"),
        "Pod");
}

static void a_waiver_covers_only_its_own_line(void **state)
{
    static const struct {
        const char *script;
        int status;
    } cases[] = {
        { "node taint a k:NoExecute --allow would-evict\nnode taint b k:NoExecute\n", 3 },
        { "node taint a k:NoExecute\nnode taint b k:NoExecute --allow would-evict\n", 3 },
        { "node taint a j:NoSchedule --allow would-evict\nnode taint a k:NoExecute\n", 3 },
        { "node taint a k:NoExecute --allow would-evict\nnode taint b k:NoSchedule\n", 0 },
        { "node cordon b\nnode taint a k:NoExecute --allow would-evict\n", 0 },
    };
    const char *cluster =
        CLUSTER(owned("w-1", "ReplicaSet", "a", ""), owned("w-2", "ReplicaSet", "b", ""));

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(cases[i].status,
               gpuadm_with_input(cases[i].script, "--from %s --batch --dry-run", cluster));
}

static void a_profile_that_is_named_after_one_model_says_where_else_it_lands(void **state)
{
    assert_contains(expect(0, gpuadm("--demo profile show h100")).out,
                    "can also land on NVIDIA-A100");
    assert_lacks(expect(0, gpuadm("--demo profile show mi300x")).out, "can also land");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_job_fails_as_its_controller_would_fail_it),
        TEST(other_work_is_lost_in_its_own_ways),
        TEST(budgets_count_across_the_whole_plan),
        TEST(a_taint_or_a_selector_shuts_a_daemon_set_out),
        TEST(an_opened_node_lets_a_waiting_pod_preempt),
        TEST(every_kind_is_compared),
        TEST(the_demos_flavor_runtime_and_image_are_guarded),
        TEST(what_is_not_modelled_gets_no_tick),
        TEST(a_profiles_edit_restarts_workbenches_by_api_and_release),
        TEST(only_a_new_dashboard_hides_a_preinstalled_image),
        TEST(whoever_puts_it_back_is_named),
        TEST(a_machine_set_at_zero_counts_as_nodes),
        TEST(files_without_pods_are_no_idle_cluster),
        TEST(a_waiver_covers_only_its_own_line),
        TEST(a_profile_that_is_named_after_one_model_says_where_else_it_lands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
