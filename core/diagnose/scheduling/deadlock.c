/* Waits that never end: a rollout for its own old pod, and partly placed jobs for each other. */
#include "core/diagnose/scheduling/pending.h"

#include "core/model/gpu/vendor.h"
#include "core/sim/controllers/reaction.h"

#include <stdlib.h>

/* The first of `pods` whose leaving, after those before it, lets the pod start in its place; or
 * NULL. */
static const struct pod *first_to_make_room(struct sim *sim, const struct pod *pod,
                                            const pod_list *pods)
{
    struct sim_mark mark = sim_mark(sim);
    const struct pod *found = NULL;

    for (size_t i = 0; !found && i < pods->count; i++) {
        const struct sim_node *node = sim_find_node(sim, pods->items[i]->node_name);

        sim_evict(sim, pods->items[i]);
        if (node && sim_fits_on(sim, pod, node))
            found = pods->items[i];
    }
    sim_rollback(sim, mark);
    return found;
}

struct rollout {
    pod_list old;     /* of earlier revisions, on their nodes */
    pod_list leaving; /* of any revision */
    int64_t placed;   /* new pods that have a node */
};

/* Knative gives each revision a Deployment of its own. */
static bool is_same_service(const struct cluster *cluster, const struct pod *a, const struct pod *b)
{
    const char *service = labels_value(&a->object.labels, "serving.knative.dev/service");
    const struct object *a_set = owner_of(cluster, &a->object),
                        *b_set = owner_of(cluster, &b->object);

    if (*service)
        return streq(service, labels_value(&b->object.labels, "serving.knative.dev/service"));
    return a_set && b_set &&
           (a_set == b_set || (*a_set->owner.name && streq(a_set->owner.name, b_set->owner.name)));
}

static struct rollout find_rollout(const struct waiting_pod *waiting)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct pod *pod = waiting->pod;
    pod_list pods =
        diagnosis->object == diagnosis->root
            ? diagnosis->pods
            : owned_pods(diagnosis->arena, diagnosis->diagnoser->owners, diagnosis->root);
    struct rollout rollout = { 0 };

    vec_each(entry, &pods) {
        const struct pod *other = *entry;

        if (!pod_holds_resources(other) || pod_is_overdue(other, diagnosis->diagnoser->now))
            continue;
        if (other->object.terminating)
            vec_push(diagnosis->arena, &rollout.leaving, other);
        else if (streq(other->object.owner.name, pod->object.owner.name))
            rollout.placed++;
        else if (streq(pod->object.owner.kind, "ReplicaSet") &&
                 is_same_service(diagnosis->cluster, pod, other))
            vec_push(diagnosis->arena, &rollout.old, other);
    }
    return rollout;
}

static const struct object *deployment_of(const struct cluster *cluster, const struct pod *pod)
{
    const struct object *owner = owner_of(cluster, &pod->object);

    if (owner && object_is(owner, KIND_REPLICA_SET))
        owner = owner_of(cluster, owner);
    return owner && object_is(owner, KIND_DEPLOYMENT) ? owner : NULL;
}

/* As the controller reckons it: a percentage is rounded down, and the two are never both zero. */
static int64_t most_unavailable(const json_t *deployment)
{
    const json_t *surge = doc_at(deployment, "spec.strategy.rollingUpdate.maxSurge");
    const json_t *most = doc_at(deployment, "spec.strategy.rollingUpdate.maxUnavailable");
    int64_t replicas = clamp_int64(doc_integer(deployment, "spec.replicas", 1), 0, INT32_MAX);
    int64_t percent =
        json_is_string(most) ? clamp_int64(strtoll(json_string_value(most), NULL, 10), 0, 100) : 25;
    bool surges = !surge || json_integer_value(surge) > 0 ||
                  (json_is_string(surge) && *json_string_value(surge) != '0');

    return max_int64(json_is_integer(most) ? json_integer_value(most) : replicas * percent / 100,
                     !surges);
}

static void report_rollout(const struct waiting_pod *waiting, const struct object *deployment,
                           const struct pod *old)
{
    struct findings *findings = waiting->diagnosis->findings;
    resource_list devices = accelerators_among(findings->arena, &old->requests);
    bool is_model = object_is(waiting->diagnosis->root, KIND_INFERENCE_SERVICE);

    finding_add(findings, SEVERITY_ERROR, CAUSE_DEADLOCK, waiting->pod->object.id,
                "%s needs the place of its own old pod %s on %s, which stays until the new one is "
                "ready: waiting does not help",
                waiting->subject, old->object.id.name, old->node_name);
    if (devices.count > 0)
        finding_evidence(findings, "The old pod holds %s",
                         resources_text(findings->arena, &devices));
    if (deployment_of(waiting->diagnosis->cluster, old) != deployment) {
        finding_remedy(findings,
                       "Delete the old revision %s; the model is down until the new one is ready",
                       labels_value(&old->object.labels, "serving.knative.dev/revision"));
        return;
    }
    finding_evidence(findings, "For Deployment %s, maxUnavailable comes to %lld",
                     deployment->id.name, (long long)most_unavailable(deployment->doc));
    finding_remedy(findings,
                   "Set %s to Recreate, or to maxSurge 0 with maxUnavailable 1; an old pod then "
                   "stops before its successor starts",
                   is_model ? "spec.predictor.deploymentStrategy" : "the Deployment's strategy");
}

