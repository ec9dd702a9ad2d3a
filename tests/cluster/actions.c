/* Stopping, starting, draining and unblocking under the real controllers, also when things go
 * wrong. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define UNBLOCK "unblock job/big --allow would-evict"
#define EVICTION "POST /api/v1/namespaces/default/pods/"
#define NODE_PATCH "PATCH /api/v1/nodes/"

static const char *phases(const char *app)
{
    return kubectl("get pods -l app=%s -o jsonpath={.items[*].status.phase}", app);
}

static void await_phases(const char *app, const char *wanted)
{
    for (int i = 0; !streq(phases(app), wanted); i++) {
        if (i == 300)
            fail_test("%s is %s, not %s\n%s", app, phases(app), wanted,
                      kubectl("get jobs,pods,events -o wide"));
        usleep(50 * 1000);
    }
}

static const char *template(const char *app, int gpus, const char *more)
{
    return text_of("template: {metadata: {labels: {app: %s}}, spec: {%s}}", app,
                   spec_yaml(text_of(GPU ": %d", gpus), more));
}

static void add_job(const char *name, int gpus, const char *more)
{
    kubectl_apply(text_of("{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {%s %s}}",
                          name, more, template(name, gpus, "restartPolicy: Never")));
}

static void add_replicas(const char *kind, const char *name, int replicas, int gpus)
{
    kubectl_apply(text_of("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {replicas: "
                          "%d, selector: {matchLabels: {app: %s}}, %s}}",
                          kind, name, replicas, name, template(name, gpus, "")));
}

static void add_node(const char *name, int gpus)
{
    kubectl_apply(node_yaml(name, gpus, "", "conditions: [{type: Ready, status: 'True'}]"));
}

static void clear(void)
{
    kubectl("delete jobs,deployments,replicasets,pdb --all --cascade=orphan --wait=false");
    for (int i = 0; *kubectl("get jobs,deployments,replicasets,pods -o name"); i++) {
        kubectl("delete replicasets,pods --all --force --grace-period=0 --wait=false");
        assert_true(i < 200);
    }
    kubectl("delete nodes,events --all");
}

/* Two replicas of one GPU on node a, and room for them on b. */
static void start_afresh(const char *kind)
{
    clear();
    add_node("a", 4);
    add_replicas(kind, "web", 2, 1);
    await_phases("web", "Running Running");
    add_node("b", 3);
}

static const char *web_nodes(void)
{
    return kubectl("get pods -l app=web --field-selector status.phase=Running -o "
                   "jsonpath={.items[*].spec.nodeName}");
}

static bool is_cordoned(void)
{
    return doc_flag(kubectl_json("get node a"), "spec.unschedulable", false);
}

static void move_to_another_machine(void)
{
    setenv("XDG_STATE_HOME", sandbox_path("elsewhere"), 1);
}

static void start_restores_the_replicas_from_any_machine(void **state)
{
    const char *pod, *out;

    start_afresh("Deployment");
    add_job("big", 4, "");
    await_phases("big", "Pending");
    pod = kubectl("get pods -l app=web -o jsonpath={.items[0].metadata.name}");
    out = expect(0, gpuadm("stop pod/%s --reason 'not needed'", pod)).out;
    assert_contains(out, "frees 2 " GPU " on a");
    assert_contains(out, "1 waiting pod would start: default/big-");
    await_phases("web", "");
    await_phases("big", "Running");

    move_to_another_machine();
    assert_contains(expect(0, gpuadm("why deployment/web")).out, "not needed");
    assert_contains(expect(3, gpuadm("start deployment/web --replicas 4")).out,
                    "would not fit now");
    expect(0, gpuadm("start deployment/web"));
    await_phases("web", "Running Running");
    assert_lacks(kubectl("get deployment web -o yaml"), "gpuadm.io/");
}

static void a_job_restarts_without_failing(void **state)
{
    const char *first;

    clear();
    add_node("a", 4);
    add_job("train", 4, "backoffLimit: 0,");
    await_phases("train", "Running");
    first = kubectl("get pods -o name");
    expect(0, gpuadm("restart job/train"));
    await_phases("train", "Running");
    assert_string_not_equal(kubectl("get pods -o name"), first);
    assert_lacks(kubectl("get job train -o jsonpath={.status.conditions[*].type}"), "Fail");
}

static void a_job_that_changes_after_it_was_read_is_still_started_again(void **state)
{
    const char *stale;

    clear();
    add_node("a", 4);
    add_job("train", 4, "");
    await_phases("train", "Running");
    stale = text_of("200 OK\r\n\r\n%s", kubectl("get --raw /apis/batch/v1/jobs"));
    kubectl("annotate job train example.com/seen=yes");
    expect(0, run_program(NULL, "%s restart job/train",
                          FAULTS({ "GET /apis/batch/v1/jobs", MISHAP_REPLY, stale, .times = 1 })));
    assert_true(fault_matches(0) > 0);
    assert_json(doc_at(kubectl_json("get job train"), "spec.suspend"), "false");
}

