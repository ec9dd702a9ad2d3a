/* The : prompt: views, a few settings, and every batch command. */
#include "tui/console/panels.h"

#include "core/base/words.h"
#include "core/model/names.h"
#include "core/source/live.h"
#include "forms/suggest.h"
#include "tui/commands/complete.h"

struct prompt {
    struct panel panel;
    struct line_edit line;
    size_t recalled; /* how far back in the history it is */
};

/* `argument` is NULL if none was given. */
struct directive {
    const char *name, *alias, *usage, *help;
    bool (*run)(struct console *console, const char *argument, struct error *err);
    string_list (*offer)(struct arena *arena, const struct console *console);
};

static bool set_namespace(struct console *console, const char *name, struct error *err)
{
    struct arena scratch = { 0 };
    bool all = !name || streq(name, "all");
    const char *complaint = all ? NULL : name_complaint(&scratch, NAME_DNS_LABEL, name);
    bool ok = !complaint || fail(err, ERROR_INVALID, "%s", complaint);

    arena_release(&scratch);
    if (!ok)
        return false;
    xreplace(&console->namespace, all ? NULL : name);
    console->fault_pace = (struct pace){ 0 };
    /* With partial rights the source has to be told which project to try. */
    if (console->source->type == SOURCE_LIVE &&
        !cluster_knows(&console->source->cluster, KIND_BIT(KIND_POD)))
        return console_switch_context(console, console->source->label, err);
    open_view(console, console->view);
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
    struct theme theme;
    bool ok = theme_load(name, &theme, err);

    (void)console;
    if (ok)
        screen_use_theme(&theme);
    return ok;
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

static const struct directive directives[] = {
    { "namespace", "ns", "NAME|all", "Narrow the views to one project", set_namespace,
      offer_namespaces },
    { "context", "ctx", "NAME", "Switch to another context of the kubeconfig", set_context,
      offer_contexts },
    { "theme", "skin", "NAME", "Switch the colours", set_theme, offer_themes },
    { "suspend", "stop", "", "Back to the shell, until fg", suspend },
    { "quit", "q", "", "Leave", quit },
};

void describe_prompt(struct page *page)
{
    for (const struct view_type *const *view = view_types; *view; view++)
        describe_key(page,
                     arena_printf(page->arena, "%s %s", (*view)->name, text_or((*view)->alias, "")),
                     arena_printf(page->arena, "The %s view", (*view)->title));
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        describe_key(page,
                     arena_printf(page->arena, "%s %s", directives[i].alias, directives[i].usage),
                     directives[i].help);
    describe_key(page, "COMMAND", "Any batch command; `help` lists them, and Tab completes");
}

static const struct directive *find_directive(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (streq(word, directives[i].name) || streq(word, directives[i].alias))
            return &directives[i];
    return NULL;
}

static const struct view_type *find_view(struct arena *arena, const char *word)
{
    const struct view_type *const *view = view_types;

    while (*view && !streq(word, (*view)->name) && !streq(word, text_or((*view)->alias, "")) &&
           !streq(arena_printf(arena, "%ss", word), (*view)->name))
        view++;
    return *view;
}

static void obey(struct console *console, struct arena *arena, string_list words)
{
    const struct directive *directive = find_directive(words.items[0]);
    const struct view_type *view = words.count == 1 ? find_view(arena, words.items[0]) : NULL;
    string_list choices =
        directive && directive->offer ? directive->offer(arena, console) : (string_list){ 0 };

    if (view)
        open_view(console, view);
    else if (directive && words.count == 1 && choices.count > 0)
        console_say(console, "%s: %s", directive->name, strings_phrase(arena, &choices, 20));
    else if (directive)
        directive->run(console,
                       words.count > 1                 ? words.items[1]
                       : directive->run == set_context ? ""
                                                       : NULL,
                       &console->message);
    else
        run_words(console, &words, false);
}

static void submit(struct console *console, struct panel *panel, int unused)
{
    const char *line = trimmed(&panel->arena, buf_text(&((struct prompt *)panel)->line.text));
    string_list words = { 0 };

    if (*line)
        vec_push(&console->history_arena, &console->history,
                 arena_strdup(&console->history_arena, line));
    line += starts_with(line, "gpuadm ") ? strlen("gpuadm ") : 0;
    if (!words_next(&panel->arena, &line, &words, &console->message))
        return;
    panel_pop(console, panel, unused);
    if (words.count > 0)
        obey(console, &panel->arena, words);
}

static string_list candidates(struct arena *arena, const struct console *console, const char *line)
{
    string_list words = strings_split(arena, line, ' '), found = { 0 }, commands;
    const struct directive *directive = words.count == 2 ? find_directive(words.items[0]) : NULL;

    if (directive && directive->offer)
        return strings_starting_with(arena, directive->offer(arena, console), words.items[1]);
    for (const struct view_type *const *view = view_types; words.count == 1 && *view; view++)
        vec_push(arena, &found, (*view)->name);
    for (size_t i = 0; words.count == 1 && i < COUNT_OF(directives); i++)
        vec_push(arena, &found, directives[i].name);
    commands = complete_words(arena, &words, &console->source->cluster);
    vec_each(word, &commands)
        strings_add_once(arena, &found, *word);
    return strings_starting_with(arena, found, words.items[words.count - 1]);
}

/* What the first candidate would add to the line. */
static const char *ghost(struct arena *arena, const struct console *console,
                         const struct line_edit *edit)
{
    const char *line = buf_text(&edit->text);
    string_list found = edit->cursor == edit->text.length && *line
                            ? candidates(arena, console, line)
                            : (string_list){ 0 };

    return found.count > 0 ? found.items[0] + (edit->cursor - word_start(line, edit->cursor)) : "";
}

static void complete(struct console *console, struct panel *panel, int unused)
{
    struct line_edit *line = &((struct prompt *)panel)->line;
    const char *rest = ghost(&panel->arena, console, line);

    (void)unused;
    line_edit_insert(line, *rest ? arena_printf(&panel->arena, "%s ", rest) : "");
}

static void recall(struct console *console, struct panel *panel, int direction)
{
    struct prompt *prompt = (struct prompt *)panel;

    prompt->recalled = direction > 0 ? min_size(prompt->recalled + 1, console->history.count)
                                     : prompt->recalled - (prompt->recalled > 0);
    line_edit_set(
        &prompt->line,
        prompt->recalled ? console->history.items[console->history.count - prompt->recalled] : "");
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    (void)console;
    return line_edit_key(&((struct prompt *)panel)->line, key);
}

static void draw(struct console *console, struct panel *panel, struct rect area)
{
    const struct line_edit *line = &((struct prompt *)panel)->line;
    struct pen pen = pen_in(draw_box(rect_take_bottom(&area, 3), ""), 0);
    struct arena scratch = { 0 };

    pen_write(&pen, ROLE_ACCENT, ":");
    line_edit_draw(line, pen, ROLE_TEXT, true, ghost(&scratch, console, line));
    arena_release(&scratch);
}

static void release(struct panel *panel)
{
    buf_release(&((struct prompt *)panel)->line.text);
}

void push_prompt(struct console *console)
{
    static const struct binding bindings[] = {
        { PRESS_ENTER, 0, "run", "Run the line", submit },
        { PRESS_TAB, 0, "complete", "Take the suggestion", complete },
        { PRESS_UP, 0, "earlier", "An earlier line", recall, 1 },
        { PRESS_DOWN, 0, NULL, "A later line", recall, -1 },
        { PRESS_ESCAPE, 0, "cancel", "Close the prompt", panel_pop },
        { 0 },
    };
    static const struct panel_type type = { draw,           bindings,
                                            take_key,       .release = release,
                                            .floats = true, .modal = true };

    panel_push(console, &type, sizeof(struct prompt));
}
