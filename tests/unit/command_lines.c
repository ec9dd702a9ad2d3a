/* Commands, fields and fixes are named by strings. These tests stand in for the compiler. */
#include "tests/support/test.h"

#include <regex.h>

#include "core/base/map.h"
#include "core/base/words.h"
#include "core/diagnose/fix.h"
#include "forms/general_forms.h"
#include "tui/cli/command.h"
#include "tui/commands/open.h"
#include "tui/views/view.h"

static string_list words_of(const char *line)
{
    string_list words = { 0 };
    struct error err;

    assert_true(words_next(test_arena(), &line, &words, &err));
    return words;
}

static struct call parse(const string_list *words)
{
    struct call call;
    struct error err = { 0 };

    if (!call_parse(test_arena(), words, &call, &err) || !call.command)
        fail_test("%s: %s", words_join(test_arena(), words), err.message);
    return call;
}

static struct report *run_query(struct source *source, const string_list *words)
{
    struct report *report = report_new(test_arena());
    struct call call = parse(words);
    struct error err;

    if (!call_bind(&call, source, NULL, &err) || !call_query(&call, report, &err))
        fail_test("%s: %s", words_join(test_arena(), words), err.message);
    return report;
}

static string_list words_with(const char *line, const struct row *row)
{
    string_list words = words_of(line);

    append_operands(test_arena(), &words, &row->operands);
    return words;
}

static void check_row(struct source *source, const struct view_type *view, const struct row *row)
{
    fix_list fixes = { 0 };
    string_list words;

    if (view->detail) {
        words = words_with(view->detail, row);
        run_query(source, &words);
    }
    if (row->findings)
        add_fixes(test_arena(), row->findings, row->target, &fixes);
    vec_each(fix, &fixes) {
        words = words_of(fix->line);
        parse(&words);
    }
    if (row->open || row->target.kind) {
        words = words_of(row->open ? row->open : open_command(test_arena(), row->target));
        parse(&words);
    }
    for (const struct action *action = view->actions; action && action->name; action++) {
        if (!(action->flags & (ACTION_ROW | ACTION_MARKED)))
            continue;
        words = words_with(action->command, row);
        if (parse(&words).values.count == 0)
            fail_test("%s in %s takes nothing from its row", action->name, view->name);
    }
}

static void check_help(const struct table *table)
{
    for (const struct column *column = table->columns; column && column->title; column++)
        if (!column->help && !table->is_map && !(column->flags & COLUMN_CSV_ONLY))
            fail_test("the help does not explain the column %s", column->title);
}

static void every_line_of_every_view_works(void **state)
{
    struct error err;
    struct source *source = source_open(&(struct source_options){ .demo = true }, &err);
    string_list any_operand = words_of("1");
    size_t rows = 0;

    assert_true(source_load(source, KINDS_ALL, &err));
    expect(0, gpuadm("--demo node cordon l4-1")); /* for the history */
    for (const struct view_type *const *view = view_types; *view; view++) {
        string_list words = words_of((*view)->list);
        struct call call = parse(&words);
        const struct report *report;

        for (const struct action *action = (*view)->actions; action && action->name; action++) {
            string_list line = words_of(action->command);

            if ((action->flags & (ACTION_ROW | ACTION_MARKED)) ||
                ((*view)->subject && ends_with(action->command, (*view)->subject)))
                append_operands(test_arena(), &line, &any_operand);
            parse(&line);
        }
        /* The others read files that the user must name. */
        if ((*view)->subject || !call.command->needs)
            continue;
        report = run_query(source, &words);
        check_help(&report->table);
        vec_each(section, &report->sections)
            check_help(*section);
        vec_each(row, &report->table.rows) {
            check_row(source, *view, row);
            rows++;
        }
    }
    source_close(source);
    assert_true(rows > 50);
}

