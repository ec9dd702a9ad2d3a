/* Measured use, against a real Prometheus with the series of tests/tools/measured-cluster. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include <math.h>

static int prometheus_port;

static int start_prometheus(const char *flags)
{
    int port = free_ports();

    expect(0, run_program(NULL, "tests/tools/prometheus %s %d %s", control_plane_folder(), port,
                          flags));
    return port;
}

static const char *files(void)
{
    if (!prometheus_port) {
        expect(0, run_program(NULL, "tests/tools/measured-cluster %s", control_plane_folder()));
        prometheus_port = start_prometheus("");
    }
    return text_of("--from %s/cluster.json", control_plane_folder());
}

static const char *measured(void)
{
    const char *from = files();

    return text_of("%s --prometheus http://127.0.0.1:%d", from, prometheus_port);
}

/* Returns its address. */
static const char *start_stand_in(void)
{
    int port;

    files();
    start_in_background("tests/tools/stand-in-monitoring %s %d %d %s", control_plane_folder(),
                        port = free_ports(), prometheus_port, sandbox_file("requests", ""));
    await_port(port);
    return text_of("127.0.0.1:%d", port);
}

static const char *requests(void)
{
    return contents_of(sandbox_path("requests"));
}

static void assert_near(const json_t *row, const char *key, double wanted)
{
    double value = json_number_value(doc_at(row, key));

    if (!json_is_number(doc_at(row, key)) || fabs(value - wanted) > wanted / 100)
        fail_test("%s is not %g in %s", key, wanted, doc_dump(test_arena(), row));
}

static json_t *usage(const char *source, const char *flags)
{
    return doc_at(expect_json(0, gpuadm("%s usage list %s -o json", source, flags)), "items");
}

static const char *names_where_idle_is(const json_t *items, const char *wanted)
{
    string_list names = { 0 };

    doc_each(item, doc_for_walking(items))
        if (streq(doc_dump(test_arena(), json_object_get(item, "idle")), wanted) &&
            streq(doc_text(item, "workload.namespace"), "lab"))
            vec_push(test_arena(), &names, doc_text(item, "workload.name"));
    strings_sort(&names);
    return strings_join(test_arena(), &names, " ");
}

#define IDLE                                                                                       \
    "forgotten idle-across-restart idle-amd idle-honoured idle-slice idle-two "                    \
    "idle-without-profiling renamed-1 renamed-2 virtual-1"

static void only_what_was_watched_and_never_active_is_idle(void **state)
{
    json_t *items = usage(measured(), "");

    assert_string_equal(names_where_idle_is(items, "true"), IDLE);
    assert_string_equal(
        names_where_idle_is(items, "false"),
        "burst busy busy-before-restart busy-gaudi busy-slice half-busy "
        "idle-for-half-an-hour large restarted stuck-profiling virtual-2 working young");
    assert_string_equal(
        names_where_idle_is(items, "null"),
        "amd-partition gap half-seen hinted not-a-number silent-now sliced-1 sliced-2 unseen");
    assert_int_equal(json_array_size(usage(measured(), "--idle 1h")), 10);
    assert_string_equal(names_where_idle_is(usage(measured(), "--idle 1d"), "true"), "forgotten");
    assert_contains(names_where_idle_is(usage(measured(), "--idle 30m"), "true"), "half-an-hour");
    assert_contains(expect(2, gpuadm("%s usage list --idle soon", measured())).err, "--idle");
}

static void the_figures_are_in_one_unit_for_every_vendor(void **state)
{
    json_t *items = usage(measured(), "");

    assert_near(item_where(items, "workload.name", "half-busy"), "utilization", 0.35);
    assert_near(item_where(items, "workload.name", "half-busy"), "memoryUsed", 2147483648.0);
    assert_near(item_where(items, "workload.name", "stuck-profiling"), "utilization", 0.9);
    assert_near(item_where(items, "workload.name", "busy-gaudi"), "utilization", 0.4);
    assert_near(item_where(items, "workload.name", "busy-gaudi"), "memoryUsed", 5e9);
    assert_near(item_where(items, "workload.name", "idle-amd"), "memoryUsed", 2147483648.0);
    assert_json(json_object_get(item_where(items, "workload.name", "sliced-1"), "utilization"),
                "null");
    assert_string_equal(doc_text(item_where(items, "workload.name", "forgotten"), "idleSince"),
                        "2026-03-09T07:30:00.000Z");
}

