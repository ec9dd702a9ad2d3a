/* The Nodes, Simulate and Troubleshoot views. */
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/base/file.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void a_taint_shows_who_it_evicts_before_anything_is_written(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6");
    await_text(terminal, "6 of 8 allocated");
    await_screen(terminal, "nodes");
    press(terminal, "trepair:NoExecute<Enter>");
    await_text(terminal, "Stopped by");
    await_screen(terminal, "review-taint");
}

/* Nothing can be read from a pipe until the test writes to it. */
static void keys_are_answered_while_a_query_waits(void **state)
{
    const char *pipe = sandbox_path("cluster.yaml");
    struct terminal *terminal;
    FILE *writer;

    assert_int_equal(mkfifo(pipe, 0600), 0);
    terminal = console("--from %s", pipe);
    await_text(terminal, "Loading");
    press(terminal, "?");
    await_text(terminal, "Help");
    press(terminal, "q:nodes");
    await_text(terminal, ":nodes");
    /* These need rows, so they must not be lost. */
    press(terminal, "<Enter>jd");
    assert_non_null(writer = fopen(pipe, "w"));
    fputs("{apiVersion: v1, kind: Node, metadata: {name: first}}\n---\n"
          "{apiVersion: v1, kind: Node, metadata: {name: second}}\n",
          writer);
    assert_int_equal(fclose(writer), 0);
    await_text(terminal, "node show second");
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
    await_text(terminal, "CAN START WITH 1");
    await_screen(terminal, "simulate");
    press(terminal, "s8<Enter>");
    await_text(terminal, "It does not fit");
}

static void the_header_counts_dynamic_devices_as_top_does(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 0, "", ""),
                  object_yaml("resource.k8s.io/v1", "ResourceSlice", "s",
                              "spec: {driver: gpu.nvidia.com, nodeName: a, pool: {name: a}, "
                              "devices: [{name: g0}, {name: g1}, {name: g2}]}"),
                  object_yaml("resource.k8s.io/v1", "ResourceClaim", "c",
                              "status: {allocation: {devices: {results: [{driver: gpu.nvidia.com, "
                              "pool: a, device: g0}]}}}"));

    assert_contains(expect(0, gpuadm("--from %s top", cluster)).out, " 1/3");
    await_text(terminal_start(100, 24, GPUADM " --from %s", cluster),
               "gpu.nvidia.com ■■■□□□□□□□ 1/3");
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
    press(terminal, "5/speech-lab<Enter>f<Enter>");
    await_text(terminal, "Gains gaudi-1");
}

static void keys_typed_during_a_commit_come_after_it(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6   c");
    await_text(terminal, "Ready to commit 2 changes");
    press(terminal, "<Enter>9<Down>/ö");
    await_text(terminal, "History 0/0");
    await_text(terminal, "/ö");
}

static void escape_stops_a_commit_that_waits(void **state)
{
    struct error err;
    int lock = file_lock(sandbox_file("state/gpuadm/journal/lock", ""), false, &err);
    struct terminal *terminal = console("--demo");

    press(terminal, "6  c");
    await_text(terminal, "Ready to commit 2 changes");
    press(terminal, "<Enter>");
    await_text(terminal, "Waiting for another commit");
    press(terminal, "<Esc>");
    await_text(terminal, "the commit was interrupted");
    close(lock);
    assert_lacks(expect(0, gpuadm("--demo node show a100-1")).out, "cordoned");
}

static void marked_nodes_share_one_dialog(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6/cpu<Enter>g  t");
    await_text(terminal, "cpu-1 cpu-2");
    press(terminal, "a=b:PreferNoSchedule<Enter>");
    await_text(terminal, "Ready to commit 2 changes");
}

static void the_stuck_job_is_unblocked_from_its_row(void **state)
{
    struct terminal *terminal = terminal_start(120, 35, GPUADM " --demo");

    press(terminal, "5/distil<Enter>f");
    await_text(terminal, "▸ 1. Move language/chat");
    press(terminal, "<Tab>");
    await_text(terminal, "▸ 2. Stop Notebook vision/segmenter");
    press(terminal, "<Tab><Tab>");
    await_text(terminal, "▸ 1. Move language/chat");
    press(terminal, "<C-o><Enter>");
    await_text(terminal, "Committed as entry 1");
    await_absence(terminal, "gpus-fragmented");
    press(terminal, ":stop job/distil<Enter>");
    await_text(terminal, "frees 8 nvidia.com/gpu on h100-1");
    press(terminal, "<Esc>:pods<Enter>/segmenter<Enter>S");
    await_text(terminal, "Notebook vision/segmenter loses 1 running pod");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(marked_nodes_share_one_dialog),
        TEST(the_stuck_job_is_unblocked_from_its_row),
        TEST(a_taint_shows_who_it_evicts_before_anything_is_written),
        TEST(keys_typed_during_a_commit_come_after_it),
        TEST(escape_stops_a_commit_that_waits),
        TEST(keys_are_answered_while_a_query_waits),
        TEST(a_drain_is_simulated_from_the_nodes_view),
        TEST(the_simulate_view_tries_other_sizes),
        TEST(the_header_counts_dynamic_devices_as_top_does),
        TEST(troubleshoot_opens_a_tree),
        TEST(logs_and_fixes_are_one_key_away),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
