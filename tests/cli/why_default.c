/* `why` where no rule knows the fault or the kind, and for work that has ended. */
#include "tests/support/diagnosis.h"
#include "tests/support/nodes.h"

#define WIDGET "example.com/v1 Widget"
#define TEMPLATE "template: {spec: {containers: [{name: main}]}}"
#define ON_A "spec: {nodeName: a, containers: [{name: main, resources: {limits: {" GPU ": 1}}}]}"
#define UNREADY "conditions: [{type: Ready, status: 'False'}]"

/* `type` is "API-VERSION KIND", and `owner` is that and a name, or NULL. */
static const char *member(const char *type, const char *name, const char *owner,
                          const char *created, const char *more)
{
    string_list own = strings_split(test_arena(), type, ' ');
    string_list above = strings_split(test_arena(), text_or(owner, ""), ' ');

    return text_of("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: lab, "
                   "creationTimestamp: '%s', ownerReferences: [%s]}, %s}",
                   own.items[0], own.items[1], name, created,
                   owner ? text_of("{apiVersion: %s, kind: %s, name: %s}", above.items[0],
                                   above.items[1], above.items[2])
                         : "",
                   more);
}

static const char *node(void)
{
    return text_of("%s\n---\n%s", node_yaml("a", 2, "", ""), running_yaml("other", "a", "", ""));
}

static void the_deepest_evidence_is_quoted_with_its_object(void **state)
{
    const char *top =
        member(WIDGET, "top", NULL, LONG_AGO,
               "status: {conditions: [{type: Ready, status: 'False', message: a part is down}]}");
    const char *part =
        member("example.com/v1 Part", "p", WIDGET " top", LONG_AGO,
               "status: {conditions: [{type: Licensed, status: 'False', message: no seats}]}");
    const char *finding = root_cause(yaml_file(node(), top, part), "widget/top", "not-ready");

    assert_contains(doc_text(parsed(finding), "summary"), "Part p: Licensed is False: no seats");
    assert_contains(finding, "Widget top: Ready is False: a part is down");
    assert_contains(root_cause(yaml_file(node(), member(WIDGET, "top", NULL, LONG_AGO, ""),
                                         event_yaml("Widget", "top", "Zorp", "out of flux")),
                               "widgets.example.com/top", "not-ready"),
                    "Zorp: out of flux");
    only_note(yaml_file(node(), member(WIDGET, "top", NULL, JUST_NOW, "")), "widget/top",
              "starting");
}

static void an_unknown_kind_is_named_as_kubectl_names_it(void **state)
{
    const char *crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
                      "metadata: {name: jobs.batch.volcano.sh}, spec: {group: batch.volcano.sh, "
                      "names: {kind: Job, plural: jobs, shortNames: [vcjob]}}}";
    const char *cluster =
        yaml_file(node(), crd,
                  member("batch.volcano.sh/v1alpha1 Job", "j", NULL, LONG_AGO,
                         "status: {state: {phase: Running}}"),
                  member("batch/v1 Job", "j", NULL, LONG_AGO,
                         "status: {conditions: [{type: Complete, status: 'True'}]}"),
                  member("v1 Pod", "j-0", "batch.volcano.sh/v1alpha1 Job j", LONG_AGO,
                         ON_A ", status: {phase: Running, " UNREADY "}"));
    const char *snapshot = sandbox_path("snapshot.json");

    expect_no_findings(cluster, "job/j");
    root_cause(cluster, "vcjob/j", "not-ready");
    assert_string_equal(expect(0, gpuadm("--from %s trouble list -o name", cluster)).out,
                        "job.batch.volcano.sh/lab/j\n");
    assert_contains(
        expect(3, gpuadm("--from %s trouble show job.batch.volcano.sh/lab/j", cluster)).out,
        "  Pod j-0");
    assert_contains(expect(2, gpuadm("--from %s why gadget/j", cluster)).err,
                    "or another kind that owns pods");
    expect(0, gpuadm("--from %s snapshot %s", cluster, snapshot));
    root_cause(snapshot, "vcjob/j", "not-ready");
}

