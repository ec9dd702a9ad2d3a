/* Pods of schedulers whose rules are not simulated, such as Volcano, KAI and HAMi. */
#include "core/diagnose/scheduling/pending.h"

#include "core/model/gpu/vendor.h"

static bool is_foreign(const struct pod *pod)
{
    return !streq(pod->scheduler, DEFAULT_SCHEDULER);
}

static bool only_scheduler_counts(const struct waiting_pod *waiting, const char *resource)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    bool known = scheduler_that_counts(resource) != NULL;

    if (!is_extended(resource) || (!known && !is_foreign(waiting->pod)) ||
        diagnoser_is_offered(diagnosis->diagnoser, resource))
        return false;
    /* A scheduler that says this looked for it on the nodes. */
    if (strstr(waiting->message, arena_printf(diagnosis->arena, "Insufficient %s", resource)))
        return false;
    return known || (streq(accelerator_title(diagnosis->arena, resource), resource) &&
                     !diagnoser_is_typo(diagnosis->diagnoser, resource));
}

const struct pod *pod_as_nodes_count_it(const struct waiting_pod *waiting)
{
    struct arena *arena = waiting->diagnosis->arena;
    resource_list counted = { 0 };
    struct pod *copy;

    vec_each(request, &waiting->pod->requests)
        if (!only_scheduler_counts(waiting, request->name))
            vec_push(arena, &counted, *request);
    if (counted.count == waiting->pod->requests.count)
        return waiting->pod;
    copy = arena_new(arena, struct pod);
    *copy = *waiting->pod;
    copy->requests = counted;
    return copy;
}

/* Who else has a part of the cards, and how much of what only the scheduler counts. */
static void cite_sharers(const struct waiting_pod *waiting, const struct pod *counted,
                         const struct resource *part)
{
    enum { MOST_CITED = 5 };
    struct diagnosis *diagnosis = waiting->diagnosis;
    resource_list devices = accelerators_among(diagnosis->arena, &counted->requests);
    const struct sim *sim = diagnoser_sim(diagnosis->diagnoser);
    size_t cited = 0;

    if (!sim || devices.count == 0 || diagnosis->diagnoser->brief)
        return;
    vec_each(host, &sim->nodes) {
        if (!pod_selects_node(counted, host->node) || !node_admits_pod(host->node, counted))
            continue;
        vec_each(other, &host->pods) {
            int64_t amount = resources_get(&(*other)->requests, part->name);
            bool takes_all = !amount && streq(part->name, "nvidia.com/gpumem") &&
                             !resources_get(&(*other)->requests, "nvidia.com/gpumem-percentage");

            if (resources_get(&(*other)->requests, devices.items->name) == 0 ||
                cited++ >= MOST_CITED)
                continue;
            finding_evidence(diagnosis->findings, "On %s, %s has %s %s%s", node_name(host->node),
                             target_path(diagnosis->arena, (*other)->object.id),
                             amount ? arena_printf(diagnosis->arena, "%lld", (long long)amount)
                                    : "a card and sets no",
                             part->name,
                             takes_all ? ", so by default it was given all of the card's memory"
                                       : "");
        }
    }
}

static void cite_own_resources(const struct waiting_pod *waiting, const struct pod *counted)
{
    const struct resource *part = NULL;

    vec_each(request, &waiting->pod->requests) {
        if (resources_find(&counted->requests, request->name))
            continue;
        finding_evidence(waiting->diagnosis->findings,
                         "No node lists %s: only the scheduler counts it", request->name);
        part = !part || strstr(request->name, "mem") ? request : part;
    }
    if (part)
        cite_sharers(waiting, counted, part);
}

static const char *advice_for(const char *message)
{
    static const struct {
        const char *signs[4];
        const char *advice;
    } rows[] = {
        { { "CardInsufficient", "CardTimeSlicingExhausted", "CardComputeUnitsExhausted" },
          "Ask for less of the card, or give the pods that share it limits of their own" },
        { { "quota", "OverLimit", "overused" }, "Check the quota of its queue in that scheduler" },
        { { "minAvailable", "gang", "minMember" },
          "Check that its PodGroup has as many pods as its minimum, and that there is room and "
          "quota for all of them at once" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (mentions_any(message, rows[i].signs))
            return rows[i].advice;
    return "Read that scheduler's log, and check the pod's queue and group there";
}

bool explain_other_scheduler(const struct waiting_pod *waiting, const struct pod *counted)
{
    struct diagnosis *diagnosis = waiting->diagnosis;
    const struct finding *first = first_finding(waiting);
    const struct event *detail =
        latest_event(diagnosis->diagnoser, &waiting->pod->object, "FilteringFailed", "");
    const char *message = waiting->message;

    if (!*message || (!is_foreign(waiting->pod) && counted == waiting->pod))
        return false;
    /* No scheduler gets past a taint or a broken node, and kube-scheduler's words mean its rules.
     */
    if (first && (!cause_is_crowding(first->cause) || strstr(message, "Insufficient ")))
        return true;
    if (detail && !streq(detail->message, message))
        message = arena_printf(diagnosis->arena, "%s %s", message, detail->message);
    finding_add(diagnosis->findings, SEVERITY_ERROR, CAUSE_OTHER_SCHEDULER, waiting->pod->object.id,
                "%s waits for the scheduler %s, which says: %s", waiting->subject,
                waiting->pod->scheduler, message);
    if (!first && cluster_can_simulate(diagnosis->cluster, NULL))
        finding_evidence(diagnosis->findings, "By Kubernetes' own rules, a node has room for it");
    cite_own_resources(waiting, counted);
    finding_remedy(diagnosis->findings, "%s", advice_for(message));
    findings_promote(diagnosis->findings, waiting->first);
    return true;
}