static json_t *first_finding(int status, const char *source, const char *operand)
{
    return doc_at(expect_json(status, gpuadm("%s why %s -o json", source, operand)), "findings[0]");
}

static void idle_work_is_a_finding_and_is_stopped_first(void **state)
{
    json_t *finding = first_finding(0, measured(), "notebook/forgotten");

    assert_string_equal(doc_text(finding, "cause"), "idle");
    assert_contains(doc_text(finding, "summary"), "idle for 1d2h (52 GPU-hours)");
    assert_contains(doc_text(finding, "evidence[1]"), "lab/waits");
    assert_contains(doc_text(finding, "fix"), "stop notebook/lab/forgotten");
    assert_contains(doc_text(first_finding(0, measured(), "pod/idle-two"), "summary"),
                    "at least 2h");
    assert_contains(doc_text(first_finding(0, measured(), "pod/renamed-1"), "summary"),
                    "(0.2 GPU-hours)");
    assert_contains(expect(3, gpuadm("%s unblock pod/waits --dry-run", measured())).out,
                    "▸ 1. Stop Notebook lab/forgotten");
    assert_contains(expect(3, gpuadm("%s unblock pod/waits --dry-run", files())).out,
                    "▸ 1. Stop Notebook lab/working");
    assert_lacks(expect(0, gpuadm("%s trouble list", measured())).out, "forgotten");
}

static void without_metrics_the_last_activity_is_only_a_hint(void **state)
{
    struct run list = expect(0, gpuadm("%s usage list", files()));

    assert_contains(list.out, "hint: 16d");
    assert_contains(list.out, "--prometheus URL");
    assert_string_equal(names_where_idle_is(usage(files(), ""), "true"), "");
    assert_contains(doc_text(first_finding(0, files(), "notebook/hinted"), "evidence[0]"),
                    "only a hint");
    expect(1, gpuadm("%s usage list --idle 1h", files()));
    expect(1, gpuadm("%s usage report --since 1d", files()));
}

static void a_small_peak_of_memory_suggests_a_slice(void **state)
{
    json_t *small = expect_json(0, gpuadm("%s describe pod/busy -o json", measured()));

    assert_string_equal(doc_text(small, "smaller"), "A100-80GB mig-1g.10gb");
    assert_near(small, "gpus[0].history[47]", 0.8);
    assert_true(json_is_null(json_array_get(doc_at(small, "gpus[0].history"), 0)));
    assert_lacks(expect(0, gpuadm("%s describe pod/large", measured())).out, "smaller");
    assert_lacks(expect(0, gpuadm("%s describe pod/young", measured())).out, "smaller");
}

