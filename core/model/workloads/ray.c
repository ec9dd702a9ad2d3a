/* The pod sets of KubeRay's kinds. */
#include "core/base/quantity.h"
#include "core/model/workloads/pod_set_reader.h"

static const struct added_container autoscaler_container = { "autoscaler", "500m", "512Mi", "500m",
                                                             "512Mi" };
static const struct added_container submitter_container = { "ray-job-submitter", "500m", "200Mi",
                                                            "1", "1Gi" };
static const struct added_container wait_container = { "wait-gcs-ready", "200m", "256Mi", "200m",
                                                       "256Mi" };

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

    if (!set)
        return NULL;
    set->charged = max_int64(quantity_times(written, hosts), 0);
    pod_set_add_init(set, &wait_container);
    return set;
}

static void add_cluster(struct pod_set_reader *reader, const char *path)
{
    const json_t *spec = doc_at(reader->doc, path);
    struct pod_set *head =
        reader_add_template(reader, "head", 1, reader_path(reader, path, "headGroupSpec.template"));
    bool autoscales = doc_flag(spec, "enableInTreeAutoscaling", false);

    if (head && autoscales) {
        json_t *autoscaler = added_container_json(&autoscaler_container);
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

    /* It then runs on a cluster that exists, whatever else its spec describes. */
    if (!doc_is_empty(doc_at(reader->doc, "spec.clusterSelector")))
        return;
    add_cluster(reader, "spec.rayClusterSpec");
    if (reader->sets.count == 0)
        return;
    if (streq(mode, "SidecarMode"))
        json_array_append_new(doc_at(reader->sets.items->pod, "spec.containers"),
                              added_container_json(&submitter_container));
    if (!streq(mode, "K8sJobMode"))
        return;
    submitter = reader_add_template(reader, "submitter", 1, "spec.submitterPodTemplate");
    if (!submitter) {
        submitter = reader_add_spec(reader, "submitter", 1, "spec", NULL);
        doc_set(submitter->pod, "spec",
                json_pack("{s[o]}", "containers", added_container_json(&submitter_container)));
    }
    submitter->optional = true;
}
