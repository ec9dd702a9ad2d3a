/* The : prompt: views, a few settings, and every batch command. */
#include "tui/console/panels/panels.h"

#include "core/base/words.h"
#include "tui/cli/complete.h"
#include "tui/console/directive.h"
#include "tui/console/places.h"

enum { MOST_SHOWN = 40 };

struct prompt {
    struct panel panel;
    struct line_edit line;
    size_t recalled;    /* how far back in the history it is */
    const char *ghost;  /* what the first candidate would add to the line */
    const char *others; /* the candidates, if there are several */
    bool provisional;   /* those two were found while a job had the cluster */
};

static struct prompt *as_prompt(struct panel *panel)
{
    return (struct prompt *)panel;
}

/* A command's own error would list all commands, and none of the views. */
static bool is_known_word(struct console *console, struct arena *arena, const char *word)
{
    string_list known = command_words_after(arena, ""), places = place_names(arena);

    if (*word == '-' || strings_contain(&known, word))
        return true;
    vec_each(place, &places)
        vec_push(arena, &known, *place);
    if (strings_contain(&known, word))
        return fail(&console->message, ERROR_USAGE,
                    "%s takes one word after it: a project, KEY=VALUE or /FILTER", word);
    return fail(&console->message, ERROR_USAGE, "there is no view, kind or command \"%s\"%s", word,
                did_you_mean(arena, &known, word));
}

static void obey(struct console *console, struct arena *arena, string_list words)
{
    /* `stop` alone suspends the console, as in vi, and `ns` alone lists the projects, as in k9s. */
    const struct directive *directive =
        words.count > 1 && command_find(words.items[0]) ? NULL : directive_find(words.items[0]);
    string_list choices = { 0 };

    if ((!directive || words.count == 1) && open_place(console, arena, &words))
        return;
    if (directive)
        console_source(console);
    if (directive && directive->offer)
        choices = directive->offer(arena, console);
    if (directive && words.count == 1 && choices.count > 0)
        console_say(console, "%s: %s", directive->name, strings_phrase(arena, &choices, 20));
    else if (directive)
        directive->run(console, words.count > 1 ? words.items[1] : "", &console->message);
    else if (is_known_word(console, arena, words.items[0]))
        run_words(console, &words, false);
}

static void submit(struct console *console, struct panel *panel, int unused)
{
    const char *line = trimmed(&panel->arena, buf_text(&as_prompt(panel)->line.text));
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
    string_list words = strings_split(arena, line, ' '), found, commands;
    const struct directive *directive = words.count == 2 ? directive_find(words.items[0]) : NULL;
    static const struct cluster unknown;

    if (directive && directive->offer && job_is_running(console))
        return (string_list){ 0 };
    if (directive && directive->offer)
        return strings_starting_with(arena, directive->offer(arena, console), words.items[1]);
    commands = complete_words(arena, &words,
                              job_is_running(console) ? &unknown : &console->source->cluster);
    if (words.count > 1)
        return strings_starting_with(arena, commands, words.items[words.count - 1]);
    found = view_names(arena);
    for (directive = directives; directive->name; directive++)
        vec_push(arena, &found, directive->name);
    vec_each(word, &commands)
        strings_add_once(arena, &found, *word);
    commands = place_names(arena);
    vec_each(word, &commands)
        strings_add_once(arena, &found, *word);
    return strings_starting_with(arena, found, line);
}

/* After each key, since on a large cluster it is too much work for each frame. */
static void suggest(const struct console *console, struct prompt *prompt)
{
    const struct line_edit *edit = &prompt->line;
    const char *line = buf_text(&edit->text);
    struct arena scratch = { 0 };
    string_list found = edit->cursor == edit->text.length && *line
                            ? candidates(&scratch, console, line)
                            : (string_list){ 0 };
    struct arena *arena = &prompt->panel.arena;

    prompt->provisional = job_is_running(console);
    found.count = min_size(found.count, MOST_SHOWN);
    prompt->others = found.count > 1 ? strings_join(arena, &found, "  ") : "";
    prompt->ghost =
        found.count > 0
            ? arena_strdup(arena, found.items[0] + edit->cursor - word_start(line, edit->cursor))
            : "";
    arena_release(&scratch);
}

static void complete(struct console *console, struct panel *panel, int unused)
{
    struct prompt *prompt = as_prompt(panel);

    (void)unused;
    if (prompt->provisional) {
        console_source(console);
        suggest(console, prompt);
    }
    if (*prompt->ghost)
        line_edit_insert(&prompt->line, arena_printf(&panel->arena, "%s%s", prompt->ghost,
                                                     ends_with(prompt->ghost, "/") ? "" : " "));
    suggest(console, prompt);
}

static void recall(struct console *console, struct panel *panel, int direction)
{
    struct prompt *prompt = as_prompt(panel);

    prompt->recalled = direction > 0 ? min_size(prompt->recalled + 1, console->history.count)
                                     : prompt->recalled - (prompt->recalled > 0);
    line_edit_set(
        &prompt->line,
        prompt->recalled ? console->history.items[console->history.count - prompt->recalled] : "");
    suggest(console, prompt);
}

static bool take_key(struct console *console, struct panel *panel, const struct key *key)
{
    bool taken = line_edit_key(&as_prompt(panel)->line, key);

    if (taken)
        suggest(console, as_prompt(panel));
    return taken;
}

static void draw(struct console *console, struct panel *panel, struct rect area)
{
    const struct prompt *prompt = as_prompt(panel);
    struct pen pen = pen_in(draw_box(rect_take_bottom(&area, 3), prompt->others), 0);

    (void)console;
    pen_write(&pen, ROLE_ACCENT, ":");
    line_edit_draw(&prompt->line, pen, ROLE_TEXT, true, prompt->ghost);
}

static int refresh(struct console *console, struct panel *panel)
{
    if (as_prompt(panel)->provisional)
        suggest(console, as_prompt(panel));
    return IDLE_MS;
}

static void release(struct panel *panel)
{
    buf_release(&as_prompt(panel)->line.text);
}

static const struct binding bindings[] = {
    { "run", { PRESS_ENTER }, "run", "Run the line", submit },
    { "complete", { PRESS_TAB }, "complete", "Accept the suggestion", complete },
    { "earlier", { PRESS_UP }, "earlier", "An earlier line", recall, 1 },
    { "later", { PRESS_DOWN }, NULL, "A later line", recall, -1 },
    { "cancel", { PRESS_ESCAPE }, "cancel", "Close the prompt", panel_pop },
    { 0 },
};

const struct key_group prompt_keys = { "prompt", "While typing at the prompt", KEYS_OF_ONE_PANEL,
                                       bindings, line_edit_takes };

void show_prompt(struct console *console, struct panel *panel, int unused)
{
    static const struct panel_type type = {
        draw,           &prompt_keys,  take_key,          .refresh = refresh, .release = release,
        .floats = true, .modal = true, .concurrent = true
    };

    (void)panel, (void)unused;
    suggest(console, panel_push(console, &type, sizeof(struct prompt)));
}