static void a_fresh_fault_is_one_and_an_old_xid_is_history(void **state)
{
    static const char *const cases[][5] = {
        { "node/fresh-xid", "error", "gpu-fault", "Reboot the node", "node drain" },
        { "node/overwritten", "error", "gpu-fault", "Reset the GPU", "node drain" },
        { "node/remap", "error", "gpu-fault", "replace the card", "node cordon" },
        { "node/ecc", "error", "gpu-fault", "2 uncorrectable", "node cordon" },
        { "node/amd", "error", "gpu-fault", "GPU 1 is unhealthy", "node drain" },
        { "node/hot", "warning", "gpu-fault", "93 C", "" },
        { "node/old-xid", "note", "gpu-history", "Xid 79, 19h ago", "" },
        { "node/rebooted", "note", "gpu-history", "is over", "" },
        { "node/own-xid", "note", "gpu-history", "Restart the application", "" },
        { "pod/on-fresh-xid", "error", "gpu-fault", "its GPU 0 reported Xid 79", "node drain" },
        { "pod/beside-fresh-xid", "error", "crash-loop", "keeps crashing", "" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *finding =
            first_finding(streq(cases[i][1], "error") ? 3 : 0, measured(), cases[i][0]);

        assert_string_equal(doc_text(finding, "severity"), cases[i][1]);
        assert_string_equal(doc_text(finding, "cause"), cases[i][2]);
        assert_contains(doc_dump(test_arena(), finding), cases[i][3]);
        assert_contains(doc_text(finding, "fix"), cases[i][4]);
        assert_int_equal(!*doc_text(finding, "fix"), !*cases[i][4]);
    }
}

static json_t *hours(const char *source, const char *flags, const char *group)
{
    return item_where(
        doc_at(expect_json(0, gpuadm("%s usage report %s -o json", source, flags)), "items"),
        "group", group);
}

static void hours_are_within_one_percent(void **state)
{
    json_t *past = hours(measured(), "--since 2d", "past"),
           *class = hours(measured(), "--since 2d", "class");
    json_t *month =
        expect_json(0, gpuadm("%s usage report --since 30d -n past -o json", measured()));

    assert_near(past, "gpuHours", 19 + 1.0 / 6);
    assert_near(past, "busyHours", 9 + 1.0 / 6);
    assert_near(past, "coverage", 1);
    assert_near(class, "gpuHours", 3);
    assert_json(json_object_get(class, "busyHours"), "null");
    assert_near(hours(measured(), "--since 2d --by workload", "sweep"), "gpuHours", 7.0 / 6);
    assert_near(hours(measured(), "--since 2d --by workload", "course"), "gpuHours", 3);
    assert_near(hours(measured(), "--since 2d --by model", "H100-80GB"), "gpuHours", 90);
    /* Neither end is at a step of the queries. */
    assert_near(hours(measured(), "--since 2026-03-09T23:46:30Z --until 8h31m30s --by workload",
                      "two-hours"),
                "gpuHours", 1.2);
    assert_near(month, "items[0].gpuHours", 19 + 1.0 / 6);
    assert_near(month, "items[0].coverage", 50.0 / 720);
    assert_contains(doc_text(month, "unknown[0].reason"), "retention");
    assert_contains(expect(0, gpuadm("%s usage report --since 2d -o csv", measured())).out,
                    "\npast,,,19.17,9.17,1.000\n");
    expect(2, gpuadm("%s usage report --since 1h --until 2h", measured()));
}

static void a_day_that_costs_too_much_is_asked_in_parts(void **state)
{
    const char *from = files();

    assert_near(hours(text_of("%s --prometheus http://127.0.0.1:%d", from,
                              start_prometheus("--query.max-samples 1500")),
                      "--since 2d", "past"),
                "gpuHours", 19 + 1.0 / 6);
}

static const char *secured(const char *address, const char *path)
{
    return text_of("--prometheus https://%s%s --prometheus-ca %s/tls.crt", address, path,
                   control_plane_folder());
}

static void a_broken_prometheus_is_named_and_proves_nothing(void **state)
{
    static const char *const cases[][2] = {
        { "", "refused the request (401)" },
        { "/fails-422", "422: many-to-many" },
        { "/fails-redirect", "never follows" },
        { "/fails-page", "not the result of a query" },
        { "/fails-cut", "not the result of a query" },
        { "/fails-empty", "no GPU metrics" },
        { "/fails-ranges", "422" },
        { "/fails-slowly", "no response for 0.3 s" },
    };
    const char *address = start_stand_in();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *source =
            text_of("%s %s %s", files(), secured(address, cases[i][0]),
                    strstr(cases[i][0], "slowly") ? "--request-timeout 300ms" : "");
        json_t *list = expect_json(0, gpuadm("%s usage list -o json", source));

        assert_contains(doc_text(list, "unknown[0].reason"), cases[i][1]);
        assert_string_equal(names_where_idle_is(doc_at(list, "items"), "true"), "");
        assert_contains(expect(1, gpuadm("%s usage list --idle 1h", source)).err, cases[i][1]);
        assert_contains(expect(1, gpuadm("%s usage report --since 1h", source)).err, cases[i][1]);
    }
    assert_lacks(requests(), "/redirected");
    assert_contains(
        expect(0, gpuadm("%s %s usage list", files(), secured(address, "/fails-warning"))).err,
        "one store is down");
    assert_contains(
        expect(0, gpuadm("%s --prometheus https://%s usage list", files(), address)).err,
        "--prometheus-ca");
}

