/* Stopping, starting, moving and unblocking: on files, and on the demo, whose controllers react. */
#include "tests/support/fixtures.h"
#include "tests/support/queues.h"
#include "tests/support/test.h"

#define QUEUED_JOB(spec)                                                                           \
    "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: lab, labels: "      \
    "{kueue.x-k8s.io/queue-name: main}}, spec: {" spec " " TEMPLATE("") "}}\n"
#define JOBS_WORKLOAD(spec, status)                                                                \
    KUEUE_OBJECT("Workload",                                                                       \
                 "namespace: lab, name: job-train, ownerReferences: [{apiVersion: batch/v1, "      \
                 "kind: Job, name: train, controller: true}]",                                     \
                 "spec: {" spec " queueName: main, podSets: [{name: main, count: 1, " TEMPLATE(    \
                     "") "}]}, status: {" status "}")
#define ADMITTED RESERVED("1") ", conditions: [{type: Admitted, status: 'True'}]"
#define URGENT KUEUE_OBJECT("WorkloadPriorityClass", "name: urgent", "value: 9")

/* "ACTION KIND" of each step. */
static const char *steps_of(const json_t *answer)
{
    string_list steps = { 0 };

    doc_each(change, doc_at(answer, "changes"))
        vec_push(test_arena(), &steps,
                 text_of("%s %s", doc_text(change, "action"), doc_text(change, "target.kind")));
    return strings_join(test_arena(), &steps, ", ");
}

static const json_t *planned(int status, const char *cluster, const char *line)
{
    return expect_json(status, gpuadm("--from %s %s --dry-run -o json", cluster, line));
}

static const char *on_a_node(const char *objects)
{
    return yaml_file(text_of("%s\n---\n%s\n%s", node_yaml("a", 8, "", ""),
                             running_yaml("other", "a", "cpu: 1", ""), objects));
}

static const char *demo_pod(const char *name, const char *path)
{
    doc_each(pod, doc_at(expect_json(0, gpuadm("--demo pod list -o json")), "items"))
        if (starts_with(doc_text(pod, "name"), name))
            return doc_text(pod, path);
    return "gone";
}

