#include "tests/support/test.h"

#include "tui/console/keys.h"
#include "tui/console/settings.h"

static struct settings settings_of(const char *text)
{
    struct settings settings = settings_new(test_arena(), false);
    struct error err;

    sandbox_file("config/gpuadm/settings.yaml", text);
    if (!settings_load(test_arena(), &settings, &err))
        fail_test("%s", err.message);
    return settings;
}

/* The name of the action that the key runs in that group, or "". */
static const char *action_of(const struct settings *settings, const char *group, int key)
{
    const struct binding *binding = keymap_find(&settings->keymap, group, key);

    return binding ? binding->name : "";
}

static void each_setting_is_read(void **state)
{
    struct settings settings;

    sandbox_file("config/gpuadm/mine.yaml", "roles: {good: 33}");
    settings = settings_of("format: 1\ntheme: mine.yaml\nsymbols: ASCII\nmouse: on\nview: Node\n");
    assert_int_equal(settings.theme.styles[ROLE_GOOD].foreground, 33);
    assert_true(settings.plain_symbols && settings.mouse);
    assert_string_equal(settings.first_view->name, "nodes");
}

static void a_file_without_settings_changes_nothing(void **state)
{
    static const char *const texts[] = { "", "# later\n", "---\n", "theme:\nkeys:\n  nodes:\n" };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct settings settings = settings_of(texts[i]);

        assert_false(settings.mouse);
        assert_string_equal(action_of(&settings, "nodes", 'c'), "cordon");
    }
}

static void a_file_from_windows_reads_like_a_clean_one(void **state)
{
    static const char utf16[] = "\xff\xfem\0o\0u\0s\0e\0:\0 \0y\0e\0s\0\r\0\n\0";
    struct settings settings = settings_of("\xef\xbb\xbf---\r\nmouse: True\r\n---\r\n");
    struct error err;

    assert_true(settings.mouse);
    settings.mouse = false;
    sandbox_bytes("config/gpuadm/settings.yaml", utf16, sizeof(utf16) - 1);
    assert_true(settings_load(test_arena(), &settings, &err) && settings.mouse);
}

static void keys_that_yaml_would_take_for_something_else_are_keys(void **state)
{
    struct settings settings =
        settings_of("keys:\n  nodes: {cordon: Y, uncordon: n, taint: 0, untaint: ~}\n"
                    "  table.down: [ö, Ctrl-N, F2, shift-x]\n");

    assert_string_equal(action_of(&settings, "nodes", 'Y'), "cordon");
    assert_string_equal(action_of(&settings, "nodes", 'y'), "");
    assert_string_equal(action_of(&settings, "nodes", 'n'), "uncordon");
    assert_string_equal(action_of(&settings, "nodes", '0'), "taint");
    assert_string_equal(action_of(&settings, "nodes", '~'), "untaint");
    assert_string_equal(binding_keys(test_arena(), keymap_find(&settings.keymap, "table", 'X')),
                        "ö, ctrl-n, f2, X");
    assert_string_equal(action_of(&settings, "table", 'j'), "");
}

static void a_chosen_key_is_taken_from_the_defaults_that_would_hide_it(void **state)
{
    struct settings settings = settings_of(
        "keys: {table: {down: t, up: q, mark: none}, nodes: {cordon: u, uncordon: c, top: g}}");

    assert_string_equal(action_of(&settings, "profiles", 't'), "");
    assert_string_equal(action_of(&settings, "global", 'q'), "");
    assert_string_equal(action_of(&settings, "review", 'q'), "back");
    assert_string_equal(action_of(&settings, "table", ' '), "");
    assert_string_equal(action_of(&settings, "nodes", 'u'), "cordon");
    assert_string_equal(action_of(&settings, "nodes", 'c'), "uncordon");
    assert_string_equal(action_of(&settings, "table", 'g'), "top");
}

static void a_fault_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        { "\nthem: dark", ":2: them: there is no such setting; there are format, theme," },
        { "theme: sepia", ":1: theme: there is no theme \"sepia\"" },
        { "theme: [dark]", ":1: theme: expected one value" },
        { "mouse: maybe", ":1: mouse: \"maybe\" is not true or false" },
        { "symbols: emoji", ":1: symbols: \"emoji\" is not" },
        { "view: secrets", ":1: view: there is no view \"secrets\"; there are overview," },
        { "format: 2", ":1: format: this gpuadm reads settings of format 1" },
        { "- theme", ":1: settings are lines such as" },
        { "keys:\n\tnodes: {}", ":2: " },
        { "keys: vim", ":1: keys: expected groups of actions" },
        { "keys:\n  node:\n    cordon: C", ":3: keys.node.cordon: there is no such group" },
        { "keys:\n  nodes:\n    evict: C",
          ":3: keys.nodes.evict: there is no such action; nodes has cordon," },
        { "keys: {nodes.cordon: alt-c}", "keys.nodes.cordon: \"alt-c\" is not a key" },
        { "keys: {nodes.cordon: [[c]]}", "\"\" is not a key" },
        { "keys: {nodes.cordon: [a, b, c, d, e]}", "4 keys at most" },
        { "keys:\n  table.up: x\n  global.help: x",
          ":3: keys.global.help: x is already the key of table.up" },
        { "keys: {review.commit: y}", "y is needed for typing there" },
        { "keys: {always.redraw: ctrl-w}", "ctrl-w is needed for typing there" },
        { "keys: {editor.save: enter}", "enter is needed for typing there" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings settings = settings_new(test_arena(), false);
        struct error err;

        sandbox_file("config/gpuadm/settings.yaml", cases[i][0]);
        assert_false(settings_load(test_arena(), &settings, &err));
        assert_contains(err.message, "settings.yaml:");
        assert_contains(err.message, cases[i][1]);
    }
}

static void every_default_can_be_written_as_the_manual_lists_it(void **state)
{
    struct keymap keymap = keymap_new(test_arena()), defaults = keymap_new(test_arena());
    key_listing listing = keymap_list(test_arena());
    struct error err;

    assert_true(listing.count > 100);
    vec_each(entry, &listing) {
        string_list names = { 0 }, pieces = strings_split(test_arena(), entry->keys, ',');

        vec_each(piece, &pieces)
            if (**piece)
                vec_push(test_arena(), &names, trimmed(test_arena(), *piece));
        if (!keymap_rebind(&keymap, text_of("%s.%s", entry->scope, entry->name), &names, &err))
            fail_test("%s.%s: %s", entry->scope, entry->name, err.message);
        assert_int_equal(keymap_key(&keymap, entry->scope, entry->name),
                         keymap_key(&defaults, entry->scope, entry->name));
    }
}

static void a_script_goes_on_despite_bad_settings(void **state)
{
    struct run run;

    sandbox_file("config/gpuadm/settings.yaml", "symbols: ascii\nmouse: maybe\n");
    run = expect(0, gpuadm("--demo node list"));
    assert_contains(run.err, "warning: ");
    assert_contains(run.err, "settings.yaml:2: mouse: ");
    assert_contains(run.out, "######.. 6/8");
    assert_contains(expect(2, gpuadm("--demo")).err, "settings.yaml:2: mouse: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_setting_is_read),
        TEST(a_file_without_settings_changes_nothing),
        TEST(a_file_from_windows_reads_like_a_clean_one),
        TEST(keys_that_yaml_would_take_for_something_else_are_keys),
        TEST(a_chosen_key_is_taken_from_the_defaults_that_would_hide_it),
        TEST(a_fault_is_named_with_its_line),
        TEST(every_default_can_be_written_as_the_manual_lists_it),
        TEST(a_script_goes_on_despite_bad_settings),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
