/* `node share` on a real API server with the real ClusterPolicy CRD, and a stand-in operator. */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include <stdio.h>
#include <unistd.h>

#define HOME "gpu-operator"
#define EVICT " --allow would-evict"
#define A100 "NVIDIA-A100-SXM4-80GB"

static void add_node(const char *name)
{
    kubectl_apply(text_of(
        "{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {nvidia.com/mig.capable: "
        "'true', nvidia.com/mig.config: all-disabled}, annotations: {stand-in/cards: '2 " A100
        " 0x20B210DE'}}, status: {capacity: {cpu: '16', memory: 64Gi, pods: '40'}, conditions: "
        "[{type: Ready, status: 'True'}]}}",
        name));
}

/* The operator's own file where that is at hand, and else a stand-in. */
static const char *operator_file(const char *name)
{
    const char *real = text_of("../shared/upstream/gpu-operator/%s", name);

    if (access(real, R_OK) == 0)
        return real;
    printf("SKIPPED the real %s, which is not there; a stand-in is used\n", name);
    return text_of("tests/data/gpu-operator/%s", name);
}

static void install_operator(void)
{
    json_t *layouts;

    if (*kubectl("get crd -o name"))
        return;
    layouts = parsed(contents_of(operator_file("default-mig-parted-config.yaml")));
    install_crds(operator_file("nvidia.com_clusterpolicies.yaml"));
    kubectl("create namespace " HOME);
    doc_set(layouts, "metadata.namespace", json_string(HOME));
    kubectl_apply(doc_dump(test_arena(), layouts));
}

/* The nodes a and b with two cards each, under a new policy and a new operator. */
static void start_afresh(const char *strategy)
{
    install_operator();
    kubectl("delete clusterpolicies,nodes,deployments,replicasets --all --wait=false");
    kubectl("delete pods -A --all --force --grace-period=0 --wait=false");
    kubectl("delete configmaps -n " HOME
            " gpuadm-device-plugin gpuadm-mig-layouts --ignore-not-found");
    kubectl_apply(text_of(
        "{apiVersion: nvidia.com/v1, kind: ClusterPolicy, metadata: {name: cluster-policy}, spec: "
        "{mig: {strategy: %s}, daemonsets: {}, dcgm: {}, dcgmExporter: {}, devicePlugin: {}, "
        "driver: {}, gfd: {}, nodeStatusExporter: {}, operator: {}, toolkit: {}}}",
        strategy));
    kubectl("patch clusterpolicy cluster-policy --subresource status --type merge -p "
            "'{\"status\": {\"state\": \"ready\", \"namespace\": \"" HOME "\"}}'");
    add_node("a");
    add_node("b");
    await_text(terminal_start(80, 24, "tests/tools/stand-in-operator %s", control_plane_folder()),
               "ready");
}

static void set_mode(const char *mode)
{
    kubectl("annotate --overwrite node a stand-in/mode=%s", mode);
}

static const char *label_of(const json_t *node, const char *key)
{
    return doc_text(node, text_of("metadata.labels[nvidia.com/%s]", key));
}

static json_t *devices_of(const json_t *node)
{
    json_t *devices = arena_json(test_arena(), json_object()), *amount;
    const char *name;
    int64_t number;

    json_object_foreach(doc_at(node, "status.allocatable"), name, amount)
        if (starts_with(name, "nvidia.com/") && parse_integer(json_string_value(amount), &number) &&
            number > 0)
            json_object_set_new(devices, name, json_integer(number));
    return devices;
}