static void a_snapshot_keeps_only_owners_and_none_of_their_settings(void **state)
{
    const char *text =
        expect(0, gpuadm("--from %s snapshot",
                         yaml_file(node(),
                                   member(WIDGET, "owns", NULL, LONG_AGO, "spec: {token: hunter2}"),
                                   member(WIDGET, "idle", NULL, LONG_AGO, ""),
                                   member("v1 Pod", "p", WIDGET " owns", LONG_AGO, ON_A))))
            .out;

    assert_contains(text, "\"name\":\"owns\",\"namespace\"");
    assert_lacks(text, "hunter2");
    assert_lacks(text, "idle");
}

static void only_the_latest_run_of_a_cron_job_counts(void **state)
{
    const char *cron = member("batch/v1 CronJob", "c", NULL, "2026-03-01T00:00:00Z", "spec: {}");
    const char *failed =
                   "status: {conditions: [{type: Failed, status: 'True', message: too slow}]}",
               *done = "status: {conditions: [{type: Complete, status: 'True'}]}";
    const char *owner = "batch/v1 CronJob c", *earlier = "2026-03-09T06:00:00Z";

    expect_no_findings(yaml_file(node(), cron), "cj/c");
    expect_no_findings(yaml_file(node(), cron,
                                 member("batch/v1 Job", "c-1", owner, earlier, failed),
                                 member("batch/v1 Job", "c-2", owner, LONG_AGO, done)),
                       "cj/c");
    assert_contains(
        root_cause(yaml_file(node(), cron, member("batch/v1 Job", "c-1", owner, earlier, done),
                             member("batch/v1 Job", "c-2", owner, LONG_AGO, failed)),
                   "cj/c", "workload-failed"),
        "lab/c-2");
    assert_contains(
        root_cause(
            yaml_file(node(), cron, event_yaml("CronJob", "c", "FailedCreate", "no more jobs")),
            "cj/c", "not-ready"),
        "no more jobs");
}

static const char *rollout(const char *started, const char *conditions)
{
    return yaml_file(
        node(),
        member(
            "apps/v1 Deployment", "d", NULL, LONG_AGO,
            text_of("spec: {replicas: 1, " TEMPLATE "}, status: {conditions: [%s]}", conditions)),
        member("v1 Pod", "old", "apps/v1 ReplicaSet d-1", LONG_AGO,
               ON_A ", status: {phase: Running}"),
        started
            ? member(
                  "v1 Pod", "new", "apps/v1 ReplicaSet d-2", LONG_AGO,
                  text_of(
                      ON_A
                      ", status: {phase: Running, " UNREADY
                      ", containerStatuses: [{name: main, state: {running: {startedAt: '%s'}}}]}",
                      started))
            : "",
        event_yaml("Pod", "new", "Unhealthy", "Readiness probe failed: 503"));
}

static void a_rollout_may_take_its_time_while_it_makes_progress(void **state)
{
    const char *available = "{type: Available, status: 'True'}";

    assert_contains(only_note(rollout(JUST_NOW, available), "deploy/d", "starting"), "503");
    assert_contains(root_cause(rollout(LONG_AGO, available), "deploy/d", "not-ready"), "503");
    assert_contains(
        root_cause(
            rollout(
                NULL,
                text_of(
                    "%s, {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}",
                    available)),
            "deploy/d", "not-ready"),
        "ProgressDeadlineExceeded");
}

static void pods_that_come_and_go_are_no_progress(void **state)
{
    const char *set = member("apps/v1 StatefulSet", "s", NULL, LONG_AGO, "spec: {" TEMPLATE "}");
    const char *pod = member("v1 Pod", "s-0", "apps/v1 StatefulSet s", JUST_NOW,
                             ON_A ", status: {phase: Running, " UNREADY "}");
    const char *events =
        "involvedObject: {kind: StatefulSet, name: s}, reason: SuccessfulCreate, firstTimestamp: "
        "'2026-03-10T08:50:00Z', lastTimestamp: '" JUST_NOW "', count: ";

    only_note(yaml_file(node(), set, pod, object_yaml("v1", "Event", "e", text_of("%s2", events))),
              "sts/s", "starting");
    assert_contains(root_cause(yaml_file(node(), set, pod,
                                         object_yaml("v1", "Event", "e", text_of("%s9", events))),
                               "sts/s", "not-ready"),
                    "keeps replacing its pods");
}

