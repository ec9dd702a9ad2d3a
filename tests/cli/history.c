#include "tests/support/test.h"

#define JOURNAL "state/gpuadm/journal/"

static json_t *spec_of(const char *profile)
{
    return doc_at(expect_json(0, gpuadm("--demo profile export %s -o json", profile)), "spec");
}

static void undo_walks_back_through_the_changes(void **state)
{
    const char *original = expect(0, gpuadm("--demo profile export a100")).out;

    expect(0, gpuadm("--demo profile edit a100 --description one"));
    expect(0, gpuadm("--demo profile edit a100 --description two"));
    expect(0, gpuadm("--demo undo"));
    assert_json(doc_at(spec_of("a100"), "description"), "one");
    expect(0, gpuadm("--demo undo"));
    assert_string_equal(expect(0, gpuadm("--demo profile export a100")).out, original);
    assert_contains(expect(1, gpuadm("--demo undo")).err, "nothing to undo");
}

static void undo_reverses_only_its_own_fields(void **state)
{
    expect(0, gpuadm("--demo profile edit a100 --description one"));
    expect(0, gpuadm("--demo profile edit a100 --display-name Renamed"));
    expect(0, gpuadm("--demo undo 1"));
    assert_json(doc_at(spec_of("a100"), "description"), "Whole cards for training");
    assert_json(doc_at(spec_of("a100"), "displayName"), "Renamed");
    assert_contains(expect(1, gpuadm("--demo undo 1")).err, "already been undone by entry 3");
}

static void undo_refuses_a_field_that_has_changed_since(void **state)
{
    expect(0, gpuadm("--demo profile edit a100 --description one"));
    expect(0, gpuadm("--demo profile edit a100 --description two"));
    assert_contains(expect(1, gpuadm("--demo undo 1 --force")).err, "spec.description");
    assert_json(doc_at(spec_of("a100"), "description"), "two");
}

static void undo_of_a_create_keeps_later_edits_from_being_lost(void **state)
{
    expect(0, gpuadm("--demo profile duplicate a100 --name spare"));
    expect(0, gpuadm("--demo profile edit spare --description precious"));
    expect(1, gpuadm("--demo undo 1"));
    expect(0, gpuadm("--demo undo"));
    expect(0, gpuadm("--demo undo"));
    expect(1, gpuadm("--demo profile show spare"));
}

static void undo_refuses_the_entry_of_another_source(void **state)
{
    expect(0, gpuadm("--demo profile edit a100 --description one"));
    assert_contains(
        expect(1, gpuadm("--from %s undo 1 --dry-run", sandbox_path("state/gpuadm/demo.json"))).err,
        "changed demo");
}

static void a_torn_entry_is_reported_and_blocks_nothing(void **state)
{
    expect(0, gpuadm("--demo profile edit a100 --description one"));
    sandbox_file(JOURNAL "2.json", "{\"format\":1,\"time\":\"2026-03-");
    assert_json(doc_at(expect_json(0, gpuadm("history -o json")), "items[0].status"), "damaged");
    assert_contains(expect(1, gpuadm("--demo undo")).err, "2.json is damaged");
    assert_json(doc_at(expect_json(0, gpuadm("--demo undo 1 -o json")), "id"), "'3'");
}

static void nothing_is_written_if_the_journal_cannot_be(void **state)
{
    sandbox_file("state/gpuadm/journal", "a file where the folder should be");
    expect(1, gpuadm("--demo profile edit a100 --description one"));
    assert_json(doc_at(spec_of("a100"), "description"), "Whole cards for training");
}

static void an_entry_holds_its_plan_once_and_then_its_progress(void **state)
{
    string_list lines;

    expect(0, gpuadm_with_input("profile edit a100 --description one\n"
                                "profile edit h100 --description two\n",
                                "--demo --batch"));
    lines = strings_split(test_arena(),
                          trimmed(test_arena(), contents_of(sandbox_path(JOURNAL "1.json"))), '\n');
    assert_int_equal(lines.count, 8);
    assert_json(doc_at(parsed(lines.items[0]), "format"), "2");
    assert_json(doc_at(parsed(lines.items[2]), "type"), "update");
    assert_json(parsed(lines.items[3]), "{step: 0, status: unknown}");
    assert_json(doc_at(parsed(lines.items[4]), "status"), "done");
    assert_json(parsed(lines.items[5]), "{step: 1, status: unknown}");
    assert_json(parsed(lines.items[7]), "{state: done, failure: ''}");
}

static void an_entry_of_a_newer_format_is_not_guessed_at(void **state)
{
    sandbox_file(JOURNAL "1.json", "{\"format\":3}\n");
    assert_contains(expect(1, gpuadm("--demo undo")).err, "from a newer gpuadm");
}

static void a_commit_clears_away_temporary_files(void **state)
{
    sandbox_file(JOURNAL ".gpuadm-killed", "{");
    expect(0, gpuadm("--demo profile edit a100 --description one"));
    expect(0, gpuadm("--demo undo"));
    assert_string_equal(
        expect(0, run_program(NULL, "find %s -name .gpuadm-*", sandbox_path("state"))).out, "");
}

static void printed_commands_carry_their_source(void **state)
{
    const char *cluster = sandbox_file("a cluster.json", expect(0, gpuadm("--demo snapshot")).out);
    json_t *findings = doc_at(expect_json(3, gpuadm("--demo audit -o json")), "findings");
    size_t fixes = 0;

    doc_each(finding, findings) {
        fixes += *doc_text(finding, "fix") != '\0';
        assert_true(ends_with(text_or(doc_text(finding, "fix"), " --demo"), " --demo"));
    }
    assert_true(fixes > 0);
    assert_contains(expect(3, gpuadm("audit --from '%s'", cluster)).out,
                    text_of("$ gpuadm --from '%s' ", cluster));
    assert_contains(expect(0, gpuadm("--demo node cordon cpu-1 --force")).err,
                    "`gpuadm --demo undo 1`");
}

static void yaml_and_json_list_the_same_entries(void **state)
{
    const json_t *json;

    expect(0, gpuadm("--demo profile edit a100 --description one"));
    expect(0, gpuadm("--demo undo"));
    json = expect_json(0, gpuadm("history -o json"));
    assert_int_equal(json_array_size(doc_at(json, "items")), 2);
    assert_json(json, expect(0, gpuadm("history -o yaml")).out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(undo_walks_back_through_the_changes),
        TEST(undo_reverses_only_its_own_fields),
        TEST(undo_refuses_a_field_that_has_changed_since),
        TEST(undo_of_a_create_keeps_later_edits_from_being_lost),
        TEST(undo_refuses_the_entry_of_another_source),
        TEST(a_torn_entry_is_reported_and_blocks_nothing),
        TEST(nothing_is_written_if_the_journal_cannot_be),
        TEST(an_entry_holds_its_plan_once_and_then_its_progress),
        TEST(an_entry_of_a_newer_format_is_not_guessed_at),
        TEST(a_commit_clears_away_temporary_files),
        TEST(printed_commands_carry_their_source),
        TEST(yaml_and_json_list_the_same_entries),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