/* Runs a change, and checks that each node is in service and as predicted the moment it ends. */
static json_t *change(const char *line, const char *devices)
{
    json_t *result = expect_json(0, gpuadm("%s --timeout 60s -o json", line));

    assert_true(json_array_size(doc_at(result, "nodes")) > 0);
    doc_each(predicted, doc_at(result, "nodes")) {
        const json_t *node = kubectl_json("get node %s", doc_text(predicted, "name"));
        const char *key;
        json_t *value;

        assert_json(doc_at(predicted, "resources"), devices);
        assert_json(devices_of(node), devices);
        assert_null(doc_at(node, "spec.unschedulable"));
        json_object_foreach(doc_at(node, "metadata.labels"), key, value)
            if (!strstr(key, ".deploy.") && !strstr(key, ".state"))
                assert_string_equal(doc_text(predicted, text_of("labels[%s]", key)),
                                    json_string_value(value));
    }
    return result;
}

static void add_user_of_a(void)
{
    kubectl("cordon b");
    kubectl_apply(text_of("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: "
                          "{selector: {matchLabels: {app: web}}, template: {metadata: {labels: "
                          "{app: web}}, spec: {%s}}}}",
                          spec_yaml(GPU ": 1", "")));
    kubectl("wait --for condition=Available deployment/web");
    kubectl("uncordon b");
}

static void a_slow_operator_is_waited_for_after_the_pods_have_left(void **state)
{
    start_afresh("mixed");
    add_user_of_a();
    set_mode("slow");
    assert_contains(expect(3, gpuadm("node share a --mig all-balanced")).out, "moves to b");
    /* Until the label has moved, a failure leaves the node as it was. */
    kubectl("create pdb web --selector app=web --min-available 1");
    expect(4, gpuadm("node share a --mig all-balanced --force --timeout 1ms"));
    assert_lacks(kubectl("get node a -o yaml"), "all-balanced");
    assert_null(doc_at(kubectl_json("get node a"), "spec.unschedulable"));
    kubectl("delete pdb web");
    change("node share a --mig all-balanced" EVICT,
           "{nvidia.com/mig-1g.10gb: 4, nvidia.com/mig-2g.20gb: 2, nvidia.com/mig-3g.40gb: 2}");
    assert_string_equal(kubectl("get pods -l app=web -o jsonpath={.items[*].spec.nodeName}"), "b");
    change("undo", "{" GPU ": 2}");
}

static void under_single_the_old_success_and_the_same_count_do_not_pass(void **state)
{
    struct run run;

    start_afresh("single");
    set_mode("deaf");
    run = expect(4, gpuadm("node share a --mig all-7g.80gb --timeout 1s"));
    assert_contains(run.err, "the MIG manager on a has not begun");
    assert_contains(run.err, "It stays cordoned");
    set_mode("none");
    change("undo", "{" GPU ": 2}");
    change("node share a b --mig all-1g.10gb", "{" GPU ": 14}");
    change("node share a --time-slicing 2", "{" GPU ": 28}");
    change("node share a --off", "{" GPU ": 2}");
}

static void a_failure_quotes_the_log_and_can_be_tried_again(void **state)
{
    struct terminal *terminal;
    const json_t *node;
    struct run run;

    start_afresh("mixed");
    set_mode("fail");
    run = expect(4, gpuadm("node share a --mig all-3g.40gb"));
    assert_contains(run.err, "In use by another client");
    assert_lacks(run.err, "\033");
    assert_contains(run.err, "node a offers 2 " GPU);
    assert_contains(run.err, "nvidia.com/mig.config.state=failed");
    node = kubectl_json("get node a");
    assert_string_equal(label_of(node, "mig.config"), "all-3g.40gb");
    assert_true(doc_flag(node, "spec.unschedulable", false));
    assert_contains(expect(3, gpuadm("audit")).out, "MIG change has failed");

    terminal = terminal_start(120, 40, GPUADM);
    await_text(terminal, "live");
    press(terminal, ":node share a --mig all-2g.20gb<Enter>");
    await_text(terminal, "a: 6 nvidia.com/mig-2g.20gb");
    await_text(terminal, "enter commit");
    press(terminal, "<Enter>");
    await_text(terminal, "In use by another client");
    press(terminal, "<C-c>");

    set_mode("none");
    change("node share a --mig all-2g.20gb", "{nvidia.com/mig-2g.20gb: 6}");
    change("undo", "{" GPU ": 2}");
}

