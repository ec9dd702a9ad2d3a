/* What is saved from a cluster, by gpuadm or by kubectl, reads like the cluster. */
#include "tests/support/control_plane.h"

#include "core/base/buf.h"

#include <stdlib.h>

static void add_a_busy_node(void)
{
    kubectl_apply("{apiVersion: v1, kind: Node, metadata: {name: gpu-1}, status: {capacity: {cpu: "
                  "'8', pods: '999', nvidia.com/gpu: '4'}}}\n---\n"
                  "{apiVersion: v1, kind: Namespace, metadata: {name: team}}\n---\n"
                  "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: team}, "
                  "stringData: {k: hunter2}}");
    kubectl("apply --validate=false -f %s",
            sandbox_file("pod.yaml",
                         "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: team}, "
                         "spec: {nodeName: gpu-1,"
                         " containers: [{name: c, image: i, env: [{name: PASSWORD, value: "
                         "hunter2}], resources: {limits: {nvidia.com/gpu: 3}}}]}}"));
}

static const json_t *gpus_in(const char *path)
{
    return doc_at(expect_json(0, gpuadm("--from %s node list -o json", path)),
                  "items[0].accelerators[nvidia.com/gpu]");
}

static void a_snapshot_gives_the_same_answers_without_secrets(void **state)
{
    const char *path = sandbox_path("snapshot.json");

    add_a_busy_node();
    expect(0, gpuadm("snapshot %s", path));
    assert_string_equal(expect(0, gpuadm("--from %s node list -o json", path)).out,
                        expect(0, gpuadm("node list -o json")).out);
    assert_contains(contents_of(path), "PASSWORD");
    assert_lacks(contents_of(path), "hunter2");
    assert_lacks(contents_of(path),
                 doc_text(parsed(contents_of(getenv("KUBECONFIG"))), "users[0].user.token"));

    kubectl("create clusterrole nodes --verb list --resource nodes");
    kubectl("create clusterrolebinding nodes --clusterrole nodes --user viewer");
    assert_json(doc_at(gpus_in(sandbox_file("partial.json",
                                            expect(0, gpuadm("--context viewer snapshot")).out)),
                       "free"),
                "null");
}

static void what_kubectl_saves_reads_like_the_cluster(void **state)
{
    add_a_busy_node();
    assert_json(
        doc_at(gpus_in(sandbox_file("all.yaml", kubectl("get nodes,pods -A -o yaml"))), "free"),
        "1");
    assert_json(
        doc_at(gpus_in(sandbox_file("all.json", kubectl("get nodes,pods -A -o json"))), "free"),
        "1");
    kubectl("cluster-info dump -A --pod-running-timeout 1s --output-directory %s",
            sandbox_path("whole"));
    assert_json(doc_at(gpus_in(sandbox_path("whole")), "free"), "1");
    kubectl("cluster-info dump --output-directory %s", sandbox_path("usual"));
    assert_json(doc_at(gpus_in(sandbox_path("usual")), "free"), "null");
    kubectl("cluster-info dump --namespaces default --pod-running-timeout 1s --output-directory %s",
            sandbox_path("chosen"));
    assert_json(doc_at(gpus_in(sandbox_path("chosen")), "free"), "null");
    for (const char *const *format = (const char *[]){ "json", "yaml", NULL }; *format; format++) {
        const char *whole = kubectl("cluster-info dump -A --pod-running-timeout 1s -o %s", *format);

        assert_contains(whole, "==== START logs");
        assert_json(doc_at(gpus_in(sandbox_file("dump", whole)), "free"), "1");
        assert_json(
            doc_at(gpus_in(sandbox_file("dump", kubectl("cluster-info dump -o %s", *format))),
                   "free"),
            "null");
    }
}

static void both_event_apis_read_alike(void **state)
{
    json_t *events;

    kubectl_apply("{apiVersion: v1, kind: Event, metadata: {name: seen}, count: 3, type: Warning, "
                  "reason: BackOff,"
                  " message: It keeps failing, lastTimestamp: '2026-01-02T00:00:00Z', "
                  "firstTimestamp: '2026-01-01T00:00:00Z',"
                  " involvedObject: {kind: Pod, namespace: default, name: p}}");
    events = expect_json(0, gpuadm_with_input(kubectl("get events.v1. seen -o json"),
                                              "--from - event list -o json"));
    assert_int_equal(json_array_size(doc_at(events, "items")), 1);
    assert_json(
        expect_json(0,
                    gpuadm_with_input(
                        kubectl("get events.events.k8s.io --field-selector reason=BackOff -o json"),
                        "--from - event list -o json")),
        doc_dump(test_arena(), events));
}

static void a_list_of_several_pages_is_read_whole(void **state)
{
    struct buf nodes = { 0 };

    for (int i = 0; i < 520; i++)
        buf_printf(&nodes,
                   "---\n{apiVersion: v1, kind: Node, metadata: {name: paged-%d}, status: "
                   "{capacity: {a.b/c: '1'}}}\n",
                   i);
    kubectl("create --validate=false -f %s",
            sandbox_file("nodes.yaml", buf_finish(&nodes, test_arena())));
    assert_int_equal(json_array_size(doc_at(expect_json(0, gpuadm("node list -o json")), "items")),
                     json_array_size(doc_at(kubectl_json("get nodes"), "items")));
    assert_contains(expect(0, gpuadm("snapshot")).out, "paged-99");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_snapshot_gives_the_same_answers_without_secrets),
        CLUSTER_TEST(what_kubectl_saves_reads_like_the_cluster),
        CLUSTER_TEST(both_event_apis_read_alike),
        CLUSTER_TEST(a_list_of_several_pages_is_read_whole),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
