#include "core/model/kubernetes/pod.h"

#include "core/model/kubernetes/node.h"
#include "core/model/kubernetes/pod_resources.h"

/* Most of a healthy pod says nothing to us, and parsing is what loading a large cluster costs. */
static const char *const port_markers[] = { "hostPort", NULL };
static const char *const volume_markers[] = { "claimName", "emptyDir", NULL };
static const char *const status_markers[] = { "\"reason\"", "\"False\"", "Resize", "nominated",
                                              NULL };

static const struct field_mask container[] = {
    { "name" },
    { "image" },
    { "resources" },
    { "restartPolicy" },
    { "ports", .keep_if_contains = port_markers },
    { 0 },
};
static const struct field_mask volume[] = {
    { "name" }, { "persistentVolumeClaim" }, { "emptyDir" }, { 0 }
};
static const struct field_mask spec_mask[] = {
    { "containers", container },
    { "initContainers", container },
    { "nodeName" },
    { "nodeSelector" },
    { "tolerations" },
    { "priority" },
    { "priorityClassName" },
    { "preemptionPolicy" },
    { "schedulerName" },
    { "volumes", volume, .keep_if_contains = volume_markers },
    { "affinity" },
    { "topologySpreadConstraints" },
    { "schedulingGates" },
    { "resourceClaims" },
    { "overhead" },
    { "resources" },
    { "activeDeadlineSeconds" },
    { 0 },
};
static const struct field_mask condition[] = {
    { "type" }, { "status" }, { "reason" }, { "message" }, { "lastTransitionTime" }, { 0 }
};
static const struct field_mask container_status[] = {
    { "name" },  { "state" },     { "lastState" },          { "restartCount" },
    { "ready" }, { "resources" }, { "allocatedResources" }, { 0 },
};
static const struct field_mask brief_status[] = {
    { "phase" }, { "startTime" }, { "resourceClaimStatuses" }, { 0 }
};
static const struct field_mask full_status[] = {
    { "phase" },
    { "startTime" },
    { "reason" },
    { "message" },
    { "nominatedNodeName" },
    { "resourceClaimStatuses" },
    { "conditions", condition },
    { "containerStatuses", container_status },
    { "initContainerStatuses", container_status },
    { 0 },
};

const struct field_mask pod_mask[] = {
    { "apiVersion" },
    { "kind" },
    { "metadata", object_metadata_mask },
    { "spec", spec_mask },
    { "status", full_status, .keep_if_contains = status_markers, .otherwise = brief_status },
    { 0 },
};

/* As it was written, unless that is a bare number. */
static const char *memory_limit_of(struct arena *arena, const json_t *item)
{
    const json_t *limit = doc_at(item, "resources.limits.memory");

    if (json_is_integer(limit))
        return amount_format(arena, "memory", json_integer_value(limit));
    return doc_keep(arena, item, "resources.limits.memory");
}

static void decode_container_trouble(struct arena *arena, struct pod_trouble *trouble,
                                     const json_t *state, const json_t *item, bool is_init)
{
    const json_t *now = doc_at(state, "state.terminated");
    const json_t *end = now ? now : doc_at(state, "lastState.terminated");

    /* A container that is stopped for failing its probe may well exit with 0. */
    if (!doc_at(state, "state.waiting") && doc_integer(end, "exitCode", 0) == 0 &&
        !streq(doc_text(end, "reason"), "OOMKilled") && !(end && !now && trouble->not_ready))
        return;
    *vec_add(arena, &trouble->containers) = (struct container_trouble){
        .name = doc_keep(arena, state, "name"),
        .image = doc_keep(arena, item, "image"),
        .memory_limit = memory_limit_of(arena, item),
        .waiting = doc_keep(arena, state, "state.waiting.reason"),
        .message = doc_keep(arena, state, "state.waiting.message"),
        .ended = doc_keep(arena, end, "reason"),
        .termination_message = doc_keep(arena, end, "message"),
        .exit_code = doc_integer(end, "exitCode", 0),
        .restarts = doc_integer(state, "restartCount", 0),
        .ended_at = timestamp_parse(doc_text(end, "finishedAt")),
        .running = doc_at(state, "state.running") != NULL,
        .is_init = is_init,
    };
}

