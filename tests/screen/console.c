#include "tests/support/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void assert_terminal_is_restored(struct terminal *terminal)
{
    struct termios modes;
    const char *sent = buf_text(&terminal->received);

    assert_int_equal(tcgetattr(terminal->master, &modes), 0);
    assert_true((modes.c_lflag & (ICANON | ECHO | ISIG)) == (ICANON | ECHO | ISIG));
    assert_contains(sent, "\033[?2004l");
    assert_lacks(screen_text(terminal), "Profiles");
}

static void every_way_out_restores_the_terminal(void **state)
{
    static const char *const keys[] = { "q", "<C-c>", ":q<Enter>" };
    static const int signals[] = { SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGABRT };

    for (size_t i = 0; i < COUNT_OF(keys) + COUNT_OF(signals); i++) {
        struct terminal *terminal = console("--demo");
        int signal = i < COUNT_OF(keys) ? 0 : signals[i - COUNT_OF(keys)];

        await_text(terminal, "gaudi");
        if (signal)
            kill(terminal->child, signal);
        else
            press(terminal, keys[i]);
        assert_int_equal(await_exit(terminal), signal == SIGABRT ? 128 + SIGABRT : 0);
        assert_terminal_is_restored(terminal);
    }
}

static void it_suspends_and_resumes(void **state)
{
    struct terminal *terminal = console("--demo");
    int status;

    await_text(terminal, "gaudi");
    kill(terminal->child, SIGTSTP);
    await_absence(terminal, "gaudi");
    assert_int_equal(waitpid(terminal->child, &status, WUNTRACED), terminal->child);
    assert_true(WIFSTOPPED(status));
    assert_terminal_is_restored(terminal);
    kill(terminal->child, SIGCONT);
    await_text(terminal, "gaudi");
    press(terminal, "2");
    await_text(terminal, "TAINTS MATCHED");
}

static void it_ends_when_the_terminal_goes_away(void **state)
{
    struct terminal *terminal = console("--demo");

    await_text(terminal, "gaudi");
    close(terminal->master);
    terminal->master = -1;
    assert_int_equal(await_exit(terminal), 0);
}

static void a_bare_escape_closes_a_dialog(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "n");
    await_text(terminal, "profile create");
    press(terminal, "\033");
    await_absence(terminal, "profile create");
}

static void sequences_that_terminfo_lacks_are_not_taken_for_keys(void **state)
{
    struct terminal *terminal = terminal_start(80, 24, "env TERM=vt100 " GPUADM " --demo");

    press(on_profiles(terminal), "\033[Be");
    await_text(terminal, "profile edit redhat-ods-applications/gaudi");
    /* Ctrl-left, a report of focus, and one of the mouse. */
    press(terminal, " t\033[1;5Dw\033[I\033[M ttoo<BS>");
    await_text(terminal, "Habana Gaudi two ");
}

static void every_panel_survives_every_size(void **state)
{
    static const char *const panels[] = { "", "n", "<Esc>t", "<Esc>?", "<Esc>:prof", "<Esc><C-d>" };
    struct terminal *terminal = console("--demo");

    for (size_t i = 0; i < COUNT_OF(panels); i++) {
        press(terminal, panels[i]);
        terminal_resize(terminal, 30 + (int)random_below(9), 2 + (int)random_below(20));
        await_text(terminal, "Too small");
        terminal_resize(terminal, 40 + (int)random_below(20), 10 + (int)random_below(4));
        await_text(terminal, " gpuadm ");
    }
    press(terminal, "<Esc>");
    terminal_resize(terminal, 200, 50);
    await_text(terminal, "DISPLAY NAME");
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
}

static void the_cursor_follows_its_row_through_sorting_and_filtering(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/^h100<Enter><Esc>>I");
    await_text(terminal, "NAME↓");
    await_text(terminal, "▸ h100");
    await_text(terminal, "Sorted by NAME");
    assert_true(strstr(screen_text(terminal), " mig-small ") <
                strstr(screen_text(terminal), " gaudi "));
    press(terminal, "/!nvidia<Enter>");
    await_absence(terminal, "h100");
    press(terminal, "/(<Enter>");
    await_text(terminal, "bad pattern");
    press(terminal, "<Esc><C-z>");
    await_text(terminal, "faults only");
    await_absence(terminal, "mi300x");
}