static void every_fix_makes_a_plan(void **state)
{
    static const char *const arguments[FIX_COUNT] = {
        [FIX_DETECT_PROFILES] = "amd.com/gpu",
        [FIX_CREATE_PROFILE] = "amd.com/gpu 'An AMD GPU'",
        [FIX_ENABLE_PROFILE] = "l4-shared",
        [FIX_SET_IDENTIFIER] = "a100 amd.com/gpu",
        [FIX_ADD_TOLERATION] = "a100 a=b:NoSchedule",
        [FIX_SET_TOLERATION_KEY] = "a100 1 other",
        [FIX_REPAIR_IMAGE] = "rocm",
        [FIX_RECOMMEND] = "image rocm amd.com/gpu nvidia.com/gpu",
        [FIX_TAINT] = "cpu-1 nvidia.com/gpu",
        [FIX_UNBLOCK] = "job language/distil",
        [FIX_START] = "notebook vision/old-detector",
        [FIX_RESUME_QUEUE] = "clusterqueue life-sciences",
        [FIX_STOP] = "notebook vision/segmenter",
        [FIX_REQUEUE] = "job language/distil training",
        [FIX_DRAIN] = "a100-1",
        [FIX_CORDON] = "a100-1",
        [FIX_UNCORDON] = "a100-3",
        [FIX_CREATE_FLAVOR] = "b200",
        [FIX_CREATE_LOCAL_QUEUE] = "vision more llm",
        [FIX_CREATE_DEFAULT_QUEUE] = "genomics llm",
        [FIX_SET_DEFAULT_QUEUE] = "vision more",
        [FIX_SET_QUOTA] = "llm h100:nvidia.com/gpu=16",
    };

    expect(0, gpuadm("--demo profile delete mi300x --confirm mi300x --force"));
    expect(0, gpuadm("--demo profile disable l4-shared --force"));
    expect(0, gpuadm("--demo queue hold life-sciences --force"));
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        string_list words;
        const char *line;

        if (!arguments[fix])
            fail_test("%s has no example", fix_line(test_arena(), fix, &(string_list){ 0 }));
        words = words_of(arguments[fix]);
        line = fix_line(test_arena(), fix, &words);
        if (doc_is_empty(
                doc_at(expect_json(0, gpuadm("--demo %s --force -o json", line)), "changes")))
            fail_test("%s changes nothing", line);
    }
}

static void add_fields(struct string_set *names, const struct field *form)
{
    for (; form && form->name; form++)
        set_add(test_arena(), names, form->name);
}

/* Wherever the pattern matches in the sources, the name of one of the fields must follow. */
static void check_names(const char *lead, const struct string_set *fields, size_t least)
{
    const char *sources = expect(0, run_program(NULL, "grep -rh --include=*.c '' tui core")).out;
    regex_t pattern;
    regmatch_t match;
    size_t found = 0;

    assert_int_equal(regcomp(&pattern, lead, REG_EXTENDED), 0);

    for (; regexec(&pattern, sources, 1, &match, 0) == 0; found++) {
        const char *name;

        sources += match.rm_eo;
        name = arena_strndup(test_arena(), sources, strcspn(sources, "\""));
        if (!set_has(fields, name))
            fail_test("no form has the field \"%s\"", name);
    }
    regfree(&pattern);
    assert_true(found >= least);
}

static void no_field_is_mistyped(void **state)
{
    struct string_set fields = { 0 }, options = { 0 };

    for (size_t i = 0; command_at(i); i++)
        add_fields(&fields, command_at(i)->form);
    add_fields(&fields, complete_command.form);
    add_fields(&options, option_form);
    check_names("(values_\\w+\\((\\S+,\\s+)?\\S*values|call_(given|text|number|offer|fill_map)\\("
                "\\S+),\\s+\"",
                &fields, 100);
    check_names("(values_\\w+\\((\\S+,\\s+)?\\S*options|form_field\\(option_form),\\s+\"", &options,
                20);
    add_fields(&fields, option_form);
    check_names("fail_field\\(\\s*err,\\s+\"--", &fields, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_line_of_every_view_works),
        TEST(every_fix_makes_a_plan),
        TEST(no_field_is_mistyped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
