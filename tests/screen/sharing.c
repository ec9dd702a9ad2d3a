/* The dialogs of `node share` and `simulate share`. */
#include "tests/support/terminal.h"

static void the_dialog_offers_legal_layouts_and_draws_the_card(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "6");
    await_text(terminal, "6 of 8 allocated");
    press(terminal, "/h100-1<Enter>");
    await_text(terminal, "4 of 8 allocated");
    press(terminal, "m");
    await_text(terminal, "all-1g.20gb");
    press(terminal, "2x3g.40gb+1g.10gb");
    await_text(terminal, "9 memory slots");
    press(terminal, "<C-u>all-bal<C-n>");
    await_text(terminal, "8 x │1g.10gb│1g.10gb│2g.20gb        │3g.40gb ");
    press(terminal, "<Enter>");
    await_text(terminal, "[error: would-evict]");
}

static void a_card_without_mig_is_offered_no_layout(void **state)
{
    assert_string_equal(gpuadm("__complete -- --demo node share l4-1 --mig ''").out, ":4\n");
    assert_contains(gpuadm("__complete -- --demo node share mig-1 --mig ''").out,
                    "1x3g.40gb+1x4g.40gb\n");
}

static void a_proposal_opens_as_a_review(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "8");
    await_text(terminal, "CAN START");
    press(terminal, "m30<Tab>10Gi<Enter>");
    await_text(terminal, "not isolated");
    press(terminal, "<Enter>");
    await_text(terminal, "Afterwards");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_dialog_offers_legal_layouts_and_draws_the_card),
        TEST(a_card_without_mig_is_offered_no_layout),
        TEST(a_proposal_opens_as_a_review),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
