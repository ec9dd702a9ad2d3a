/* A rollout whose new pod waits for an old one: for a moment, or for ever. */
#include "core/diagnose/scheduling/pending.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/admission/resource_quota.h"

#include <stdlib.h>

/* For where the nodes are unknown. */
static const struct pod *first_with_its_devices(const struct pod *pod, const pod_list *pods)
{
    vec_each(other, pods) {
        bool enough = true;

        vec_each(request, &pod->requests)
            enough &= !is_extended(request->name) ||
                      resources_get(&(*other)->requests, request->name) >= request->amount;
        if (enough)
            return *other;
    }
    return NULL;
}

/* The first of `pods` whose leaving, after those before it, lets the pod start in its place; or
 * NULL. */
static const struct pod *first_to_make_room(struct sim *sim, const struct pod *pod,
                                            const pod_list *pods)
{
    const struct pod *found = NULL;
    struct sim_mark mark;

    if (!sim)
        return first_with_its_devices(pod, pods);
    mark = sim_mark(sim);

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

static void advise_strategy(struct diagnosis *diagnosis, const struct object *deployment)
{
    bool is_model = object_is(diagnosis->root, KIND_INFERENCE_SERVICE);

    finding_evidence(diagnosis->findings, "For Deployment %s, maxUnavailable comes to %lld",
                     deployment->id.name, (long long)most_unavailable(deployment->doc));
    finding_remedy(diagnosis->findings,
                   "Set %s to Recreate, or to maxSurge 0 with maxUnavailable 1; an old pod then "
                   "stops before its successor starts",
                   is_model ? "spec.predictor.deploymentStrategy" : "the Deployment's strategy");
}

static void report_rollout(const struct waiting_pod *waiting, const struct object *deployment,
                           const struct pod *old)
{
    struct findings *findings = waiting->diagnosis->findings;
    resource_list devices = pod_accelerators(findings->arena, waiting->diagnosis->cluster, old);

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
    advise_strategy(waiting->diagnosis, deployment);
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

/* The pod of an earlier revision whose quota the new one needs; or NULL. */
static const struct pod *holder_of_quota(struct diagnosis *diagnosis, const quota_list *lines)
{
    const struct object *deployment = diagnosis->object;
    object_list sets = owned_objects(diagnosis->arena, diagnosis->diagnoser->owners, deployment,
                                     KIND_BIT(KIND_REPLICA_SET));
    int64_t running = 0, replicas = doc_integer(deployment->doc, "spec.replicas", 1);
    const struct pod *old = NULL;
    quota_list freed = { 0 };

    vec_each(pod, &diagnosis->pods) {
        if (!pod_holds_resources(*pod))
            continue;
        if ((*pod)->object.terminating)
            return NULL;
        running++;
        old = !old || (*pod)->object.created < old->object.created ? *pod : old;
    }
    if (!old || sets.count < 2 || running != replicas || most_unavailable(deployment->doc) > 0)
        return NULL;
    vec_each(line, lines)
        vec_push(diagnosis->arena, &freed, *line);
    quota_refund(diagnosis->cluster, &freed, old);
    return quota_exceeded(&freed) ? NULL : old;
}

bool explain_quota_deadlock(struct diagnosis *diagnosis, const char *complaint)
{
    const struct object *deployment = diagnosis->object;
    const struct quota_line *line;
    const struct pod *old;
    quota_list lines = { 0 };
    pod_set_list sets;

    if (!object_is(deployment, KIND_DEPLOYMENT) || !complaint ||
        !strstr(complaint, "exceeded quota"))
        return false;
    sets = pod_sets_of(diagnosis->arena, diagnosis->cluster, deployment->doc);
    vec_each(set, &sets)
        quota_charge(diagnosis->arena, diagnosis->cluster, &lines,
                     admitted_pod(diagnosis->arena, diagnosis->cluster, set->pod), 1);
    if (!(line = quota_exceeded(&lines)) || !(old = holder_of_quota(diagnosis, &lines)))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_DEADLOCK, deployment->id,
                "%s cannot create its new pod while its old pod %s holds the %s of "
                "%s, and that stays until the new one is ready: waiting does not help",
                diagnosis->title, old->object.id.name, line->key,
                quota_title(diagnosis->arena, line->quota));
    finding_evidence(diagnosis->findings, "Its controller was told: %s", complaint);
    advise_strategy(diagnosis, deployment);
    return true;
}
