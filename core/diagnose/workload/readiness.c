/*
 * The default. A workload is well only if it has its pods and they are ready, or it has finished or
 * was stopped. Otherwise it is starting while it makes progress, and after that it is stuck.
 */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/messages.h"
#include "core/model/kueue/workload.h"
#include "core/model/workloads/status.h"

enum { MOST_QUOTES = 4 };

const char *time_since(const struct diagnosis *diagnosis, timestamp_ms moment)
{
    return duration_format(diagnosis->arena, (diagnosis->diagnoser->now - moment) / 1000);
}

bool is_late(const struct diagnosis *diagnosis, timestamp_ms progressed)
{
    return progressed && diagnosis->diagnoser->now - progressed >= PROGRESS_DEADLINE_MS;
}

timestamp_ms pod_progressed(const struct pod *pod)
{
    return max_int64(max_int64(pod->object.created, pod->started), pod->trouble->progressed);
}

struct quote {
    const char *text; /* with the name of its object */
    int weight;
    timestamp_ms when; /* of an event */
    size_t position;
};

typedef VEC(struct quote) quote_list;

static int by_weight(const void *left, const void *right)
{
    const struct quote *a = left, *b = right;
    int order = b->weight - a->weight;

    order = order ? order : compare_int64(b->when, a->when);
    return order ? order : compare_int64((int64_t)a->position, (int64_t)b->position);
}

/* The best first: what gives a reason, then what is deepest in the tree, then the newest event. */
static quote_list quotes_of(struct diagnosis *diagnosis)
{
    enum { EXPLAINED = 100 };
    struct arena *arena = diagnosis->arena;
    quote_list quotes = { 0 };

    vec_each(member, &diagnosis->members) {
        const struct object *object = member->object;
        status_fault_list faults = { 0 };
        const struct event *warning;

        if (object_is(object, KIND_POD) &&
            (pod_is_serving(as_pod(object)) || as_pod(object)->phase == POD_SUCCEEDED))
            continue;
        if (!object_is(object, KIND_POD))
            faults = status_faults(arena, object->doc);
        vec_each(fault, &faults)
            vec_push(arena, &quotes,
                     ((struct quote){ arena_printf(arena, "%s %s: %s", object->id.kind->name,
                                                   object->id.name, fault->text),
                                      member->depth + (fault->explained ? EXPLAINED : 0),
                                      .position = quotes.count }));
        if ((warning = latest_warning(diagnosis->diagnoser, object)))
            vec_push(arena, &quotes,
                     ((struct quote){ arena_printf(arena, "%s %s: %s: %s", object->id.kind->name,
                                                   object->id.name, warning->reason,
                                                   trimmed(arena, warning->message)),
                                      member->depth + EXPLAINED, warning->last, quotes.count }));
    }
    vec_sort(&quotes, by_weight);
    return quotes;
}

/* Whether it has come several times for each pod, and about once within each deadline. */
static bool is_frequent(const struct event *event, size_t pods)
{
    enum { ROUNDS = 4 };
    int64_t rounds = event->count / max_int64((int64_t)pods, 1);

    return rounds >= ROUNDS && (event->last - event->first) / rounds <= PROGRESS_DEADLINE_MS;
}

/*
 * Pods that come and go are no progress. Only their controller's events remember them. Returns
 * since when that has gone on, or 0.
 */
static timestamp_ms replacing_since(struct diagnosis *diagnosis)
{

    vec_each(pod, &diagnosis->pods)
        if (is_late(diagnosis, pod_progressed(*pod)))
            return 0;
    vec_each(member, &diagnosis->members) {
        event_list events;

        /* A Job's pods are meant to end, and to be followed by others. */
        if (kind_among(member->object->id.kind,
                       KIND_BIT(KIND_POD) | KIND_BIT(KIND_JOB) | KIND_BIT(KIND_CRON_JOB)))
            continue;
        events = diagnoser_events(diagnosis->diagnoser, member->object);
        vec_each(entry, &events) {
            const struct event *event = *entry;

            if (streq(event->reason, "SuccessfulCreate") && !is_late(diagnosis, event->last) &&
                is_late(diagnosis, event->first) && is_frequent(event, diagnosis->pods.count))
                return event->first;
        }
    }
    return 0;
}

/* The latest moment at which the workload got further, or became able to. */
static timestamp_ms last_progress(const struct diagnosis *diagnosis)
{
    /* Of a job that is resumed or admitted. */
    static const char *const steps[] = { "Suspended", "Admitted", "QuotaReserved", "Requeued" };
    timestamp_ms latest = 0;

    vec_each(member, &diagnosis->members) {
        const struct object *object = member->object;

        latest = max_int64(latest, object_is(object, KIND_POD) ? pod_progressed(as_pod(object))
                                                               : object->created);
        latest = max_int64(latest, workload_ended_at(object->doc));
        /* A Job waits a while before it replaces a pod that has failed. */
        if (object_is(object, KIND_POD) && pod_is_finished(as_pod(object)))
            vec_each(container, &as_pod(object)->trouble->containers)
                latest = max_int64(latest, container->ended_at);
        for (size_t i = 0; object->doc && i < COUNT_OF(steps); i++)
            latest =
                max_int64(latest, timestamp_parse(doc_text(condition_named(object->doc, steps[i]),
                                                           "lastTransitionTime")));
        /* A pod that is being deleted is about to be replaced. */
        latest = max_int64(latest, min_int64(object->overdue, diagnosis->diagnoser->now));
    }
    return latest;
}

