/* What any version stored must open whole in every later one. Never rewrite those files. */
#include "tests/support/test.h"

#define STORED "tests/data/format-1"

static void restore(void)
{
    expect(0, run_program(NULL, "cp -r " STORED "/state " STORED "/config %s", sandbox_path("")));
}

static void its_journal_and_its_demo_can_be_undone_to_the_start(void **state)
{
    const json_t *profiles;

    restore();
    assert_int_equal(json_array_size(doc_at(expect_json(0, gpuadm("history -o json")), "items")),
                     3);
    for (int i = 0; i < 3; i++)
        expect(0, gpuadm("--demo undo"));
    profiles = doc_at(expect_json(0, gpuadm("--demo profile list -o json")), "items");
    assert_json(doc_at(item_where(profiles, "name", "gaudi"), "displayName"), "Habana Gaudi");
    assert_json(doc_at(item_where(profiles, "name", "mi300x"), "enabled"), "false");
    assert_json(doc_at(item_where(profiles, "name", "mi300x"), "capacity"), "8");
}

static void its_snapshot_is_read(void **state)
{
    assert_json(doc_at(expect_json(0, gpuadm("--from " STORED "/snapshot.json node list -o json")),
                       "items[0].accelerators[amd.com/gpu].free"),
                "8");
}

/* The file names every setting, action and role that there was. */
static void its_settings_and_its_theme_are_understood(void **state)
{
    struct run run;

    restore();
    run = expect(0, gpuadm("--demo node list"));
    assert_string_equal(run.err, "");
    assert_contains(run.out, "........ 0/8");
}

/* A create, an update, a delete, and a cordon of two nodes that was killed within an append. */
static void a_journal_of_format_2_can_be_undone_to_the_start(void **state)
{
    const json_t *entries, *profiles;

    expect(0, run_program(NULL, "cp -r tests/data/format-2/state %s", sandbox_path("")));
    entries = doc_at(expect_json(0, gpuadm("history -o json")), "items");
    assert_int_equal(json_array_size(entries), 4);
    assert_json(doc_at(entries, "[0].status"), "incomplete");
    assert_json(doc_at(entries, "[0].changes[0].status"), "done");
    assert_json(doc_at(entries, "[0].changes[1].status"), "unknown");
    assert_json(doc_at(entries, "[1].changes[0].action"), "delete");
    assert_contains(doc_text(entries, "[2].changes[0].diff"), "Edited");
    assert_json(doc_at(entries, "[3].status"), "done");
    assert_contains(expect(0, gpuadm("--demo node list")).out, "ordoned");

    for (int i = 0; i < 4; i++)
        expect(0, gpuadm("--demo undo --force"));
    assert_lacks(expect(0, gpuadm("--demo node list")).out, "ordoned");
    profiles = doc_at(expect_json(0, gpuadm("--demo profile list -o json")), "items");
    assert_int_equal(json_array_size(profiles), 2);
    assert_json(doc_at(item_where(profiles, "name", "gaudi"), "displayName"), "Habana Gaudi");
    assert_contains(expect(0, gpuadm("--demo profile export a100")).out, "Whole cards");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(its_journal_and_its_demo_can_be_undone_to_the_start),
        TEST(its_snapshot_is_read),
        TEST(its_settings_and_its_theme_are_understood),
        TEST(a_journal_of_format_2_can_be_undone_to_the_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
