/* Devices and bin packing against answers recorded from kube-scheduler 1.34.3, and invariants. */
#include "tests/support/test.h"

#include "core/diagnose/whatif.h"
#include "core/model/kubernetes/scheduler_config.h"
#include "core/sim/scheduler/devices.h"
#include "core/sim/scheduler/shape.h"
#include "core/whatif/fit.h"

struct recording {
    json_t *line;
    struct cluster *cluster;
};

typedef void probe_check(const struct recording *recording, json_t *probe);

static struct cluster *cluster_of(const json_t *line)
{
    struct cluster *cluster = cluster_fork(test_arena(), &(struct cluster){ 0 });
    struct error err;

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(cluster, id, COVERAGE_COMPLETE, NULL);
    doc_each(doc, doc_at(line, "objects"))
        cluster_put(cluster, object_new(kind_of_doc(doc), doc, false));
    if (doc_at(line, "config") && !(cluster->scheduler_config = scheduler_config_decode(
                                        test_arena(), doc_at(line, "config"), "config", &err)))
        fail_test("%s", err.message);
    return cluster;
}

/* Returns how many probes the file has. `rewrite` may be NULL. */
static size_t check_file(const char *name, size_t every, void (*rewrite)(json_t *),
                         probe_check *check)
{
    string_list lines = strings_split(
        test_arena(), expect(0, run_program(NULL, "gzip -dc tests/data/%s.jsonl.gz", name)).out,
        '\n');
    size_t probes = 0;

    for (size_t i = 0; i + 1 < lines.count; i++) {
        struct recording recording = { doc_parse(test_arena(), lines.items[i]) };

        doc_each(doc, rewrite ? doc_at(recording.line, "objects") : NULL)
            rewrite(doc);
        recording.cluster = cluster_of(recording.line);
        doc_each(probe, doc_at(recording.line, "probes"))
            if (probes++ % every == 0)
                check(&recording, probe);
    }
    return probes;
}

/* Of the items of an array, in any order. */
static const char *sorted_text(json_t *array)
{
    string_list texts = { 0 };

    doc_each(item, array)
        vec_push(test_arena(), &texts, doc_dump(test_arena(), item));
    strings_sort_bytewise(&texts);
    return strings_join(test_arena(), &texts, "\n");
}

/* `answer` has the keys of `simulate fit`. */
static void compare(const json_t *answer, const json_t *probe)
{
    const json_t *expected = doc_at(probe, "expect");

    assert_string_equal(sorted_text(doc_at(answer, "feasible")),
                        sorted_text(doc_at(expected, "feasible")));
    assert_string_equal(sorted_text(doc_at(answer, "best")), sorted_text(doc_at(expected, "best")));
    if (doc_at(expected, "reasons"))
        assert_json(doc_at(answer, "reasons"), doc_dump(test_arena(), doc_at(expected, "reasons")));
    if (doc_at(expected, "capacity"))
        assert_int_equal(doc_integer(answer, "capacity", -1), doc_integer(expected, "capacity", 0));
    if (doc_at(expected, "cause"))
        item_where(doc_at(answer, "findings"), "cause", doc_text(expected, "cause"));
    if (doc_at(expected, "devices")) {
        json_t *devices = doc_at(
            item_where(doc_at(answer, "nodes"), "name", doc_text(expected, "picked")), "devices");

        assert_string_equal(sorted_text(devices), sorted_text(doc_at(expected, "devices")));
    }
    assert_null(doc_find(doc_at(answer, "findings"), "cause", "unplaceable"));
}

static void add_node(json_t *answer, const struct filter_result *result, int64_t top_score)
{
    json_t *node = json_pack("{ss s[]}", "name", node_name(result->node->node), "devices");
    string_list reasons = filter_reasons(test_arena(), result);
    json_t *counts = doc_at(answer, "reasons");

    json_array_append_new(doc_array(answer, "nodes"), node);
    vec_each(reason, &reasons)
        json_object_set_new(counts, *reason,
                            json_integer(1 + json_integer_value(json_object_get(counts, *reason))));
    if (result->filter != FILTER_PASSED)
        return;
    assert_null(result_doubt(result));
    json_array_append(doc_array(answer, "feasible"), doc_at(node, "name"));
    if (result->score == top_score)
        json_array_append(doc_array(answer, "best"), doc_at(node, "name"));
    if (result->devices)
        vec_each(grant, &result->devices->grants)
            json_array_append_new(doc_at(node, "devices"),
                                  json_pack("{ss ss ss ss ss}", "claim", grant->claim, "request",
                                            grant->request, "driver", grant->driver, "pool",
                                            grant->pool, "device", grant->device));
}

