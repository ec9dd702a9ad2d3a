/* Why pods that a workload should have do not exist. */
#include "core/diagnose/diagnosis.h"

#include "core/model/owners.h"
#include "core/model/workloads/status.h"

struct missing_pods {
    const struct pod *pod;
    int64_t count;
};

/* The pods that are lacking, as admission would leave them. */
struct shortage {
    struct diagnosis *diagnosis;
    int64_t count;
    VEC(struct missing_pods) members;
    const char *refusal;   /* what admission would say, as far as it is simulated */
    const char *complaint; /* what the controller was told */
};

static bool belongs_to_set(const struct pod *pod, const char *name)
{
    static const char *const labels[] = { "ray.io/node-type", "ray.io/group",
                                          "training.kubeflow.org/replica-type", "component",
                                          "jobset.sigs.k8s.io/replicatedjob-name" };
    const char *index = labels_get(&pod->object.labels, "leaderworkerset.sigs.k8s.io/worker-index");

    if (index && (streq(name, "leader") || streq(name, "worker")))
        return streq(index, "0") == streq(name, "leader");
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(labels_value(&pod->object.labels, labels[i]), name) == 0)
            return true;
    return false;
}

static bool starts_in_order(const struct object *object)
{
    if (object_is(object, KIND_LEADER_WORKER_SET))
        return streq(doc_text(object->doc, "spec.startupPolicy"), "LeaderReady");
    return object_is(object, KIND_STATEFUL_SET) &&
           !streq(doc_text(object->doc, "spec.podManagementPolicy"), "Parallel");
}

/* Whether it makes its next pods only when the others are ready, and they are not. */
static bool waits_for_its_own(const struct diagnosis *diagnosis)
{
    if (!starts_in_order(diagnosis->object))
        return false;
    vec_each(pod, &diagnosis->pods)
        if (!pod_is_serving(*pod) && !pod_is_finished(*pod))
            return true;
    return false;
}

/* Pods that have succeeded may be deleted, but their Jobs remember them. */
static int64_t succeeded_count(const struct diagnosis *diagnosis)
{
    int64_t pods = 0, remembered = 0;

    vec_each(pod, &diagnosis->pods)
        pods += (*pod)->phase == POD_SUCCEEDED;
    vec_each(member, &diagnosis->members)
        if (object_is(member->object, KIND_JOB))
            remembered +=
                clamp_int64(doc_integer(member->object->doc, "status.succeeded", 0), 0, INT32_MAX);
    return max_int64(pods, remembered);
}

static int64_t wanted_count(struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;
    const struct workload_kind *kind = workload_kind_get(object->id.kind);
    int64_t succeeded = kind->runs_once ? succeeded_count(diagnosis) : 0, wanted = 0;
    pod_set_list sets;

    if (kind->wanted_pods)
        return kind->wanted_pods(object->doc, succeeded);
    /* By custom, and a replica is at least one pod. */
    if (object_is(object, KIND_OTHER) && json_is_integer(doc_at(object->doc, "spec.replicas")))
        return clamp_int64(doc_integer(object->doc, "spec.replicas", 0), 0, INT32_MAX);
    sets = pod_sets_of(diagnosis->arena, diagnosis->cluster, object->doc);
    diagnosis->wants_unknown = sets.count == 0;
    vec_each(set, &sets)
        wanted += set->optional || set->count > INT32_MAX ? 0 : set->count;
    return wanted - succeeded;
}

/* How many more pods its controller should be making now. */
static int64_t missing_count(struct diagnosis *diagnosis)
{
    int64_t lacking = wanted_count(diagnosis);

    vec_each(pod, &diagnosis->pods)
        lacking -= !pod_is_finished(*pod);
    return waits_for_its_own(diagnosis) ? 0 : lacking;
}

