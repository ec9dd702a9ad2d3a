#include "tui/console/settings.h"

#include "core/base/file.h"
#include "core/encoding/doc.h"
#include "core/encoding/yaml_read.h"
#include "core/encoding/yaml_scalar.h"

#include <yaml.h>

#define SETTINGS_FORMAT "1"

/* This walks libyaml's own tree, since in YAML 1.1 the keys y, Y, n and N are booleans. */
struct settings_reader {
    struct arena *arena;
    const char *path;
    yaml_document_t document;
    struct settings *settings;
};

static bool read_format(struct settings_reader *reader, const char *text, struct error *err)
{
    (void)reader;
    return streq(text, SETTINGS_FORMAT) ||
           fail(err, ERROR_INVALID, "this gpuadm reads settings of format " SETTINGS_FORMAT);
}

static const char *path_of(struct settings_reader *reader, const char *text)
{
    if (starts_with(text, "~/"))
        return arena_printf(reader->arena, "%s%s", home_folder(), text + 1);
    return arena_strdup(reader->arena, path_beside(reader->arena, reader->path, text));
}

static bool read_theme(struct settings_reader *reader, const char *text, struct error *err)
{
    return theme_load(theme_is_path(text) ? path_of(reader, text) : text, &reader->settings->theme,
                      err);
}

static bool read_prometheus(struct settings_reader *reader, const char *text, struct error *err)
{
    (void)err;
    reader->settings->metrics.url = arena_strdup(reader->arena, text);
    return true;
}

static bool read_token_file(struct settings_reader *reader, const char *text, struct error *err)
{
    (void)err;
    reader->settings->metrics.token_file = path_of(reader, text);
    return true;
}

static bool read_authority(struct settings_reader *reader, const char *text, struct error *err)
{
    (void)err;
    reader->settings->metrics.authority_file = path_of(reader, text);
    return true;
}

static bool read_scheduler_config(struct settings_reader *reader, const char *text,
                                  struct error *err)
{
    (void)err;
    reader->settings->scheduler_config = path_of(reader, text);
    return true;
}

static bool read_context(struct settings_reader *reader, const char *text, struct error *err)
{
    (void)err;
    reader->settings->metrics.context = arena_strdup(reader->arena, text);
    return true;
}

static bool read_symbols(struct settings_reader *reader, const char *text, struct error *err)
{
    const char *choice = lowered(reader->arena, text);

    if (streq(choice, "ascii") || streq(choice, "unicode"))
        reader->settings->plain_symbols = streq(choice, "ascii");
    else if (!streq(choice, "auto"))
        return fail(err, ERROR_INVALID, "\"%s\" is not auto, unicode or ascii", text);
    return true;
}

static bool read_switch(struct settings_reader *reader, const char *text, bool *on,
                        struct error *err)
{
    const json_t *value = arena_json(reader->arena, yaml_resolve(text, strlen(text)));

    *on = json_is_true(value);
    return json_is_boolean(value) || fail(err, ERROR_INVALID, "\"%s\" is not true or false", text);
}

static bool read_mouse(struct settings_reader *reader, const char *text, struct error *err)
{
    return read_switch(reader, text, &reader->settings->mouse, err);
}

static bool read_cluster_token(struct settings_reader *reader, const char *text, struct error *err)
{
    const struct metrics_options *metrics = &reader->settings->metrics;

    /* Otherwise every cluster's token would go to this one address. */
    return (metrics->context ||
            fail(err, ERROR_INVALID, "name the cluster with prometheus-context first")) &&
           read_switch(reader, text, &reader->settings->metrics.cluster_token, err);
}

static bool read_view(struct settings_reader *reader, const char *text, struct error *err)
{
    const struct view_type *view = view_find(lowered(reader->arena, text));
    string_list names = view_names(reader->arena);

    if (!view)
        return fail(err, ERROR_INVALID, "there is no view \"%s\"; there are %s", text,
                    strings_phrase(reader->arena, &names, SIZE_MAX));
    reader->settings->first_view = view;
    return true;
}

/* All but "keys", which holds a map. */
static const struct {
    const char *name;
    bool (*read)(struct settings_reader *reader, const char *text, struct error *err);
} simple_settings[] = {
    { "format", read_format },
    { "theme", read_theme },
    { "symbols", read_symbols },
    { "mouse", read_mouse },
    { "view", read_view },
    { "prometheus", read_prometheus },
    { "prometheus-token-file", read_token_file },
    { "prometheus-ca", read_authority },
    { "prometheus-context", read_context },
    { "prometheus-cluster-token", read_cluster_token },
    { "scheduler-config", read_scheduler_config },
};

