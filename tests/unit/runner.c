/* tests/tools/run, on programs that print what cmocka would. */
#include "tests/support/test.h"

static const char *program(const char *name, const char *output, int status)
{
    return sandbox_file(name, text_of("#!/bin/sh\necho '%s'\nexit %d\n", output, status));
}

static void tests_of_one_name_in_two_programs_count_twice(void **state)
{
    assert_contains(
        expect(0, run_program(NULL, "tests/tools/run %s %s", program("a", "[       OK ] same", 0),
                              program("b", "[       OK ] same", 0)))
            .out,
        "2 passed, 0 failed, 0 skipped");
}

static void a_crash_counts_beside_the_failures_of_other_programs(void **state)
{
    const char *failures = "[  FAILED  ] one\n[  FAILED  ] two\n"
                           "[  FAILED  ] 2 test(s), listed below:\n[  FAILED  ] one";

    assert_contains(expect(1, run_program(NULL, "tests/tools/run %s %s", program("a", failures, 2),
                                          program("b", "[       OK ] first", 99)))
                        .out,
                    "1 passed, 3 failed");
}

static void a_skipped_test_is_named_and_fails_nothing(void **state)
{
    const char *path = program("a", "[       OK ] one\n[  SKIPPED ] two\n[  SKIPPED ] two", 0);
    const char *out = expect(0, run_program(NULL, "env CI=true tests/tools/run %s", path)).out;

    assert_contains(out, text_of("!!! SKIPPED %s: two\n1 passed, 0 failed, 1 skipped", path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tests_of_one_name_in_two_programs_count_twice),
        TEST(a_crash_counts_beside_the_failures_of_other_programs),
        TEST(a_skipped_test_is_named_and_fails_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
