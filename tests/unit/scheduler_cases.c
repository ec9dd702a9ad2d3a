/* The simulator against answers recorded from kube-scheduler 1.34.3, and its invariants. */
#include "tests/support/test.h"

#include "core/base/buf.h"
#include "core/sim/scheduler/disruption.h"
#include "core/sim/scheduler/sim.h"

typedef void probe_check(const json_t *objects, json_t *probe);

static struct sim *sim_of(struct arena *arena, const json_t *objects)
{
    struct cluster *cluster = cluster_fork(arena, &(struct cluster){ 0 });

    doc_each(doc, doc_for_walking(objects))
        cluster_put(cluster, object_new(kind_of_doc(doc), doc, false));
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        cluster_cover(cluster, id, COVERAGE_COMPLETE, NULL);
    return sim_new(arena, cluster);
}

static struct fit fit_of(const json_t *objects, json_t *pod)
{
    return sim_fit(test_arena(), sim_of(test_arena(), objects), pod_from_doc(test_arena(), pod));
}

static void for_each_probe(probe_check *check)
{
    const char *text = expect(0, run_program(NULL, "gzip -dc tests/data/scheduler.jsonl.gz")).out;
    string_list lines = strings_split(test_arena(), trimmed(test_arena(), text), '\n');
    size_t probes = 0;

    vec_each(line, &lines) {
        json_t *recorded = doc_parse(test_arena(), *line);

        doc_each(probe, doc_at(recorded, "probes")) {
            check(doc_at(recorded, "objects"), probe);
            probes++;
        }
    }
    assert_int_equal(probes, 600);
}

static void check_answer(const json_t *objects, json_t *probe)
{
    struct arena *arena = test_arena();
    struct fit fit = fit_of(objects, doc_at(probe, "pod"));
    string_list feasible = doc_strings(arena, probe, "expect.feasible");
    json_t *counts = arena_json(arena, json_object());
    const char *name = doc_text(probe, "pod.metadata.name");

    vec_each(verdict, &fit.results) {
        const char *node = node_name(verdict->node->node);
        string_list reasons = filter_reasons(arena, verdict);

        if ((verdict->filter == FILTER_PASSED) != strings_contain(&feasible, node))
            fail_test("%s: wrong about %s", name, node);
        if (streq(node, doc_text(probe, "expect.picked")) && verdict->score != fit.top_score)
            fail_test("%s: %s was picked, but is not among the best", name, node);
        vec_each(reason, &reasons)
            json_object_set_new(
                counts, *reason,
                json_integer(json_integer_value(json_object_get(counts, *reason)) + 1));
    }
    assert_int_equal(fit.feasible, feasible.count);
    assert_json(counts, doc_dump(arena, doc_at(probe, "expect.reasons")));
}

static void every_recorded_answer_is_reproduced(void **state)
{
    for_each_probe(check_answer);
}

static void check_further_toleration(const json_t *objects, json_t *probe)
{
    json_t *pod = doc_at(probe, "pod");
    struct fit before = fit_of(objects, pod), after;
    const taint_list *taints =
        &before.results.items[random_below(before.results.count)].node->node->taints;
    struct toleration toleration;

    /* Under nodeTaintsPolicy Honor, a toleration opens domains that the pods must then even out. */
    if (taints->count == 0 || strstr(doc_dump(test_arena(), pod), "\"nodeTaintsPolicy\":\"Honor\""))
        return;
    toleration = toleration_for(&taints->items[random_below(taints->count)]);
    json_array_append_new(doc_at(pod, "spec.tolerations"), toleration_encode(&toleration));
    after = fit_of(objects, pod);
    for (size_t i = 0; i < before.results.count; i++)
        assert_true(before.results.items[i].filter || !after.results.items[i].filter);
}

static void a_further_toleration_never_closes_a_node(void **state)
{
    for_each_probe(check_further_toleration);
}

static void check_filling(const json_t *objects, json_t *probe)
{
    struct sim *sim = sim_of(test_arena(), objects);
    const struct pod *pod = pod_from_doc(test_arena(), doc_at(probe, "pod"));
    int64_t capacity = sim_capacity(sim, pod), placed = 0;
    struct sim_mark mark = sim_mark(sim);
    host_list hosts = { 0 };
    const struct sim_node *node;

    assert_false(sim_place_copies(test_arena(), sim, pod, capacity + 1, &hosts));
    assert_int_equal(hosts.count, capacity);
    sim_rollback(sim, mark);
    for (; (node = sim_place(sim, pod)); placed++) {
        assert_true(sim_used(node, "pods") <= resources_get(&node->node->allocatable, "pods"));
        vec_each(request, &pod->requests)
            assert_true(request->amount == 0 ||
                        sim_used(node, request->name) <=
                            resources_get(&node->node->allocatable, request->name));
    }
    assert_int_equal(placed, capacity);
}