static void find_shortage(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    pod_set_list sets = pod_sets_of(diagnosis->arena, diagnosis->cluster, diagnosis->object->doc);
    int64_t lacking = shortage->count;

    vec_each(set, &sets) {
        int64_t count = set->optional ? 0 : set->count;

        vec_each(pod, &diagnosis->pods)
            count -= !pod_is_finished(*pod) && belongs_to_set(*pod, set->name);
        count = min_int64(count, lacking);
        if (count <= 0)
            continue;
        lacking -= count;
        shortage->refusal = text_or(
            shortage->refusal, admission_apply(diagnosis->arena, diagnosis->cluster, set->pod));
        *vec_add(diagnosis->arena, &shortage->members) =
            (struct missing_pods){ pod_from_doc(diagnosis->arena, set->pod), count };
    }
}

static const char *complaint_of(struct diagnosis *diagnosis, const struct object *object)
{
    const json_t *condition = condition_holding(object->doc, "ReplicaFailure");
    event_list events = diagnoser_events(diagnosis->diagnoser, object);

    if (condition)
        return doc_text(condition, "message");
    /* KubeRay before it had conditions. */
    if (strstr(doc_text(object->doc, "status.reason"), "is forbidden"))
        return doc_text(object->doc, "status.reason");
    for (size_t i = events.count; i-- > 0;)
        if (is_complaint(events.items[i]))
            return events.items[i]->message;
    return NULL;
}

/* It is the lowest controller that is refused, such as a Notebook's StatefulSet. */
static const char *find_complaint(struct diagnosis *diagnosis)
{

    const char *complaint = NULL;
    const struct event *event;

    vec_each(member, &diagnosis->members)
        if (!complaint && !object_is(member->object, KIND_POD))
            complaint = complaint_of(diagnosis, member->object);
    if (complaint)
        return complaint;
    /* A dump may hold the events of a ReplicaSet or StatefulSet, and not the controller itself. */
    event = latest_complaint_below(diagnosis->diagnoser, diagnosis->object);
    return event ? event->message : NULL;
}

static bool has_made_anything(const struct diagnosis *diagnosis)
{
    vec_each(member, &diagnosis->members)
        if (member->object != diagnosis->object && !object_is(member->object, KIND_WORKLOAD))
            return true;
    return false;
}

/* Each rule is true if it has added the finding. */
static bool rule_unservable(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    const json_t *status = doc_at(diagnosis->object->doc, "status.modelStatus");
    const char *runtime = doc_text(diagnosis->object->doc, "spec.predictor.model.runtime");

    if (!streq(doc_text(status, "transitionStatus"), "InvalidSpec"))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_INVALID_OBJECT, diagnosis->object->id,
                "%s gets no pods because KServe cannot serve it%s%s: %s", diagnosis->title,
                *runtime ? " with the runtime " : "", runtime,
                text_or(doc_text(status, "lastFailureInfo.reason"), "InvalidSpec"));
    if (*doc_text(status, "lastFailureInfo.message"))
        finding_evidence(diagnosis->findings, "KServe says: %s",
                         doc_text(status, "lastFailureInfo.message"));
    finding_remedy(
        diagnosis->findings,
        "Name a runtime that exists in the project, is enabled and supports the model's format");
    return true;
}

/* Files may simply lack a runtime, unless they hold others. */
static bool rule_missing_runtime(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    const struct cluster *cluster = diagnosis->cluster;
    size_t runtimes = cluster_count(cluster, KIND_TRAINING_RUNTIME) +
                      cluster_count(cluster, KIND_CLUSTER_TRAINING_RUNTIME);
    const char *gap;

    if (!object_is(diagnosis->object, KIND_TRAIN_JOB) || has_made_anything(diagnosis) ||
        !cluster_knows(cluster, KINDS_POD_SET) || (cluster->recorded && runtimes == 0))
        return false;
    gap = pod_sets_gap(diagnosis->arena, cluster, diagnosis->object->doc);
    if (!gap)
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_INVALID_OBJECT, diagnosis->object->id,
                "%s gets no pods because %s", diagnosis->title, gap);
    finding_remedy(diagnosis->findings,
                   "Create that runtime, or submit the job again with another runtimeRef");
    return true;
}

