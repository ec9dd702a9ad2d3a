/* `why`, for pods that have a node and still do not run. */
#include "tests/support/diagnosis.h"

static const char *started(const char *phase, const char *state)
{
    return yaml_file(
        node_yaml("a", 4, "", ""),
        pod_yaml("p", NULL, spec_yaml("memory: 2Gi", "nodeName: a"),
                 text_of("phase: %s, containerStatuses: [{name: main, %s}]", phase, state)));
}

static void a_container_fails(void **state)
{
    const char *looping =
        "restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: ";

    assert_contains(
        root_cause(started("Running", text_of("%s{reason: Error, exitCode: 2}}", looping)), "pod/p",
                   "crash-loop"),
        "exit code 2");
    assert_contains(
        root_cause(started("Running", text_of("%s{reason: OOMKilled, exitCode: 137}}", looping)),
                   "pod/p", "oom-killed"),
        "2Gi");
    assert_contains(
        root_cause(started("Running",
                           text_of("%s{reason: StartError, exitCode: 128, message: no such file}}",
                                   looping)),
                   "pod/p", "container-error"),
        "cannot start its container main: no such file");
    root_cause(
        started("Failed", "state: {terminated: {reason: ContainerCannotRun, exitCode: 128}}"),
        "pod/p", "container-error");
    assert_contains(
        root_cause(started("Pending", "state: {waiting: {reason: CreateContainerConfigError, "
                                      "message: secret hf not found}}"),
                   "pod/p", "container-error"),
        "secret hf");
    root_cause(started("Failed", "state: {terminated: {reason: Error, exitCode: 1}}"), "pod/p",
               "workload-failed");
    expect(0, gpuadm("--from %s why pod/p",
                     started("Running", "restartCount: 6, state: {running: {}}, lastState: "
                                        "{terminated: {reason: Error, exitCode: 1}}")));
}

static void the_streaming_reader_keeps_what_a_diagnosis_needs(void **state)
{
    const char *list = sandbox_path("snapshot.json");
    json_t *items = parsed("{apiVersion: v1, kind: List, items: []}");
    string_list documents = strings_split(
        test_arena(),
        contents_of(started("Running", "state: {terminated: {reason: OOMKilled, exitCode: 137}}")),
        '\n');

    json_array_append(doc_at(items, "items"), parsed(documents.items[0]));
    json_array_append(doc_at(items, "items"), parsed(documents.items[2]));
    sandbox_file("snapshot.json", doc_dump(test_arena(), items));
    assert_contains(root_cause(list, "pod/p", "oom-killed"), "2Gi");
}

static void the_kubelet_ends_a_pod_or_cannot_set_it_up(void **state)
{
    const char *a = node_yaml("a", 4, "", ""),
               *bound = spec_yaml("memory: 1073741824", "nodeName: a");

    assert_contains(
        root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                         "phase: Failed, reason: Evicted, message: low on disk")),
                   "pod/p", "workload-failed"),
        "low on disk");
    root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                     "phase: Failed, reason: UnexpectedAdmissionError, message: no "
                                     "healthy devices present")),
               "pod/p", "pod-refused");
    root_cause(yaml_file(a, pod_yaml("p", NULL, bound, "phase: Pending"),
                         event_yaml("Pod", "p", "FailedMount", "secret is missing")),
               "pod/p", "volume-unbound");
    assert_contains(
        root_cause(yaml_file(a, pod_yaml("p", NULL, bound,
                                         "phase: Failed, containerStatuses: [{name: main, state: "
                                         "{terminated: {reason: OOMKilled, exitCode: 137}}}]")),
                   "pod/p", "oom-killed"),
        "at its limit of 1Gi");
}

static const char *unready(const char *phase, const char *container)
{
    return pod_yaml("p", NULL, spec_yaml("", "nodeName: a"),
                    text_of("phase: %s, startTime: '2020-01-01T00:00:00Z', conditions: [{type: "
                            "Ready, status: 'False'}], "
                            "containerStatuses: [{name: main, %s}]",
                            phase, container));
}