static void a_silent_prometheus_holds_up_no_other_work(void **state)
{
    const char *source = text_of("%s %s", files(), secured(start_stand_in(), "/fails-slowly"));
    struct terminal *terminal;

    expect(0, gpuadm("%s node list", source));
    assert_string_equal(requests(), "");
    assert_contains(expect(0, gpuadm("%s why node/a", source)).err, "no answer came in time");
    terminal = overview("%s", source);
    press(terminal, "6/fresh<Enter>c");
    await_text(terminal, "update Node fresh-xid");
}

static void the_console_shows_use_and_health(void **state)
{
    struct terminal *terminal = terminal_start(160, 50, GPUADM " %s", measured());

    await_text(terminal, " busy");
    await_text(terminal, "notebook/forgotten");
    press(terminal, "w/^pod.busy$<Enter>");
    await_text(terminal, "would fit a smaller GPU");
    press(terminal, "6");
    await_text(terminal, "✗ Xid 79");
    press(terminal, ":usage report --since 2d<Enter>");
    await_text(terminal, "19.17");
}

static void settings_name_a_prometheus_and_its_token(void **state)
{
    const char *address = start_stand_in();

    sandbox_file("config/gpuadm/token", "secret\n");
    sandbox_file(
        "config/gpuadm/settings.yaml",
        text_of(
            "prometheus: https://%s/\nprometheus-token-file: token\nprometheus-ca: %s/tls.crt\n",
            address, control_plane_folder()));
    assert_string_equal(names_where_idle_is(usage(files(), ""), "true"), IDLE);
    /* The settings' token is for the settings' address. */
    expect(0, gpuadm("%s %s usage list", files(), secured(address, "/fails-empty")));
    assert_lacks(requests(), "token /fails-empty");
    assert_contains(
        expect(
            2,
            gpuadm(
                "%s --prometheus http://prometheus.invalid --prometheus-token-file %s usage list",
                files(), sandbox_path("config/gpuadm/token")))
            .err,
        "only over https");
    assert_contains(expect(2, gpuadm("%s --prometheus prometheus:9090 usage list", files())).err,
                    "https://HOST");
}

static void add_holders(void)
{
    kubectl_apply(node_yaml("a", 8, "", ""));
    kubectl(
        "patch node a --subresource status --type merge -p '{\"status\": {\"allocatable\": {\"" GPU
        "\": 8}}}'");
    for (const char *const *name = (const char *[]){ "train", "rest", NULL }; *name; name++)
        kubectl_apply(text_of(
            "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: a, containers: "
            "[{name: main, image: x, resources: {limits: {" GPU ": 1}}}]}}",
            *name));
}

static void the_clusters_token_goes_only_where_the_cluster_or_the_user_says(void **state)
{
    const char *address = start_stand_in();

    add_holders();
    assert_contains(expect(0, gpuadm("%s usage list", secured(address, ""))).err,
                    "--prometheus-cluster-token");
    assert_lacks(requests(), "token ");
    assert_contains(
        expect(0, gpuadm("%s --prometheus-cluster-token usage list", secured(address, ""))).out,
        "measured by");
    expect(2, gpuadm("--prometheus http://127.0.0.1:%d --prometheus-cluster-token usage list",
                     prometheus_port));

    kubectl("create namespace openshift-config-managed");
    kubectl("-n openshift-config-managed create configmap monitoring-shared-config "
            "--from-literal thanosPublicURL=https://%s",
            address);
    kubectl("-n openshift-config-managed create configmap default-ingress-cert --from-file "
            "ca-bundle.crt=%s/tls.crt",
            control_plane_folder());
    assert_contains(expect(0, gpuadm("usage list")).out,
                    text_of("measured by Prometheus at %s", address));
    assert_contains(expect(0, gpuadm("--context certificate usage list")).err, "needs a token");
    kubectl("-n openshift-config-managed delete configmap --all");

    kubectl_apply(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "
        "routes.route.openshift.io}, spec: {group: route.openshift.io, scope: Namespaced, names: "
        "{kind: Route, "
        "plural: routes}, versions: [{name: v1, served: true, storage: true, schema: "
        "{openAPIV3Schema: "
        "{type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}");
    install_crds(sandbox_path("applied.yaml"));
    kubectl("create namespace openshift-monitoring");
    kubectl_apply(
        text_of("{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: thanos-querier, "
                "namespace: openshift-monitoring}, status: {ingress: [{host: '%s'}]}}",
                address));
    /* Its certificate is checked, and nothing vouches for it now. */
    assert_contains(expect(0, gpuadm("usage list")).err, "--prometheus-ca");
    assert_contains(
        expect(0, gpuadm("--prometheus-ca %s/tls.crt usage list", control_plane_folder())).out,
        "measured by");
    kubectl("-n openshift-monitoring delete route thanos-querier");
}