struct lack {
    const char *text;   /* after the workload's title; NULL if nothing is lacking */
    timestamp_ms since; /* 0 if that is not known */
    bool overdue;       /* whatever other progress there is */
    const char *actor;  /* whose log to read, if not its controller's */
};

static bool is_leaving(const struct diagnosis *diagnosis, const struct pod *pod)
{
    return pod->object.terminating && !pod_is_overdue(pod, diagnosis->diagnoser->now);
}

/* Its own old pods, or those that it has preempted. */
static bool others_make_way(const struct diagnosis *diagnosis, const struct pod *waiting)
{
    const char *nominated = waiting->trouble->nominated;
    const struct sim *sim = *nominated ? diagnoser_sim(diagnosis->diagnoser) : NULL;
    const struct sim_node *host = sim ? sim_find_node(sim, nominated) : NULL;

    for (size_t i = 0; host && i < host->pods.count; i++)
        if (is_leaving(diagnosis, host->pods.items[i]))
            return true;
    vec_each(pod, &diagnosis->pods)
        if (is_leaving(diagnosis, *pod))
            return true;
    return false;
}

static struct lack pod_without_node(const struct diagnosis *diagnosis)
{
    vec_each(pod, &diagnosis->pods) {
        const struct object *object = &(*pod)->object;

        if (!pod_awaits_node(*pod) || !is_late(diagnosis, object->created))
            continue;
        if (others_make_way(diagnosis, *pod))
            break;
        return (struct lack){ object == diagnosis->object
                                  ? "has no node"
                                  : arena_printf(diagnosis->arena, "has no node for its pod %s",
                                                 object->id.name),
                              object->created, true, (*pod)->scheduler };
    }
    return (struct lack){ 0 };
}

/* Below an object that says that it is ready, a fault is that of a part which is not in use. */
static struct lack reported_fault(const struct diagnosis *diagnosis)
{
    int ready_depth = INT32_MAX;

    vec_each(member, &diagnosis->members) {
        const struct object *object = member->object;
        struct status_fault fault;

        if (member->depth > ready_depth)
            continue;
        ready_depth = INT32_MAX;
        if (kind_among(object->id.kind, KIND_BIT(KIND_POD) | KIND_BIT(KIND_WORKLOAD)))
            continue;
        if (member->depth > 0 &&
            (workload_is_paused(object->doc) || workload_has_ended(object->doc))) {
            ready_depth = member->depth;
            continue;
        }
        fault = status_fault_of(diagnosis->arena, object->doc);
        if (fault.decisive)
            return (struct lack){ "is not ready", fault.since };
        if (condition_holding(object->doc, "Ready"))
            ready_depth = member->depth;
    }
    return (struct lack){ 0 };
}

/* A CronJob waits for its time, unless it has complained since its latest run. */
static struct lack missed_schedule(struct diagnosis *diagnosis)
{
    const struct event *warning = latest_warning(diagnosis->diagnoser, diagnosis->object);

    if (!warning || warning->last <= last_progress(diagnosis) ||
        !(is_complaint(warning) || strstr(warning->reason, "Schedule") ||
          strstr(warning->reason, "TimeZone")))
        return (struct lack){ 0 };
    return (struct lack){ "does not start its Jobs", warning->first, true };
}

static bool says_it_is_fine(const struct diagnosis *diagnosis, const struct object *object)
{
    const json_t *doc = object->doc;

    if (workload_has_ended(doc) || workload_is_paused(doc) || condition_holding(doc, "Ready") ||
        condition_holding(doc, "Available"))
        return true;
    /* "Running" is no evidence for something that is seen to have no pods. */
    return status_says_ready(doc) && !(object_is(object, KIND_OTHER) &&
                                       cluster_knows(diagnosis->cluster, KIND_BIT(KIND_POD)));
}

/* For a kind that does not say how many pods it wants. */
static struct lack no_sign_of_life(const struct diagnosis *diagnosis)
{
    const struct object *top = diagnosis->object;
    bool has_own_word = *workload_phase(top->doc) || status_says_ready(top->doc);

    vec_each(member, &diagnosis->members) {
        const struct object *object = member->object;
        bool is_sign;

        if (object_is(object, KIND_POD))
            is_sign = !pod_is_finished(as_pod(object)) ||
                      (as_pod(object)->phase == POD_SUCCEEDED && !has_own_word);
        else if (object == top || object_is(object, KIND_OTHER))
            is_sign = says_it_is_fine(diagnosis, object);
        else /* A controller that gpuadm knows has answered for its own pods. */
            is_sign = kind_among(object->id.kind, KINDS_WORKLOAD & ~KIND_BIT(KIND_WORKLOAD));
        if (is_sign)
            return (struct lack){ 0 };
    }
    return (
        struct lack){ "has no running pods, and does not say that it is ready or has finished" };
}

