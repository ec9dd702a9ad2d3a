/* What keys do in a dialog. */
#include "tui/console/panels/dialog.h"

#include "core/base/words.h"
#include "tui/console/panels/panels.h"

#include <ctype.h>

static struct dialog *as_dialog(struct panel *panel)
{
    return (struct dialog *)panel;
}

static struct input *focused(struct dialog *dialog)
{
    return &dialog->inputs.items[dialog->focus];
}

static void recheck(struct console *console, struct dialog *dialog, bool thorough)
{
    dialog_check(console, dialog, thorough);
    dialog_find_picks(dialog);
}

void dialog_focus(struct console *console, struct panel *panel, int index)
{
    as_dialog(panel)->focus = (size_t)index;
    recheck(console, as_dialog(panel), false);
}

void dialog_pick(struct console *console, struct panel *panel, int index)
{
    dialog_take_pick(as_dialog(panel), (size_t)index);
    recheck(console, as_dialog(panel), false);
}

static void move_focus(struct console *console, struct panel *panel, int direction)
{
    struct dialog *dialog = as_dialog(panel);
    int count = (int)dialog->inputs.count, index = (int)dialog->focus;

    if (dialog->only && direction > 0)
        dialog_complete_path(dialog);
    do
        index = (index + direction + count) % count;
    while (dialog->inputs.items[index].hidden);
    dialog_focus(console, panel, index);
}

/* The neighbour of `text` in the list; from outside it, the first or the last. */
static const char *neighbour(const string_list *list, const char *text, int direction)
{
    for (size_t i = 0; i < list->count; i++)
        if (streq(list->items[i], text))
            return list->items[(i + (direction > 0 ? 1 : list->count - 1)) % list->count];
    return list->items[direction > 0 ? 0 : list->count - 1];
}

static void pick(struct console *console, struct panel *panel, int direction)
{
    int count = (int)as_dialog(panel)->picks.count, picked = (int)dialog_picked(as_dialog(panel));

    if (picked < count)
        dialog_pick(console, panel, (picked + direction + count) % count);
    else if (count > 0)
        dialog_pick(console, panel, direction > 0 ? 0 : count - 1);
}

static bool choose(struct arena *arena, struct input *input, const struct key *key)
{
    string_list choices = field_spellings(arena, input->field);
    const char *current = buf_text(&input->edit.text);

    if (!input->field->initial && input->field->type == FIELD_CHOICE && !*input->initial)
        vec_push(arena, &choices, "");
    if (key->code != PRESS_LEFT && key->code != PRESS_RIGHT && key->code != ' ' &&
        key->text.length == 0)
        return false;
    /* A letter goes to the next choice that starts with it. */
    for (size_t i = 0; i < choices.count; i++) {
        current = neighbour(&choices, current, key->code == PRESS_LEFT ? -1 : 1);
        if (key->text.length == 0 || key->code == ' ' ||
            tolower((unsigned char)*current) == tolower((unsigned char)*key->text.data)) {
            line_edit_set(&input->edit, current);
            break;
        }
    }
    return true;
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    struct dialog *dialog = as_dialog(panel);
    struct input *input = focused(dialog);
    enum field_type type = input->field->type;

    if (type == FIELD_DOCUMENT)
        return false;
    if (type == FIELD_CHOICE || type == FIELD_SWITCH ? !choose(&dialog->check_arena, input, key)
                                                     : !line_edit_key(&input->edit, key))
        return false;
    input->touched = true;
    recheck(console, dialog, false);
    return true;
}

/* The dialog stays below what it opens, so that Escape comes back to what was typed. */
static bool go_on(struct console *console, struct dialog *dialog, bool from_editor)
{
    string_list words;

    dialog->submitted = true;
    if (dialog_is_current(dialog))
        recheck(console, dialog, true);
    if (dialog->problem.code) {
        dialog->focus =
            dialog->at_fault ? (size_t)(dialog->at_fault - dialog->inputs.items) : dialog->focus;
        dialog_find_picks(dialog);
        return false;
    }
    if (from_editor)
        panel_pop(console, NULL, 0);
    if (dialog_words(dialog, &dialog->check_arena, &words, &dialog->problem))
        run_form(console, &words);
    return true;
}

static bool save_document(struct console *console, void *context, struct error *err)
{
    struct dialog *dialog = context;

    if (go_on(console, dialog, true))
        return true;
    *err = dialog->problem;
    if (!dialog->at_fault || dialog->at_fault->field->type == FIELD_DOCUMENT)
        return false;
    panel_pop(console, NULL, 0);
    return true;
}

static void submit(struct console *console, struct panel *panel, int unused)
{
    struct dialog *dialog = as_dialog(panel);

    (void)unused;
    if (focused(dialog)->field->type == FIELD_DOCUMENT)
        push_editor(console, dialog->title, &focused(dialog)->edit, save_document, dialog);
    else
        go_on(console, dialog, false);
}

