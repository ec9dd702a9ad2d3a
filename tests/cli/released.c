/*
 * The interface of version 0.1.0, as facts in tests/data/released, one a line. A fact that is no
 * longer true fails a test, and new ones pass. With RECORD_RELEASE=PROGRAM the files are written
 * instead, from that program's answers and the tables that this test is linked with.
 */
#include "tests/support/test.h"

#include "core/base/file.h"
#include "core/base/map.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"
#include "tui/console/settings.h"
#include "tui/views/view.h"

#include <stdio.h>
#include <stdlib.h>

#define RELEASED "tests/data/released/"
#define EXTRA "--from core/source/demo --from " RELEASED "extra.yaml"
#define GAPS "--from core/source/demo --from " RELEASED "gaps.json"

#define add_fact(facts, ...) set_add(test_arena(), facts, text_of(__VA_ARGS__))

static string_list lines_of(const char *name)
{
    string_list all = strings_split(test_arena(), contents_of(text_of(RELEASED "%s", name)), '\n');
    string_list lines = { 0 };

    vec_each(line, &all)
        if (**line && **line != '#')
            vec_push(test_arena(), &lines, *line);
    assert_true(lines.count > 0);
    return lines;
}

static void record(const char *name, const struct string_set *facts)
{
    const char *text = text_of("%s\n", strings_join(test_arena(), &facts->keys, "\n"));
    struct error err;

    if (!file_replace(text_of(RELEASED "%s", name), text, strlen(text), 0644, &err))
        fail_test("%s", err.message);
}

static void check(const char *name, const struct string_set *facts)
{
    string_list released;
    size_t broken = 0;

    if (getenv("RECORD_RELEASE"))
        record(name, facts);
    released = lines_of(name);
    vec_each(fact, &released) {
        if (!set_has(facts, *fact)) {
            printf("%s, no longer true: %s\n", name, *fact);
            broken++;
        }
    }
    assert_int_equal(broken, 0);
}

static void add_form(struct string_set *facts, const char *command, const struct field *form)
{
    static const char *const types[] = {
        [FIELD_TEXT] = "text",     [FIELD_SWITCH] = "switch", [FIELD_NUMBER] = "number",
        [FIELD_CHOICE] = "choice", [FIELD_PATH] = "path",     [FIELD_DOCUMENT] = "document",
    };
    size_t operands = 0;

    for (const struct field *field = form; field && field->name; field++) {
        const char *name = field->flags & FIELD_OPERAND
                               ? text_of("%s: operand %zu", command, ++operands)
                               : text_of("%s: --%s", command, field->name);

        add_fact(facts, "%s is %s", name, types[field->type]);
        if (field->letter)
            add_fact(facts, "%s is -%c", name, field->letter);
        if (field->flags & FIELD_REPEATED)
            add_fact(facts, "%s repeats", name);
        if (field->initial)
            add_fact(facts, "%s defaults to %s", name, field->initial);
        for (const char *const *choice = field->choices; choice && *choice; choice++)
            add_fact(facts, "%s takes %s", name, *choice);
    }
}

/* One fact, so that a field that becomes required breaks it. */
static const char *required_fields(const struct field *form)
{
    string_list names = { 0 };

    for (const struct field *field = form; field && field->name; field++)
        if (field->flags & FIELD_REQUIRED)
            vec_push(test_arena(), &names,
                     field->flags & FIELD_OPERAND ? "an operand" : text_of("--%s", field->name));
    return text_or(strings_join(test_arena(), &names, ", "), "nothing");
}

static void every_command_and_flag_remains(void **state)
{
    struct string_set facts = { 0 };
    const struct command *command;

    add_form(&facts, "gpuadm", option_form);
    for (size_t i = 0; (command = command_at(i)); i++) {
        add_fact(&facts, "%s: requires %s", command->name, required_fields(command->form));
        if (command->query)
            add_fact(&facts, "%s: reads", command->name);
        if (command->change)
            add_fact(&facts, "%s: writes", command->name);
        add_form(&facts, command->name, command->form);
    }
    check("commands.txt", &facts);
}

static void add_keys(struct string_set *facts)
{
    key_listing actions = keymap_list(test_arena());

    vec_each(action, &actions) {
        string_list keys = strings_split(test_arena(), action->keys, ' ');

        add_fact(facts, "action %s.%s", action->scope, action->name);
        /* All but the last end with a comma. */
        for (size_t i = 0; *action->keys && i < keys.count; i++)
            add_fact(facts, "action %s.%s has the key %.*s", action->scope, action->name,
                     (int)strlen(keys.items[i]) - (i + 1 < keys.count), keys.items[i]);
    }
}

