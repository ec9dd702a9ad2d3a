/* The console shows a report while a watch replaces the objects behind it. ASan is the judge. */
#include "tests/support/test.h"

#include "tui/commands/command.h"

static size_t text_in(const struct report *report)
{
    size_t length = strlen(text_or(report->fix, "")) + strlen(text_or(report->table.empty, ""));

    vec_each(row, &report->table.rows) {
        length += strlen(text_or(row->fix, "")) + strlen(text_or(row->open, "")) +
                  strlen(target_path(test_arena(), row->target)) +
                  strlen(strings_join(test_arena(), &row->operands, ""));
        vec_each(cell, &row->cells)
            length += strlen(cell->text);
    }
    vec_each(line, &report->page.lines)
        vec_each(span, &line->spans)
            length += strlen(span->text);
    return length;
}

/* False if the line asks for no report that could be made. */
static bool outlives_its_cluster(const char *line)
{
    string_list words = strings_split(test_arena(), line, ' ');
    struct report *report = report_new(test_arena());
    struct error err;
    struct source *source = source_open(&(struct source_options){ .demo = true }, &err);
    struct call call;
    bool made = call_parse(test_arena(), &words, &call, &err) && call.command->query &&
                !(call.command->flags & (COMMAND_OFFLINE | COMMAND_ACTS | COMMAND_LOCAL)) &&
                source_load(source, call.command->needs, &err) &&
                call_bind(&call, source, NULL, &err) && call_query(&call, report, &err);

    source_close(source);
    if (made && !report->manifests)
        assert_true(text_in(report) > 0);
    return made;
}

static void no_report_borrows_from_the_cluster(void **state)
{
    static const char *const lines[] = {
        "simulate fit --profile a100", "simulate drain a100-1", "node show a100-1",
        "profile show a100",           "toleration list a100",
    };
    size_t made = 0;

    /* So that `profile detect` has something to propose. */
    expect(0, gpuadm("--demo profile delete mi300x --confirm mi300x --force"));
    for (size_t i = 0; command_at(i); i++)
        made += outlives_its_cluster(command_at(i)->name);
    assert_true(made >= 15);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_true(outlives_its_cluster(lines[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = { TEST(no_report_borrows_from_the_cluster) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