static bool rule_quota(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    struct pending_pod pending = { NULL, diagnosis->object->id, diagnosis->title,
                                   .brief = diagnosis->diagnoser->brief };
    quota_list lines = { 0 };

    if (shortage->complaint && !strstr(shortage->complaint, "quota"))
        return false;
    if (explain_quota_deadlock(diagnosis, shortage->complaint))
        return true;
    vec_each(member, &shortage->members)
        quota_charge(diagnosis->arena, diagnosis->cluster, &lines, member->pod, member->count);
    if (!quota_exceeded(&lines))
        return false;
    vec_each(member, &shortage->members)
        pending_add_copies(diagnosis->arena, &pending, member->pod, member->count);
    explain_quota(diagnosis->diagnoser, &pending, &lines, diagnosis->findings);

    if (shortage->complaint)
        finding_evidence(diagnosis->findings, "Its controller was told: %s", shortage->complaint);
    return true;
}

static bool rule_refusal(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    const char *words = text_or(shortage->complaint, shortage->refusal);

    if (words && !diagnose_refusal(diagnosis->cluster, diagnosis->object->id, diagnosis->title,
                                   words, diagnosis->findings)) {
        finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_POD_REFUSED, diagnosis->object->id,
                    "%s cannot create its pods: %s", diagnosis->title, words);
        finding_remedy(diagnosis->findings, "%s",
                       strstr(words, "security context constraint")
                           ? "Take that out of the pod template, or let its service account use an "
                             "SCC that allows it: oc adm policy add-scc-to-user SCC -z ACCOUNT. "
                             "Your own SCCs do not count for a controller's pods"
                           : "Correct the pod template, or the rule that refuses it");
    }
    return words != NULL;
}

static bool rule_controller(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    const struct object *object = diagnosis->object;
    const struct controller *controller = controller_of(object->id.kind, object->doc);
    const char *fault =
        controller ? diagnoser_controller_fault(diagnosis->diagnoser, controller->name) : NULL;
    bool untouched = !has_made_anything(diagnosis) &&
                     !latest_warning(diagnosis->diagnoser, object) &&
                     doc_is_empty(doc_at(object->doc, "status")) && object->created &&
                     diagnosis->diagnoser->now - object->created > GRACE_MS;

    if (!controller || (!fault && !untouched))
        return false;
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_OPERATOR_DOWN, object->id,
                "%s gets no pods because %s %s%s", diagnosis->title, controller->title,
                fault ? "is down: " : "has not acted on it", text_or(fault, ""));
    if (untouched)
        finding_evidence(diagnosis->findings,
                         "It is not suspended, yet it has no status and no pods");
    finding_remedy(diagnosis->findings, "Read the log of the %s pod, and restart it",
                   controller->name);
    return true;
}

static bool rule_would_not_fit(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;

    if (diagnosis->pods.count > 0)
        return false;
    vec_each(member, &shortage->members) {
        struct pending_pod pending =
            pending_pod_of(diagnosis, member->pod, diagnosis->object->id, diagnosis->title);

        if (diagnoser_explain_unplaced(diagnosis->diagnoser, &pending, diagnosis->findings))
            return true;
    }
    return false;
}

static bool wants_pods(const struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;

    return !object->terminating && !workload_is_paused(object->doc) &&
           !workload_has_ended(object->doc) && !condition_holding(object->doc, "Ready");
}

/* Files may hold a workload without any pod of its project. */
static bool sees_pods(const struct diagnosis *diagnosis)
{
    const struct cluster *cluster = diagnosis->cluster;

    if (cluster_within(cluster, KIND_POD, diagnosis->object->id.namespace).count > 0)
        return true;
    return !cluster->recorded && cluster_knows(cluster, KIND_BIT(KIND_POD));
}

/* Pods that cannot be seen are not known to be missing, unless a controller says so. */
static bool may_lack_pods(const struct diagnosis *diagnosis)
{
    const json_t *doc = diagnosis->object->doc;

    if (!cluster_has_read(diagnosis->cluster, KIND_POD))
        return false;
    return diagnosis->pods.count > 0 ||
           doc_integer(doc, "status.readyReplicas", doc_integer(doc, "status.active", 0)) == 0;
}