static void a_pod_that_is_ready_between_evictions_is_not_well(void **state)
{
    const char *evicted = ON_A ", status: {phase: Failed, reason: Evicted, message: 'The node was "
                               "low on resource: memory.'}";
    const char *owner = "apps/v1 ReplicaSet d-1", *ready = ON_A ", status: {phase: Running}";
    const char *history =
        text_of("%s\n---\n%s\n---\n%s\n---\n%s", node(),
                member("apps/v1 Deployment", "d", NULL, LONG_AGO, "spec: {" TEMPLATE "}"),
                member("v1 Pod", "first", owner, "2026-03-10T08:45:00Z", evicted),
                member("v1 Pod", "second", owner, "2026-03-10T09:00:00Z", evicted));

    assert_contains(
        root_cause(yaml_file(history, member("v1 Pod", "third", owner, JUST_NOW, ready)),
                   "deploy/d", "workload-failed"),
        "as much memory as it uses");
    expect_no_findings(
        yaml_file(history, member("v1 Pod", "third", owner, "2026-03-10T09:10:00Z", ready)),
        "deploy/d");
}

static const char *two_containers(const char *ended, const char *running)
{
    return yaml_file(
        node(),
        member("v1 Pod", "p", NULL, LONG_AGO,
               text_of("spec: {nodeName: a, containers: [{name: main, resources: {limits: {" GPU
                       ": 1}}}, {name: helper}]}, status: {phase: Running, " UNREADY
                       ", containerStatuses: [{name: %s, state: {terminated: {exitCode: 0, "
                       "finishedAt: '" LONG_AGO
                       "'}}}, {name: %s, ready: true, state: {running: {}}}]}",
                       ended, running)));
}

static void ended_work_that_holds_gpus_is_named(void **state)
{
    const char *pod = member("v1 Pod", "r-head", "ray.io/v1 RayJob r", LONG_AGO,
                             ON_A ", status: {phase: Running}");
    const char *job = member("ray.io/v1 RayJob", "r", NULL, LONG_AGO,
                             "status: {jobDeploymentStatus: Complete, endTime: '" LONG_AGO "'}");

    assert_contains(root_cause(yaml_file(node(), job, pod), "rayjob/r", "not-released"),
                    "shutdownAfterJobFinishes");
    assert_contains(root_cause(yaml_file(node(), job, pod, pending_yaml(GPU ": 2", "")), "pod/p",
                               "gpus-exhausted"),
                    "has ended still holds accelerators: lab/r");
    expect_no_findings(
        yaml_file(node(), pod,
                  member("ray.io/v1 RayJob", "r", NULL, LONG_AGO,
                         "status: {jobDeploymentStatus: Complete, endTime: '" JUST_NOW "'}")),
        "rayjob/r");
    root_cause(two_containers("main", "helper"), "pod/p", "not-released");
    expect_no_findings(two_containers("helper", "main"), "pod/p");
}

static void a_stopped_workbench_that_keeps_its_gpu_is_named(void **state)
{
    const char *pod = member("v1 Pod", "nb-0", "apps/v1 StatefulSet nb", LONG_AGO,
                             ON_A ", status: {phase: Running}");
    const char *stopped = "{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: nb, "
                          "namespace: lab, annotations: {kubeflow-resource-stopped: ";

    root_cause(yaml_file(node(), pod, text_of("%s'" LONG_AGO "'}}}", stopped)), "notebook/nb",
               "not-released");
    only_note(yaml_file(node(), pod, text_of("%s'" JUST_NOW "'}}}", stopped)), "notebook/nb",
              "paused");
}

