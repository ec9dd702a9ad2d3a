/* The main job on a real API server and scheduler: with our own CRDs, then with the real ones. */
#include "tests/support/control_plane.h"
#include "tests/support/terminal.h"

#define NS "redhat-ods-applications"
#define NAME "habana-hpu-1st-gen-gaudi"
#define OBJECT " acceleratorprofile " NAME " -n " NS " "
#define CREATE                                                                                     \
    "--batch profile create --display-name 'Habana HPU - 1st Gen Gaudi' --identifier "             \
    "habana.ai/gaudi --toleration "

static json_t *read_back(void)
{
    return kubectl_json("get" OBJECT);
}

static bool exists(void)
{
    return *kubectl("get" OBJECT "--ignore-not-found -o name") != '\0';
}

static void start_afresh(const char *crds)
{
    install_crds(crds);
    kubectl_apply(
        "{apiVersion: v1, kind: Namespace, metadata: {name: " NS "}}\n---\n"
        "{apiVersion: v1, kind: Node, metadata: {name: gaudi-1}, spec: {taints: [{key: "
        "habana.ai/gaudi, effect: NoSchedule}]},\n"
        " status: {capacity: {cpu: '96', memory: 512Gi, pods: '110', habana.ai/gaudi: '8'}}}");
    kubectl("delete acceleratorprofiles,pods --all -A --force --grace-period=0");
}

