#include "tests/support/fixtures.h"

static const char *two_nodes(const char *more)
{
    return yaml_file(node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""), more);
}

static json_t *fit(int status, const char *cluster, const char *workload, const char *flags)
{
    return expect_json(status, gpuadm("--from %s simulate fit -f %s %s -o json", cluster,
                                      yaml_file(workload), flags));
}

static const char *wanting(const char *limits, const char *more)
{
    return pod_yaml("new", NULL, spec_yaml(limits, more), "");
}

static const char *template_of(int gpus)
{
    return text_of("template: {spec: {%s}}", spec_yaml(text_of(GPU ": %d", gpus), ""));
}

static void a_profile_takes_a_count_a_size_and_replicas(void **state)
{
    json_t *answer =
        expect_json(0, gpuadm("--demo simulate fit --profile a100 --count 2 --replicas 3 -o json"));

    assert_json(doc_at(answer, "feasible"), "[a100-1, a100-2]");
    assert_json(doc_at(answer, "podSets[0].nodes"), "{a100-2: 2, a100-1: 1}");
    expect(3, gpuadm("--demo simulate fit --profile a100 --count 2 --replicas 4"));
    assert_contains(expect(0, gpuadm("--demo simulate fit --profile a100 --size large")).out,
                    "56Gi");
    assert_contains(expect(3, gpuadm("--demo simulate fit --profile a100 --memory 3Ti")).out,
                    "request-exceeds-node");
    assert_contains(expect(2, gpuadm("--demo simulate fit --profile a100 --size huge")).err,
                    "Medium");
    expect(0, gpuadm("--demo simulate fit --profile gaudi --toleration habana.ai/gaudi"));
}

static void every_kind_of_workload_is_placed_whole(void **state)
{
    const char *ray =
        text_of("headGroupSpec: {%s}, workerGroupSpecs: [{groupName: W, replicas: 2, %s}]",
                template_of(1), template_of(3));
    const char *workloads[] = {
        object_yaml("apps/v1", "Deployment", "w",
                    text_of("spec: {replicas: 2, %s}", template_of(3))),
        object_yaml("apps/v1", "StatefulSet", "w",
                    text_of("spec: {replicas: 2, %s}", template_of(3))),
        object_yaml("batch/v1", "Job", "w",
                    text_of("spec: {parallelism: 9, completions: 2, %s}", template_of(3))),
        object_yaml("serving.kserve.io/v1beta1", "InferenceService", "w",
                    "spec: {predictor: {minReplicas: 2, model: {resources: {limits: {" GPU
                    ": 3}}}}}"),
        object_yaml("ray.io/v1", "RayCluster", "w", text_of("spec: {%s}", ray)),
        object_yaml("ray.io/v1", "RayJob", "w", text_of("spec: {rayClusterSpec: {%s}}", ray)),
        object_yaml("kubeflow.org/v1", "PyTorchJob", "w",
                    text_of("spec: {pytorchReplicaSpecs: {Master: {%s}, Worker: {%s}}}",
                            template_of(3), template_of(3))),
    };

    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        assert_json(doc_at(fit(0, two_nodes(""), workloads[i], ""), "fits"), "true");
        assert_json(
            doc_at(fit(3, two_nodes(running_yaml("old", "a", GPU ": 2", "")), workloads[i], ""),
                   "fits"),
            "false");
    }
    assert_json(doc_at(fit(0, two_nodes(""),
                           object_yaml("kubeflow.org/v1", "Notebook", "w",
                                       text_of("spec: {%s}", template_of(2))),
                           ""),
                       "capacity"),
                "4");
}

static void an_existing_workload_makes_way_for_itself(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 4, "", ""), running_yaml("w", "a", GPU ": 4", ""),
                  object_yaml("batch/v1", "Job", "w", text_of("spec: {%s}", template_of(4))));

    expect(0, gpuadm("--from %s simulate fit job/w", cluster));
    expect(3, gpuadm("--from %s simulate fit job/w --replicas 2", cluster));
    assert_contains(expect(2, gpuadm("--from %s simulate fit w", cluster)).err, "KIND/NAME");
}