static void add_hints(const struct console *console, const struct panel *panel, struct hints *hints)
{
    const struct dialog *dialog = (const struct dialog *)panel;
    enum field_type type = dialog->inputs.items[dialog->focus].field->type;

    hints_add(hints, keymap_key(&console->keymap, dialog_keys.name, "submit"),
              type == FIELD_DOCUMENT         ? "edit"
              : dialog->base.command->change ? "review"
              : dialog->only                 ? "open"
                                             : "run");
    if (dialog->picks.count > 0)
        hints_add(hints, keymap_key(&console->keymap, dialog_keys.name, "pick-next"), "pick");
    if (type == FIELD_CHOICE || type == FIELD_SWITCH)
        hints_add(hints, ' ', "change");
}

static int refresh(struct console *console, struct panel *panel)
{
    struct dialog *dialog = as_dialog(panel);
    int wait_ms = IDLE_MS;

    /* What Enter has found stays until the next key. */
    if (!(dialog->submitted && dialog->problem.code) &&
        throttle_due(&dialog->throttle, console, &wait_ms)) {
        recheck(console, dialog, false);
        throttle_done(&dialog->throttle, console);
    }
    return wait_ms;
}

static void release(struct panel *panel)
{
    vec_each(input, &as_dialog(panel)->inputs)
        buf_release(&input->edit.text);
    arena_release(&as_dialog(panel)->check_arena);
}

static const struct binding bindings[] = {
    { "submit", { PRESS_ENTER }, NULL, "Continue to the review, or run the command", submit },
    { "next", { PRESS_TAB, PRESS_DOWN }, "next", "The next field", move_focus, 1 },
    { "previous", { PRESS_BACK_TAB, PRESS_UP }, NULL, "The previous field", move_focus, -1 },
    { "pick-next",
      { CTRL_KEY('n'), PRESS_PAGE_DOWN },
      NULL,
      "The next value that the cluster offers",
      pick,
      1 },
    { "pick-previous",
      { CTRL_KEY('p'), PRESS_PAGE_UP },
      NULL,
      "The previous value that the cluster offers",
      pick,
      -1 },
    { "cancel", { PRESS_ESCAPE }, "cancel", "Close the dialog", panel_pop },
    { 0 },
};

const struct key_group dialog_keys = { "dialog", "In a dialog", KEYS_OF_ONE_PANEL, bindings,
                                       line_edit_takes };

/* Goes to what the line lacks. A problem that no input is at fault for must be spelled out. */
static void point_at_gap(struct console *console, struct dialog *dialog)
{
    dialog->submitted = true;
    dialog_check(console, dialog, true);
    if (dialog->at_fault)
        dialog->focus = (size_t)(dialog->at_fault - dialog->inputs.items);
    else if (dialog->problem.code && dialog->inputs.items->given)
        dialog->focus = 0;
    dialog->submitted =
        dialog->problem.code && (!dialog->at_fault || *input_text(dialog->at_fault));
}

static void open_document(struct console *console, struct dialog *dialog)
{
    vec_each(input, &dialog->inputs) {
        if (input->field->type == FIELD_DOCUMENT && !input->hidden) {
            dialog->focus = (size_t)(input - dialog->inputs.items);
            input->edit.cursor = 0;
            submit(console, &dialog->panel, 0);
        }
    }
}

void push_dialog(struct console *console, const string_list *words, struct dialog_start start)
{
    static const struct panel_type type = { dialog_draw, &dialog_keys, take_key,     add_hints,
                                            refresh,     release,      .modal = true };
    struct dialog *dialog = panel_push(console, &type, sizeof(*dialog));
    struct arena *arena = &dialog->panel.arena;
    string_list title = strings_copy(arena, words);
    struct input *wanted;

    dialog->only = start.question ? start.field : NULL;
    if (!prepare_call(console, arena, &title, &dialog->base, &console->message) ||
        !dialog_fill(console, dialog, &console->message)) {
        panel_pop(console, NULL, 0);
        return;
    }
    title = call_words(&dialog->base);
    dialog->title = arena_strdup(arena, text_or(start.question, words_join(arena, &title)));
    wanted = start.field ? dialog_input(dialog, start.field) : NULL;
    if (wanted) {
        wanted->forced = true;
        wanted->dormant = false;
        dialog->focus = (size_t)(wanted - dialog->inputs.items);
    } else if (start.incomplete) {
        point_at_gap(console, dialog);
    }
    if (dialog->submitted)
        dialog_find_picks(dialog);
    else
        recheck(console, dialog, false);
    if (dialog->prefilled && !start.field)
        open_document(console, dialog);
}
