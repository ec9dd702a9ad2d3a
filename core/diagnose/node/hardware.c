/* Signs that a node's GPUs have failed: conditions, lost devices, rejected pods and events. */
#include "core/diagnose/node/rules.h"

#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/measured.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"

enum {
    EVENT_LIFE_MS = 60 * 60 * 1000,
    REPEATED_REJECTIONS = 3,
};

bool asked_too_many_replicas(const struct pod *pod)
{
    static const char *const refusals[] = { "maximum request size for shared resources",
                                            "too large: maximum request size", NULL };

    return contains_any(pod->trouble->message, refusals);
}

bool rejection_is_past(struct diagnoser *diagnoser, const struct node_record *record,
                       const struct pod *pod)
{
    const struct event *event = latest_event(diagnoser, &pod->object, pod->trouble->reason, "");
    timestamp_ms rejected =
        max_int64(event ? event->last : 0, max_int64(pod->object.created, pod->started));

    if (record->node->ready_changed > rejected)
        return true;
    vec_each(holder, &record->holders)
        if ((*holder)->phase == POD_RUNNING && (*holder)->started > rejected)
            return true;
    vec_each(entry, &record->daemon_pods)
        if (entry->pod->started > rejected && strstr(entry->pod->object.id.name, "device-plugin") &&
            pod_is_serving(entry->pod))
            return true;
    return false;
}

/* A kubelet also says this while its plugin registers, or when the scheduler was too quick. */
static bool may_be_a_race(const struct pod *pod)
{
    static const char *const races[] = { "no healthy devices", "unregistered device",
                                         "number of devices unavailable", NULL };

    return contains_any(pod->trouble->message, races);
}

static void add_rejections(struct diagnoser *diagnoser, const struct node_record *record,
                           struct arena *arena, string_list *signs)
{
    const struct pod *latest = NULL;
    size_t count = 0, certain = 0;

    vec_each(entry, &record->rejected) {
        const struct pod *pod = *entry;

        if (asked_too_many_replicas(pod) || accelerators_among(arena, &pod->requests).count == 0 ||
            rejection_is_past(diagnoser, record, pod))
            continue;
        if (may_be_a_race(pod) && diagnoser->now - pod->object.created > EVENT_LIFE_MS)
            continue;
        count++;
        certain += !may_be_a_race(pod);
        if (!latest || pod->object.created > latest->object.created)
            latest = pod;
    }
    if (latest && (certain > 0 || count >= REPEATED_REJECTIONS))
        vec_push(arena, signs,
                 arena_printf(arena, "its kubelet has rejected %zu GPU pod%s (%s)", count,
                              plural(count), latest->trouble->message));
}

static void add_losses(struct diagnoser *diagnoser, const struct node_record *record,
                       struct arena *arena, string_list *signs)
{
    const struct node *node = record->node;
    struct device_loss loss = node_device_loss(node);
    const char *withheld = accelerator_withheld(node);
    int64_t installed = withheld ? resources_get(&node->capacity, withheld) : 0;

    if (loss.identifier && is_accelerator(loss.identifier))
        vec_push(
            arena, signs,
            arena_printf(arena, "it advertises only %lld of its %lld %s, and %s",
                         (long long)loss.healthy, (long long)loss.installed, loss.identifier,
                         loss.label
                             ? arena_printf(arena, "the rest are gone since the label %s was set",
                                            loss.label)
                             : "its device plugin reports the rest as unhealthy"));
    if (installed > 0 && !node_is_starting(diagnoser, node) && !node_device_operation(node).title &&
        plugin_is_serving(diagnoser, record, withheld))
        vec_push(arena, signs,
                 arena_printf(arena,
                              "its device plugin runs, and reports all %lld of its %s as unhealthy",
                              (long long)installed, withheld));
}

/* A restart resets the GPUs, so only what came after it counts. */
static const struct event *latest_failure(const struct diagnoser *diagnoser,
                                          const struct node_record *record)
{
    for (size_t i = record->events.count; i-- > 0;) {
        const struct event *event = record->events.items[i];

        if (streq(event->reason, "Rebooted") || event->last < record->node->ready_changed)
            return NULL;
        if (!diagnoser->cluster->recorded && diagnoser->now - event->last > EVENT_LIFE_MS)
            return NULL;
        if (event->warning &&
            text_reports_gpu_failure(*event->message ? event->message : event->reason))
            return event;
    }
    return NULL;
}

