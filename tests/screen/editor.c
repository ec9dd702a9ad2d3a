#include "tests/support/terminal.h"

#include <stdlib.h>

static struct terminal *open_editor(void)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "4/triton<Enter>e");
    await_text(terminal, "1 apiVersion");
    return terminal;
}

static void an_error_shows_at_its_line_and_undo_takes_it_back(void **state)
{
    struct terminal *terminal = open_editor();

    press(terminal, "<C-f>kind<Enter>@@<C-s>");
    await_text(terminal, "✗   2 @@kind");
    press(terminal, "<C-z>");
    await_absence(terminal, "✗");
    await_text(terminal, "2 kind: ServingRuntime");
}

static void a_paste_keeps_its_own_indentation(void **state)
{
    struct terminal *terminal = open_editor();

    press(terminal, "<C-f>name: kserve<Enter><End>");
    paste(terminal, "\r    args:\r    - one\r    - two");
    press(terminal, "<C-s><Enter>");
    await_text(terminal, "Committed");
    assert_contains(expect(0, gpuadm("--demo runtime export triton -o json")).out, "\"two\"");
}

static void the_text_goes_to_the_users_editor_and_back(void **state)
{
    struct terminal *terminal;

    unsetenv("VISUAL");
    setenv("EDITOR", "sed -i 's/25.10/26.01/'", 1);
    terminal = open_editor();
    press(terminal, "<C-o>");
    await_text(terminal, "triton:26.01");
    press(terminal, "<C-z>");
    await_text(terminal, "triton:25.10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_error_shows_at_its_line_and_undo_takes_it_back),
        TEST(a_paste_keeps_its_own_indentation),
        TEST(the_text_goes_to_the_users_editor_and_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
