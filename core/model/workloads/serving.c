/* The pods of an InferenceService, as KServe makes them. */
#include "core/base/quantity.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/gpu/vendor.h"
#include "core/model/workloads/pod_set_reader.h"

#define PREDICTOR "spec.predictor"

/* Whether it is loaded into the pods of a shared ModelMesh server, and has none of its own. */
static bool model_is_in_mesh(const json_t *doc)
{
    return streq(doc_text(doc, ANNOTATION("serving.kserve.io/deploymentMode")), "ModelMesh");
}

/* `model`, or in the older form a framework's name, such as `sklearn`; or "". */
static const char *model_key(const json_t *component)
{
    json_t *walked = doc_for_walking(component), *value;
    const char *key;

    json_object_foreach(walked, key, value)
        if (streq(key, "model") || doc_at(value, "storageUri"))
            return key;
    return "";
}

static bool speaks(const json_t *runtime, const char *protocol)
{
    doc_each(version, doc_at(runtime, "protocolVersions"))
        if (streq(text_or(json_string_value(version), ""), protocol))
            return true;
    return !*protocol || doc_is_empty(doc_at(runtime, "protocolVersions"));
}

/* The priority with which the runtime offers itself to the model; -1 if it does not. */
static int64_t offer(const json_t *runtime, const json_t *doc)
{
    const json_t *predictor = doc_at(doc, PREDICTOR);
    const json_t *model = json_object_get(predictor, model_key(predictor));
    const char *format = text_or(doc_text(model, "modelFormat.name"), model_key(predictor));
    const char *version = doc_text(model, "modelFormat.version");

    if (doc_flag(runtime, "disabled", false) ||
        doc_flag(runtime, "multiModel", false) != model_is_in_mesh(doc) ||
        !doc_at(runtime, "workerSpec") != !doc_at(predictor, "workerSpec") ||
        !speaks(runtime, doc_text(model, "protocolVersion")))
        return -1;
    doc_each(entry, doc_at(runtime, "supportedModelFormats"))
        if (doc_flag(entry, "autoSelect", false) && streq(doc_text(entry, "name"), format) &&
            (!*version || streq(doc_text(entry, "version"), version)))
            return max_int64(doc_integer(entry, "priority", 0), 0);
    return -1;
}

/* The highest priority wins, and then the newest. */
static const struct object *select_runtime(struct object_span runtimes, const json_t *doc)
{
    const struct object *best = NULL;
    int64_t highest = -1;

    vec_each(runtime, &runtimes) {
        int64_t priority = offer(doc_at((*runtime)->doc, "spec"), doc);

        if (priority > highest ||
            (best && priority == highest && (*runtime)->created > best->created)) {
            best = *runtime;
            highest = priority;
        }
    }
    return best;
}

/* The runtime that an InferenceService names, or else the one that KServe picks for it; or NULL. */
static const struct object *model_runtime(const struct cluster *cluster, const json_t *doc)
{
    const char *name = doc_text(doc, PREDICTOR ".model.runtime");
    const char *namespace = doc_text(doc, "metadata.namespace");
    const struct object *own;

    if (*name) {
        own = cluster_find(cluster, KIND_SERVING_RUNTIME, namespace, name);
        return own ? own : cluster_find(cluster, KIND_CLUSTER_SERVING_RUNTIME, "", name);
    }
    own = select_runtime(cluster_within(cluster, KIND_SERVING_RUNTIME, namespace), doc);
    return own ? own : select_runtime(cluster_span(cluster, KIND_CLUSTER_SERVING_RUNTIME), doc);
}

static json_t *main_container(const json_t *pod)
{
    json_t *main = doc_find(doc_at(pod, "spec.containers"), "name", "kserve-container");

    return main ? main : doc_at(pod, "spec.containers[0]");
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
    main = main_container(pod);
    if (!json_is_object(doc_at(main, "resources")))
        doc_set(main, "resources", json_object());
    json_object_update_recursive(doc_at(main, "resources"),
                                 doc_copy(arena, doc_at(model, "resources")));
}

/* The first accelerator under "resources.requests" or "resources.limits"; its name may be NULL. */
static struct resource accelerator_in(struct arena *arena, const json_t *pod, const char *path)
{
    resource_list all = resources_decode(arena, doc_at(main_container(pod), path));
    resource_list accelerators = accelerators_among(arena, &all);

    return accelerators.count ? accelerators.items[0] : (struct resource){ 0 };
}

static void set_gpus(struct arena *arena, json_t *pod, int64_t count)
{
    const char *name =
        text_or(accelerator_in(arena, pod, "resources.limits").name,
                text_or(accelerator_in(arena, pod, "resources.requests").name, "nvidia.com/gpu"));

    doc_set(main_container(pod), doc_path_join(arena, "resources.requests", name),
            json_integer(count));
    doc_set(main_container(pod), doc_path_join(arena, "resources.limits", name),
            json_integer(count));
}

struct gpu_layout {
    int64_t head, worker; /* the GPUs of each pod */
    int64_t workers;
};

/* With Ray, the GPUs that the head and the workers request decide how the total is divided. */
static struct gpu_layout divide_gpus(int64_t total, int64_t head, int64_t worker)
{
    int64_t workers;

    if (worker == 0) {
        head = max_int64(head, 1);
        return (struct gpu_layout){ head, 1, max_int64(total - head, 0) };
    }
    workers = (total - 1) / worker;
    if (workers == 0 || head >= total)
        return (struct gpu_layout){ total, 0, 0 };
    return (struct gpu_layout){ head ? head : total - worker * workers, worker, workers };
}

