/* The what-ifs answer from one simulation, so they agree. */
#include "tests/support/test.h"

#include "tests/support/fixtures.h"
#include "tests/support/queues.h"

#define QUEUED_PROFILE                                                                             \
    "---\n{apiVersion: infrastructure.opendatahub.io/v1, kind: HardwareProfile, metadata: {name: " \
    "queued, namespace: lab}, spec: {identifiers: [{identifier: nvidia.com/gpu, displayName: G, "  \
    "resourceType: Accelerator, minCount: 1, defaultCount: 1}], scheduling: {type: Queue, kueue: " \
    "{localQueueName: main}}}}\n"

static const char *queued_job(const char *name, size_t pods)
{
    return text_of(
        "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, labels: "
        "{kueue.x-k8s.io/queue-name: main}}, spec: {parallelism: %zu, " TEMPLATE("") "}}\n",
        name, pods);
}

static json_t *ask(const char *cluster, const char *question)
{
    struct run run = gpuadm("--from %s %s -n lab -o json", cluster, question);

    assert_true(run.status == 0 || run.status == 3);
    return parsed(run.out);
}

static void those_ahead_in_the_queue_take_the_free_quota(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 8, "", ""),
                  QUEUES("") RUNNING("old", "3") WORKLOAD("ahead", "1", "", "") QUEUED_PROFILE);
    json_t *fit = ask(cluster, "simulate fit --profile queued");

    assert_json(doc_at(ask(cluster, "simulate admit --profile queued"), "verdict"), "pending");
    assert_json(doc_at(fit, "fits"), "false");
    assert_json(doc_at(fit, "capacity"), "0");
    assert_json(doc_at(fit, "queues"),
                "[{queue: main, clusterQueue: shared, verdict: pending, preempted: []}]");
    assert_json(doc_at(fit, "findings[0].cause"), "queue-quota");
    assert_json(doc_at(ask(cluster, "why profile/queued"), "findings[0].cause"), "queue-quota");
}

static void those_ahead_take_their_nodes_too(void **state)
{
    const char *cluster = yaml_file(node_yaml("a", 3, "", ""),
                                    QUEUES("") WORKLOAD("ahead", "2", "", "") QUEUED_PROFILE);

    assert_json(doc_at(ask(cluster, "simulate fit --profile queued"), "capacity"), "1");
    assert_json(doc_at(ask(cluster, "simulate admit --profile queued --replicas 2"), "fits"),
                "false");
}

static void the_quota_bounds_every_count_of_room(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 8, "", ""), QUEUES("") RUNNING("old", "1") QUEUED_PROFILE);

    assert_json(doc_at(ask(cluster, "simulate fit --profile queued"), "capacity"), "3");
    assert_json(doc_at(ask(cluster, "simulate room"), "items[0].capacity"),
                "{'1': 3, '2': 1, '4': 0, '8': 0}");
}

static void the_jobs_of_one_file_share_the_quota(void **state)
{
    const char *cluster = yaml_file(node_yaml("a", 8, "", ""), QUEUES(""));
    json_t *fit = ask(cluster, text_of("simulate fit -f %s",
                                       yaml_file(queued_job("one", 3), queued_job("two", 2))));

    assert_json(doc_at(fit, "fits"), "false");
    assert_json(doc_at(fit, "queues[1].verdict"), "pending");
    fit = ask(cluster,
              text_of("simulate fit -f %s", yaml_file(queued_job("one", 1), queued_job("two", 1))));
    assert_json(doc_at(fit, "capacity"), "2");
}

static void a_resource_quota_stops_what_kueue_admits(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 8, "", ""), QUEUES("") QUEUED_PROFILE,
                  object_yaml("v1", "ResourceQuota", "cap", "spec: {hard: {requests." GPU ": 1}}"));
    json_t *admit = ask(cluster, "simulate admit --profile queued --replicas 2");

    assert_json(doc_at(admit, "verdict"), "admitted");
    assert_json(doc_at(admit, "fits"), "false");
    assert_json(doc_at(admit, "findings[0].cause"), "resource-quota");
}