static void a_hang_times_out_and_undo_brings_the_node_back(void **state)
{
    json_t *result;
    const char *message;

    start_afresh("mixed");
    set_mode("hang");
    result = expect_json(4, gpuadm("node share a --mig all-1g.10gb --timeout 3s -o json"));
    message = doc_text(result, "error.message");
    assert_json(doc_at(result, "nodes[0].resources"), "{nvidia.com/mig-1g.10gb: 14}");
    assert_contains(message, "timed out");
    assert_contains(message, "its device plugin is paused");
    assert_contains(message, "Waiting for the device-plugin to shutdown");
    assert_contains(gpuadm("audit").out, "its MIG change");
    set_mode("none");
    change("undo", "{" GPU ": 2}");
}

static void the_first_key_comes_with_its_config_map_and_goes_with_it(void **state)
{
    json_t *result;

    start_afresh("single");
    result = change("node share a --time-slicing 4 --rename", "{nvidia.com/gpu.shared: 8}");
    assert_contains(
        doc_text(item_where(doc_at(result, "findings"), "cause", "all-gpu-nodes"), "summary"),
        "reaches every GPU node, 2 in all");
    change("node share a --mps 4 --rename", "{nvidia.com/gpu.shared: 8}");
    change("undo", "{nvidia.com/gpu.shared: 8}");
    change("undo", "{" GPU ": 2}");
    assert_lacks(kubectl("get clusterpolicies,configmaps -n " HOME " -o yaml"),
                 "gpuadm-device-plugin");
}

static void new_layouts_reach_the_manager_before_the_label_does(void **state)
{
    start_afresh("mixed");
    change("node share a --mig 1x1g.10gb+me+3x2g.20gb --cards 1",
           "{" GPU ": 1, nvidia.com/mig-1g.10gb.me: 1, nvidia.com/mig-2g.20gb: 3}");
    change("node share b --mig 4g.40gb,3g.40gb",
           "{nvidia.com/mig-3g.40gb: 2, nvidia.com/mig-4g.40gb: 2}");
    assert_contains(doc_dump(test_arena(), change("undo 1", "{" GPU ": 2}")), "settings stays");
    change("node share a --mig all-2g.20gb", "{nvidia.com/mig-2g.20gb: 6}");
}

static void only_the_operators_own_config_maps_are_read(void **state)
{
    const char *snapshot;

    start_afresh("mixed");
    kubectl("create configmap -n " HOME " private --from-literal password=hunter2");
    kubectl("create configmap -n default elsewhere --from-literal 'any=version: v1'");
    snapshot = expect(0, gpuadm("snapshot")).out;
    assert_lacks(snapshot, "hunter2");
    assert_lacks(snapshot, "elsewhere");
    assert_json(
        doc_at(expect_json(0, gpuadm("--from %s node share a --mig all-1g.20gb --dry-run -o json",
                                     sandbox_file("snapshot.json", snapshot))),
               "nodes[0].resources"),
        "{nvidia.com/mig-1g.20gb: 8}");
    kubectl("delete clusterpolicies --all");
    assert_contains(expect(1, gpuadm("node share a --mps 2")).err, "there is no ClusterPolicy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_slow_operator_is_waited_for_after_the_pods_have_left),
        CLUSTER_TEST(under_single_the_old_success_and_the_same_count_do_not_pass),
        CLUSTER_TEST(a_failure_quotes_the_log_and_can_be_tried_again),
        CLUSTER_TEST(a_hang_times_out_and_undo_brings_the_node_back),
        CLUSTER_TEST(the_first_key_comes_with_its_config_map_and_goes_with_it),
        CLUSTER_TEST(new_layouts_reach_the_manager_before_the_label_does),
        CLUSTER_TEST(only_the_operators_own_config_maps_are_read),
    };

    return cmocka_run_group_tests(tests, controllers_up, control_plane_down);
}