static bool has_devices(const json_t *item)
{
    json_t *limits = doc_at(item, "resources.limits"), *amount;
    const char *name;

    json_object_foreach(limits, name, amount)
        if (is_extended(name))
            return true;
    return !doc_is_empty(doc_at(item, "resources.claims"));
}

static void decode_container_run(struct arena *arena, struct pod_trouble *trouble,
                                 const json_t *state, const json_t *item, bool is_init,
                                 bool is_first)
{
    const json_t *end = doc_at(state, "state.terminated"), *run = doc_at(state, "state.running");
    bool first_run = doc_integer(state, "restartCount", 0) == 0;
    timestamp_ms since =
        timestamp_parse(end ? doc_text(end, "finishedAt") : doc_text(run, "startedAt"));

    if (run && first_run)
        trouble->progressed = max_int64(trouble->progressed, since);
    /* An init container that has ended is history, and one that always restarts is a sidecar. */
    if ((!run && !end) || (is_init && (end || *doc_text(item, "restartPolicy"))))
        return;
    *vec_add(arena, &trouble->runs) = (struct container_run){
        .name = doc_keep(arena, state, "name"),
        .since = since,
        .exit_code = doc_integer(end, "exitCode", 0),
        .ended = end != NULL,
        .ready = doc_flag(state, "ready", false),
        .is_init = is_init,
        .has_devices = has_devices(item),
        .is_first = is_first,
    };
}

