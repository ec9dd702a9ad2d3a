#include "tests/support/terminal.h"

#include "core/sim/pooling/replay.h"
#include "tests/support/fixtures.h"

#include <math.h>

#define NODES "sn,cpu_milli,memory_mib,gpu,model\na,8000,1000,2,T4\nb,8000,1000,2,A10\n"
#define JOBS_HEADER                                                                                \
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_"  \
    "time\n"
#define JOBS                                                                                       \
    JOBS_HEADER "hog,8000,1,1,1000,T4,0,3600,0\npair,1000,1,2,1000,,0,3600,0\nlate,1000,1,1,500,," \
                "0,3600,0\nwide,1,1,3,1000,,9000,9100,9000\nnever,1,1,1,1000,,0,5,\n"

static struct run replay(const char *nodes, const char *jobs, const char *flags)
{
    return gpuadm("simulate replay --nodes %s --pods %s %s -o json",
                  sandbox_file("nodes.csv", nodes), sandbox_file("jobs.csv", jobs), flags);
}

static double figure(const json_t *json, const char *path)
{
    assert_true(json_is_number(doc_at(json, path)));
    return json_number_value(doc_at(json, path));
}

static void a_small_replay_gives_the_expected_figures(void **state)
{
    const json_t *local = expect_json(0, replay(NODES, JOBS, "--policy best-fit"));
    const json_t *both =
        expect_json(0, replay(NODES, JOBS, "--policy best-fit,pooled --slowdown 50"));

    assert_true(figure(local, "wait.max") == 3600 && figure(local, "makespan") == 7200 &&
                figure(local, "strandedGpus") == 1);
    assert_true(figure(local, "placed") == 3 && figure(local, "dropped") == 1 &&
                figure(local, "skipped") == 1);
    /* An hour of a T4 and two A10s busy and one T4 idle, then one with only a T4 busy. */
    assert_true(fabs(figure(local, "kilowattHours") - (70 + 10 + 300 + 70 + 10 + 60) / 1000.0) <
                1e-9);
    assert_true(figure(both, "policies[1].wait.max") == 0 &&
                figure(both, "policies[1].remote") == 2 &&
                figure(both, "policies[1].makespan") == 9150);
    assert_json(doc_at(both, "baseline"), "best-fit");
    assert_true(figure(expect_json(0, replay(NODES, JOBS, "--policy best-fit --watts '*=0/1000'")),
                       "kilowattHours") == 4);
}

static void a_spreadsheets_csv_reads_like_the_clean_one(void **state)
{
    const char *saved = "\xef\xbb\xbfOur nodes;;\r\n\r\nModel;GPU;\"CPU "
                        "milli\";Memory_MiB;sn\r\nT4;2;8000;1000,0;\"a;\"\"x\"\r\n;;;;\r\n A10 "
                        ";2;8000;1000;b;;\r\n";

    assert_string_equal(expect(0, replay(saved, JOBS, "")).out,
                        expect(0, replay(NODES, JOBS, "")).out);
    assert_contains(expect(2, replay(NODES "c,\"8,000\",1,1,T4\n", JOBS, "")).err,
                    "nodes.csv:4: column cpu_milli: \"8,000\"");
    assert_contains(expect(2, replay(NODES, NODES, "")).err, "no header with the column num_gpu");
}

static void assert_cheapest_nodes(struct pool_state *pool, const struct trace_job *job)
{
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const struct pool_node *best = NULL;
        int64_t least = NO_FIT;

        vec_each(node, &pool->nodes) {
            int64_t cost = pool_cost(pool, node, job, criterion);

            if (cost < least) {
                least = cost;
                best = node;
            }
        }
        assert_ptr_equal(cheapest_node(pool, job, criterion), best);
    }
}

