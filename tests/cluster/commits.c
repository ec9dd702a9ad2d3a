/* A commit rests on the cluster as it is, and the console goes on while the server is slow. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/base/file.h"

#include <signal.h>
#include <unistd.h>

#define TAINT "node taint a repair:NoExecute"
#define NODES "/api/v1/nodes/"

/* Two nodes, without pods. */
static void start_afresh(void)
{
    kubectl("delete pods --all --force --grace-period=0");
    kubectl("delete nodes --all");
    kubectl_apply(text_of("%s\n---\n%s", node_yaml("a", 8, "", ""), node_yaml("b", 8, "", "")));
}

static void land_pod(const char *name, int gpus)
{
    kubectl_apply(
        text_of("{apiVersion: v1, kind: Pod, metadata: {name: %s, ownerReferences: [{apiVersion: "
                "apps/v1, kind: ReplicaSet, name: r, uid: u, controller: true}]}, spec: {%s}}",
                name, spec_yaml(text_of(GPU ": %d", gpus), "nodeName: a")));
}

static const char *of_nodes(const char *path)
{
    return kubectl("get nodes -o jsonpath={.items[*].%s}", path);
}

static struct terminal *review_of(const char *program, const char *command)
{
    struct terminal *terminal = terminal_start(110, 40, "%s", program);

    await_text(terminal, "· live");
    press(terminal, text_of(":%s<Enter>", command));
    await_text(terminal, "Ready to commit");
    return terminal;
}

/* As another commit would. Close the result to let go. */
static int hold_journal(void)
{
    struct error err;
    int lock = file_lock(sandbox_file("state/gpuadm/journal/lock", ""), false, &err);

    assert_true(lock >= 0);
    return lock;
}

static const char *newest_entry(const char *path)
{
    return doc_text(expect_json(0, gpuadm("history -o json")), text_of("items[0].%s", path));
}

static void an_open_review_follows_the_cluster_and_allows_only_what_was_seen(void **state)
{
    struct terminal *terminal;
    const char *undo;

    start_afresh();
    terminal = review_of(GPUADM, TAINT);
    land_pod("first", 1);
    await_text(terminal, "The cluster has changed: stopped by 1 error.");
    await_text(terminal, "default/first is evicted");
    press(terminal, "<Enter>");
    await_text(terminal, "the errors above stop this change");
    press(terminal, "<C-o>");
    await_text(terminal, "Ready to commit despite 1 error");

    land_pod("second", 1);
    await_text(terminal, "default/second is evicted");
    await_text(terminal, "The cluster has changed: stopped by 1 error.");
    assert_lacks(of_nodes("spec.taints"), "repair");
    press(terminal, "<C-o>");
    await_text(terminal, "Ready to commit despite 2 errors");
    press(terminal, "<Enter>");
    await_text(terminal, "Committed as entry 1");

    assert_contains(of_nodes("spec.taints"), "repair");
    undo = expect(0, gpuadm("undo --dry-run")).out;
    assert_contains(undo, "default/first is evicted");
    assert_contains(undo, "default/second is evicted");
}

static void an_error_that_goes_away_no_longer_stops_the_change(void **state)
{
    struct terminal *terminal;

    start_afresh();
    terminal = review_of(GPUADM, TAINT);
    land_pod("brief", 1);
    await_text(terminal, "default/brief is evicted");
    kubectl("delete pod brief --force --grace-period=0");
    await_text(terminal, "Ready to commit");
    press(terminal, "<Enter>");
    await_text(terminal, "Committed as entry 1");
    assert_lacks(expect(0, gpuadm("undo --dry-run")).out, "evicted");
}

static void what_was_typed_outlasts_a_cluster_that_never_rests(void **state)
{
    const char *churn = sandbox_file("churn", "#!/bin/sh\ni=0\nwhile kubectl label --overwrite "
                                              "node b n=$((i += 1)); do :; done >/dev/null\n");
    struct terminal *terminal;

    start_afresh();
    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    expect(0,
           gpuadm("profile create -n default --display-name Spare --identifier " GPU " --force"));
    start_in_background("%s", churn);
    terminal = review_of(GPUADM, "profile delete spare");
    press(terminal, "Spa");
    land_pod("busy", 3);
    await_text(terminal, "3/16");
    press(terminal, "re<Enter>");
    await_text(terminal, "Committed as entry 2");
}

static void the_console_checks_again_just_before_it_writes(void **state)
{
    int lock = hold_journal();
    struct terminal *terminal;

    start_afresh();
    terminal = review_of(GPUADM, TAINT);
    press(terminal, "<Enter>");
    await_text(terminal, "Waiting for another commit");
    press(terminal, "<Esc>");
    await_text(terminal, "the commit was interrupted");
    press(terminal, "<Enter>");
    await_text(terminal, "Waiting for another commit");
    land_pod("late", 3);
    await_text(terminal, "3/16");
    close(lock);
    await_text(terminal, "The cluster has changed: stopped by 1 error.");
    await_text(terminal, "default/late is evicted");
    assert_lacks(of_nodes("spec.taints"), "repair");
    assert_string_equal(newest_entry("id"), "");
}