static void a_restart_that_needs_a_spare_gpu_says_so(void **state)
{
    const char *first;

    clear();
    add_node("a", 1);
    add_replicas("Deployment", "web", 1, 1);
    await_phases("web", "Running");
    first = kubectl("get pods -o name");
    assert_contains(expect(3, gpuadm("restart deployment/web")).out, "would not fit now");
    add_node("b", 1);
    expect(0, gpuadm("restart deployment/web"));
    kubectl("rollout status deployment/web --timeout 30s");
    assert_string_equal(web_nodes(), "b");
    assert_string_not_equal(kubectl("get pods -o name"), first);
}

static void add_budget(int most_unavailable)
{
    kubectl_apply(text_of("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: "
                          "web}, spec: {maxUnavailable: %d, selector: {matchLabels: {app: web}}}}",
                          most_unavailable));
    kubectl("wait pdb/web --for jsonpath={.status.currentHealthy}=2");
}

static void a_drain_keeps_to_the_budget_and_tells_a_colleague_why(void **state)
{
    const json_t *change;

    start_afresh("Deployment");
    add_budget(1);
    expect(0, gpuadm("node drain -l zone=a --reason 'driver 580'"));
    assert_string_equal(web_nodes(), "b b");

    move_to_another_machine();
    assert_json(doc_at(expect_json(0, gpuadm("node show a -o json")), "cordon"),
                "{by: admin, reason: driver 580, at: '2026-03-10T09:30:00.000Z'}");
    change = doc_at(expect_json(0, gpuadm("history --cluster -o json")), "items");
    assert_int_equal(json_array_size(change), 1);
    assert_contains(doc_text(change, "[0].command"), "node drain");
    kubectl("delete events --all");
    change = doc_at(expect_json(0, gpuadm("history --cluster -o json")), "items[0]");
    assert_json(doc_at(change, "reason"), "driver 580");
    assert_json(doc_at(change, "user"), "admin");
}

static void a_drain_that_would_do_harm_stops_before_the_cordon(void **state)
{
    start_afresh("Deployment");
    add_budget(0);
    assert_contains(expect(3, gpuadm("node drain a")).out, "The drain would hang");
    kubectl("delete pdb web");
    kubectl("cordon b");
    add_job("train", 1, "backoffLimit: 0,");
    await_phases("train", "Running");
    kubectl("uncordon b");
    assert_contains(expect(3, gpuadm("node drain a --allow would-evict")).err,
                    "--allow would-fail");
    assert_false(is_cordoned());
    assert_string_equal(web_nodes(), "a a");
}

static void a_drain_that_times_out_says_what_remains(void **state)
{
    struct run run;

    start_afresh("Deployment");
    add_budget(0);
    run = expect(4, gpuadm("node drain a --allow disruption-budget --timeout 1s"));
    assert_contains(run.err, "a may still be cordoned");
    assert_contains(run.err, "disruption budget");
    assert_true(is_cordoned());
    expect(0, gpuadm("undo"));
    assert_false(is_cordoned());
}

/* Their replacements will wait at a gate, which nothing in the running pods shows. */
static void spoil_replacements(void)
{
    kubectl("patch replicaset web --type merge -p %s",
            "'{\"spec\": {\"template\": {\"spec\": {\"schedulingGates\": [{\"name\": "
            "\"example.com/gate\"}]}}}}'");
}

static void a_plan_whose_outcome_does_not_come_lifts_its_own_cordon(void **state)
{
    struct run run;

    start_afresh("ReplicaSet");
    add_job("big", 4, "");
    await_phases("big", "Pending");
    spoil_replacements();
    run = expect(4, gpuadm(UNBLOCK " --timeout 2s"));
    assert_contains(run.err, "0 found a node");
    assert_lacks(run.err, "cordoned");
    assert_false(is_cordoned());
    assert_lacks(kubectl("get node a -o yaml"), "gpuadm.io/");
}

static void a_wait_in_the_console_shows_and_can_be_stopped(void **state)
{
    struct terminal *terminal;

    start_afresh("ReplicaSet");
    spoil_replacements();
    terminal = terminal_start(150, 40, GPUADM);
    await_text(terminal, "· live");
    press(terminal, ":node drain a<Enter>");
    await_text(terminal, "Ready to commit");
    press(terminal, "<Enter>");
    await_text(terminal, "Step 5 of 5 is waiting: of 2 replacements");
    press(terminal, "<Esc>");
    await_text(terminal, "a may still be cordoned");
    assert_true(is_cordoned());
}

static bool has_left_a(const json_t *target)
{
    const char *state = kubectl(
        "get pod %s --ignore-not-found -o jsonpath={.metadata.name}{.metadata.deletionTimestamp}",
        doc_text(target, "name"));

    return !streq(state, doc_text(target, "name"));
}