static void nothing_is_over_allocated_and_every_job_is_accounted_for(void **state)
{
    for (enum policy policy = 0; policy < POLICY_COUNT; policy++) {
        struct trace trace = { test_arena() };
        struct allocation leases[400] = { 0 };
        struct outcome outcome;
        struct pool_state *pool;

        for (int i = 0; i < 12; i++)
            *vec_add(trace.arena, &trace.nodes) =
                (struct trace_node){ 16000 << random_below(4), 1 << 20, 1 + random_below(8), "T4" };
        trace_invent_jobs(&trace, policy);
        trace_finish(&trace);
        pool = pool_new(trace.arena, &trace, policy, trace.gpus);
        for (int step = 0; step < 3000; step++) {
            struct allocation *allocation =
                &leases[random_below(random_below(2) ? 40 : COUNT_OF(leases))];

            if (allocation->host)
                pool_release(pool, allocation);
            *allocation = (struct allocation){ 0 };
            pool_place(pool, &trace.jobs.items[random_below(trace.jobs.count)], allocation);
            assert_cheapest_nodes(pool, &trace.jobs.items[random_below(trace.jobs.count)]);
            vec_each(gpu, &pool->gpus)
                assert_true(gpu->left >= 0 && gpu->left <= WHOLE_GPU && gpu->node->cpu >= 0 &&
                            gpu->node->memory >= 0);
        }
        outcome = replay_trace(&trace, &(struct scenario){ policy, trace.gpus, 4, 3 });
        assert_true(outcome.placed > 0);
        assert_int_equal(outcome.placed + outcome.dropped, trace.jobs.count);
    }
}

static struct trace public_trace(void)
{
    struct trace trace = { test_arena() };
    struct error err;

    assert_true(trace_read_nodes(
        &trace, contents_of(shared_path("upstream/gpu-trace/openb_node_list_gpu_node.csv")),
        "nodes", &err));
    assert_true(trace_read_jobs(
        &trace, contents_of(shared_path("upstream/gpu-trace/openb_pod_list_default.csv")), "jobs",
        &err));
    trace_finish(&trace);
    return trace;
}

static void the_public_trace_fills_as_an_independent_simulator_found(void **state)
{
    static const char *const expected[] = { [POLICY_FIRST_FIT] = "5764710 368 131 316290",
                                            [POLICY_BEST_FIT] = "5676350 465 172 363650",
                                            [POLICY_POOLED] = "5888550 208 0 323450" };
    struct trace trace = public_trace();

    for (enum policy policy = 0; policy < COUNT_OF(expected); policy++) {
        struct outcome got =
            expected[policy] ? fill_cluster(&trace, policy, 0, 0) : (struct outcome){ 0 };

        if (expected[policy])
            assert_string_equal(text_of("%.0f %zu %.0f %.0f", got.allocated, got.dropped,
                                        got.whole_gpus, got.fractions),
                                expected[policy]);
    }
}

static void the_public_trace_fills_as_published(void **state)
{
    struct trace trace = public_trace();
    double best_fit = 0, fgd = 0;

    for (uint64_t seed = 42; seed <= 51; seed++) {
        best_fit +=
            fill_cluster(&trace, POLICY_BEST_FIT, 130, seed).allocated / 100 / (double)trace.gpus;
        fgd += fill_cluster(&trace, POLICY_FGD, 130, seed).allocated / 100 / (double)trace.gpus;
    }
    if (fabs(best_fit - 93.08) > 0.5 || fabs(fgd - 95.39) > 0.5)
        fail_test("best fit %.2f%%, FGD %.2f%%", best_fit, fgd);
}

static void a_pooled_fit_prefers_local_gpus_and_marks_what_it_assumes(void **state)
{
    const json_t *fit =
        expect_json(0, gpuadm("--demo simulate fit --profile a100 --count 6 --pooled -o json"));

    expect(3, gpuadm("--demo simulate fit --profile a100 --count 6"));
    assert_json(doc_at(fit, "host"), "a100-2");
    assert_json(doc_at(fit, "environment.RCUDA_DEVICE_COUNT"), "'6'");
    assert_json(doc_at(fit, "environment.RCUDA_DEVICE_0"), "'127.0.0.1:3'");
    assert_json(doc_at(fit, "devices[5]"),
                "{node: a100-1, index: 6, local: false, indexAssumed: true}");
    expect(3, gpuadm("--demo simulate fit --profile a100 --count 8 --pooled"));
}

static void the_view_compares_policies(void **state)
{
    struct terminal *terminal = terminal_start(100, 40, GPUADM " --demo");

    press(terminal, ":replay<Enter>");
    await_text(terminal, "the baseline is spread");
    await_text(terminal, "waiting");
    press(terminal, "a<Esc>");
    await_absence(terminal, "consolidated");
}