static int64_t parallel_size(const json_t *doc, const json_t *runtime, const char *field)
{
    int64_t usual = doc_integer(doc_at(runtime, "spec.workerSpec"), field, 1);

    return max_int64(doc_integer(doc_at(doc, PREDICTOR ".workerSpec"), field, usual), 1);
}

static void add_workers(struct pod_set_reader *reader, const json_t *runtime)
{
    struct arena *arena = reader->arena;
    struct pod_set *set = reader_add_spec(reader, "worker", 0, PREDICTOR ".workerSpec", NULL);
    json_t *head = reader->sets.items->pod;
    int64_t tensors = parallel_size(reader->doc, runtime, "tensorParallelSize");
    int64_t stages = parallel_size(reader->doc, runtime, "pipelineParallelSize");
    struct gpu_layout layout = { tensors, tensors, stages - 1 };

    if (!set)
        return;
    /* Its own container is laid over the runtime's, as a model is. */
    if (doc_at(runtime, "spec.workerSpec.containers"))
        doc_set(set->pod, "spec.containers", NULL);
    inherit(arena, set->pod, doc_at(runtime, "spec.workerSpec"),
            doc_at(reader->doc, PREDICTOR ".workerSpec.containers[0]"));
    if (!streq(doc_text(runtime, ANNOTATION("multinode/executor-backend")), "mp"))
        layout = divide_gpus(quantity_times(tensors, stages),
                             accelerator_in(arena, head, "resources.requests").amount,
                             accelerator_in(arena, set->pod, "resources.requests").amount);
    set_gpus(arena, head, layout.head);
    set_gpus(arena, set->pod, layout.worker);
    set->count = set->charged = layout.workers;
    set->together = 1;
}

void read_inference_service(struct pod_set_reader *reader)
{
    static const char *const components[] = { "predictor", "transformer", "explainer" };
    const struct object *runtime = model_runtime(reader->cluster, reader->doc);
    const json_t *runtime_doc = runtime ? runtime->doc : NULL;

    if (model_is_in_mesh(reader->doc)) {
        reader->gap = "a ModelMesh model is loaded into its server's pods, and has none of its own";
        return;
    }
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        const char *path = reader_path(reader, "spec", components[i]);
        const json_t *component = doc_at(reader->doc, path);
        int64_t replicas = doc_integer(component, "minReplicas", 1);
        /* One that scales to zero still needs a replica to answer. */
        struct pod_set *set =
            reader_add_spec(reader, components[i], replicas ? replicas : 1, path, NULL);

        if (!set)
            continue;
        inherit(reader->arena, set->pod, i == 0 ? doc_at(runtime_doc, "spec") : NULL,
                json_object_get(component, model_key(component)));
        set->together = 1;
    }
    if (reader->sets.count > 0)
        add_workers(reader, runtime_doc);
    if (!runtime && doc_at(reader->doc, PREDICTOR ".model") &&
        doc_is_empty(doc_at(reader->doc, PREDICTOR ".model.resources")))
        reader->gap = "it states no resources of its own, and its runtime is not known";
}

/* KServe looks in the model's namespace, and then in its own. */
static const struct object *llm_config(const struct pod_set_reader *reader, const char *name)
{
    const char *homes[] = { doc_text(reader->doc, "metadata.namespace"),
                            text_or(dashboard_namespace(reader->cluster), ""), "kserve" };
    const struct object *found = NULL;

    for (size_t i = 0; !found && i < COUNT_OF(homes); i++)
        found = cluster_find(reader->cluster, KIND_LLM_CONFIG, homes[i], name);
    return found;
}

static int64_t llm_group_size(const json_t *parallelism)
{
    if (!doc_at(parallelism, "data") && !doc_at(parallelism, "dataLocal"))
        return max_int64(doc_integer(parallelism, "pipeline", 1), 1);
    return max_int64(doc_integer(parallelism, "data", 1) /
                         max_int64(doc_integer(parallelism, "dataLocal", 1), 1),
                     1);
}

/* A Deployment, or with `worker` a LeaderWorkerSet. */
static void add_llm_stage(struct pod_set_reader *reader, json_t *stage, const char *path,
                          const char *name)
{
    int64_t replicas = doc_integer(stage, "replicas", doc_integer(stage, "scaling.minReplicas", 1));
    int64_t workers = llm_group_size(doc_at(stage, "parallelism")) - 1;
    struct pod_set *set;

    if (!json_is_object(stage))
        return;
    if (!json_is_object(doc_at(stage, "template")))
        doc_set(stage, "template", json_object());
    if (!doc_at(stage, "template.containers"))
        doc_set(stage, "template.containers", json_pack("[{ss}]", "name", "main"));
    if ((set =
             reader_add_spec(reader, name, replicas, reader_path(reader, path, "template"), NULL)))
        set->together = 1;
    set = reader_add_spec(reader, arena_printf(reader->arena, "%s-worker", name),
                          quantity_times(replicas, workers), reader_path(reader, path, "worker"),
                          NULL);
    if (set)
        set->together = workers;
}

void read_llm_service(struct pod_set_reader *reader)
{
    json_t *doc = reader_copy_doc(reader), *spec = json_object();

    doc_each(reference, doc_at(doc, "spec.baseRefs")) {
        const struct object *config = llm_config(reader, doc_text(reference, "name"));

        if (config)
            merge_by_name(spec, doc_at(config->doc, "spec"));
        else
            reader->gap =
                arena_printf(reader->arena, "its LLMInferenceServiceConfig %s is not known",
                             doc_text(reference, "name"));
    }
    merge_by_name(spec, doc_at(doc, "spec"));
    doc_set(doc, "spec", spec);
    add_llm_stage(reader, spec, "spec", "main");
    add_llm_stage(reader, doc_at(spec, "prefill"), "spec.prefill", "prefill");
}
