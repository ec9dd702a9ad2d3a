#include "core/model/workloads/pod_set.h"

#include "core/base/quantity.h"

struct pod_set_reader {
    struct arena *arena;
    const struct cluster *cluster;
    const json_t *doc;
    pod_set_list sets;
};

static json_t *object_or_empty(const json_t *value)
{
    return json_is_object(value) ? json_deep_copy(value) : json_object();
}

/* Adds a set for the pod spec at `path`, and returns its Pod; NULL if there is no such spec. */
static json_t *add_spec(struct pod_set_reader *reader, const char *name, int64_t count,
                        const char *path, const json_t *metadata)
{
    const json_t *spec = doc_at(reader->doc, path);
    json_t *pod;

    if (!json_is_object(spec))
        return NULL;
    pod = arena_json(reader->arena,
                     json_pack("{ss ss so so}", "apiVersion", "v1", "kind", "Pod", "metadata",
                               object_or_empty(metadata), "spec", json_deep_copy(spec)));
    doc_set(pod, "metadata.name", doc_string(doc_text(reader->doc, "metadata.name")));
    doc_set(pod, "metadata.namespace", json_deep_copy(doc_at(reader->doc, "metadata.namespace")));
    vec_push(reader->arena, &reader->sets,
             ((struct pod_set){ name, max_int64(count, 0), path, pod, max_int64(count, 0) }));
    return pod;
}

static json_t *add_template(struct pod_set_reader *reader, const char *name, int64_t count,
                            const char *parent)
{
    struct arena *arena = reader->arena;

    return add_spec(reader, name, count, arena_printf(arena, "%s.template.spec", parent),
                    doc_at(reader->doc, arena_printf(arena, "%s.template.metadata", parent)));
}

static json_t *container_with(const char *name, const char *cpu, const char *memory)
{
    return json_pack("{ss s{s{ssss}}}", "name", name, "resources", "requests", "cpu", cpu, "memory",
                     memory);
}

static void read_job(struct pod_set_reader *reader)
{
    int64_t parallelism = doc_integer(reader->doc, "spec.parallelism", 1);
    int64_t completions = doc_integer(reader->doc, "spec.completions", parallelism);

    add_template(reader, "main", min_int64(completions, parallelism), "spec");
}

/* KubeRay keeps a group within its bounds, whatever `replicas` says. */
static void add_ray_group(struct pod_set_reader *reader, const json_t *group, const char *path)
{
    int64_t hosts = doc_integer(group, "numOfHosts", 1),
            written = doc_integer(group, "replicas", 1);
    int64_t replicas = max_int64(min_int64(written, doc_integer(group, "maxReplicas", INT32_MAX)),
                                 doc_integer(group, "minReplicas", 0));

    if (add_template(reader, lowered(reader->arena, doc_text(group, "groupName")),
                     doc_flag(group, "suspend", false) ? 0 : quantity_times(replicas, hosts), path))
        reader->sets.items[reader->sets.count - 1].charged =
            max_int64(quantity_times(written, hosts), 0);
}

static void read_ray_cluster(struct pod_set_reader *reader, const char *path)
{
    struct arena *arena = reader->arena;
    const json_t *spec = doc_at(reader->doc, path);
    json_t *head = add_template(reader, "head", 1, arena_printf(arena, "%s.headGroupSpec", path));

    if (head && doc_flag(spec, "enableInTreeAutoscaling", false)) {
        json_t *autoscaler = container_with("autoscaler", "500m", "512Mi");
        const json_t *resources = doc_at(spec, "autoscalerOptions.resources");

        if (resources)
            doc_set(autoscaler, "resources", json_deep_copy(resources));
        json_array_append_new(doc_at(head, "spec.containers"), autoscaler);
    }
    doc_each(group, doc_at(spec, "workerGroupSpecs"))
        add_ray_group(reader, group,
                      arena_printf(arena, "%s.workerGroupSpecs[%zu]", path, group_index));
}

static void read_ray_job(struct pod_set_reader *reader)
{
    const char *mode = text_or(doc_text(reader->doc, "spec.submissionMode"), "K8sJobMode");
    json_t *submitter;

    read_ray_cluster(reader, "spec.rayClusterSpec");
    if (reader->sets.count == 0 || !streq(mode, "K8sJobMode") ||
        add_spec(reader, "submitter", 1, "spec.submitterPodTemplate.spec",
                 doc_at(reader->doc, "spec.submitterPodTemplate.metadata")))
        return;
    submitter = add_spec(reader, "submitter", 1, "spec", NULL);
    doc_set(submitter, "spec",
            json_pack("{s[o]}", "containers", container_with("submitter", "500m", "200Mi")));
}

static void read_pytorch_job(struct pod_set_reader *reader)
{
    static const char *const roles[] = { "Master", "Worker" };

    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const char *path = arena_printf(reader->arena, "spec.pytorchReplicaSpecs.%s", roles[i]);

        add_template(reader, lowered(reader->arena, roles[i]),
                     doc_integer(doc_at(reader->doc, path), "replicas", 1), path);
    }
}

