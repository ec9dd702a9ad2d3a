#include "tui/report/theme.h"

#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/encoding/yaml_locate.h"
#include "core/encoding/yaml_read.h"
#include "core/model/problems.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define LEAST_CONTRAST 4.5
enum { THEME_FORMAT = 1 };

extern const struct embedded_file theme_files[];

#define ROLE_NAME(id, name) name,
static const char *const role_names[] = { ROLES(ROLE_NAME) NULL };
static const char *const colour_names[] = { "black", "red",     "green", "yellow",
                                            "blue",  "magenta", "cyan",  "white" };
static const char *const flag_names[] = { "bold", "dim", "underline", "reverse" };

/* Black or white, if the colour could not be read on that background. */
static short legible_on(short background, short colour, int colours)
{
    short white = colours > COLOUR_BRIGHT ? COLOUR_WHITE + COLOUR_BRIGHT : COLOUR_WHITE;

    if (background == COLOUR_DEFAULT ||
        (colour != COLOUR_DEFAULT && palette_contrast(colour, background) >= LEAST_CONTRAST))
        return colour;
    if (palette_contrast(white, background) > palette_contrast(COLOUR_BLACK, background))
        return white;
    return COLOUR_BLACK;
}

struct style theme_style(const struct theme *theme, enum role role, int colours)
{
    struct style style = theme->styles[role];

    if (colours >= 256)
        return style;
    /* Few colours cannot keep a pair readable, so a background becomes reverse or underlined. */
    if (style.background != theme->styles[ROLE_TEXT].background) {
        style.foreground = theme->styles[ROLE_TEXT].foreground;
        style.background = theme->styles[ROLE_TEXT].background;
        style.flags |= role == ROLE_INPUT ? STYLE_UNDERLINE : STYLE_REVERSE;
    }
    if (colours < 8)
        return (struct style){ COLOUR_DEFAULT, COLOUR_DEFAULT, style.flags };
    colours = colours < 16 ? 8 : 16;
    style.background = palette_reduce(style.background, colours);
    style.foreground =
        legible_on(style.background, palette_reduce(style.foreground, colours), colours);
    return style;
}

bool colour_is_unwanted(void)
{
    return text_or(getenv("NO_COLOR"), NULL) != NULL;
}

static bool parse_colour(const char *word, short *colour)
{
    bool bright = starts_with(word, "bright-");
    int64_t number = streq(word, "default") ? COLOUR_DEFAULT : 256;

    for (size_t i = 0; i < COUNT_OF(colour_names); i++)
        if (streq(word + (bright ? strlen("bright-") : 0), colour_names[i]))
            number = (int64_t)i + (bright ? 8 : 0);
    if (*word == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        number = palette_nearest((uint32_t)strtoul(word + 1, NULL, 16));
    if (number == 256 && (!parse_integer(word, &number) || number < 0 || number > 255))
        return false;
    *colour = (short)number;
    return true;
}

/* "[COLOUR] [on COLOUR] [bold] [dim] [underline] [reverse]", over what `style` holds. */
static void parse_style(struct problems *problems, const json_t *doc, const char *path,
                        struct style *style)
{
    const json_t *value = doc_at(doc, path);
    const char *text =
        json_is_string(value) ? json_string_value(value) : doc_dump(problems->arena, value);
    string_list words = strings_split(
        problems->arena, lowered(problems->arena, squeezed(problems->arena, text)), ' ');
    short *colour = &style->foreground;

    vec_each(word, &words) {
        size_t flag = 0;

        while (flag < COUNT_OF(flag_names) && !streq(*word, flag_names[flag]))
            flag++;
        if (flag < COUNT_OF(flag_names))
            style->flags |= 1U << flag;
        else if (streq(*word, "on"))
            colour = &style->background;
        else if (!parse_colour(*word, colour))
            problem_add(problems, path,
                        "\"%s\" is not a colour (a name, 0 to 255, or \"#rrggbb\" in quotes) and "
                        "not bold, dim, underline or reverse",
                        *word);
    }
}

/* Roles that were inherited follow the role "text", as far as they did before. */
static void parse_roles(struct problems *problems, const json_t *doc, struct theme *theme)
{
    const struct style inherited = theme->styles[ROLE_TEXT];
    struct style text = { COLOUR_DEFAULT, COLOUR_DEFAULT };

    for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++) {
        const char *path = doc_path_join(problems->arena, "roles", role_names[role]);
        struct style *style = &theme->styles[role];

        if (doc_at(doc, path)) {
            *style = text;
            parse_style(problems, doc, path, style);
        } else if (role != ROLE_TEXT && style->background == inherited.background) {
            style->background = text.background;
            if (style->foreground == inherited.foreground)
                style->foreground = text.foreground;
        }
        if (role == ROLE_TEXT)
            text = *style;
        else if (style->background == COLOUR_DEFAULT)
            style->background = text.background;
    }
}

