#include "tests/support/terminal.h"

static void a_waiting_workload_is_admitted_by_the_offered_fix(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "7");
    await_screen(terminal, "queues");
    press(terminal, "jf<Enter>");
    await_text(terminal, "job-sweep-7a5e1 would be admitted");
    press(terminal, "<Enter>");
    await_text(terminal, "8/4      400        0");
}

static void the_dialog_starts_from_the_present_quota(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "7");
    await_text(terminal, "imaging");
    press(terminal, "je");
    await_text(terminal, "a100:nvidia.com/gpu=2");
    press(terminal, "<BS>9<Enter>");
    await_text(terminal, "nominalQuota: \"9\"");
}

static void a_local_queue_is_created_in_a_dialog(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "7n<Tab>teaching<Tab>default<Tab>ll<C-n><Enter>");
    await_text(terminal, "Ready to commit");
    press(terminal, "<PgDn>");
    await_text(terminal, "create LocalQueue teaching/default");
    press(terminal, "<Enter>");
    await_text(terminal, "Committed");
    expect(0, gpuadm("--demo queue show localqueue/teaching/default"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_waiting_workload_is_admitted_by_the_offered_fix),
        TEST(the_dialog_starts_from_the_present_quota),
        TEST(a_local_queue_is_created_in_a_dialog),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
