/* `simulate admit`, shares and the order of admission, against answers recorded from Kueue 0.19.2.
 */
#include "tests/support/test.h"

static const char *cluster_file(const json_t *recorded)
{
    json_t *list =
        arena_json(test_arena(), json_pack("{ss ss sO}", "apiVersion", "v1", "kind", "List",
                                           "items", doc_at(recorded, "objects")));

    return sandbox_file("cluster.json", doc_dump(test_arena(), list));
}

/* The leaves of all pod sets, which come in no particular order. */
static const char *sorted_leaves(const json_t *topology)
{
    string_list sets = doc_keys(test_arena(), topology), leaves = { 0 };

    vec_each(set, &sets)
        doc_each(leaf, json_object_get(topology, *set))
            vec_push(test_arena(), &leaves,
                     text_of("%s %s %lld", *set, doc_dump(test_arena(), doc_at(leaf, "values")),
                             (long long)doc_integer(leaf, "count", 0)));
    strings_sort(&leaves);
    return strings_join(test_arena(), &leaves, "; ");
}

static bool agrees(const char *key, const json_t *wanted, const json_t *given)
{
    if (streq(key, "topology"))
        return streq(sorted_leaves(wanted), sorted_leaves(given));
    /* Only the opening of these is Kueue's. */
    if (streq(key, "message") && starts_with(text_or(json_string_value(wanted), ""), "resources "))
        return strncmp(json_string_value(wanted), text_or(json_string_value(given), ""),
                       strcspn(json_string_value(wanted), ":")) == 0;
    return json_equal(wanted, given);
}

static void check_submission(const json_t *recorded)
{
    static const char *const keys[] = { "verdict",  "reason",    "message",
                                        "flavors",  "usage",     "counts",
                                        "topology", "preempted", "preemptionReasons" };
    const json_t *wanted = doc_at(recorded, "expect");
    struct run run =
        gpuadm_with_input(doc_dump(test_arena(), doc_at(recorded, "workload")),
                          "--from %s simulate admit -f - -o json", cluster_file(recorded));
    const json_t *answer = parsed(run.out);

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (doc_at(wanted, keys[i]) &&
            !agrees(keys[i], doc_at(wanted, keys[i]), doc_at(answer, keys[i])))
            fail_test("%s: %s should be %s, in %s%s", doc_text(recorded, "name"), keys[i],
                      doc_dump(test_arena(), doc_at(wanted, keys[i])), run.out, run.err);
    expect(streq(doc_text(wanted, "verdict"), "pending") ? 3 : 0, run);
}

/* Who gets in once the Workload `ended` is gone. */
static void check_order(const json_t *recorded)
{
    const json_t *answer = parsed(gpuadm("--from %s stop workload/%s --dry-run -o json",
                                         cluster_file(recorded), doc_text(recorded, "ended"))
                                      .out);
    string_list admitted = { 0 }, wanted = doc_strings(test_arena(), recorded, "expect.admitted");

    doc_each(finding, doc_at(answer, "findings"))
        if (ends_with(doc_text(finding, "summary"), "would be admitted"))
            vec_push(test_arena(), &admitted, doc_text(finding, "target.name"));
    strings_sort_bytewise(&admitted);
    assert_string_equal(strings_join(test_arena(), &admitted, " "),
                        strings_join(test_arena(), &wanted, " "));
}

static void check_shares(const json_t *recorded)
{
    const json_t *shares = doc_at(recorded, "expect.weightedShare");
    string_list queues = doc_keys(test_arena(), shares);
    const json_t *rows = doc_at(
        expect_json(0, gpuadm("--from %s queue list -o json", cluster_file(recorded))), "items");

    vec_each(queue, &queues)
        assert_int_equal(doc_integer(item_where(rows, "name", *queue), "weightedShare", 0),
                         json_integer_value(json_object_get(shares, *queue)));
}

static void check_case(const json_t *recorded)
{
    (doc_at(recorded, "ended") ? check_order : check_submission)(recorded);
    if (doc_at(recorded, "expect.weightedShare"))
        check_shares(recorded);
}

static void respell(json_t *doc, const char *path, const char *older)
{
    if (streq(doc_text(doc, path), "MayStopSearch"))
        doc_set(doc, path, json_string(older));
}

static void convert_to_v1beta1(json_t *doc)
{
    if (!starts_with(doc_text(doc, "apiVersion"), "kueue."))
        return;
    doc_set(doc, "apiVersion", json_string("kueue.x-k8s.io/v1beta1"));
    doc_set(doc, "spec.cohort", json_incref(doc_at(doc, "spec.cohortName")));
    doc_set(doc, "spec.cohortName", NULL);
    doc_set(doc, "spec.priorityClassRef", NULL);
    respell(doc, "spec.flavorFungibility.whenCanBorrow", "Borrow");
    respell(doc, "spec.flavorFungibility.whenCanPreempt", "Preempt");
}

static void check_all(const char *name, size_t count, bool converted)
{
    const char *text = expect(0, run_program(NULL, "gzip -dc tests/data/%s.jsonl.gz", name)).out;
    string_list lines = strings_split(test_arena(), trimmed(test_arena(), text), '\n');

    assert_int_equal(lines.count, count);
    for (size_t i = 0; i < count; i += converted ? stride(5) : 1) {
        json_t *recorded = doc_parse(test_arena(), lines.items[i]);

        if (converted) {
            doc_each(doc, doc_at(recorded, "objects"))
                convert_to_v1beta1(doc);
            convert_to_v1beta1(doc_at(recorded, "workload"));
        }
        check_case(recorded);
    }
}

static void classic_admission_is_reproduced(void **state)
{
    check_all("kueue", 150, false);
}

static void the_older_api_gives_the_same_answers(void **state)
{
    check_all("kueue", 150, true);
}

static void fair_sharing_is_reproduced(void **state)
{
    check_all("kueue-fair", 85, false);
}

static void placement_by_topology_is_reproduced(void **state)
{
    check_all("kueue-topology", 65, false);
}

static void the_charges_of_jobs_are_reproduced(void **state)
{
    check_all("kueue-jobs", 34, false);
}

/* Slices, fair sharing beside topologies and transformations, and the order of cycles. */
static void features_work_together(void **state)
{
    check_all("kueue-mixed", 57, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(classic_admission_is_reproduced),    TEST(the_older_api_gives_the_same_answers),
        TEST(fair_sharing_is_reproduced),         TEST(placement_by_topology_is_reproduced),
        TEST(the_charges_of_jobs_are_reproduced), TEST(features_work_together),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
