/* LimitRanges, quotas and classes, as the API server and Kueue apply them to new pods. */
#include "tests/support/fixtures.h"
#include "tests/support/queues.h"

#define CPU_QUEUES                                                                                 \
    FLAVOR("cards", "")                                                                            \
    LOCAL_QUEUE("main", "clusterQueue: shared")                                                    \
    KUEUE_OBJECT("ClusterQueue", "name: shared",                                                   \
                 "spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], "       \
                 "flavors: [{name: cards, resources: [{name: cpu, nominalQuota: 20}]}]}]}")

static const char *range(const char *items)
{
    return object_yaml("v1", "LimitRange", "bounds", text_of("spec: {limits: [%s]}", items));
}

static const char *job(const char *spec)
{
    return object_yaml("batch/v1", "Job", "j", text_of("spec: {template: {spec: {%s}}}", spec));
}

static json_t *fit(int status, const char *more, const char *spec)
{
    return expect_json(status,
                       gpuadm("--from %s simulate fit -f %s -o json",
                              yaml_file(node_yaml("a", 8, "", ""), more), yaml_file(job(spec))));
}

static const char *refusal(const char *more, const char *spec)
{
    return doc_text(fit(3, more, spec), "findings[0].summary");
}

static json_t *admit(int status, const char *more, const char *workload)
{
    return expect_json(status, gpuadm("--from %s simulate admit --queue main -f %s -o json",
                                      yaml_file(CPU_QUEUES, more), yaml_file(workload)));
}

static void all_defaults_are_given_before_any_bound_is_checked(void **state)
{
    const char *items = "{type: Pod, min: {cpu: 2}}, {type: Container, default: {cpu: 4}}";

    assert_json(doc_at(fit(0, range(items), spec_yaml("", "")), "capacity"), "4");
    assert_contains(refusal(range(items), spec_yaml("cpu: 1", "")),
                    "allows a pod at least 2 cpu, not 1");
}

static void the_server_minds_missing_limits_and_ratios(void **state)
{
    assert_contains(refusal(range("{type: Pod, max: {cpu: 8}}"), spec_yaml("", "")),
                    "at most 8 cpu, and it sets no limit");
    assert_contains(refusal(range("{type: Pod, min: {cpu: 1}}"), spec_yaml("", "")),
                    "at least 1 cpu, and it requests none");
    assert_contains(refusal(range("{type: Container, default: {cpu: 4}, defaultRequest: {cpu: 1}, "
                                  "maxLimitRequestRatio: {cpu: 2.5}}"),
                            spec_yaml("", "")),
                    "at most 2.5 times that");
}

static void kueue_charges_a_default_request_before_a_limit(void **state)
{
    const char *defaults = range("{type: Container, default: {cpu: 3}}"),
               *six = spec_yaml("cpu: 6", "");

    assert_json(doc_at(admit(0, "", job(six)), "usage.main.cpu"), "'6'");
    assert_json(doc_at(admit(0, defaults, job(six)), "usage.main.cpu"), "'3'");
    /* The API server has seen a plain pod first. */
    assert_json(doc_at(admit(0, defaults, pod_yaml("p", NULL, six, "")), "usage.main.cpu"), "'6'");
    assert_json(doc_at(admit(0, "", job(spec_yaml("cpu: 1", "resources: {limits: {cpu: 5}}"))),
                       "usage.main.cpu"),
                "'5'");
    assert_contains(
        doc_text(admit(3, defaults, job(spec_yaml("cpu: 2", ""))), "message"),
        "resources validation failed: container main requests more cpu than its limit of 2");
}

static void kueue_bounds_containers_whole_and_pods_by_their_requests(void **state)
{
    const char *spec = "containers: [{name: c, resources: {requests: {cpu: 2}, limits: {cpu: 9}}}]";
    json_t *refused = admit(3, range("{type: Container, max: {cpu: 8}}"), job(spec));

    assert_contains(doc_text(refused, "message"),
                    "resources didn't satisfy LimitRange constraints");
    assert_json(doc_at(refused, "findings[0].cause"), "invalid-object");
    assert_json(
        doc_at(admit(0, range("{type: Pod, max: {cpu: 8, memory: 1Gi}}"), job(spec)), "verdict"),
        "admitted");
    admit(3, range("{type: Pod, max: {cpu: 1}}"), job(spec));
    admit(3, range("{type: Pod, min: {cpu: 3}}"), job(spec));
}

