/* A command asks the server for no more than its answer needs. This server has no DRA. */
#include "tests/support/faulty_proxy.h"

#include <stdlib.h>

static int start(void **state)
{
    return setenv("APISERVER_FLAGS",
                  "--runtime-config resource.k8s.io/v1=false "
                  "--feature-gates DynamicResourceAllocation=false",
                  1) ||
           control_plane_up(state);
}

static void populate(void)
{
    install_crds("tests/data/crds");
    kubectl_apply("{apiVersion: v1, kind: Node, metadata: {name: gpu-1}}\n---\n"
                  "{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile,"
                  " metadata: {name: gpu, namespace: default},"
                  " spec: {displayName: GPU, enabled: true, identifier: nvidia.com/gpu}}\n---\n"
                  "{apiVersion: serving.kserve.io/v1alpha1, kind: ClusterServingRuntime,"
                  " metadata: {name: vllm}, spec: {containers: [{name: main, image: vllm}]}}");
}

/* Runs the command, and checks that it made no request that starts so. */
static const char *output_without(const char *command, const char *request)
{
    struct run run =
        expect(0, run_program(NULL, "%s %s", FAULTS({ request, MISHAP_REPLY, "500 No\r\n\r\n" }),
                              command));

    assert_int_equal(fault_matches(0), 0);
    assert_string_equal(run.err, "");
    return run.out;
}

static void names_are_listed_without_what_the_other_columns_count(void **state)
{
    populate();
    assert_string_equal(output_without("node list -o name", "GET /api/v1/pods"), "gpu-1\n");
    assert_string_equal(output_without("profile list -o name", "GET /api/v1/"), "default/gpu\n");
    assert_string_equal(output_without("runtime list -o name", "GET /api/v1/"), "vllm\n");
}

static void lists_leave_out_what_only_a_change_needs(void **state)
{
    populate();
    assert_contains(output_without("profile list", "GET /api/v1/persistentvolume"), "GPU");
    assert_contains(output_without("profile list", "GET /api/v1/namespaces"), "GPU");
    assert_contains(output_without("profile export", "GET /api/v1/"), "GPU");
    assert_contains(output_without("toleration list -o json", "GET /api/v1/namespaces"), "items");
    assert_contains(output_without("runtime list", "GET /api/v1/namespaces"), "vllm");
}

static void a_question_about_one_project_reads_no_other(void **state)
{
    kubectl("create namespace team");
    for (const char *const *project = (const char *[]){ "team", "default", NULL }; *project;
         project++)
        kubectl_apply(text_of("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s},"
                              " spec: {containers: [{name: main, image: trainer}]}}",
                              *project));
    assert_string_equal(output_without("pod list -n team -o name", "GET /api/v1/pods"), "team/p\n");
    assert_string_equal(output_without("pod list -n team -A -o name", "GET /api/v1/namespaces/"),
                        "default/p\nteam/p\n");
    assert_contains(output_without("event list pod/team/p -o json", "GET /api/v1/pods"), "items");
    assert_contains(expect(1, gpuadm("pod logs team/p -n default")).err, "no node yet");
    assert_contains(expect(2, gpuadm("pod logs p")).err, "ambiguous");
    assert_contains(expect(1, gpuadm("pod logs ../p")).err, "there is no pod");

    kubectl("create rolebinding reader -n team --clusterrole cluster-admin --user viewer");
    assert_json(
        doc_at(expect_json(0, gpuadm("--context viewer pod list -n team -o json")), "unknown"),
        "[]");
    assert_contains(expect(1, gpuadm("--context viewer pod list -n default")).err, "forbidden");
}

static void an_audit_of_nothing_is_no_clean_bill(void **state)
{
    assert_contains(expect(0, gpuadm("--as nobody audit")).out,
                    "? The audit found nothing in what could be read");
}

static size_t users_of_the_profile(void)
{
    const json_t *users = doc_at(expect_json(0, gpuadm("profile show gpu -o json")), "usedBy");

    assert_json(doc_at(expect_json(0, gpuadm("profile list -o json")), "items[0].usedBy"),
                doc_dump(test_arena(), users));
    return json_array_size(users);
}

static void namespaces_are_read_where_they_decide_a_link(void **state)
{
    populate();
    kubectl_apply("{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: book,"
                  " namespace: default, annotations: {opendatahub.io/accelerator-name: gpu}},"
                  " spec: {template: {spec: {containers: [{name: book, image: lab}]}}}}");
    assert_int_equal(users_of_the_profile(), 1);
    /* The link is now known to mean a profile of the dashboard's namespace. */
    kubectl("create namespace opendatahub");
    assert_int_equal(users_of_the_profile(), 0);
    kubectl("delete notebook book");
}

static void an_absent_api_is_told_from_a_forbidden_one(void **state)
{
    populate();
    assert_contains(output_without("node list", "GET /apis "), "gpu-1");
    kubectl("create clusterrole nodes --verb list --resource nodes,pods");
    kubectl("create clusterrolebinding nodes --clusterrole nodes --user viewer");
    assert_json(doc_at(expect_json(0, gpuadm("--context viewer node list -o json")), "unknown"),
                "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(names_are_listed_without_what_the_other_columns_count),
        CLUSTER_TEST(lists_leave_out_what_only_a_change_needs),
        CLUSTER_TEST(a_question_about_one_project_reads_no_other),
        CLUSTER_TEST(an_audit_of_nothing_is_no_clean_bill),
        CLUSTER_TEST(namespaces_are_read_where_they_decide_a_link),
        CLUSTER_TEST(an_absent_api_is_told_from_a_forbidden_one),
    };

    return cmocka_run_group_tests(tests, start, control_plane_down);
}