/* NULL if the node is a list or a map. */
static const char *text_at(struct settings_reader *reader, int index)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);

    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool read_keys(struct settings_reader *reader, const char *action, int index,
                      struct error *err)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    const char *text = text_at(reader, index);
    string_list names = { 0 };

    if (text && *text && !streq(text, "none"))
        vec_push(reader->arena, &names, text);
    if (node->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            vec_push(reader->arena, &names, text_or(text_at(reader, *item), ""));
    return keymap_rebind(&reader->settings->keymap, action, &names, err);
}

static bool read_setting(struct settings_reader *reader, const char *name, int index,
                         struct error *err)
{
    const char *text = text_at(reader, index);
    string_list names = { 0 };

    /* A heading whose lines are all commented out. */
    if (text && !*text &&
        (streq(name, "keys") || (starts_with(name, "keys.") &&
                                 keymap_group(&reader->settings->keymap, name + strlen("keys.")))))
        return true;
    if (starts_with(name, "keys."))
        return read_keys(reader, name + strlen("keys."), index, err);
    if (streq(name, "keys"))
        return fail(err, ERROR_INVALID, "expected groups of actions, such as nodes: {cordon: C}");
    for (size_t i = 0; i < COUNT_OF(simple_settings); i++) {
        if (streq(name, simple_settings[i].name))
            return text ? !*text || simple_settings[i].read(reader, text, err)
                        : fail(err, ERROR_INVALID, "expected one value");
        vec_push(reader->arena, &names, simple_settings[i].name);
    }
    vec_push(reader->arena, &names, "keys");
    return fail(err, ERROR_INVALID, "there is no such setting; there are %s",
                strings_phrase(reader->arena, &names, SIZE_MAX));
}

static bool read_map(struct settings_reader *reader, const char *prefix, const yaml_node_t *map,
                     struct error *err)
{
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key),
                          *value = yaml_document_get_node(&reader->document, pair->value);
        const char *name =
            arena_printf(reader->arena, "%s%s", prefix, text_or(text_at(reader, pair->key), ""));

        if (value->type == YAML_MAPPING_NODE && (streq(name, "keys") || *prefix)) {
            if (!read_map(reader, arena_printf(reader->arena, "%s.", name), value, err))
                return false;
        } else if (!read_setting(reader, name, pair->value, err)) {
            return fail_at(err, "%s:%zu: %s: ", reader->path, key->start_mark.line + 1, name);
        }
    }
    return true;
}

/* Passes over empty documents, as yaml_read_one has. */
static bool read_documents(struct settings_reader *reader, yaml_parser_t *parser, struct error *err)
{
    bool ok = true, more = true;

    while (ok && more && yaml_parser_load(parser, &reader->document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&reader->document);

        more = root != NULL;
        ok = !root || root->type != YAML_MAPPING_NODE || read_map(reader, "", root, err);
        yaml_document_delete(&reader->document);
    }
    return ok && (parser->error == YAML_NO_ERROR ||
                  fail(err, ERROR_INVALID, "%s:%zu: %s", reader->path,
                       parser->problem_mark.line + 1, text_or(parser->problem, "not YAML")));
}

bool settings_read(struct arena *arena, const char *text, const char *path,
                   struct settings *settings, struct error *err)
{
    struct settings_reader reader = { arena, path, .settings = settings };
    yaml_parser_t parser;
    size_t line;
    /* This one explains bad YAML better, and bounds nesting and aliases. */
    const json_t *doc = yaml_read_one(arena, text, &line, err);
    bool ok;

    if (!doc)
        return fail_at(err, "%s:%zu: ", path, line);
    if (!json_is_object(doc) && !json_is_null(doc))
        return fail(err, ERROR_INVALID, "%s:1: settings are lines such as `theme: light`, not %s",
                    path, doc_type_name(doc));
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    ok = read_documents(&reader, &parser, err);
    yaml_parser_delete(&parser);
    return ok;
}

const char *settings_path(struct arena *arena)
{
    return arena_printf(arena, "%s/settings.yaml", config_folder(arena));
}

struct settings settings_new(struct arena *arena, bool plain_symbols)
{
    return (struct settings){ theme_default(), plain_symbols, .first_view = view_types[0],
                              .keymap = keymap_new(arena) };
}

bool settings_load(struct arena *arena, struct settings *settings, struct error *err)
{
    const char *path = settings_path(arena);
    struct buf text = { 0 };
    bool ok = file_read_text(path, &text, err)
                  ? settings_read(arena, buf_text(&text), path, settings, err)
                  : err->code == ERROR_NOT_FOUND;

    buf_release(&text);
    return ok;
}
