/* How each workload kind makes its pods, as `simulate fit` shows it. */
#include "tests/support/fixtures.h"

#define POD(gpus) "{containers: [{name: node, resources: {limits: {" GPU ": " #gpus "}}}]}"
#define TEMPLATE(gpus) "{spec: " POD(gpus) "}"
#define ASKS(gpus) "resources: {requests: {" GPU ": " #gpus "}, limits: {" GPU ": " #gpus "}}"
#define KSERVE "serving.kserve.io/"
#define TRAINER "trainer.kubeflow.org/v1alpha1"

static struct run fit(const char *file)
{
    return gpuadm("--from %s simulate fit -f %s", yaml_file(node_yaml("a", 64, "", "")), file);
}

/* "NAME COUNT x GPUS" for each set, with commas between. */
static const char *sets_of(const char *file)
{
    string_list lines = strings_split(test_arena(), expect(0, fit(file)).out, '\n'), sets = { 0 };

    vec_each(line, &lines) {
        char *text = squeezed(test_arena(), *line), *end = strstr(text, " " GPU);

        end = end ? end : strchr(text, ':');
        if (strstr(text, " x ") && end)
            vec_push(test_arena(), &sets, arena_strndup(test_arena(), text, (size_t)(end - text)));
    }
    return strings_join(test_arena(), &sets, ", ");
}

