/* The pod sets of KubeRay's kinds. */
#include "core/base/quantity.h"
#include "core/model/workloads/pod_set_reader.h"

static json_t *container_with(const char *name, const char *cpu, const char *memory)
{
    return json_pack("{ss s{s{ssss}}}", "name", name, "resources", "requests", "cpu", cpu, "memory",
                     memory);
}

/* KubeRay keeps a group within its bounds, whatever `replicas` says. */
static struct pod_set *add_group(struct pod_set_reader *reader, const json_t *group,
                                 const char *path)
{
    int64_t hosts = doc_integer(group, "numOfHosts", 1),
            written = doc_integer(group, "replicas", 0);
    int64_t replicas = max_int64(min_int64(written, doc_integer(group, "maxReplicas", INT32_MAX)),
                                 doc_integer(group, "minReplicas", 0));
    struct pod_set *set = reader_add_template(
        reader, lowered(reader->arena, doc_text(group, "groupName")),
        doc_flag(group, "suspend", false) ? 0 : quantity_times(replicas, hosts), path);

    if (set)
        set->charged = max_int64(quantity_times(written, hosts), 0);
    return set;
}

static void add_cluster(struct pod_set_reader *reader, const char *path)
{
    const json_t *spec = doc_at(reader->doc, path);
    struct pod_set *head =
        reader_add_template(reader, "head", 1, reader_path(reader, path, "headGroupSpec.template"));
    bool autoscales = doc_flag(spec, "enableInTreeAutoscaling", false);

    if (head && autoscales) {
        json_t *autoscaler = container_with("autoscaler", "500m", "512Mi");
        const json_t *resources = doc_at(spec, "autoscalerOptions.resources");

        if (resources)
            doc_set(autoscaler, "resources", json_deep_copy(resources));
        json_array_append_new(doc_at(head->pod, "spec.containers"), autoscaler);
    }
    doc_each(group, doc_at(spec, "workerGroupSpecs")) {
        struct pod_set *set = add_group(
            reader, group,
            arena_printf(reader->arena, "%s.workerGroupSpecs[%zu].template", path, group_index));

        /* The autoscaler writes its counts to the RayCluster, and not to the owner of that. */
        if (set)
            set->optional = autoscales && !streq(path, "spec");
    }
}

void read_ray_cluster(struct pod_set_reader *reader)
{
    add_cluster(reader, "spec");
}

void read_ray_service(struct pod_set_reader *reader)
{
    add_cluster(reader, "spec.rayClusterConfig");
}

void read_ray_job(struct pod_set_reader *reader)
{
    const char *mode = text_or(doc_text(reader->doc, "spec.submissionMode"), "K8sJobMode");
    struct pod_set *submitter;

    add_cluster(reader, "spec.rayClusterSpec");
    if (reader->sets.count == 0 || !streq(mode, "K8sJobMode"))
        return;
    submitter = reader_add_template(reader, "submitter", 1, "spec.submitterPodTemplate");
    if (!submitter) {
        submitter = reader_add_spec(reader, "submitter", 1, "spec", NULL);
        doc_set(submitter->pod, "spec",
                json_pack("{s[o]}", "containers", container_with("submitter", "500m", "200Mi")));
    }
    submitter->optional = true;
}
