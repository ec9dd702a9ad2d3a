/* Which fields a dialog has, what it offers, and how it is opened. */
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/base/buf.h"

static void a_profile_has_the_fields_of_its_api(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "nMine<Tab>nvidia.com/gpu<Tab><Tab><Tab><Tab><Tab>vis<C-n><Tab>");
    await_text(terminal, "▸ API");
    assert_lacks(screen_text(terminal), "Node selector");
    press(terminal, "<Right><Tab><Tab>nonsense<Tab><Tab><Tab>");
    await_text(terminal, "Pick with ^n: nvidia.com/gpu.product=");
    press(terminal, "<Tab>q");
    await_text(terminal, "Priority");
    await_absence(terminal, "Node selector");
    /* What was typed for the hardware API would be refused. */
    press(terminal, "<Up><Up><Up><Up><Up><Left><Enter>");
    await_text(terminal, "create AcceleratorProfile vision/mine");
}

static void a_hidden_field_loses_what_was_stored_in_it(void **state)
{
    struct terminal *terminal;

    expect(0, gpuadm("--demo toleration add a100 --toleration a=b:NoExecute:30"));
    terminal = console("--demo");
    press(terminal, ":toleration edit a100 a<Enter>");
    await_text(terminal, "Seconds");
    press(terminal, "<Tab><Right><Tab><Left>");
    await_absence(terminal, "Seconds");
    assert_lacks(screen_text(terminal), "Value");
    press(terminal, "<Enter><Enter>");
    await_text(terminal, "Committed");
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo profile export a100 -o json")), "spec.tolerations[1]"),
        "{key: a, operator: Exists, effect: PreferNoSchedule}");
}

static void each_kind_of_queue_has_its_own_fields(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "7n");
    await_text(terminal, "Cluster queue");
    assert_lacks(screen_text(terminal), "Quota");
    press(terminal, "c<Tab>courses<Tab>a100:nv<C-n>4");
    await_text(terminal, "a100:nvidia.com/gpu=4");
    assert_lacks(screen_text(terminal), "Project*");
    press(terminal, "<Enter>");
    await_text(terminal, "ClusterQueue courses");
    press(terminal, "<Esc><Up><Up>r");
    await_text(terminal, "Node labels");
    press(terminal, "<Enter>");
    await_text(terminal, "create ResourceFlavor courses");
}

static void an_incomplete_line_opens_its_form(void **state)
{
    static const char *const cases[][3] = {
        { "profile create --api hardware", "▸ Name", "‹hardware›" },
        { "profile create --display-name Mine --identifier", "▸ Identifier", "Mine" },
        { "profile create --cpu 2", "▸ Name", "CPU" },
        { "profile edit a100", "▸ Name", "NVIDIA A100" },
        { "profile migrate --notebooks", "▸ Profile", "or give \"All\"" },
        { "toleration add a100 --effect NoExecute", "▸ Key", "Seconds" },
        { "queue create localqueue/mine", "▸ Project", "mine" },
        { "queue set-quota llm", "▸ Quota", "May borrow" },
        { "node taint a100-1 a100-2", "▸ Taint", "Nodes* (2)" },
        { "node cordon a100-1 --reason", "▸ Reason", "a100-1" },
        { "determined simulate", "▸ Tasks", "of 21" },
        { "simulate fit", "▸ Profile", "Or an object" },
    };
    struct terminal *terminal = console("--demo");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        press(terminal, text_of(":%s<Enter>", cases[i][0]));
        await_text(terminal, cases[i][1]);
        await_text(terminal, cases[i][2]);
        press(terminal, "<C-c>");
        await_absence(terminal, "esc cancel");
    }
}

static void the_fields_follow_an_operand_that_was_unclear(void **state)
{
    struct terminal *terminal;

    expect(0, gpuadm("--demo profile duplicate a100 --name a100 -n vision"));
    terminal = console("--demo");
    press(terminal, ":profile edit a100<Enter>");
    await_text(terminal, "is ambiguous");
    press(terminal, "<Home>vision/");
    await_text(terminal, "Copy of NVIDIA A100");
    press(terminal, "<Up>tidying<Tab><Tab>!<Enter><Enter>");
    await_text(terminal, "Committed");
    assert_contains(expect(0, gpuadm("--demo history 2")).out, "tidying");
}

static void all_marked_rows_are_named(void **state)
{
    struct buf nodes = { 0 };
    struct terminal *terminal;

    for (int i = 10; i < 23; i++)
        buf_printf(&nodes, "---\n%s\n",
                   node_yaml(text_of("ocp-prod-x7k2p-gpu-a100-%d.dc1.example.com", i), 8, "", ""));
    terminal = console("--from %s", sandbox_file("nodes.yaml", buf_finish(&nodes, test_arena())));
    press(terminal, "6g            t");
    await_text(terminal, "Nodes* (12)");
    await_text(terminal, "ocp-prod-x7k2p-gpu-a100-10.dc1.example.com");
    await_text(terminal, "…21…");
    assert_lacks(screen_text(terminal), "…22…");
    assert_lacks(screen_text(terminal), "Or by label");
    terminal_resize(terminal, 200, 50);
    await_text(terminal, "ocp-prod-x7k2p-gpu-a100-21.dc1.example.com");
    /* Nothing of the table is left beside the dialog. */
    assert_lacks(screen_text(terminal), "a100-22");
    assert_lacks(screen_text(terminal), "ready");
}

static void a_view_of_files_asks_for_its_folder(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, ":lsf<Enter>");
    await_text(terminal, "No folder is open yet");
    assert_lacks(screen_text(terminal), "--envdir");
    press(terminal, "o");
    await_text(terminal, "LSF: which folder?");
    press(terminal, "tests/da<Tab>exa<Tab>c<Tab><Enter>");
    await_text(terminal, "lsf.conf lacks LSB_KUBE_ENABLE=Y");
    await_text(terminal, "i install");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_profile_has_the_fields_of_its_api),
        TEST(a_hidden_field_loses_what_was_stored_in_it),
        TEST(each_kind_of_queue_has_its_own_fields),
        TEST(an_incomplete_line_opens_its_form),
        TEST(the_fields_follow_an_operand_that_was_unclear),
        TEST(all_marked_rows_are_named),
        TEST(a_view_of_files_asks_for_its_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
