/* `make screenshots`: the real program on the demo, with a fixed clock, drawn as SVG. */
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/utf8.h"
#include "tui/report/theme.h"

#include <stdlib.h>

enum { CELL_WIDTH = 9, CELL_HEIGHT = 19, MARGIN = 14, INK = 0xd8dee4, PAPER = 0x16191e };

static const struct shot {
    const char *name, *options, *keys, *awaited;
    int columns, rows;
} shots[] = {
    { "overview", "", "", "Accelerators", 120, 35 },
    { "site", "site", "", "Accelerators", 120, 35 },
    { "usage", "", "wjjjjj", "GPU-hours", 120, 32 },
    { "hours", "", "H<Enter>", "BUSY HOURS", 110, 14 },
    { "review", "", "2/^mig-small<Enter><C-d>", "Stopped by", 110, 42 },
    { "profiles", "", "1j", "✗ Profile", 110, 30 },
    { "tolerations", "", "2jjj", "h100-2", 110, 24 },
    { "images", "", "3", "Recommended", 110, 28 },
    { "runtimes", "", "4jj", "InferenceService", 110, 24 },
    { "troubleshoot", "", "5", "[error: ", 110, 28 },
    { "nodes", "", "6", "allocated", 130, 30 },
    { "queues", "", "7", "FLAVOR", 110, 28 },
    { "simulate", "", "8", "It fits", 110, 30 },
    { "history", "", "1/mi300<Enter>t<Enter>9", "enabled: true", 110, 30 },
    { "compatibility", "", ":matrix<Enter>", "image/pytorch", 110, 24 },
    { "workloads", "", ":wl<Enter>G", "4/4", 110, 24 },
    { "pods", "", ":po<Enter>j", "2/15", 110, 32 },
    { "events", "", ":ev<Enter>", "Last seen", 110, 20 },
    { "replay", "", ":replay<Enter>", "baseline", 110, 32 },
    { "lsf", "", ":lsf<Enter>oconf<Enter>", "i install", 110, 30 },
    { "determined", "", ":det<Enter>s6x1:30m 8:2h@10m<Enter>", "Agents over time", 110, 24 },
    { "trouble-tree", "", "5/distil<Enter><Enter>", "OBJECT", 110, 24 },
    { "drain", "", "6r", "stranded", 110, 20 },
    { "share-dialog", "", "6mall-balanced", "3g.40gb    ", 110, 30 },
    { "profile-dialog", "", "1nGaudi 2<Tab>hab<C-n><Tab><Tab>hab<C-n>", "Fits on 1 node", 110, 30 },
    { "toleration-dialog", "", "1apool<Tab><Tab>h100<Tab>n", "Fits on", 110, 26 },
    { "delete", "", "1<C-d>NVIDIA", "To delete it", 80, 24 },
    { "editor", "", "4je", "apiVersion", 110, 28 },
    { "help", "", "1?", "Tables and text", 110, 36 },
    { "narrow", "", "", "Accelerators", 80, 24 },
    { "wide", "site", "6", "allocated", 200, 50 },
    { "light", "--theme light", "", "Accelerators", 110, 30 },
    { "high-contrast", "--theme high-contrast", "", "Accelerators", 110, 30 },
    { "colour-blind", "--theme colour-blind", "", "Accelerators", 110, 30 },
    { "monochrome", "--theme monochrome", "", "Accelerators", 110, 30 },
};

static uint32_t rgb_of(VTermColor colour, uint32_t fallback)
{
    if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour))
        return fallback;
    return palette_rgb(colour.indexed.idx);
}

struct look {
    uint32_t ink, paper;
    bool bold, underline;
};

static struct look look_at(struct terminal *terminal, int row, int column, uint32_t *character)
{
    VTermScreenCell cell;
    uint32_t ink, paper;

    vterm_screen_get_cell(vterm_obtain_screen(terminal->vterm), (VTermPos){ row, column }, &cell);
    *character = cell.chars[0] ? cell.chars[0] : ' ';
    ink = rgb_of(cell.fg, INK);
    paper = rgb_of(cell.bg, PAPER);
    return (struct look){ cell.attrs.reverse ? paper : ink, cell.attrs.reverse ? ink : paper,
                          cell.attrs.bold, cell.attrs.underline };
}

static bool same_look(struct look a, struct look b)
{
    return a.ink == b.ink && a.paper == b.paper && a.bold == b.bold && a.underline == b.underline;
}

/* Draws the cells that look like the one at `column`, and returns the column after them. */
static int draw_run(struct terminal *terminal, int row, int column, struct buf *svg)
{
    uint32_t character;
    struct look look = look_at(terminal, row, column, &character);
    struct buf text = { 0 };
    int end = column, x = MARGIN + column * CELL_WIDTH, y = MARGIN + row * CELL_HEIGHT;

    for (; end < terminal->columns && same_look(look, look_at(terminal, row, end, &character));
         end++) {
        if (character == '<' || character == '&')
            buf_printf(&text, "&#%u;", character);
        else
            utf8_put(&text, character);
    }
    if (look.paper != PAPER)
        buf_printf(svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n", x,
                   y, (end - column) * CELL_WIDTH, CELL_HEIGHT, look.paper);
    if (*trimmed(test_arena(), buf_text(&text)))
        buf_printf(svg, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"#%06x\"%s%s>%s</text>\n",
                   x, y + CELL_HEIGHT - 5, (end - column) * CELL_WIDTH, look.ink,
                   look.bold ? " font-weight=\"bold\"" : "",
                   look.underline ? " text-decoration=\"underline\"" : "", buf_text(&text));
    buf_release(&text);
    return end;
}

/* The header shows the site's file, so the program runs beside that. */
static struct terminal *start(const struct shot *shot)
{
    char *program = realpath(GPUADM, NULL);
    bool on_site = streq(shot->options, "site") && site();
    struct terminal *terminal =
        terminal_start(shot->columns, shot->rows, "env -C %s %s %s",
                       on_site ? sandbox_path("") : "tests/data/examples", program,
                       on_site ? "--from site.json" : text_of("--demo %s", shot->options));

    free(program);
    return terminal;
}

static void draw_shot(const struct shot *shot)
{
    struct terminal *terminal = start(shot);
    struct buf svg = { 0 };
    struct error err;
    uint32_t corner;

    press(terminal, shot->keys);
    await_text(terminal, shot->awaited);
    for (int64_t until = clock_ticks() + 700; clock_ticks() < until;)
        terminal_read(terminal, 50);
    assert_lacks(screen_text(terminal), sandbox_path(""));
    assert_lacks(screen_text(terminal), "tests/data");
    buf_printf(&svg,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
               "xml:space=\"preserve\" shape-rendering=\"crispEdges\" "
               "font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" "
               "font-size=\"14.95\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
               shot->columns * CELL_WIDTH + 2 * MARGIN, shot->rows * CELL_HEIGHT + 2 * MARGIN,
               look_at(terminal, 1, 0, &corner).paper);
    for (int row = 0; row < shot->rows; row++)
        for (int column = 0; column < shot->columns;)
            column = draw_run(terminal, row, column, &svg);
    buf_puts(&svg, "</svg>\n");
    assert_true(
        file_replace(text_of("screenshots/%s.svg", shot->name), svg.data, svg.length, 0644, &err));
    buf_release(&svg);
}

static void draw_every_shot(void **state)
{
    for (size_t i = 0; i < COUNT_OF(shots); i++) {
        draw_shot(&shots[i]);
        expect(0, gpuadm("demo reset"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { TEST(draw_every_shot) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
