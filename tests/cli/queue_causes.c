/* One small cluster for each reason why Kueue holds something back. */
#include "tests/support/queues.h"
#include "tests/support/test.h"

#define WAITING(pods) WORKLOAD("w", pods, "", "")
#define PROJECT(labels)                                                                            \
    "---\n{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {" labels "}}}\n"
#define RAY(labels)                                                                                \
    "---\n{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: ray, namespace: lab, "        \
    "labels: {" labels "}}, spec: {suspend: true, headGroupSpec: {" TEMPLATE("") "}}}\n"
#define QUEUED_RAY RAY("kueue.x-k8s.io/queue-name: main")
#define RAY_WORKLOAD(status)                                                                       \
    KUEUE_OBJECT("Workload",                                                                       \
                 "namespace: lab, name: raycluster-ray-1, ownerReferences: [{kind: RayCluster, "   \
                 "name: ray}]",                                                                    \
                 "spec: {queueName: main, podSets: [{name: head, count: 1, " TEMPLATE(             \
                     "") "}]}, status: {" status "}")

/* Checks the first finding, and returns the answer as it is printed. */
static const char *diagnosed(const char *cluster, const char *operand, const char *cause,
                             const char *mention)
{
    json_t *first =
        doc_at(expect_json(3, gpuadm_with_input(cluster, "--from - why %s -o json", operand)),
               "findings[0]");

    assert_string_equal(doc_text(first, "cause"), cause);
    assert_contains(doc_text(first, "summary"), mention);
    return gpuadm_with_input(cluster, "--from - why %s", operand).out;
}

static void a_suspended_ray_cluster_names_who_holds_the_quota(void **state)
{
    assert_contains(diagnosed(QUEUES("") RUNNING("hog", "4") QUEUED_RAY RAY_WORKLOAD(""),
                              "raycluster/ray", "queue-quota", "held by lab/hog (4)"),
                    "cards:nvidia.com/gpu=5");
}

static void kueue_does_not_charge_an_init_container_of_kuberay(void **state)
{
    const char *ray = sandbox_file(
        "ray.yaml", "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: ray, namespace: "
                    "lab, labels: {kueue.x-k8s.io/queue-name: main}}, spec: {workerGroupSpecs: "
                    "[{groupName: w, replicas: 1, " TEMPLATE("") "}]}}");

    assert_lacks(expect(0, gpuadm_with_input(QUEUES(""), "--from - simulate admit -f %s", ray)).out,
                 "256Mi");
}

static void a_request_above_the_quota_can_never_be_admitted(void **state)
{
    diagnosed(QUEUES("") RUNNING("hog", "4") WAITING("6"), "workload/w", "queue-quota",
              "can never be admitted: it needs 6");
}

static void the_head_of_a_strict_queue_is_named(void **state)
{
    diagnosed(QUEUES("queueingStrategy: StrictFIFO,") WORKLOAD("big", "9", "priority: 5,", "")
                  WAITING("1"),
              "workload/w", "queue-quota", "behind lab/big");
}

static void an_inactive_queue_names_its_fault(void **state)
{
    assert_contains(diagnosed(CLUSTER_QUEUE("") LOCAL_QUEUE("main", "clusterQueue: shared")
                                  QUEUED_RAY RAY_WORKLOAD(""),
                              "raycluster/ray", "queue-inactive", "ResourceFlavor cards"),
                    "queue create resourceflavor/cards");
    diagnosed(QUEUES("stopPolicy: Hold,") WAITING("1"), "workload/w", "queue-inactive",
              "stopPolicy Hold");
    diagnosed(QUEUES("admissionChecks: [gone],") WAITING("1"), "workload/w", "queue-inactive",
              "AdmissionCheck gone");
    diagnosed(QUEUES("") WORKLOAD("w", "1", "active: false,", ""), "workload/w", "queue-inactive",
              "deactivated");
}

static void a_missing_queue_names_the_nearest(void **state)
{
    diagnosed(LOCAL_QUEUE("mian", "clusterQueue: shared") WAITING("1"), "workload/w",
              "queue-missing", "probably means mian");
    assert_contains(diagnosed(LOCAL_QUEUE("mian", "clusterQueue: shared") QUEUED_RAY,
                              "raycluster/ray", "queue-missing", "probably means mian"),
                    "requeue raycluster/lab/ray --queue mian");
    diagnosed(KUEUE_OBJECT("LocalQueue", "namespace: other, name: main", "spec: {}") QUEUED_RAY,
              "raycluster/ray", "queue-missing", "only in other");
    diagnosed(LOCAL_QUEUE("main", "clusterQueue: gone") WAITING("1"), "workload/w", "queue-missing",
              "ClusterQueue gone");
}

static void a_flavor_that_does_not_suit_names_its_taint(void **state)
{
    diagnosed(QUEUES("") FLAVOR("cards", "nodeTaints: [{key: spot, effect: NoSchedule}]")
                  WAITING("1"),
              "workload/w", "queue-flavor-mismatch", "spot:NoSchedule");
}

