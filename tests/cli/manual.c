/*
 * The manual against the program. An example is a line of a code block that starts with gpuadm. It
 * runs in a shell on the demo, among the files of tests/data/examples, after those above it on its
 * page. It must exit with 0, or as its comment "# exits N" says. With the comment "# not on the
 * demo", it need only parse.
 */
#include "tests/support/terminal.h"

#include "core/base/file.h"
#include "core/base/words.h"
#include "tui/cli/command.h"

#include <stdio.h>

struct example {
    const char *place; /* PAGE:LINE */
    const char *line;  /* from "gpuadm" on */
    const char *rest;  /* its here-document, or "" */
};

static string_list pages(void)
{
    string_list names = { 0 }, paths = { 0 };

    assert_true(folder_list(test_arena(), "docs", &names, &(struct error){ 0 }));
    vec_push(test_arena(), &paths, "README.md");
    vec_each(name, &names)
        if (ends_with(*name, ".md"))
            vec_push(test_arena(), &paths, text_of("docs/%s", *name));
    return paths;
}

/* The line from "gpuadm" on, or NULL if it does not run that. */
static const char *as_example(const char *line)
{
    static const char *const leads[] = { "$ ", "build/", "kubectl ", "oc " };

    line += strspn(line, " ");
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        line += starts_with(line, leads[i]) ? strlen(leads[i]) : 0;
    return streq(line, "gpuadm") || starts_with(line, "gpuadm ") ? line : NULL;
}

/* Reads the words up to the first pipe or redirection. */
static struct call parse(const struct example *example)
{
    const char *text = example->line + strlen("gpuadm");
    string_list words = { 0 }, own = { 0 };
    struct error err;
    struct call call;

    if (!words_next(test_arena(), &text, &words, &err))
        fail_test("%s: %s", example->place, err.message);
    while (own.count < words.count && !strspn(words.items[own.count], "<>|"))
        vec_push(test_arena(), &own, words.items[own.count]);
    if (!call_parse(test_arena(), &own, &call, &err))
        fail_test("%s: %s", example->place, err.message);
    return call;
}

/* False, with a message, if its status is wrong. */
static bool try_example(const struct example *example)
{
    struct call call = parse(example);
    const char *exits = strstr(example->line, "# exits "), *script;
    struct error err;
    struct run run;

    if (call.command && !values_complete(call.arena, &call.values, call.command->form, &err))
        fail_test("%s: %s %s", example->place, err.field, err.message);
    if (strstr(example->line, "# not on the demo"))
        return true;
    script = sandbox_file(
        "example",
        text_of("#!/usr/bin/env bash\nset -o pipefail\nprogram=$PWD/" GPUADM "\ncd ~/files\n"
                "gpuadm() { \"$program\" %s \"$@\"; }\n%s\n%s",
                values_text(&call.options, "from") ? "" : "--demo", example->line, example->rest));
    if (!call.command && !values_text(&call.options, "batch") &&
        !values_text(&call.options, "version")) {
        struct terminal *terminal = terminal_start(80, 24, "%s", script);

        await_text(terminal, "Profiles");
        press(terminal, "q");
        run = (struct run){ await_exit(terminal), "", "" };
    } else {
        run = run_program(NULL, "%s", script);
    }
    if (run.status == (exits ? exits[strlen("# exits ")] - '0' : 0))
        return true;
    printf("%s: exit %d from %s\n%s", example->place, run.status, example->line, run.err);
    return false;
}

struct tally {
    size_t tried, wrong;
};

static void try_page(const char *page, struct tally *counts)
{
    string_list lines = strings_split(test_arena(), contents_of(page), '\n');
    bool in_block = false;

    expect(0, run_program(NULL, "rm -rf %s %s %s", sandbox_path("state"), sandbox_path("config"),
                          sandbox_path("files")));
    expect(0, run_program(NULL, "cp -r tests/data/examples %s", sandbox_path("files")));
    for (size_t i = 0; i < lines.count; i++) {
        struct example example = { text_of("%s:%zu", page, i + 1), as_example(lines.items[i]), "" };

        in_block ^= starts_with(lines.items[i], "```");
        if (!in_block || !example.line)
            continue;
        while (ends_with(example.line, "\\") && i + 1 < lines.count)
            example.line = text_of("%s\n%s", example.line, lines.items[++i]);
        while (strstr(example.line, "<<END") && !streq(lines.items[i], "END") &&
               i + 1 < lines.count)
            example.rest = text_of("%s%s\n", example.rest, lines.items[++i]);
        counts->wrong += !try_example(&example);
        counts->tried++;
    }
}

static void every_example_does_what_its_page_says(void **state)
{
    string_list paths = pages();
    struct tally counts = { 0 };

    vec_each(path, &paths)
        try_page(*path, &counts);
    assert_int_equal(counts.wrong, 0);
    assert_true(counts.tried > paths.count);
}

/* Those with a placeholder are patterns, not lines. */
static void lines_within_sentences_parse(void **state)
{
    string_list paths = pages();
    size_t count = 0;

    vec_each(path, &paths) {
        string_list pieces = strings_split(test_arena(), contents_of(*path), '`');

        vec_each(piece, &pieces) {
            const char *line = as_example(squeezed(test_arena(), *piece));

            if (line && starts_with(*piece, "gpuadm") &&
                !strpbrk(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
                parse(&(struct example){ text_of("%s: `%s`", *path, line), line });
                count++;
            }
        }
    }
    assert_true(count > 0);
}

static void every_answer_is_described(void **state)
{
    const char *json = strstr(contents_of("docs/commands.md"), "## Output and JSON");
    const struct command *command;

    for (size_t i = 0; (command = command_at(i)); i++)
        if (command->query)
            assert_contains(text_or(json, ""), text_of("`%s`", command->name));
}

static void the_written_pages_are_up_to_date(void **state)
{
    string_list names = { 0 };

    assert_true(folder_make(sandbox_path("docs"), &(struct error){ 0 }));
    expect(0, run_program(NULL, "build/checked/tests/manual/write %s", sandbox_path("docs")));
    assert_true(folder_list(test_arena(), sandbox_path("docs"), &names, &(struct error){ 0 }));
    assert_true(strings_contain(&names, "gpuadm.1"));
    vec_each(name, &names)
        if (!streq(contents_of(text_of("docs/%s", *name)),
                   contents_of(sandbox_path(text_of("docs/%s", *name)))))
            fail_test("docs/%s is out of date: run `make docs`", *name);
}

static void the_man_page_is_well_formed(void **state)
{
    need_program("mandoc");
    assert_string_equal(expect(0, run_program(NULL, "mandoc -Tlint -Wwarning docs/gpuadm.1")).out,
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_example_does_what_its_page_says),
        TEST(lines_within_sentences_parse),
        TEST(every_answer_is_described),
        TEST(the_written_pages_are_up_to_date),
        TEST(the_man_page_is_well_formed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
