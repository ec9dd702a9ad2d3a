/* Nothing is silently lost or written twice, the exit status is right, and history tells the truth.
 */
#include "core/model/object.h"
#include "tests/support/faulty_proxy.h"
#include "tests/support/terminal.h"

#include <signal.h>
#include <stdlib.h>

#define PROFILES "/apis/dashboard.opendatahub.io/v1/"
#define CREATE(name) "profile create -n default --identifier a.b/c --display-name " name
#define BUSY "429 Busy\r\nRetry-After: 1\r\n\r\n"
#define TWO_CREATES CREATE("one") "\n" CREATE("two") "\n"

static void start_afresh(void)
{
    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    kubectl("delete acceleratorprofiles --all -A");
}

static const char *stored_names(void)
{
    return kubectl("get acceleratorprofiles -o jsonpath={.items[*].metadata.name}");
}

static void assert_newest_entry(const char *status, const char *steps)
{
    const json_t *entry = doc_at(expect_json(0, gpuadm("history -o json")), "items[0]");
    string_list statuses = { 0 };

    doc_each(change, doc_at(entry, "changes"))
        vec_push(test_arena(), &statuses, doc_text(change, "status"));
    assert_string_equal(doc_text(entry, "status"), status);
    assert_string_equal(strings_join(test_arena(), &statuses, " "), steps);
}

static void a_spoilt_list_is_an_error_and_never_an_empty_list(void **state)
{
    static const struct {
        struct fault fault;
        const char *message;
    } cases[] = {
        { { "GET " PROFILES, MISHAP_CUT }, "127.0.0.1" },
        { { "GET " PROFILES, MISHAP_STALL }, "no response for 3 s" },
        { { "GET " PROFILES, MISHAP_REPLY, "200 OK\r\n\r\n<html>Please log in</html>" },
          "not valid JSON" },
        { { "GET " PROFILES, MISHAP_REPLY, "200 OK\r\n\r\n{\"items\": [" }, "JSON is incomplete" },
        { { "GET " PROFILES, MISHAP_REPLY, "200 OK\r\n\r\n" }, "it is empty" },
        { { "GET " PROFILES, MISHAP_REPLY, "500 Oops\r\n\r\netcd is down" }, "500: etcd is down" },
        { { "GET " PROFILES, MISHAP_REPLY, "400 Bad\r\n\r\nspeak TLS" }, "400: speak TLS" },
        { { "GET /apis ", MISHAP_REPLY, "200 OK\r\n\r\nhello" }, "not JSON" },
        { { "GET /apis ", MISHAP_REPLY, "302 Found\r\nLocation: /api\r\n\r\n" }, "never follows" },
    };

    start_afresh();
    expect(0, gpuadm(CREATE("one")));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(1, run_program(NULL, "%s profile export --request-timeout 3s",
                                              behind_faults(&cases[i].fault, 1)))
                            .err,
                        cases[i].message);
}

static void passing_troubles_are_ridden_out(void **state)
{
    const char *program;

    start_afresh();
    program = FAULTS(
        { "GET " PROFILES, MISHAP_REPLY, BUSY, .times = 1 },
        { "GET " PROFILES, MISHAP_REPLY, "410 Gone\r\n\r\n", .times = 1 },
        { "GET /apis ", MISHAP_CUT, .times = 2 },
        { "POST " PROFILES, MISHAP_REPLY, "429 Busy\r\nRetry-After: 0\r\n\r\n", .times = 2 });
    expect(0, run_program(NULL, "%s " CREATE("one"), program));
    assert_int_equal(fault_matches(0), 3);
    assert_int_equal(fault_matches(3), 3);
    assert_string_equal(stored_names(), "one");
}

static void a_failed_step_reverses_those_before_it(void **state)
{
    start_afresh();
    assert_contains(
        expect(1, run_program(TWO_CREATES, "%s --batch",
                              FAULTS({ "POST " PROFILES, MISHAP_REPLY,
                                       "500 Oops\r\nRetry-After: 0\r\n\r\n", .after = 1 })))
            .err,
        "was reversed");
    assert_int_equal(fault_matches(0), 2);
    assert_string_equal(stored_names(), "");
    assert_newest_entry("failed", "reverted failed");
}

static void what_cannot_be_reversed_is_exit_4_and_can_be_undone_later(void **state)
{
    const char *program;

    start_afresh();
    program = FAULTS({ "POST " PROFILES, MISHAP_REPLY, "403 No\r\n\r\n", .after = 1 },
                     { "DELETE " PROFILES, MISHAP_REPLY, "403 No\r\n\r\n", .times = 1 });
    expect(4, run_program(TWO_CREATES, "%s --batch", program));
    assert_newest_entry("incomplete", "done failed");
    expect(0, run_program(NULL, "%s undo", program));
    assert_string_equal(stored_names(), "");
}

