/* A waiting Workload's position, and by when it starts. */
#include "tests/support/queues.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define AT(time) "'2026-03-10T" time ":00Z'"
#define LIMIT(seconds) "maximumExecutionTimeSeconds: " #seconds ","
#define ADMITTED_AT(time)                                                                          \
    "conditions: [{type: Admitted, status: 'True', lastTransitionTime: " AT(time) "}]"
#define HOLDER(name, pods, spec, time)                                                             \
    WORKLOAD(name, pods, spec, RESERVED(pods) ", " ADMITTED_AT(time))
#define WAITER(name, pods, spec) WORKLOAD(name, pods, spec, "")
/* It takes all of the quota since 09:00, for a job that is `owner`. */
#define JOBS_HOLDER(api, owner, spec)                                                              \
    KUEUE_OBJECT("Workload",                                                                       \
                 "namespace: lab, name: held, ownerReferences: [{apiVersion: " api                 \
                 ", kind: " owner ", name: j}]",                                                   \
                 "spec: {queueName: main, podSets: [{name: main, count: 4, " TEMPLATE(             \
                     spec) "}]}, status: {" RESERVED("4") ", " ADMITTED_AT("09:00") "}")
#define OWNER(api, kind, rest)                                                                     \
    "---\n{apiVersion: " api ", kind: " kind                                                       \
    ", metadata: {name: j, namespace: lab, creationTimestamp: " AT("08:00") "}, " rest "}\n"

static const char *from(const char *queues, const char *workloads)
{
    setenv("GPUADM_NOW", "2026-03-10T09:30:00Z", 1);
    return sandbox_file("cluster.yaml", text_of("%s%s", queues, workloads));
}

/* "NAME POSITION TIME" for each that waits. */
static const char *forecasts(const char *queues, const char *workloads)
{
    string_list lines = { 0 };

    doc_each(row, doc_at(expect_json(
                             0, gpuadm("--from %s workload list -o json", from(queues, workloads))),
                         "items"))
        if (json_is_integer(doc_at(row, "position")))
            vec_push(test_arena(), &lines,
                     text_of("%s %lld %.8s", doc_text(row, "name"),
                             (long long)doc_integer(row, "position", 0),
                             *doc_text(row, "startsBy")
                                 ? doc_text(row, "startsBy") + strlen("2026-03-10T")
                                 : "-"));
    return strings_join(test_arena(), &lines, ", ");
}

static const char *why(const char *queues, const char *workloads, const char *name)
{
    return squeezed(
        test_arena(),
        expect(3, gpuadm("--from %s why workload/lab/%s", from(queues, workloads), name)).out);
}

static void each_start_waits_for_the_limits_before_it(void **state)
{
    const char *workloads =
        HOLDER("x", "2", LIMIT(3600), "09:00") HOLDER("z", "2", LIMIT(7200), "09:00")
            WAITER("a", "2", LIMIT(7200)) WAITER("b", "4", "") WAITER("c", "4", "");
    const json_t *answer =
        expect_json(3, gpuadm("--from %s why workload/lab/b -o json", from(QUEUES(""), workloads)));

    assert_string_equal(forecasts(QUEUES(""), workloads), "a 1 10:00:30, b 2 12:01:00, c 3 -");
    assert_json(doc_at(answer, "position"), "2");
    assert_string_equal(doc_text(answer, "startsBy"), "2026-03-10T12:01:00.000Z");
    assert_contains(why(QUEUES(""), workloads, "b"),
                    "It is 2 of 3 in its ClusterQueue; if nothing overtakes it, it is admitted by "
                    "2026-03-10T12:01:00Z (in 2h31m), when lab/a reaches");
    assert_contains(
        why(QUEUES(""), workloads, "c"),
        "no start can be foreseen, since nvidia.com/gpu is held without a time limit by lab/b (4)");
}

static void a_small_one_passes_unless_the_queue_is_strict(void **state)
{
    const char *workloads =
        HOLDER("x", "2", LIMIT(3600), "09:00") HOLDER("z", "2", LIMIT(7200), "09:00")
            WAITER("big", "4", LIMIT(600)) WAITER("small", "1", "");

    assert_string_equal(forecasts(QUEUES(""), workloads), "big 1 -, small 2 10:00:30");
    assert_string_equal(forecasts(QUEUES("queueingStrategy: StrictFIFO,"), workloads),
                        "big 1 11:00:30, small 2 11:11:00");
    assert_contains(
        why(QUEUES("queueingStrategy: StrictFIFO,"),
            HOLDER("x", "2", "", "09:00") WAITER("big", "4", "") WAITER("small", "1", ""), "small"),
        "without a time limit by lab/x (2)");
}