static const char *builtin_text(const char *name)
{
    static const char *const spellings[] = { "color-blind", "colorblind", "colourblind",
                                             "colour-blind-safe", "color-blind-safe" };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(name, spellings[i]) == 0)
            name = "colour-blind";
    for (const struct embedded_file *file = theme_files; file->name; file++)
        if (strcasecmp(file->name, name) == 0)
            return file->text;
    return NULL;
}

static bool parse_theme(struct arena *arena, const char *text, const char *label,
                        struct theme *theme, struct error *err);

/* Starts from the built-in theme that supplies the roles which this one leaves out. */
static void inherit(struct problems *problems, const json_t *doc, struct theme *theme)
{
    const char *base = doc_at(doc, "base") ? doc_text(doc, "base") : "dark";
    struct error err;

    if (json_object_size(doc_at(doc, "roles")) == ROLE_COUNT && !doc_at(doc, "base"))
        return;
    if (!builtin_text(base) || !parse_theme(problems->arena, builtin_text(base), base, theme, &err))
        problem_add(problems, "base", "this must name a built-in theme, such as dark or light");
}

static bool parse_theme(struct arena *arena, const char *text, const char *label,
                        struct theme *theme, struct error *err)
{
    static const char *const fields[] = { "format", "description", "base", "roles", NULL };
    struct problems problems = { .arena = arena };

    size_t line;
    const json_t *doc = yaml_read_one(arena, text, &line, err);

    if (!doc)
        return fail_at(err, "%s:%zu: ", label, line);
    if (doc_integer(doc, "format", THEME_FORMAT) != THEME_FORMAT)
        problem_add(&problems, "format", "this gpuadm reads themes of format %d", THEME_FORMAT);
    check_keys(&problems, doc, "", fields);
    check_required(&problems, doc, "roles", JSON_OBJECT);
    check_keys(&problems, doc, "roles", role_names);
    inherit(&problems, doc, theme);
    parse_roles(&problems, doc, theme);
    vec_each(problem, &problems.list)
        return fail(err, ERROR_INVALID, "%s:%zu: %s: %s", label,
                    yaml_locate(text, 1, problem->path), problem->path, problem->message);
    return true;
}

string_list theme_names(struct arena *arena)
{
    string_list names = { 0 }, files = { 0 };
    struct error ignored;

    for (const struct embedded_file *file = theme_files; file->name; file++)
        vec_push(arena, &names, file->name);
    folder_list(arena, arena_printf(arena, "%s/themes", config_folder(arena)), &files, &ignored);
    vec_each(file, &files)
        if (ends_with(*file, ".yaml"))
            strings_add_once(arena, &names,
                             arena_strndup(arena, *file, strlen(*file) - strlen(".yaml")));
    return names;
}

bool theme_is_path(const char *name)
{
    return strchr(name, '/') || ends_with(name, ".yaml") || ends_with(name, ".yml");
}

static bool load_named(struct arena *arena, const char *name, struct theme *theme,
                       struct error *err)
{
    bool is_path = theme_is_path(name);
    const char *path =
        is_path ? name : arena_printf(arena, "%s/themes/%s.yaml", config_folder(arena), name);
    struct buf text = { 0 };
    string_list names;
    bool ok;

    if (is_path || access(path, F_OK) == 0) {
        ok = file_read_text(path, &text, err) &&
             parse_theme(arena, buf_text(&text), path, theme, err);
        buf_release(&text);
        return ok;
    }
    if (builtin_text(name))
        return parse_theme(arena, builtin_text(name), name, theme, err);
    names = theme_names(arena);
    return fail(err, ERROR_USAGE, "there is no theme \"%s\"; there are %s", name,
                strings_phrase(arena, &names, 20));
}

bool theme_load(const char *name, struct theme *theme, struct error *err)
{
    struct arena scratch = { 0 };
    struct theme loaded = { 0 };
    bool ok = load_named(&scratch, name, &loaded, err);

    if (ok)
        *theme = loaded;
    arena_release(&scratch);
    return ok;
}

struct theme theme_default(void)
{
    /* Some terminals say what their colours are, as "0;15" for black on white. */
    const char *colours = text_or(getenv("COLORFGBG"), "");
    const char *name = ends_with(colours, ";15") || ends_with(colours, ";7") ? "light" : "dark";
    struct arena scratch = { 0 };
    struct theme theme = { 0 };
    struct error ignored;

    parse_theme(&scratch, text_or(builtin_text(name), ""), name, &theme, &ignored);
    arena_release(&scratch);
    return theme;
}
