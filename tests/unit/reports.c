/* The console shows a report while a watch replaces the objects behind it. ASan is the judge. */
#include "tests/support/test.h"

#include "tui/cli/command.h"

static size_t text_in_findings(const struct findings *findings)
{
    return strlen(doc_dump(test_arena(), arena_json(test_arena(), findings_json(findings))));
}

static size_t text_in_table(const struct table *table)
{
    size_t length = strlen(text_or(table->empty, "")) +
                    strlen(strings_join(test_arena(), &table->name_sample, ""));

    vec_each(row, &table->rows) {
        length += strlen(text_or(row->about, "")) + strlen(text_or(row->open, "")) +
                  strlen(target_path(test_arena(), row->target)) +
                  strlen(strings_join(test_arena(), &row->operands, ""));
        length += row->findings ? text_in_findings(row->findings) : 0;
        vec_each(cell, &row->cells)
            length += strlen(cell->text);
    }
    return length;
}

static size_t text_in(const struct report *report)
{
    size_t length = text_in_findings(&report->findings) + text_in_table(&report->table);

    vec_each(section, &report->sections)
        length += text_in_table(*section);
    vec_each(line, &report->page.lines)
        vec_each(span, &line->spans)
            length += strlen(span->text) + (line->table ? text_in_table(line->table) : 0);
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
    if (made && !report->manifests) {
        assert_true(text_in(report) > 0);
        assert_true(json_object_size(report_json(report)) > 0);
    }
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

/* Loads as the demo does, while a watch replaces every object that was there before. */
static const struct source_ops *demo_ops;

static bool load_amid_changes(struct source *source, kind_set kinds, struct error *err)
{
    kind_set loaded = 0;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        loaded |= cluster_has_loaded(&source->cluster, KIND_BIT(id)) ? KIND_BIT(id) : 0;
    cluster_release(&source->cluster);
    return demo_ops->load(source, kinds | loaded, err);
}

static void a_command_keeps_what_it_found_while_it_loads_more(void **state)
{
    string_list words =
        strings_split(test_arena(), "simulate fit --profile queued -n genomics --replicas 20", ' ');
    struct report *report = report_new(test_arena());
    struct source_ops ops;
    struct source *source;
    struct call call;
    struct error err;

    expect(0, gpuadm("--demo profile create --api hardware --display-name Queued --identifier "
                     "nvidia.com/gpu --queue batch --force"));
    source = source_open(&(struct source_options){ .demo = true }, &err);
    ops = *(demo_ops = source->ops);
    ops.load = load_amid_changes;
    source->ops = &ops;
    assert_true(call_parse(test_arena(), &words, &call, &err));
    assert_true(source_load(source, call.command->needs, &err));
    assert_false(cluster_has_loaded(&source->cluster, KIND_BIT(KIND_WORKLOAD)));
    assert_true(call_bind(&call, source, NULL, &err) && call_query(&call, report, &err));
    assert_true(cluster_has_loaded(&source->cluster, KIND_BIT(KIND_WORKLOAD)));
    assert_contains(doc_text(report->json, "findings[0].summary"), "\"Queued\"");
    source_close(source);
}

static struct object *queue_named(size_t number)
{
    return object_new(kind_get(KIND_CLUSTER_QUEUE),
                      parsed(text_of("metadata: {name: q%zu}", number)), true);
}

static void no_change_reaches_a_fork_or_frees_what_it_lent(void **state)
{
    struct cluster live = { 0 }, *clusters[12] = { &live };
    const struct object *expected[COUNT_OF(clusters)][6] = { 0 };
    VEC(const struct object *) borrowed = { 0 };

    for (size_t round = 0, count = 1; round < 400; round++) {
        size_t which = random_below(count), number = random_below(COUNT_OF(*expected));
        struct object *object = queue_named(number);

        if (which > 0 && expected[which][number])
            vec_push(test_arena(), &borrowed, expected[which][number]);
        cluster_put(clusters[which], object);
        expected[which][number] = object;
        if (random_below(3) == 0) {
            cluster_remove(clusters[which], target_copy(test_arena(), object->id));
            expected[which][number] = NULL;
        }
        if (count < COUNT_OF(clusters) && random_below(20) == 0) {
            clusters[count] = cluster_fork(test_arena(), clusters[which]);
            memcpy(expected[count++], expected[which], sizeof(*expected));
        }
        for (size_t i = 0; i < count; i++)
            assert_ptr_equal(
                cluster_find(clusters[i], KIND_CLUSTER_QUEUE, "", text_of("q%zu", number)),
                expected[i][number]);
    }
    cluster_release(&live);
    vec_each(object, &borrowed)
        assert_true(starts_with((*object)->id.name, "q"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_report_borrows_from_the_cluster),
        TEST(a_command_keeps_what_it_found_while_it_loads_more),
        TEST(no_change_reaches_a_fork_or_frees_what_it_lent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