static void the_usual_owners_of_a_cluster_raise_no_alarm(void **state)
{
    const char *done = ON_A ", status: {phase: Succeeded}";
    const char *version =
        member("operators.coreos.com/v1alpha1 ClusterServiceVersion", "op", NULL, LONG_AGO,
               "status: {phase: Succeeded, conditions: [{phase: Failed, reason: Old}]}");
    const char *deployment =
        member("apps/v1 Deployment", "op", "operators.coreos.com/v1alpha1 ClusterServiceVersion op",
               LONG_AGO, "spec: {" TEMPLATE "}");
    const char *cluster = yaml_file(
        node(), version, deployment,
        member("v1 Pod", "op-1-a", "apps/v1 ReplicaSet op-1", LONG_AGO,
               ON_A ", status: {phase: Running}"),
        member("build.openshift.io/v1 BuildConfig", "b", NULL, LONG_AGO,
               "status: {lastVersion: 2}"),
        member("build.openshift.io/v1 Build", "b-1", "build.openshift.io/v1 BuildConfig b",
               "2026-03-01T00:00:00Z", "status: {phase: Failed}"),
        member("v1 Pod", "b-1-build", "build.openshift.io/v1 Build b-1", LONG_AGO,
               ON_A ", status: {phase: Failed}"),
        member("build.openshift.io/v1 Build", "b-2", "build.openshift.io/v1 BuildConfig b",
               LONG_AGO, "status: {phase: Complete}"),
        member("v1 Pod", "b-2-build", "build.openshift.io/v1 Build b-2", LONG_AGO, done),
        member("tekton.dev/v1 TaskRun", "t", NULL, LONG_AGO,
               "status: {conditions: [{type: Succeeded, status: 'True'}]}"),
        member("v1 Pod", "t-pod", "tekton.dev/v1 TaskRun t", LONG_AGO, done),
        member("kubevirt.io/v1 VirtualMachine", "vm", NULL, LONG_AGO,
               "spec: {resources: {requests: {}}}, status: {printableStatus: Stopped, " UNREADY
               "}"),
        member("cert-manager.io/v1 Certificate", "c", NULL, LONG_AGO, "status: {" UNREADY "}"));

    assert_contains(expect(0, gpuadm("--from %s trouble list", cluster)).err, "Nothing is stuck");
    assert_contains(root_cause(yaml_file(node(), version, deployment), "deploy/op", "not-ready"),
                    "lacks 1 pod");
    assert_contains(
        root_cause(yaml_file(node(), version, deployment), "clusterserviceversion/op", "not-ready"),
        "Deployment op, which lacks 1 pod");
}

static void a_change_reaches_workloads_below_unknown_owners(void **state)
{
    const char *job = member("batch/v1 Job", "j", "trainer.kubeflow.org/v1alpha1 TrainJob t",
                             LONG_AGO, "spec: {" TEMPLATE "}");
    const char *without_runtime = member("trainer.kubeflow.org/v1alpha1 TrainJob", "t", NULL,
                                         LONG_AGO, "spec: {runtimeRef: {name: gone}}");

    assert_contains(expect(3, gpuadm("--from %s node taint a k:NoSchedule --dry-run",
                                     yaml_file(node(), without_runtime, job)))
                        .out,
                    "Job lab/j would find no node");
}

