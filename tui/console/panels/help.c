/* The help page, from the keymap as it is now. */
#include "tui/console/panels/panels.h"

#include "tui/console/directive.h"
#include "tui/console/panels/browser.h"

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
    define(page, ":KIND",
           "The objects of a kind, such as :jobs, :notebooks or :deploy. After it or a view may "
           "come a project, KEY=VALUE or /FILTER");
    define(page, ":COMMAND", "Any batch command; :help lists them");
}

static void describe_columns(struct page *page, const struct table *table)
{
    if (table->is_map) {
        page_heading(page, table->title);
        define(page, "A cell",
               "One accelerator; the pane tells who holds it, and Enter opens that");
        define(page, "", gpu_map_legend(page->arena, MAP_NAMED, table));
        define(page, "If that is too many", gpu_map_legend(page->arena, MAP_NODES, table));
        return;
    }
    page_heading(page, table->title ? table->title : "Columns");
    for (const struct column *column = table->columns; column->title; column++)
        if (column->help)
            define(page, column->title, column->help);
}

static void write_help(struct page *page, const void *context)
{
    const struct browser *browser = context;
    const struct keymap *keymap = &browser->console->keymap;

    if (browser->view)
        describe_group(page, keymap_group(keymap, browser->view->name));
    for (size_t i = 0; i < browser->grid_count; i++)
        if (browser->grids[i].table)
            describe_columns(page, browser->grids[i].table);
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
    (void)unused;
    while (!browser_of(panel))
        panel = panel->below;
    push_page(console, "Help", write_help, panel);
}
