#include "tui/console/places.h"

#include "forms/overview_forms.h"
#include "tui/cli/operand.h"
#include "tui/console/panels/panels.h"

/* NULL if no view is made for the kind. */
static const struct view_type *view_of_kind(struct arena *arena, const struct kind *kind)
{
    for (const struct view_type *const *view = view_types; *view; view++) {
        string_list names = strings_split(arena, text_or((*view)->kinds, ""), ' ');

        if (strings_contain(&names, kind->name))
            return *view;
    }
    return NULL;
}

/* "NetworkPolicies": the plural, with the capitals of the name. */
static const char *plural_name(struct arena *arena, const struct kind *kind)
{
    int stem = (int)strlen(kind->name) - 1;

    return arena_printf(arena, "%.*s%s", stem, kind->name, kind->plural + stem);
}

/* `node cordon` is a command, and `nodes vision` a place. */
static bool starts_a_command(struct arena *arena, const char *word)
{
    return command_find(word) || command_words_after(arena, arena_printf(arena, "%s ", word)).count;
}

bool open_place(struct console *console, struct arena *arena, const string_list *words)
{
    const char *name = words->items[0], *argument = words->count > 1 ? words->items[1] : "";
    const struct view_type *view = view_find(name);
    const struct kind *kind =
        !view && kinds_called(name) ? kind_get(kind_first(kinds_called(name))) : NULL;
    const char *title, *filter = NULL;
    string_list list;

    if ((!view && !kind) || words->count > 2 || (*argument && starts_a_command(arena, name)))
        return false;
    if (kind && (view = view_of_kind(arena, kind)))
        kind = NULL;
    list = strings_split(arena, kind ? arena_printf(arena, "get %s", name) : view->list, ' ');
    title = kind ? plural_name(arena, kind) : view->title;
    if (*argument == '/') {
        filter = argument + 1;
    } else if (strpbrk(argument, "=!")) {
        filter = arena_printf(arena, "-l %s", argument);
    } else if (streq(argument, "all")) {
        vec_push(arena, &list, "-A");
    } else if (*argument) {
        vec_push(arena, &list, arena_printf(arena, "--namespace=%s", argument));
        title = arena_printf(arena, "%s in %s", title, argument);
    }
    open_view_of(console, kind ? view_find("objects") : view, &list, title);
    if (filter)
        filter_view(console, filter);
    return true;
}

string_list place_names(struct arena *arena)
{
    string_list names = view_names(arena), kinds = suggest_kinds(arena, NULL);

    vec_each(kind, &kinds)
        strings_add_once(arena, &names, *kind);
    return names;
}
