/* The fields of every command, and what they suggest on the demo. */
#include "tests/support/test.h"

#include "forms/suggest.h"
#include "tui/cli/command.h"

static void close_source(void *source)
{
    source_close(source);
}

static const struct cluster *demo(void)
{
    struct error err;
    struct source *source = source_open(&(struct source_options){ .demo = true }, &err);

    assert_true(source && source_load(source, KINDS_ALL, &err));
    arena_defer(test_arena(), close_source, source);
    return &source->cluster;
}

static void check_suggestions(const struct field *field, const struct cluster *cluster)
{
    string_list suggestions = field->suggest(test_arena(), cluster), seen = { 0 };
    value_list values = { 0 };
    struct error err;

    if (suggestions.count == 0)
        fail_test("the demo suggests nothing for %s", field->name);
    vec_each(text, &suggestions) {
        if (!**text || strings_contain(&seen, *text) ||
            !values_add(test_arena(), &values, field, *text, &err))
            fail_test("%s suggests \"%s\", which is empty, repeated or refused", field->name,
                      *text);
        vec_push(test_arena(), &seen, *text);
    }
}

static void every_field_accepts_what_it_suggests(void **state)
{
    const struct cluster *cluster = demo();
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++)
        for (const struct field *field = command->form; field && field->name; field++)
            if (field->suggest)
                check_suggestions(field, cluster);
}

static void only_lasting_taints_are_suggested(void **state)
{
    string_list keys = suggest_taint_keys(test_arena(), demo());

    assert_true(strings_contain(&keys, "habana.ai/gaudi"));
    assert_int_equal(strings_starting_with(test_arena(), keys, "node.kubernetes.io/").count, 0);
}

static void values_are_checked_and_respelt(void **state)
{
    static const char *const effects[] = { "NoSchedule", "NoExecute", NULL };
    static const struct field form[] = {
        { "effect", .placeholder = "EFFECT", .type = FIELD_CHOICE, .choices = effects },
        { "count", .placeholder = "N", .type = FIELD_NUMBER, .flags = FIELD_REQUIRED, .least = 1,
          .most = 9 },
        { 0 },
    };
    value_list values = { 0 };
    struct error err;

    assert_false(values_add(test_arena(), &values, &form[0], "Never", &err));
    assert_contains(err.message, "NoExecute");
    assert_true(values_add(test_arena(), &values, &form[0], "noexecute", &err));
    assert_string_equal(values_text(&values, "effect"), "NoExecute");
    assert_false(values_add(test_arena(), &values, &form[1], "10", &err) ||
                 values_complete(test_arena(), &values, form, &err));
    assert_true(values_add(test_arena(), &values, &form[1], "9", &err) &&
                values_complete(test_arena(), &values, form, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_field_accepts_what_it_suggests),
        TEST(only_lasting_taints_are_suggested),
        TEST(values_are_checked_and_respelt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