static void help_yaml_and_the_prompt_open_and_close(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/^a100$<Enter>y");
    await_text(terminal, "displayName: NVIDIA A100");
    press(terminal, "<Esc>?");
    await_text(terminal, "Delete the profile");
    press(terminal, "<Esc>:tolera<Tab><Enter>");
    await_text(terminal, "TAINTS MATCHED");
    press(terminal, ":profile det<Tab><Enter>");
    await_text(terminal, "nvidia.com/mig-3g.40gb");
    press(terminal, ":nonsense<Enter>");
    await_text(terminal, "no view, kind or command \"nonsense\"");
}

static void a_view_remembers_the_folder_that_it_was_shown(void **state)
{
    struct terminal *terminal = console("");

    sandbox_file("labs/one/terraform.tfvars.json",
                 "{\"cluster_id\": \"lab-one\", \"project_id\": \"p\"}");
    press(terminal, ":det<Enter>");
    await_text(terminal, "No folder is open yet");
    await_text(terminal, "   u    ");
    press(terminal, text_of("c%s/<C-n>", sandbox_path("labs")));
    await_text(terminal, "labs/one");
    press(terminal, "<Enter><Esc><Esc>");
    await_text(terminal, "cluster_id                     lab-one");
    press(terminal, "<C-d><Enter>");
    await_text(terminal, "To delete it, type: lab-one");
}

static void text_from_the_cluster_cannot_drive_the_terminal(void **state)
{
    const char *file = sandbox_file(
        "hostile.yaml",
        "{apiVersion: dashboard.opendatahub.io/v1, kind: AcceleratorProfile, metadata: {name: "
        "\"a\\e]0;owned\\a\"},\n"
        " spec: {displayName: \"b\\x9b31m\\u202e\", identifier: a.b/c, enabled: true}}");
    struct terminal *terminal = console("--from %s", file);

    await_text(terminal, "a.b/c");
    press(terminal, "y");
    await_text(terminal, "displayName");
    assert_lacks(buf_text(&terminal->received), "\033]0;owned");
    assert_lacks(buf_text(&terminal->received), "\xc2\x9b");
    assert_lacks(buf_text(&terminal->received), "\x80\xae"); /* the end of U+202E */
}

static void it_draws_in_ascii_and_without_colour(void **state)
{
    static const char *const types[] = { "xterm", "screen", "linux", "vt100" };

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct terminal *terminal =
            terminal_start(80, 24, "env LANG=C NO_COLOR=1 TERM=%s " GPUADM " --demo", types[i]);

        await_text(terminal, "# busy  o quiet  . free  / offline  x lost  %, shared card");
        press(terminal, "1/gaudi<Enter>");
        await_text(terminal, "> gaudi");
        await_text(terminal, "x Profile");
        for (const char *at = buf_text(&terminal->received); *at; at++)
            assert_true((unsigned char)*at < 0x80);
        assert_lacks(buf_text(&terminal->received), "\033[31m");
    }
}

static void without_a_terminal_there_is_no_console(void **state)
{
    assert_contains(expect(2, gpuadm("--demo")).err, "needs a terminal");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_way_out_restores_the_terminal),
        TEST(it_suspends_and_resumes),
        TEST(it_ends_when_the_terminal_goes_away),
        TEST(a_bare_escape_closes_a_dialog),
        TEST(sequences_that_terminfo_lacks_are_not_taken_for_keys),
        TEST(every_panel_survives_every_size),
        TEST(the_cursor_follows_its_row_through_sorting_and_filtering),
        TEST(help_yaml_and_the_prompt_open_and_close),
        TEST(a_view_remembers_the_folder_that_it_was_shown),
        TEST(text_from_the_cluster_cannot_drive_the_terminal),
        TEST(it_draws_in_ascii_and_without_colour),
        TEST(without_a_terminal_there_is_no_console),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
