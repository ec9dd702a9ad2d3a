/* .ci/check-includes, on small trees. */
#include "tests/support/test.h"

static struct run check(const char *file, const char *header)
{
    struct run run;

    sandbox_file("core/base/a.c", "#include \"core/base/a.h\"\n#include <stdio.h>\n");
    sandbox_file("forms/a.c", "#include \"core/model/a.h\"\n");
    sandbox_file("tui/console/a.c", "#include \"tui/views/a.h\"\n#include <curses.h>\n");
    sandbox_file(file, text_of("\n#include %s\n", header));
    run = run_program(NULL, ".ci/check-includes %s", sandbox_path(""));
    expect(0, run_program(NULL, "rm %s", sandbox_path(file)));
    return run;
}

static void an_include_that_points_the_wrong_way_is_named(void **state)
{
    static const char *const wrong[][2] = {
        { "core/base/b.h", "\"core/model/a.h\"" },
        { "core/sim/b.c", "\"core/source/a.h\"" },
        { "core/model/b.c", "\"core/base/../sim/a.h\"" },
        { "forms/b.c", "\"tui/report/a.h\"" },
        { "tui/views/b.c", "\"tui/console/console.h\"" },
        { "tui/console/b.c", "\"tui/batch/a.h\"" },
        { "tui/commands/b.c", "<ncursesw/curses.h>" },
    };

    expect(0, check("tui/main.c", "\"tui/batch/a.h\""));
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_contains(expect(1, check(wrong[i][0], wrong[i][1])).err,
                        text_of("%s:2: ", wrong[i][0]));
}

static void a_folder_without_a_rule_fails(void **state)
{
    assert_contains(expect(1, check("core/novel/a.c", "<stdio.h>")).err, "core/novel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_include_that_points_the_wrong_way_is_named),
        TEST(a_folder_without_a_rule_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