static const char *random_cluster(void)
{
    static const char *const queues[] = { QUEUES(""), QUEUES("queueingStrategy: StrictFIFO,"),
                                          QUEUES(
                                              "preemption: {withinClusterQueue: LowerPriority},") };
    const char *text = queues[random_below(COUNT_OF(queues))];

    for (size_t i = random_below(3); i > 0; i--)
        text = text_of("%s" WORKLOAD("run-%zu", "1", "priority: %d,", RESERVED("1")), text, i,
                       (int)random_below(2) - 1);
    for (size_t i = random_below(3); i > 0; i--)
        text = text_of("%s" WORKLOAD("wait-%zu", "%zu", "priority: %d,", ""), text, i,
                       (int)random_below(3) - 1, 1 + random_below(5));
    return yaml_file(node_yaml("a", (int)random_below(4), "", ""),
                     node_yaml("b", (int)random_below(4), "", ""), text, (QUEUED_PROFILE));
}

static void fit_and_admit_agree_on_any_cluster(void **state)
{
    size_t started = 0, waited = 0;

    for (int round = 0; round < 40; round++) {
        const char *cluster = random_cluster();
        size_t replicas = 1 + random_below(3);
        const char *what = random_below(2)
                               ? text_of("--profile queued --replicas %zu", replicas)
                               : text_of("-f %s", yaml_file(queued_job("new", replicas)));
        json_t *fit = ask(cluster, text_of("simulate fit %s", what));
        json_t *admit = ask(cluster, text_of("simulate admit %s", what));
        bool fits = doc_flag(fit, "fits", false);

        assert_int_equal(fits, doc_flag(admit, "fits", false));
        assert_string_equal(doc_text(fit, "queues[0].verdict"), doc_text(admit, "verdict"));
        assert_int_equal(fits, doc_integer(fit, "capacity", -1) >= (int64_t)replicas);
        assert_int_equal(doc_integer(fit, "capacity", -1),
                         doc_integer(ask(cluster, "simulate room"), "items[0].capacity.1", -2));
        started += fits;
        waited += streq(doc_text(admit, "verdict"), "pending");
    }
    assert_true(started > 5 && waited > 5);
}

static void every_preemption_is_listed(void **state)
{
    static const struct {
        size_t replicas, preemptions;
    } cases[] = { { 100, 100 }, { 101, 101 }, { 120, 120 }, { 121, 0 } };
    const char *text = "", *cluster;
    const char *urgent = yaml_file(pod_yaml("new", NULL, spec_yaml(GPU ": 1", "priority: 9"), ""));

    for (int node = 0; node < 30; node++) {
        text = text_of("%s%s\n---\n", text, node_yaml(text_of("n%d", node), 4, "", ""));
        for (int i = 0; i < 4; i++)
            text = text_of(
                "%s%s\n---\n", text,
                running_yaml(text_of("p%d-%d", node, i), text_of("n%d", node), GPU ": 1", ""));
    }
    cluster = yaml_file(text);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *fit =
            ask(cluster, text_of("simulate fit -f %s --replicas %zu", urgent, cases[i].replicas));

        assert_int_equal(json_array_size(doc_at(fit, "preemptions")), cases[i].preemptions);
    }
}

static void every_stranded_pod_is_explained(void **state)
{
    const char *text = node_yaml("a", 60, "", "");
    json_t *findings;

    for (int i = 0; i < 60; i++)
        text = text_of("%s\n---\n%s", text, running_yaml(text_of("p%d", i), "a", GPU ": 1", ""));
    findings =
        doc_at(ask(yaml_file(text, node_yaml("b", 0, "", "")), "simulate drain a"), "findings");
    assert_int_equal(json_array_size(findings), 60);
    doc_each(finding, findings)
        assert_true(json_array_size(doc_at(finding, "evidence")) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(those_ahead_in_the_queue_take_the_free_quota),
        TEST(those_ahead_take_their_nodes_too),
        TEST(the_quota_bounds_every_count_of_room),
        TEST(the_jobs_of_one_file_share_the_quota),
        TEST(a_resource_quota_stops_what_kueue_admits),
        TEST(fit_and_admit_agree_on_any_cluster),
        TEST(every_preemption_is_listed),
        TEST(every_stranded_pod_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
