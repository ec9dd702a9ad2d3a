#include "tui/report/theme.h"

#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/yaml_locate.h"
#include "core/base/yaml_read.h"
#include "core/model/problems.h"

#include <stdlib.h>
#include <unistd.h>

#define USUAL_THEME "dark"
enum { THEME_FORMAT = 1 };

extern const struct embedded_file theme_files[];

#define ROLE_NAME(id, name) name,
static const char *const role_names[] = { ROLES(ROLE_NAME) NULL };
static const char *const colour_names[] = { "black", "red",     "green", "yellow",
                                            "blue",  "magenta", "cyan",  "white" };
static const char *const flag_names[] = { "bold", "dim", "underline", "reverse" };

uint32_t palette_rgb(short colour)
{
    static const uint32_t basic[] = { 0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                      0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                      0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff };
    static const uint32_t levels[] = { 0, 95, 135, 175, 215, 255 };
    int cube = colour - 16;

    if (colour < 16)
        return basic[colour < 0 ? 0 : colour];
    if (colour >= 232)
        return 0x010101U * (uint32_t)(8 + 10 * (colour - 232));
    return levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
}

static int channel(uint32_t rgb, int index)
{
    return (int)(rgb >> (16 - 8 * index) & 0xff);
}

static short nearest_in_palette(uint32_t rgb)
{
    short nearest = 16;
    int least = INT32_MAX;

    for (short colour = 16; colour < 256; colour++) {
        int distance = 0;

        for (int i = 0; i < 3; i++)
            distance += (channel(rgb, i) - channel(palette_rgb(colour), i)) *
                        (channel(rgb, i) - channel(palette_rgb(colour), i));
        if (distance < least) {
            least = distance;
            nearest = colour;
        }
    }
    return nearest;
}

/* By hue, not by distance: the nearest basic colour to any pastel is white. */
static short basic_colour(short colour, int colours)
{
    uint32_t rgb = palette_rgb(colour);
    int high = 0, low = 255, basic = 0;

    if (colours < 8)
        return COLOUR_DEFAULT;
    if (colour < colours)
        return colour;
    if (colour < 16)
        return (short)(colour == 8 ? COLOUR_DEFAULT : colour - 8);
    for (int i = 0; i < 3; i++) {
        high = channel(rgb, i) > high ? channel(rgb, i) : high;
        low = channel(rgb, i) < low ? channel(rgb, i) : low;
    }
    if (high - low < 48)
        return (short)(high < 80 ? 0 : high > 200 ? 7 : COLOUR_DEFAULT);
    for (int i = 0; i < 3; i++)
        basic |= (2 * channel(rgb, i) >= high + low) << i;
    return (short)basic;
}

struct style theme_style(const struct theme *theme, enum role role, int colours)
{
    struct style style = theme->styles[role];
    bool stands_out = style.background != theme->styles[ROLE_TEXT].background;

    if (colours >= 256)
        return style;
    /* Few colours cannot keep a pair readable, so a background becomes reverse or underlined text.
     */
    if (stands_out)
        return (struct style){ COLOUR_DEFAULT, COLOUR_DEFAULT,
                               style.flags |
                                   (role == ROLE_INPUT ? STYLE_UNDERLINE : STYLE_REVERSE) };
    style.foreground = basic_colour(style.foreground, colours);
    style.background = basic_colour(style.background, colours);
    if (style.foreground == COLOUR_DEFAULT && style.background != COLOUR_DEFAULT)
        style.foreground = (short)(style.background == 7 ? 0 : 7);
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
        number = nearest_in_palette((uint32_t)strtoul(word + 1, NULL, 16));
    if (number == 256 && (!parse_integer(word, &number) || number < 0 || number > 255))
        return false;
    *colour = (short)number;
    return true;
}

/* "[COLOUR] [on COLOUR] [bold] [dim] [underline] [reverse]", over the colours of the role "text".
 */
static void parse_style(struct problems *problems, const json_t *doc, const char *path,
                        struct style *style)
{
    const json_t *value = doc_at(doc, path);
    string_list words = strings_split(
        problems->arena,
        squeezed(problems->arena, json_is_string(value) ? json_string_value(value)
                                                        : doc_dump(problems->arena, value)),
        ' ');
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
                        "\"%s\" is no colour (a name, 0 to 255, or \"#rrggbb\" in quotes) and not "
                        "bold, dim, underline or reverse",
                        *word);
    }
}

static bool parse_theme(struct arena *arena, const char *text, const char *label,
                        struct theme *theme, struct error *err)
{
    static const char *const fields[] = { "format", "description", "roles", NULL };
    struct problems problems = { .arena = arena };
    struct style base = { COLOUR_DEFAULT, COLOUR_DEFAULT };
    size_t line;
    const json_t *doc = yaml_read_one(arena, text, &line, err);

    if (!doc)
        return fail_at(err, "%s:%zu: ", label, line);
    if (doc_integer(doc, "format", THEME_FORMAT) != THEME_FORMAT)
        problem_add(&problems, "format", "this gpuadm reads themes of format %d", THEME_FORMAT);
    check_keys(&problems, doc, "", fields);
    check_required(&problems, doc, "roles", JSON_OBJECT);
    check_keys(&problems, doc, "roles", role_names);
    for (enum role role = ROLE_TEXT; role < ROLE_COUNT; role++) {
        const char *path = doc_path_join(arena, "roles", role_names[role]);

        if (doc_at(doc, path)) {
            theme->styles[role] = base;
            parse_style(&problems, doc, path, &theme->styles[role]);
        }
        if (role == ROLE_TEXT)
            base = theme->styles[role];
        else if (theme->styles[role].background == COLOUR_DEFAULT)
            theme->styles[role].background = base.background;
    }
    vec_each(problem, &problems.list)
        return fail(err, ERROR_INVALID, "%s:%zu: %s: %s", label,
                    yaml_locate(text, 1, problem->path), problem->path, problem->message);
    return true;
}

static const char *builtin_text(const char *name)
{
    for (const struct embedded_file *file = theme_files; file->name; file++)
        if (streq(file->name, name))
            return file->text;
    return NULL;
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

static bool load_over(struct arena *arena, const char *name, struct theme *theme, struct error *err)
{
    bool is_path = strchr(name, '/') || ends_with(name, ".yaml");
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
    /* The usual theme supplies the roles that another leaves out. */
    bool ok =
        parse_theme(&scratch, text_or(builtin_text(USUAL_THEME), ""), USUAL_THEME, &loaded, err) &&
        (!name || load_over(&scratch, name, &loaded, err));

    if (ok)
        *theme = loaded;
    arena_release(&scratch);
    return ok;
}