static void assert_truthful(const char *what, bool is_drain, struct run run)
{
    const json_t *entry = doc_at(expect_json(0, gpuadm("history -o json")), "items[0]");
    const char *status = run.status == 0 ? "done" : run.status == 4 ? "incomplete" : "failed";
    bool acted = false;

    if (!streq(doc_text(entry, "status"), status) || run.status == 2 || run.status == 3)
        fail_test("%s: exit %d, but the entry is %s\n%s", what, run.status,
                  doc_text(entry, "status"), run.err);
    doc_each(change, doc_at(entry, "changes")) {
        bool is_done = streq(doc_text(change, "status"), "done");

        if (!streq(doc_text(change, "action"), "evict") ||
            streq(doc_text(change, "status"), "unknown"))
            continue;
        acted |= is_done;
        if (is_done != has_left_a(doc_at(change, "target")))
            fail_test("%s: an eviction is wrongly %s", what, doc_text(change, "status"));
    }
    if (run.status == 1 && (acted || is_cordoned()))
        fail_test("%s: something remains of a change that failed\n%s", what, run.err);
    if (is_cordoned() && !(is_drain && run.status == 0) &&
        !strstr(run.err, "a may still be cordoned"))
        fail_test("%s: a cordon is left without a word\n%s", what, run.err);
}

static void try_every_fault(const char *line, bool is_drain, const struct fault *writes,
                            size_t count)
{
    static const struct fault mishaps[] = {
        { .mishap = MISHAP_REPLY,
          .reply = "403 Forbidden\r\n\r\n{\"message\": \"no\"}",
          .times = 1 },
        { .mishap = MISHAP_CUT, .times = 1 },
        { .mishap = MISHAP_REPLY, .reply = "502 Bad Gateway\r\n\r\n" }, /* from then on */
        { .mishap = MISHAP_SIGNAL, .signal = SIGTERM, .times = 1 },
    };

    /* Even every third case tries each write and each mishap. */
    for (size_t i = 0; i < count * COUNT_OF(mishaps); i += stride(3)) {
        struct fault fault = mishaps[i % COUNT_OF(mishaps)];

        fault.request = writes[i / COUNT_OF(mishaps)].request;
        fault.after = writes[i / COUNT_OF(mishaps)].after;
        start_afresh("ReplicaSet");
        if (!is_drain) {
            add_job("big", 4, "");
            await_phases("big", "Pending");
        }
        assert_truthful(text_of("%s, fault %zu at %s", line, i % COUNT_OF(mishaps), fault.request),
                        is_drain, run_program(NULL, "%s %s", behind_faults(&fault, 1), line));
        assert_true(fault_matches(0) > fault.after);
    }
}

static void history_tells_the_truth_whatever_befalls_a_drain(void **state)
{
    static const struct fault writes[] = { { NODE_PATCH }, { EVICTION }, { EVICTION, .after = 1 } };

    try_every_fault("node drain a", true, writes, COUNT_OF(writes));
}

static void history_tells_the_truth_whatever_befalls_an_unblock(void **state)
{
    static const struct fault writes[] = {
        { NODE_PATCH }, { EVICTION }, { EVICTION, .after = 1 }, { NODE_PATCH, .after = 1 }
    };

    try_every_fault(UNBLOCK, false, writes, COUNT_OF(writes));
}

static void a_user_who_may_not_write_events_still_commits(void **state)
{
    clear();
    add_node("a", 4);
    assert_lacks(expect(0, run_program(NULL, "%s node cordon a",
                                       FAULTS({ "POST /api/v1/namespaces/default/events",
                                                MISHAP_REPLY, "403 Forbidden\r\n\r\n" })))
                     .err,
                 "403");
    assert_int_equal(fault_matches(0), 1);
    assert_true(is_cordoned());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(start_restores_the_replicas_from_any_machine),
        CLUSTER_TEST(a_job_restarts_without_failing),
        CLUSTER_TEST(a_job_that_changes_after_it_was_read_is_still_started_again),
        CLUSTER_TEST(a_restart_that_needs_a_spare_gpu_says_so),
        CLUSTER_TEST(a_drain_keeps_to_the_budget_and_tells_a_colleague_why),
        CLUSTER_TEST(a_drain_that_would_do_harm_stops_before_the_cordon),
        CLUSTER_TEST(a_drain_that_times_out_says_what_remains),
        CLUSTER_TEST(a_plan_whose_outcome_does_not_come_lifts_its_own_cordon),
        CLUSTER_TEST(a_wait_in_the_console_shows_and_can_be_stopped),
        CLUSTER_TEST(history_tells_the_truth_whatever_befalls_a_drain),
        CLUSTER_TEST(history_tells_the_truth_whatever_befalls_an_unblock),
        CLUSTER_TEST(a_user_who_may_not_write_events_still_commits),
    };

    return cmocka_run_group_tests(tests, controllers_up, control_plane_down);
}