static void copies_fill_the_capacity_and_overfill_no_node(void **state)
{
    for_each_probe(check_filling);
}

static void check_shuffled(const json_t *objects, json_t *probe)
{
    json_t *shuffled = arena_json(test_arena(), json_array());
    struct fit fit = fit_of(objects, doc_at(probe, "pod")), again;

    doc_each(doc, doc_for_walking(objects))
        json_array_insert(shuffled, random_below(doc_index + 1), doc);
    again = fit_of(shuffled, doc_at(probe, "pod"));
    for (size_t i = 0; i < fit.results.count; i++) {
        assert_int_equal(fit.results.items[i].filter, again.results.items[i].filter);
        assert_int_equal(fit.results.items[i].score, again.results.items[i].score);
    }
}

static void the_order_of_the_objects_does_not_matter(void **state)
{
    for_each_probe(check_shuffled);
}

/* Each node's pods in order, and what the probe finds there. */
static const char *state_of(const struct sim *sim, const struct pod *probe)
{
    struct fit fit = sim_fit(test_arena(), sim, probe);
    struct buf text = { 0 };

    vec_each(verdict, &fit.results) {
        buf_printf(&text, "\n%d %lld", (int)verdict->filter, (long long)verdict->score);
        vec_each(pod, &verdict->node->pods)
            buf_printf(&text, " %s", (*pod)->object.id.name);
    }
    return buf_finish(&text, test_arena());
}

static void change_at_random(struct sim *sim, const struct pod *pod)
{
    for (size_t left = 1 + random_below(6); left > 0; left--) {
        struct sim_node *node = &sim->nodes.items[random_below(sim->nodes.count)];

        if (random_below(8) == 0)
            sim_close_node(sim, node);
        else if (node->pods.count > 0 && random_below(2))
            sim_unbind(sim, node, node->pods.items[random_below(node->pods.count)]);
        else
            sim_bind(sim, node, pod);
    }
}

static void check_rollback(const json_t *objects, json_t *probe)
{
    struct sim *sim = sim_of(test_arena(), objects);
    const struct pod *pod = pod_from_doc(test_arena(), doc_at(probe, "pod"));
    struct sim_mark marks[2];
    const char *states[COUNT_OF(marks)];

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        states[i] = state_of(sim, pod);
        marks[i] = sim_mark(sim);
        change_at_random(sim, pod);
    }
    for (size_t i = COUNT_OF(marks); i-- > 0;) {
        sim_rollback(sim, marks[i]);
        assert_string_equal(state_of(sim, pod), states[i]);
    }
}

static void a_rollback_restores_the_marked_state(void **state)
{
    for_each_probe(check_rollback);
}

/* The slow way: each copy that finds no node is weighed against the whole cluster. */
static bool preempt_one_by_one(struct sim *sim, const struct pod *pod, int64_t count,
                               preemption_list *preemptions)
{
    while (count > 0) {
        struct preemption preemption;

        if (sim_place(sim, pod)) {
            count--;
            continue;
        }
        if (!(preemption = sim_preempt(test_arena(), sim, pod)).node)
            return false;
        vec_each(victim, &preemption.victims)
            sim_evict(sim, *victim);
        vec_push(test_arena(), preemptions, preemption);
    }
    return true;
}

static size_t preemptions_compared;

static void check_preemptions(const json_t *objects, json_t *probe)
{
    struct sim *sim = sim_of(test_arena(), objects);
    struct sim_mark mark = sim_mark(sim);
    json_t *doc = doc_copy(test_arena(), doc_at(probe, "pod"));
    preemption_list quick = { 0 }, slow = { 0 };
    const struct pod *pod;
    int64_t count;
    bool whole;

    doc_set(doc, "spec.priority", json_integer(1000));
    count = sim_capacity(sim, pod = pod_from_doc(test_arena(), doc)) + 3;
    if (count > 60)
        return;
    whole = sim_preempt_copies(test_arena(), sim, pod, count, &quick);
    sim_rollback(sim, mark);
    assert_int_equal(whole, preempt_one_by_one(sim, pod, count, &slow));
    assert_int_equal(quick.count, slow.count);
    for (size_t i = 0; i < quick.count && i < slow.count; i++, preemptions_compared++) {
        assert_ptr_equal(quick.items[i].node, slow.items[i].node);
        assert_int_equal(quick.items[i].victims.count, slow.items[i].victims.count);
    }
}

static void preempting_for_many_copies_is_preempting_for_each(void **state)
{
    for_each_probe(check_preemptions);
    assert_true(preemptions_compared > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_recorded_answer_is_reproduced),
        TEST(a_further_toleration_never_closes_a_node),
        TEST(copies_fill_the_capacity_and_overfill_no_node),
        TEST(the_order_of_the_objects_does_not_matter),
        TEST(a_rollback_restores_the_marked_state),
        TEST(preempting_for_many_copies_is_preempting_for_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
