#include "tests/support/fixtures.h"

static json_t *demo_node(const char *name)
{
    return expect_json(0, gpuadm("--demo node show %s -o json", name));
}

static void only_accelerators_are_listed(void **state)
{
    assert_json(doc_at(demo_node("a100-1"), "accelerators"),
                "{" GPU ": {allocatable: 8, used: 6, free: 2}}");
    assert_contains(expect(0, gpuadm("--demo node show l4-1")).out, "time-slicing x4");
    assert_contains(expect(0, gpuadm("--demo node show mi300-1")).out, "192Gi");
}

static const char *slice_yaml(int generation, const char *devices)
{
    return object_yaml("resource.k8s.io/v1", "ResourceSlice", text_of("s%d", generation),
                       text_of("spec: {driver: gpu.nvidia.com, nodeName: a, pool: {name: a, "
                               "generation: %d}, devices: [%s]}",
                               generation, devices));
}

static void dynamic_devices_are_counted_from_the_newest_slices(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 0, "", ""), slice_yaml(1, "{name: old}"),
        slice_yaml(2, "{name: g0}, {name: g1}, {name: g2}"),
        object_yaml("resource.k8s.io/v1", "ResourceClaim", "c",
                    "status: {allocation: {devices: {results: [{driver: gpu.nvidia.com, pool: a, "
                    "device: g0},"
                    " {driver: gpu.nvidia.com, pool: a, device: g1, adminAccess: true}]}}}"));

    assert_json(doc_at(expect_json(0, gpuadm("--from %s node list -o json", cluster)),
                       "items[0].accelerators"),
                "{gpu.nvidia.com: {allocatable: 3, used: 1, free: 2}}");
}

static void top_tells_free_from_usable(void **state)
{
    const char *cluster = yaml_file(node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""),
                                    node_yaml("c", 8, "unschedulable: true", ""),
                                    running_yaml("train", "a", GPU ": 1, cpu: 2, memory: 8Gi", ""),
                                    running_yaml("cache", "b", "memory: 50Gi", ""),
                                    pod_yaml("next", NULL, spec_yaml(GPU ": 5", ""), ""));
    json_t *top = expect_json(0, gpuadm("--from %s top -o json", cluster));

    assert_json(doc_at(top, "items"),
                "[{identifier: " GPU ", nodes: 3, allocatable: 16, used: 1, free: 15, "
                "largestBlock: 4, stranded: 3, outOfService: 8, pending: 5, lost: 0}]");
    assert_json(doc_at(top, "teams"),
                "[{namespace: lab, identifier: " GPU ", used: 1, pods: 1, pending: 5}]");
}

static void an_evicting_taint_says_who_goes_when_and_where(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 8, "", ""), node_yaml("b", 2, "", ""),
        running_yaml("big", "a", GPU ": 4", ""),
        running_yaml(
            "late", "a", GPU ": 2",
            "tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]"),
        running_yaml("safe", "a", "", "tolerations: [{key: k, operator: Exists}]"),
        pod_yaml("bare", NULL, spec_yaml("", "nodeName: a"), ""));
    const char *plan =
        expect(3, gpuadm("--from %s node taint a k:NoExecute --dry-run", cluster)).out;

    assert_contains(plan, "lab/big is evicted from a at once, and is left without a node");
    assert_contains(plan, "lab/late is evicted from a after 60 seconds, and moves to b");
    assert_contains(plan, "lab/bare is evicted from a at once, and is lost permanently");
    assert_lacks(plan, "lab/safe");
    expect(0, gpuadm("--from %s node taint a k:NoExecute --dry-run --allow would-evict --allow "
                     "unplaceable,would-fail",
                     cluster));
    assert_contains(expect(3, gpuadm("--from %s node taint a k:NoSchedule --dry-run", cluster)).out,
                    "lab/big keeps running");
    assert_contains(expect(0, gpuadm("--from %s node cordon a --dry-run", cluster)).out,
                    "lab/big keeps running");
}

static void a_pod_that_tolerates_a_taint_only_for_a_while_comes_back_to_it(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 4, "", ""),
        running_yaml(
            "late", "a", GPU ": 2",
            "tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]"));

    assert_contains(expect(3, gpuadm("--from %s node taint a k:NoExecute --dry-run", cluster)).out,
                    "and is evicted again");
}

static void a_taint_that_strands_a_profile_is_stopped(void **state)
{
    assert_contains(expect(3, gpuadm("--demo node taint mig-1 team=x:NoSchedule")).out,
                    "can run on no node");
    assert_json(doc_at(demo_node("mig-1"), "taints"), "['" GPU ":NoSchedule']");
    assert_contains(expect(0, gpuadm("--demo node taint a100-2 team=x:NoSchedule")).out,
                    "Loses a100-2");
    expect(0, gpuadm("--demo node untaint a100-2 team"));
    assert_json(doc_at(demo_node("a100-2"), "taints"), "['" GPU ":NoSchedule']");
    assert_contains(expect(1, gpuadm("--demo node untaint a100-2 team")).err, "has no taint");
    assert_contains(expect(2, gpuadm("--demo node taint a100-2 team")).err, "needs an effect");
    assert_contains(expect(2, gpuadm("--demo node taint a100-2 'a b:NoSchedule'")).err, "a b");
}

static void a_cordon_can_be_lifted_and_undone(void **state)
{
    assert_contains(expect(0, gpuadm("--demo node uncordon a100-3")).out, "Gains a100-3");
    assert_json(doc_at(demo_node("a100-3"), "cordoned"), "false");
    expect(0, gpuadm("--demo undo"));
    assert_json(doc_at(demo_node("a100-3"), "cordoned"), "true");
    assert_contains(expect(0, gpuadm("--demo node untaint gaudi-1 habana.ai/gaudi --dry-run")).out,
                    "teaching/speech-lab-0 on gaudi-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_accelerators_are_listed),
        TEST(dynamic_devices_are_counted_from_the_newest_slices),
        TEST(top_tells_free_from_usable),
        TEST(an_evicting_taint_says_who_goes_when_and_where),
        TEST(a_pod_that_tolerates_a_taint_only_for_a_while_comes_back_to_it),
        TEST(a_taint_that_strands_a_profile_is_stopped),
        TEST(a_cordon_can_be_lifted_and_undone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