static void numbers_with_an_exponent_are_read_if_they_are_whole(void **state)
{
    const char *saved =
        "sn,cpu_milli,memory_mib,gpu,model\na,8.00E+03,1E+03,2,T4\nb,8E3,1.0e3,2,A10\n";

    assert_string_equal(expect(0, replay(saved, JOBS, "")).out,
                        expect(0, replay(NODES, JOBS, "")).out);
    assert_contains(expect(2, replay(NODES "c,1.25E+01,1,1,T4\n", JOBS, "")).err,
                    "nodes.csv:4: column cpu_milli: \"1.25E+01\" is not a whole number");
}

static void a_malformed_row_is_named_by_its_line(void **state)
{
    assert_contains(expect(2, replay(NODES, JOBS_HEADER "x,1,1,1,1000,,0,5,9\n", "")).err,
                    "jobs.csv:2: column deletion_time");
    assert_contains(expect(2, replay(NODES, JOBS_HEADER "x,1,1,2,500,,0,9,0\n", "")).err,
                    "jobs.csv:2: column gpu_milli");
    assert_contains(expect(2, replay(NODES "\"c,1,1,1\n", JOBS, "")).err,
                    "nodes.csv:4: a quote is never closed");
    assert_contains(expect(2, replay(NODES "c,1,1,1,T4,more\n", JOBS, "")).err,
                    "nodes.csv:4: this row has 6 cells");
}

static void a_cluster_is_replayed_without_its_idle_parts(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 4, "", ""), node_yaml("b", 4, "", ""),
        node_yaml("closed", 8, "unschedulable: true", ""), running_yaml("x", "a", GPU ": 3", ""),
        pod_yaml("wide", NULL, spec_yaml(GPU ": 5", ""), ""),
        pod_yaml("done", NULL, spec_yaml(GPU ": 1", ""), "phase: Succeeded"));
    const json_t *answer = expect_json(
        0, gpuadm("--from %s simulate replay --policy best-fit,pooled --once -o json", cluster));

    assert_true(figure(answer, "gpus") == 8 && figure(answer, "jobs") == 2);
    assert_true(figure(answer, "policies[0].allocatedGpus") == 3 &&
                figure(answer, "policies[1].allocatedGpus") == 8);
}

static void a_pooled_fit_frees_the_pods_own_gpus_and_is_for_one_pod(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 4, "", ""), running_yaml("x", "a", GPU ": 3", ""));

    assert_true(
        figure(expect_json(0, gpuadm("--from %s simulate fit pod/x --pooled -o json", cluster)),
               "freeGpus") == 4);
    assert_contains(
        expect(2, gpuadm("--from %s simulate fit pod/x --pooled --replicas 2", cluster)).err,
        "a single pod");
}

static void a_dumps_pods_have_run_until_the_dump_was_taken(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 4, "",
                            "conditions: [{type: Ready, status: 'True', lastHeartbeatTime: "
                            "'2031-01-01T02:00:00Z'}]"),
                  text_of("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: lab, "
                          "creationTimestamp: '2031-01-01T00:00:00Z'}, spec: {%s}}",
                          spec_yaml(GPU ": 1", "")));

    assert_true(figure(expect_json(0, gpuadm("--from %s simulate replay --policy best-fit -o json",
                                             cluster)),
                       "makespan") == 7200);
}

static void watts_in_the_wrong_order_are_refused(void **state)
{
    assert_contains(expect(2, replay(NODES, JOBS, "--watts T4=70/10")).err,
                    "idle power above its peak");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_small_replay_gives_the_expected_figures),
        TEST(a_spreadsheets_csv_reads_like_the_clean_one),
        TEST(nothing_is_over_allocated_and_every_job_is_accounted_for),
        TEST(the_public_trace_fills_as_an_independent_simulator_found),
        TEST(the_public_trace_fills_as_published),
        TEST(a_pooled_fit_prefers_local_gpus_and_marks_what_it_assumes),
        TEST(the_view_compares_policies),
        TEST(numbers_with_an_exponent_are_read_if_they_are_whole),
        TEST(a_malformed_row_is_named_by_its_line),
        TEST(a_cluster_is_replayed_without_its_idle_parts),
        TEST(a_pooled_fit_frees_the_pods_own_gpus_and_is_for_one_pod),
        TEST(a_dumps_pods_have_run_until_the_dump_was_taken),
        TEST(watts_in_the_wrong_order_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
