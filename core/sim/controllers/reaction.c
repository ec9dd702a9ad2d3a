#include "core/sim/controllers/reaction.h"

#include "core/model/owners.h"

enum { DEFAULT_BACKOFF_LIMIT = 6, EXIT_ON_SIGTERM = 143, EXIT_ON_SIGKILL = 137 };

enum coupling { INDEPENDENT, NEEDS_HEAD, NEEDS_ALL };

/* The controllers that replace a pod, by the kind in an owner reference. */
static const struct controller_kind {
    const char *name;
    enum coupling coupling;
} controller_kinds[] = {
    { "ReplicaSet" },
    { "ReplicationController" },
    { "StatefulSet" },
    { "DaemonSet" },
    { "Job" },
    { "Node" },
    { "Notebook" },
    { "Deployment" },
    { "RayCluster", NEEDS_HEAD },
    { "RayJob", NEEDS_ALL },
    { "PyTorchJob", NEEDS_ALL },
    { "TFJob", NEEDS_ALL },
    { "XGBoostJob", NEEDS_ALL },
    { "PaddleJob", NEEDS_ALL },
    { "JAXJob", NEEDS_ALL },
    { "MPIJob", NEEDS_ALL },
    { "JobSet", NEEDS_ALL },
    { "TrainJob", NEEDS_ALL },
};

static const struct controller_kind *controller_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(controller_kinds); i++)
        if (streq(controller_kinds[i].name, name))
            return &controller_kinds[i];
    return NULL;
}

static void suffer(struct evicted_work *work, enum loss loss, const char *detail)
{
    if (loss > work->loss) {
        work->loss = loss;
        work->detail = detail;
    }
}

static bool lists_exit_code(const json_t *rule, int64_t code)
{
    bool listed = false;

    doc_each(value, doc_at(rule, "onExitCodes.values"))
        listed |= json_integer_value(value) == code;
    return doc_at(rule, "onExitCodes") &&
           listed == streq(doc_text(rule, "onExitCodes.operator"), "In");
}

/* The action of the first rule that an evicted pod matches, if its containers end with `code`. */
static const char *failure_action(const json_t *job, int64_t code)
{
    doc_each(rule, doc_at(job, "spec.podFailurePolicy.rules")) {
        const json_t *condition =
            doc_find(doc_at(rule, "onPodConditions"), "type", "DisruptionTarget");

        if (condition ? streq(text_or(doc_text(condition, "status"), "True"), "True")
                      : lists_exit_code(rule, code))
            return doc_text(rule, "action");
    }
    return "Count";
}

/* `job` is NULL if it is not known, and then has the defaults. */
static void count_failure(struct evicted_work *work, const json_t *job, const struct pod *pod)
{
    /* Which of the two signals ends it depends on the program. */
    const char *actions[] = { failure_action(job, EXIT_ON_SIGTERM),
                              failure_action(job, EXIT_ON_SIGKILL) };
    bool per_index = doc_at(job, "spec.backoffLimitPerIndex") != NULL;

    if (work->pods.count == 1)
        work->failures = per_index ? 0 : doc_integer(job, "status.failed", 0);
    work->backoff_limit = doc_integer(
        job, per_index ? "spec.backoffLimitPerIndex" : "spec.backoffLimit", DEFAULT_BACKOFF_LIMIT);
    if (starts_with(actions[0], "Fail") ||
        (starts_with(actions[1], "Fail") && pod->phase == POD_RUNNING))
        suffer(work, LOSS_FAILURE_POLICY, NULL);
    if (streq(actions[0], "Ignore") && streq(actions[1], "Ignore"))
        return;
    work->failures = per_index ? 1 : work->failures + 1;
    if (work->failures > work->backoff_limit)
        suffer(work, LOSS_BACKOFF_LIMIT, NULL);
}

static bool is_elastic(const struct object *object)
{
    return doc_at(object->doc, "spec.elasticPolicy") ||
           doc_integer(object->doc, "spec.failurePolicy.maxRestarts", 0) >
               doc_integer(object->doc, "status.restarts", 0);
}

/* A pod without a sibling has nobody to take with it. */
static bool is_single(const struct object *object)
{
    int64_t replicas = 0;
    const char *key;
    json_t *specs, *role;

    json_object_foreach(doc_at(object->doc, "spec"), key, specs) {
        const char *name;

        json_object_foreach(ends_with(key, "ReplicaSpecs") ? specs : NULL, name, role)
            replicas += doc_integer(role, "replicas", 1);
    }
    return replicas == 1;
}