static void kinds_that_stand_alone(void **state)
{
    static const char *const cases[][4] = {
        { "batch/v1", "CronJob", "jobTemplate: {spec: {parallelism: 3, template: " TEMPLATE(1) "}}",
          "main 3 x 1" },
        { "jobset.x-k8s.io/v1alpha2", "JobSet",
          "replicatedJobs: [{name: w, replicas: 2, template: {spec: {parallelism: 4, "
          "completions: 3, template: " TEMPLATE(2) "}}}]",
          "w 6 x 2" },
        { "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
          "replicas: 2, leaderWorkerTemplate: {size: 3, workerTemplate: " TEMPLATE(2) "}",
          "main 6 x 2" },
        { "leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
          "replicas: 2, leaderWorkerTemplate: {size: 3, leaderTemplate: " TEMPLATE(
              1) ", workerTemplate: " TEMPLATE(2) "}",
          "leader 2 x 1, worker 4 x 2" },
        { "kubeflow.org/v1", "TFJob",
          "tfReplicaSpecs: {Evaluator: {template: " TEMPLATE(
              1) "}, Worker: {replicas: 3, template: " TEMPLATE(2) "}, Chief: "
                                                                   "{template:"
                                                                   " " TEMPLATE(4) "}}",
          "chief 1 x 4, worker 3 x 2, evaluator 1 x 1" },
        { "kubeflow.org/v2beta1", "MPIJob",
          "mpiReplicaSpecs: {Worker: {replicas: 2, template: " TEMPLATE(8) "}}", "worker 2 x 8" },
        { "kubeflow.org/v2beta1", "MPIJob",
          "mpiReplicaSpecs: {Launcher: {template: " TEMPLATE(1) "}, Worker: {template: " TEMPLATE(
              8) "}}",
          "launcher 1 x 1, worker 0 x 8" },
        { "workload.codeflare.dev/v1beta2", "AppWrapper",
          "components: [{template: {apiVersion: batch/v1, kind: Job, spec: "
          "{parallelism: 2, template: " TEMPLATE(
              1) "}}}, {template: {apiVersion: v1, kind: Service}}, {podSets: [{path: "
                 "template.spec.unit, replicas: 3}], template: {apiVersion: a.b/v1, "
                 "kind: Widget, spec: {unit: " TEMPLATE(4) "}}}]",
          "x-0 2 x 1, x-1 3 x 4" },
        { KSERVE "v1alpha1", "LLMInferenceService",
          "replicas: 2, parallelism: {data: 8, dataLocal: 2}, template: " POD(2) ", worker: " POD(
              2) ", prefill: {template: " POD(1) "}",
          "main 2 x 2, main-worker 6 x 2, prefill 1 x 1" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(sets_of(yaml_file(object_yaml(cases[i][0], cases[i][1], "x",
                                                          text_of("spec: {%s}", cases[i][2])))),
                            cases[i][3]);
}

#define RAY_HEAD "headGroupSpec: {template: " TEMPLATE(1) "}"
#define RAY_WORKERS "workerGroupSpecs: [{groupName: w, replicas: 1, template: " TEMPLATE(1) "}]"
#define ROLE(name) name ": {replicas: 1, template: " TEMPLATE(1) "}"

static void controllers_add_containers_of_their_own(void **state)
{
    static const char *const cases[][4] = {
        { "ray.io/v1", "RayCluster", RAY_WORKERS, "256Mi" },
        { "ray.io/v1", "RayJob", "submissionMode: SidecarMode, rayClusterSpec: {" RAY_HEAD "}",
          "200Mi" },
        { "kubeflow.org/v1", "PyTorchJob",
          "pytorchReplicaSpecs: {" ROLE("Master") ", " ROLE("Worker") "}", "10Mi" },
        { "kubeflow.org/v1", "MPIJob", "mpiReplicaSpecs: {" ROLE("Launcher") "}", "5Gi" },
    };
    const char *sized = "{spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}}";
    const char *ray_job = object_yaml("ray.io/v1", "RayJob", "x",
                                      text_of("spec: {rayClusterSpec: {enableInTreeAutoscaling: "
                                              "true, headGroupSpec: {template: %s}}}",
                                              sized));
    const char *quota =
        object_yaml("v1", "ResourceQuota", "q", "spec: {hard: {limits.cpu: 2500m}}");

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(fit(yaml_file(object_yaml(cases[i][0], cases[i][1], "x",
                                                  text_of("spec: {%s}", cases[i][2]))))
                            .out,
                        cases[i][3]);
    expect(0, gpuadm("--from %s simulate fit -f %s", yaml_file(node_yaml("a", 0, "", ""), quota),
                     yaml_file(ray_job)));
}

static void placement_that_is_not_simulated_is_named(void **state)
{
    static const char *const cases[][2] = {
        { "jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: x}, spec: {replicatedJobs: "
          "[{name: b, dependsOn: [{name: a, status: Complete}], template: {spec: "
          "{template: " TEMPLATE(1) "}}}]}",
          "all are placed at once" },
        { "jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: x, annotations: "
          "{alpha.jobset.sigs.k8s.io/exclusive-topology: rack}}, spec: {replicatedJobs: [{name: a, "
          "template: {spec: {template: " TEMPLATE(1) "}}}]}",
          "exclusive-topology" },
        { "leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, metadata: {name: x, annotations: "
          "{leaderworkerset.sigs.k8s.io/exclusive-topology: rack}}, spec: {leaderWorkerTemplate: "
          "{workerTemplate: " TEMPLATE(1) "}}",
          "exclusive-topology" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(0, fit(yaml_file(text_of("{apiVersion: %s}", cases[i][0])))).out,
                        cases[i][1]);
}

static void a_job_set_needs_completions_beside_parallelism(void **state)
{
    assert_contains(
        expect(3, fit(yaml_file(object_yaml("jobset.x-k8s.io/v1alpha2", "JobSet", "x",
                                            "spec: {replicatedJobs: [{name: w, template: {spec: "
                                            "{parallelism: 2, template: " TEMPLATE(1) "}}}]}"))))
            .out,
        "no completions");
}

static void a_ray_job_that_selects_a_cluster_makes_none(void **state)
{
    expect(2,
           fit(yaml_file(object_yaml(
               "ray.io/v1", "RayJob", "x",
               "spec: {clusterSelector: {ray.io/cluster: r}, rayClusterSpec: {" RAY_HEAD "}}"))));
}

static const char *train_job(const char *policy, const char *jobs, const char *more)
{
    return yaml_file(
        object_yaml(TRAINER, "TrainingRuntime", "r",
                    text_of("spec: {mlPolicy: {%s}, template: {spec: {replicatedJobs: [%s]}}}",
                            policy, jobs)),
        object_yaml(TRAINER, "TrainJob", "x",
                    text_of("spec: {runtimeRef: {kind: TrainingRuntime, name: r}, %s}", more)));
}

#define JOB(name, labels)                                                                          \
    "{name: " name ", template: {metadata: {labels: {" labels                                      \
    "}}, spec: {template: " TEMPLATE(1) "}}}"
#define TRAINS "trainer.kubeflow.org/trainjob-ancestor-step: trainer"

static void a_train_job_takes_after_its_runtime(void **state)
{
    const char *three = "trainer: {numNodes: 3, resourcesPerNode: {limits: {" GPU ": 4}}}";

    assert_string_equal(sets_of(train_job("numNodes: 2", JOB("node", TRAINS), "")), "node 2 x 1");
    assert_string_equal(
        sets_of(train_job("numNodes: 2", JOB("data", "") ", " JOB("fit", TRAINS), three)),
        "data 1 x 1, fit 3 x 4");
    assert_string_equal(sets_of(train_job("mpi: {runLauncherAsNode: true}",
                                          JOB("launcher", TRAINS) ", " JOB("node", ""), three)),
                        "launcher 1 x 4, node 2 x 4");
    assert_contains(expect(3, fit(train_job("", JOB("node", TRAINS),
                                            "podTemplateOverrides: [{targetJobs: [{name: node}], "
                                            "spec: {nodeSelector: {zone: b}}}]")))
                        .out,
                    "selector-mismatch");
    assert_contains(
        expect(
            3,
            fit(train_job(
                "", JOB("node", TRAINS),
                "runtimePatches: [{trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: "
                "node, template: {spec: {template: {spec: {nodeSelector: {zone: b}}}}}}]}}}}]")))
            .out,
        "selector-mismatch");
}

static const char *multi_node(const char *head, const char *worker, const char *annotations)
{
    return yaml_file(
        text_of("{apiVersion: " KSERVE
                "v1alpha1, kind: ServingRuntime, metadata: {name: r, namespace: lab, annotations: "
                "{%s}}, spec: {containers: [{name: kserve-container}], workerSpec: "
                "{pipelineParallelSize: 3, containers: [{name: worker-container}]}}}",
                annotations),
        object_yaml(KSERVE "v1beta1", "InferenceService", "x",
                    text_of("spec: {predictor: {model: {runtime: r, %s}, workerSpec: "
                            "{tensorParallelSize: 2, containers: [{%s}]}}}",
                            head, worker)));
}

static void a_multi_node_model_divides_its_gpus_as_kserve_does(void **state)
{
    assert_string_equal(sets_of(multi_node("", "", "")), "predictor 1 x 1, worker 5 x 1");
    assert_string_equal(sets_of(multi_node(ASKS(4), "", "")), "predictor 1 x 4, worker 2 x 1");
    assert_string_equal(sets_of(multi_node("", ASKS(4), "")), "predictor 1 x 2, worker 1 x 4");
    assert_contains(sets_of(multi_node(ASKS(8), ASKS(2), "")), "predictor 1 x 6, worker 0 x");
    assert_string_equal(sets_of(multi_node("", "", "multinode/executor-backend: mp")),
                        "predictor 1 x 2, worker 2 x 2");
}

static const char *runtime(const char *name, const char *format, int gpus, const char *more)
{
    return object_yaml(KSERVE "v1alpha1", "ServingRuntime", name,
                       text_of("spec: {supportedModelFormats: [{name: onnx, %s}], containers: "
                               "[{name: kserve-container, resources: {limits: {" GPU
                               ": %d}}}], %s}",
                               format, gpus, more));
}

static void a_runtime_is_selected_by_priority_among_those_that_offer(void **state)
{
    assert_string_equal(
        sets_of(yaml_file(runtime("a", "autoSelect: true", 1, ""),
                          runtime("b", "autoSelect: true, priority: 2", 2, ""),
                          runtime("c", "priority: 9", 3, ""),
                          runtime("d", "autoSelect: true, priority: 9", 4, "disabled: true"),
                          runtime("e", "autoSelect: true, priority: 9", 5, "multiModel: true"),
                          object_yaml(KSERVE "v1beta1", "InferenceService", "x",
                                      "spec: {predictor: {model: {modelFormat: {name: onnx}}}}"))),
        "predictor 1 x 2");
}

static void an_llm_service_takes_after_its_configs(void **state)
{
    const char *service = object_yaml(
        KSERVE "v1alpha1", "LLMInferenceService", "x",
        "spec: {baseRefs: [{name: big}], template: {containers: [{name: node, image: a}]}}");

    assert_string_equal(
        sets_of(yaml_file(object_yaml(KSERVE "v1alpha1", "LLMInferenceServiceConfig", "big",
                                      "spec: {replicas: 2, template: " POD(8) "}"),
                          service)),
        "main 2 x 8");
    assert_contains(expect(3, fit(yaml_file(service))).out, "Config big is not known");
}

static void what_cannot_be_read_never_fits(void **state)
{
    const char *small = pod_yaml("p", NULL, spec_yaml("", ""), "");
    const char *mesh =
        "{apiVersion: " KSERVE "v1beta1, kind: InferenceService, metadata: {name: x, annotations: "
        "{serving.kserve.io/deploymentMode: ModelMesh}}, spec: {predictor: {model: {}}}}";
    const char *unreadable[] = {
        object_yaml("a.b/v1", "Widget", "x", "spec: {workers: {image: a, gpus: 99}}"),
        object_yaml("apps/v1", "DaemonSet", "x", "spec: {template: " TEMPLATE(99) "}"),
        object_yaml(TRAINER, "TrainJob", "x", "spec: {runtimeRef: {name: gone}}"),
        object_yaml("workload.codeflare.dev/v1beta2", "AppWrapper", "x",
                    "spec: {components: [{template: {apiVersion: a.b/v1, kind: Widget, spec: " POD(
                        99) "}}]}"),
        mesh,
    };

    for (size_t i = 0; i < COUNT_OF(unreadable); i++) {
        const char *answer = expect(3, fit(yaml_file(small, unreadable[i]))).out;

        assert_contains(answer, " x could not be worked out");
        assert_lacks(answer, "It fits");
        assert_contains(expect(2, fit(yaml_file(unreadable[i]))).err, "could not be worked out");
    }
    assert_contains(expect(0, fit(yaml_file(small, object_yaml("route.openshift.io/v1", "Route",
                                                               "x", "spec: {host: a}"))))
                        .out,
                    "Not modelled: the kind Route");
}

static void a_job_that_names_a_profile_is_its_user(void **state)
{
    const char *job = "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: r, namespace: "
                      "team, annotations: {opendatahub.io/hardware-profile-name: four-gpus}}, "
                      "spec: {headGroupSpec: {template: " TEMPLATE(1) "}}}";
    const char *from = text_of("--from tests/data/upstream/base.yaml --from "
                               "tests/data/upstream/hardware-profile.yaml --from %s",
                               yaml_file(job));

    assert_contains(expect(0, gpuadm("%s profile show four-gpus", from)).out, "RayCluster team/r");
    assert_contains(
        expect(3, gpuadm("%s profile delete four-gpus --confirm four-gpus --dry-run", from)).out,
        "in-use");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(kinds_that_stand_alone),
        TEST(controllers_add_containers_of_their_own),
        TEST(placement_that_is_not_simulated_is_named),
        TEST(a_job_set_needs_completions_beside_parallelism),
        TEST(a_ray_job_that_selects_a_cluster_makes_none),
        TEST(a_train_job_takes_after_its_runtime),
        TEST(a_multi_node_model_divides_its_gpus_as_kserve_does),
        TEST(a_runtime_is_selected_by_priority_among_those_that_offer),
        TEST(an_llm_service_takes_after_its_configs),
        TEST(what_cannot_be_read_never_fits),
        TEST(a_job_that_names_a_profile_is_its_user),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
