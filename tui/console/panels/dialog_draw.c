/* A dialog on the screen: its inputs, and below them the help, the preview and the picks. */
#include "tui/console/panels/dialog.h"

#include "core/base/words.h"
#include "tui/console/panels/panels.h"

enum {
    WIDEST = 120,
    MARGIN = 4,
    WORD_GAP = 2,
    MORE_COLUMNS = 15, /* for "and 12 more" */
    COUNT_COLUMNS = 6, /* for " (12)" */
    LEAST_FOOTER_ROWS = 6,
    MOST_FOOTER_ROWS = 8,
    MOST_PROBLEM_ROWS = 3,
    MOST_LIST_ROWS = 20,
};

typedef VEC(struct rect) place_list;

/* Where the words from `first` on go, for as many as fit. It leaves room to count the others. */
static place_list flow(struct arena *scratch, const string_list *words, size_t first,
                       struct rect area)
{
    place_list places = { 0 };
    int x = 0, y = 0;

    for (size_t i = first; i < words->count; i++) {
        int columns = text_columns(words->items[i]), tail = i + 1 < words->count ? MORE_COLUMNS : 0;

        if (x > 0 && x + columns + (y == area.height - 1 ? tail : 0) > area.width) {
            x = 0;
            y++;
        }
        if (y >= area.height)
            break;
        columns = max_int(1, min_int(columns, area.width - (y == area.height - 1 ? tail : 0)));
        vec_push(scratch, &places, ((struct rect){ area.x + x, area.y + y, columns, 1 }));
        x += columns + WORD_GAP;
    }
    return places;
}

static int rows_of(const place_list *places, struct rect area)
{
    return places->count ? places->items[places->count - 1].y - area.y + 1 : 0;
}

static void draw_more(struct arena *scratch, const place_list *places, size_t total,
                      struct rect area)
{
    const struct rect *last;
    struct pen pen;

    if (places->count == 0 || places->count == total)
        return;
    last = &places->items[places->count - 1];
    pen = (struct pen){ last->x + last->width + WORD_GAP, last->y, area.x + area.width };
    pen_write(&pen, ROLE_MUTED, arena_printf(scratch, "and %zu more", total - places->count));
}

/* The first whole; the others without the start and the end that all of them share. */
static string_list abridged(struct arena *scratch, const string_list *words)
{
    const char *first = words->items[0];
    size_t length = strlen(first), head = length, tail = length;
    string_list short_words = { 0 };

    vec_each(word, words) {
        while (head > 0 && (strncmp(*word, first, head) != 0 || !strchr("-./", first[head - 1])))
            head--;
        while (tail > 0 &&
               (!ends_with(*word, first + length - tail) || !strchr("-./", first[length - tail])))
            tail--;
    }
    vec_each(word, words)
        vec_push(scratch, &short_words,
                 word == words->items || strlen(*word) <= head + tail
                     ? *word
                     : arena_printf(scratch, "%s%.*s%s", head ? "…" : "",
                                    (int)(strlen(*word) - head - tail), *word + head,
                                    tail ? "…" : ""));
    return short_words;
}

/* Returns the rows that it took. */
static int draw_list(struct arena *scratch, string_list words, enum role role, struct rect area)
{
    place_list places = flow(scratch, &words, 0, area);

    if (places.count < words.count) {
        words = abridged(scratch, &words);
        places = flow(scratch, &words, 0, area);
    }
    for (size_t i = 0; i < places.count; i++) {
        struct pen pen = pen_in(places.items[i], 0);

        pen_write(&pen, role, words.items[i]);
    }
    draw_more(scratch, &places, words.count, area);
    return rows_of(&places, area);
}

/* An input that shows. */
struct entry {
    const struct input *input;
    bool has_focus;
    string_list words; /* of a repeated field */
    int list_rows;     /* that they need besides its own row, if they do not fit on it */
};

struct layout {
    VEC(struct entry) entries;
    size_t focus;
    int label_width, list_rows;
};

static const char *label_of(const struct field *field)
{
    return text_or(field->label, field->name);
}

static bool is_counted(const struct field *field)
{
    return (field->flags & FIELD_REPEATED) && (field->flags & FIELD_REQUIRED);
}

static void measure_list(struct arena *scratch, struct entry *entry, int width)
{
    const char *text = input_text(entry->input);
    bool overflows = text_columns(text) >= width;
    struct error ignored;
    place_list places;

    if (entry->input->field->flags & FIELD_REPEATED)
        words_next(scratch, &text, &entry->words, &ignored);
    if (!overflows || entry->words.count < 2)
        return;
    places = flow(scratch, &entry->words, 0, (struct rect){ 0, 0, width, MOST_LIST_ROWS });
    entry->list_rows = places.items[places.count - 1].y + entry->has_focus;
}

/* The labels' width counts the hidden inputs too, so that values stay where they are. */
static struct layout lay_out(struct arena *scratch, const struct dialog *dialog, int width)
{
    struct layout layout = { 0 };