static void templates_get_what_admission_would_give_them(void **state)
{
    const char *range =
        object_yaml("v1", "LimitRange", "r",
                    "spec: {limits: [{type: Container, default: {cpu: '8'}, max: {cpu: '10'}}]}");
    const char *project = "{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                          "{openshift.io/node-selector: zone=b}}}";
    const char *class = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, "
                        "overhead: {podFixed: {cpu: '4'}}}";
    const char *tolerant = "{apiVersion: v1, kind: Namespace, metadata: {name: lab, annotations: "
                           "{scheduler.alpha.kubernetes.io/defaultTolerations:"
                           " '[{\"key\": \"pool\", \"operator\": \"Exists\"}]'}}}";

    assert_json(doc_at(fit(0, two_nodes(range), wanting("", ""), ""), "capacity"), "4");
    assert_contains(
        doc_text(fit(3, two_nodes(range), wanting("cpu: 12", ""), ""), "findings[0].summary"),
        "at most 10 cpu");
    assert_json(doc_at(fit(0, two_nodes(project), wanting("", ""), ""), "feasible"), "[b]");
    assert_json(doc_at(fit(3, two_nodes(project), wanting("", "nodeSelector: {zone: a}"), ""),
                       "findings[0].cause"),
                "pod-refused");
    assert_json(
        doc_at(fit(0, two_nodes(class), wanting("cpu: 4", "runtimeClassName: vm"), ""), "capacity"),
        "4");
    fit(0, yaml_file(node_yaml("a", 0, "taints: [{key: pool, effect: NoSchedule}]", ""), tolerant),
        wanting("", ""), "");
}

static void a_quota_caps_the_capacity(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 8, "", ""), running_yaml("old", "a", GPU ": 1", ""),
                  object_yaml("v1", "ResourceQuota", "cap",
                              "spec: {hard: {requests." GPU ": 3, " GPU ": 0}}"));
    json_t *answer = fit(3, cluster, wanting(GPU ": 1", ""), "--replicas 3");

    assert_json(doc_at(answer, "capacity"), "2");
    assert_json(doc_at(answer, "findings[0].cause"), "resource-quota");
    fit(0, cluster, wanting(GPU ": 1", ""), "--replicas 2");
}

static void preemption_names_its_victims_and_spares_a_budget(void **state)
{
    const char *held =
        text_of("%s\n---\n%s\n---\n", running_yaml("low", "a", GPU ": 4", "priority: 1"),
                running_yaml("mid", "b", GPU ": 4", "priority: 5"));
    const char *budget =
        object_yaml("policy/v1", "PodDisruptionBudget", "keep",
                    "spec: {minAvailable: 1, selector: {matchLabels: {app: low}}}");

    assert_json(doc_at(fit(3, two_nodes(held), wanting(GPU ": 2", "priority: 9"), ""),
                       "preemptions[0].victims[0].name"),
                "low");
    assert_json(doc_at(fit(3, two_nodes(text_of("%s%s", held, budget)),
                           wanting(GPU ": 2", "priority: 9"), ""),
                       "preemptions[0].victims[0].name"),
                "mid");
    assert_json(doc_at(fit(3, two_nodes(held),
                           wanting(GPU ": 2", "priority: 9, preemptionPolicy: Never"), ""),
                       "preemptions"),
                "[]");
}

/* If these counted, evicting the two pods on a would overdraw them, and b would be chosen. */
static void preemption_ignores_the_budgets_that_the_scheduler_ignores(void **state)
{
    static const char *const budgets[] = {
        "spec: {selector: {matchLabels: {app: low}}}, status: {disruptionsAllowed: 0, "
        "disruptedPods: {low: '2026-03-10T09:00:00Z'}}",
        "spec: {selector: {}}, status: {disruptionsAllowed: 1}",
    };

    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        const char *cluster = two_nodes(text_of(
            "%s\n---\n%s\n---\n%s\n---\n%s", running_yaml("low", "a", GPU ": 2", "priority: 1"),
            running_yaml("lower", "a", GPU ": 2", "priority: 0"),
            running_yaml("mid", "b", GPU ": 4", "priority: 5"),
            object_yaml("policy/v1", "PodDisruptionBudget", "keep", budgets[i])));

        assert_json(doc_at(fit(3, cluster, wanting(GPU ": 4", "priority: 9"), ""),
                           "preemptions[0].victims[0].name"),
                    "low");
    }
}

static void what_is_not_modelled_is_named(void **state)
{
    json_t *answer = fit(
        3, two_nodes(""),
        wanting("", "schedulerName: volcano, resourceClaims: [{name: gpu, resourceClaimName: c}]"),
        "");

    assert_contains(doc_text(answer, "notModelled[0]"), "volcano");
    assert_contains(doc_text(answer, "notModelled[2]"), "the files hold no resourceclaims");
}

static void a_workloads_claim_templates_and_queue_are_named_as_not_modelled(void **state)
{
    const char *set = object_yaml(
        "apps/v1", "StatefulSet", "s",
        text_of(
            "spec: {volumeClaimTemplates: [{metadata: {name: scratch}}], template: {spec: {%s}}}",
            spec_yaml("", "")));
    json_t *answer = expect_json(0, gpuadm("--from %s simulate fit -f %s -o json",
                                           yaml_file(node_yaml("a", 4, "", "")), yaml_file(set)));

    assert_contains(doc_text(answer, "notModelled[0]"), "template scratch");
    set = text_of("{apiVersion: batch/v1, kind: Job, metadata: {name: j, labels: "
                  "{kueue.x-k8s.io/queue-name: q}}, spec: {template: {spec: {%s}}}}",
                  spec_yaml("", ""));
    answer = expect_json(0, gpuadm("--from %s simulate fit -f %s -o json",
                                   yaml_file(node_yaml("a", 4, "", "")), yaml_file(set)));
    assert_contains(doc_text(answer, "notModelled[0]"), "Kueue's quota");
}

