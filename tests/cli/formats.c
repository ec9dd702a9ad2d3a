/* What version 0.1.0 stored must open whole in every later one. Never rewrite those files. */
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(its_journal_and_its_demo_can_be_undone_to_the_start),
        TEST(its_snapshot_is_read),
        TEST(its_settings_and_its_theme_are_understood),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