static void a_batch_commit_that_had_to_wait_reads_the_cluster_again(void **state)
{
    int lock = hold_journal();
    struct terminal *terminal;

    start_afresh();
    terminal = terminal_start(110, 60, GPUADM " " TAINT);
    await_text(terminal, "waiting for another commit");
    land_pod("late", 1);
    close(lock);
    assert_int_equal(await_exit(terminal), 3);
    assert_contains(screen_text(terminal), "default/late is evicted");
    assert_contains(screen_text(terminal), "--allow would-evict");
    assert_lacks(of_nodes("spec.taints"), "repair");
}

/* Node a is cordoned, and the write to b is held up. */
static struct terminal *half_way(enum mishap mishap)
{
    struct terminal *terminal;

    start_afresh();
    terminal =
        review_of(FAULTS({ "PATCH " NODES "b", mishap, .times = 1 }), "node cordon a b --force");
    press(terminal, "<Enter>");
    await_text(terminal, "Writing 2 of 2");
    while (fault_matches(0) == 0)
        terminal_read(terminal, 20);
    return terminal;
}

static void the_console_goes_on_while_a_write_is_slow(void **state)
{
    struct terminal *terminal = half_way(MISHAP_HOLD);

    land_pod("meanwhile", 3);
    await_text(terminal, "3/16");
    terminal_resize(terminal, 30, 8);
    await_text(terminal, "Too small");
    terminal_resize(terminal, 100, 12);
    await_text(terminal, "Writing 2 of 2");
    await_absence(terminal, "In a script");
    press(terminal, "<PgDn><PgDn><PgDn><PgDn><PgDn><PgDn><PgDn><PgDn><Enter>");
    await_text(terminal, "In a script");
    release_held_requests();
    await_text(terminal, "Committed as entry 1");
    assert_string_equal(of_nodes("spec.unschedulable"), "true true");
    assert_int_equal(fault_matches(0), 1);
}

static void a_stopped_commit_finishes_its_write_and_reverses_all(void **state)
{
    struct terminal *terminal = half_way(MISHAP_HOLD);

    press(terminal, "<C-c>");
    await_text(terminal, "Stopping after step 2 of 2");
    release_held_requests();
    await_text(terminal, "what it had written was reversed");
    assert_string_equal(of_nodes("spec.unschedulable"), "");
    assert_string_equal(newest_entry("status"), "failed");
}

static void a_second_stop_does_not_wait_for_the_answer(void **state)
{
    struct terminal *terminal = half_way(MISHAP_STALL);

    press(terminal, "<Esc>");
    await_text(terminal, "Stopping after step 2 of 2");
    press(terminal, "<Esc>");
    await_text(terminal, "some of the change remains or may remain");
    assert_string_equal(newest_entry("changes[0].status"), "reverted");
    assert_string_equal(newest_entry("changes[1].status"), "unknown");
    press(terminal, "qq");
    assert_int_equal(await_exit(terminal), 4);
}

static void a_console_that_is_told_to_end_reverses_its_commit_first(void **state)
{
    struct terminal *terminal = half_way(MISHAP_HOLD);

    kill(terminal->child, SIGTERM);
    release_held_requests();
    assert_int_equal(await_exit(terminal), 0);
    assert_string_equal(of_nodes("spec.unschedulable"), "");
    assert_string_equal(newest_entry("status"), "failed");
}

static void a_long_refusal_does_not_hide_that_something_remains(void **state)
{
    const char *refusal = text_of("403 No\r\n\r\n{\"message\": \"%03000d\"}", 0);

    start_afresh();
    assert_contains(
        expect(4, run_program(NULL, "%s node cordon a b --force",
                              FAULTS({ "PATCH " NODES, MISHAP_REPLY, refusal, .after = 1 })))
            .err,
        "some of the change remains or may remain (see `gpuadm history 1`)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(an_open_review_follows_the_cluster_and_allows_only_what_was_seen),
        CLUSTER_TEST(an_error_that_goes_away_no_longer_stops_the_change),
        CLUSTER_TEST(the_console_checks_again_just_before_it_writes),
        CLUSTER_TEST(a_batch_commit_that_had_to_wait_reads_the_cluster_again),
        CLUSTER_TEST(the_console_goes_on_while_a_write_is_slow),
        CLUSTER_TEST(a_stopped_commit_finishes_its_write_and_reverses_all),
        CLUSTER_TEST(a_second_stop_does_not_wait_for_the_answer),
        CLUSTER_TEST(a_console_that_is_told_to_end_reverses_its_commit_first),
        CLUSTER_TEST(a_long_refusal_does_not_hide_that_something_remains),
        CLUSTER_TEST(what_was_typed_outlasts_a_cluster_that_never_rests),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
