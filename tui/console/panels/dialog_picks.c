/* The values that a dialog offers for the input that has the focus. */
#include "tui/console/panels/dialog.h"

#include "core/base/file.h"
#include "tui/cli/complete.h"

/* Where the value that is being typed starts: in a list, after the last space or comma. */
static size_t value_start(const struct input *input)
{
    const char *text = buf_text(&input->edit.text), *comma;
    size_t start =
        input->field->flags & FIELD_REPEATED ? word_start(text, input->edit.text.length) : 0;

    comma = input->field->type == FIELD_PATH ? NULL : strrchr(text + start, ',');
    return comma ? (size_t)(comma + 1 - text) : start;
}

static const char *being_typed(const struct dialog *dialog)
{
    const struct input *input = &dialog->inputs.items[dialog->focus];

    return buf_text(&input->edit.text) + value_start(input);
}

/* What is in the folder that has been typed so far. In a list, less the names that need quotes. */
static string_list paths_beside(struct arena *arena, const struct field *field, const char *typed)
{
    const char *slash = strrchr(typed, '/');
    const char *folder = arena_strndup(arena, typed, slash ? (size_t)(slash - typed) + 1 : 0);
    string_list names = { 0 }, paths = { 0 };
    struct error ignored;

    folder_list(arena, path_from_home(arena, text_or(folder, ".")), &names, &ignored);
    vec_each(name, &names) {
        const char *path = arena_printf(arena, "%s%s", folder, *name);

        if ((field->flags & FIELD_REPEATED) && strpbrk(*name, " '\"\\#"))
            continue;
        if (!streq(field->placeholder, "DIR") || is_folder(path_from_home(arena, path)))
            vec_push(arena, &paths, path);
    }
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
        return paths_beside(arena, field, typed);
    if (field->type == FIELD_CHOICE || field->type == FIELD_SWITCH)
        return words;
    source_follow(cursor.call.source, cursor_needs(&cursor));
    found = cursor_completions(&cursor, false);
    vec_each(offer, &found)
        vec_push(arena, &words, arena_strdup(arena, offer->word));
    return words;
}

/* Those that hold what was typed or, if that is one of them or none does, all. */
void dialog_find_picks(struct dialog *dialog)
{
    const char *typed = being_typed(dialog);
    string_list all = offers(dialog, dialog->inputs.items[dialog->focus].field, typed);
    bool is_one_of_them = strings_contain(&all, typed);

    dialog->picks = (string_list){ 0 };
    vec_each(pick, &all)
        if (!is_one_of_them && strcasestr(*pick, typed))
            vec_push(&dialog->check_arena, &dialog->picks, *pick);
    dialog->picks = dialog->picks.count ? dialog->picks : all;
}

size_t dialog_picked(const struct dialog *dialog)
{
    const char *typed = being_typed(dialog);
    size_t index = 0;

    while (index < dialog->picks.count && !streq(dialog->picks.items[index], typed))
        index++;
    return index;
}

static void replace_value(struct dialog *dialog, const char *text)
{
    struct input *input = &dialog->inputs.items[dialog->focus];

    input->edit.cursor = input->edit.text.length;
    line_edit_erase_to(&input->edit, value_start(input));
    line_edit_insert(&input->edit, text);
}

void dialog_take_pick(struct dialog *dialog, size_t index)
{
    if (index < dialog->picks.count)
        replace_value(dialog, dialog->picks.items[index]);
}

void dialog_complete_path(struct dialog *dialog)
{
    struct arena *arena = &dialog->check_arena;
    string_list paths = strings_starting_with(arena, dialog->picks, being_typed(dialog));
    const char *first = paths.count ? paths.items[0] : being_typed(dialog);
    size_t shared = strlen(first);

    vec_each(path, &paths)
        while (strncmp(*path, first, shared) != 0 || (first[shared] & 0xc0) == 0x80)
            shared--;
    replace_value(
        dialog,
        arena_printf(arena, "%.*s%s", (int)shared, first,
                     paths.count == 1 && is_folder(path_from_home(arena, first)) ? "/" : ""));
}
