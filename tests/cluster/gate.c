/* A list that fails or breaks off never makes a change look harmless. */
#include "tests/support/control_plane.h"
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#include "core/change/impact/impact.h"
#include "core/source/live/api.h"

#define UNAVAILABLE                                                                                \
    "503 Unavailable\r\n\r\n{\"kind\": \"Status\", \"code\": 503, \"message\": \"unavailable\"}"

static const char *list_request(enum kind_id id)
{
    const struct kind *kind = kind_get(id);

    return text_of("GET %s?", api_collection_path(
                                  test_arena(), kind,
                                  kind_api_version(test_arena(), kind, kind->versions[0]), ""));
}

static void each_failed_list_keeps_the_gate_closed(void **state)
{
    size_t failed = 0;

    kubectl_apply(
        text_of("{apiVersion: v1, kind: Namespace, metadata: {name: lab}}\n---\n%s\n---\n%s",
                node_yaml("a", 4, "", ""),
                object_yaml("apps/v1", "DaemonSet", "device-plugin",
                            text_of("spec: {selector: {matchLabels: {a: b}}, template: {metadata: "
                                    "{labels: {a: b}}, spec: {%s}}}",
                                    spec_yaml("", "")))));
    expect(0, gpuadm("node cordon a --dry-run"));
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        struct run run;

        /* These do not matter without claims, and without Kueue. */
        if (!(KINDS_IMPACT & ~KINDS_DRA & ~KIND_BIT(KIND_KUEUE_CONFIG) & KIND_BIT(id)) ||
            (strchr(kind_get(id)->group, '.') && !ends_with(kind_get(id)->group, ".k8s.io")))
            continue;
        run = run_program(NULL, "%s node taint a k:NoSchedule",
                          FAULTS({ list_request(id), MISHAP_REPLY, UNAVAILABLE }));
        if (fault_matches(0) == 0 || (run.status != 1 && run.status != 3))
            fail_test("exit %d without the %s: %s", run.status, kind_get(id)->plural, run.err);
        failed++;
    }
    assert_true(failed >= 15);
    assert_lacks(kubectl("get node a -o yaml"), "NoSchedule");
}

static void a_harmless_change_waits_for_what_it_could_not_read(void **state)
{
    const char *program = FAULTS({ list_request(KIND_DEPLOYMENT), MISHAP_REPLY, UNAVAILABLE });
    struct run run = expect(3, run_program(NULL, "%s node cordon a --dry-run", program));

    assert_contains(run.err, "the deployments are unknown");
    assert_lacks(
        expect(0, run_program(NULL, "%s node cordon a --dry-run --allow not-simulated", program))
            .out,
        "✓");
    assert_int_not_equal(run_program(NULL, "%s node cordon a --dry-run",
                                     FAULTS({ list_request(KIND_POD), MISHAP_CUT }))
                             .status,
                         0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(each_failed_list_keeps_the_gate_closed),
        CLUSTER_TEST(a_harmless_change_waits_for_what_it_could_not_read),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
