/* The Nodes, Simulate and Troubleshoot views. */
#include "tests/support/terminal.h"

static void a_taint_shows_who_it_evicts_before_anything_is_written(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6");
    await_text(terminal, "vision/augment-7hj2m");
    await_screen(terminal, "nodes");
    press(terminal, "trepair:NoExecute<Enter>");
    await_text(terminal, "Stopped by");
    await_screen(terminal, "review-taint");
}

static void a_drain_is_simulated_from_the_nodes_view(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6r");
    await_text(terminal, "1 moved, 1 stranded");
    await_screen(terminal, "drain");
}

static void the_simulate_view_tries_other_sizes(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "8");
    await_text(terminal, "ROOM x1");
    await_screen(terminal, "simulate");
    press(terminal, "s8<Enter>");
    await_text(terminal, "It does not fit");
}

static void troubleshoot_opens_a_tree(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "5/distil<Enter>");
    await_text(terminal, "largest free block");
    await_screen(terminal, "troubleshoot");
    press(terminal, "<Enter>");
    await_text(terminal, "OBJECT");
    await_screen(terminal, "trouble-tree");
}

static void logs_and_fixes_are_one_key_away(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "5/indexer<Enter>l");
    await_text(terminal, "22 of 24 chromosomes");
    terminal = console("--demo");
    press(terminal, "5/speech-lab<Enter>f");
    await_text(terminal, "Gains gaudi-1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_taint_shows_who_it_evicts_before_anything_is_written),
        TEST(a_drain_is_simulated_from_the_nodes_view),
        TEST(the_simulate_view_tries_other_sizes),
        TEST(troubleshoot_opens_a_tree),
        TEST(logs_and_fixes_are_one_key_away),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
