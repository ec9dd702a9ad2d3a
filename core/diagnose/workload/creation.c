/* Why pods that a workload should have do not exist. */
#include "core/diagnose/diagnosis.h"

#include "core/model/owners.h"

struct missing_pods {
    const struct pod *pod;
    int64_t count;
};

/* The pods that are lacking, as admission would leave them. */
struct shortage {
    struct diagnosis *diagnosis;
    VEC(struct missing_pods) members;
    const char *refusal;   /* what admission would say, as far as it is simulated */
    const char *complaint; /* what the controller was told */
};

static bool belongs_to_set(const struct pod *pod, const char *name)
{
    static const char *const labels[] = { "ray.io/node-type", "ray.io/group",
                                          "training.kubeflow.org/replica-type", "component" };

    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(labels_value(&pod->object.labels, labels[i]), name) == 0)
            return true;
    return false;
}

/* A Job starts no more pods than it has completions left, and none once a work queue is empty. */
static int64_t job_missing_count(const struct diagnosis *diagnosis)
{
    const json_t *doc = diagnosis->object->doc;
    int64_t wanted = clamp_int64(doc_integer(doc, "spec.parallelism", 1), 0, INT32_MAX);
    int64_t completions = doc_integer(doc, "spec.completions", -1), done = 0, active = 0;

    vec_each(pod, &diagnosis->pods) {
        done += (*pod)->phase == POD_SUCCEEDED;
        active += !pod_is_finished(*pod);
    }
    done = max_int64(done, doc_integer(doc, "status.succeeded", 0));
    if (completions < 0)
        return done > 0 ? 0 : wanted - active;
    return clamp_int64(completions - done, 0, wanted) - active;
}

/* A StatefulSet makes its next pod only when the others are ready. */
static bool waits_for_its_own(const struct diagnosis *diagnosis)
{
    if (!object_is(diagnosis->object, KIND_STATEFUL_SET) ||
        streq(doc_text(diagnosis->object->doc, "spec.podManagementPolicy"), "Parallel"))
        return false;
    vec_each(pod, &diagnosis->pods)
        if (!pod_is_serving(*pod))
            return true;
    return false;
}

/* How many more pods its controller should be making now. */
static int64_t missing_count(const struct diagnosis *diagnosis, const pod_set_list *sets)
{
    bool runs_once = object_is(diagnosis->object, KIND_PYTORCH_JOB);
    int64_t lacking = 0;

    if (object_is(diagnosis->object, KIND_JOB))
        return job_missing_count(diagnosis);
    if (waits_for_its_own(diagnosis))
        return 0;
    vec_each(set, sets)
        lacking += streq(set->name, "submitter") || set->count > INT32_MAX ? 0 : set->count;
    vec_each(pod, &diagnosis->pods)
        lacking -= !pod_is_finished(*pod) || (runs_once && (*pod)->phase == POD_SUCCEEDED);
    return lacking;
}

static void find_shortage(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    pod_set_list sets = pod_sets_of(diagnosis->arena, diagnosis->cluster, diagnosis->object->doc);
    int64_t lacking = missing_count(diagnosis, &sets);

    vec_each(set, &sets) {
        int64_t count = streq(set->name, "submitter") ? 0 : set->count;

        vec_each(pod, &diagnosis->pods)
            count -= !pod_is_finished(*pod) && belongs_to_set(*pod, set->name);
        count = min_int64(count, lacking);
        if (count <= 0)
            continue;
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
    object_list controllers =
        owned_objects(diagnosis->arena, diagnosis->diagnoser->owners, diagnosis->object,
                      KINDS_WITH_PODS & ~KIND_BIT(KIND_POD));
    const char *complaint = complaint_of(diagnosis, diagnosis->object);
    const struct event *event;

    vec_each(controller, &controllers)
        complaint = complaint ? complaint : complaint_of(diagnosis, *controller);
    if (complaint)
        return complaint;
    /* A dump may hold the events of a ReplicaSet or StatefulSet, and not the controller itself. */
    event = latest_complaint_below(diagnosis->diagnoser, diagnosis->object);
    return event ? event->message : NULL;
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

static bool rule_quota(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    struct pending_pod pending = { NULL, diagnosis->object->id, diagnosis->title,
                                   .brief = diagnosis->diagnoser->brief };
    quota_list lines = { 0 };

    if (shortage->complaint && !strstr(shortage->complaint, "quota"))
        return false;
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
        finding_remedy(diagnosis->findings,
                       "Correct the pod template, or the rule that refuses it");
    }
    return words != NULL;
}

static bool rule_controller(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;
    const struct object *object = diagnosis->object;
    const struct controller *controller = controller_of(object->id.kind);
    const char *fault =
        controller ? diagnoser_controller_fault(diagnosis->diagnoser, controller->name) : NULL;
    bool untouched = diagnosis->pods.count == 0 && doc_is_empty(doc_at(object->doc, "status")) &&
                     object->created && diagnosis->diagnoser->now - object->created > GRACE_MS;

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

static bool rule_not_yet(struct shortage *shortage)
{
    struct diagnosis *diagnosis = shortage->diagnosis;

    finding_add(diagnosis->findings, SEVERITY_NOTE, CAUSE_STARTING, diagnosis->object->id,
                "%s does not have all of its pods yet", diagnosis->title);
    return true;
}

static bool wants_pods(const struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;

    return !object_is(object, KIND_POD) && !object_is(object, KIND_WORKLOAD) &&
           !object->terminating && !workload_is_paused(object->doc) &&
           !workload_is_paused(diagnosis->root->doc) && !workload_has_ended(object->doc) &&
           !condition_holding(object->doc, "Ready");
}

/* Pods that cannot be seen are not known to be missing, unless a controller says so. */
static bool sees_pods(const struct diagnosis *diagnosis)
{
    const json_t *doc = diagnosis->object->doc;

    return cluster_has_read(diagnosis->cluster, KIND_POD) &&
           (diagnosis->pods.count > 0 ||
            doc_integer(doc, "status.readyReplicas", doc_integer(doc, "status.active", 0)) == 0);
}

void examine_creation(struct diagnosis *diagnosis)
{
    static bool (*const rules[])(struct shortage *) = { rule_unservable,    rule_quota,
                                                        rule_refusal,       rule_controller,
                                                        rule_would_not_fit, rule_not_yet };
    struct shortage shortage = { diagnosis };

    if (!wants_pods(diagnosis))
        return;
    find_shortage(&shortage);
    /* A rollout can be refused while the old pods make up the number. */
    if (shortage.members.count == 0 && !condition_holding(diagnosis->object->doc, "ReplicaFailure"))
        return;
    shortage.complaint = find_complaint(diagnosis);
    if (!shortage.complaint && !sees_pods(diagnosis))
        return;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i](&shortage))
            return;
}