static void each_kind_stops_by_its_own_switch(void **state)
{
    static const struct {
        const char *api, *kind, *spec, *added;
    } kinds[] = {
        { "apps/v1", "Deployment", "replicas: 3", "replicas: 0" },
        { "apps/v1", "StatefulSet", "replicas: 3", "gpuadm.io/replicas: \"3\"" },
        { "batch/v1", "Job", "", "suspend: true" },
        { "batch/v1", "CronJob", "", "suspend: true" },
        { "kubeflow.org/v1", "Notebook", "",
          "kubeflow-resource-stopped: \"2026-03-10T09:30:00Z\"" },
        { "kubeflow.org/v1", "PyTorchJob", "", "runPolicy:\n+    suspend: true" },
        { "serving.kserve.io/v1beta1", "InferenceService", "", "serving.kserve.io/stop: \"true\"" },
        { "ray.io/v1", "RayCluster", "", "suspend: true" },
        { "ray.io/v1", "RayJob", "shutdownAfterJobFinishes: true", "suspend: true" },
        { "ray.io/v1", "RayService", "", "rayClusterConfig:\n+    suspend: true" },
        { "ray.io/v1", "RayService", "suspend: false", "+  suspend: true" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *cluster =
            on_a_node(text_of("---\n%s", object_yaml(kinds[i].api, kinds[i].kind, "w",
                                                     text_of("spec: {%s}", kinds[i].spec))));
        const json_t *answer = planned(0, cluster, text_of("stop %s/w", kinds[i].kind));

        assert_contains(doc_text(answer, "changes[0].diff"), kinds[i].added);
        assert_json(doc_at(answer, "notModelled"), "[]");
    }
}

static void what_has_no_working_switch_is_refused(void **state)
{
    const char *cluster = on_a_node(text_of(
        "---\n%s\n---\n%s\n---\n%s\n---\n%s", object_yaml("ray.io/v1", "RayJob", "ray", "spec: {}"),
        pod_yaml("bare", NULL, spec_yaml("", ""), ""),
        object_yaml("batch/v1", "Job", "done",
                    "status: {conditions: [{type: Complete, status: 'True'}]}"),
        object_yaml("example.com/v1", "Trainer", "odd", "spec: {replicas: 1}")));

    assert_contains(doc_text(planned(2, cluster, "stop rayjob/ray"), "error.message"),
                    "shutdownAfterJobFinishes");
    assert_contains(doc_text(planned(2, cluster, "stop pod/bare"), "error.message"), "pod evict");
    assert_contains(doc_text(planned(2, cluster, "restart job/done"), "error.message"),
                    "has ended");
    assert_contains(doc_text(planned(2, cluster, "stop trainer/odd"), "error.message"),
                    "knows no way");
}

static void under_kueue_the_workload_is_the_switch(void **state)
{
    const char *running = on_a_node(QUEUES("") QUEUED_JOB("") JOBS_WORKLOAD("", ADMITTED));
    const char *stopped =
        on_a_node(QUEUES("") QUEUED_JOB("suspend: true,") JOBS_WORKLOAD("active: false,", ""));

    assert_string_equal(steps_of(planned(0, running, "stop job/train")), "update Workload");
    assert_contains(doc_text(planned(0, running, "stop job/train"), "changes[0].diff"),
                    "+  active: false");
    assert_string_equal(steps_of(planned(0, running, "restart job/train")),
                        "update Workload, wait Job, update Workload");
    assert_contains(doc_text(planned(0, stopped, "start job/train"), "changes[0].diff"),
                    "+  active: true");
}

static void requeue_stops_a_job_only_where_kueue_insists(void **state)
{
#define OTHER                                                                                      \
    LOCAL_QUEUE("other", "clusterQueue: shared") LOCAL_QUEUE("broken", "clusterQueue: none") URGENT
    const char *running = on_a_node(QUEUES("") OTHER QUEUED_JOB("") JOBS_WORKLOAD("", ADMITTED));
    const char *waiting =
        on_a_node(QUEUES("") OTHER QUEUED_JOB("suspend: true,") JOBS_WORKLOAD("", ""));
    const char *by_pods = on_a_node(QUEUES("") OTHER QUEUED_JOB("suspend: true,") JOBS_WORKLOAD(
        "priorityClassSource: scheduling.k8s.io/priorityclass,", ""));

    assert_string_equal(
        steps_of(planned(0, waiting, "requeue job/train --queue other --priority urgent")),
        "update Job");
    assert_string_equal(steps_of(planned(0, running, "requeue job/train --queue other")),
                        "update Workload, wait Job, update Job, update Workload");
    assert_json(
        doc_at(planned(3, running, "requeue job/train --queue broken"), "findings[0].cause"),
        "unplaceable");
    assert_contains(
        doc_text(planned(1, waiting, "requeue job/train --queue othre"), "error.message"), "other");
    assert_contains(
        doc_text(planned(2, by_pods, "requeue job/train --priority urgent"), "error.message"),
        "would ignore");
    planned(2, waiting, "requeue job/train");
}

static void reapply_ends_the_drift_and_drops_the_old_accelerator(void **state)
{
    const char *diff;

    expect(0, gpuadm("--demo toleration add a100 --toleration extra:NoSchedule"));
    assert_contains(expect(0, gpuadm("--demo profile show a100")).out, "lacks the toleration");
    expect(0, gpuadm_with_input("reapply notebook/segmenter\nreapply "
                                "notebook/variant-calls\nreapply notebook/old-detector\n",
                                "--demo --batch"));
    assert_lacks(expect(0, gpuadm("--demo profile show a100")).out, "lacks the toleration");
    diff = doc_text(
        expect_json(0, gpuadm("--demo reapply notebook/segmenter --profile mi300x -o json")),
        "changes[0].diff");
    assert_contains(diff, "-            nvidia.com/gpu");
    assert_string_equal(demo_pod("segmenter", "node"), "mi300-1");
    expect(2, gpuadm("--demo reapply job/distil --profile a100"));
}

static void in_the_demo_a_stop_frees_gpus_and_a_start_takes_them_again(void **state)
{
    const char *out =
        expect(0, gpuadm("--demo stop inferenceservice/chat --reason 'too large'")).out;

    assert_contains(out, "frees 4 " GPU " on h100-1");
    assert_contains(out, "language/distil-m3x7q on h100-1");
    assert_string_equal(demo_pod("chat", "node"), "gone");
    assert_string_equal(demo_pod("distil", "node"), "h100-1");
    assert_contains(expect(0, gpuadm("--demo why inferenceservice/chat")).out, "too large");
    expect(0, gpuadm("--demo start inferenceservice/chat"));
    assert_string_equal(demo_pod("chat", "node"), "a100-2");

    assert_contains(expect(0, gpuadm("--demo stop pod/augment-7hj2m")).out,
                    "job-sweep-7a5e1 would be admitted");
    assert_string_equal(demo_pod("sweep", "phase"), "Running");
    assert_lacks(expect(0, gpuadm("--demo trouble list")).out, "augment");
}

static void the_demos_job_is_unblocked_by_moving_one_replica(void **state)
{
    const json_t *answer = expect_json(3, gpuadm("--demo unblock job/distil -o json"));

    assert_string_equal(steps_of(answer),
                        "update Node, evict Pod, wait Node, update Node, wait Job");
    assert_json(doc_at(answer, "findings[0].cause"), "would-evict");
    assert_json(doc_at(answer, "options[0].evicts"), "1");
    assert_json(doc_at(answer, "options[1].stops"), "1");
    expect(2, gpuadm("--demo unblock job/distil --option 9"));
    expect(0, gpuadm("--demo unblock job/distil --allow would-evict"));
    assert_string_equal(demo_pod("distil", "node"), "h100-1");
    assert_string_equal(demo_pod("chat", "node"), "a100-2");
    assert_json(doc_at(expect_json(0, gpuadm("--demo node show h100-1 -o json")), "cordoned"),
                "false");
    assert_json(doc_at(expect_json(0, gpuadm("--demo unblock job/distil -o json")), "changes"),
                "[]");
    assert_contains(expect(0, gpuadm("--demo undo")).out, "evicted pods stay evicted");
}

static void quota_and_tolerations_come_before_any_disturbance(void **state)
{
    const json_t *answer =
        expect_json(0, gpuadm("--demo unblock workload/job-sweep-7a5e1 -o json"));

    assert_contains(doc_text(answer, "options[0].summary"),
                    "raise the quota of ClusterQueue imaging");
    assert_string_equal(demo_pod("sweep", "phase"), "Running");
    expect(0, gpuadm("--demo unblock pod/speech-lab-0"));
    assert_string_equal(demo_pod("speech-lab", "node"), "gaudi-1");
}

static void another_queue_a_held_queue_and_a_resource_quota_are_options(void **state)
{
    const char *job =
        object_yaml("batch/v1", "Job", "train", "spec: {parallelism: 3, " TEMPLATE("") "}");
    const char *quota =
        object_yaml("v1", "ResourceQuota", "cap", "spec: {hard: {requests." GPU ": 1}}");
    const char *held = on_a_node(FLAVOR("cards", "") CLUSTER_QUEUE("")
                                     LOCAL_QUEUE("main", "clusterQueue: shared, stopPolicy: Hold")
                                         LOCAL_QUEUE("other", "clusterQueue: shared")
                                             QUEUED_JOB("suspend: true,") JOBS_WORKLOAD("", ""));
    const json_t *answer = planned(0, held, "unblock job/train");

    assert_contains(doc_text(answer, "options[0].summary"), "move it to the queue other");
    assert_contains(doc_text(answer, "options[1].summary"), "resume LocalQueue lab/main");
    answer = planned(0, on_a_node(text_of("---\n%s\n---\n%s", job, quota)), "unblock job/train");
    assert_contains(doc_text(answer, "options[0].summary"),
                    "raise ResourceQuota cap to requests." GPU "=3");
}

static void no_job_is_failed_unless_that_is_waived(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 4, "", ""),
                  pod_yaml("bare", NULL, spec_yaml(GPU ": 1", "nodeName: a"), "phase: Running"),
                  pod_yaml("big", NULL, spec_yaml(GPU ": 4", ""), "phase: Pending"));
    const json_t *answer = planned(3, cluster, "unblock pod/big --allow would-evict");

    assert_json(doc_at(answer, "options"), "[]");
    assert_contains(doc_text(answer, "findings[0].summary"), "does not make enough room");
    assert_string_equal(
        steps_of(planned(0, cluster, "unblock pod/big --allow would-evict,would-fail")),
        "evict Pod, wait Pod");
    assert_contains(expect(3, gpuadm("--demo unblock pod/viewer-0 --force")).out,
                    "cannot pull its image");
}

