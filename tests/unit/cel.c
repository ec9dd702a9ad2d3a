/* Device selectors: what is evaluated, what is an error, and what is left unknown. */
#include "tests/support/test.h"

#include "core/base/buf.h"
#include "core/sim/cel/cel.h"

static struct cel_result result_of(const char *expression)
{
    const json_t *device =
        parsed("{attributes: {name: {string: NVIDIA L4}, index: {int: 3}, other.io/on: {bool: "
               "true}, version: {version: 8.9.0}}, capacity: {memory: {value: 24Gi}}}");
    const char *text = text_of(
        "cel.bind(a, device.attributes['d.io'], cel.bind(c, device.capacity['d.io'], %s\n))",
        expression);

    return cel_evaluate(test_arena(), cel_compile(test_arena(), text), "d.io", device);
}

static void expect_outcome(enum cel_outcome outcome, const char *const *expressions)
{
    for (; *expressions; expressions++) {
        struct cel_result result = result_of(*expressions);

        if (result.outcome != outcome)
            fail_test("%s gives %d: %s", *expressions, (int)result.outcome,
                      text_or(result.why, ""));
    }
}

#define EXPECT(outcome, ...) expect_outcome(outcome, (const char *[]){ __VA_ARGS__, NULL })

static void values_are_those_of_cel(void **state)
{
    EXPECT(
        CEL_TRUE, "1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1 && 0x10 == 16 // note",
        "-9223372036854775808 < 0 && 1 - -1 == 2 && -a.index == -3", "[1, 2,] == [1, 2]",
        "'\\x41\\101\\u00e9' == \"AAé\" && r'\\d'.size() == 2 && size('é') == 1",
        "'''it's''' == \"it's\"", "'a.b'.split('.')[1] == 'b' && 'ab'.split('') == ['a', 'b']",
        "'other.io' in device.attributes && !('x.io' in device.attributes)",
        "device.attributes['other.io'].on && !has(device.attributes['x.io'].on)",
        "a.?none.orValue(1) == 1 && a.?index.orValue(a.none) == 3",
        "c.memory == quantity('24576Mi') && quantity('1500u').isLessThan(quantity('2m'))",
        "semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10'))",
        "semver('1.0.0-9').isLessThan(semver('1.0.0-a')) && semver('1.0.0+a') == semver('1.0.0')",
        "semver('v08.9', true) == a.version", "a.name.matches('L[0-9]{1,2}$')",
        "a.version != 'text'", "a.none || true", "[0, 1].exists(n, 1 / n == 1)",
        "cel.bind(unused, a.none, true)");
    EXPECT(CEL_FALSE, "a.name.matches('nvidia')", "a.none && false", "'8.9.0' == a.version",
           "a.index == '3'", "[0, 1].all(n, 1 / n == 0)", "false && size(a) > 0");
}

static void errors_are_values(void **state)
{
    EXPECT(CEL_ERROR, "a.none", "a.none || false", "a.name", "a.name && true", "1 / 0 == 1",
           "9223372036854775807 + 1 > 0", "-9223372036854775808 / -1 > 0", "[1][1] == 1",
           "a.version == '8.9.0'", "a.version in ['8.9.0'] && false", "a.version >= '8'",
           "a.index ? true : true", "quantity('1GB') == c.memory", "semver('8.0') == a.version",
           "semver('01.0.0') == a.version", "quantity('1.5').asInteger() == 1");
    assert_string_equal(result_of("a.none == 1").why, "no such key: none");
}

static void what_is_beyond_the_subset_is_unknown(void **state)
{
    EXPECT(CEL_UNKNOWN, "a.index < 3.5", "a.index < 4u", "{'a': 1}.a == 1", "b'a' == b'a'",
           "a.name.indexOf('L') > 0", "[1].map(n, n) == [1]", "a.exists(key, key == 'name')",
           "type(a.index) == int", "a.index != null", "a[?'name'].hasValue()", "size(a) > 0",
           "a.name.matches('(?=N)')", "a.name.matches('(N)\\\\1')", "a.name.matches('N{,2}')",
           "device.allowMultipleAllocations", "a.none || size(a) > 0");
}

static void bad_syntax_is_an_error_with_its_place(void **state)
{
    static const char *const texts[] = { "",      "a = 1", "(true", "'open",
                                         "'\\q'", "a.",    "1 2",   "a ? b" };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(text_or(cel_syntax_error(cel_compile(test_arena(), texts[i])), texts[i]),
                        "syntax error at character");
    assert_contains(cel_syntax_error(cel_compile(test_arena(), "a = 1")), "character 3");
}

static const char *repeated(const char *before, size_t times, const char *middle, const char *after)
{
    struct buf text = { 0 };

    buf_repeat(&text, before, times);
    buf_puts(&text, middle);
    buf_repeat(&text, after, times);
    return buf_finish(&text, test_arena());
}

static void size_depth_and_work_are_limited(void **state)
{
    EXPECT(CEL_TRUE, repeated("(", 150, "true", ")"), repeated("false || ", 1000, "true", ""));
    assert_contains(result_of(repeated("(", 300, "true", ")")).why, "200 levels");
    assert_contains(result_of(repeated("1 + ", 300, "1 > 0", "")).why, "200 levels");
    assert_contains(result_of(repeated(" ", CEL_MOST_BYTES, "true", "")).why, "10240 bytes");
    assert_contains(result_of(repeated("[1, 2, 3].all(n, ", 40, "true", ")")).why, "steps");
    assert_contains(result_of(text_of("cel.bind(s, 'ab', %s)",
                                      repeated("cel.bind(s, s + s, ", 60, "s == ''", ")")))
                        .why,
                    "steps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_are_those_of_cel),
        TEST(errors_are_values),
        TEST(what_is_beyond_the_subset_is_unknown),
        TEST(bad_syntax_is_an_error_with_its_place),
        TEST(size_depth_and_work_are_limited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