static void a_status_is_read_beyond_its_conditions(void **state)
{
    static const char *const cases[][3] = {
        { "ray.io/v1 RayService",
          "conditions: [{type: Ready, status: 'False', message: no endpoints}], "
          "pendingServiceStatus: {applicationStatuses: {llm: {status: DEPLOY_FAILED, message: no "
          "module}}}",
          "DEPLOY_FAILED: no module" },
        { "ray.io/v1 RayJob", "jobDeploymentStatus: Running, jobStatus: PENDING, message: waits",
          "PENDING: waits" },
        { "serving.kserve.io/v1beta1 InferenceService",
          UNREADY ", modelStatus: {lastFailureInfo: {message: no runtime pod}}", "no runtime pod" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *cluster = yaml_file(
            node(), member(cases[i][0], "x", NULL, LONG_AGO, text_of("status: {%s}", cases[i][1])),
            member("v1 Pod", "p", text_of("%s x", cases[i][0]), LONG_AGO,
                   ON_A ", status: {phase: Running}"));

        assert_contains(
            doc_text(parsed(root_cause(cluster, text_of("%s/x", strchr(cases[i][0], ' ') + 1),
                                       "not-ready")),
                     "summary"),
            cases[i][2]);
    }
}

static void a_controller_that_complains_is_not_down(void **state)
{
    const char *model = member("serving.kserve.io/v1beta1 InferenceService", "m", NULL, LONG_AGO,
                               "spec: {predictor: {containers: [{name: main}]}}");
    const char *warning =
        timed_event_yaml("InferenceService", "m", "Warning", "InternalError", JUST_NOW, "no route");
    const char *pod = member("v1 Pod", "p", "serving.kserve.io/v1beta1 InferenceService m",
                             LONG_AGO, ON_A ", status: {phase: Running}");

    assert_contains(root_cause(yaml_file(node(), model, warning), "isvc/m", "not-ready"),
                    "no route");
    assert_contains(root_cause(yaml_file(node(), model, warning, pod), "isvc/m", "not-ready"),
                    "no route");
    assert_contains(root_cause(yaml_file(node(),
                                         member("trainer.kubeflow.org/v1alpha1 TrainingRuntime",
                                                "other", NULL, LONG_AGO, ""),
                                         member("trainer.kubeflow.org/v1alpha1 TrainJob", "t", NULL,
                                                LONG_AGO, "spec: {runtimeRef: {name: gone}}")),
                               "trainjob/t", "invalid-object"),
                    "ClusterTrainingRuntime gone");
}

static void a_job_that_no_user_suspended_is_not_paused(void **state)
{
    const char *queued =
        "{apiVersion: batch/v1, kind: Job, metadata: {name: c-1, namespace: lab, labels: "
        "{kueue.x-k8s.io/queue-name: nope}, ownerReferences: [{apiVersion: batch/v1, kind: "
        "CronJob, name: c}]}, spec: {suspend: true, " TEMPLATE "}}";

    root_cause(yaml_file(node(), member("batch/v1 CronJob", "c", NULL, LONG_AGO, ""), queued),
               "cj/c", "queue-missing");
    assert_contains(
        root_cause(yaml_file(node(),
                             member("jobset.x-k8s.io/v1alpha2 JobSet", "s", NULL, LONG_AGO, ""),
                             member("batch/v1 Job", "j", "jobset.x-k8s.io/v1alpha2 JobSet s",
                                    LONG_AGO, "spec: {suspend: true}")),
                   "job/j", "not-ready"),
        "though its owner is not");
}

static void a_new_workbench_is_locked_for_a_moment(void **state)
{
    only_note(
        yaml_file(node(),
                  "{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: nb, "
                  "creationTimestamp: '" JUST_NOW
                  "', annotations: {kubeflow-resource-stopped: odh-notebook-controller-lock}}}"),
        "notebook/nb", "starting");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_deepest_evidence_is_quoted_with_its_object),
        TEST(an_unknown_kind_is_named_as_kubectl_names_it),
        TEST(a_snapshot_keeps_only_owners_and_none_of_their_settings),
        TEST(only_the_latest_run_of_a_cron_job_counts),
        TEST(a_rollout_may_take_its_time_while_it_makes_progress),
        TEST(pods_that_come_and_go_are_no_progress),
        TEST(a_pod_that_is_ready_between_evictions_is_not_well),
        TEST(a_change_reaches_workloads_below_unknown_owners),
        TEST(ended_work_that_holds_gpus_is_named),
        TEST(a_stopped_workbench_that_keeps_its_gpu_is_named),
        TEST(the_usual_owners_of_a_cluster_raise_no_alarm),
        TEST(a_status_is_read_beyond_its_conditions),
        TEST(a_controller_that_complains_is_not_down),
        TEST(a_job_that_no_user_suspended_is_not_paused),
        TEST(a_new_workbench_is_locked_for_a_moment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