static void a_bad_manifest_is_refused_with_its_place(void **state)
{
    const char *path = sandbox_file(
        "job.yaml",
        "apiVersion: batch/v1\nkind: Job\nmetadata: {name: j}\nspec:\n  template:\n    spec:\n"
        "      containers:\n      - resources: {limits: {memory: 4GB}}\n");

    assert_contains(expect(2, gpuadm("--demo simulate fit -f %s", path)).err,
                    "job.yaml:8: spec.template.spec.containers[0].resources.limits.memory");
    assert_contains(
        expect(2, gpuadm("--demo simulate fit -f %s", yaml_file(wanting(GPU ": 0.5", "")))).err,
        "whole number");
    assert_contains(expect(2, gpuadm("--demo simulate fit -f %s", two_nodes(""))).err,
                    "holds no Pod");
    expect(2, gpuadm("--demo simulate fit"));
}

static void a_drain_places_pods_in_turn(void **state)
{
    const char *agent = "{apiVersion: v1, kind: Pod, metadata: {name: agent, namespace: lab, "
                        "ownerReferences: [{kind: DaemonSet, name: d}]},"
                        " spec: {nodeName: a, containers: [{name: c}]}}";
    const char *cluster = yaml_file(
        node_yaml("a", 4, "", ""), node_yaml("b", 3, "", ""), agent,
        running_yaml("x", "a", GPU ": 2", ""), running_yaml("y1", "a", GPU ": 2", "priority: 5"),
        object_yaml("policy/v1", "PodDisruptionBudget", "keep",
                    "spec: {maxUnavailable: 0, selector: {matchLabels: {app: y1}}}"));
    json_t *answer = expect_json(3, gpuadm("--from %s simulate drain a -o json", cluster));

    assert_json(doc_at(item_where(doc_at(answer, "pods"), "name", "y1"), "to"), "b");
    assert_json(doc_at(item_where(doc_at(answer, "pods"), "name", "x"), "outcome"), "stranded");
    assert_json(doc_at(item_where(doc_at(answer, "pods"), "name", "agent"), "outcome"), "stays");
    assert_json(
        doc_at(item_where(doc_at(answer, "findings"), "cause", "disruption-budget"), "target.name"),
        "keep");
    expect(0, gpuadm("--demo simulate drain cpu-1"));
    assert_contains(expect(3, gpuadm("--demo simulate drain a100-3")).out, "lost permanently");
    assert_contains(expect(1, gpuadm("--demo simulate drain gaudy-1")).err, "gaudi-1");
}

static void a_drained_node_takes_nothing_back(void **state)
{
    const char *cluster = two_nodes(text_of(
        "%s\n---\n%s", running_yaml("low", "b", GPU ": 4", ""),
        running_yaml("any", "a", GPU ": 4", "priority: 5, tolerations: [{operator: Exists}]")));
    const char *answer = expect(3, gpuadm("--from %s simulate drain a", cluster)).out;

    assert_contains(answer, "may return to a");
    assert_contains(answer, "lab/low would be preempted by lab/any");
}

static void added_nodes_start_the_work_that_they_suit(void **state)
{
    json_t *answer =
        expect_json(0, gpuadm("--demo simulate add-nodes --like a100-3 --count 2 -o json"));

    assert_json(doc_at(item_where(doc_at(answer, "pods"), "name", "distil-m3x7q"), "to"),
                "a100-3-new-1");
    assert_json(doc_at(item_where(doc_at(answer, "pods"), "name", "speech-lab-0"), "outcome"),
                "waits");
    assert_json(doc_at(answer, "used"), "[a100-3-new-1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_profile_takes_a_count_a_size_and_replicas),
        TEST(every_kind_of_workload_is_placed_whole),
        TEST(an_existing_workload_makes_way_for_itself),
        TEST(templates_get_what_admission_would_give_them),
        TEST(a_quota_caps_the_capacity),
        TEST(preemption_names_its_victims_and_spares_a_budget),
        TEST(preemption_ignores_the_budgets_that_the_scheduler_ignores),
        TEST(what_is_not_modelled_is_named),
        TEST(a_workloads_claim_templates_and_queue_are_named_as_not_modelled),
        TEST(a_bad_manifest_is_refused_with_its_place),
        TEST(a_drain_places_pods_in_turn),
        TEST(a_drained_node_takes_nothing_back),
        TEST(added_nodes_start_the_work_that_they_suit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
