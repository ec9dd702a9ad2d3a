/* The controllers and device plugins that workloads depend on. */
#include "core/diagnose/diagnosis.h"

#include "core/model/gpu/vendor.h"

static const struct controller controllers[] = {
    { KIND_BIT(KIND_RAY_CLUSTER) | KIND_BIT(KIND_RAY_JOB) | KIND_BIT(KIND_RAY_SERVICE),
      "the KubeRay operator", "kuberay-operator" },
    { KIND_BIT(KIND_MPI_JOB), "the MPI operator", "mpi-operator", "kubeflow.org/v2beta1" },
    { KINDS_TRAINING_JOB, "the training operator", "training-operator" },
    { KIND_BIT(KIND_TRAIN_JOB), "the trainer controller", "trainer-controller" },
    { KIND_BIT(KIND_JOB_SET), "the JobSet controller", "jobset-controller" },
    { KIND_BIT(KIND_LEADER_WORKER_SET), "the LeaderWorkerSet controller", "lws-controller" },
    { KIND_BIT(KIND_APP_WRAPPER), "the AppWrapper controller", "appwrapper-controller" },
    { KIND_BIT(KIND_LLM_SERVICE), "KServe's LLM controller", "llmisvc-controller" },
    { KIND_BIT(KIND_NOTEBOOK), "the notebook controller", "notebook-controller" },
    { KIND_BIT(KIND_INFERENCE_SERVICE), "the KServe controller", "kserve-controller" },
    { KIND_BIT(KIND_WORKLOAD), "Kueue", "kueue-controller" },
    { 0, "the CodeFlare operator", "codeflare-operator" },
};

const struct controller *controller_of(const struct kind *kind, const json_t *doc)
{
    const char *version = doc_text(doc, "apiVersion");

    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        if (kind_among(kind, controllers[i].kinds) &&
            streq(version, text_or(controllers[i].api_version, version)))
            return &controllers[i];
    return NULL;
}

bool pod_is_serving(const struct pod *pod)
{
    vec_each(container, &pod->trouble->containers)
        if (*container->waiting)
            return false;
    return pod->phase == POD_RUNNING && !pod->trouble->not_ready && !pod->object.terminating;
}

const char *pod_fault(struct arena *arena, const struct pod *pod)
{
    const struct container_trouble *container = pod->trouble->containers.items;
    const char *name = target_path(arena, pod->object.id);

    if (!container || container->running)
        return arena_printf(arena, "pod %s is %s", name,
                            pod->phase == POD_RUNNING ? "not ready" : pod_phase_name(pod->phase));
    if (*container->waiting && *container->ended)
        return arena_printf(arena, "pod %s is in %s after %s", name, container->waiting,
                            container->ended);
    return arena_printf(arena, "pod %s is in %s", name,
                        text_or(container->waiting, container->ended));
}

static bool is_called(const struct object *object, const char *name, bool at_start)
{
    return at_start ? starts_with(object->id.name, name) : strstr(object->id.name, name) != NULL;
}

/* "" if one of its pods is well, and NULL if nothing is known of it. */
static const char *controller_state(struct arena *arena, const struct cluster *cluster,
                                    const char *name, bool at_start)
{
    const char *fault = NULL;

    cluster_each(object, cluster, KIND_POD) {
        if (!is_called(object, name, at_start) || as_pod(object)->phase == POD_SUCCEEDED)
            continue;
        if (pod_is_serving(as_pod(object)))
            return "";
        fault = fault ? fault : pod_fault(arena, as_pod(object));
    }
    cluster_each(object, cluster, KIND_DEPLOYMENT) {
        int64_t wanted;

        if (fault || !is_called(object, name, at_start))
            continue;
        wanted = doc_integer(object->doc, "spec.replicas", 1);
        if ((wanted == 0 || doc_at(object->doc, "status")) &&
            doc_integer(object->doc, "status.readyReplicas", 0) == 0)
            fault = arena_printf(arena, "Deployment %s %s", target_path(arena, object->id),
                                 wanted ? "has no ready pod" : "is scaled to 0");
    }
    return fault;
}

/* A Helm release puts its own name first, but odh-notebook-controller is another controller. */
const char *controller_fault(struct arena *arena, const struct cluster *cluster, const char *name)
{
    const char *state = controller_state(arena, cluster, name, true);

    return text_or(state ? state : controller_state(arena, cluster, name, false), NULL);
}

void examine_controllers(const struct cluster *cluster, struct target target,
                         struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        const char *fault = controller_fault(findings->arena, cluster, controllers[i].name);

        if (!fault)
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_OPERATOR_DOWN, target,
                    "New work may not start, since %s is down: %s", controllers[i].title, fault);
        finding_remedy(findings, "Read the log of the %s pod, and restart it", controllers[i].name);
    }
}
