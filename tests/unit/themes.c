#include "tests/support/test.h"

#include "tui/report/theme.h"

#include <math.h>
#include <stdlib.h>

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
static void assert_contrast(const char *name, enum role role, int colours)
{
    struct theme theme;
    struct style style;
    struct error err;
    double ink, paper, ratio;

    assert_true(theme_load(name, &theme, &err));
    style = theme_style(&theme, role, colours);
    /* The basic colours on the terminal's own background are as its user has chosen them. */
    if (colours < 256 && style.background == COLOUR_DEFAULT)
        return;
    ink = luminance(style.foreground, 0xd0d0d0);
    paper = luminance(style.background, 0x1c1c1c);
    ratio = fmax(ink, paper) / fmin(ink, paper);
    if (ratio < (streq(name, "high-contrast") && colours == 256 ? 7
                 : role == ROLE_BORDER                          ? 3
                                                                : 4.5))
        fail_test("role %d of %s has a contrast of %.1f in %d colours", role, name, ratio, colours);
}

static void every_pair_of_colours_has_enough_contrast(void **state)
{
    static const int depths[] = { 256, 16, 8 };
    string_list names = theme_names(test_arena());

    assert_int_equal(names.count, 5);
    vec_each(name, &names)
        for (size_t i = 0; i < COUNT_OF(depths); i++)
            for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++)
                assert_contrast(*name, role, depths[i]);
}

static void any_theme_degrades_to_colours_that_the_terminal_has(void **state)
{
    for (int i = 0; i < 2000; i++) {
        struct theme theme = { 0 };
        int colours = (int[]){ 0, 2, 8, 16, 88 }[random_below(5)];
        struct style style;

        for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++)
            theme.styles[role] = (struct style){ (short)((int)random_below(257) - 1),
                                                 (short)((int)random_below(257) - 1) };
        style = theme_style(&theme, (enum role)random_below(ROLE_COUNT), colours);
        assert_true(style.foreground < (colours < 8 ? 0 : colours < 16 ? 8 : 16));
        assert_true(style.background < (colours < 8 ? 0 : colours < 16 ? 8 : 16));
        assert_true(style.background == COLOUR_DEFAULT || style.foreground != style.background);
    }
}

static void the_colour_blind_theme_never_needs_red_told_from_green(void **state)
{
    static const int depths[] = { 256, 16, 8 };
    struct theme theme;
    struct error err;

    assert_true(theme_load("ColorBlind", &theme, &err));
    /* Those who confuse red with green still see how much blue there is. */
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        uint32_t good = palette_rgb(theme_style(&theme, ROLE_GOOD, depths[i]).foreground),
                 bad = palette_rgb(theme_style(&theme, ROLE_ERROR, depths[i]).foreground),
                 added = palette_rgb(theme_style(&theme, ROLE_ADDED, depths[i]).foreground),
                 removed = palette_rgb(theme_style(&theme, ROLE_REMOVED, depths[i]).foreground);

        assert_true((good & 0xff) > (bad & 0xff) + 128);
        assert_true((added & 0xff) > (removed & 0xff) + 128);
    }
}

static void a_terminal_that_says_it_is_light_gets_the_light_theme(void **state)
{
    setenv("COLORFGBG", "0;default;15", 1);
    assert_int_equal(theme_default().styles[ROLE_TEXT].background, 231);
    setenv("COLORFGBG", "15;0", 1);
    assert_int_equal(theme_default().styles[ROLE_TEXT].background, COLOUR_DEFAULT);
    unsetenv("COLORFGBG");
}

static void a_users_theme_can_build_on_any_built_in_one(void **state)
{
    struct theme theme;
    struct error err;

    assert_true(theme_load(sandbox_file("cream.yaml", "base: light\nroles: {text: 16 on 230}\n"),
                           &theme, &err));
    assert_int_equal(theme.styles[ROLE_ERROR].foreground, 124);
    assert_int_equal(theme.styles[ROLE_ERROR].background, 230);
    assert_int_equal(theme.styles[ROLE_HEADING].foreground, 16);
    assert_int_equal(theme.styles[ROLE_SELECTED].background, 153);
    assert_false(theme_load(sandbox_file("bad.yaml", "roles: {}\nbase: sepia\n"), &theme, &err));
    assert_contains(err.message, "bad.yaml:2: base: ");
}

static void the_selection_shows_with_any_number_of_colours(void **state)
{
    struct theme theme;
    struct error err;

    assert_true(theme_load("dark", &theme, &err));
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

    sandbox_file("config/gpuadm/themes/mine.yaml", "roles:\n  good: '#0087ff on Red UNDERLINE'\n");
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
        TEST(any_theme_degrades_to_colours_that_the_terminal_has),
        TEST(the_colour_blind_theme_never_needs_red_told_from_green),
        TEST(a_terminal_that_says_it_is_light_gets_the_light_theme),
        TEST(a_users_theme_can_build_on_any_built_in_one),
        TEST(the_selection_shows_with_any_number_of_colours),
        TEST(a_users_theme_fills_in_from_the_usual_one_or_names_its_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
