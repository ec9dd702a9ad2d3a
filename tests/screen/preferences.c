/* Themes, rebound keys and the mouse, as the terminal shows them. */
#include "tests/support/terminal.h"

enum { LEFT_BUTTON = 1, WHEEL_UP = 4, WHEEL_DOWN = 5 };

static void configure(const char *text)
{
    sandbox_file("config/gpuadm/settings.yaml", text);
}

static VTermScreenCell cell_at(struct terminal *terminal, int row, int column)
{
    VTermScreenCell cell;

    vterm_screen_get_cell(vterm_obtain_screen(terminal->vterm), (VTermPos){ row, column }, &cell);
    return cell;
}

/* Of the empty middle of the header; -1 for the terminal's own. */
static int background_of(struct terminal *terminal)
{
    VTermScreenCell cell = cell_at(terminal, 0, 35);

    return VTERM_COLOR_IS_DEFAULT_BG(&cell.bg) ? -1 : cell.bg.indexed.idx;
}

/* Of all the text on the screen; -1 if it has none. */
static int highest_colour(struct terminal *terminal)
{
    int highest = -1;

    for (int i = 0; i < terminal->rows * terminal->columns; i++) {
        VTermScreenCell cell = cell_at(terminal, i / terminal->columns, i % terminal->columns);

        if (!VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) && cell.fg.indexed.idx > highest)
            highest = cell.fg.indexed.idx;
    }
    return highest;
}

static void the_theme_comes_from_the_settings_the_option_or_the_prompt(void **state)
{
    struct terminal *terminal;

    configure("theme: light\n");
    await_text(terminal = console("--demo"), "? help");
    assert_int_equal(background_of(terminal), 231);
    await_text(terminal = console("--demo --theme high-contrast"), "? help");
    assert_int_equal(background_of(terminal), 16);
    press(terminal, ":theme dark<Enter>");
    await_text(terminal, "To keep this theme");
    assert_int_equal(background_of(terminal), -1);
    press(terminal, ":theme sepia<Enter>");
    await_text(terminal, "there is no theme \"sepia\"");
}

static void every_theme_shows_the_selection_on_every_terminal(void **state)
{
    static const char *const themes[] = { "dark", "light", "high-contrast", "colour-blind",
                                          "monochrome" };
    static const struct {
        const char *type;
        bool unicode;
        int colours;
    } terminals[] = {
        { "tmux-256color", true, 256 }, { "rxvt-unicode", true, 16 },
        { "xterm", true, 8 },           { "tmux", true, 8 },
        { "screen", true, 8 },          { "linux", false, 8 },
        { "vt100", false, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(themes) * COUNT_OF(terminals); i++) {
        size_t kind = i % COUNT_OF(terminals);
        struct terminal *terminal =
            terminal_start(80, 24, "env TERM=%s " GPUADM " --demo --theme %s", terminals[kind].type,
                           themes[i / COUNT_OF(terminals)]);
        VTermScreenCell selected, plain;

        await_text(terminal, terminals[kind].unicode ? "▸ ✗ node/a100-3" : "> x node/a100-3");
        await_text(terminal, "? help");
        selected = cell_at(terminal, 4, 6);
        plain = cell_at(terminal, 5, 6);
        assert_true(selected.attrs.reverse || !vterm_color_is_equal(&selected.bg, &plain.bg));
        assert_false(plain.attrs.reverse);
        assert_true(highest_colour(terminal) < terminals[kind].colours);
        press(terminal, "q");
        assert_int_equal(await_exit(terminal), 0);
    }
}

static void rebound_keys_work_and_show_in_the_hints_and_the_help(void **state)
{
    struct terminal *terminal;

    configure("view: nodes\nkeys:\n  nodes: {cordon: C}\n  table: {down: x}\n"
              "  review: {commit: f2}\n  tabs: {pods: P}\n");
    terminal = overview("--demo");
    await_text(terminal, " C cordon ");
    press(terminal, "cjx?/Down<Enter>");
    await_text(terminal, "   x                   Down");
    press(terminal, "qC");
    await_text(terminal, "update Node a100-2");
    await_text(terminal, " f2 commit ");
    press(terminal, "<Enter><F2>");
    await_text(terminal, "Committed as entry");
    press(terminal, "P");
    await_text(terminal, "Pods 1/");
}

static void the_mouse_is_left_to_the_terminal_until_it_is_turned_on(void **state)
{
    struct terminal *terminal = console("--demo");

    click(terminal, LEFT_BUTTON, "6 Nodes");
    press(terminal, "j");
    await_text(terminal, "▸ gaudi ");
    assert_lacks(buf_text(&terminal->received), "1000h");
    press(terminal, ":mouse on<Enter>");
    await_text(terminal, "The mouse is on");
    click(terminal, LEFT_BUTTON, "6 Nodes");
    await_text(terminal, "▸ a100-1");
    press(terminal, ":mouse off<Enter>");
    await_text(terminal, "The mouse is off");
    click(terminal, LEFT_BUTTON, "1 Profiles");
    press(terminal, "j");
    await_text(terminal, "▸ a100-2");
}

static void the_mouse_selects_opens_sorts_and_scrolls(void **state)
{
    struct terminal *terminal;

    configure("mouse: true\n");
    terminal = console("--demo");
    click(terminal, LEFT_BUTTON, "l4-shared");
    await_text(terminal, "▸ l4-shared");
    click(terminal, WHEEL_UP, "mi300x");
    await_text(terminal, "▸ a100");
    click(terminal, WHEEL_DOWN, "Can start");
    await_absence(terminal, "Whole cards for training");
    click(terminal, LEFT_BUTTON, "CAN START");
    click(terminal, LEFT_BUTTON, "CAN START↑");
    await_text(terminal, "CAN START↓");
    assert_true(strstr(screen_text(terminal), " h100 ") < strstr(screen_text(terminal), " gaudi "));
    click(terminal, LEFT_BUTTON, "▸ a100");
    await_text(terminal, "─ Profiles › ");
    click(terminal, LEFT_BUTTON, "esc back");
    click(terminal, LEFT_BUTTON, "e edit");
    await_text(terminal, "profile edit");
    click(terminal, LEFT_BUTTON, "Description");
    await_text(terminal, "▸ Description");
    /* What has been typed is not given up for a stray click. */
    click(terminal, LEFT_BUTTON, "6 Nodes");
    press(terminal, "!");
    await_text(terminal, "for training!");
    press(terminal, "<Esc>q");
    assert_int_equal(await_exit(terminal), 0);
    assert_contains(buf_text(&terminal->received), "1000l");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_theme_comes_from_the_settings_the_option_or_the_prompt),
        TEST(every_theme_shows_the_selection_on_every_terminal),
        TEST(rebound_keys_work_and_show_in_the_hints_and_the_help),
        TEST(the_mouse_is_left_to_the_terminal_until_it_is_turned_on),
        TEST(the_mouse_selects_opens_sorts_and_scrolls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
