#include "core/model/pod.h"

#include "core/model/node.h"

/* Most of a healthy pod says nothing to us, and parsing is what loading a large cluster costs. */
static const char *const port_cues[] = { "hostPort", NULL };
static const char *const volume_cues[] = { "claimName", NULL };
static const char *const status_cues[] = { "\"reason\"", "\"False\"", "Resize", "nominated", NULL };

static const struct sieve container[] = {
    { "name" }, { "image" }, { "resources" }, { "restartPolicy" }, { "ports", .cues = port_cues },
    { 0 },
};
static const struct sieve volume[] = { { "persistentVolumeClaim" }, { 0 } };
static const struct sieve spec_sieve[] = {
    { "containers", container },
    { "initContainers", container },
    { "nodeName" },
    { "nodeSelector" },
    { "tolerations" },
    { "priority" },
    { "preemptionPolicy" },
    { "schedulerName" },
    { "volumes", volume, .cues = volume_cues },
    { "affinity" },
    { "topologySpreadConstraints" },
    { "schedulingGates" },
    { "resourceClaims" },
    { "overhead" },
    { "resources" },
    { 0 },
};
static const struct sieve condition[] = {
    { "type" }, { "status" }, { "reason" }, { "message" }, { 0 }
};
static const struct sieve container_status[] = {
    { "name" },      { "state" },
    { "lastState" }, { "restartCount" },
    { "resources" }, { "allocatedResources" },
    { 0 },
};
static const struct sieve brief_status[] = { { "phase" }, { "startTime" }, { 0 } };
static const struct sieve full_status[] = {
    { "phase" },
    { "startTime" },
    { "reason" },
    { "message" },
    { "nominatedNodeName" },
    { "conditions", condition },
    { "containerStatuses", container_status },
    { "initContainerStatuses", container_status },
    { 0 },
};

const struct sieve pod_sieve[] = {
    { "apiVersion" },
    { "kind" },
    { "metadata", object_metadata_sieve },
    { "spec", spec_sieve },
    { "status", full_status, .cues = status_cues, .otherwise = brief_status },
    { 0 },
};

static const json_t *item_with(json_t *items, const char *key, const char *value)
{
    doc_each(item, items)
        if (streq(doc_text(item, key), value))
            return item;
    return NULL;
}

/* Adds up containers as Kubernetes does: one init container runs at a time, beside the sidecars. */
struct total {
    resource_list running, starting;
};

static void total_add(struct arena *arena, struct total *total, resource_list amounts, bool lasts)
{
    if (lasts) {
        resources_add(arena, &total->running, &amounts, 1);
    } else {
        amounts = resources_copy(arena, &amounts);
        resources_add(arena, &amounts, &total->running, 1);
        resources_raise(arena, &total->starting, &amounts);
    }
}

static resource_list total_finish(struct arena *arena, struct total *total, const json_t *spec,
                                  const char *pod_level_path)
{
    resource_list pod_level =
        resources_decode(arena, pod_level_path ? doc_at(spec, pod_level_path) : NULL);
    resource_list overhead = resources_decode(arena, json_object_get(spec, "overhead"));

    resources_raise(arena, &total->running, &total->starting);
    vec_each(resource, &pod_level)
        resources_set(arena, &total->running, resource->name, resource->amount);
    resources_add(arena, &total->running, &overhead, 1);
    return total->running;
}

static const char *const container_lists[] = { "initContainers", "containers" };
static const char *const status_lists[] = { "initContainerStatuses", "containerStatuses" };

static bool is_lasting(size_t list, const json_t *item)
{
    return list == 1 || streq(doc_text(item, "restartPolicy"), "Always");
}

resource_list pod_spec_limits(struct arena *arena, const json_t *spec)
{
    struct total total = { 0 };

    for (size_t i = 0; i < COUNT_OF(container_lists); i++)
        doc_each(item, json_object_get(spec, container_lists[i]))
            total_add(arena, &total, resources_decode(arena, doc_at(item, "resources.limits")),
                      is_lasting(i, item));
    return total_finish(arena, &total, spec, "resources.limits");
}