/* One whose job is not known. */
static struct lack lone_workload(const struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;

    if (as_workload(object)->state < WORKLOAD_ADMITTED)
        return (struct lack){ "is not admitted", .actor = "Kueue" };
    if (streq(doc_text(condition_named(object->doc, "PodsReady"), "status"), "False"))
        return (struct lack){ "is admitted, but its pods are not ready",
                              .actor = "its job's controller" };
    return (struct lack){ 0 };
}

/* A controller that fails part-way may have made the pods, and never written a status. */
static struct lack failing_without_status(struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;
    const struct event *warning;

    if (!object->doc || !doc_is_empty(doc_at(object->doc, "status")))
        return (struct lack){ 0 };
    warning = latest_warning(diagnosis->diagnoser, object);
    return (struct lack){ warning && !is_late(diagnosis, warning->last) ? "has no status" : NULL };
}

static struct lack lack_of(struct diagnosis *diagnosis)
{
    const struct object *object = diagnosis->object;
    struct lack lack = pod_without_node(diagnosis);

    if (lack.text || diagnosis->stopped)
        return lack;
    /* For some kinds, "Succeeded" means only that their parts were installed. */
    if (workload_has_ended(object->doc))
        return (struct lack){ diagnosis->lack };
    if (object_is(object, KIND_WORKLOAD))
        return lone_workload(diagnosis);
    lack = reported_fault(diagnosis);
    if (diagnosis->lack)
        return (struct lack){ diagnosis->lack, lack.since, .actor = diagnosis->lack_actor };
    if (lack.text)
        return lack;
    if (object_is(object, KIND_CRON_JOB))
        return missed_schedule(diagnosis);
    if (diagnosis->wants_unknown)
        lack = no_sign_of_life(diagnosis);
    return lack.text ? lack : failing_without_status(diagnosis);
}

/* Whether a rule has said what it waits for, and that this is no fault so far. */
static bool wait_is_explained(const struct findings *findings, size_t first)
{
    for (size_t i = first; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];

        if (finding->severity == SEVERITY_NOTE && finding->cause != CAUSE_STARTING &&
            finding->cause != CAUSE_PAUSED && finding->cause != CAUSE_NOT_SIMULATED)
            return true;
    }
    return false;
}

static void drop_starting_notes(struct findings *findings, size_t first)
{
    size_t kept = first;

    for (size_t i = first; i < findings->list.count; i++)
        if (findings->list.items[i].cause != CAUSE_STARTING ||
            findings->list.items[i].severity != SEVERITY_NOTE)
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
}

static void report_stuck(struct diagnosis *diagnosis, struct lack lack)
{
    quote_list quotes = quotes_of(diagnosis);
    struct findings *findings = diagnosis->findings;
    const char *remedy = message_remedy(quotes.count ? quotes.items->text : NULL, NULL);

    drop_starting_notes(findings, diagnosis->first);
    finding_add(findings, SEVERITY_ERROR, CAUSE_NOT_READY, diagnosis->object->id, "%s %s%s%s",
                diagnosis->title, lack.text,
                quotes.count ? ". " : ", and no condition or event says why",
                quotes.count ? quotes.items->text : "");
    for (size_t i = 1; i < min_size(quotes.count, MOST_QUOTES); i++)
        finding_evidence(findings, "%s", quotes.items[i].text);
    if (lack.since)
        finding_evidence(findings, "It has made no progress for %s",
                         time_since(diagnosis, lack.since));
    if (remedy)
        finding_remedy(findings, "%s", remedy);
    else
        finding_remedy(findings, "gpuadm does not know this fault: read the log of %s",
                       text_or(lack.actor, arena_printf(diagnosis->arena, "the %s controller",
                                                        diagnosis->object->id.kind->name)));
}

void examine_readiness(struct diagnosis *diagnosis)
{
    struct findings *findings = diagnosis->findings;
    timestamp_ms replacing;
    struct lack lack;

    if (wait_is_explained(findings, diagnosis->first))
        return;
    lack = lack_of(diagnosis);
    /* A note says that a pod is starting. */
    if (!lack.overdue && !diagnosis->stopped &&
        (lack.text || findings->list.count > diagnosis->first) &&
        (replacing = replacing_since(diagnosis)))
        lack = (struct lack){ "keeps replacing its pods, and does not get ready", replacing, true };
    if (!lack.text)
        return;
    if (!lack.overdue)
        lack.since = max_int64(lack.since, last_progress(diagnosis));
    if (lack.overdue || is_late(diagnosis, lack.since)) {
        report_stuck(diagnosis, lack);
    } else if (findings->list.count == diagnosis->first) {
        quote_list quotes = quotes_of(diagnosis);

        finding_add(findings, SEVERITY_NOTE, CAUSE_STARTING, diagnosis->object->id, "%s %s so far",
                    diagnosis->title, lack.text);
        if (quotes.count > 0)
            finding_evidence(findings, "%s", quotes.items->text);
    }
}
