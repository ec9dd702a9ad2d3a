/* No Kueue runs here: these show that the writes are accepted, and what is read back. */
#include "tests/support/queues.h"
#include "tests/support/control_plane.h"

static void build_queues_and_undo(const char *cohort_path)
{
    const char *script =
        "queue create resourceflavor/cards --node-label a=b --toleration "
        "nvidia.com/gpu:NoSchedule\n"
        "queue create clusterqueue/shared nvidia.com/gpu=4 --cohort all --strategy StrictFIFO\n"
        "queue create localqueue/default/main --default\n";

    expect(0, gpuadm_with_input(script, "--batch"));
    assert_json(doc_at(kubectl_json("get clusterqueue shared"), cohort_path), "all");
    expect(0, gpuadm("queue set-quota shared cpu=500m --lending-limit nvidia.com/gpu=2"));
    assert_json(doc_at(expect_json(0, gpuadm("queue show main -o json")), "quotas[1].nominal"),
                "500m");
    expect(0, gpuadm("undo"));
    expect(0, gpuadm("undo"));
    assert_json(doc_at(expect_json(0, gpuadm("queue list -o json")), "items"), "[]");
}

static void queues_are_written_in_the_version_that_is_served(void **state)
{
    assert_contains(expect(1, gpuadm("queue list")).err, "not installed");
    install_crds("tests/data/crds-kueue");
    build_queues_and_undo("spec.cohort");
}

static void one_who_sees_a_single_project_gets_kueues_own_words(void **state)
{
    json_t *first;

    kubectl("create namespace lab");
    kubectl("create role reader -n lab --verb get,list --resource workloads,localqueues,pods");
    kubectl("create rolebinding reader -n lab --role reader --user ada");
    kubectl_apply(QUEUES("") WORKLOAD("w", "9", "",
                                      "conditions: [{type: QuotaReserved, status: 'False', "
                                      "message: insufficient quota for nvidia.com/gpu}]"));
    first = doc_at(expect_json(3, gpuadm("why workload/w -n lab --as ada -o json")), "findings[0]");
    assert_json(doc_at(first, "cause"), "queue-quota");
    assert_contains(doc_text(first, "evidence[0]"), "could not be simulated");
    kubectl("delete -f tests/data/crds-kueue");
}

static void every_write_passes_the_real_schemas(void **state)
{
    install_crds(shared_path("upstream/crds-kueue"));
    kubectl("api-resources");
    build_queues_and_undo("spec.cohortName");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(queues_are_written_in_the_version_that_is_served),
        CLUSTER_TEST(one_who_sees_a_single_project_gets_kueues_own_words),
        CLUSTER_TEST(every_write_passes_the_real_schemas),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