/* A limit stands in for a missing request, as it does once the API server has stored a pod. */
static void fill_in(struct arena *arena, resource_list *requests, const resource_list *defaults)
{
    vec_each(resource, defaults)
        if (!resources_find(requests, resource->name))
            vec_push(arena, requests, *resource);
}

/* While a container is being resized, it holds the larger of what it has and what it wants. */
static void follow_resize(struct arena *arena, resource_list *requests, const json_t *status,
                          const json_t *state)
{
    const json_t *pending = item_with(doc_at(status, "conditions"), "type", "PodResizePending");
    resource_list held = resources_decode(arena, doc_at(state, "resources.requests"));
    resource_list allocated = resources_decode(arena, doc_at(state, "allocatedResources"));

    if (streq(doc_text(pending, "reason"), "Infeasible"))
        *requests = (resource_list){ 0 };
    resources_raise(arena, requests, &held);
    resources_raise(arena, requests, &allocated);
}

static struct cpu_memory cpu_memory_of(resource_list list)
{
    return (struct cpu_memory){ resources_get(&list, "cpu"), resources_get(&list, "memory") };
}

static void decode_resources(struct pod *pod, const json_t *spec, const json_t *status)
{
    struct resource assumed[] = { { "cpu", 100 }, { "memory", 200 << 20 } };
    struct total requests = { 0 }, scored = { 0 }, limits = { 0 }, own_totals;
    struct arena scratch = { 0 };
    resource_list all;

    for (size_t i = 0; i < COUNT_OF(container_lists); i++) {
        doc_each(item, json_object_get(spec, container_lists[i])) {
            const json_t *state =
                item_with(json_object_get(status, status_lists[i]), "name", doc_text(item, "name"));
            resource_list own = resources_decode(&scratch, doc_at(item, "resources.requests"));
            resource_list most = resources_decode(&scratch, doc_at(item, "resources.limits"));
            bool lasts = is_lasting(i, item);

            fill_in(&scratch, &own, &most);
            if (lasts && json_object_get(state, "resources"))
                follow_resize(&scratch, &own, status, state);
            total_add(&scratch, &requests, own, lasts);
            total_add(&scratch, &limits, most, lasts);
            fill_in(&scratch, &own, &(resource_list){ assumed, COUNT_OF(assumed) });
            total_add(&scratch, &scored, own, lasts);
        }
    }
    all = total_finish(&scratch, &requests, spec, "resources.requests");
    pod->requests = resources_copy(&pod->object.arena, &all);
    own_totals = (struct total){ resources_copy(&scratch, &scored.running), scored.starting };
    pod->scored_new = cpu_memory_of(total_finish(&scratch, &own_totals, spec, NULL));
    pod->scored = cpu_memory_of(total_finish(&scratch, &scored, spec, "resources.requests"));
    pod->limits = cpu_memory_of(total_finish(&scratch, &limits, spec, "resources.limits"));
    arena_release(&scratch);
}

static void decode_container_trouble(struct arena *arena, struct pod_trouble *trouble,
                                     const json_t *state, const json_t *item)
{
    const json_t *now = doc_at(state, "state.terminated");
    const json_t *end = now ? now : doc_at(state, "lastState.terminated");

    if (!doc_at(state, "state.waiting") && doc_integer(end, "exitCode", 0) == 0 &&
        !streq(doc_text(end, "reason"), "OOMKilled"))
        return;
    *vec_add(arena, &trouble->containers) = (struct container_trouble){
        .name = doc_keep(arena, state, "name"),
        .image = doc_keep(arena, item, "image"),
        .memory_limit = doc_keep(arena, item, "resources.limits.memory"),
        .waiting = doc_keep(arena, state, "state.waiting.reason"),
        .message = doc_keep(arena, state, "state.waiting.message"),
        .ended = doc_keep(arena, end, "reason"),
        .last_words = doc_keep(arena, end, "message"),
        .exit_code = doc_integer(end, "exitCode", 0),
        .restarts = doc_integer(state, "restartCount", 0),
        .ended_at = moment_parse(doc_text(end, "finishedAt")),
        .running = doc_at(state, "state.running") != NULL,
    };
}

