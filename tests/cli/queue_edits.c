/* Changing queues and quotas, and what a quota hides. */
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

static const json_t *finding_of(const json_t *answer, const char *cause)
{
    return item_where(doc_at(answer, "findings"), "cause", cause);
}

static const json_t *exported(const char *queue)
{
    return doc_at(expect_json(0, gpuadm("--demo queue export %s", queue)), "spec");
}

static void a_new_cluster_queue_asks_who_may_use_it(void **state)
{
    assert_contains(expect(0, gpuadm("--demo queue create clusterqueue/all h100:" GPU "=1")).out,
                    "Every project may use");
    assert_json(doc_at(exported("all"), "namespaceSelector"), "{}");
    assert_lacks(expect(0, gpuadm("--demo queue create clusterqueue/some h100:" GPU
                                  "=1 --projects vision,tier=gold"))
                     .out,
                 "Every project");
    assert_json(doc_at(exported("some"), "namespaceSelector"),
                "{matchLabels: {tier: gold}, matchExpressions: [{key: kubernetes.io/metadata.name, "
                "operator: In, values: [vision]}]}");
    expect(2, gpuadm("--demo queue edit some --projects '*,vision'"));
    expect(2, gpuadm("--demo queue edit some --projects Not_A_Project"));
}

static void an_edit_that_shuts_a_project_out_is_seen(void **state)
{
    assert_contains(gpuadm("--demo queue edit imaging --projects genomics --dry-run").out,
                    "does not serve");
    expect(0, gpuadm("--demo queue edit llm --cohort research --strategy StrictFIFO"));
    assert_json(doc_at(exported("llm"), "queueingStrategy"), "StrictFIFO");
    assert_json(doc_at(exported("llm"), "cohortName"), "research");
    assert_contains(
        gpuadm("--demo queue edit resourceflavor/h100 --node-label no=node --dry-run").out,
        "selector-mismatch");
    assert_contains(expect(2, gpuadm("--demo queue edit localqueue/batch --cohort x")).err,
                    "lets nobody change");
    assert_contains(expect(2, gpuadm("--demo queue edit llm --node-label a=b")).err,
                    "does not apply");
}

static void a_held_queue_offers_to_resume(void **state)
{
    expect(0, gpuadm("--demo queue hold llm"));
    assert_json(doc_at(exported("llm"), "stopPolicy"), "Hold");
    assert_json(doc_at(finding_of(expect_json(0, gpuadm("--demo queue show llm -o json")),
                                  "queue-inactive"),
                       "fix"),
                "gpuadm queue resume clusterqueue/llm --demo");
    finding_of(expect_json(3, gpuadm("--demo queue hold llm --drain -o json")), "would-evict");
    expect(0, gpuadm("--demo queue resume llm"));
    assert_contains(expect(0, gpuadm("--demo queue resume llm")).err, "nothing to change");
}

static void a_queue_in_use_is_not_deleted(void **state)
{
    finding_of(expect_json(3, gpuadm("--demo queue delete llm --confirm llm -o json")), "in-use");
    expect(0, gpuadm("--demo queue create resourceflavor/spare"));
    expect(2, gpuadm("--demo queue delete resourceflavor/spare"));
    expect(0, gpuadm("--demo queue delete resourceflavor/spare --confirm spare"));
    expect(1, gpuadm("--demo queue export resourceflavor/spare"));
}

static void an_export_applies_without_a_change(void **state)
{
    const char *all = expect(0, gpuadm("--demo queue export")).out;

    assert_true(strstr(all, "kind: ResourceFlavor") < strstr(all, "kind: ClusterQueue"));
    assert_contains(all, "kind: LocalQueue");
    assert_contains(expect(0, gpuadm_with_input(all, "--demo apply -f -")).err,
                    "nothing to change");
}

static void a_resource_quota_is_set_under_the_key_that_counts(void **state)
{
    const char *cluster = yaml_file(
        node_yaml("a", 8, "", ""), running_yaml("p", "a", GPU ": 4", ""),
        object_yaml("v1", "ResourceQuota", "cap", "spec: {hard: {pods: 9, requests." GPU ": 4}}"));

    assert_json(doc_at(expect_json(0, gpuadm("--from %s queue set-quota resourcequota/cap " GPU
                                             "=6 pods=none memory=8Gi --emit --force",
                                             cluster)),
                       "spec.hard"),
                "{requests." GPU ": '6', memory: 8Gi}");
    finding_of(expect_json(3, gpuadm("--from %s queue set-quota resourcequota/cap " GPU
                                     "=2 --dry-run -o json",
                                     cluster)),
               "resource-quota");
    finding_of(expect_json(0, gpuadm("--from %s queue set-quota resourcequota/cap " GPU
                                     "=9 --dry-run -o json",
                                     cluster)),
               "quota-exceeds-hardware");
    expect(2,
           gpuadm("--from %s queue set-quota resourcequota/cap " GPU "=many --dry-run", cluster));
}

static void quota_beyond_the_hardware_draws_a_warning_each_time(void **state)
{
    assert_lacks(expect(0, gpuadm("--demo queue set-quota llm " GPU "=16")).out,
                 "quota-exceeds-hardware");
    assert_contains(expect(0, gpuadm("--demo queue set-quota llm " GPU "=17")).out,
                    "quota of 17 " GPU " in flavor h100, and its nodes have 16");
    assert_contains(expect(0, gpuadm("--demo queue set-quota llm " GPU "=500")).out,
                    "quota of 500");
    assert_lacks(expect(0, gpuadm("--demo queue edit llm --strategy StrictFIFO")).out,
                 "quota of 500");
}

static void gpus_outside_the_queue_are_shown(void **state)
{
    const json_t *queues = doc_at(expect_json(0, gpuadm("--demo queue list -o json")), "items");

    assert_json(
        doc_at(finding_of(item_where(queues, "name", "batch"), "queue-bypassed"), "summary"),
        "Project genomics holds 2 " GPU " outside its queue");
    assert_contains(gpuadm("--demo audit").out,
                    "Project language holds 4 " GPU " outside its queue");
    expect(0, gpuadm("--demo stop inferenceservice/chat"));
    assert_contains(gpuadm("--demo audit").out,
                    "Project language holds 8 " GPU " outside its queue");
    expect(0, gpuadm("--demo stop job/distil"));
    assert_lacks(gpuadm("--demo audit").out, "Project language holds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_new_cluster_queue_asks_who_may_use_it),
        TEST(an_edit_that_shuts_a_project_out_is_seen),
        TEST(a_held_queue_offers_to_resume),
        TEST(a_queue_in_use_is_not_deleted),
        TEST(an_export_applies_without_a_change),
        TEST(a_resource_quota_is_set_under_the_key_that_counts),
        TEST(quota_beyond_the_hardware_draws_a_warning_each_time),
        TEST(gpus_outside_the_queue_are_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
