#include "core/model/consumer.h"

#include "core/model/dashboard.h"

static bool names_profile(const struct cluster *cluster, const struct object *object,
                          const struct profile *profile)
{
    struct target id = profile->object->id;
    const char *namespace =
        doc_text(object->doc, ANNOTATION("opendatahub.io/accelerator-profile-namespace"));

    if (!streq(doc_text(object->doc, ANNOTATION("opendatahub.io/accelerator-name")), id.name))
        return false;
    /* Without a namespace the link is to a global profile; if we cannot tell where those live, it
     * may be this one. */
    namespace = text_or(namespace, dashboard_namespace(cluster));
    return !namespace || !*id.namespace || streq(namespace, id.namespace);
}

static json_t *pod_with_spec(struct arena *arena, const struct object *object, const json_t *spec)
{
    json_t *pod =
        arena_json(arena, json_pack("{s{soso} so}", "metadata", "name", doc_string(object->id.name),
                                    "namespace", doc_string(object->id.namespace), "spec",
                                    json_is_object(spec) ? json_deep_copy(spec) : json_object()));

    if (!json_is_object(doc_at(pod, "spec.containers[0]")))
        doc_set(pod, "spec.containers", json_pack("[{}]"));
    return pod;
}

static struct consumer notebook_consumer(struct arena *arena, const struct object *object)
{
    json_t *pod = pod_with_spec(arena, object, doc_at(object->doc, "spec.template.spec"));
    json_t *containers = doc_at(pod, "spec.containers");

    doc_each(container, containers) {
        if (streq(doc_text(container, "name"), object->id.name)) {
            json_array_insert(containers, 0, container);
            json_array_remove(containers, container_index + 1);
            break;
        }
    }
    return (struct consumer){ object,
                              doc_at(object->doc, ANNOTATION("kubeflow-resource-stopped")) != NULL,
                              pod };
}

static struct consumer model_consumer(struct arena *arena, const struct object *object)
{
    json_t *pod = pod_with_spec(arena, object, doc_at(object->doc, "spec.predictor"));
    const json_t *resources = doc_at(object->doc, "spec.predictor.model.resources");

    if (resources)
        doc_set(pod, "spec.containers[0].resources", json_deep_copy(resources));
    return (struct consumer){
        object, streq(doc_text(object->doc, ANNOTATION("serving.kserve.io/stop")), "true"), pod
    };
}

/* A KServe runtime only carries the link for its models; a ModelMesh server is the workload itself.
 */
static void add_runtime_consumers(struct arena *arena, const struct cluster *cluster,
                                  const struct profile *profile, const struct object *runtime,
                                  consumer_list *consumers)
{
    bool is_server = doc_flag(runtime->doc, "spec.multiModel", false), has_models = false;

    cluster_each(model, cluster, KIND_INFERENCE_SERVICE) {
        if (is_server || !streq(model->id.namespace, runtime->id.namespace) ||
            !streq(doc_text(model->doc, "spec.predictor.model.runtime"), runtime->id.name))
            continue;
        has_models = true;
        if (!names_profile(cluster, model, profile))
            vec_push(arena, consumers, model_consumer(arena, model));
    }
    if (!has_models)
        vec_push(arena, consumers,
                 ((struct consumer){
                     runtime, !is_server || doc_integer(runtime->doc, "spec.replicas", 1) == 0,
                     pod_with_spec(arena, runtime, doc_at(runtime->doc, "spec")) }));
}

consumer_list profile_consumers(struct arena *arena, const struct cluster *cluster,
                                const struct profile *profile)
{
    consumer_list consumers = { 0 };

    cluster_each(object, cluster, KIND_NOTEBOOK)
        if (names_profile(cluster, object, profile))
            vec_push(arena, &consumers, notebook_consumer(arena, object));
    cluster_each(object, cluster, KIND_INFERENCE_SERVICE)
        if (names_profile(cluster, object, profile))
            vec_push(arena, &consumers, model_consumer(arena, object));
    cluster_each(object, cluster, KIND_SERVING_RUNTIME)
        if (names_profile(cluster, object, profile))
            add_runtime_consumers(arena, cluster, profile, object, &consumers);
    return consumers;
}

static json_t *swapped_tolerations(struct arena *arena, const json_t *pod,
                                   const struct profile *old, const struct profile *new)
{
    json_t *result = json_array();

    doc_each(item, doc_at(pod, "spec.tolerations")) {
        struct toleration toleration = toleration_decode(arena, item);
        bool came_from_profile = false;

        vec_each(previous, &old->tolerations)
            came_from_profile |= toleration_equal(previous, &toleration);
        if (!came_from_profile)
            json_array_append(result, item);
    }
    json_array_extend(result, profile_stored_tolerations(new));
    return result;
}

/* The workload keeps the count that its owner chose, under the new identifier. */
static void swap_accelerator(json_t *amounts, const struct profile *old, const struct profile *new)
{
    for (size_t i = 0; i < old->accelerators.count; i++) {
        json_t *count = json_incref(json_object_get(amounts, old->accelerators.items[i]));

        if (strings_contain(&new->accelerators, old->accelerators.items[i]) || !count) {
            json_decref(count);
            continue;
        }
        json_object_del(amounts, old->accelerators.items[i]);
        json_object_set_new(amounts,
                            i < new->accelerators.count ? new->accelerators.items[i] : NULL, count);
    }
}

json_t *consumer_pod_after(struct arena *arena, const struct consumer *consumer,
                           const struct profile *old, const struct profile *new)
{
    json_t *pod = doc_copy(arena, consumer->pod);

    doc_set(pod, "spec.tolerations", swapped_tolerations(arena, pod, old, new));
    doc_each(container, doc_at(pod, "spec.containers")) {
        swap_accelerator(doc_at(container, "resources.requests"), old, new);
        swap_accelerator(doc_at(container, "resources.limits"), old, new);
    }
    vec_each(label, &old->node_selector)
        json_object_del(doc_at(pod, "spec.nodeSelector"), label->key);
    vec_each(label, &new->node_selector)
        doc_set(pod, doc_path_join(arena, "spec.nodeSelector", label->key),
                doc_string(label->value));
    return pod;
}