static void the_kubelets_other_words_are_understood(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *stopped = unready(
        "Running", "restartCount: 9, state: {running: {}}, lastState: {terminated: {exitCode: 0}}");

    assert_contains(
        root_cause(
            yaml_file(a, stopped,
                      event_yaml("Pod", "p", "Killing",
                                 "Container main failed liveness probe, will be restarted"),
                      event_yaml("Pod", "p", "Unhealthy", "Liveness probe failed: HTTP 500")),
            "pod/p", "crash-loop"),
        "HTTP 500");
    root_cause(yaml_file(a, stopped), "pod/p", "not-ready");
    root_cause(started("Pending", "state: {waiting: {reason: SignatureValidationFailed}}"), "pod/p",
               "image-pull");
    assert_contains(
        root_cause(started("Pending",
                           "state: {waiting: {reason: ErrImagePull, message: 401 Unauthorized}}"),
                   "pod/p", "image-pull"),
        "pull secret");
    root_cause(started("Failed", "state: {terminated: {exitCode: 1, message: 'rayclusters.ray.io "
                                 "is forbidden: User \"robot\" cannot list'}}"),
               "pod/p", "forbidden");
    root_cause(yaml_file(a, pod_yaml("p", NULL, spec_yaml("", "nodeName: a"),
                                     "phase: Failed, reason: OutOf" GPU)),
               "pod/p", "gpus-exhausted");
    assert_contains(
        expect(0, gpuadm("--from %s trouble list -o json",
                         yaml_file(a, unready("Pending",
                                              "state: {waiting: {reason: ContainerCreating}}"))))
            .out,
        "no event says why");
    expect_no_findings(started("Succeeded", "state: {terminated: {exitCode: 143}}"), "pod/p");
}

static void a_failed_pull_is_told_with_its_own_event(void **state)
{
    const char *pod = pod_yaml(
        "p", NULL, "nodeName: a, containers: [{name: main, image: one}, {name: side, image: two}]",
        "phase: Pending, containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull, "
        "message: denied}}}]");

    assert_contains(
        root_cause(yaml_file(pod, event_yaml("Pod", "p", "Failed",
                                             "Failed to pull image \"two\": not found")),
                   "pod/p", "image-pull"),
        "image one: denied");
}

static const char *deleted_at(const char *time, const char *node_status)
{
    json_t *pod = parsed(running_yaml("p", "a", "nvidia.com/gpu: 2", ""));

    doc_set(pod, "metadata.deletionTimestamp", doc_string(text_of("2026-03-10T%s:00Z", time)));
    return yaml_file(
        text_of("{apiVersion: v1, kind: Node, metadata: {name: a}, status: {%s}}", node_status),
        doc_dump(test_arena(), pod),
        object_yaml("batch/v1", "Job", "p",
                    "status: {conditions: [{type: Complete, status: 'True'}]}"));
}

static void a_deleted_pod_that_stays_is_a_warning(void **state)
{
    const char *cluster = deleted_at("09:00", NOT_READY);
    const json_t *finding =
        doc_at(expect_json(0, gpuadm("--from %s why job/p -o json", cluster)), "findings[0]");

    assert_string_equal(doc_text(finding, "cause"), "stuck-terminating");
    assert_contains(doc_text(finding, "summary"), "30m ago");
    assert_contains(doc_text(finding, "evidence[0]"), "2 nvidia.com/gpu on a");
    root_cause(cluster, "pod/p", "node-not-ready");
    assert_contains(gpuadm("--from %s trouble list", deleted_at("09:25", "")).out,
                    "stuck-terminating");
    expect_no_findings(deleted_at("09:26", ""), "pod/p");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_container_fails),
        TEST(the_streaming_reader_keeps_what_a_diagnosis_needs),
        TEST(the_kubelet_ends_a_pod_or_cannot_set_it_up),
        TEST(the_kubelets_other_words_are_understood),
        TEST(a_failed_pull_is_told_with_its_own_event),
        TEST(a_deleted_pod_that_stays_is_a_warning),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
