#include "tests/support/queues.h"
#include "core/sim/scheduler/sim.h"
#include "tests/support/test.h"

#define JOB(metadata, spec)                                                                        \
    "{apiVersion: batch/v1, kind: Job, metadata: {name: j, namespace: lab, " metadata              \
    "}, spec: {" spec ", " TEMPLATE("") "}}"
#define IN_MAIN "labels: {kueue.x-k8s.io/queue-name: main}"

static json_t *admitted(int status, const char *cluster, const char *workload)
{
    return expect_json(status, gpuadm_with_input(workload, "--from %s simulate admit -f - -o json",
                                                 sandbox_file("cluster.yaml", cluster)));
}

static json_t *queue(const char *operand)
{
    return expect_json(0, gpuadm("--demo queue show %s -o json", operand));
}

static void a_job_is_judged_by_its_pod_sets_and_priority_class(void **state)
{
    const char *cluster = QUEUES("preemption: {withinClusterQueue: LowerPriority},")
        RUNNING("old", "3") KUEUE_OBJECT("WorkloadPriorityClass", "name: high", "value: 9");

    assert_json(
        doc_at(admitted(0, cluster, JOB(IN_MAIN, "parallelism: 5, completions: 1")), "verdict"),
        "admitted");
    assert_json(doc_at(admitted(3, cluster, JOB(IN_MAIN, "parallelism: 2")), "verdict"), "pending");
    assert_json(doc_at(admitted(0, cluster,
                                JOB("labels: {kueue.x-k8s.io/queue-name: main, "
                                    "kueue.x-k8s.io/priority-class: high}",
                                    "parallelism: 2")),
                       "preempted"),
                "[old]");
    assert_json(doc_at(admitted(3, cluster, JOB("", "parallelism: 1")), "findings[0].cause"),
                "queue-no-default");
    expect(2, gpuadm_with_input(QUEUES(""), "--demo simulate admit -f -"));
}

static void a_job_settles_for_the_most_pods_that_fit(void **state)
{
    assert_json(
        doc_at(admitted(0, QUEUES("") RUNNING("old", "1"),
                        JOB(IN_MAIN ", annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}",
                            "parallelism: 10")),
               "counts"),
        "{main: 3}");
}

static void those_ahead_take_their_quota_first(void **state)
{
    admitted(3, QUEUES("") WORKLOAD("ahead", "3", "", ""), JOB(IN_MAIN, "parallelism: 2"));
    admitted(0, QUEUES("") WORKLOAD("behind", "3", "priority: -1,", ""),
             JOB(IN_MAIN, "parallelism: 2"));
    admitted(0,
             QUEUES("") WORKLOAD("done", "3", "",
                                 RESERVED("3") ", reclaimablePods: [{name: main, count: 2}]"),
             JOB(IN_MAIN, "parallelism: 3"));
}

#define ONE_IN(flavor) "{name: " flavor ", resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}"
#define ONE_POD(name) "{name: " name ", " TEMPLATE("") "}"

/* The first two pod sets swap flavors at each retry, and the third never fits. */
static void retries_that_go_round_end_as_pending(void **state)
{
    const char *cluster = QUEUES("") FLAVOR("spare", "")
        KUEUE_OBJECT("ClusterQueue", "name: shared",
                     "spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: "
                     "[nvidia.com/gpu], flavors: [" ONE_IN("cards") ", " ONE_IN("spare") "]}]}");
    const char *workload = KUEUE_OBJECT(
        "Workload", "namespace: lab, name: w",
        "spec: {queueName: main, podSets: [" ONE_POD("a") ", " ONE_POD("b") ", " ONE_POD("c") "]}");

    assert_contains(doc_text(admitted(3, cluster, workload), "message"), "pod set c: ");
}

static void cohorts_in_a_circle_are_named(void **state)
{
    assert_contains(
        doc_text(admitted(3,
                          QUEUES("cohort: a,")
                              KUEUE_OBJECT("Cohort", "name: a", "spec: {parentName: b}")
                                  KUEUE_OBJECT("Cohort", "name: b", "spec: {parentName: a}"),
                          JOB(IN_MAIN, "parallelism: 1")),
                 "findings[0].summary"),
        "its own ancestor");
}

