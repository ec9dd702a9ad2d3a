#include "core/model/pod.h"

static const struct sieve container[] = { { "resources" }, { "restartPolicy" }, { 0 } };
static const struct sieve spec[] = {
    { "containers", container },
    { "initContainers", container },
    { "nodeName" },
    { "nodeSelector" },
    { "tolerations" },
    { "overhead" },
    { "resources" },
    { 0 },
};
static const struct sieve status[] = { { "phase" }, { 0 } };

const struct sieve pod_sieve[] = {
    { "apiVersion" }, { "kind" },           { "metadata", object_metadata_sieve },
    { "spec", spec }, { "status", status }, { 0 },
};

/* A limit stands in for a missing request, as it does once the API server has stored a pod. */
static resource_list container_requests(struct arena *arena, const json_t *item)
{
    resource_list requests = resources_decode(arena, doc_at(item, "resources.requests"));
    resource_list limits = resources_decode(arena, doc_at(item, "resources.limits"));

    vec_each(limit, &limits)
        if (!resources_find(&requests, limit->name))
            vec_push(arena, &requests, *limit);
    return requests;
}

static resource_list total_requests(struct arena *arena, const json_t *doc)
{
    resource_list total = { 0 }, starting = { 0 };
    resource_list pod_level = resources_decode(arena, doc_at(doc, "spec.resources.requests"));
    resource_list overhead = resources_decode(arena, doc_at(doc, "spec.overhead"));

    /* Until the containers are added, `total` is the sidecars that have started so far. */
    doc_each(item, doc_at(doc, "spec.initContainers")) {
        resource_list requests = container_requests(arena, item);

        if (streq(doc_text(item, "restartPolicy"), "Always")) {
            resources_add(arena, &total, &requests, 1);
        } else {
            resources_add(arena, &requests, &total, 1);
            resources_raise(arena, &starting, &requests);
        }
    }
    doc_each(item, doc_at(doc, "spec.containers")) {
        resource_list requests = container_requests(arena, item);

        resources_add(arena, &total, &requests, 1);
    }
    resources_raise(arena, &total, &starting);
    vec_each(resource, &pod_level)
        resources_set(arena, &total, resource->name, resource->amount);
    resources_add(arena, &total, &overhead, 1);
    return total;
}

static enum pod_phase decode_phase(const char *word)
{
    static const char *const names[] = { "Pending", "Running", "Succeeded", "Failed" };
    enum pod_phase phase = POD_PENDING;

    while (*word && phase < POD_UNKNOWN && !streq(word, names[phase]))
        phase++;
    return phase;
}

void pod_decode(struct object *object, const json_t *doc)
{
    struct pod *pod = (struct pod *)object;
    struct arena *arena = &object->arena;

    pod->node_name = doc_keep(arena, doc, "spec.nodeName");
    pod->phase = decode_phase(doc_text(doc, "status.phase"));
    pod->requests = total_requests(arena, doc);
    pod->tolerations = tolerations_decode(arena, doc_at(doc, "spec.tolerations"));
    pod->node_selector = labels_decode(arena, doc_at(doc, "spec.nodeSelector"));
}

static void release_pod(void *object)
{
    object_release(object);
}

const struct pod *pod_from_doc(struct arena *arena, json_t *doc)
{
    struct object *object = object_new(kind_get(KIND_POD), doc, true);

    arena_defer(arena, release_pod, object);
    return as_pod(object);
}

bool pod_holds_resources(const struct pod *pod)
{
    return *pod->node_name && pod->phase != POD_SUCCEEDED && pod->phase != POD_FAILED;
}
