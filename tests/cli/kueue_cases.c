/* `simulate admit` against answers recorded from Kueue 0.19.2. */
#include "tests/support/test.h"

static void check_case(const json_t *recorded)
{
    static const char *const keys[] = { "verdict", "reason",    "message",          "flavors",
                                        "usage",   "preempted", "preemptionReasons" };
    struct arena *arena = test_arena();
    json_t *list = arena_json(arena, json_pack("{ss ss sO}", "apiVersion", "v1", "kind", "List",
                                               "items", doc_at(recorded, "objects")));
    const json_t *wanted = doc_at(recorded, "expect");
    struct run run = gpuadm_with_input(doc_dump(arena, doc_at(recorded, "workload")),
                                       "--from %s simulate admit -f - -o json",
                                       sandbox_file("cluster.json", doc_dump(arena, list)));
    const json_t *answer = parsed(run.out);

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (doc_at(wanted, keys[i]) &&
            !json_equal(doc_at(wanted, keys[i]), doc_at(answer, keys[i])))
            fail_test("%s: %s should be %s, in %s%s", doc_text(recorded, "name"), keys[i],
                      doc_dump(arena, doc_at(wanted, keys[i])), run.out, run.err);
    expect(streq(doc_text(wanted, "verdict"), "pending") ? 3 : 0, run);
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

static void check_all(bool converted)
{
    const char *text = expect(0, run_program(NULL, "gzip -dc tests/data/kueue.jsonl.gz")).out;
    string_list lines = strings_split(test_arena(), trimmed(test_arena(), text), '\n');

    assert_int_equal(lines.count, 150);
    vec_each(line, &lines) {
        json_t *recorded = doc_parse(test_arena(), *line);

        if (converted) {
            doc_each(doc, doc_at(recorded, "objects"))
                convert_to_v1beta1(doc);
            convert_to_v1beta1(doc_at(recorded, "workload"));
        }
        check_case(recorded);
    }
}

static void every_recorded_answer_is_reproduced(void **state)
{
    check_all(false);
}

static void the_older_api_gives_the_same_answers(void **state)
{
    check_all(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_recorded_answer_is_reproduced),
        TEST(the_older_api_gives_the_same_answers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
