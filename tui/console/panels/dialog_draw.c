#include "tui/console/panels/dialog.h"

enum { WIDEST = 92, MARGIN = 2, PICK_GAP = 2, FOOTER_ROWS = 6, MOST_PROBLEM_ROWS = 3 };

static const char *label_of(const struct field *field)
{
    return text_or(field->label, field->name);
}

static void draw_choices(struct arena *scratch, struct pen pen, const struct input *input,
                         bool has_focus)
{
    string_list choices = field_spellings(scratch, input->field);
    const char *text = buf_text(&input->edit.text);
    enum role role = has_focus ? ROLE_SELECTED : ROLE_TEXT;

    if (input->field->type == FIELD_SWITCH) {
        pen_write(&pen, role, streq(text, "true") ? "[x]" : "[ ]");
        return;
    }
    if (pen.x + text_columns(strings_join(scratch, &choices, "  ")) + 2 > pen.end)
        choices = (string_list){ &text, 1 };
    vec_each(choice, &choices) {
        bool chosen = streq(*choice, text);

        pen_write(&pen, chosen ? role : ROLE_MUTED,
                  arena_printf(scratch, chosen ? "‹%s›" : " %s ", *choice));
    }
}

static void draw_input(struct arena *scratch, struct pen pen, const struct input *input,
                       int label_width, bool has_focus)
{
    const struct field *field = input->field;
    int value_x = pen.x + label_width;

    pen_write(&pen, has_focus ? ROLE_ACCENT : ROLE_MUTED,
              arena_printf(scratch, "%s%s%s", has_focus ? "▸ " : "  ", label_of(field),
                           field->flags & FIELD_REQUIRED ? "*" : ""));
    pen.x = value_x;
    if (field->type == FIELD_CHOICE || field->type == FIELD_SWITCH)
        draw_choices(scratch, pen, input, has_focus);
    else if (field->type == FIELD_DOCUMENT)
        pen_write(
            &pen, has_focus ? ROLE_SELECTED : ROLE_TEXT,
            arena_printf(scratch, "[ Edit %zu lines… ]",
                         strings_split(scratch, buf_text(&input->edit.text), '\n').count - 1));
    else
        line_edit_draw(&input->edit, pen, has_focus ? ROLE_INPUT : ROLE_TEXT, has_focus, "");
}

static void describe_problem(const struct dialog *dialog, struct page *page)
{
    page_line(page, ROLE_ERROR, "✗ ");
    page_hang(page);
    page_put(page, ROLE_ERROR, "%s", dialog->problem.message);
}

static void draw_inputs(struct hotspots *spots, const struct dialog *dialog, struct arena *scratch,
                        struct rect area)
{
    int label_width = 0, spare = dialog->problem.code && dialog->at_fault ? MOST_PROBLEM_ROWS : 0;
    size_t first = (size_t)max_int(
        0, min_int((int)dialog->focus,
                   (int)dialog->focus + 1 + min_int(spare, area.height / 3) - area.height));

    vec_each(input, &dialog->inputs)
        label_width = max_int(label_width, text_columns(label_of(input->field)) + 5);
    for (size_t i = first; i < dialog->inputs.count && area.height > 0; i++) {
        const struct input *input = &dialog->inputs.items[i];
        struct page problem = { scratch };
        struct rect row = rect_take_top(&area, 1), beside;

        on_click(spots, row, dialog_focus, (int)i);
        draw_input(scratch, pen_in(row, 0), input, label_width, i == dialog->focus);
        if (!dialog->problem.code || input != dialog->at_fault)
            continue;
        describe_problem(dialog, &problem);
        beside = (struct rect){ area.x + label_width, area.y, area.width - label_width,
                                min_int(area.height, MOST_PROBLEM_ROWS) };
        rect_take_top(&area, min_int(draw_page(beside, &problem), MOST_PROBLEM_ROWS));
    }
}

/* Scrolled so that the one that has been picked shows. */
static void draw_picks(const struct dialog *dialog, struct pen pen)
{
    const char *typed = buf_text(&dialog->inputs.items[dialog->focus].edit.text);
    const string_list *picks = &dialog->picks;
    size_t picked = picks->count, first;
    int room;

    for (size_t i = 0; i < picks->count; i++)
        if (ends_with(typed, picks->items[i]) &&
            (picked == picks->count || strlen(picks->items[i]) > strlen(picks->items[picked])))
            picked = i;
    pen_write(&pen, ROLE_MUTED, "Here: ");
    first = picked < picks->count ? picked : 0;
    room = pen.end - pen.x - text_columns(picks->items[first]) - 1;
    while (first > 0 && (room -= text_columns(picks->items[first - 1]) + PICK_GAP) >= 0)
        first--;
    for (size_t i = first; i < picks->count && pen.x < pen.end; i++) {
        pen_write(&pen, i == picked ? ROLE_SELECTED : ROLE_ACCENT, picks->items[i]);
        pen.x += PICK_GAP;
    }
}

static void draw_footer(const struct dialog *dialog, struct arena *scratch, struct rect area)
{
    struct page page = { scratch };
    struct page help = { scratch };

    page_text(&help, ROLE_MUTED, dialog->inputs.items[dialog->focus].field->help);

    rect_take_top(&area, draw_page(area, &help));
    if (dialog->picks.count > 0)
        draw_picks(dialog, pen_in(rect_take_top(&area, 1), 0));
    if (dialog->problem.code && !dialog->at_fault)
        describe_problem(dialog, &page);
    draw_page(area, page.lines.count ? &page : &dialog->preview);
}

/* Returns the inside. On a narrow screen it takes all the room. */
static struct rect draw_frame(const struct dialog *dialog, struct rect area)
{
    int wanted = (int)dialog->inputs.count + MOST_PROBLEM_ROWS + FOOTER_ROWS + 3;
    int height = min_int(area.height, wanted);
    struct rect box = { area.x + (area.width - WIDEST) / 2, area.y + (area.height - height) / 3,
                        WIDEST, height };

    if (area.width < WIDEST + 4 * MARGIN)
        return draw_box(area, dialog->title);
    screen_fade(area);
    draw_blank(rect_inset(box, -MARGIN, 0));
    return draw_box(box, dialog->title);
}

void dialog_draw(struct console *console, struct panel *panel, struct rect area)
{
    const struct dialog *dialog = (const struct dialog *)panel;
    struct rect inside = draw_frame(dialog, area);
    struct rect footer = rect_take_bottom(&inside, min_int(FOOTER_ROWS, inside.height / 2));
    bool scrolls = inside.height < (int)dialog->inputs.count;
    struct arena scratch = { 0 };

    rect_take_top(&inside, inside.height > (int)dialog->inputs.count);
    draw_inputs(&console->hotspots, dialog, &scratch, inside);
    draw_rule(rect_take_top(&footer, 1), "",
              scrolls
                  ? arena_printf(&scratch, "field %zu/%zu", dialog->focus + 1, dialog->inputs.count)
                  : "");
    draw_footer(dialog, &scratch, footer);
    arena_release(&scratch);
}
