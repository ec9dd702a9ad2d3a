/* The Overview, what opens from it, and k9s's habits, on a cluster with long names. */
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

static void it_opens_first_and_fits_every_size(void **state)
{
    struct terminal *terminal = overview("--demo");

    await_screen(terminal, "overview");
    terminal = overview("%s", site());
    await_text(terminal, "a node each");
    await_text(terminal, "genomics-research");
    terminal_resize(terminal, 120, 35);
    await_text(terminal, "a100-07 ■■□□□□□✗");
    terminal_resize(terminal, 200, 50);
    await_text(terminal, "NODES ───── PROJECT");
}

static void each_row_opens_and_escape_returns_to_it(void **state)
{
    struct terminal *terminal = overview("%s", site());

    press(terminal, "]j<Enter>");
    await_text(terminal, "Overview › H100-80GB");
    assert_lacks(screen_text(terminal), "a100");
    press(terminal, "jj<Enter>");
    await_text(terminal, "llama-70b");
    await_text(terminal, "Ready=True");
    press(terminal, "<Esc>");
    await_text(terminal, "▸ …gpu-h100-03…");
    press(terminal, "<Esc>");
    await_text(terminal, "▸ H100-80GB");
    press(terminal, "]<Enter><Enter>");
    await_text(terminal, "Running on …h100-04…");
    await_text(terminal, "Pod …-c2v1q");
}

static void a_cell_of_the_map_tells_its_holder_and_opens_it(void **state)
{
    struct terminal *terminal = overview("%s", site());

    press(terminal, "[z");
    await_text(terminal, "finetune-support-assistant");
    press(terminal, "jj");
    await_text(terminal, "protein-folding-batch");
    press(terminal, "<Enter>");
    await_text(terminal, "Overview › protein-folding-batch");
}

static void the_demos_job_is_unblocked_from_the_overview(void **state)
{
    struct terminal *terminal = overview("--demo");

    press(terminal, "jf");
    await_text(terminal, "▸ 1. Move language/chat");
    press(terminal, "<C-o><Enter>");
    await_text(terminal, "Committed");
    await_absence(terminal, "job/distil");
}

static void kinds_and_filters_work_as_in_k9s(void **state)
{
    struct terminal *terminal = overview("%s", site());

    press(terminal, ":deploy<Enter>");
    await_text(terminal, "Deployments 1/2");
    press(terminal, ":notebooks teaching<Enter>");
    await_text(terminal, "Notebooks in teaching 1/9");
    press(terminal, ":no pool=l4<Enter>");
    await_text(terminal, "Nodes 1/12");
    press(terminal, "<C-a>");
    await_text(terminal, "12 marked");
    press(terminal, "<C-w>");
    await_text(terminal, "ocp-prod-x7k2p-gpu-l4-02.dc1.example.com");
    press(terminal, "/<C-u>!gpu<Enter>");
    await_text(terminal, "Nodes 1/3");
    press(terminal, "Z");
    await_text(terminal, "The key Z does nothing here");
}

static void marks_outlast_a_dialog_and_a_review(void **state)
{
    struct terminal *terminal = overview("--demo");

    press(terminal, "6g  t");
    await_text(terminal, "Nodes* (2)");
    press(terminal, "<Esc>c");
    await_text(terminal, "Ready to commit 2 changes");
    press(terminal, "<Esc>");
    await_text(terminal, "2 marked");
}

static void the_cursor_moves_to_a_copy(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "c<Enter><Enter>");
    await_text(terminal, "▸ copy-of-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_opens_first_and_fits_every_size),
        TEST(each_row_opens_and_escape_returns_to_it),
        TEST(a_cell_of_the_map_tells_its_holder_and_opens_it),
        TEST(the_demos_job_is_unblocked_from_the_overview),
        TEST(kinds_and_filters_work_as_in_k9s),
        TEST(marks_outlast_a_dialog_and_a_review),
        TEST(the_cursor_moves_to_a_copy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
