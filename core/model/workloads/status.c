#include "core/model/workloads/status.h"

#include "core/model/workloads/workload_kind.h"

#include <strings.h>

/* From the mildest to the worst. */
enum condition_sense { SENSE_NONE, SENSE_DOUBTFUL, SENSE_LACKING, SENSE_FAILING };

/* Parts of a condition's type. These are bad if they are True, */
static const char *const failure_words[] = { "Fail",        "Error",         "Degraded", "Stalled",
                                             "Unhealthy",   "Unschedulable", "Invalid",  "NotReady",
                                             "Unavailable", "Pressure",      NULL };
/* these may be either in a workload that is well, */
static const char *const neutral_words[] = { "Complete",   "Succe",    "Finished",    "Suspend",
                                             "Paused",     "Stopped",  "Progress",    "Upgrad",
                                             "Updat",      "Rollback", "Scal",        "Terminat",
                                             "Delet",      "Restart",  "Reconciling", "Evicted",
                                             "Preempted",  "Requeued", "Pending",     "Active",
                                             "Disruption", NULL };
/* and these are bad unless they are True. */
static const char *const readiness_words[] = { "Ready",      "Available", "Healthy",     "Loaded",
                                               "Reconciled", "Synced",    "Provisioned", "Deployed",
                                               "Valid",      "Admitted",  "Scheduled",   "Created",
                                               NULL };

static bool holds_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasestr(text, *words))
            return true;
    return false;
}

static enum condition_sense sense_of(const json_t *condition)
{
    const char *type = doc_text(condition, "type"), *status = doc_text(condition, "status");
    bool holds = streq(status, "True");

    if (!*type || !*status)
        return SENSE_NONE;
    if (holds_any(type, failure_words))
        return holds ? SENSE_FAILING : SENSE_NONE;
    if (holds)
        return SENSE_NONE;
    if (streq(doc_text(condition, "reason"), "ProgressDeadlineExceeded") ||
        (streq(type, "Succeeded") && ends_with(doc_text(condition, "reason"), "Failed")))
        return SENSE_FAILING;
    if (holds_any(type, neutral_words))
        return SENSE_NONE;
    return holds_any(type, readiness_words) ? SENSE_LACKING : SENSE_DOUBTFUL;
}

static struct status_fault condition_fault(struct arena *arena, const json_t *doc)
{
    /* The summary condition has the last word on the others that are merely False. */
    bool is_ready = condition_holding(doc, "Ready") || condition_holding(doc, "Available");
    struct status_fault fault = { 0 };
    int best = 0;

    doc_each(condition, doc_at(doc, "status.conditions")) {
        enum condition_sense sense = sense_of(condition);
        const char *type = doc_text(condition, "type");
        const char *why = text_or(doc_text(condition, "message"), doc_text(condition, "reason"));
        int weight = (int)sense + (*why ? 4 : 0) + (*doc_text(condition, "message") ? 4 : 0);

        if (sense == SENSE_NONE || (is_ready && sense < SENSE_FAILING && !streq(type, "Ready")))
            continue;
        fault.decisive |= sense >= SENSE_LACKING;
        if (weight <= best)
            continue;
        best = weight;
        fault.text = arena_printf(arena, "%s is %s%s%s", type, doc_text(condition, "status"),
                                  *why ? ": " : "", why);
        fault.since = timestamp_parse(doc_text(condition, "lastTransitionTime"));
        fault.explained = *why != '\0';
    }
    return fault;
}

static bool is_state_key(const char *key)
{
    return ends_with(key, "tatus") || ends_with(key, "tate") || streq(key, "phase");
}

enum { MOST_DEPTH = 5 };

static const char *const bad_states[] = { "Fail",     "Error",    "Unhealthy", "Invalid",
                                          "Degraded", "NotReady", NULL };

/* Lists are passed over, since they mostly hold history. */
static struct status_fault state_fault(struct arena *arena, const json_t *status,
                                       const char *const *states, int depth)
{
    json_t *walked = doc_for_walking(status), *value;
    struct status_fault fault = { 0 };
    const char *key;

    json_object_foreach(walked, key, value) {
        const char *why =
            text_or(doc_text(status, "message"),
                    text_or(doc_text(status, "errorMessage"), doc_text(status, "reason")));

        if (fault.explained)
            break;
        if (json_is_string(value) && is_state_key(key) &&
            holds_any(json_string_value(value), states)) {
            fault = (struct status_fault){ arena_printf(arena, "%s is %s%s%s", key,
                                                        json_string_value(value), *why ? ": " : "",
                                                        why),
                                           .decisive = true, .explained = *why != '\0' };
        } else if (depth > 0 && json_is_object(value) && !starts_with(key, "last")) {
            struct status_fault inner = state_fault(arena, value, states, depth - 1);

            fault = inner.explained || !fault.text ? inner : fault;
        }
    }
    return fault;
}