static void a_write_that_times_out_is_looked_up_and_never_repeated(void **state)
{
    start_afresh();
    expect(0, run_program(NULL, "%s --request-timeout 3s " CREATE("one"),
                          FAULTS({ "POST " PROFILES, MISHAP_LOSE_ANSWER })));
    assert_int_equal(fault_matches(0), 1);
    assert_newest_entry("done", "done");
    expect(4, run_program(NULL, "%s --request-timeout 3s profile disable one",
                          FAULTS({ "PATCH " PROFILES, MISHAP_STALL })));
    assert_newest_entry("incomplete", "unknown");
}

static void a_write_that_may_land_after_a_gateway_gave_up_is_not_called_failed(void **state)
{
    const char *program = FAULTS({ "DELETE " PROFILES, MISHAP_REPLY, "504 Timeout\r\n\r\n" });

    start_afresh();
    expect(0, gpuadm(CREATE("one")));
    expect(4, run_program(NULL, "%s profile delete one --confirm one", program));
    assert_newest_entry("incomplete", "unknown");
    kubectl("delete acceleratorprofile one");
    expect(0, run_program(NULL, "%s undo", program));
    assert_string_equal(stored_names(), "one");
}

static void a_patch_that_arrives_twice_can_be_undone(void **state)
{
    const char *program = FAULTS({ "PATCH " PROFILES, MISHAP_REPEAT, .times = 1 });

    start_afresh();
    expect(0, gpuadm(CREATE("one") " --description old"));
    expect(0, run_program(NULL, "%s profile edit one --description new", program));
    expect(0, run_program(NULL, "%s undo", program));
    assert_json(doc_at(kubectl_json("get acceleratorprofile one"), "spec.description"), "old");
}

static void undo_leaves_a_namesake_and_walks_on(void **state)
{
    json_t *copy;

    start_afresh();
    expect(0, gpuadm(CREATE("one")));
    expect(0, gpuadm(CREATE("two")));
    copy = manifest_clean(test_arena(), kubectl_json("get acceleratorprofile two"));
    kubectl("delete acceleratorprofile two");
    kubectl_apply(doc_dump(test_arena(), copy));
    assert_contains(expect(0, gpuadm("undo")).err, "entry 2 has nothing left to reverse");
    expect(0, gpuadm("undo"));
    assert_string_equal(stored_names(), "two");
}

static void applying_an_old_copy_warns_of_what_it_reverts(void **state)
{
    const char *saved;

    start_afresh();
    expect(0, gpuadm(CREATE("one") " --description old"));
    saved = sandbox_file("one.yaml", kubectl("get acceleratorprofile one -o yaml"));
    assert_lacks(expect(0, gpuadm("apply -f %s --dry-run", saved)).out, "stale-manifest");
    expect(0, gpuadm("profile edit one --description theirs"));
    assert_json(
        doc_at(item_where(doc_at(expect_json(0, gpuadm("apply -f %s -o json", saved)), "findings"),
                          "cause", "stale-manifest"),
               "evidence"),
        "[The file sets spec.description]");
}

static void a_hang_up_finishes_the_step_and_then_reverses_it(void **state)
{
    start_afresh();
    expect(1, run_program(TWO_CREATES, "%s --batch",
                          FAULTS({ "POST " PROFILES, MISHAP_SIGNAL, .signal = SIGHUP })));
    assert_string_equal(stored_names(), "");
    assert_newest_entry("failed", "reverted planned");
}

static void after_a_kill_the_next_run_reports_the_entry(void **state)
{
    const char *program;

    start_afresh();
    program = FAULTS({ "POST " PROFILES, MISHAP_SIGNAL, .signal = SIGKILL, .after = 1 });
    expect(128 + SIGKILL, run_program(TWO_CREATES, "%s --batch", program));
    assert_contains(expect(0, gpuadm("profile export")).err, "entry 1 is unfinished");
    assert_newest_entry("incomplete", "done unknown");
    expect(0, run_program(NULL, "%s undo", program));
    assert_string_equal(stored_names(), "");
    assert_string_equal(expect(0, gpuadm("profile export")).err, "");
}

static void processes_that_commit_at_once_each_get_their_entry(void **state)
{
    const char *script = sandbox_file(
        "race", "#!/bin/sh\n" GPUADM " profile edit one --description new &\n" GPUADM
                " profile disable one &\n" GPUADM " profile edit one --display-name New &\nwait\n");

    start_afresh();
    expect(0, gpuadm(CREATE("one")));
    expect(0, run_program(NULL, "%s", script));
    assert_json(
        doc_at(kubectl_json("get acceleratorprofile one"), "spec"),
        "{displayName: New, description: new, enabled: false, identifier: a.b/c, tolerations: []}");
    for (int i = 0; i < 4; i++)
        expect(0, gpuadm("undo"));
    assert_string_equal(stored_names(), "");
}

/* A limit on the size of files fails the same calls as a full disk, and needs no mount. */
static void with_no_room_for_the_journal_nothing_is_written(void **state)
{
    const char *script =
        sandbox_file("full", "#!/bin/sh\ntrap '' XFSZ\nulimit -f 0\nexec " GPUADM " \"$@\"\n");

    start_afresh();
    assert_contains(expect(1, run_program(NULL, "%s " CREATE("one"), script)).err, "cannot write");
    assert_string_equal(stored_names(), "");
}