static void a_service_or_else_the_exporters_are_read_through_the_api_server(void **state)
{
    const char *source = text_of(
        "--kubeconfig %s",
        sandbox_file("kubeconfig", contents_of(text_of("%s/kubeconfig", control_plane_folder()))));
    json_t *items;

    add_holders();
    kubectl("%s config set-cluster local --server https://%s --certificate-authority %s/tls.crt",
            source, start_stand_in(), control_plane_folder());
    assert_contains(expect(0, gpuadm("%s usage list", source)).out, "To see GPU use");

    kubectl_apply("{apiVersion: v1, kind: Pod, metadata: {name: nvidia-dcgm-exporter-x, "
                  "ownerReferences: [{apiVersion: "
                  "apps/v1, kind: DaemonSet, name: e, uid: e, controller: true}]}, spec: "
                  "{nodeName: a, containers: "
                  "[{name: main, image: x}]}}");
    kubectl("patch pod nvidia-dcgm-exporter-x --subresource status -p '{\"status\": {\"phase\": "
            "\"Running\"}}'");
    items = usage(source, "");
    assert_near(item_where(items, "workload.name", "train"), "utilization", 0.75);
    assert_near(item_where(items, "workload.name", "train"), "memoryUsed", 2147483648.0);
    assert_false(json_is_true(doc_at(item_where(items, "workload.name", "rest"), "idle")));
    assert_contains(expect(0, gpuadm("%s why node/a", source)).out,
                    "GPU 1 reported Xid 79 at some time");

    for (const char *const *namespace = (const char *[]){ "apps", "monitoring", NULL }; *namespace;
         namespace ++) {
        kubectl("create namespace %s", *namespace);
        kubectl_apply(text_of(
            "{apiVersion: v1, kind: Service, metadata: {name: prometheus-operated, namespace: %s, "
            "labels: {operated-prometheus: 'true'}}, spec: {ports: [{name: grpc, port: 10901}, "
            "{name: web, port: 9090}]}}",
            *namespace));
    }
    assert_contains(expect(0, gpuadm("%s usage list", source)).out,
                    "service monitoring/prometheus-operated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_what_was_watched_and_never_active_is_idle),
        TEST(the_figures_are_in_one_unit_for_every_vendor),
        TEST(idle_work_is_a_finding_and_is_stopped_first),
        TEST(without_metrics_the_last_activity_is_only_a_hint),
        TEST(a_small_peak_of_memory_suggests_a_slice),
        TEST(a_fresh_fault_is_one_and_an_old_xid_is_history),
        TEST(hours_are_within_one_percent),
        TEST(a_day_that_costs_too_much_is_asked_in_parts),
        TEST(a_broken_prometheus_is_named_and_proves_nothing),
        TEST(a_silent_prometheus_holds_up_no_other_work),
        TEST(the_console_shows_use_and_health),
        TEST(settings_name_a_prometheus_and_its_token),
        CLUSTER_TEST(the_clusters_token_goes_only_where_the_cluster_or_the_user_says),
        CLUSTER_TEST(a_service_or_else_the_exporters_are_read_through_the_api_server),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
