/* The console tells the truth about its connection, answers keys, and takes up again. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/terminal.h"

#include <signal.h>

#define PROFILES "/apis/dashboard.opendatahub.io/v1/"
#define CREATE(name) "profile create -n default --identifier a.b/c --display-name " name

static void start_afresh(void)
{
    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    kubectl("delete acceleratorprofiles --all -A");
}

static void signal_server(int signal)
{
    kill((pid_t)control_plane_number("apiserver.pid"), signal);
}

static void thaw_server(void *unused)
{
    signal_server(SIGCONT);
}

/* It keeps its connections and answers nothing, until the test ends at the latest. */
static void freeze_server(void)
{
    arena_defer(test_arena(), thaw_server, NULL);
    signal_server(SIGSTOP);
}

static void a_watch_that_expires_or_ends_is_taken_up_again(void **state)
{
    struct terminal *terminal;

    start_afresh();
    terminal = terminal_start(
        80, 24, "%s",
        FAULTS({ "GET " PROFILES "acceleratorprofiles?watch", MISHAP_REPLY,
                 "200 OK\r\n\r\n{\"type\": \"ERROR\", \"object\": {\"kind\": \"Status\", \"code\": "
                 "410}}\n",
                 .times = 1 },
               { "GET " PROFILES "acceleratorprofiles?watch", MISHAP_REPLY, "200 OK\r\n\r\n",
                 .times = 1 },
               { "GET " PROFILES "acceleratorprofiles?limit", MISHAP_STALL, .after = 100 }));
    for (int i = 0; i < 600 && fault_matches(0) < 3; i++)
        terminal_read(terminal, 50);
    expect(0, gpuadm(CREATE("late")));
    await_text(terminal, "profile/late");
    assert_int_equal(fault_matches(2), 2);
    kubectl("delete acceleratorprofile late");
    await_text(terminal, "Nothing needs attention");
}

static void the_console_outlives_a_restart_of_the_server(void **state)
{
    struct terminal *terminal;

    start_afresh();
    expect(0, gpuadm(CREATE("before")));
    terminal = console("");
    await_text(terminal, "· live");
    signal_server(SIGKILL);
    await_text(terminal, "· stale");
    await_text(terminal, "▸ before");
    press(terminal, "t");
    await_text(terminal, "cannot reach the API server");
    expect(0, run_program(NULL, "tests/tools/control-plane restart %s", control_plane_folder()));
    expect(0, gpuadm(CREATE("after")));
    await_text(terminal, "  after ");
    await_text(terminal, "· live");
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
}

static void a_server_that_hangs_is_noticed(void **state)
{
    struct terminal *terminal = console("--request-timeout 3s");

    await_text(terminal, "· live");
    freeze_server();
    await_text(terminal, "· stale");
    await_text(terminal, "no response for 3 s");
    thaw_server(NULL);
    await_text(terminal, "· live");
}

static void a_connection_that_dies_unseen_is_replaced(void **state)
{
    struct terminal *terminal;

    start_afresh();
    terminal = terminal_start(80, 24, "%s --request-timeout 3s", behind_relay());
    await_text(terminal, "· live");
    relay_lose_connections();
    expect(0, gpuadm(CREATE("meanwhile")));
    await_text(terminal, "profile/meanwhile");
    await_text(terminal, "· live");
}

/* The first is under the cursor. Neither has a node. */
static struct terminal *pods_on_a_frozen_server(const char *view, const char *timeout)
{
    struct terminal *terminal;

    for (const char *name = "ab"; *name; name++)
        kubectl_apply(text_of("{apiVersion: v1, kind: Pod, metadata: {name: pod-%c},"
                              " spec: {containers: [{name: main, image: trainer}]}}",
                              *name));
    terminal = terminal_start(80, 40, GPUADM " --request-timeout %s", timeout);
    press(terminal, text_of(":%s<Enter>", view));
    await_text(terminal, "Pod default/pod-a fits");
    await_text(terminal, "· live");
    freeze_server();
    return terminal;
}

static void a_stale_diagnosis_can_still_be_read(void **state)
{
    struct terminal *terminal = pods_on_a_frozen_server("troubleshoot", "3s");

    await_text(terminal, "· stale");
    press(terminal, "j");
    await_text(terminal, "✗ Pod default/pod-b fits");
}

static void browsing_never_waits_for_the_server(void **state)
{
    struct terminal *terminal = pods_on_a_frozen_server("pods", "0");

    press(terminal, "j");
    await_text(terminal, "default/pod-b");
    thaw_server(NULL);
    press(terminal, "d");
    await_text(terminal, "main: trainer");
}

/* With no timeout, only the key can end the wait. */
static void a_wait_for_the_server_shows_and_can_be_ended(void **state)
{
    struct terminal *terminal = pods_on_a_frozen_server("pods", "0");

    for (const char *key = "ydl"; *key; key++) {
        press(terminal, text_of("%c", *key));
        await_text(terminal, "Waiting for the cluster");
        press(terminal, "<Esc>");
        await_text(terminal, "cancelled while waiting");
        press(terminal, "<Esc>");
        await_absence(terminal, "cancelled while waiting");
    }
    press(terminal, "y");
    await_text(terminal, "Waiting for the cluster");
    kill(terminal->child, SIGTERM);
    assert_int_equal(await_exit(terminal), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_watch_that_expires_or_ends_is_taken_up_again),
        CLUSTER_TEST(the_console_outlives_a_restart_of_the_server),
        CLUSTER_TEST(a_server_that_hangs_is_noticed),
        CLUSTER_TEST(a_connection_that_dies_unseen_is_replaced),
        CLUSTER_TEST(a_stale_diagnosis_can_still_be_read),
        CLUSTER_TEST(browsing_never_waits_for_the_server),
        CLUSTER_TEST(a_wait_for_the_server_shows_and_can_be_ended),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
