/* `why`, for workloads whose pods were never made. */
#include "tests/support/diagnosis.h"

static const char *ray_cluster(const char *more)
{
    return object_yaml("ray.io/v1", "RayCluster", "r",
                       text_of("spec: {headGroupSpec: {template: {spec: {%s}}}}, %s",
                               spec_yaml(GPU ": 1", ""), more));
}

static void a_workload_gets_no_pods(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *operator= pod_yaml("kuberay-operator-1", NULL, spec_yaml("", "nodeName: a"),
                                   "phase: Running, containerStatuses: [{name: main, state: "
                                   "{waiting: {reason: CrashLoopBackOff}}}]");

    assert_contains(
        root_cause(yaml_file(a, operator, ray_cluster("")), "raycluster/r", "operator-down"),
        "lab/kuberay-operator-1 is in CrashLoopBackOff");
    root_cause(yaml_file(a, ray_cluster("")), "raycluster/r", "operator-down");
    assert_contains(
        root_cause(yaml_file(a, ray_cluster("status: {desiredGPU: '1'}"),
                             event_yaml("RayCluster", "r", "FailedToCreateHeadPod",
                                        "failed calling webhook \"mpod.kb.io\": no endpoints "
                                        "available for service \"kueue-webhook-service\"")),
                   "raycluster/r", "webhook-down"),
        "mpod.kb.io");
    assert_contains(
        root_cause(yaml_file(a, ray_cluster("status: {conditions: [{type: ReplicaFailure, status: "
                                            "'True', message: violates PodSecurity}]}")),
                   "raycluster/r", "pod-refused"),
        "PodSecurity");
}

static void a_workload_without_pods_is_judged_by_its_template_or_its_own_word(void **state)
{
    const char *job =
        object_yaml("batch/v1", "Job", "j",
                    text_of("spec: {template: {spec: {%s}}}", spec_yaml(GPU ": 6", "")));

    root_cause(yaml_file(node_yaml("a", 4, "", ""), running_yaml("x", "a", "", ""), job), "job/j",
               "request-exceeds-node");
    assert_contains(
        root_cause(yaml_file(node_yaml("a", 8, "", ""), running_yaml("x", "a", "", ""), job),
                   "job/j", "not-ready"),
        "lacks 1 pod");
    assert_contains(root_cause(yaml_file(object_yaml("batch/v1", "Job", "j",
                                                     "status: {conditions: [{type: Failed, status: "
                                                     "'True', message: deadline passed}]}")),
                               "job/j", "workload-failed"),
                    "deadline passed");
}

static void a_controllers_refusal_is_read_from_its_event(void **state)
{
    const char *job = object_yaml("batch/v1", "Job", "j",
                                  text_of("spec: {template: {spec: {%s}}}", spec_yaml("", "")));

    root_cause(
        yaml_file(job, event_yaml("Job", "j", "FailedCreate",
                                  "pods is forbidden: exceeded quota: q, requested: pods=1")),
        "job/j", "resource-quota");
    assert_contains(
        root_cause(
            yaml_file(job, event_yaml("Job", "j", "FailedCreate",
                                      "pods is forbidden: User \"robot\" cannot create resource")),
            "job/j", "forbidden"),
        "robot lacks the permission");
}

static const char *job_yaml(const char *limits, const char *status)
{
    return object_yaml(
        "batch/v1", "Job", "j",
        text_of("spec: {parallelism: 2, completions: 10, template: {spec: {%s}}}, status: {%s}",
                spec_yaml(limits, ""), status));
}

static const char *ray_group(const char *counts)
{
    return object_yaml("ray.io/v1", "RayCluster", "r",
                       text_of("spec: {workerGroupSpecs: [{groupName: w, %s, template: {spec: "
                               "{%s}}}]}, status: {state: ready}",
                               counts, spec_yaml(GPU ": 1", "")));
}

static void only_pods_that_a_controller_would_make_are_missed(void **state)
{
    const char *a = node_yaml("a", 4, "", ""), *one = quota_yaml("requests." GPU ": 1");
    const char *spec = spec_yaml(GPU ": 1", "nodeName: a");
    const char *set = object_yaml("apps/v1", "StatefulSet", "s",
                                  text_of("spec: {replicas: 3, template: {spec: {%s}}}", spec));
    const char *crashing = text_of("{apiVersion: v1, kind: Pod, metadata: {name: s-0, namespace: "
                                   "lab, ownerReferences: [{kind: StatefulSet, name: s}]}, "
                                   "spec: {%s}, status: {phase: Running, containerStatuses: "
                                   "[{name: main, state: {waiting: {reason: CrashLoopBackOff}}}]}}",
                                   spec);
    const char *leaders =
        "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s, namespace: lab, "
        "ownerReferences: [{apiVersion: leaderworkerset.x-k8s.io/v1, kind: "
        "LeaderWorkerSet, name: s}]}}";

    root_cause(yaml_file(a, one, job_yaml(GPU ": 1", "succeeded: 2"),
                         pod_yaml("j-1", "j", spec, "phase: Succeeded"),
                         pod_yaml("j-2", "j", spec, "phase: Succeeded")),
               "job/j", "resource-quota");
    expect_no_findings(yaml_file(a, one, job_yaml(GPU ": 1", "succeeded: 9"),
                                 running_yaml("j", "a", GPU ": 1", "")),
                       "job/j");
    root_cause(yaml_file(a, one, set, crashing), "statefulset/s", "crash-loop");
    root_cause(
        yaml_file(a, one, crashing,
                  object_yaml("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "s",
                              text_of("spec: {startupPolicy: LeaderReady, leaderWorkerTemplate: "
                                      "{size: 3, workerTemplate: {spec: {%s}}}}",
                                      spec)),
                  leaders),
        "lws/s", "crash-loop");
    root_cause(yaml_file(a, one, ray_group("replicas: 0, minReplicas: 2")), "raycluster/r",
               "resource-quota");
    expect_no_findings(yaml_file(a, one, ray_group("replicas: 4, maxReplicas: 0")), "raycluster/r");
    expect_no_findings(yaml_file(a, one, ray_group("replicas: 4, suspend: true")), "raycluster/r");
    assert_contains(expect(0, gpuadm("--from %s why rayservice/r",
                                     yaml_file(a, object_yaml("ray.io/v1", "RayService", "r",
                                                              "spec: {suspend: true}"))))
                        .out,
                    "stopped or suspended");
    assert_contains(root_cause(yaml_file(a, quota_yaml("limits.ephemeral-storage: 30Gi"),
                                         job_yaml("ephemeral-storage: 20Gi", "")),
                               "job/j", "resource-quota"),
                    "40Gi more limits.ephemeral-storage");
}

