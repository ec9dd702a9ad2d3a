/* What keys do in a dialog. */
#include "tui/console/panels/dialog.h"

#include "core/base/file.h"
#include "core/base/words.h"
#include "tui/cli/complete.h"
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

/* Where the value that is being typed starts. */
static size_t value_start(const struct input *input)
{
    return input->field->flags & FIELD_REPEATED
               ? word_start(buf_text(&input->edit.text), input->edit.text.length)
               : 0;
}

/* What is in the folder that has been typed so far, less the names that would need quotes. */
static string_list paths_beside(struct arena *arena, const char *typed)
{
    const char *slash = strrchr(typed, '/');
    const char *folder = arena_strndup(arena, typed, slash ? (size_t)(slash - typed) + 1 : 0);
    string_list names = { 0 }, paths = { 0 };
    struct error ignored;

    folder_list(arena, text_or(folder, "."), &names, &ignored);
    vec_each(name, &names)
        if (!strpbrk(*name, " '\"\\#"))
            vec_push(arena, &paths, arena_printf(arena, "%s%s", folder, *name));
    return paths;
}

/* What a shell would complete there, whatever has been typed beyond a kind. */
static string_list offers(struct dialog *dialog, const struct field *field, const char *typed)
{
    struct arena *arena = &dialog->check_arena;
    size_t kind = field->flags & FIELD_TYPED && strchr(typed, '/') ? strcspn(typed, "/") + 1 : 0;
    struct cursor cursor = { dialog_so_far(dialog, arena), .field = field, .lead = "",
                             .typed = arena_strndup(arena, typed, kind) };
    string_list words = { 0 };
    completion_list found;

    if (field->type == FIELD_PATH)
        return paths_beside(arena, typed);
    if (field->type == FIELD_CHOICE || field->type == FIELD_SWITCH)
        return words;
    found = cursor_completions(&cursor, false);
    vec_each(offer, &found)
        vec_push(arena, &words, arena_strdup(arena, offer->word));
    return words;
}

/* Those that hold what was typed or, if that is one of them or none does, all. */
static void find_picks(struct dialog *dialog)
{
    const struct input *input = focused(dialog);
    const char *typed = buf_text(&input->edit.text) + value_start(input);
    string_list all = offers(dialog, input->field, typed);
    bool is_one_of_them = strings_contain(&all, typed);

    dialog->picks = (string_list){ 0 };
    vec_each(pick, &all)
        if (!is_one_of_them && strcasestr(*pick, typed))
            vec_push(&dialog->check_arena, &dialog->picks, *pick);
    dialog->picks = dialog->picks.count ? dialog->picks : all;
}

static void recheck(struct console *console, struct dialog *dialog, bool thorough)
{
    dialog_check(console, dialog, thorough);
    find_picks(dialog);
}

void dialog_focus(struct console *console, struct panel *panel, int index)
{
    as_dialog(panel)->focus = (size_t)index;
    recheck(console, as_dialog(panel), false);
}

static void move_focus(struct console *console, struct panel *panel, int direction)
{
    int count = (int)as_dialog(panel)->inputs.count;

    dialog_focus(console, panel, ((int)as_dialog(panel)->focus + direction + count) % count);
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
    struct dialog *dialog = as_dialog(panel);
    struct input *input = focused(dialog);
    size_t start = value_start(input);
    const char *choice;

    if (dialog->picks.count == 0)
        return;
    choice = neighbour(&dialog->picks, buf_text(&input->edit.text) + start, direction);
    input->edit.cursor = input->edit.text.length;
    line_edit_erase_to(&input->edit, start);
    line_edit_insert(&input->edit, choice);
    recheck(console, dialog, false);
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
        find_picks(dialog);
        return false;
    }
    if (from_editor)
        panel_pop(console, NULL, 0);
    if (dialog_words(dialog, &dialog->check_arena, &words, &dialog->problem))
        run_words(console, &words, false);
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

void push_dialog(struct console *console, const string_list *words)
{
    static const struct panel_type type = {
        dialog_draw, &dialog_keys, take_key,       add_hints,
        refresh,     release,      .floats = true, .modal = true
    };
    struct dialog *dialog = panel_push(console, &type, sizeof(*dialog));
    struct arena *arena = &dialog->panel.arena;
    string_list title = strings_copy(arena, words);

    if (!prepare_call(console, arena, &title, &dialog->base, &console->message) ||
        !dialog_fill(dialog, &console->message)) {
        panel_pop(console, NULL, 0);
        return;
    }
    title = call_words(&dialog->base);
    dialog->title = words_join(arena, &title);
    vec_each(input, &dialog->inputs) {
        if (input->field->type == FIELD_DOCUMENT) {
            dialog->focus = (size_t)(input - dialog->inputs.items);
            input->edit.cursor = 0;
            submit(console, &dialog->panel, 0);
        }
    }
}
