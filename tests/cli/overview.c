/* `overview`, `top` by model and project, `usage list`, `get` and -l. */
#include "tests/support/fixtures.h"

static void the_overview_lists_the_worst_first(void **state)
{
    json_t *attention = doc_at(expect_json(0, gpuadm("%s overview -o json", site())), "attention");
    static const char *const expected[] = { "gpu-fault", "gpus-fragmented", "untolerated-taint",
                                            "node-cordoned" };

    assert_int_equal(json_array_size(attention), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(doc_text(json_array_get(attention, i), "finding.cause"), expected[i]);
    assert_contains(doc_text(attention, "[0].finding.fix"), "node cordon");
    assert_contains(doc_text(attention, "[3].finding.summary"), "fan replacement");
    assert_contains(expect(0, gpuadm("%s overview -o csv", site())).out,
                    "\nerror,Job,distil-reasoning-model,language-models,gpus-fragmented,");
}

static void the_map_agrees_with_the_totals(void **state)
{
    json_t *answer = expect_json(0, gpuadm("%s overview -o json", site()));

    assert_int_equal(json_array_size(doc_at(answer, "models")), 4);
    doc_each(model, doc_at(answer, "models")) {
        int64_t held = 0, offline = 0, lost = 0, all = 0;

        doc_each(cell, doc_at(answer, "map")) {
            if (!streq(doc_text(cell, "name"), doc_text(model, "name")))
                continue;
            all++;
            held += streq(doc_text(cell, "state"), "allocated");
            offline += streq(doc_text(cell, "state"), "offline");
            lost += streq(doc_text(cell, "state"), "lost");
        }
        assert_int_equal(held, doc_integer(model, "used", -1));
        assert_int_equal(offline, doc_integer(model, "outOfService", -1));
        assert_int_equal(lost, doc_integer(model, "lost", -1));
        assert_int_equal(all, doc_integer(model, "allocatable", -1) + lost);
    }
}

static void an_empty_overview_needs_pods_to_be_an_all_clear(void **state)
{
    const char *node = node_yaml("a", 8, "", "");

    assert_contains(expect(0, gpuadm("--from %s overview", yaml_file(node))).out,
                    "? Nothing needs attention in what could be read");
    assert_contains(expect(0, gpuadm("--from %s overview",
                                     yaml_file(node, running_yaml("x", "a", GPU ": 1", ""))))
                        .out,
                    "✓ Nothing needs attention.");
}

/* Whole A100 nodes are free, which is of no use to the job that waits for H100s. */
static void top_counts_by_model_and_by_project(void **state)
{
    json_t *top = expect_json(0, gpuadm("%s top -o json", site()));

    assert_int_equal(doc_integer(top, "items[0].largestBlock", 0), 8);
    assert_json(item_where(doc_at(top, "models"), "name", "H100-80GB"),
                "{name: H100-80GB, model: NVIDIA-H100-80GB-HBM3, identifier: " GPU ", nodes: 8, "
                "allocatable: 64, used: 22, free: 42, largestBlock: 7, stranded: 0, "
                "outOfService: 0, lost: 0, waiting: 8, busy: null}");
    assert_contains(expect(0, gpuadm("%s top --by model -o csv", site())).out,
                    "\nA100-80GB,50,95,45,8,0,8,1,0,12\n");
    assert_contains(expect(0, gpuadm("%s top --by project -o csv", site())).out,
                    "\nlanguage-models,46,64,8," GPU ",ResourceQuota gpus\n");
    assert_string_equal(
        expect(0, gpuadm("%s top -o csv", site())).out,
        "IDENTIFIER,USED,FREE,BLOCK,STRANDED,OFFLINE,PENDING,ALLOCATED,ALLOCATABLE,LOST,NODES\n" GPU
        ",91/215,124,8,0,8,8,91,215,1,40\n");
}

static void usage_lists_the_holders_without_any_metrics(void **state)
{
    json_t *items = doc_at(expect_json(0, gpuadm("%s usage list -o json", site())), "items");
    json_t *workbench = item_where(items, "workload.name", "object-detection-experiments");
    int64_t held = 0;

    assert_string_equal(doc_text(workbench, "owner"), "vision-lead");
    assert_string_equal(doc_text(workbench, "since"), "2026-02-14T09:00:00.000Z");
    assert_json(doc_at(workbench, "models"), "[NVIDIA-A100-SXM4-80GB]");
    assert_true(json_is_null(json_object_get(workbench, "idle")));
    doc_each(item, items)
        held += json_integer_value(json_object_get(doc_at(item, "accelerators"), GPU));
    assert_int_equal(held, 91);
}

static void get_takes_the_names_that_kubectl_takes(void **state)
{
    static const char *const cases[][2] = {
        { "jobs", "distil-reasoning-model" },
        { "deploy", "image-embedding" },
        { "nb", "seat-01" },
        { "quota", "gpus" },
        { "Job.batch", "protein-folding" },
        { "all", "notebook/object-detection" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(0, gpuadm("%s get %s", site(), cases[i][0])).out, cases[i][1]);
    assert_contains(expect(2, gpuadm("%s get deploymnts", site())).err, "deployments");
}

static void a_selector_narrows_a_list_and_is_refused_elsewhere(void **state)
{
    json_t *nodes =
        expect_json(0, gpuadm("%s node list -l 'pool in (l4,l40s),pool!=l4' -o json", site()));

    assert_int_equal(json_array_size(doc_at(nodes, "items")), 8);
    assert_contains(doc_text(nodes, "items[0].name"), "l40s-01");
    expect(2, gpuadm("%s node list -l 'pool in (l4'", site()));
    expect(2, gpuadm("--demo profile disable a100 -l a=b"));
}

static void lifting_a_cordon_tells_why_it_was_set(void **state)
{
    expect(0, gpuadm("--demo node cordon mi300-1 --reason 'new fans'"));
    assert_contains(
        doc_text(item_where(doc_at(expect_json(0, gpuadm("--demo node uncordon mi300-1 -o json")),
                                   "findings"),
                            "cause", "node-cordoned"),
                 "summary"),
        "new fans");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_overview_lists_the_worst_first),
        TEST(the_map_agrees_with_the_totals),
        TEST(an_empty_overview_needs_pods_to_be_an_all_clear),
        TEST(top_counts_by_model_and_by_project),
        TEST(usage_lists_the_holders_without_any_metrics),
        TEST(get_takes_the_names_that_kubectl_takes),
        TEST(a_selector_narrows_a_list_and_is_refused_elsewhere),
        TEST(lifting_a_cordon_tells_why_it_was_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
