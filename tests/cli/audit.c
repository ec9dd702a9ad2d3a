/* What an audit says of settings that nothing is stuck on yet. */
#include "tests/support/diagnosis.h"
#include "tests/support/queues.h"

#define audited(status, cause, ...) audit_finding(status, cause, yaml_file(__VA_ARGS__))
static const char *audit_finding(int status, const char *cause, const char *cluster)
{
    json_t *findings =
        doc_at(expect_json(status, gpuadm("--from %s audit -o json", cluster)), "findings");

    return doc_dump(test_arena(), item_where(findings, "cause", cause));
}

static const char *tainted(const char *name, const char *key)
{
    return node_yaml(name, 4, text_of("taints: [{key: %s, value: v, effect: NoSchedule}]", key),
                     "");
}

static const char *profile(const char *scheduling)
{
    return object_yaml("infrastructure.opendatahub.io/v1", "HardwareProfile", "p",
                       text_of("spec: {identifiers: [{identifier: " GPU
                               ", displayName: g, minCount: 1, defaultCount: 1}], scheduling: "
                               "{type: Node, node: {%s}}}",
                               scheduling));
}

static const char *runtime(const char *outer, const char *inner)
{
    return text_of(
        "{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t, namespace: "
        "lab, labels: {opendatahub.io/dashboard: 'true'}, annotations: {%s}}, objects: [{kind: "
        "ServingRuntime, metadata: {name: r, annotations: {%s}}}]}",
        outer, inner);
}

static void a_profile_without_nodes_is_shown_the_one_that_it_meant(void **state)
{
    const char *a = tainted("a", "other"), *b = tainted("b", "vision");

    assert_contains(audited(3, "untolerated-taint", a, b, profile("nodeSelector: {zone: b}")),
                    "vision=v:NoSchedule on b");
    assert_contains(
        audited(3, "untolerated-taint", a, b, profile("tolerations: [{key: vision, value: w}]")),
        "on b; it tolerates only vision=w");
}

static void a_slip_that_costs_only_some_nodes_is_a_warning_with_a_fix(void **state)
{
    assert_contains(audited(0, "unused-toleration", node_yaml("a", 4, "", ""),
                            tainted("b", "vision"),
                            profile("tolerations: [{key: visoin, operator: Exists}]")),
                    "toleration edit lab/p 1 --key vision");
}

static void a_runtimes_recommendation_that_has_no_effect_gets_a_fix(void **state)
{
    const char *fix = "runtime recommend lab/r " GPU;

    assert_contains(audited(0, "broken-annotation",
                            runtime("", "opendatahub.io/recommended-accelerators: '[" GPU "\"]'")),
                    fix);
    assert_contains(
        audited(0, "broken-annotation",
                runtime("opendatahub.io/recommended-accelerators: '[\"" GPU "\"]'", "")),
        fix);
}

static void queues_that_serve_nobody_are_named(void **state)
{
    assert_contains(
        audited(0, "queue-inactive", KUEUE_OBJECT("ClusterQueue", "name: shared", "spec: {}")),
        "no namespaceSelector");
    assert_contains(audited(0, "queue-inactive",
                            QUEUES("")
                                LOCAL_QUEUE("held", "clusterQueue: shared, stopPolicy: Hold")),
                    "lab/held is stopped");
    assert_contains(audited(3, "queue-inactive", FLAVOR("card", "") CLUSTER_QUEUE("")),
                    "it probably means card");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_profile_without_nodes_is_shown_the_one_that_it_meant),
        TEST(a_slip_that_costs_only_some_nodes_is_a_warning_with_a_fix),
        TEST(a_runtimes_recommendation_that_has_no_effect_gets_a_fix),
        TEST(queues_that_serve_nobody_are_named),
        TEST(an_audit_finds_settings_that_do_not_work),
        TEST(an_audit_warns_of_what_may_be_meant_or_works_in_part),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