/* Whatever room is left, what was written is what history and the exit status say. */
static void a_disk_that_fills_up_during_a_plan_loses_nothing(void **state)
{
    const char *script = sandbox_file(
        "small-disk", "#!/bin/sh\nmkdir -p \"$XDG_STATE_HOME\"\nmount -t tmpfs -o size=\"$1\" none "
                      "\"$XDG_STATE_HOME\"\n" GPUADM
                      " --batch\nstatus=$?\nmount -o remount,size=1m \"$XDG_STATE_HOME\"\n" GPUADM
                      " history -o json >\"$HOME/history\"\nexit $status\n");
    const char *lines = text_of(CREATE("one") " --description %03000d\n" CREATE("two") "\n", 0);
    unsigned outcomes = 0;

    need_private_mounts();
    for (int kilobytes = 4; kilobytes <= 24; kilobytes += 4) {
        struct run run;
        const char *status;

        start_afresh();
        run = run_program(lines, "unshare -rm %s %dk", script, kilobytes);
        status = doc_text(parsed(contents_of(sandbox_path("history"))), "items[0].status");
        outcomes |= 1U << run.status;
        if (run.status != 0)
            assert_contains(run.err, "No space left");
        if (run.status == 4)
            assert_string_equal(status, "incomplete");
        else
            assert_string_equal(stored_names(), run.status == 0 ? "one two" : "");
        assert_true(streq(status, "done") == (run.status == 0));
    }
    assert_int_equal(outcomes & ~(1U << 4), 1U << 0 | 1U << 1);
}

/* What the program wrote to its terminal; its last screen must show no trace of progress. */
static const char *on_a_terminal(const char *program, const char *command)
{
    struct terminal *terminal = terminal_start(80, 24, "%s %s", program, command);

    assert_int_equal(await_exit(terminal), 0);
    assert_lacks(screen_text(terminal), "objects so far");
    assert_lacks(screen_text(terminal), "writing");
    return buf_text(&terminal->received);
}

static void long_work_shows_progress_only_on_a_terminal(void **state)
{
    const char *program = FAULTS({ "GET /api/v1/pods", MISHAP_REPLY, BUSY, .times = 2 });

    assert_lacks(expect(0, run_program(NULL, "%s pod list", program)).err, "so far");
    program = FAULTS({ "GET /api/v1/pods", MISHAP_REPLY, BUSY, .times = 1 });
    assert_contains(on_a_terminal(program, text_of("snapshot %s", sandbox_path("all.json"))),
                    "objects so far");
    start_afresh();
    expect(0, gpuadm_with_input(TWO_CREATES, "--batch"));
    program = FAULTS({ "PATCH " PROFILES, MISHAP_REPLY, BUSY, .times = 1 });
    assert_contains(on_a_terminal(program, "profile disable one two"), "writing 1 of 2");
}

static void output_that_has_nowhere_to_go_is_no_success(void **state)
{
    const char *closed = sandbox_file("closed", "#!/bin/sh\nexec " GPUADM " \"$@\" >&-\n");
    const char *headed = sandbox_file("headed", "#!/bin/sh\n" GPUADM " \"$@\" | head -c 1\n");

    start_afresh();
    expect(0, run_program(NULL, "%s " CREATE("one"), closed));
    assert_newest_entry("done", "done");
    assert_contains(expect(1, run_program(NULL, "%s profile export", closed)).err, "cannot write");
    /* A snapshot is more than a pipe holds. */
    assert_lacks(expect(0, run_program(NULL, "%s snapshot", headed)).err, "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_spoilt_list_is_an_error_and_never_an_empty_list),
        CLUSTER_TEST(passing_troubles_are_ridden_out),
        CLUSTER_TEST(a_failed_step_reverses_those_before_it),
        CLUSTER_TEST(what_cannot_be_reversed_is_exit_4_and_can_be_undone_later),
        CLUSTER_TEST(a_write_that_times_out_is_looked_up_and_never_repeated),
        CLUSTER_TEST(a_write_that_may_land_after_a_gateway_gave_up_is_not_called_failed),
        CLUSTER_TEST(a_patch_that_arrives_twice_can_be_undone),
        CLUSTER_TEST(undo_leaves_a_namesake_and_walks_on),
        CLUSTER_TEST(applying_an_old_copy_warns_of_what_it_reverts),
        CLUSTER_TEST(a_hang_up_finishes_the_step_and_then_reverses_it),
        CLUSTER_TEST(after_a_kill_the_next_run_reports_the_entry),
        CLUSTER_TEST(processes_that_commit_at_once_each_get_their_entry),
        CLUSTER_TEST(with_no_room_for_the_journal_nothing_is_written),
        CLUSTER_TEST(a_disk_that_fills_up_during_a_plan_loses_nothing),
        CLUSTER_TEST(long_work_shows_progress_only_on_a_terminal),
        CLUSTER_TEST(output_that_has_nowhere_to_go_is_no_success),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
