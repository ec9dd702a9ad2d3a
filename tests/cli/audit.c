/* What an audit says of settings that nothing is stuck on yet. */
#include "tests/support/fixtures.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_profile_without_nodes_is_shown_the_one_that_it_meant),
        TEST(a_slip_that_costs_only_some_nodes_is_a_warning_with_a_fix),
        TEST(a_runtimes_recommendation_that_has_no_effect_gets_a_fix),
        TEST(queues_that_serve_nobody_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