/* Sets `lack` if pods are missing and no rule knows why. True if it has added a finding. */
static bool examine_controller(struct diagnosis *diagnosis)
{
    static bool (*const rules[])(struct shortage *) = { rule_unservable, rule_missing_runtime,
                                                        rule_quota,      rule_refusal,
                                                        rule_controller, rule_would_not_fit };
    const json_t *doc = diagnosis->object->doc;
    struct shortage shortage = { diagnosis };

    if (!wants_pods(diagnosis))
        return false;
    shortage.count = missing_count(diagnosis);
    /* A rollout can be refused while the old pods make up the number. */
    if (shortage.count <= 0 && !condition_holding(doc, "ReplicaFailure") &&
        !(diagnosis->wants_unknown && !has_made_anything(diagnosis)))
        return false;
    find_shortage(&shortage);
    shortage.complaint = find_complaint(diagnosis);
    for (size_t i = 0; i < COUNT_OF(rules) && (shortage.complaint || may_lack_pods(diagnosis)); i++)
        if (rules[i](&shortage))
            return true;
    if (shortage.count <= 0)
        return false;
    if (!sees_pods(diagnosis) && status_says_ready(doc))
        diagnosis->pods_unseen = true;
    else if (!cluster_has_read(diagnosis->cluster, KIND_POD))
        diagnosis->lack = "does not say that it is ready";
    else
        diagnosis->lack =
            arena_printf(diagnosis->arena, "lacks %lld pod%s%s", (long long)shortage.count,
                         plural((size_t)shortage.count),
                         doc_flag(doc, "spec.paused", false) ? " while spec.paused is set" : "");
    return false;
}

/* A Deployment answers for its ReplicaSets, whose counts change during a rollout. */
static bool answers_for_its_pods(const struct object *object)
{
    if (object_is(object, KIND_REPLICA_SET))
        return !streq(object->owner.kind, "Deployment");
    return kind_among(object->id.kind,
                      KINDS_WORKLOAD & ~(KIND_BIT(KIND_POD) | KIND_BIT(KIND_WORKLOAD)));
}

/* The diagnosis of one member, with the pods that it counts as its own. */
static struct diagnosis narrowed(const struct diagnosis *whole, struct tree_entry *top)
{
    const struct tree_entry *end = whole->members.items + whole->members.count;
    struct diagnosis part = *whole;

    part.object = top->object;
    part.title = target_text(whole->arena, top->object->id);
    part.lack = NULL;
    part.wants_unknown = false;
    part.pods = (pod_list){ 0 };
    part.members = (owner_tree){ top, 1 };
    for (const struct tree_entry *member = top + 1; member < end && member->depth > top->depth;
         member++) {
        part.members.count++;
        /* A LeaderWorkerSet's workers are below the pods of its leaders' StatefulSet. */
        if (object_is(member->object, KIND_POD) &&
            (!object_is(top->object, KIND_STATEFUL_SET) || member->depth == top->depth + 1))
            vec_push(whole->arena, &part.pods, as_pod(member->object));
    }
    return part;
}

void examine_creation(struct diagnosis *diagnosis)
{
    if (diagnosis->stopped || diagnosis->lack ||
        ended_job_above(diagnosis->cluster, diagnosis->object))
        return;
    vec_each(member, &diagnosis->members) {
        bool is_top = member->depth == 0;
        struct diagnosis part;

        if (object_is(member->object, KIND_POD) ||
            (!is_top && !answers_for_its_pods(member->object)))
            continue;
        part = narrowed(diagnosis, member);
        if (examine_controller(&part))
            return;
        diagnosis->pods_unseen |= part.pods_unseen;
        diagnosis->wants_unknown |= is_top && part.wants_unknown;
        if (part.lack && !diagnosis->lack)
            diagnosis->lack = is_top ? part.lack
                                     : arena_printf(diagnosis->arena, "has the %s %s, which %s",
                                                    member->object->id.kind->name,
                                                    member->object->id.name, part.lack);
    }
}