static void an_admitted_profile_may_still_find_no_node(void **state)
{
    json_t *answer;

    expect(0, gpuadm("--demo profile create --api hardware --display-name Q --identifier "
                     "nvidia.com/gpu --queue training"));
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo simulate admit --profile q -n language -o json")),
               "fits"),
        "true");
    expect(2, gpuadm("--demo simulate admit --profile q"));
    assert_json(
        doc_at(expect_json(0, gpuadm("--demo simulate fit --profile q -n language -o json")),
               "feasible"),
        "[h100-1]");
    answer =
        expect_json(3, gpuadm("--demo simulate fit --profile q -n language --count 8 -o json"));
    assert_json(doc_at(answer, "findings[0].cause"), "queue-quota");
    /* Its flavor will bring the toleration. */
    assert_lacks(doc_dump(test_arena(), answer), "untolerated-taint");
    assert_contains(expect(0, gpuadm("--demo profile edit q --queue trainig --dry-run")).out,
                    "did you mean \"training\"");
    expect(0, gpuadm("--demo queue set-quota clusterqueue/llm nvidia.com/gpu=64"));
    answer = expect_json(
        0, gpuadm("--demo simulate admit --profile q -n language --replicas 9 -o json"));
    assert_json(doc_at(answer, "flavors.main[nvidia.com/gpu]"), "h100");
    assert_json(doc_at(answer, "fits"), "false");
}

static void a_quota_change_says_who_is_admitted_and_who_never(void **state)
{
    assert_contains(
        expect(0, gpuadm("--demo queue set-quota imaging nvidia.com/gpu=6 --dry-run")).out,
        "job-sweep-7a5e1 would be admitted");
    assert_contains(
        expect(0, gpuadm("--demo queue set-quota imaging --borrowing-limit nvidia.com/gpu=1")).out,
        "job-sweep-7a5e1 can never be admitted");
    assert_json(doc_at(queue("imaging"), "quotas[2]"),
                "{flavor: a100, resource: nvidia.com/gpu, nominal: '2', used: '4', borrowed: '2', "
                "borrowingLimit: '1', lendingLimit: null}");
    assert_contains(expect(0, gpuadm("--demo undo")).err, "committed");
    assert_contains(expect(0, gpuadm("--demo queue set-quota imaging memory=524288Mi")).err,
                    "nothing to change");
}

static void a_quota_change_that_preempts_is_stopped(void **state)
{
    assert_contains(
        expect(3, gpuadm_with_input(QUEUES("preemption: {withinClusterQueue: LowerPriority},")
                                        RUNNING("old", "3")
                                            WORKLOAD("urgent", "5", "priority: 9,", ""),
                                    "--from - queue set-quota shared nvidia.com/gpu=6 --dry-run"))
            .out,
        "lab/old would be preempted");
}

static void bad_quotas_are_refused(void **state)
{
    static const char *const wrong[] = { "",
                                         "cpu",
                                         "cpu=lots",
                                         "cpu=-1",
                                         "cpu=none",
                                         "=1",
                                         "'a b=1'",
                                         "--lending-limit cpu=1",
                                         "Bad_Name:cpu=1" };

    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect(2, gpuadm("--demo queue set-quota llm %s", wrong[i]));
    expect(2, gpuadm("--demo queue set-quota imaging --lending-limit cpu=65"));
    expect(2, gpuadm("--demo queue create localqueue/x --cluster-queue llm"));
    expect(2, gpuadm("--demo queue create localqueue/vision/x --cluster-queue llm --cohort a"));
    assert_contains(expect(2, gpuadm("--demo queue create clusterqueue/x cpu=1")).err,
                    "a100 and h100");
    assert_contains(
        expect(3, gpuadm("--demo queue create localqueue/vision/x --cluster-queue lmm")).out,
        "did you mean \"llm\"");
    expect(3, gpuadm("--demo queue create clusterqueue/x gone:cpu=1"));
}

static void a_new_flavor_joins_the_group_of_its_resource(void **state)
{
    expect(0, gpuadm("--demo queue set-quota llm a100:nvidia.com/gpu=2 h100:amd.com/gpu=1"));
    assert_int_equal(json_array_size(doc_at(queue("llm"), "quotas")), 8);
}

static void a_project_has_one_default(void **state)
{
    expect(0, gpuadm("--demo queue create localqueue/big -n vision --cluster-queue llm --default"));
    assert_json(doc_at(queue("localqueue/vision/training"), "default"), "false");
    expect(0, gpuadm("--demo queue set-default localqueue/training -n vision"));
    assert_json(doc_at(queue("localqueue/vision/training"), "default"), "true");
    assert_json(doc_at(queue("big"), "default"), "false");
    expect(2, gpuadm("--demo queue set-default clusterqueue/llm"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_job_is_judged_by_its_pod_sets_and_priority_class),
        TEST(a_job_settles_for_the_most_pods_that_fit),
        TEST(those_ahead_take_their_quota_first),
        TEST(retries_that_go_round_end_as_pending),
        TEST(cohorts_in_a_circle_are_named),
        TEST(an_admitted_profile_may_still_find_no_node),
        TEST(a_quota_change_says_who_is_admitted_and_who_never),
        TEST(a_quota_change_that_preempts_is_stopped),
        TEST(bad_quotas_are_refused),
        TEST(a_new_flavor_joins_the_group_of_its_resource),
        TEST(a_project_has_one_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