static void a_pod_that_fits_already_gets_no_plan(void **state)
{
    const char *cluster =
        yaml_file(node_yaml("a", 4, "", ""),
                  pod_yaml("new", NULL, spec_yaml(GPU ": 1", ""), "phase: Pending"));
    const json_t *answer =
        parsed(gpuadm("--from %s unblock pod/new --dry-run -o json", cluster).out);

    assert_json(doc_at(answer, "options"), "[]");
    assert_json(doc_at(answer, "changes"), "[]");
}

static void several_nodes_of_a_file_are_each_edited_whole(void **state)
{
    const char *cluster = yaml_file(node_yaml("a", 1, "providerID: first", ""),
                                    node_yaml("b", 1, "providerID: second", ""));
    const char *review = expect(0, gpuadm("--from %s node cordon a b --dry-run", cluster)).out;

    assert_contains(review, "providerID: first");
    assert_contains(review, "providerID: second");
}

static void a_cordon_with_a_reason_is_never_lifted_or_advised_away(void **state)
{
    const char *why;

    expect(0, gpuadm("--demo node cordon a100-3 --reason 'bad riser'"));
    assert_lacks(
        doc_dump(
            test_arena(),
            doc_at(parsed(gpuadm("--demo unblock workload/job-sweep-7a5e1 --dry-run -o json").out),
                   "options")),
        "uncordon");
    why = gpuadm("--demo why node/a100-3").out;
    assert_contains(why, "was cordoned by admin on 2026-03-10 09:30 UTC: bad riser");
    assert_lacks(why, "node uncordon");
    assert_contains(expect(0, gpuadm("--demo node list -o wide")).out, "bad riser (admin)");
    expect(0, gpuadm("--demo node uncordon a100-3"));
    assert_json(doc_at(expect_json(0, gpuadm("--demo node show a100-3 -o json")), "cordon"),
                "null");
}