static void no_time_is_invented(void **state)
{
    static const char *const holders[] = {
        HOLDER("endless", "4", "", "09:00"),
        HOLDER("overdue", "4", LIMIT(60), "09:00"),
        WORKLOAD("undated", "4", LIMIT(3600),
                 RESERVED("4") ", conditions: [{type: Admitted, status: 'True'}]"),
        WORKLOAD("unchecked", "4", LIMIT(3600), RESERVED("4")),
        JOBS_HOLDER("batch/v1", "Job", ""),
        JOBS_HOLDER("batch/v1", "Job", "activeDeadlineSeconds: 3600,")
            OWNER("batch/v1", "Job", "status: {startTime: " AT("09:00") "}"),
        JOBS_HOLDER("batch/v1", "Job", "")
            OWNER("batch/v1", "Job", "spec: {activeDeadlineSeconds: 3600}"),
    };

    for (size_t i = 0; i < COUNT_OF(holders); i++)
        assert_string_equal(
            forecasts(QUEUES(""), text_of("%s%s", holders[i], WAITER("a", "1", ""))), "a 1 -");
    assert_string_equal(
        forecasts(QUEUES(""), HOLDER("x", "4", LIMIT(3600), "09:00") WAITER("huge", "5", "")),
        "huge 1 -");
    assert_contains(why(QUEUES("admissionChecks: [capacity],")
                            KUEUE_OBJECT("AdmissionCheck", "name: capacity", "spec: {}"),
                        HOLDER("x", "4", LIMIT(3600), "09:00") WAITER("a", "1", ""), "a"),
                    "its admission checks have no time limit");
}

static void each_kind_of_job_has_its_own_clock(void **state)
{
    static const char *const cases[][2] = {
        { JOBS_HOLDER("batch/v1", "Job", "terminationGracePeriodSeconds: 5,")
              OWNER("batch/v1", "Job",
                    "spec: {activeDeadlineSeconds: 3600}, status: {startTime: " AT("09:10") "}"),
          "10:10:05" },
        { JOBS_HOLDER("kubeflow.org/v1", "PyTorchJob", "")
              OWNER("kubeflow.org/v1", "PyTorchJob",
                    "spec: {runPolicy: {activeDeadlineSeconds: 7200}}, status: {startTime: " AT(
                        "09:00") "}"),
          "11:00:30" },
        { JOBS_HOLDER("ray.io/v1", "RayJob", "")
              OWNER("ray.io/v1", "RayJob",
                    "spec: {activeDeadlineSeconds: 3600, ttlSecondsAfterFinished: 600}, status: "
                    "{startTime: " AT("09:00") "}"),
          "10:10:30" },
        { JOBS_HOLDER("trainer.kubeflow.org/v1alpha1", "TrainJob", "")
              OWNER("trainer.kubeflow.org/v1alpha1", "TrainJob",
                    "spec: {activeDeadlineSeconds: 3600}, status: {conditions: [{type: Suspended, "
                    "status: 'False', lastTransitionTime: " AT("09:05") "}]}"),
          "10:05:30" },
        { JOBS_HOLDER("v1", "Pod", "activeDeadlineSeconds: 3600,")
              OWNER("v1", "Pod",
                    "spec: {nodeName: n}, status: {phase: Running, startTime: " AT("09:02") "}"),
          "10:02:30" },
        { WORKLOAD(
              "again", "4", LIMIT(7200),
              RESERVED("4") ", accumulatedPastExexcutionTimeSeconds: 3000, " ADMITTED_AT("09:00")),
          "10:10:30" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            forecasts(QUEUES(""), text_of("%s%s", cases[i][0], WAITER("a", "1", ""))),
            text_of("a 1 %s", cases[i][1]));
}

static void one_that_is_preempted_waits_again_in_its_old_place(void **state)
{
    const char *workloads = HOLDER("equal", "2", "priority: 9, " LIMIT(3600), "09:00")
        HOLDER("low", "2", "priority: 1,", "09:00") WAITER("high", "4", "priority: 9, " LIMIT(600))
            WAITER("lowest", "4", "");

    assert_string_equal(
        forecasts(QUEUES("preemption: {withinClusterQueue: LowerPriority},"), workloads),
        "high 1 10:01:00, lowest 2 -");
}

static void the_demo_has_a_forecast(void **state)
{
    assert_contains(expect(0, gpuadm("--demo workload list")).out, "2h40m");
    assert_contains(expect(0, gpuadm("--demo workload list -o csv")).out,
                    "AGE,NOTE,POSITION,STARTS BY\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_start_waits_for_the_limits_before_it),
        TEST(a_small_one_passes_unless_the_queue_is_strict),
        TEST(no_time_is_invented),
        TEST(each_kind_of_job_has_its_own_clock),
        TEST(one_that_is_preempted_waits_again_in_its_old_place),
        TEST(the_demo_has_a_forecast),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