const char *status_unfinished_part(struct arena *arena, const json_t *doc)
{
    static const char *const unfinished[] = { "Deploying", "Updating", NULL };
    const json_t *status = doc_at(doc, "status");
    struct status_fault fault;

    if (condition_holding(doc, "Ready"))
        return NULL;
    fault = state_fault(arena, status, bad_states, MOST_DEPTH);
    if (!fault.explained)
        fault = state_fault(arena, status, unfinished, MOST_DEPTH);
    return fault.explained ? fault.text : NULL;
}

/* KServe's, which outlasts the failure. */
static struct status_fault model_fault(struct arena *arena, const json_t *doc)
{
    const json_t *failure = doc_at(doc, "status.modelStatus.lastFailureInfo");
    const char *why = text_or(doc_text(failure, "message"), doc_text(failure, "reason"));

    if (!*why || condition_holding(doc, "Ready"))
        return (struct status_fault){ 0 };
    return (struct status_fault){ arena_printf(arena, "its last failure was: %s", why),
                                  .explained = true };
}

static struct status_fault phase_fault(struct arena *arena, const json_t *doc)
{
    static const char *const waiting[] = { "Pending",      "Wait",     "Queue",    "Initializing",
                                           "Provisioning", "Creating", "Starting", "Resuming",
                                           "Resetting",    "Unknown",  NULL };
    const char *why = text_or(doc_text(doc, "status.message"), doc_text(doc, "status.reason"));
    const char *phase = workload_phase(doc), *key;
    json_t *status = doc_at(doc, "status"), *value;

    if (condition_holding(doc, "Ready") || condition_holding(doc, "Available"))
        return (struct status_fault){ 0 };
    /* A RayJob is Running while its program is PENDING. */
    json_object_foreach(status, key, value)
        if (json_is_string(value) && is_state_key(key) &&
            holds_any(json_string_value(value), waiting))
            phase = json_string_value(value);
    if (!*phase || (status_says_ready(doc) && !holds_any(phase, waiting) && !*why))
        return (struct status_fault){ 0 };
    return (struct status_fault){
        arena_printf(arena, "its state is %s%s%s", phase, *why ? ": " : "", why),
        .decisive = holds_any(phase, waiting), .explained = *why != '\0'
    };
}

status_fault_list status_faults(struct arena *arena, const json_t *doc)
{
    /* Within a ready object, a part that has failed may well be one that is no longer used. */
    struct status_fault state = state_fault(arena, doc_at(doc, "status"), bad_states,
                                            condition_holding(doc, "Ready") ? 0 : MOST_DEPTH);
    struct status_fault all[] = { state, condition_fault(arena, doc), model_fault(arena, doc),
                                  state.text ? (struct status_fault){ 0 }
                                             : phase_fault(arena, doc) };
    status_fault_list faults = { 0 };

    for (int weight = 3; weight >= 0; weight--)
        for (size_t i = 0; i < COUNT_OF(all); i++)
            if (all[i].text && all[i].explained + 2 * all[i].decisive == weight)
                vec_push(arena, &faults, all[i]);
    return faults;
}

struct status_fault status_fault_of(struct arena *arena, const json_t *doc)
{
    status_fault_list faults = status_faults(arena, doc);

    return faults.count ? faults.items[0] : (struct status_fault){ 0 };
}

bool status_says_ready(const json_t *doc)
{
    static const char *const words[] = { "Ready",   "Available", "Running",
                                         "Healthy", "Active",    "Deployed" };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (condition_holding(doc, words[i]) || strcasecmp(workload_phase(doc), words[i]) == 0)
            return true;
    if (doc_at(doc, "status.readyReplicas"))
        return doc_integer(doc, "status.readyReplicas", 0) >=
               max_int64(doc_integer(doc, "spec.replicas", 1), 1);
    return doc_integer(doc, "status.active", 0) > 0 ||
           doc_integer(doc, "status.numberReady", 0) > 0;
}