static void a_quota_counts_only_the_pods_in_its_scopes(void **state)
{
    static const struct {
        const char *scope, *inside, *outside;
    } cases[] = {
        { "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: "
          "[high]}]}",
          "priorityClassName: high", "priorityClassName: low" },
        { "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: "
          "[high]}]}",
          "", "priorityClassName: high" },
        { "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}",
          "", "priorityClassName: high" },
        { "scopes: [Terminating]", "activeDeadlineSeconds: 9", "" },
        { "scopes: [NotTerminating]", "", "activeDeadlineSeconds: 9" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *quota =
            object_yaml("v1", "ResourceQuota", "q",
                        text_of("spec: {hard: {requests." GPU ": 3}, %s}", cases[i].scope));
        const char *cluster = text_of("%s\n---\n%s\n---\n%s", quota,
                                      running_yaml("counted", "a", GPU ": 2", cases[i].inside),
                                      running_yaml("exempt", "a", GPU ": 1", cases[i].outside));
        json_t *finding =
            doc_at(fit(3, cluster, spec_yaml(GPU ": 2", cases[i].inside)), "findings[0]");

        assert_contains(doc_text(finding, "summary"), "allows 3 and 2 are in use");
        assert_json(doc_at(finding, "evidence"), "[Held by lab/counted (2)]");
        fit(0, cluster, spec_yaml(GPU ": 2", cases[i].outside));
    }
}

static void a_quota_on_cpu_needs_every_container_to_state_it(void **state)
{
    const char *quota = object_yaml("v1", "ResourceQuota", "q", "spec: {hard: {limits.cpu: 9}}");

    assert_json(doc_at(fit(0, quota, spec_yaml("cpu: 4", "")), "capacity"), "2");
    assert_contains(refusal(quota, spec_yaml("cpu: 4", "initContainers: [{name: first}]")),
                    "every container must state limits.cpu");
}

static void the_lowest_default_priority_class_counts(void **state)
{
    const char *high =
        object_yaml("scheduling.k8s.io/v1", "PriorityClass", "a", "value: 9, globalDefault: true");
    const char *low =
        object_yaml("scheduling.k8s.io/v1", "PriorityClass", "b", "value: 1, globalDefault: true");
    const char *cluster = text_of("%s\n---\n%s\n---\n%s", high, low,
                                  running_yaml("held", "a", GPU ": 8", "priority: 5"));

    assert_true(doc_is_empty(doc_at(fit(3, cluster, spec_yaml(GPU ": 1", "")), "preemptions")));
    assert_json(doc_at(fit(3, cluster, spec_yaml(GPU ": 1", "priorityClassName: a")),
                       "preemptions[0].node"),
                "a");
}

static void a_namespace_from_a_manifest_is_selected_by_its_name(void **state)
{
    const char *namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: x}}}";
    const char *by_name = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}";

    admit(0,
          text_of("%s\n---\n%s", namespace,
                  object_yaml("kueue.x-k8s.io/v1beta1", "ClusterQueue", "shared",
                              text_of("spec: {%s}", by_name))),
          job(spec_yaml("", "")));
    assert_json(doc_at(fit(3, text_of("%s\n---\n%s", namespace, running_yaml("x", "a", "", "")),
                           spec_yaml("", text_of("affinity: {podAntiAffinity: "
                                                 "{requiredDuringSchedulingIgnoredDuringExecution: "
                                                 "[{labelSelector: {}, topologyKey: zone, %s}]}}",
                                                 by_name))),
                       "nodes[0].why"),
                "shares its zone with a pod that this one must avoid");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(all_defaults_are_given_before_any_bound_is_checked),
        TEST(the_server_minds_missing_limits_and_ratios),
        TEST(kueue_charges_a_default_request_before_a_limit),
        TEST(kueue_bounds_containers_whole_and_pods_by_their_requests),
        TEST(a_quota_counts_only_the_pods_in_its_scopes),
        TEST(a_quota_on_cpu_needs_every_container_to_state_it),
        TEST(the_lowest_default_priority_class_counts),
        TEST(a_namespace_from_a_manifest_is_selected_by_its_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