void advise_cordon(const struct node *node, struct findings *findings)
{
    if (node->cordoned)
        return;
    finding_remedy(findings, "Cordon %s, so that no more pods land on it", node_name(node));
    finding_fix(findings, FIX_CORDON, node_name(node));
}

static bool counts_as_fault(const struct gpu_sign *sign, bool corroborated)
{
    return sign->severity > SEVERITY_NOTE || (corroborated && sign->may_last);
}

static void advise_on_sign(const struct node_record *record, const struct gpu_sign *sign,
                           struct findings *findings)
{
    const char *name = node_name(record->node);

    if (sign->needs_drain && record->holders.count > 0) {
        finding_remedy(findings, "Drain %s, so that nothing uses its GPUs", name);
        finding_fix(findings, FIX_DRAIN, name);
    } else if (sign->needs_drain) {
        advise_cordon(record->node, findings);
    }
    finding_remedy(findings, "%s", sign->advice);
}

void note_gpu_history(struct diagnoser *diagnoser, const struct node *node,
                      struct findings *findings)
{
    gpu_sign_list signs =
        measured_signs(findings->arena, diagnoser->cluster, diagnoser_use(diagnoser), node);
    bool corroborated = node_reports_gpu_fault(node);
    size_t noted = 0;

    vec_each(sign, &signs) {
        if (counts_as_fault(sign, corroborated) || noted++ >= MOST_EVIDENCE)
            continue;
        finding_add(findings, SEVERITY_NOTE, CAUSE_GPU_HISTORY, node->object.id, "On node %s, %s",
                    node_name(node), sign->text);
        if (sign->may_last)
            finding_evidence(findings,
                             "The exporter repeats an Xid after a reset, so this may be over");
        finding_remedy(findings, "%s%s", sign->advice,
                       sign->may_last ? ", if that has not been done" : "");
    }
}

void examine_gpu_health(struct diagnoser *diagnoser, const struct node_record *record,
                        struct findings *findings)
{
    const struct node *node = record->node;
    const struct label *marked = unhealthy_gpu_label(node);
    const struct event *event = latest_failure(diagnoser, record);
    struct arena *arena = findings->arena;
    gpu_sign_list measured =
        measured_signs(arena, diagnoser->cluster, diagnoser_use(diagnoser), node);
    const struct gpu_sign *worst = NULL;
    string_list signs = { 0 };
    size_t measured_count;
    bool lasting;

    vec_each(sign, &measured) {
        if (!counts_as_fault(sign, node_reports_gpu_fault(node)))
            continue;
        worst = worst ? worst : sign;
        vec_push(arena, &signs, sign->text);
    }
    measured_count = signs.count;
    vec_each(condition, &node->conditions)
        if (condition_is_about_gpus(condition))
            vec_push(arena, &signs, condition_text(arena, condition));
    if (marked)
        vec_push(arena, &signs,
                 arena_printf(arena, "it has the label %s=%s", marked->key, marked->value));
    if (!node->not_ready)
        add_losses(diagnoser, record, arena, &signs);
    if (!node->not_ready && !accelerator_withheld(node))
        add_rejections(diagnoser, record, arena, &signs);
    lasting = signs.count > measured_count || (worst && worst->severity == SEVERITY_ERROR);
    if (event)
        vec_push(arena, &signs,
                 arena_printf(arena, "it has the event %s (%s)", event->reason, event->message));
    if (signs.count == 0)
        return;

    finding_add(findings, lasting ? SEVERITY_ERROR : SEVERITY_WARNING, CAUSE_GPU_FAULT,
                node->object.id, "Node %s has a GPU fault: %s", node_name(node), signs.items[0]);
    for (size_t i = 1; i < signs.count; i++)
        finding_evidence(findings, "Also, %s", signs.items[i]);
    cite_holders(diagnoser, record, findings);
    if (worst) {
        advise_on_sign(record, worst, findings);
        return;
    }
    advise_cordon(node, findings);
    finding_remedy(findings, "Read its kernel log and its device plugin's log; then drain and "
                             "reboot it, and replace the card if the fault returns");
}