static const char *mpi_job(const char *version, const char *policy, const char *more)
{
    return object_yaml(text_of("kubeflow.org/%s", version), "MPIJob", "m",
                       text_of("spec: {launcherCreationPolicy: %s, mpiReplicaSpecs: {Launcher: "
                               "{template: {spec: {%s}}}}}, %s",
                               policy, spec_yaml(GPU ": 2", ""), more));
}

static void an_mpi_job_has_its_own_operator_and_a_launcher(void **state)
{
    const char *a = node_yaml("a", 4, "", ""), *one = quota_yaml("requests." GPU ": 1");
    const char *running = "status: {conditions: [{type: Running, status: 'True'}]}";

    assert_contains(
        root_cause(yaml_file(a, mpi_job("v2beta1", "AtStartup", "")), "mpijob/m", "operator-down"),
        "mpi-operator");
    assert_contains(
        root_cause(yaml_file(a, mpi_job("v1", "AtStartup", "")), "mpijob/m", "operator-down"),
        "training-operator");
    root_cause(yaml_file(a, one, mpi_job("v2beta1", "AtStartup", running)), "mpijob/m",
               "resource-quota");
    expect_no_findings(yaml_file(a, one, mpi_job("v2beta1", "WaitForWorkersReady", running)),
                       "mpijob/m");
}

static void an_operators_own_account_is_read(void **state)
{
    const char *a = node_yaml("a", 4, "", "");
    const char *notebook = object_yaml(
        "kubeflow.org/v1", "Notebook", "n1",
        text_of("spec: {template: {spec: {%s}}}, status: {readyReplicas: 0}", spec_yaml("", "")));

    root_cause(
        yaml_file(
            a,
            ray_cluster("status: {state: failed, reason: 'pods is forbidden: exceeded quota: q'}")),
        "raycluster/r", "resource-quota");
    assert_contains(
        root_cause(yaml_file(a, object_yaml("serving.kserve.io/v1beta1", "InferenceService", "m",
                                            "spec: {predictor: {model: {runtime: vlm}}}, status: "
                                            "{modelStatus: {transitionStatus: InvalidSpec, "
                                            "lastFailureInfo: {reason: RuntimeNotRecognized}}}")),
                   "isvc/m", "invalid-object"),
        "vlm: RuntimeNotRecognized");
    root_cause(yaml_file(a, notebook,
                         running_yaml("odh-notebook-controller-manager-1", "a", "", ""),
                         object_yaml("apps/v1", "Deployment", "notebook-controller-deployment",
                                     "spec: {replicas: 0}")),
               "notebook/n1", "operator-down");
    root_cause(yaml_file(event_yaml("Pod", "gone", "Failed",
                                    "pods is forbidden: User \"robot\" cannot list")),
               "namespace/lab", "forbidden");
}

static void the_events_of_a_controller_that_is_not_in_the_files_count(void **state)
{
    const char *spec =
        text_of("spec: {template: {spec: {%s}}}, status: {readyReplicas: 0}", spec_yaml("", ""));
    const char *deployment = object_yaml("apps/v1", "Deployment", "d", spec);
    const char *refusal =
        "failed calling webhook \"mpod.kb.io\": Post "
        "\"https://kueue-webhook-service.kueue.svc:443/mutate\": connection refused";

    assert_contains(root_cause(yaml_file(deployment, event_yaml("ReplicaSet", "d-5f9",
                                                                "FailedCreate", refusal)),
                               "deployment/d", "webhook-down"),
                    "Restart the kueue pod");
    root_cause(
        yaml_file(deployment, event_yaml("ReplicaSet", "d-two-5f9", "FailedCreate", refusal)),
        "deployment/d", "not-ready");
    root_cause(yaml_file(object_yaml("kubeflow.org/v1", "Notebook", "n1", spec),
                         event_yaml("StatefulSet", "n1", "FailedCreate", "exceeded quota: q")),
               "notebook/n1", "resource-quota");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_workload_gets_no_pods),
        TEST(a_workload_without_pods_is_judged_by_its_template_or_its_own_word),
        TEST(a_controllers_refusal_is_read_from_its_event),
        TEST(only_pods_that_a_controller_would_make_are_missed),
        TEST(an_mpi_job_has_its_own_operator_and_a_launcher),
        TEST(an_operators_own_account_is_read),
        TEST(the_events_of_a_controller_that_is_not_in_the_files_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
