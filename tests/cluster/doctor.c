/* Diagnoses and node changes on a real API server, whose admission tolerates GPU taints by itself.
 */
#include "tests/support/control_plane.h"
#include "tests/support/fixtures.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define TAINTED "taints: [{key: " GPU ", effect: NoSchedule}]"

static int start(void **state)
{
    return setenv("APISERVER_FLAGS", "--enable-admission-plugins ExtendedResourceToleration", 1) ||
           control_plane_up(state);
}

static void create(const char *yaml)
{
    kubectl("create --validate=false -f %s", yaml_file(yaml));
}

static void admission_raises_no_false_alarm(void **state)
{
    const char *wanted = yaml_file(pod_yaml("p", NULL, spec_yaml(GPU ": 1", ""), ""));

    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    kubectl("create namespace lab");
    create(node_yaml("a", 4, TAINTED, ""));
    expect(0, gpuadm("profile create -n lab --display-name plain --identifier " GPU));
    assert_json(doc_at(expect_json(0, gpuadm("profile list -o json")), "items[0].capacity"), "4");
    assert_json(doc_at(expect_json(0, gpuadm("simulate fit -f %s -o json", wanted)), "feasible"),
                "[a]");
    expect(0, gpuadm("audit"));
    assert_string_equal(kubectl("get pods -A -o name"), "");
}

static void the_diagnosis_quotes_the_real_scheduler(void **state)
{
    json_t *finding;

    create(running_yaml("held", "a", GPU ": 3", ""));
    create(pod_yaml("p", NULL, spec_yaml(GPU ": 2", ""), ""));
    kubectl("wait -n lab pod/p --for condition=PodScheduled=False --timeout 60s");
    finding = doc_at(expect_json(3, gpuadm("why pod/p -o json")), "findings[0]");
    assert_json(doc_at(finding, "cause"), "gpus-exhausted");
    assert_contains(doc_dump(test_arena(), finding),
                    "0/1 nodes are available: 1 Insufficient " GPU);
    assert_contains(doc_dump(test_arena(), finding), "lab/held (3)");
    assert_contains(expect(0, gpuadm("event list pod/p")).out, "FailedScheduling");
}

static void a_reader_of_one_project_is_told_what_was_unseen(void **state)
{
    const char *answer;

    kubectl("create role reader -n lab --verb get,list --resource pods,events");
    kubectl("create rolebinding reader -n lab --role reader --user viewer");
    answer = expect(3, gpuadm("--context viewer why pod/p -n lab")).out;
    assert_contains(answer, "gpus-exhausted");
    assert_contains(answer, "nodes");
    assert_contains(answer, "could not be seen");
    assert_json(
        doc_at(expect_json(
                   3, gpuadm("why namespace/lab --as system:serviceaccount:lab:bench -o json")),
               "findings[0].cause"),
        "forbidden");
}

static void a_webhook_without_a_service_is_found(void **state)
{
    create("{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
           "metadata: {name: kueue}, webhooks: [{name: mpod.kb.io,"
           " admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: "
           "kueue-webhook-service, namespace: lab}},"
           " rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: "
           "[pods]}]}]}");
    assert_contains(
        doc_text(expect_json(3, gpuadm("why namespace/lab -o json")), "findings[0].summary"),
        "kueue-webhook-service");
    kubectl("delete mutatingwebhookconfiguration kueue");
}

static void a_node_is_tainted_only_with_consent(void **state)
{
    assert_contains(expect(3, gpuadm("node taint a repair:NoExecute")).out, "lab/held is evicted");
    assert_int_equal(json_array_size(doc_at(kubectl_json("get node a"), "spec.taints")), 1);
    expect(0, gpuadm("node taint a repair:NoExecute --force"));
    assert_json(doc_at(kubectl_json("get node a"), "spec.taints[1]"),
                "{key: repair, effect: NoExecute}");
    assert_contains(expect(0, gpuadm("undo")).out, "evicted pods stay evicted");
    expect(0, gpuadm("node cordon a"));
    assert_json(doc_at(kubectl_json("get node a"), "spec"), "{unschedulable: true, " TAINTED "}");
    assert_contains(expect(1, gpuadm("pod logs held")).err, "no preferred addresses");
}

/* Stands in for an API server with a kubelet behind it. The log's reply gets `header` too. */
static void serve(int listener, const char *pod, const char *header)
{
    for (;;) {
        int client = accept(listener, NULL, NULL);
        char request[4096] = "";
        const char *body =
            read(client, request, sizeof(request) - 1) <= 0                       ? ""
            : strstr(request, "/p/log?container=main&tailLines=2000&follow=true") ? "first\nsec"
            : strstr(request, "/pods/p ")                                         ? pod
                                          : text_of("{\"metadata\":{},\"items\":[%s]}", pod);

        dprintf(client, "HTTP/1.1 200 OK\r\nConnection: close\r\n%s\r\n%s",
                starts_with(body, "first") ? header : "", body);
        if (starts_with(body, "first")) {
            usleep(200 * 1000);
            dprintf(client, "ond \033[2J\nlast");
            _exit(0);
        }
        close(client);
    }
}

static struct run follow_log(const char *header)
{
    struct sockaddr_in address = { AF_INET,
                                   htons((uint16_t)free_ports()),
                                   { htonl(INADDR_LOOPBACK) } };
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const char *config =
        yaml_file(text_of("{current-context: c, contexts: [{name: c, context: {cluster: c}}],"
                          " clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]}",
                          ntohs(address.sin_port)));

    assert_int_equal(
        bind(listener, (struct sockaddr *)&address, sizeof(address)) | listen(listener, 4), 0);
    if (fork() == 0) {
        alarm(30);
        serve(listener, doc_dump(test_arena(), parsed(running_yaml("p", "a", "", ""))), header);
    }
    close(listener);
    return gpuadm("--kubeconfig %s pod logs p --follow", config);
}

static void a_followed_log_that_breaks_off_is_a_failure(void **state)
{
    struct run run = expect(1, follow_log("Content-Length: 1000\r\n"));

    assert_true(starts_with(run.out, "first\n") && ends_with(run.out, "\nlast\n"));
    assert_contains(run.err, "API server");
}

static void a_followed_log_arrives_in_whole_clean_lines(void **state)
{
    const char *out = expect(0, follow_log("")).out;

    assert_contains(out, "first\nsecond ");
    assert_contains(out, "\nlast\n");
    assert_lacks(out, "\033");
}

int main(void)
{
    /* Each builds on the cluster that the one before leaves. */
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(admission_raises_no_false_alarm),
        CLUSTER_TEST(the_diagnosis_quotes_the_real_scheduler),
        CLUSTER_TEST(a_reader_of_one_project_is_told_what_was_unseen),
        CLUSTER_TEST(a_webhook_without_a_service_is_found),
        CLUSTER_TEST(a_node_is_tainted_only_with_consent),
        TEST(a_followed_log_arrives_in_whole_clean_lines),
        TEST(a_followed_log_that_breaks_off_is_a_failure),
    };

    return cmocka_run_group_tests(tests, start, control_plane_down);
}