static void check_whatif(const struct recording *recording, json_t *probe)
{
    struct arena *arena = test_arena();
    struct simulation *simulation = simulation_new(arena, recording->cluster);
    json_t *answer = arena_json(arena, json_pack("{s{}}", "reasons"));
    struct findings findings = { .arena = arena };
    struct candidate candidate = { 0 };
    struct fit_result fit;

    candidate_add_job(arena, recording->cluster, &candidate, doc_at(probe, "pod"));
    assert_true(
        candidate_address(arena, recording->cluster, &candidate, NULL, NULL, &(struct error){ 0 }));
    fit = whatif_fit(simulation, &candidate);
    explain_submitted_pods(simulation, fit.submission, &findings);
    doc_set(answer, "capacity", json_integer(fit.capacity.replicas));
    vec_each(result, &fit.nodes.results)
        add_node(answer, result, fit.nodes.top_score);
    vec_each(finding, &findings.list)
        json_array_append_new(doc_array(answer, "findings"),
                              json_pack("{ss}", "cause", cause_name(finding->cause)));
    compare(answer, probe);
}

static void every_recorded_answer_is_reproduced(void **state)
{
    assert_int_equal(check_file("dra", 1, NULL, check_whatif), 376);
    assert_int_equal(check_file("packing", 1, NULL, check_whatif), 108);
}

static void check_command(const struct recording *recording, json_t *probe)
{
    struct arena *arena = test_arena();
    const json_t *config = doc_at(recording->line, "config");
    const char *list = text_of("{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": %s}",
                               doc_dump(arena, doc_at(recording->line, "objects")));
    struct run run =
        gpuadm("--from %s simulate fit -f %s -o json %s%s", sandbox_file("cluster.json", list),
               sandbox_file("pod.json", doc_dump(arena, doc_at(probe, "pod"))),
               config ? "--scheduler-config " : "",
               config ? sandbox_file("config.json", doc_dump(arena, config)) : "");

    compare(
        doc_parse(arena, expect(doc_is_empty(doc_at(probe, "expect.feasible")) ? 3 : 0, run).out),
        probe);
}

static void the_command_line_gives_the_same_answers(void **state)
{
    check_file("dra", stride(19), NULL, check_command);
    check_file("packing", stride(19), NULL, check_command);
}

static void as_v1beta1(json_t *doc)
{
    if (!starts_with(doc_text(doc, "apiVersion"), "resource.k8s.io/"))
        return;
    doc_set(doc, "apiVersion", json_string("resource.k8s.io/v1beta1"));
    doc_each(device, doc_at(doc, "spec.devices")) {
        json_t *basic = json_deep_copy(device);

        json_object_clear(device);
        doc_set(device, "name", json_incref(doc_at(basic, "name")));
        doc_set(basic, "name", NULL);
        doc_set(device, "basic", basic);
    }
    doc_each(request, doc_at(doc, doc_at(doc, "spec.spec") ? "spec.spec.devices.requests"
                                                           : "spec.devices.requests")) {
        json_object_update(request, doc_at(request, "exactly"));
        doc_set(request, "exactly", NULL);
    }
}

static void the_oldest_version_of_the_api_reads_alike(void **state)
{
    check_file("dra", stride(3), as_v1beta1, check_whatif);
}

/* Who has each device, and the verdict of each node. */
static const char *state_text(const struct sim *sim, const struct pod *pod)
{
    struct fit fit = sim_fit(test_arena(), sim, pod);
    struct buf text = { 0 };

    vec_each(use, &sim_dra(sim)->slices->uses)
        buf_printf(&text, "%zu%s", (*use)->takers, (*use)->supposed ? "?" : "");
    vec_each(result, &fit.results)
        buf_printf(&text, " %d", (int)result->filter);
    return buf_finish(&text, test_arena());
}

static void check_filling(const struct recording *recording, json_t *probe)
{
    struct sim *sim = sim_new(test_arena(), recording->cluster);
    const struct pod *pod = pod_from_doc(test_arena(), doc_at(probe, "pod"));
    const char *before = state_text(sim, pod);
    struct sim_mark start = sim_mark(sim);
    int64_t capacity;

    cluster_each(other, recording->cluster, KIND_POD)
        if (random_below(3) == 0)
            sim_evict(sim, as_pod(other));
    for (capacity = sim_capacity(sim, pod); !sim_lacks_room(sim, pod) && sim_place(sim, pod);)
        capacity--;
    assert_int_equal(capacity, 0);
    assert_false(sim_has_node_for(sim, pod));
    vec_each(use, &sim_dra(sim)->slices->uses)
        assert_in_range((*use)->takers, 0, 1);
    sim_rollback(sim, start);
    assert_string_equal(state_text(sim, pod), before);
}

static void capacity_is_what_binds_and_no_device_is_given_twice(void **state)
{
    check_file("dra", stride(2), NULL, check_filling);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_recorded_answer_is_reproduced),
        TEST(the_command_line_gives_the_same_answers),
        TEST(the_oldest_version_of_the_api_reads_alike),
        TEST(capacity_is_what_binds_and_no_device_is_given_twice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