static void every_name_remains(void **state)
{
#define ROLE_NAME(id, name) name,
    static const char *const roles[] = { ROLES(ROLE_NAME) };
    string_list themes = theme_names(test_arena());
    struct string_set facts = { 0 };

    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        add_fact(&facts, "cause %s", cause_name(cause));
    for (enum error_code code = ERROR_USAGE; code <= ERROR_INCOMPLETE; code++)
        add_fact(&facts, "error code %s", error_code_name(code));
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        add_fact(&facts, "theme key %s", roles[i]);
    vec_each(theme, &themes)
        add_fact(&facts, "theme %s", *theme);
    for (const struct view_type *const *view = view_types; *view; view++) {
        add_fact(&facts, "view %s", (*view)->name);
        if ((*view)->alias)
            add_fact(&facts, "view %s is also %s", (*view)->name, (*view)->alias);
    }
    add_keys(&facts);
    check("names.txt", &facts);
}

static void every_setting_is_understood(void **state)
{
    string_list lines = lines_of("settings.txt");

    vec_each(line, &lines) {
        struct settings settings = settings_new(test_arena(), false);
        struct error err;

        if (!settings_read(test_arena(), *line, *line, &settings, &err))
            fail_test("%s", err.message);
    }
}

/* For each path in a group of answers, a bit for each json_type that was seen there. */
typedef MAP(unsigned) type_map;

/* Null is "unknown", which any value can be. */
static void collect_types(type_map *types, const char *path, json_t *value)
{
    const char *key;
    json_t *member;

    if (!json_is_null(value))
        *map_put(test_arena(), types, path) |=
            1U << (json_is_boolean(value) ? JSON_TRUE : json_typeof(value));
    json_object_foreach(value, key, member)
        collect_types(types, text_of("%s.%s", path, key), member);
    doc_each(item, value)
        collect_types(types, text_of("%s[]", path), item);
}

/* All of a path's types are one fact, so that a further type breaks it. */
static void add_types(struct string_set *facts, const type_map *types)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "real",   [JSON_TRUE] = "boolean",
    };

    vec_each(seen, types) {
        string_list words = { 0 };

        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (*seen & 1U << i)
                vec_push(test_arena(), &words, names[i]);
        add_fact(facts, "%s is %s", map_key(types, seen),
                 strings_join(test_arena(), &words, " or "));
    }
}

/* With a `det` that fails, for the answer to a commit that remains in part. */
static void fresh_home(void)
{
    expect(0, run_program(NULL, "rm -rf %s %s", sandbox_path("state"), sandbox_path("files")));
    expect(0, run_program(NULL, "cp -r tests/data/examples %s", sandbox_path("files")));
    sandbox_file("files/bin/det", "#!/bin/sh\nexit 1\n");
    sandbox_file("files/lab/terraform.tfvars.json",
                 "{\"cluster_id\": \"lab\", \"project_id\": \"p\", \"gpu_num\": 2}");
}

static struct run run_line(const char *line, const char *format)
{
    string_list pieces = strings_split(test_arena(), line, '~');

    line = strings_join(test_arena(), &pieces, sandbox_path("files"));
    if (starts_with(line, "EXTRA "))
        line = text_of(EXTRA "%s", line + strlen("EXTRA"));
    if (starts_with(line, "GAPS "))
        line = text_of(GAPS "%s", line + strlen("GAPS"));
    return run_program(NULL, "env PATH=%s %s %s -o %s", sandbox_path("files/bin"),
                       text_or(getenv("RECORD_RELEASE"), GPUADM), line, format);
}

/* Each column's place is a fact, so new ones can only come last. */
static void add_columns(struct string_set *facts, const char *group, const char *line)
{
    const char *out = run_line(line, "csv").out;
    string_list titles =
        strings_split(test_arena(), arena_strndup(test_arena(), out, strcspn(out, "\n")), ',');

    for (size_t i = 0; i < titles.count; i++)
        add_fact(facts, "%s CSV column %zu is %s", group, i + 1, titles.items[i]);
}

static void every_answer_keeps_its_status_keys_and_columns(void **state)
{
    string_list lines = lines_of("runs.txt");
    struct string_set facts = { 0 };
    type_map types = { 0 };
    const char *group = "";

    vec_each(entry, &lines) {
        const char *line = *entry;
        struct run run;

        if (*line == '[') {
            group = line;
            fresh_home();
            continue;
        }
        if (starts_with(line, "csv ")) {
            line += strlen("csv ");
            add_columns(&facts, group, line);
        }
        run = run_line(line, "json");
        add_fact(&facts, "%s exit %d from %s", group, run.status, line);
        collect_types(&types, text_of("%s JSON ", group), parsed(run.out));
    }
    add_types(&facts, &types);
    check("answers.txt", &facts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_command_and_flag_remains),
        TEST(every_name_remains),
        TEST(every_setting_is_understood),
        TEST(every_answer_keeps_its_status_keys_and_columns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