static const struct pod_trouble *decode_trouble(struct arena *arena, const json_t *doc,
                                                const json_t *spec, const json_t *status)
{
    static const struct pod_trouble none = { "", "", "", "", "" };
    json_t *conditions = json_object_get(status, "conditions");
    const json_t *scheduled = item_with(conditions, "type", "PodScheduled");
    struct pod_trouble trouble = {
        doc_keep(arena, status, "reason"),
        doc_keep(arena, status, "message"),
        streq(doc_text(scheduled, "status"), "False") ? doc_keep(arena, scheduled, "message") : "",
        doc_keep(arena, status, "nominatedNodeName"),
        doc_keep(arena, doc, ANNOTATION("lsf.ibm.com/pendingReason")),
        streq(doc_text(item_with(conditions, "type", "Ready"), "status"), "False"),
    };

    for (size_t i = 0; i < COUNT_OF(status_lists); i++)
        doc_each(state, json_object_get(status, status_lists[i]))
            decode_container_trouble(arena, &trouble, state,
                                     item_with(json_object_get(spec, container_lists[i]), "name",
                                               doc_text(state, "name")));
    if (!*trouble.reason && !*trouble.message && !*trouble.unscheduled && !*trouble.nominated &&
        !*trouble.lsf_reason && !trouble.not_ready && trouble.containers.count == 0)
        return &none;
    return memcpy(arena_new(arena, struct pod_trouble), &trouble, sizeof(trouble));
}

const char *pod_phase_name(enum pod_phase phase)
{
    static const char *const names[] = { "Pending", "Running", "Succeeded", "Failed", "Unknown" };

    return names[phase];
}

static enum pod_phase decode_phase(const char *word)
{
    enum pod_phase phase = POD_PENDING;

    while (*word && phase < POD_UNKNOWN && !streq(word, pod_phase_name(phase)))
        phase++;
    return phase;
}

const char *linked_profile_name(const json_t *doc)
{
    return text_or(doc_text(doc, ANNOTATION("opendatahub.io/hardware-profile-name")),
                   doc_text(doc, ANNOTATION("opendatahub.io/accelerator-name")));
}

void pod_decode(struct object *object, const json_t *doc)
{
    const json_t *spec = json_object_get(doc, "spec"), *status = json_object_get(doc, "status");
    struct pod *pod = (struct pod *)object;
    struct arena *arena = &object->arena;

    pod->node_name = doc_keep(arena, spec, "nodeName");
    pod->scheduler =
        streq(text_or(doc_text(spec, "schedulerName"), DEFAULT_SCHEDULER), DEFAULT_SCHEDULER)
            ? DEFAULT_SCHEDULER
            : doc_keep(arena, spec, "schedulerName");
    pod->profile = *linked_profile_name(doc) ? arena_strdup(arena, linked_profile_name(doc)) : "";
    decode_resources(pod, spec, status);
    pod->tolerations = tolerations_decode(arena, json_object_get(spec, "tolerations"));
    pod->node_selector = labels_decode(arena, json_object_get(spec, "nodeSelector"));
    for (size_t i = 0; i < COUNT_OF(container_lists); i++)
        doc_each(item, json_object_get(spec, container_lists[i]))
            vec_push(arena, &pod->images, image_name_hash(doc_text(item, "image")));
    pod->rules = pod_rules_decode(object, spec);
    pod->trouble = decode_trouble(arena, doc, spec, status);
    pod->started = moment_parse(doc_text(status, "startTime"));
    pod->priority = (int32_t)doc_integer(spec, "priority", 0);
    pod->phase = decode_phase(doc_text(status, "phase"));
    pod->never_preempts = streq(doc_text(spec, "preemptionPolicy"), "Never");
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

bool pod_is_finished(const struct pod *pod)
{
    return pod->phase == POD_SUCCEEDED || pod->phase == POD_FAILED;
}

bool pod_holds_resources(const struct pod *pod)
{
    return *pod->node_name && !pod_is_finished(pod);
}

bool pod_awaits_node(const struct pod *pod)
{
    return !*pod->node_name && !pod_is_finished(pod) && !pod->object.terminating;
}

bool pod_is_fixture(const struct pod *pod)
{
    return streq(pod->object.owner.kind, "DaemonSet") || streq(pod->object.owner.kind, "Node");
}
