#include "tests/support/terminal.h"

static json_t *shown(const char *noun, const char *name)
{
    return expect_json(0, gpuadm("--demo %s show %s -o json", noun, name));
}

static void commit(struct terminal *terminal, const char *change)
{
    await_text(terminal, change);
    press(terminal, "<Enter>");
    await_text(terminal, "Committed");
}

static void a_broken_annotation_is_mended_with_one_key(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "3G");
    await_screen(terminal, "images");
    press(terminal, "f");
    commit(terminal, "'[\"amd.com/gpu\"]'");
    assert_json(doc_at(shown("image", "rocm"), "recommended"), "[amd.com/gpu]");
}

static void an_image_gets_an_identifier_and_then_a_profile(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "3/geo<Enter>p");
    await_text(terminal, "has no accelerator identifier");
    press(terminal, "<Esc>");
    await_absence(terminal, "has no accelerator identifier");
    press(terminal, "e<Tab><Tab>nvidia.com/mig-3<C-n><Enter>");
    commit(terminal, "nvidia.com/mig-3g.40gb");
    press(terminal, "p<Tab><Tab><Tab>nvidia.com/gpu");
    await_screen(terminal, "profile-for-image");
    press(terminal, "<Enter>");
    commit(terminal, "create AcceleratorProfile");
    assert_json(doc_at(shown("profile", "nvidia-mig-3g40gb"), "eligibleNodes"), "1");
}

static void an_image_is_imported_and_deleted_by_its_name(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "3na.example/b/jax:1<Tab>My JAX<Enter>");
    commit(terminal, "create ImageStream");
    press(terminal, "/jax<Enter><C-d>My JAX<Enter>");
    await_text(terminal, "entry 2");
    expect(1, gpuadm("--demo image show my-jax"));
}

static void a_preinstalled_runtime_is_copied_and_annotated_in_the_editor(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "4");
    await_screen(terminal, "runtimes");
    press(terminal, "e");
    await_text(terminal, "runtime duplicate");
    press(terminal, "<Esc>");
    await_absence(terminal, "runtime duplicate");
    press(terminal, "c<C-f>Model Server<Enter><End><Enter>");
    paste(terminal, "    opendatahub.io/recommended-accelerators: [nvidia.com/gpu]");
    press(terminal, "<C-s>");
    await_text(terminal, "line 6");
    press(terminal, "<End>");
    for (size_t i = 0; i < strlen("[nvidia.com/gpu]"); i++)
        press(terminal, "<BS>");
    press(terminal, "'[\"nvidia.com/gpu\"]'<C-s>");
    commit(terminal, "create Template");
    assert_json(doc_at(shown("runtime", "ovms-copy"), "recommended"), "[nvidia.com/gpu]");
}

static void a_recommendation_is_set_and_cleared(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "4/triton<Enter>rnvidia.com/gpu<Enter>");
    commit(terminal, "recommended-accelerators");
    assert_json(doc_at(shown("runtime", "triton"), "recommended"), "[nvidia.com/gpu]");
    press(terminal, "r<C-u><Enter><Enter>");
    await_text(terminal, "entry 2");
    assert_json(doc_at(shown("runtime", "triton"), "recommended"), "[]");
}

static void a_migrated_profile_is_edited_in_the_same_dialog(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, "/^a100<Enter>U");
    commit(terminal, "create HardwareProfile");
    press(terminal, "Ge");
    await_text(terminal, "1Gi:1Gi");
    press(terminal, "<Tab><Tab><Tab><Tab><Tab>:4<Enter>");
    await_text(terminal, "maxCount: 4");
}

static void the_matrix_fits_a_small_screen(void **state)
{
    struct terminal *terminal = console("--demo");

    press(terminal, ":compatibility<Enter>j");
    await_screen(terminal, "compatibility");
}

static void the_matrix_has_a_column_for_every_profile(void **state)
{
    struct buf script = { 0 };
    struct terminal *terminal;

    for (int i = 10; i < 80; i++)
        buf_printf(&script, "profile duplicate a100 --name z%d\n", i);
    expect(0, gpuadm_with_input(buf_finish(&script, test_arena()), "--demo --batch"));
    terminal = terminal_start(700, 24, GPUADM " --demo");
    press(terminal, ":compatibility<Enter>");
    await_text(terminal, "z78    z79");
    terminal_resize(terminal, 80, 24);
    await_text(terminal, " more\n");
    await_absence(terminal, "z78");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_broken_annotation_is_mended_with_one_key),
        TEST(an_image_gets_an_identifier_and_then_a_profile),
        TEST(an_image_is_imported_and_deleted_by_its_name),
        TEST(a_preinstalled_runtime_is_copied_and_annotated_in_the_editor),
        TEST(a_recommendation_is_set_and_cleared),
        TEST(a_migrated_profile_is_edited_in_the_same_dialog),
        TEST(the_matrix_fits_a_small_screen),
        TEST(the_matrix_has_a_column_for_every_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
