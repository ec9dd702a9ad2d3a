/* From a key to its handler, and the keys that no panel owns. */
#include "tui/console/panels/panels.h"

static bool run_binding(struct console *console, const char *group, int key)
{
    const struct binding *binding = keymap_find(&console->keymap, group, key);

    if (binding)
        binding->run(console, console->top, binding->argument);
    return binding != NULL;
}

static void say_unbound(struct console *console, int key)
{
    int help = keymap_key(&console->keymap, global_keys.name, "help");
    struct arena scratch = { 0 };

    if (key < PRESS_PASTE)
        console_say(
            console, "The key %s does nothing here%s%s", key_spelling(&scratch, key),
            console->read_only ? ", or is off under --read-only" : "",
            help ? arena_printf(&scratch, "; %s lists the keys", key_spelling(&scratch, help))
                 : "");
    arena_release(&scratch);
}

void console_handle(struct console *console, const struct key *key)
{
    const struct panel_type *type = console->top->type;
    const struct hotspot *spot = hotspot_at(&console->hotspots, key);

    if (key->code == PRESS_NOTHING)
        return;
    console->last_key = clock_ticks();
    if ((key->code == PRESS_ESCAPE || key->code == CTRL_KEY('c')) && job_stop_waiting(console))
        return;
    console_say(console, "%s", "");
    if (spot) {
        spot->run(console, console->top, spot->argument);
        return;
    }
    if ((type->key && type->key(console, console->top, key)) ||
        run_binding(console, type->keys->name, key->code) ||
        run_binding(console, universal_keys.name, key->code) || type->modal)
        return;
    if (!run_binding(console, global_keys.name, key->code) &&
        !run_binding(console, TAB_KEYS, key->code))
        say_unbound(console, key->code);
}

void open_tab(struct console *console, struct panel *panel, int index)
{
    (void)panel;
    open_view(console, view_types[index]);
}

static void step_tab(struct console *console, struct panel *panel, int direction)
{
    int count = 0, current = direction > 0 ? -1 : 0;

    for (; view_types[count] && view_types[count]->tab; count++)
        if (view_types[count] == console->view)
            current = count;
    if (count > 0)
        open_tab(console, panel, (current + direction + count) % count);
}

static void quit(struct console *console, struct panel *panel, int unused)
{
    (void)panel, (void)unused;
    console->quitting = true;
}

/* In a dialog, ctrl-c gives up the dialog and not the whole console. */
static void interrupt(struct console *console, struct panel *panel, int unused)
{
    (panel->type->modal ? panel_pop : quit)(console, panel, unused);
}

static void back_or_quit(struct console *console, struct panel *panel, int unused)
{
    (panel->below ? panel_pop : quit)(console, panel, unused);
}

static void redraw(struct console *console, struct panel *panel, int unused)
{
    (void)console, (void)panel, (void)unused;
    screen_invalidate();
}

static const struct binding global_bindings[] = {
    { "command", { ':' }, "command", "Open a view, or run any batch command", show_prompt },
    { "help", { '?', PRESS_F1 }, "help", "Explain the keys and the columns", show_help },
    { "next-tab", { PRESS_TAB, PRESS_RIGHT }, NULL, "Open the next tab", step_tab, 1 },
    { "previous-tab", { PRESS_BACK_TAB, PRESS_LEFT }, NULL, "Open the previous tab", step_tab, -1 },
    { "quit", { 'q' }, NULL, "Go back, or quit", back_or_quit },
    { 0 },
};

const struct key_group global_keys = { "global", "In every view", KEYS_OF_ALL_VIEWS,
                                       global_bindings };

static const struct binding universal_bindings[] = {
    { "redraw", { CTRL_KEY('l') }, NULL, "Draw the screen again", redraw },
    { "interrupt", { CTRL_KEY('c') }, NULL, "Cancel a dialog, or quit", interrupt },
    { 0 },
};

const struct key_group universal_keys = { "always", "Everywhere", KEYS_EVERYWHERE,
                                          universal_bindings, line_edit_takes };
