/* A plan runs only the rules that read what it changes, so each row must be true. */
#include "tests/support/test.h"

#include "core/diagnose/audit/audit.h"
#include "core/diagnose/diagnoser.h"
#include "tui/cli/command.h"

static const char *findings_text(const struct cluster_rule *rule, const struct cluster *cluster)
{
    struct findings findings = { .arena = test_arena() };

    rule->check(cluster, &findings);
    return doc_dump(test_arena(), arena_json(test_arena(), findings_json(&findings)));
}

/* Returns how many of the rules found something. */
static size_t check_rules_on(struct source_options options)
{
    struct error err;
    struct source *source = source_open(&options, &err);
    size_t finders = 0;

    assert_non_null(source);
    assert_true(source_load(source, KINDS_ALL, &err));
    for (const struct cluster_rule *rule = cluster_rules; rule->check; rule++) {
        struct arena scratch = { 0 };
        struct cluster *reduced = cluster_fork(&scratch, &source->cluster);

        for (enum kind_id id = 0; id < KIND_COUNT; id++)
            if (!(rule->reads & KIND_BIT(id)))
                cluster_fill(reduced, id, &(struct object_set){ 0 });
        assert_string_equal(findings_text(rule, reduced), findings_text(rule, &source->cluster));
        finders += !streq(findings_text(rule, reduced), "[]");
        arena_release(&scratch);
    }
    source_close(source);
    return finders;
}

static void a_rule_reads_only_the_kinds_that_its_row_names(void **state)
{
    struct source_options files = { 0 };

    vec_push(test_arena(), &files.from, "tests/data/doctor");
    assert_true(check_rules_on((struct source_options){ .demo = true }) >= 2);
    assert_true(check_rules_on(files) >= 2);
}

static void audit_loads_all_that_the_rules_read(void **state)
{
    for (const struct cluster_rule *rule = cluster_rules; rule->check; rule++)
        assert_int_equal(rule->reads & ~(command_find("audit")->needs | KINDS_OLD_WEBHOOK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_rule_reads_only_the_kinds_that_its_row_names),
        TEST(audit_loads_all_that_the_rules_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
