/* The help page, from the keymap as it is now. */
#include "tui/console/panels/panels.h"

#include "tui/console/directive.h"

enum { KEYS_WIDTH = 20 };

static void define(struct page *page, const char *keys, const char *meaning)
{
    page_line(page, ROLE_ACCENT, "  %s%*s", keys, max_int(1, KEYS_WIDTH - text_columns(keys)), "");
    page_hang(page);
    page_put(page, ROLE_TEXT, "%s", meaning);
}

void describe_binding(struct page *page, const struct binding *binding)
{
    if (binding->keys[0])
        define(page, binding_keys(page->arena, binding), binding->help);
}

static void describe_group(struct page *page, const struct key_group *group)
{
    if (group->bindings.count > 0)
        page_heading(page, group->title);
    vec_each(binding, &group->bindings)
        describe_binding(page, binding);
}

static void describe_views(struct page *page, const struct keymap *keymap)
{
    page_heading(page, "Views");
    for (const struct view_type *const *view = view_types; *view; view++) {
        int key = keymap_key(keymap, TAB_KEYS, (*view)->name);

        define(page,
               arena_printf(page->arena, "%-2s :%s", key ? key_label(page->arena, key) : "",
                            (*view)->name),
               (*view)->summary);
        if ((*view)->alias)
            page_put(page, ROLE_MUTED, "; also :%s", (*view)->alias);
    }
}

static void describe_prompt(struct page *page)
{
    page_heading(page, "At the : prompt");
    for (const struct directive *directive = directives; directive->name; directive++)
        define(page, arena_printf(page->arena, ":%s %s", directive->name, directive->usage),
               directive->alias
                   ? arena_printf(page->arena, "%s; also :%s", directive->help, directive->alias)
                   : directive->help);
    define(page, ":COMMAND", "Any batch command; :help lists them");
}

static void write_help(struct page *page, const void *context)
{
    const struct console *console = context;
    const struct keymap *keymap = &console->keymap;

    describe_group(page, keymap_group(keymap, console->view->name));
    vec_each(group, &keymap->groups)
        if (group->defaults && group->reach != KEYS_OF_ONE_PANEL)
            describe_group(page, group);
    describe_views(page, keymap);
    describe_prompt(page);
    vec_each(group, &keymap->groups)
        if (group->reach == KEYS_OF_ONE_PANEL)
            describe_group(page, group);
    page_gap(page);
    page_line(page, ROLE_MUTED, "Keys can be changed in %s; `man gpuadm` lists their names.",
              settings_path(page->arena));
}

void show_help(struct console *console, struct panel *panel, int unused)
{
    (void)panel, (void)unused;
    push_page(console, "Help", write_help, console);
}
