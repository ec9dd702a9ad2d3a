#include "tests/support/test.h"

#include "tui/report/theme.h"

#include <math.h>

static double luminance(short colour, uint32_t fallback)
{
    static const double weights[] = { 0.0722, 0.7152, 0.2126 };
    uint32_t rgb = colour == COLOUR_DEFAULT ? fallback : palette_rgb(colour);
    double sum = 0;

    for (size_t i = 0; i < 3; i++) {
        double part = (double)(rgb >> 8 * i & 0xff) / 255;

        sum += weights[i] * (part <= 0.04045 ? part / 12.92 : pow((part + 0.055) / 1.055, 2.4));
    }
    return sum + 0.05;
}

/* WCAG's ratios: 4.5 for text and 3 for lines, and 7 for enhanced contrast. Unset colours are taken
 * as a dark terminal's. */
static void every_pair_of_colours_has_enough_contrast(void **state)
{
    string_list names = theme_names(test_arena());

    assert_int_equal(names.count, 5);
    vec_each(name, &names) {
        struct theme theme;
        struct error err;

        assert_true(theme_load(*name, &theme, &err));
        for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++) {
            double ink = luminance(theme.styles[role].foreground, 0xd0d0d0),
                   paper = luminance(theme.styles[role].background, 0x1c1c1c);
            double ratio = fmax(ink, paper) / fmin(ink, paper);

            if (ratio < (streq(*name, "high-contrast") ? 7 : role == ROLE_BORDER ? 3 : 4.5))
                fail_test("role %d of %s has a contrast of %.1f", role, *name, ratio);
        }
    }
}

static void the_selection_shows_with_any_number_of_colours(void **state)
{
    struct theme theme;
    struct error err;

    assert_true(theme_load(NULL, &theme, &err));
    assert_int_equal(theme_style(&theme, ROLE_ERROR, 8).foreground, 1);
    assert_int_equal(theme_style(&theme, ROLE_GOOD, 16).foreground, 2);
    assert_int_equal(theme_style(&theme, ROLE_ERROR, 0).foreground, COLOUR_DEFAULT);
    assert_true(theme_style(&theme, ROLE_SELECTED, 8).flags &
                theme_style(&theme, ROLE_SELECTED, 0).flags & STYLE_REVERSE);
}

static void a_users_theme_fills_in_from_the_usual_one_or_names_its_fault(void **state)
{
    struct theme theme;
    struct error err;

    sandbox_file("config/gpuadm/themes/mine.yaml", "roles:\n  good: '#0087ff on red underline'\n");
    assert_true(theme_load("mine", &theme, &err));
    assert_int_equal(theme.styles[ROLE_GOOD].foreground, 33);
    assert_int_equal(theme.styles[ROLE_GOOD].background, 1);
    assert_int_equal(theme.styles[ROLE_METER].foreground, 80);
    assert_false(theme_load(sandbox_file("bad.yaml", "roles:\n  good: green\n  error: blurple\n"),
                            &theme, &err));
    assert_contains(err.message, "bad.yaml:3: roles.error: \"blurple\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_pair_of_colours_has_enough_contrast),
        TEST(the_selection_shows_with_any_number_of_colours),
        TEST(a_users_theme_fills_in_from_the_usual_one_or_names_its_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
