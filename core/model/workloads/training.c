/* The pod sets of Kubeflow's training jobs. */
#include "core/model/workloads/pod_set_reader.h"

#define TRAINER_STEP "template.metadata.labels[trainer.kubeflow.org/trainjob-ancestor-step]"
#define JOB_POD "template.spec.template"

static const struct added_container master_wait = { "init-pytorch", "50m", "10Mi", "100m", "20Mi" };
static const struct added_container kubectl_delivery = {
    "kubectl-delivery", "100m", "512Mi", "100m", "512Mi", "5Gi"
};

static void add_role(struct pod_set_reader *reader, const char *specs, const char *role)
{
    const char *path = doc_path_join(reader->arena, specs, role);
    struct pod_set *set = reader_add_template(reader, lowered(reader->arena, role),
                                              doc_integer(doc_at(reader->doc, path), "replicas", 1),
                                              reader_path(reader, path, "template"));
    bool is_worker = streq(role, "Worker"), is_launcher = streq(role, "Launcher");

    if (!set)
        return;
    if (is_worker && doc_at(reader->doc, "spec.pytorchReplicaSpecs.Master"))
        pod_set_add_init(set, &master_wait);
    if (is_launcher && streq(doc_text(reader->doc, "apiVersion"), "kubeflow.org/v1"))
        pod_set_add_init(set, &kubectl_delivery);
    /* Kueue takes an MPIJob without a count to have one worker, but the operators make none. */
    if (is_worker && kind_of_doc(reader->doc) == kind_get(KIND_MPI_JOB))
        set->count = doc_at(doc_at(reader->doc, path), "replicas") ? set->count : 0;
    set->optional = is_launcher && streq(doc_text(reader->doc, "spec.launcherCreationPolicy"),
                                         "WaitForWorkersReady");
}

/* Kueue puts the roles in this order. */
void read_replica_specs(struct pod_set_reader *reader)
{
    static const char *const usual[] = { "Launcher", "Chief", "Master", "PS", "Worker", NULL };
    const char *specs = workload_kind_of(reader->doc)->replica_specs;
    string_list roles = strings_of(reader->arena, usual);
    string_list written = doc_keys(reader->arena, doc_at(reader->doc, specs));

    vec_each(role, &written)
        strings_add_once(reader->arena, &roles, *role);
    vec_each(role, &roles)
        add_role(reader, specs, *role);
}

static const struct object *training_runtime(const struct pod_set_reader *reader)
{
    const char *name = doc_text(reader->doc, "spec.runtimeRef.name");

    if (streq(doc_text(reader->doc, "spec.runtimeRef.kind"), "TrainingRuntime"))
        return cluster_find(reader->cluster, KIND_TRAINING_RUNTIME,
                            doc_text(reader->doc, "metadata.namespace"), name);
    return cluster_find(reader->cluster, KIND_CLUSTER_TRAINING_RUNTIME, "", name);
}

static void override_pods(json_t *jobs, const json_t *override, const json_t *spec)
{
    static const char *const fields[] = { "nodeSelector", "affinity", "tolerations", "volumes" };

    doc_each(target, doc_at(override, "targetJobs")) {
        json_t *pod = doc_at(doc_find(jobs, "name", doc_text(target, "name")), JOB_POD ".spec");

        for (size_t i = 0; pod && i < COUNT_OF(fields); i++) {
            json_t *patch = json_pack("{sO*}", fields[i], doc_at(spec, fields[i]));

            merge_by_name(pod, patch);
            json_decref(patch);
        }
    }
}

/* Each of Trainer 2.0, 2.1 and 2.2 has its own field for this. */
static void patch_job_set(json_t *job_set, const json_t *spec)
{
    doc_each(override, doc_at(spec, "podSpecOverrides"))
        override_pods(doc_at(job_set, "replicatedJobs"), override, override);
    doc_each(override, doc_at(spec, "podTemplateOverrides"))
        override_pods(doc_at(job_set, "replicatedJobs"), override, doc_at(override, "spec"));
    doc_each(patch, doc_at(spec, "runtimePatches"))
        merge_by_name(job_set, doc_at(patch, "trainingRuntimeSpec.template.spec"));
}

static void set_resources(json_t *job, const json_t *resources)
{
    json_t *container = doc_find(doc_at(job, JOB_POD ".spec.containers"), "name", "node");

    container = container ? container : doc_at(job, JOB_POD ".spec.containers[0]");
    if (!json_is_object(container) || !resources)
        return;
    if (!json_is_object(doc_at(container, "resources")))
        doc_set(container, "resources", json_object());
    merge_by_name(doc_at(container, "resources"), resources);
}

/* With MPI the trainer is the launcher, and it may count as one of the nodes. */
static void apply_trainer(json_t *jobs, const json_t *policy, const json_t *trainer)
{
    int64_t nodes = doc_integer(trainer, "numNodes", doc_integer(policy, "numNodes", 1));
    json_t *labelled = doc_find(jobs, TRAINER_STEP, "trainer"),
           *job = doc_find(jobs, "name", "node");

    if (doc_flag(policy, "mpi.runLauncherAsNode", false)) {
        set_resources(labelled, doc_at(trainer, "resourcesPerNode"));
        nodes = max_int64(nodes, 2) - 1;
    }
    if (labelled && !doc_at(policy, "mpi"))
        job = labelled;
    if (!job)
        return;
    doc_set(job, "replicas", json_integer(1));
    doc_set(job, "template.spec.parallelism", json_integer(nodes));
    doc_set(job, "template.spec.completions", json_integer(nodes));
    set_resources(job, doc_at(trainer, "resourcesPerNode"));
}

/* A TrainJob becomes its runtime's JobSet. */
void read_train_job(struct pod_set_reader *reader)
{
    const struct object *runtime = training_runtime(reader);
    json_t *doc, *job_set;

    if (!runtime) {
        reader->gap = arena_printf(
            reader->arena, "its %s %s is not known",
            text_or(doc_text(reader->doc, "spec.runtimeRef.kind"), "ClusterTrainingRuntime"),
            doc_text(reader->doc, "spec.runtimeRef.name"));
        return;
    }
    doc = reader_copy_doc(reader);
    job_set = json_deep_copy(doc_at(runtime->doc, "spec.template.spec"));
    patch_job_set(job_set, doc_at(doc, "spec"));
    apply_trainer(doc_at(job_set, "replicatedJobs"), doc_at(runtime->doc, "spec.mlPolicy"),
                  doc_at(doc, "spec.trainer"));
    doc_set(doc, "runtime", job_set);
    reader_add_job_set(reader, "runtime");
}
