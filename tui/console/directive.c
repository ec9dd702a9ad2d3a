#include "tui/console/directive.h"

#include "core/model/names.h"
#include "core/source/live/live.h"
#include "forms/suggest.h"
#include "tui/console/panels/panels.h"

static bool set_namespace(struct console *console, const char *name, struct error *err)
{
    struct arena scratch = { 0 };
    bool all = !*name || streq(name, "all");
    const char *complaint = all ? NULL : name_complaint(&scratch, NAME_DNS_LABEL, name);
    bool ok = !complaint || fail(err, ERROR_INVALID, "%s", complaint);

    arena_release(&scratch);
    if (!ok)
        return false;
    xreplace(&console->namespace, all ? NULL : name);
    console->fault_throttle = (struct throttle){ 0 };
    /* With partial rights the source has to be told which project to try. */
    if (console->source->type == SOURCE_LIVE &&
        !cluster_knows(&console->source->cluster, KIND_BIT(KIND_POD)))
        return console_switch_context(console, console->source->label, err);
    reopen_view(console);
    return true;
}

static string_list offer_namespaces(struct arena *arena, const struct console *console)
{
    return suggest_namespaces(arena, &console->source->cluster);
}

static string_list offer_contexts(struct arena *arena, const struct console *console)
{
    (void)arena;
    return console->source->type == SOURCE_LIVE ? live_kubeconfig(console->source)->contexts
                                                : (string_list){ 0 };
}

static bool set_context(struct console *console, const char *name, struct error *err)
{
    if (console->source->type != SOURCE_LIVE)
        return fail(err, ERROR_USAGE, "contexts come from a kubeconfig, and this is %s",
                    console->source->label);
    return console_switch_context(console, name, err);
}

static string_list offer_themes(struct arena *arena, const struct console *console)
{
    (void)console;
    return theme_names(arena);
}

static bool set_theme(struct console *console, const char *name, struct error *err)
{
    struct arena scratch = { 0 };
    struct theme theme;

    if (!theme_load(name, &theme, err))
        return false;
    screen_use_theme(&theme);
    console_say(console, "To keep this theme, put `theme: %s` in %s", name,
                settings_path(&scratch));
    arena_release(&scratch);
    return true;
}

static string_list offer_on_and_off(struct arena *arena, const struct console *console)
{
    (void)console;
    return strings_split(arena, "on off", ' ');
}

static bool set_mouse(struct console *console, const char *state, struct error *err)
{
    if (!streq(state, "on") && !streq(state, "off"))
        return fail(err, ERROR_USAGE, "the mouse is on or off, not \"%s\"", state);
    if (!screen_use_mouse(streq(state, "on")))
        return fail(err, ERROR_USAGE, "this terminal reports no mouse; is $TERM right?");
    console_say(console, "The mouse is %s", state);
    return true;
}

static bool suspend(struct console *console, const char *argument, struct error *err)
{
    (void)console, (void)argument, (void)err;
    screen_suspend();
    return true;
}

static bool quit(struct console *console, const char *argument, struct error *err)
{
    (void)argument, (void)err;
    return console->quitting = true;
}

const struct directive directives[] = {
    { "namespace", "ns", "NAME|all", "Show only one project", set_namespace, offer_namespaces },
    { "context", "ctx", "NAME", "Switch to another context of the kubeconfig", set_context,
      offer_contexts },
    { "theme", "skin", "NAME", "Switch the colours", set_theme, offer_themes },
    { "mouse", NULL, "on|off", "Click and scroll, or leave the mouse to the terminal", set_mouse,
      offer_on_and_off },
    { "suspend", "stop", "", "Suspend to the shell; fg returns", suspend },
    { "quit", "q", "", "Leave", quit },
    { 0 },
};

const struct directive *directive_find(const char *word)
{
    for (const struct directive *directive = directives; directive->name; directive++)
        if (streq(word, directive->name) || (directive->alias && streq(word, directive->alias)))
            return directive;
    return NULL;
}
