/* Clusters after public bug reports and vendors' sources, whose fault lies in nodes or placement.
 */
#include "tests/support/diagnosis.h"

#define REPORTS "tests/data/reports/"
#define FROM(file) "--from " REPORTS file " "

static json_t *nodes_listed(const char *cluster)
{
    json_t *names = arena_json(test_arena(), json_array());

    doc_each(row,
             doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", cluster)), "items"))
        if (streq(doc_text(row, "workload.kind"), "Node"))
            json_array_append(names, doc_at(row, "workload.name"));
    return names;
}

static void each_report_gets_its_cause_first(void **state)
{
    json_t *cases = parsed(contents_of(REPORTS "nodes-expected.yaml")), *expected;
    const char *file;

    assert_int_equal(json_object_size(cases), 18);
    json_object_foreach(cases, file, expected) {
        const char *cluster = text_of(REPORTS "%s", file), *cause = doc_text(expected, "cause"),
                   *node = doc_text(expected, "node");
        int status = (int)doc_integer(expected, "exit", -1);
        json_t *findings = doc_at(expect_json(status, gpuadm("--from %s why %s -o json", cluster,
                                                             doc_text(expected, "target"))),
                                  "findings");
        struct run listed = expect(0, gpuadm("--from %s trouble list", cluster));

        assert_string_equal(doc_text(findings, "[0].cause"), cause);
        doc_each(mention, doc_at(expected, "mentions"))
            assert_contains(doc_dump(test_arena(), doc_at(findings, "[0]")),
                            json_string_value(mention));
        doc_each(wrong, doc_at(expected, "mustNot"))
            assert_null(doc_find(findings, "cause", json_string_value(wrong)));
        assert_contains(status ? listed.out : listed.err, status ? cause : "Nothing is stuck");
        assert_json(nodes_listed(cluster), text_of("[%s]", node));
        if (*node)
            root_cause(cluster, text_of("node/%s", node), cause);
    }
}

static void nodes_without_a_status_have_an_unknown_capacity(void **state)
{
    assert_contains(
        expect(1, gpuadm(FROM("label-only-nodes-a.yaml") "simulate fit job/trial -n work")).err,
        "their capacity is unknown");
    assert_lacks(gpuadm(FROM("label-only-nodes-a.yaml") "why job/trial -n work").out,
                 "request-exceeds-node");
}

static void a_machine_set_at_zero_is_scaling_up(void **state)
{
    assert_contains(
        expect(0, gpuadm(FROM("scaled-to-zero.yaml") "why pod/lab-0 -n team -o json")).out,
        "scaling-up");
}

static void mps_gives_a_container_one_replica(void **state)
{
    const char *two = yaml_file(pod_yaml("p", NULL, spec_yaml(GPU ": 2", ""), ""));
    const char *one_each =
        yaml_file(pod_yaml("p", NULL,
                           "containers: [{name: x, resources: {limits: {" GPU
                           ": 1}}}, {name: z, resources: {limits: {" GPU ": 1}}}]",
                           ""));
    json_t *answer =
        expect_json(3, gpuadm(FROM("shared-gpus.yaml") "simulate fit -f %s -o json", two));

    assert_json(doc_at(answer, "capacity"), "0");
    assert_contains(doc_text(answer, "findings[0].summary"), "mps-1 are shared with MPS");
    assert_json(doc_at(answer, "findings[0].remedy"),
                "['Ask for 1, or use nodes that do not share their GPUs']");
    expect(0, gpuadm(FROM("shared-gpus.yaml") "simulate fit -f %s", one_each));
    assert_contains(expect(0, gpuadm(FROM("shared-gpus.yaml") "--from %s simulate fit -f %s",
                                     yaml_file(node_yaml("whole", 4, "", "")), two))
                        .out,
                    "may also be sent to mps-1");
    assert_contains(expect(0, gpuadm(FROM("shared-gpus.yaml") "node show mig-1")).out,
                    "MIG, time-slicing x2");
}

static void a_nominated_pod_may_be_waiting_for_its_volume(void **state)
{
    const char *pod = "{apiVersion: v1, kind: Pod, metadata: {name: waits, namespace: team}, spec: "
                      "{containers: [{name: main}], volumes: [{name: data, persistentVolumeClaim: "
                      "{claimName: data}}]}, status: {phase: Pending, nominatedNodeName: a}}";

    assert_lacks(root_cause(text_of(REPORTS "nominated-for-volume.yaml --from %s",
                                    yaml_file(node_yaml("a", 0, "", ""), pod)),
                            "pod/waits", "volume-unbound"),
                 "preempted");
}

static void network_cards_are_not_gpus(void **state)
{
    json_t *nodes =
        doc_at(expect_json(0, gpuadm(FROM("amd-nic.yaml") "node list -o json")), "items");
    const char *elsewhere = yaml_file(
        pod_yaml("p", NULL, spec_yaml("amd.com/gpu: 8", "nodeName: mi-1"), "phase: Running"));

    assert_json(doc_at(nodes, "[0].accelerators"),
                "{amd.com/gpu: {allocatable: 8, used: 0, free: 8}}");
    assert_lacks(expect(0, gpuadm(FROM("amd-nic.yaml") "profile detect")).out, "nic");
    assert_contains(expect(3, gpuadm(FROM("amd-nic.yaml") "audit")).out,
                    "mi-2 advertises no amd.com/gpu");
    assert_contains(root_cause(text_of(REPORTS "amd-nic.yaml --from %s", elsewhere), "pod/train",
                               "device-plugin-missing"),
                    "mi-2");
}

static void amds_repair_taint_is_not_to_be_tolerated(void **state)
{
    assert_lacks(root_cause(REPORTS "amd-unhealthy.yaml", "pod/train", "gpu-fault"), "olerate");
    assert_json(doc_at(expect_json(0, gpuadm(FROM("amd-unhealthy.yaml") "profile detect -o json")),
                       "items[0].tolerations"),
                "[]");
    assert_json(doc_at(expect_json(0, gpuadm(FROM("amd-unhealthy.yaml") "top -o json")),
                       "items[0].outOfService"),
                "8");
}

static void amds_and_gaudis_labels_are_read(void **state)
{
    assert_json(nodes_listed(REPORTS "vendor-labels.yaml"), "[gaudi-2, vm-1]");
    assert_contains(expect(0, gpuadm(FROM("vendor-labels.yaml") "node show split-1")).out,
                    "24Gi  partition cpx_nps4");
    assert_contains(expect(0, gpuadm(FROM("vendor-labels.yaml") "node show split-2")).out,
                    "24Gi  partition cpx_nps4");
    assert_contains(expect(0, gpuadm(FROM("vendor-labels.yaml") "node show gaudi-1")).out,
                    "GAUDI2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_report_gets_its_cause_first),
        TEST(nodes_without_a_status_have_an_unknown_capacity),
        TEST(a_machine_set_at_zero_is_scaling_up),
        TEST(mps_gives_a_container_one_replica),
        TEST(a_nominated_pod_may_be_waiting_for_its_volume),
        TEST(network_cards_are_not_gpus),
        TEST(amds_repair_taint_is_not_to_be_tolerated),
        TEST(amds_and_gaudis_labels_are_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
