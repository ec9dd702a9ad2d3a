/* Clusters after public bug reports and operators' sources, whose fault lies in a workload. */
#include "tests/support/diagnosis.h"

#define REPORTS "tests/data/reports/"
#define UPSTREAM(file) "tests/data/upstream/" file ".yaml "
#define BASE UPSTREAM("base") "--from "
#define QUEUES BASE UPSTREAM("kueue") "--from "

static const char *causes_listed(const char *cluster)
{
    string_list causes = { 0 };

    doc_each(row,
             doc_at(expect_json(0, gpuadm("--from %s trouble list -o json", cluster)), "items"))
        strings_add_once(test_arena(), &causes, doc_text(row, "finding.cause"));
    return strings_join(test_arena(), &causes, " ");
}

static void each_report_gets_its_cause_first(void **state)
{
    static const struct {
        const char *file, *target, *cause, *mentions[3];
    } cases[] = {
        { "initializer-oom",
          "llminferenceservice/big-moe",
          "oom-killed",
          { "init container storage-initializer", "1Gi", "ClusterStorageContainer" } },
        { "init-hangs", "raycluster/maze", "not-ready", { "wait-gcs-ready", "DNS" } },
        { "never-ready",
          "raycluster/tagger-x7k2p",
          "not-ready",
          { "tagger-x7k2p-gpu-worker-mkbvm", "Readiness probe failed" } },
        { "never-ready", "rayservice/tagger", "not-ready", { "Readiness probe failed" } },
        { "kueue-topology", "job/base-run", "queue-topology", { "example.com/block" } },
        { "trainjob-no-pods", "trainjob/sft-run", "webhook-down", { "jobset-webhook-service" } },
        { "evicted-disk",
          "deployment/seventy-b",
          "workload-failed",
          { "evicted", "ephemeral-storage", "on a volume" } },
        { "lws-workers", "lws/deep", "gpus-exhausted", { "deep-0-1", GPU, "infer/deep (8)" } },
        { "dead-job-holds-quota",
          "job/leaf-count",
          "queue-quota",
          { "ValidationFailed", "delete RayJob botany/pollen-sweep", "\"fix\":null" } },
        { "sidecar-outlives",
          "pytorchjob/birdsong",
          "not-released",
          { "birdsong-master-0", "istio-proxy", "4 " GPU } },
        { "provisioning-rejected",
          "job/protein",
          "queue-admission-check",
          { "Max nodepool size reached" } },
        { "admitted-but-gated",
          "job/forecast",
          "scheduling-gated",
          { "is admitted", "only 2 of the 3 pods", "podset-slice-size" } },
        { "numa-rejected", "job/kernels", "workload-failed", { "haw-gpu-0", "NUMA node" } },
        { "driver-too-old",
          "deployment/helper",
          "container-error",
          { "cuda>=12.8", "older CUDA" } },
        { "dra-driver-unregistered",
          "mpijob/allreduce",
          "not-ready",
          { "is not registered", "kubelet plugin" } },
        { "revision-timed-out",
          "isvc/dictate",
          "not-ready",
          { "Initial scale", "progress-deadline" } },
        { "serve-replica-too-big",
          "rayservice/ranker",
          "not-ready",
          { "Resources required for each replica", "ray_actor_options" } },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *cluster = text_of(REPORTS "%s-a.yaml", cases[i].file);
        const char *finding = root_cause(cluster, cases[i].target, cases[i].cause);

        for (size_t j = 0; j < COUNT_OF(cases[i].mentions) && cases[i].mentions[j]; j++)
            assert_contains(finding, cases[i].mentions[j]);
        assert_contains(causes_listed(cluster), cases[i].cause);
        assert_lacks(gpuadm("--from %s why %s -o json", cluster, cases[i].target).out,
                     "\"starting\"");
    }
    assert_contains(
        expect(3, gpuadm("--from " REPORTS "dead-job-holds-quota-a.yaml why rayjob/pollen-sweep"))
            .out,
        "still holds quota in ClusterQueue plants");
    assert_contains(expect(3, gpuadm("--from " REPORTS
                                     "dead-job-holds-quota-a.yaml simulate admit job/leaf-count"))
                        .out,
                    "delete RayJob botany/pollen-sweep");
}

static void the_newer_kinds_are_simulated(void **state)
{
    assert_contains(
        expect(3, gpuadm("--from " REPORTS "fit-drops-kind-a.yaml simulate fit -f " REPORTS
                         "fit-drops-kind-a.input.yaml"))
            .out,
        "of RayService answers asks for 8 " GPU);
    assert_contains(
        expect(3, gpuadm("--from " REPORTS "fit-unread-kind-a.yaml simulate fit -f " REPORTS
                         "fit-unread-kind-a.input.yaml"))
            .out,
        "asks for 8 " GPU " in one pod, but the largest node that it may use, nog-gpu-0, has 4");
    assert_contains(
        expect(1, gpuadm("--from " REPORTS "label-only-nodes-a.yaml simulate fit job/trial")).err,
        "capacity is unknown");
}