static void an_uncovered_resource_is_named(void **state)
{
    diagnosed(QUEUES("") KUEUE_OBJECT(
                  "Workload", "namespace: lab, name: w",
                  "spec: {queueName: main, podSets: [{" TEMPLATE("overhead: {cpu: 1},") "}]}"),
              "workload/w", "queue-resource-uncovered", "asks for cpu");
}

static void an_admission_check_that_is_not_ready_is_named(void **state)
{
    diagnosed(
        QUEUES("") WORKLOAD(
            "w", "1", "",
            RESERVED(
                "1") ", admissionChecks: [{name: provision, state: Pending, message: no stock}]"),
        "workload/w", "queue-admission-check", "provision is Pending: no stock");
}

#define REJECTED(message)                                                                          \
    QUEUES("")                                                                                     \
    WORKLOAD(                                                                                      \
        "w", "1", "active: false,",                                                                \
        "conditions: [{type: Evicted, status: 'True', reason: DeactivatedDueToAdmissionCheck, "    \
        "message: 'The workload is deactivated due to " message "'}]")

static void a_rejection_is_explained_without_its_event(void **state)
{
    diagnosed(REJECTED("AdmissionCheck in Rejected state: \"provision\" (no stock)"), "workload/w",
              "queue-admission-check", "skips it: \"provision\" (no stock)");
    assert_contains(diagnosed(REJECTED("Admission check(s): provision, were rejected"),
                              "workload/w", "queue-admission-check", "provision"),
                    "Read the log");
}

static void a_project_without_a_default_queue_gets_a_fix(void **state)
{
    assert_contains(diagnosed(PROJECT("") QUEUES(""), "namespace/lab", "queue-no-default", "main"),
                    "queue set-default localqueue/lab/main");
    expect(0, gpuadm_with_input(PROJECT("") FLAVOR("cards", "") CLUSTER_QUEUE(""),
                                "--from - why namespace/lab"));
}

static void an_audit_finds_inactive_queues_and_missing_defaults(void **state)
{
    json_t *findings =
        doc_at(expect_json(3, gpuadm_with_input(CLUSTER_QUEUE("")
                                                    LOCAL_QUEUE("main", "clusterQueue: shared"),
                                                "--from - audit -o json")),
               "findings");

    assert_json(doc_at(item_where(findings, "cause", "queue-inactive"), "target.name"), "shared");
    assert_json(doc_at(item_where(findings, "cause", "queue-no-default"), "target.name"), "lab");
}

static void a_job_that_kueue_ignores_is_noticed(void **state)
{
    assert_contains(
        diagnosed(QUEUES("") QUEUED_RAY, "raycluster/ray", "operator-down", "no Workload"),
        "No matching API");
    diagnosed(QUEUES("") WAITING("1"), "workload/w", "operator-down", "could be admitted now");
}

static void a_managed_project_refuses_jobs_without_a_queue(void **state)
{
    diagnosed(PROJECT("kueue.openshift.io/managed: 'true'") QUEUES("") RAY(""), "raycluster/ray",
              "queue-no-default", "kueue.x-k8s.io/queue-name");
    diagnosed(PROJECT("kueue-managed: 'true'"), "namespace/lab", "queue-no-default",
              "no LocalQueue");
}

static void an_eviction_during_a_pull_is_blamed_on_the_pull(void **state)
{
    diagnosed(QUEUES("") QUEUED_RAY RAY_WORKLOAD(
                  "conditions: [{type: Evicted, status: 'True', reason: "
                  "PodsReadyTimeout}]") "---\n{apiVersion: v1, kind: Event, metadata: "
                                        "{name: e, namespace: lab}, reason: Pulling, "
                                        "message: Pulling image huge, involvedObject: "
                                        "{kind: Pod, name: ray-head-x}}",
              "raycluster/ray", "slow-image-pull", "Pulling image huge");
}

static void without_the_queues_old_wordings_are_understood(void **state)
{
    diagnosed(WORKLOAD("w", "1", "",
                       "conditions: [{type: QuotaReserved, status: 'False', message: \"couldn't "
                       "assign flavors to pod set main: insufficient quota for nvidia.com/gpu in "
                       "flavor f in ClusterQueue\"}]"),
              "workload/w", "queue-quota", "nvidia.com/gpu in flavor f");
}

static void an_admitted_workload_raises_nothing(void **state)
{
    assert_json(doc_at(expect_json(0, gpuadm_with_input(QUEUES("") RUNNING("w", "4"),
                                                        "--from - workload show w -o json")),
                       "findings"),
                "[]");
}