static bool report_leaving(const struct waiting_pod *waiting, const struct pod *old)
{
    finding_add(waiting->diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING,
                waiting->pod->object.id, "%s waits for its old pod %s to leave %s",
                waiting->subject, old->object.id.name, old->node_name);
    return true;
}

static int64_t revision_of(const struct cluster *cluster, const struct pod *pod)
{
    const struct object *set = owner_of(cluster, &pod->object);
    int64_t revision;

    return set && parse_integer(doc_text(set->doc, ANNOTATION("deployment.kubernetes.io/revision")),
                                &revision)
               ? revision
               : 0;
}

bool explain_rollout(const struct waiting_pod *waiting)
{
    const struct cluster *cluster = waiting->diagnosis->cluster;
    struct sim *sim = waiting->diagnosis->diagnoser->sim;
    const struct object *deployment = deployment_of(cluster, waiting->pod);
    struct rollout rollout = find_rollout(waiting);
    const struct pod *old = first_to_make_room(sim, waiting->pod, &rollout.leaving);
    int64_t least;

    if (old)
        return report_leaving(waiting, old);
    if (!deployment || !(old = first_to_make_room(sim, waiting->pod, &rollout.old)))
        return false;
    if (deployment_of(cluster, old) != deployment) {
        if (old->object.created > waiting->pod->object.created)
            return false;
        report_rollout(waiting, deployment, old);
        return true;
    }
    if (revision_of(cluster, old) > revision_of(cluster, waiting->pod) ||
        doc_flag(deployment->doc, "spec.paused", false))
        return false;
    /* The controller stops an old pod only while enough others are available. */
    least = doc_integer(deployment->doc, "spec.replicas", 1) - most_unavailable(deployment->doc);
    if (!streq(doc_text(deployment->doc, "spec.strategy.type"), "Recreate") &&
        (int64_t)rollout.old.count + rollout.placed <= least) {
        report_rollout(waiting, deployment, old);
        return true;
    }
    if (streq(doc_text(condition_named(deployment->doc, "Progressing"), "status"), "False"))
        return false;
    return report_leaving(waiting, old);
}

struct partial_gang {
    pod_list placed, waiting;
    bool ends;
    bool holds_devices;
    bool stuck;      /* it cannot be completed, even after all work that can end has ended */
    bool fits_alone; /* without the other stuck gangs */
};

/* The gangs that have waiting pods, by their titles. */
struct gang_index {
    MAP(struct partial_gang) gangs;
};

static bool is_partial(const struct partial_gang *gang)
{
    return gang && gang->holds_devices;
}

static bool runs_for_ever(const struct pod *pod)
{
    static const char *const kinds[] = { "ReplicaSet", "StatefulSet", "DaemonSet", "RayCluster",
                                         NULL };

    return contains_any(pod->object.owner.kind, kinds);
}

/* Returns the pods that are in none of the gangs, and will end by themselves. */
static pod_list collect_gangs(struct arena *arena, const struct cluster *cluster,
                              struct gang_index *index)
{
    pod_list ending = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        struct gang gang = pod_awaits_node(as_pod(object))
                               ? pod_gang(arena, cluster, as_pod(object))
                               : (struct gang){ 0 };
        struct partial_gang *partial =
            gang.title ? map_put(arena, &index->gangs, gang.title) : NULL;

        if (partial) {
            vec_push(arena, &partial->waiting, as_pod(object));
            partial->ends = gang.ends;
        }
    }
    if (index->gangs.count < 2)
        return ending;
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        const char *title = pod_holds_resources(pod) ? pod_gang(arena, cluster, pod).title : NULL;
        struct partial_gang *partial = title ? map_get(&index->gangs, title) : NULL;

        if (partial) {
            vec_push(arena, &partial->placed, pod);
            partial->holds_devices |= accelerators_among(arena, &pod->requests).count > 0;
        } else if (pod_holds_resources(pod) && (object->terminating || !runs_for_ever(pod))) {
            vec_push(arena, &ending, pod);
        }
    }
    return ending;
}

static void evict_all(struct sim *sim, const pod_list *pods)
{
    vec_each(pod, pods)
        sim_evict(sim, *pod);
}