static void gpus_that_others_add_are_not_missed(void **state)
{
    static const char *const cases[][2] = {
        { UPSTREAM("notebook-by-annotation"), "1 x 4 " GPU },
        { UPSTREAM("multi-node-model"), "7 x 1 " GPU },
        { UPSTREAM("auto-selected-runtime"), "1 x 4 " GPU },
        { UPSTREAM("llm-service"), "2 x 4 " GPU },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            expect(3, gpuadm("--from " BASE UPSTREAM("hardware-profile") "simulate fit -f %s",
                             cases[i][0]))
                .out,
            cases[i][1]);
    expect(0,
           gpuadm("--from " UPSTREAM("base") "simulate fit -f " UPSTREAM("ray-without-replicas")));
}

static void stuck_work_is_not_called_well(void **state)
{
    static const char *const cases[][4] = {
        { BASE UPSTREAM("locked-notebook"), "notebook/locked", "operator-down", "lifted its lock" },
        { BASE UPSTREAM("leader-worker-set"), "sts/llm", "resource-quota", "team/llm-0" },
        { BASE UPSTREAM("modelmesh"), "isvc/fraud", "workload-failed", "no objects found" },
        { QUEUES UPSTREAM("jobset-in-queue"), "job/tune-node-0", "queue-quota", "needs 2" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(root_cause(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
        assert_string_equal(causes_listed(cases[i][0]), cases[i][2]);
    }
}

#define RED_HAT QUEUES UPSTREAM("unmanaged-project-job")
#define MANAGED "--from " UPSTREAM("managed-project-notebook")

static void red_hats_kueue_ignores_some_projects_and_kinds(void **state)
{
    const char *finding = root_cause(RED_HAT, "job/train", "queue-bypassed");
    const char *with_jobs =
        yaml_file("{apiVersion: kueue.openshift.io/v1, kind: Kueue, metadata: {name: cluster}, "
                  "spec: {config: {integrations: {frameworks: [BatchJob, JaxJob]}}}}");
    const char *jax = yaml_file(text_of(
        "{apiVersion: kubeflow.org/v1, kind: JAXJob, metadata: {name: j, namespace: team, labels: "
        "{kueue.x-k8s.io/queue-name: default}}, spec: {jaxReplicaSpecs: {Worker: {template: {spec: "
        "{%s}}}}}}",
        spec_yaml("", "")));

    assert_contains(finding, "kueue.openshift.io/managed=true");
    assert_contains(finding, "BatchJob");
    assert_lacks(root_cause(RED_HAT MANAGED, "job/train", "queue-bypassed"), "lacks the label");
    assert_json(doc_at(expect_json(3, gpuadm("--from " RED_HAT "simulate admit job/train -o json")),
                       "verdict"),
                "ignored");
    expect(3, gpuadm("--from " RED_HAT "simulate fit job/train --toleration " GPU));
    expect(0, gpuadm("--from " RED_HAT MANAGED "--from %s simulate admit job/train", with_jobs));
    expect(0, gpuadm("--from " RED_HAT MANAGED "--from %s simulate admit -f %s", with_jobs, jax));
}

static void a_default_queue_does_not_serve_a_workbench_before_release_3_4(void **state)
{
    const char *newer =
        yaml_file("{apiVersion: dscinitialization.opendatahub.io/v2, kind: DSCInitialization, "
                  "metadata: {name: default}, status: {release: {version: 3.4.0}}}");
    const char *cluster = QUEUES UPSTREAM("managed-project-notebook");
    const char *answer = expect(0, gpuadm("--from %s why notebook/plain", cluster)).out;

    assert_contains(answer, "queue-no-default");
    assert_lacks(answer, "queue create");
    assert_contains(expect(3, gpuadm("--from %s simulate fit notebook/plain", cluster)).out,
                    "without the label");
    assert_lacks(expect(0, gpuadm("--from %s --from %s why notebook/plain", cluster, newer)).out,
                 "queue-no-default");
    expect(0, gpuadm("--from %s --from %s simulate fit notebook/plain", cluster, newer));
}

static void a_profiles_priority_class_preempts_nothing(void **state)
{
    json_t *answer =
        expect_json(3, gpuadm("--from " QUEUES UPSTREAM(
                           "profile-priority") "simulate admit --profile urgent -n team -o json"));

    assert_json(doc_at(answer, "verdict"), "pending");
    assert_contains(doc_text(answer, "notModelled[0]"), "priority class high");
}

static void a_deployment_is_admitted_pod_by_pod(void **state)
{
    const char *question = "--from " BASE UPSTREAM("kueue") "-f " UPSTREAM("queued-deployment");
    const char *fit = expect(3, gpuadm("simulate fit %s", question)).out;

    assert_json(doc_at(expect_json(0, gpuadm("simulate admit %s -o json", question)), "counts"),
                "{main: 1}");
    assert_contains(fit, "room for 1, and 2 are wanted");
    assert_contains(fit, "only 1 of its pods");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_report_gets_its_cause_first),
        TEST(the_newer_kinds_are_simulated),
        TEST(gpus_that_others_add_are_not_missed),
        TEST(stuck_work_is_not_called_well),
        TEST(red_hats_kueue_ignores_some_projects_and_kinds),
        TEST(a_default_queue_does_not_serve_a_workbench_before_release_3_4),
        TEST(a_profiles_priority_class_preempts_nothing),
        TEST(a_deployment_is_admitted_pod_by_pod),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
