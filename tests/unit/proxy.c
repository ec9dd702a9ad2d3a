#include "tests/support/test.h"

#include "core/source/live/proxy.h"

#include <stdlib.h>

#define PROXY "http://proxy.example:3128"

static void clear_variables(void)
{
    static const char *const names[] = { "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "ALL_PROXY" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsetenv(names[i]);
        unsetenv(lowered(test_arena(), names[i]));
    }
}

static const char *chosen(const char *server)
{
    return proxy_for(test_arena(), server, "");
}

static void the_variables_are_those_that_kubectl_reads(void **state)
{
    clear_variables();
    setenv("ALL_PROXY", PROXY, 1);
    assert_string_equal(chosen("https://api.example"), "");
    setenv("HTTP_PROXY", PROXY, 1);
    assert_string_equal(chosen("https://api.example"), "");
    assert_string_equal(chosen("http://api.example"), PROXY);
    setenv("https_proxy", "lower.example", 1);
    assert_string_equal(chosen("https://api.example"), "lower.example");
    setenv("HTTPS_PROXY", "socks5://upper.example", 1);
    assert_string_equal(chosen("https://api.example"), "socks5h://upper.example");
    setenv("no_proxy", "*", 1);
    assert_string_equal(chosen("https://api.example"), "");
    assert_string_equal(proxy_for(test_arena(), "https://localhost", PROXY), PROXY);
}

static void exemptions_match_as_they_do_for_kubectl(void **state)
{
    static const struct {
        const char *server, *exemptions;
        bool direct;
    } cases[] = {
        { "localhost:6443", "", true },
        { "127.8.0.1", "", true },
        { "[::1]:6443/prefix", "", true },
        { "localhost.example", "", false },
        { "api.example/tenants/me@localhost", "", false },
        { "me:secret@api.example:6443?x", "api.example:6443", true },
        { "api.lab.example:6443", "other, LAB.example ", true },
        { "lab.example", "lab.example", true },
        { "biglab.example", "lab.example", false },
        { "lab.example", ".lab.example", false },
        { "api.lab.example", "*.lab.example", true },
        { "api.example:6443", "api.example:6443", true },
        { "api.example:6443", "api.example:443", false },
        { "api.example", "api.example:443", true },
        { "api.example", ",,:443,[,/,/8", false },
        { "192.0.2.130:6443", "192.0.2.128/25", true },
        { "192.0.2.127:6443", "192.0.2.128/25", false },
        { "192.0.2.1", "192.0.2.1/33", false },
        { "192.0.2.1", "192.0.2.1", true },
        { "192.0.2.1", "2.1", false },
        { "[2001:db8::1]:6443", "2001:db8::/32", true },
        { "[2001:db8::1]:6443", "2001:DB8:0::1", true },
        { "[2001:db8::1]:6443", "[2001:db8::1]:1", false },
    };

    clear_variables();
    setenv("HTTPS_PROXY", PROXY, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("NO_PROXY", cases[i].exemptions, 1);
        if (!streq(chosen(text_of("https://%s", cases[i].server)), cases[i].direct ? "" : PROXY))
            fail_test("%s takes the wrong way under \"%s\"", cases[i].server, cases[i].exemptions);
    }
}

static void a_label_holds_no_password(void **state)
{
    assert_string_equal(proxy_label(test_arena(), "http://me:p@s/s@proxy.example:3128/"),
                        "proxy.example:3128");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_variables_are_those_that_kubectl_reads),
        TEST(exemptions_match_as_they_do_for_kubectl),
        TEST(a_label_holds_no_password),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