static const struct pod_trouble *decode_trouble(struct arena *arena, const json_t *doc,
                                                const json_t *spec, const json_t *status)
{
    static const struct pod_trouble none = { "", "", "", "", "" };
    json_t *conditions = json_object_get(status, "conditions");
    const json_t *scheduled = doc_find(conditions, "type", "PodScheduled");
    const json_t *ready = doc_find(conditions, "type", "Ready");
    struct pod_trouble trouble = {
        doc_keep(arena, status, "reason"),
        doc_keep(arena, status, "message"),
        streq(doc_text(scheduled, "status"), "False") ? doc_keep(arena, scheduled, "message") : "",
        doc_keep(arena, status, "nominatedNodeName"),
        doc_keep(arena, doc, ANNOTATION("lsf.ibm.com/pendingReason")),
        ready && !streq(doc_text(ready, "status"), "True"),
    };

    if (trouble.not_ready) {
        trouble.unready = text_or(doc_keep(arena, ready, "message"), NULL);
        trouble.unready_since = timestamp_parse(doc_text(ready, "lastTransitionTime"));
    }
    for (enum container_role role = 0; role < CONTAINER_ROLES; role++) {
        doc_each(state, statuses_in(status, role)) {
            const json_t *item =
                doc_find(containers_in(spec, role), "name", doc_text(state, "name"));

            decode_container_trouble(arena, &trouble, state, item, role == CONTAINERS_INIT);
            if (trouble.not_ready)
                decode_container_run(arena, &trouble, state, item, role == CONTAINERS_INIT,
                                     item && item == doc_at(spec, "containers[0]"));
        }
    }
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

/* Shared memory holds no data, and these volumes are filled again at every start. */
static const char *empty_dir_with_data(struct arena *arena, const json_t *spec)
{
    static const char *const refilled[] = { "kserve-provision-location", "istio-",
                                            "workload-socket", "workload-certs",
                                            "credential-socket" };

    doc_each(item, json_object_get(spec, "volumes")) {
        const json_t *empty_dir = json_object_get(item, "emptyDir");
        const char *name = doc_text(item, "name");
        bool has_data =
            json_is_object(empty_dir) && !streq(doc_text(empty_dir, "medium"), "Memory");

        for (size_t i = 0; i < COUNT_OF(refilled); i++)
            has_data &= !starts_with(name, refilled[i]);
        if (has_data)
            return arena_strdup(arena, name);
    }
    return NULL;
}

static bool asks_for_topology(const json_t *annotations)
{
    return json_object_get(annotations, TOPOLOGY_ANNOTATION("required")) ||
           json_object_get(annotations, TOPOLOGY_ANNOTATION("preferred")) ||
           json_object_get(annotations, TOPOLOGY_ANNOTATION("unconstrained")) ||
           json_object_get(annotations, TOPOLOGY_ANNOTATION("slice-required"));
}

void pod_decode(struct object *object, const json_t *doc)
{
    const json_t *spec = json_object_get(doc, "spec"), *status = json_object_get(doc, "status");
    const char *scheduler = text_or(doc_text(spec, "schedulerName"), DEFAULT_SCHEDULER);
    struct pod *pod = (struct pod *)object;
    struct arena *arena = &object->arena;

    pod->node_name = doc_keep(arena, spec, "nodeName");
    pod->scheduler =
        streq(scheduler, DEFAULT_SCHEDULER) ? DEFAULT_SCHEDULER : arena_strdup(arena, scheduler);
    pod->profile = *linked_profile_name(doc) ? arena_strdup(arena, linked_profile_name(doc)) : "";
    pod_decode_resources(pod, spec, status);
    /* A request overrides the annotation. */
    if (is_lsf_scheduler(scheduler) && resources_get(&pod->requests, LSF_GPU) == 0)
        pod->lsf_gpus = lsf_gpus_decode(arena, doc);
    pod->tolerations = tolerations_decode(arena, json_object_get(spec, "tolerations"));
    pod->node_selector = labels_decode(arena, json_object_get(spec, "nodeSelector"));
    for (enum container_role role = 0; role < CONTAINER_ROLES; role++)
        doc_each(item, containers_in(spec, role))
            vec_push(arena, &pod->images, image_name_hash(doc_text(item, "image")));
    pod->rules = pod_rules_decode(object, spec, status);
    pod->trouble = decode_trouble(arena, doc, spec, status);
    pod->started = timestamp_parse(doc_text(status, "startTime"));
    pod->priority = (int32_t)clamp_int64(doc_integer(spec, "priority", 0), INT32_MIN, INT32_MAX);
    pod->priority_class = doc_keep(arena, spec, "priorityClassName");
    pod->empty_dir = empty_dir_with_data(arena, spec);
    pod->has_deadline = json_is_integer(json_object_get(spec, "activeDeadlineSeconds"));
    pod->placed_by_kueue = asks_for_topology(doc_at(doc, "metadata.annotations"));
    pod->phase = decode_phase(doc_text(status, "phase"));
    pod->never_preempts = streq(doc_text(spec, "preemptionPolicy"), "Never");
}

container_list pod_containers(struct arena *arena, const json_t *spec)
{
    container_list containers = { 0 };

    for (enum container_role role = 0; role < CONTAINER_ROLES; role++)
        doc_each(item, containers_in(spec, role))
            vec_push(arena, &containers, item);
    return containers;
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

resource_list pod_holdings(struct arena *arena, const struct pod *pod)
{
    resource_list all;

    if (!pod->lsf_gpus)
        return pod->requests;
    all = resources_copy(arena, &pod->requests);
    resources_set(arena, &all, LSF_GPU, pod->lsf_gpus->count);
    return all;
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

bool pod_is_best_effort(const struct pod *pod)
{
    return !resources_get(&pod->requests, "cpu") && !resources_get(&pod->requests, "memory");
}

bool pod_is_daemon_or_static(const struct pod *pod)
{
    return streq(pod->object.owner.kind, "DaemonSet") || streq(pod->object.owner.kind, "Node");
}