static const json_t *runtime_spec(const struct pod_set_reader *reader)
{
    const char *name = doc_text(reader->doc, "spec.predictor.model.runtime");
    const struct object *runtime = cluster_find(reader->cluster, KIND_SERVING_RUNTIME,
                                                doc_text(reader->doc, "metadata.namespace"), name);

    runtime =
        runtime ? runtime : cluster_find(reader->cluster, KIND_CLUSTER_SERVING_RUNTIME, "", name);
    return runtime ? doc_at(runtime->doc, "spec") : NULL;
}

/* KServe lays a component's pod spec over its runtime's, and the model over the main container. */
static void inherit(struct arena *arena, json_t *pod, const json_t *runtime, const json_t *model)
{
    static const char *const fields[] = { "containers", "nodeSelector", "tolerations", "affinity" };
    json_t *spec = doc_at(pod, "spec"), *main;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!doc_at(spec, fields[i]))
            doc_set(spec, fields[i], json_deep_copy(doc_at(runtime, fields[i])));
    json_object_update_missing(doc_at(spec, "nodeSelector"), doc_at(runtime, "nodeSelector"));
    if (!json_is_object(doc_at(spec, "containers[0]")))
        doc_set(spec, "containers", json_pack("[{ss}]", "name", "kserve-container"));
    if (!(main = doc_find(doc_at(spec, "containers"), "name", "kserve-container")))
        main = doc_at(spec, "containers[0]");
    if (!json_is_object(doc_at(main, "resources")))
        doc_set(main, "resources", json_object());
    json_object_update_recursive(doc_at(main, "resources"),
                                 doc_copy(arena, doc_at(model, "resources")));
}

/* `model`, or in the older form a framework's name, such as `sklearn`. */
static const json_t *model_of(const json_t *component)
{
    json_t *walked = doc_for_walking(component), *value;
    const char *key;

    json_object_foreach(walked, key, value)
        if (streq(key, "model") || doc_at(value, "storageUri"))
            return value;
    return NULL;
}

static void read_inference_service(struct pod_set_reader *reader)
{
    static const char *const components[] = { "predictor", "transformer", "explainer" };
    const json_t *runtime = runtime_spec(reader);
    /* The predictor is the first of them. */
    int64_t stages = doc_integer(reader->doc, "spec.predictor.workerSpec.pipelineParallelSize", 2);
    json_t *pod;

    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const char *path = arena_printf(reader->arena, "spec.%s", components[i]);
        const json_t *component = doc_at(reader->doc, path);
        int64_t replicas = doc_integer(component, "minReplicas", 1);

        /* One that scales to zero still needs a replica to answer. */
        if ((pod = add_spec(reader, components[i], replicas ? replicas : 1, path, NULL)))
            inherit(reader->arena, pod, i == 0 ? runtime : NULL, model_of(component));
    }
    pod = add_spec(reader, "worker", max_int64(stages, 1) - 1, "spec.predictor.workerSpec", NULL);
    if (pod)
        inherit(reader->arena, pod, doc_at(runtime, "workerSpec"), NULL);
}

static void read_replicas(struct pod_set_reader *reader, const char *controller)
{
    json_t *pod =
        add_template(reader, "main", doc_integer(reader->doc, "spec.replicas", 1), "spec");

    /* The scheduler spreads the pods of one such controller by default. */
    if (pod)
        doc_set(pod, "metadata.ownerReferences",
                json_pack("[{ss so}]", "kind", controller, "name",
                          doc_string(doc_text(reader->doc, "metadata.name"))));
}

pod_set_list pod_sets_of(struct arena *arena, const struct cluster *cluster, const json_t *doc)
{
    struct pod_set_reader reader = { arena, cluster, doc };
    const struct kind *kind = kind_of_doc(doc);

    switch (kind ? kind_id_of(kind) : KIND_COUNT) {
    case KIND_POD:
        add_spec(&reader, "main", 1, "spec", doc_at(doc, "metadata"));
        break;
    case KIND_DEPLOYMENT:
    case KIND_REPLICA_SET:
        read_replicas(&reader, "ReplicaSet");
        break;
    case KIND_STATEFUL_SET:
    case KIND_NOTEBOOK:
        read_replicas(&reader, "StatefulSet");
        break;
    case KIND_JOB:
        read_job(&reader);
        break;
    case KIND_INFERENCE_SERVICE:
        read_inference_service(&reader);
        break;
    case KIND_RAY_CLUSTER:
        read_ray_cluster(&reader, "spec");
        break;
    case KIND_RAY_JOB:
        read_ray_job(&reader);
        break;
    case KIND_PYTORCH_JOB:
        read_pytorch_job(&reader);
        break;
    case KIND_WORKLOAD:
        doc_each(set, doc_at(doc, "spec.podSets"))
            add_template(&reader, text_or(doc_keep(arena, set, "name"), "main"),
                         doc_integer(set, "count", 1),
                         arena_printf(arena, "spec.podSets[%zu]", set_index));
        break;
    default:
        break;
    }
    return reader.sets;
}

bool workload_is_paused(const json_t *doc)
{
    return doc_flag(doc, "spec.suspend", false) || doc_flag(doc, "spec.runPolicy.suspend", false) ||
           doc_at(doc, ANNOTATION("kubeflow-resource-stopped")) ||
           streq(doc_text(doc, ANNOTATION("serving.kserve.io/stop")), "true");
}