static void a_pool_is_reserved_in_one_plan(void **state)
{
    const json_t *answer = expect_json(
        0, gpuadm_with_input("node label mi300-1 gaudi-1 team=speech old-\n"
                             "node taint -l team=speech team=speech:NoSchedule\n"
                             "toleration add mi300x --toleration team=speech:NoSchedule\n"
                             "toleration add gaudi --toleration team=speech:NoSchedule\n",
                             "--demo --batch -o json"));

    assert_string_equal(
        steps_of(answer),
        "update Node, update Node, update AcceleratorProfile, update AcceleratorProfile");
    assert_string_equal(
        steps_of(expect_json(0, gpuadm("--demo node untaint mi300-1 gaudi-1 team -o json"))),
        "update Node, update Node");
    assert_string_equal(
        steps_of(
            expect_json(0, gpuadm("--demo node cordon -l 'team in (speech, "
                                  "x),kubernetes.io/hostname!=gaudi-1,!none' --force -o json"))),
        "update Node");
    assert_contains(expect(1, gpuadm("--demo node cordon -l team=nobody")).err,
                    "no node has the labels");
    assert_contains(expect(2, gpuadm("--demo node cordon -l 'team speech'")).err,
                    "is not KEY=VALUE");
    assert_contains(expect(2, gpuadm("--demo node cordon -l ''")).err, "--selector");
    assert_contains(expect(2, gpuadm("--demo node label cpu-1 'a b=c'")).err, "a b");
}

static void an_eviction_says_that_it_cannot_be_undone(void **state)
{
    assert_contains(expect(3, gpuadm("--demo pod evict scratch")).err, "--allow would-fail");
    assert_contains(expect(0, gpuadm("--demo pod evict labeller-84c6d-r7t3v")).err,
                    "cannot be undone");
    assert_string_not_equal(demo_pod("labeller", "name"), "labeller-84c6d-r7t3v");
    assert_string_equal(demo_pod("labeller", "phase"), "Running");
    assert_json(doc_at(expect_json(0, gpuadm("history 1 -o json")), "changes[0].action"), "evict");
}

static void the_drivers_version_is_shown(void **state)
{
    const char *cluster = yaml_file(
        "{apiVersion: v1, kind: Node, metadata: {name: new, labels: "
        "{nvidia.com/cuda.driver-version.full: 580.65.06}}}",
        "{apiVersion: v1, kind: Node, metadata: {name: old, labels: {nvidia.com/cuda.driver.major: "
        "'535', nvidia.com/cuda.driver.minor: '104', nvidia.com/cuda.driver.rev: '05'}}}");
    const json_t *nodes =
        doc_at(expect_json(0, gpuadm("--from %s node list -o json", cluster)), "items");

    assert_json(doc_at(nodes, "[0].driverVersion"), "580.65.06");
    assert_json(doc_at(nodes, "[1].driverVersion"), "535.104.05");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_stops_by_its_own_switch),
        TEST(what_has_no_working_switch_is_refused),
        TEST(under_kueue_the_workload_is_the_switch),
        TEST(requeue_stops_a_job_only_where_kueue_insists),
        TEST(reapply_ends_the_drift_and_drops_the_old_accelerator),
        TEST(in_the_demo_a_stop_frees_gpus_and_a_start_takes_them_again),
        TEST(the_demos_job_is_unblocked_by_moving_one_replica),
        TEST(quota_and_tolerations_come_before_any_disturbance),
        TEST(another_queue_a_held_queue_and_a_resource_quota_are_options),
        TEST(no_job_is_failed_unless_that_is_waived),
        TEST(a_pod_that_fits_already_gets_no_plan),
        TEST(several_nodes_of_a_file_are_each_edited_whole),
        TEST(a_cordon_with_a_reason_is_never_lifted_or_advised_away),
        TEST(a_pool_is_reserved_in_one_plan),
        TEST(an_eviction_says_that_it_cannot_be_undone),
        TEST(the_drivers_version_is_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