static bool all_would_start(struct sim *sim, const pod_list *pods, const pod_list *more)
{
    struct sim_mark mark = sim_mark(sim);
    bool placed = true;

    vec_each(pod, pods)
        placed = placed && sim_place(sim, *pod);
    vec_each(pod, more)
        placed = placed && sim_place(sim, *pod);
    sim_rollback(sim, mark);
    return placed;
}

/* The banker's algorithm: a gang that can be completed runs to its end, and frees its pods. */
static void find_stuck(struct sim *sim, struct gang_index *index, const pod_list *ending)
{
    struct sim_mark mark = sim_mark(sim);

    evict_all(sim, ending);
    vec_each(gang, &index->gangs)
        gang->stuck = is_partial(gang);
    for (bool freed = true; freed;) {
        freed = false;
        vec_each(gang, &index->gangs) {
            if (!gang->stuck || !all_would_start(sim, &gang->waiting, &(pod_list){ 0 }))
                continue;
            gang->stuck = false;
            freed |= gang->ends;
            if (gang->ends)
                evict_all(sim, &gang->placed);
        }
    }
    vec_each(gang, &index->gangs)
        if (gang->stuck)
            evict_all(sim, &gang->placed);
    vec_each(gang, &index->gangs)
        gang->fits_alone = gang->stuck && all_would_start(sim, &gang->placed, &gang->waiting);
    sim_rollback(sim, mark);
}

static const struct gang_index *gang_index_of(struct diagnoser *diagnoser)
{
    pod_list ending;

    if (diagnoser->gangs)
        return diagnoser->gangs;
    diagnoser->gangs = arena_new(diagnoser->arena, struct gang_index);
    ending = collect_gangs(diagnoser->arena, diagnoser->cluster, diagnoser->gangs);
    if (diagnoser->gangs->gangs.count >= 2)
        find_stuck(diagnoser->sim, diagnoser->gangs, &ending);
    return diagnoser->gangs;
}

static bool is_in_the_way(const struct sim *sim, const struct partial_gang *other,
                          const struct pod *pod)
{
    vec_each(placed, &other->placed) {
        const struct sim_node *host = sim_find_node(sim, (*placed)->node_name);

        if (host && pod_selects_node(pod, host->node) && node_admits_pod(host->node, pod))
            return true;
    }
    return false;
}

/* The fewest of the first few whose stop starts the gang now. */
static void advise_stop(const struct waiting_pod *waiting, const struct gang_index *index,
                        const struct partial_gang *own, const string_list *others)
{
    struct sim *sim = waiting->diagnosis->diagnoser->sim;
    struct sim_mark mark = sim_mark(sim);
    string_list stopped = *others;
    bool starts = false;

    for (stopped.count = 0; !starts && stopped.count < others->count; stopped.count++) {
        evict_all(sim,
                  &index->gangs.items[set_position(&index->gangs.set, others->items[stopped.count])]
                       .placed);
        starts = all_would_start(sim, &own->waiting, &(pod_list){ 0 });
    }
    sim_rollback(sim, mark);
    finding_remedy(waiting->diagnosis->findings, "Stop %s%s",
                   strings_phrase(waiting->diagnosis->arena, &stopped, 4),
                   starts ? ", and this one starts"
                          : ". That is not enough: other work must end too");
}

bool explain_gang_deadlock(const struct waiting_pod *waiting)
{
    enum { MOST_OTHERS = 8 };
    struct diagnosis *diagnosis = waiting->diagnosis;
    const char *title = pod_gang(diagnosis->arena, diagnosis->cluster, waiting->pod).title;
    const struct gang_index *index;
    const struct partial_gang *own;
    string_list others = { 0 };

    if (!title || diagnosis->diagnoser->now - waiting->pod->object.created < GRACE_MS)
        return false;
    index = gang_index_of(diagnosis->diagnoser);
    own = map_get(&index->gangs, title);
    if (!own || !own->fits_alone)
        return false;
    for (const struct partial_gang *other = index->gangs.items;
         other < index->gangs.items + index->gangs.count && others.count < MOST_OTHERS; other++)
        if (other != own && other->stuck &&
            is_in_the_way(diagnosis->diagnoser->sim, other, waiting->pod))
            vec_push(diagnosis->arena, &others, map_key(&index->gangs, other));
    if (others.count == 0)
        return false;

    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_DEADLOCK, waiting->pod->object.id,
                "%s waits for GPUs of %s, which %s also only partly placed: none of them can run, "
                "so waiting does not help",
                waiting->subject, strings_phrase(diagnosis->arena, &others, 3),
                others.count == 1 ? "is" : "are");
    finding_evidence(diagnosis->findings, "%zu of the %zu pods of %s have a node",
                     own->placed.count, own->placed.count + own->waiting.count, title);
    if (!diagnosis->diagnoser->brief)
        advise_stop(waiting, index, own, &others);
    finding_remedy(diagnosis->findings, "To prevent this, admit each job as a whole: use Kueue "
                                        "with waitForPodsReady, or a gang scheduler");
    return true;
}