static void with_our_crds(void)
{
    start_afresh("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
}

static void the_scheduler_binds_a_pod_built_from(const json_t *profile)
{
    kubectl_apply(text_of(
        "{apiVersion: v1, kind: Pod, metadata: {name: built, namespace: default}, spec: "
        "{tolerations: %s,\n"
        " containers: [{name: main, image: example.com/lab, resources: {limits: {%s: 1}}}]}}",
        doc_dump(test_arena(), doc_at(profile, "spec.tolerations")),
        doc_text(profile, "spec.identifier")));
    kubectl("wait pod/built --for jsonpath={.spec.nodeName}=gaudi-1 --timeout 60s");
}

static void create_edit_delete_and_undo(void)
{
    struct run stopped = expect(3, gpuadm(CREATE "habana.ai/guadi:NoSchedule"));
    json_t *stored;

    assert_contains(stopped.err, "does not tolerate habana.ai/gaudi:NoSchedule on gaudi-1");
    assert_contains(stopped.err, "probably a typo of the key habana.ai/gaudi");
    expect(0, gpuadm(CREATE "habana.ai/gaudi:NoSchedule --dry-run"));
    assert_false(exists());

    expect(0, gpuadm(CREATE "habana.ai/gaudi:NoSchedule"));
    stored = read_back();
    assert_json(doc_at(stored, "spec"),
                "{displayName: Habana HPU - 1st Gen Gaudi, description: '', enabled: true, "
                "identifier: habana.ai/gaudi,"
                " tolerations: [{key: habana.ai/gaudi, operator: Exists, effect: NoSchedule}]}");
    assert_json(doc_at(stored, "metadata.annotations"),
                "{opendatahub.io/modified-date: '2026-03-10T09:30:00.000Z'}");
    assert_null(doc_at(stored, "metadata.labels"));
    the_scheduler_binds_a_pod_built_from(stored);
    assert_json(doc_at(expect_json(0, gpuadm("profile list -o json")), "items[0].capacity"), "7");
    expect(1, gpuadm(CREATE "habana.ai/gaudi:NoSchedule"));
    expect(3, gpuadm("toleration remove " NAME " 1"));

    kubectl("label" OBJECT "team=hpu");
    kubectl("annotate" OBJECT "example.com/note=kept");
    expect(0, gpuadm("profile edit " NAME " --description 'First generation'"));
    stored = read_back();
    assert_json(doc_at(stored, "metadata.labels"), "{team: hpu}");
    assert_json(doc_at(stored, "metadata.annotations[example.com/note]"), "kept");
    expect(0, gpuadm("profile edit " NAME " --description 'First generation'"));
    assert_true(json_equal(read_back(), stored));

    expect(2, gpuadm("profile delete " NAME " --force"));
    expect(2, gpuadm("profile delete " NAME " --force --confirm habana"));
    expect(0, gpuadm("profile delete " NAME " --dry-run"));
    assert_true(exists());
    expect(0, gpuadm("profile delete " NAME " --confirm 'Habana HPU - 1st Gen Gaudi'"));
    assert_false(exists());
    expect(0, gpuadm("undo"));
    assert_true(json_equal(doc_at(read_back(), "spec"), doc_at(stored, "spec")));
    assert_json(doc_at(read_back(), "metadata.labels"), "{team: hpu}");
}

static void the_main_job_in_batch_mode(void **state)
{
    with_our_crds();
    create_edit_delete_and_undo();
}

static void the_main_job_in_the_console(void **state)
{
    struct terminal *terminal;

    with_our_crds();
    terminal = console("");
    await_text(terminal, "· live");
    press(
        terminal,
        "nHabana HPU - 1st Gen Gaudi<Tab><C-n><Tab><Tab>habana.ai/guadi:NoSchedule<Enter><Enter>");
    await_text(terminal, "the errors above stop this change");
    await_text(terminal, "typo of the key habana.ai/gaudi");
    assert_false(exists());
    press(terminal, "<Esc><C-u><C-n><Enter><Enter>");
    await_text(terminal, "Committed");
    the_scheduler_binds_a_pod_built_from(read_back());
    await_text(terminal, "1/8");

    press(terminal, "2<C-d>");
    await_text(terminal, "Stopped by 1 error");
    press(terminal, "<Esc>1e<Tab><Tab>mine<Enter>");
    await_text(terminal, "Ready to commit");
    kubectl("patch" OBJECT "--type merge -p '{\"spec\": {\"description\": \"theirs\"}}'");
    press(terminal, "<Enter>");
    await_text(terminal, "conflict: spec.description");
    press(terminal, "<Esc><Enter>");
    await_text(terminal, "someone else has just changed this");
    assert_json(doc_at(read_back(), "spec.description"), "theirs");

    press(terminal, "<Enter>");
    await_text(terminal, "Ready to commit");
    kubectl("label" OBJECT "team=hpu");
    press(terminal, "<Enter>");
    await_text(terminal, "Committed");
    assert_json(doc_at(read_back(), "spec.description"), "mine");
    assert_json(doc_at(read_back(), "metadata.labels"), "{team: hpu}");

    press(terminal, "<C-d>habana<Enter>");
    await_text(terminal, "that is not the name");
    press(terminal, "<C-u>Habana HPU - 1st Gen Gaudi<Enter>");
    await_text(terminal, "There are no profiles");
    assert_false(exists());
    press(terminal, ":undo<Enter>");
    await_text(terminal, "Ready to commit");
    press(terminal, "<Enter>");
    await_text(terminal, "▸ habana");
    assert_true(exists());
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
}

/* A manifest on a pipe holds the program between its reading of the cluster and its write. */
static struct run apply_while_changing(const char *field)
{
    const char *script = sandbox_file(
        "race",
        text_of("#!/bin/sh\nmkfifo \"$1\"\n" GPUADM " apply -f \"$1\" &\nexec 3>\"$1\"\n"
                "kubectl patch" OBJECT "--type merge -p '{\"spec\": {\"%s\": \"theirs\"}}'\n"
                "cat >&3\nexec 3>&-\nwait $!\n",
                field));
    json_t *manifest = expect_json(0, gpuadm("profile export " NAME " -o json"));

    doc_set(manifest, "spec.description", json_sprintf("mine, beside %s", field));
    return run_program(doc_dump(test_arena(), manifest), "%s %s", script, sandbox_path(field));
}

static void a_concurrent_edit_is_a_conflict_only_on_the_same_field(void **state)
{
    with_our_crds();
    expect(0, gpuadm(CREATE "habana.ai/gaudi:NoSchedule"));
    assert_contains(expect(1, apply_while_changing("description")).err,
                    "conflict: spec.description");
    assert_json(doc_at(read_back(), "spec.description"), "theirs");
    expect(0, apply_while_changing("displayName"));
    assert_json(doc_at(read_back(), "spec.displayName"), "theirs");
    assert_json(doc_at(read_back(), "spec.description"), "'mine, beside displayName'");
}

static void a_script_with_one_bad_line_writes_nothing(void **state)
{
    with_our_crds();
    assert_contains(
        expect(2, gpuadm_with_input(CREATE "habana.ai/gaudi:NoSchedule\n\ntoleration add " NAME
                                           " --key 'a b'\n",
                                    "--batch"))
            .err,
        "line 3: --key");
    /* Only the server refuses the missing namespace, and its dry run does so in time. */
    expect(1, gpuadm_with_input(CREATE "habana.ai/gaudi:NoSchedule\nprofile create --display-name "
                                       "x --identifier a.b/c -n nowhere\n",
                                "--batch"));
    assert_false(exists());
}

static void assert_one_sentence(struct run run, const char *part)
{
    assert_contains(expect(1, run).err, part);
    assert_string_equal(strchr(run.err, '\n'), "\n");
    assert_string_equal(run.out, "");
}

static void each_refusal_is_one_plain_sentence(void **state)
{
    const char *nowhere = sandbox_file(
        "nowhere", text_of("{current-context: c, contexts: [{name: c, context: {cluster: c}}],\n"
                           " clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d'}}]}",
                           free_ports()));
    struct terminal *terminal;

    with_our_crds();
    assert_one_sentence(gpuadm("--context viewer profile list"), "is forbidden: User \"viewer\"");
    assert_one_sentence(gpuadm("--context viewer " CREATE "a"), "is forbidden: User \"viewer\"");
    assert_one_sentence(gpuadm("--context stranger profile list"), "rejected the credentials");
    assert_one_sentence(gpuadm("--kubeconfig %s profile list", nowhere),
                        "cannot reach the API server");
    terminal = console("--context viewer");
    await_text(terminal, "is forbidden");
    press(terminal, ":ctx stranger<Enter>");
    await_text(terminal, "rejected the");
    press(terminal, ":ctx admin<Enter>");
    await_text(terminal, "There are no profiles");
    await_text(console("--kubeconfig %s", nowhere), "cannot reach the API server");
}

static void without_nodes_a_scheduling_change_is_not_simulated(void **state)
{
    json_t *list;

    with_our_crds();
    expect(0, gpuadm(CREATE "habana.ai/gaudi:NoSchedule"));
    kubectl("create role editor -n " NS " --verb '*' --resource acceleratorprofiles");
    kubectl("create rolebinding editor -n " NS " --role editor --user editor");
    list = expect_json(0, gpuadm("--as editor profile list -o json"));
    assert_json(doc_at(list, "items[0].capacity"), "null");
    assert_json(doc_at(list, "items[0].eligibleNodes"), "null");
    assert_contains(doc_text(item_where(doc_at(list, "unknown"), "kind", "Node"), "reason"),
                    "forbidden");
    expect(0, gpuadm("--as editor profile edit " NAME " --description harmless"));
    assert_json(
        doc_at(expect_json(3, gpuadm("--as editor toleration add " NAME " --key k -o json")),
               "findings[0].cause"),
        "not-simulated");
    expect(0, gpuadm("--as editor toleration add " NAME " --key k --allow not-simulated"));
}

static void our_rules_for_tolerations_are_the_servers(void **state)
{
    static const char *const keys[] = { "",   "a",   "a.b/c", "A.b/c",  "a/b/c",
                                        "a-", "a b", "/a",    "a..b/c", "x_y.Z" },
                             *const values[] = { "", "v", "v-", "a/b" };
    static const char *const operators[] = { "", "Equal", "Exists", "Lt" }, *const effects[] = {
        "", "NoSchedule", "NoExecute", "None"
    };
    size_t accepted = 0;

    for (size_t i = 0; i < 60; i += stride(3)) {
        size_t tame = i % 2;
        const char *toleration = text_of(
            "[{key: '%s', operator: '%s', value: '%s', effect: '%s'%s}]",
            keys[random_below(tame ? 3 : COUNT_OF(keys))], operators[random_below(4 - tame)],
            values[random_below(tame ? 2 : 4)], effects[random_below(4 - tame)],
            random_below(4) ? "" : ", tolerationSeconds: 5");
        struct run pod =
            run_program(text_of("---\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: "
                                "{tolerations: %s, containers: [{name: c, image: i}]}}",
                                toleration),
                        "kubectl create --dry-run=server --validate=false -f -");

        expect(
            pod.status ? 2 : 0,
            gpuadm_with_input(
                text_of(
                    "{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile, metadata: "
                    "{name: p},"
                    " spec: {displayName: p, enabled: true, identifier: a.b/c, tolerations: %s}}",
                    toleration),
                "validate -f -"));
        accepted += pod.status == 0;
    }
    assert_in_range(accepted * stride(3), 10, 50);
}

static void the_main_job_with_the_real_crds(void **state)
{
    start_afresh(shared_path("upstream/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml"));
    create_edit_delete_and_undo();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(the_main_job_in_batch_mode),
        CLUSTER_TEST(the_main_job_in_the_console),
        CLUSTER_TEST(a_concurrent_edit_is_a_conflict_only_on_the_same_field),
        CLUSTER_TEST(a_script_with_one_bad_line_writes_nothing),
        CLUSTER_TEST(each_refusal_is_one_plain_sentence),
        CLUSTER_TEST(without_nodes_a_scheduling_change_is_not_simulated),
        CLUSTER_TEST(our_rules_for_tolerations_are_the_servers),
        CLUSTER_TEST(the_main_job_with_the_real_crds),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