static void the_pull_of_a_job_with_a_longer_name_is_not_blamed(void **state)
{
    const char *cluster =
        text_of("%s---\n{apiVersion: v1, kind: Event, metadata: {name: e, namespace: lab}, reason: "
                "Pulling, involvedObject: {kind: Pod, name: ray2-head-x}}",
                QUEUES("") QUEUED_RAY RAY_WORKLOAD(
                    "conditions: [{type: Evicted, status: 'True', reason: PodsReadyTimeout}]"));

    assert_json(
        doc_at(expect_json(0, gpuadm_with_input(cluster, "--from - why raycluster/ray -o json")),
               "findings[0].cause"),
        "queue-inactive");
}

static void draining_a_queue_stops_for_what_runs_in_it(void **state)
{
    const char *cluster = sandbox_file("cluster.yaml", QUEUES("") RUNNING("w", "4"));
    const char *apply = "apply -f - --dry-run -o json";

    assert_json(doc_at(expect_json(3, gpuadm_with_input(CLUSTER_QUEUE("stopPolicy: HoldAndDrain,"),
                                                        "--from %s %s", cluster, apply)),
                       "findings[0].cause"),
                "would-evict");
    expect(0,
           gpuadm_with_input(CLUSTER_QUEUE("stopPolicy: Hold,"), "--from %s %s", cluster, apply));
}

static void cohorts_that_are_each_others_parents_admit_nothing(void **state)
{
    diagnosed(QUEUES("cohort: a,") KUEUE_OBJECT("Cohort", "name: a", "spec: {parentName: b}")
                  KUEUE_OBJECT("Cohort", "name: b", "spec: {parentName: a}") WAITING("1"),
              "workload/w", "queue-inactive", "its own ancestor");
}

#define GATED_POD(queue)                                                                           \
    "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: lab, labels: "                \
    "{kueue.x-k8s.io/queue-name: " queue                                                           \
    "}}, spec: {schedulingGates: [{name: kueue.x-k8s.io/admission}]}}\n"
#define KUEUE_STOPPED                                                                              \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: kueue-controller-manager, "     \
    "namespace: kueue}, spec: {replicas: 0}}\n"

static void a_gate_without_a_workload_is_traced_to_its_cause(void **state)
{
    diagnosed(QUEUES("") GATED_POD("mian"), "pod/p", "queue-missing", "probably means main");
    diagnosed(QUEUES("") GATED_POD("main") KUEUE_STOPPED, "pod/p", "operator-down", "scaled to 0");
    diagnosed(QUEUES("") GATED_POD("main"), "pod/p", "scheduling-gated",
              "kueue.x-k8s.io/admission");
}

#define LONG_ADMITTED                                                                              \
    RESERVED("1")                                                                                  \
    ", conditions: [{type: Admitted, status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z'}]"

static void an_admitted_job_should_not_stay_suspended(void **state)
{
    diagnosed(QUEUES("") QUEUED_RAY RAY_WORKLOAD(LONG_ADMITTED), "raycluster/ray", "operator-down",
              "has not unsuspended it");
    expect(0, gpuadm_with_input(QUEUES("") QUEUED_RAY RAY_WORKLOAD(
                                    LONG_ADMITTED
                                    ", admissionChecks: [{name: elsewhere, state: Ready}]"),
                                "--from - why raycluster/ray"));
}

static void a_missing_cluster_queue_names_the_nearest(void **state)
{
    diagnosed(CLUSTER_QUEUE("") LOCAL_QUEUE("main", "clusterQueue: shard") WAITING("1"),
              "workload/w", "queue-missing", "did you mean \"shared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_gate_without_a_workload_is_traced_to_its_cause),
        TEST(an_admitted_job_should_not_stay_suspended),
        TEST(a_missing_cluster_queue_names_the_nearest),
        TEST(a_suspended_ray_cluster_names_who_holds_the_quota),
        TEST(kueue_does_not_charge_an_init_container_of_kuberay),
        TEST(a_request_above_the_quota_can_never_be_admitted),
        TEST(the_head_of_a_strict_queue_is_named),
        TEST(an_inactive_queue_names_its_fault),
        TEST(a_missing_queue_names_the_nearest),
        TEST(a_flavor_that_does_not_suit_names_its_taint),
        TEST(an_uncovered_resource_is_named),
        TEST(an_admission_check_that_is_not_ready_is_named),
        TEST(a_rejection_is_explained_without_its_event),
        TEST(a_project_without_a_default_queue_gets_a_fix),
        TEST(an_audit_finds_inactive_queues_and_missing_defaults),
        TEST(a_job_that_kueue_ignores_is_noticed),
        TEST(a_managed_project_refuses_jobs_without_a_queue),
        TEST(an_eviction_during_a_pull_is_blamed_on_the_pull),
        TEST(without_the_queues_old_wordings_are_understood),
        TEST(an_admitted_workload_raises_nothing),
        TEST(the_pull_of_a_job_with_a_longer_name_is_not_blamed),
        TEST(draining_a_queue_stops_for_what_runs_in_it),
        TEST(cohorts_that_are_each_others_parents_admit_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
