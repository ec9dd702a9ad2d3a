#include "tests/support/terminal.h"

static const char *stored(const char *profile, const char *path)
{
    return doc_dump(
        test_arena(),
        doc_at(expect_json(0, gpuadm("--demo profile export %s -o json", profile)), path));
}

static void a_broken_profile_shows_its_cause_and_one_key_mends_it(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/gaudi<Enter>");
    await_screen(terminal, "profile-broken");
    press(terminal, "f");
    await_screen(terminal, "review-fix");
    press(terminal, "<Enter>");
    await_text(terminal, "Committed as entry 1");
    await_text(terminal, "✓ eligible");
    assert_string_equal(stored("gaudi", "spec.tolerations[0].key"), "\"habana.ai/gaudi\"");
}

static void the_dialog_checks_as_one_types_and_keeps_what_was_typed(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "nGröße 大<Tab>habana<C-n><Tab><Tab>habana.ai/gaudi:Never");
    await_text(terminal, "\"Never\" is not an effect");
    press(terminal, "<Enter>");
    await_text(terminal, "Größe 大");
    press(terminal, "<C-u>habana.ai/guadi");
    await_text(terminal, "Fits on 0 nodes");
    press(terminal, "<Enter>");
    await_text(terminal, "Stopped by 1 error");
    press(terminal, "<Enter><Esc><C-w>gaudi<C-n>");
    await_text(terminal, "Fits on 1 node: gaudi-1");
    press(terminal, "<Enter><Enter>");
    await_text(terminal, "Committed");
    assert_string_equal(stored("gre", "spec.displayName"), "\"Größe 大\"");
}

static void a_dialog_asks_only_for_what_the_api_can_hold(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "n");
    await_text(terminal, "Resource name");
    assert_lacks(screen_text(terminal), "Node selector");
}

static void a_dialog_asks_for_the_namespace_once_it_is_unclear(void **state)
{
    struct terminal *terminal = console(
        "--from %s",
        sandbox_file("bare.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: lab}}"));

    press(terminal, "nOne<Tab>a.b/c<Enter>");
    await_text(terminal, "▸ Project");
    await_text(terminal, "since the dashboard's project");
    press(terminal, "<C-n><Enter>");
    await_text(terminal, "create AcceleratorProfile lab/one");
}

static void a_dialog_offers_what_follows_from_the_fields_above(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, ":node untaint<Enter>h100<C-n><Tab>");
    await_text(terminal, "Pick with ^n: nvidia.com/gpu  pool ");
}

static void a_paste_is_text_and_never_keys(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/^a100$<Enter>e<Tab><Tab><C-u>");
    paste(terminal, "two\r\nlines\n");
    press(terminal, "<Left><Left><BS>N<Enter>");
    await_text(terminal, "+   description: two liNes");
}

static void a_delete_commits_only_when_the_name_is_typed_exactly(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/mi300<Enter><C-d><Enter>");
    await_text(terminal, "that is not the name");
    press(terminal, "amd mi300x<Enter>");
    await_text(terminal, "that is not the name");
    expect(0, gpuadm("--demo profile show mi300x"));
    press(terminal, "<C-u>AMD MI300X<Enter>");
    await_text(terminal, "Committed");
    expect(1, gpuadm("--demo profile show mi300x"));
    press(terminal, "9u<Enter>");
    await_text(terminal, "undone by 2");
    expect(0, gpuadm("--demo profile show mi300x"));
}

static void the_delete_screen_lists_who_uses_the_profile(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/^a100$<Enter><C-d>NVIDIA A100<Enter>");
    await_text(terminal, "the errors above stop this change");
    await_text(terminal, "vision/old-detector (stopped)");
    press(terminal, "<C-o><Enter>");
    await_text(terminal, "Committed");
}

static void tolerations_are_edited_with_pick_lists(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "2/mi300<Enter>e<Tab><Tab><Right><Right><Tab><C-u>300");
    await_screen(terminal, "toleration-dialog");
    press(terminal, "<Enter><Enter>");
    await_text(terminal, "Committed");
    assert_json(
        parsed(stored("mi300x", "spec.tolerations")),
        "[{key: amd.com/gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 300}]");
}

static void marked_rows_change_as_one_plan(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/l4-shared|mig-small<Enter>  t<Enter>");
    await_text(terminal, "Committed as entry 1");
    assert_string_equal(stored("l4-shared", "spec.enabled"), "false");
    assert_string_equal(stored("mig-small", "spec.enabled"), "false");
}

static void read_only_removes_what_writes(void **state)
{
    struct terminal *terminal = console("--demo --read-only");

    press(terminal, "t:profile disable a100<Enter>");
    await_text(terminal, "opened with --read-only");
    assert_lacks(screen_text(terminal), "toggle");
    assert_string_equal(stored("a100", "spec.enabled"), "true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_broken_profile_shows_its_cause_and_one_key_mends_it),
        TEST(the_dialog_checks_as_one_types_and_keeps_what_was_typed),
        TEST(a_dialog_asks_only_for_what_the_api_can_hold),
        TEST(a_dialog_asks_for_the_namespace_once_it_is_unclear),
        TEST(a_dialog_offers_what_follows_from_the_fields_above),
        TEST(a_paste_is_text_and_never_keys),
        TEST(a_delete_commits_only_when_the_name_is_typed_exactly),
        TEST(the_delete_screen_lists_who_uses_the_profile),
        TEST(tolerations_are_edited_with_pick_lists),
        TEST(marked_rows_change_as_one_plan),
        TEST(read_only_removes_what_writes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