    vec_each(input, &dialog->inputs)
        layout.label_width =
            max_int(layout.label_width, text_columns(label_of(input->field)) + 5 +
                                            (is_counted(input->field) ? COUNT_COLUMNS : 0));
    vec_each(input, &dialog->inputs) {
        struct entry entry = { input, input == &dialog->inputs.items[dialog->focus] };

        if (input->hidden)
            continue;
        measure_list(scratch, &entry, width - layout.label_width);
        layout.list_rows += entry.list_rows;
        layout.focus = entry.has_focus ? layout.entries.count : layout.focus;
        vec_push(scratch, &layout.entries, entry);
    }
    return layout;
}

static void draw_choices(struct arena *scratch, struct pen pen, const struct entry *entry)
{
    string_list choices = field_spellings(scratch, entry->input->field);
    const char *text = input_text(entry->input);
    enum role role = entry->has_focus ? ROLE_SELECTED : ROLE_TEXT;

    if (entry->input->field->type == FIELD_SWITCH) {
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

static void draw_label(struct arena *scratch, struct pen pen, const struct entry *entry)
{
    const struct field *field = entry->input->field;

    pen_write(&pen, entry->has_focus ? ROLE_ACCENT : ROLE_MUTED,
              arena_printf(scratch, "%s%s%s", entry->has_focus ? "▸ " : "  ", label_of(field),
                           field->flags & FIELD_REQUIRED ? "*" : ""));
    if (is_counted(field) && entry->words.count > 1)
        pen_write(&pen, ROLE_TEXT, arena_printf(scratch, " (%zu)", entry->words.count));
}

/* What leaving the input empty means, if that is known. */
static const char *ghost_of(struct arena *scratch, const struct dialog *dialog,
                            const struct input *input)
{
    const char *name = input->field->name, *meaning = labels_value(&dialog->facts, name);

    if (streq(name, "namespace"))
        meaning = text_or(dialog->base.namespace, meaning);
    return *meaning && !*input_text(input) ? arena_printf(scratch, "(%s)", meaning) : "";
}

/* Returns the rows that it took. */
static int draw_value(struct arena *scratch, const struct dialog *dialog, const struct entry *entry,
                      struct rect area)
{
    const struct input *input = entry->input;
    enum field_type type = input->field->type;
    struct pen pen = pen_in(area, 0);

    if (type == FIELD_CHOICE || type == FIELD_SWITCH) {
        draw_choices(scratch, pen, entry);
    } else if (type == FIELD_DOCUMENT) {
        pen_write(&pen, entry->has_focus ? ROLE_SELECTED : ROLE_TEXT,
                  arena_printf(scratch, "[ Edit %zu lines… ]",
                               strings_split(scratch, input_text(input), '\n').count - 1));
    } else if (entry->has_focus || entry->list_rows == 0) {
        line_edit_draw(&input->edit, pen, entry->has_focus ? ROLE_INPUT : ROLE_TEXT,
                       entry->has_focus, ghost_of(scratch, dialog, input));
        rect_take_top(&area, 1);
        if (area.height > 0)
            return 1 + draw_list(scratch, entry->words, ROLE_MUTED, area);
    } else {
        return draw_list(scratch, entry->words, ROLE_TEXT, area);
    }
    return 1;
}

/* Messages are written for the command line, so the flags in them become labels. */
static void describe_problem(const struct dialog *dialog, struct page *page)
{
    const char *text = dialog->problem.message, *advice = strstr(text, "; ");

    if (dialog->only && advice && strstr(advice, dialog->only))
        text = arena_strndup(page->arena, text, (size_t)(advice - text));
    page_line(page, ROLE_ERROR, "✗ ");
    page_hang(page);
    for (const char *flag; (flag = strstr(text, "--"));) {
        size_t length = strspn(flag, "-abcdefghijklmnopqrstuvwxyz");
        const struct input *input =
            dialog_input(dialog, arena_strndup(page->arena, flag + 2, length - 2));

        if (input && (flag == text || flag[-1] == ' '))
            page_put(page, ROLE_ERROR, "%.*s\"%s\"", (int)(flag - text), text,
                     label_of(input->field));
        else
            page_put(page, ROLE_ERROR, "%.*s", (int)(flag + length - text), text);
        text = flag + length;
    }
    page_put(page, ROLE_ERROR, "%s", text);
}

/* Returns how many inputs it had no room for. */
static size_t draw_inputs(struct hotspots *spots, struct arena *scratch,
                          const struct dialog *dialog, const struct layout *layout,
                          struct rect area)
{
    int problem_rows = dialog->problem.code && dialog->at_fault ? MOST_PROBLEM_ROWS : 0;
    int spare = max_int(0, area.height - (int)layout->entries.count - problem_rows);
    int focus = (int)layout->focus;
    size_t first = (size_t)max_int(
        0, min_int(focus, focus + 1 + min_int(problem_rows, area.height / 3) - area.height));
    size_t next = first;
    struct rect values = { area.x + layout->label_width, area.y, area.width - layout->label_width,
                           area.height };

    for (; next < layout->entries.count && values.height > 0; next++) {
        const struct entry *entry = &layout->entries.items[next];
        struct rect rows = values, below;
        struct page problem = { scratch };

        rows.height = min_int(rows.height, 1 + min_int(spare, entry->list_rows));
        rows = rect_take_top(&values, draw_value(scratch, dialog, entry, rows));
        spare -= rows.height - 1;
        rows = (struct rect){ area.x, rows.y, area.width, rows.height };
        on_click(spots, rows, dialog_focus, (int)(entry->input - dialog->inputs.items));
        draw_label(scratch, pen_in(rows, 0), entry);
        if (!dialog->problem.code || entry->input != dialog->at_fault)
            continue;
        describe_problem(dialog, &problem);
        below = values;
        below.height = min_int(below.height, MOST_PROBLEM_ROWS);
        rect_take_top(&values, min_int(draw_page(below, &problem), MOST_PROBLEM_ROWS));
    }
    return layout->entries.count - (next - first);
}

/* Draws the page of them that holds the one that has been picked, and returns its rows. */
static int draw_picks(struct console *console, struct arena *scratch, const struct dialog *dialog,
                      struct rect area)
{
    bool are_paths = dialog->inputs.items[dialog->focus].field->type == FIELD_PATH;
    int key = keymap_key(&console->keymap, dialog_keys.name, "pick-next");
    size_t picked = dialog_picked(dialog), first = 0;
    struct pen pen = pen_in(area, 0);
    string_list words = { 0 };
    place_list places;

    vec_each(pick, &dialog->picks)
        vec_push(scratch, &words,
                 are_paths && strchr(*pick, '/') ? strrchr(*pick, '/') + 1 : *pick);
    pen_write(&pen, ROLE_MUTED,
              key ? arena_printf(scratch, "Pick with %s: ", key_label(scratch, key)) : "Pick: ");
    area = (struct rect){ pen.x, area.y, pen.end - pen.x, area.height };
    places = flow(scratch, &words, first, area);
    while (picked < words.count && places.count > 0 && picked >= first + places.count)
        places = flow(scratch, &words, first += places.count, area);
    for (size_t i = 0; i < places.count; i++) {
        pen = pen_in(places.items[i], 0);
        on_click(&console->hotspots, places.items[i], dialog_pick, (int)(first + i));
        pen_write(&pen, first + i == picked ? ROLE_SELECTED : ROLE_ACCENT, words.items[first + i]);
    }
    draw_more(scratch, &places, words.count - first, area);
    return rows_of(&places, area);
}

static void draw_footer(struct console *console, struct arena *scratch, const struct dialog *dialog,
                        struct rect area)
{
    struct page help = { scratch }, problem = { scratch };
    const struct page *result = &dialog->preview;
    struct rect measure = { .width = area.width };
    int result_rows;

    page_text(&help, ROLE_MUTED, dialog->inputs.items[dialog->focus].field->help);
    rect_take_top(&area, draw_page(area, &help));
    if (dialog->problem.code && !dialog->at_fault) {
        describe_problem(dialog, &problem);
        result = &problem;
    }
    result_rows = draw_page(measure, result);
    if (dialog->picks.count > 0 && area.height > 0) {
        struct rect rows = area;

        rows.height = max_int(1, area.height - result_rows);
        rect_take_top(&area, draw_picks(console, scratch, dialog, rows));
    }
    draw_page(area, result);
}

/* Its top does not move when inputs come and go. Where little would be left, it takes all. */
static struct rect place_box(const struct dialog *dialog, struct rect area, int input_rows)
{
    int around = MOST_FOOTER_ROWS + 2, tallest = (int)dialog->inputs.count + MOST_LIST_ROWS / 2;

    if (area.height < input_rows + around + MARGIN || area.height < 24)
        return area;
    rect_take_top(&area, min_int(max_int(0, area.height - tallest - around) / 3,
                                 area.height - input_rows - around));
    return rect_take_top(&area, input_rows + around);
}

void dialog_draw(struct console *console, struct panel *panel, struct rect area)
{
    const struct dialog *dialog = (const struct dialog *)panel;
    int margin = area.width < 100 ? 0 : max_int(MARGIN, (area.width - WIDEST) / 2);
    struct arena scratch = { 0 };
    struct rect inside = rect_inset(area, margin, 0), footer;
    struct layout layout = lay_out(&scratch, dialog, rect_inset(inside, 2, 1).width);
    int input_rows = 1 + (int)layout.entries.count + layout.list_rows + MOST_PROBLEM_ROWS;
    size_t unseen;

    inside = draw_box(place_box(dialog, inside, input_rows), dialog->title);
    footer =
        rect_take_bottom(&inside, max_int(min_int(LEAST_FOOTER_ROWS, inside.height / 2),
                                          min_int(MOST_FOOTER_ROWS, inside.height - input_rows)));
    rect_take_top(&inside, inside.height > (int)layout.entries.count);
    unseen = draw_inputs(&console->hotspots, &scratch, dialog, &layout, inside);
    draw_rule(
        rect_take_top(&footer, 1), "",
        unseen ? arena_printf(&scratch, "field %zu of %zu", layout.focus + 1, layout.entries.count)
               : "");
    draw_footer(console, &scratch, dialog, footer);
    arena_release(&scratch);
}