/* Goes up by the references, so it also sees an owner that is not in the cluster. */
static void check_coupling(const struct cluster *cluster, struct evicted_work *work,
                           const struct pod *pod)
{
    enum { MOST_DEPTH = 8 };
    const struct object *object = &pod->object;

    for (int depth = 0; object && depth < MOST_DEPTH; depth++) {
        const struct controller_kind *kind = controller_kind(object->owner.kind);
        const struct object *owner = owner_resolve(cluster, object->id.namespace, &object->owner);
        enum coupling coupling = kind ? kind->coupling : INDEPENDENT;

        if (coupling == NEEDS_ALL && owner && is_elastic(owner))
            return;
        if ((coupling == NEEDS_ALL && !(owner && is_single(owner))) ||
            (coupling == NEEDS_HEAD &&
             streq(labels_value(&pod->object.labels, "ray.io/node-type"), "head")))
            suffer(work, LOSS_DISTRIBUTED, kind->name);
        object = owner;
    }
}

/* The pods of an Indexed Job that have names in the DNS talk to each other. */
static bool is_distributed_job(const struct object *object)
{
    return object && object_is(object, KIND_JOB) &&
           streq(doc_text(object->doc, "spec.completionMode"), "Indexed") &&
           *doc_text(object->doc, "spec.template.spec.subdomain");
}

struct gang pod_gang(struct arena *arena, const struct cluster *cluster, const struct pod *pod)
{
    enum { MOST_DEPTH = 8 };
    const struct object *object = &pod->object;
    const char *namespace = object->id.namespace;
    const char *set = labels_get(&object->labels, "leaderworkerset.sigs.k8s.io/name");
    struct gang gang = { .ends = true };

    if (set)
        return (struct gang){ arena_printf(
            arena, "group %s of LeaderWorkerSet %s/%s",
            labels_value(&object->labels, "leaderworkerset.sigs.k8s.io/group-index"), namespace,
            set) };
    for (int depth = 0; object && depth < MOST_DEPTH; depth++) {
        const struct controller_kind *kind = controller_kind(object->owner.kind);
        const struct object *owner = owner_resolve(cluster, namespace, &object->owner);

        if (kind && kind->coupling == NEEDS_ALL && owner &&
            doc_at(owner->doc, "spec.elasticPolicy"))
            return (struct gang){ 0 };
        if ((kind && kind->coupling == NEEDS_ALL) || is_distributed_job(owner))
            gang.title =
                arena_printf(arena, "%s %s/%s", object->owner.kind, namespace, object->owner.name);
        object = owner;
    }
    return gang;
}

static const char *work_key(struct arena *arena, const struct pod *pod)
{
    const struct object *object = &pod->object;

    return arena_printf(arena, "%s/%s/%s", object->id.namespace, object->owner.kind,
                        text_or(object->owner.name, object->id.name));
}

void reaction_evict(struct reaction *reaction, const struct pod *pod)
{
    const struct cluster *cluster = reaction->cluster;
    const struct owner *owner = &pod->object.owner;
    struct evicted_work *work =
        map_put(reaction->arena, &reaction->work, work_key(reaction->arena, pod));

    work->workload = top_owner(cluster, &pod->object);
    vec_push(reaction->arena, &work->pods, pod);
    if (!*owner->kind)
        suffer(work, LOSS_NO_CONTROLLER, NULL);
    else if (!controller_kind(owner->kind))
        suffer(work, LOSS_UNKNOWN, owner->kind);
    if (streq(owner->kind, "Job")) {
        const struct object *job = owner_resolve(cluster, pod->object.id.namespace, owner);

        count_failure(work, job ? job->doc : NULL, pod);
    }
    if (pod->empty_dir && pod->phase != POD_PENDING && !pod_is_daemon_or_static(pod))
        suffer(work, LOSS_EMPTY_DIR, pod->empty_dir);
    check_coupling(cluster, work, pod);
}

bool reaction_replaces(const struct reaction *reaction, const struct pod *pod)
{
    const struct evicted_work *work = map_get(&reaction->work, work_key(reaction->arena, pod));

    return work && work->loss < LOSS_NO_CONTROLLER;
}
