/* Kueue's rulings in our own words, which name the queue, the numbers and who holds the quota. */
#include "core/diagnose/queue/queue_health.h"

#include "core/base/quantity.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"

struct hearing {
    struct arena *arena;
    struct kueue *kueue;
    struct ruling ruling;
    struct target target;
    const char *subject;
    struct findings *findings;
};

PRINTF_LIKE(3, 4)
static void report(const struct hearing *hearing, enum cause cause, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    finding_add(hearing->findings, SEVERITY_ERROR, cause, hearing->target, "%s %s",
                hearing->subject, arena_vprintf(hearing->arena, format, arguments));
    va_end(arguments);
}

static void explain_no_local_queue(const struct hearing *hearing)
{
    const struct ticket *ticket = hearing->ruling.ticket;
    const struct cluster *cluster = hearing->kueue->cluster;
    string_list names = project_queues(hearing->arena, cluster, ticket->namespace),
                elsewhere = { 0 };
    const char *near = strings_nearest(&names, ticket->queue), *hint = "";

    if (!*ticket->queue) {
        report(hearing, CAUSE_QUEUE_NO_DEFAULT,
               "names no queue, and project %s has no LocalQueue called default",
               ticket->namespace);
        finding_remedy(hearing->findings, "Label it kueue.x-k8s.io/queue-name=%s",
                       names.count ? names.items[0] : "QUEUE");
        advise_local_queue(cluster, ticket->namespace, "default", hearing->findings);
        return;
    }
    cluster_each(queue, cluster, KIND_LOCAL_QUEUE)
        if (streq(queue->id.name, ticket->queue))
            vec_push(hearing->arena, &elsewhere, queue->id.namespace);
    if (near)
        hint = arena_printf(hearing->arena, "; it probably means %s", near);
    else if (elsewhere.count > 0)
        hint = arena_printf(hearing->arena, ", only in %s",
                            strings_phrase(hearing->arena, &elsewhere, 3));
    else if (names.count > 0)
        hint = arena_printf(hearing->arena, ", which has %s",
                            strings_phrase(hearing->arena, &names, 3));
    report(hearing, CAUSE_QUEUE_MISSING,
           "names the LocalQueue %s, which does not exist in project %s%s", ticket->queue,
           ticket->namespace, hint);
    if (names.count > 0)
        finding_remedy(hearing->findings, "Set the job's label kueue.x-k8s.io/queue-name to %s",
                       near ? near : strings_join(hearing->arena, &names, " or "));
    if (!near)
        advise_local_queue(cluster, ticket->namespace, ticket->queue, hearing->findings);
}

static void advise_quota(const struct hearing *hearing, const struct lack *lack, const char *flavor)
{
    const struct quota_node *queue = hearing->ruling.queue;
    size_t pair = quota_tree_pair(hearing->kueue->tree, flavor, lack->resource);
    resource_list total = ticket_total(hearing->arena, hearing->ruling.ticket);
    int64_t wanted = quantity_add(lack->earlier, lack->wanted), quota;

    /* The pod sets after this one will need their share too. */
    if (lack->type != LACK_UNUSED && resources_get(&total, lack->resource) > wanted)
        wanted = resources_get(&total, lack->resource);
    quota = quantity_add(pair == NO_PAIR ? 0 : queue->quotas[pair].nominal, wanted - lack->there);
    finding_remedy(hearing->findings, "%s, or give the queue a quota of %s %s",
                   lack->type == LACK_UNUSED ? "Wait for others to finish, ask for less"
                                             : "Ask for less",
                   amount_format(hearing->arena, lack->resource, quota), lack->resource);
    finding_fix(hearing->findings, FIX_SET_QUOTA, queue->name, flavor, lack->resource,
                amount_format(hearing->arena, lack->resource, quota));
}

static const char *holders_text(const struct hearing *hearing, const struct lack *lack)
{
    size_t pair = quota_tree_pair(hearing->kueue->tree, lack->flavor, lack->resource);
    resource_list usage = quota_usage_by_job(hearing->kueue->tree, hearing->ruling.queue, pair);

    return largest_users_text(hearing->arena, &usage, lack->resource);
}

static void explain_mismatch(const struct hearing *hearing, const struct set_assignment *set)
{
    struct arena *arena = hearing->arena;
    const struct pod *pod = set->demand->pod;
    string_list reasons = { 0 };

    vec_each(lack, &set->lacks) {
        const json_t *flavor = flavor_spec(hearing->kueue->cluster, lack->flavor);
        label_map labels = labels_decode(arena, doc_at(flavor, "nodeLabels"));

        vec_push(arena, &reasons,
                 lack->type == LACK_TAINT
                     ? arena_printf(arena, "%s has the taint %s, which it does not tolerate",
                                    lack->flavor, taint_text(arena, &lack->taint))
                     : arena_printf(arena, "%s is for %s while it selects %s", lack->flavor,
                                    labels_text(arena, &labels),
                                    text_or(labels_text(arena, &pod->node_selector),
                                            terms_text(arena, &pod->rules->node_affinity))));
    }
    report(hearing, CAUSE_QUEUE_FLAVOR_MISMATCH, "suits no flavor of ClusterQueue %s: %s",
           hearing->ruling.queue->name,
           text_or(strings_phrase(arena, &reasons, 3), "it lists none"));
    finding_remedy(hearing->findings,
                   "Change the selector or tolerations of pod set %s, or give the queue a flavor "
                   "that suits it",
                   set->demand->set.name);
}

static bool is_ruled_out(const lack_list *lacks, const char *flavor)
{
    vec_each(lack, lacks)
        if (lack->type == LACK_CAPACITY && streq(lack->flavor, flavor))
            return true;
    return false;
}

/* Of the lacks of quota: one that waiting can cure, then an accelerator's, then the smallest. */
static const struct lack *main_lack(const struct assignment *assignment, bool hopeless)
{
    const struct lack *best = NULL;
    int best_weight = -1;

    vec_each(set, &assignment->sets) {
        vec_each(lack, &set->lacks) {
            bool decisive =
                hopeless ? lack->type != LACK_UNUSED : !is_ruled_out(&set->lacks, lack->flavor);
            int weight = 2 * decisive + is_accelerator(lack->resource);

            if (*lack->resource &&
                (weight > best_weight ||
                 (weight == best_weight && best && streq(lack->resource, best->resource) &&
                  lack->there > best->there))) {
                best = lack;
                best_weight = weight;
            }
        }
    }
    return best;
}

static void explain_lack(const struct hearing *hearing, bool hopeless)
{
    struct arena *arena = hearing->arena;
    const struct assignment *assignment = &hearing->ruling.assignment;
    const struct lack *lack = main_lack(assignment, hopeless);
    const struct quota_node *queue = hearing->ruling.queue;
    const char *first_flavor =
        doc_text(queue->object->doc, "spec.resourceGroups[0].flavors[0].name");
    const char *wanted, *there;

    if (!lack) {
        explain_mismatch(hearing, &assignment->sets.items[assignment->sets.count - 1]);
        return;
    }
    wanted = amount_format(arena, lack->resource, quantity_add(lack->earlier, lack->wanted));
    there = amount_format(arena, lack->resource, lack->there);
    if (lack->type == LACK_UNCOVERED)
        report(hearing, CAUSE_QUEUE_RESOURCE_UNCOVERED,
               "asks for %s, for which ClusterQueue %s has no quota at all", lack->resource,
               queue->name);
    else if (lack->type == LACK_CAPACITY)
        report(hearing, CAUSE_QUEUE_QUOTA,
               "can never be admitted: it needs %s %s, and ClusterQueue %s has at most %s in "
               "flavor %s",
               wanted, lack->resource, queue->name, there, lack->flavor);
    else
        report(hearing, CAUSE_QUEUE_QUOTA,
               "waits for quota: it needs %s %s, and ClusterQueue %s has %s of %s free in flavor "
               "%s; the rest is held by %s",
               wanted, lack->resource, queue->name, there,
               amount_format(arena, lack->resource,
                             quota_capacity(queue, quota_tree_pair(hearing->kueue->tree,
                                                                   lack->flavor, lack->resource))),
               lack->flavor, holders_text(hearing, lack));
    advise_quota(hearing, lack, text_or(lack->flavor, text_or(first_flavor, "default-flavor")));
}

static void explain_queues(const struct hearing *hearing)
{
    const struct ruling *ruling = &hearing->ruling;
    const struct quota_node *queue = ruling->queue;
    const json_t *local = ruling->local_queue->doc;

    if (ruling->hindrance == HINDRANCE_LOCAL_QUEUE_STOPPED) {
        report(hearing, CAUSE_QUEUE_INACTIVE,
               "waits in LocalQueue %s, which is stopped (stopPolicy %s)", ruling->ticket->queue,
               doc_text(local, "spec.stopPolicy"));
        finding_remedy(hearing->findings, "Set its stopPolicy to None, or use another queue");
    } else if (!queue) {
        string_list names =
            cluster_names(hearing->arena, hearing->kueue->cluster, KIND_CLUSTER_QUEUE);
        const char *name = doc_text(local, "spec.clusterQueue");

        report(hearing, CAUSE_QUEUE_MISSING,
               "waits in LocalQueue %s, whose ClusterQueue %s does not exist%s",
               ruling->ticket->queue, name, did_you_mean(hearing->arena, &names, name));
        finding_remedy(hearing->findings, "Create that ClusterQueue, or use another LocalQueue");
    } else if (queue->fault) {
        report(hearing, CAUSE_QUEUE_INACTIVE, "waits in ClusterQueue %s, which is inactive: it %s",
               queue->name, queue->fault);
        advise_activation(hearing->kueue->tree, queue, hearing->findings);
    } else if (ruling->head) {
        report(
            hearing, CAUSE_QUEUE_QUOTA,
            "waits behind %s, which is first in the StrictFIFO ClusterQueue %s and is not admitted",
            workload_label(hearing->arena, ruling->head), queue->name);
        finding_remedy(hearing->findings,
                       "Make room for that one, raise this one's priority, or use BestEffortFIFO");
    } else {
        struct selector selector =
            selector_decode(hearing->arena, doc_at(queue->object->doc, "spec.namespaceSelector"));

        report(
            hearing, CAUSE_QUEUE_INACTIVE,
            "is in project %s, which ClusterQueue %s does not serve: its namespaceSelector is %s",
            ruling->ticket->namespace, queue->name,
            selector.nothing ? "absent, which matches none"
                             : selector_text(hearing->arena, &selector));
        finding_remedy(hearing->findings,
                       "Label the namespace to match, or widen the selector; {} matches all");
    }
}

void explain_ruling(struct kueue *kueue, const struct ruling *ruling, struct target target,
                    const char *subject, struct findings *findings)
{
    struct ruling idle = kueue_judge_idle(kueue, ruling->ticket);
    bool hopeless = idle.hindrance != HINDRANCE_NONE;
    struct hearing hearing = { findings->arena, kueue,   hopeless ? idle : *ruling,
                               target,          subject, findings };

    if (hearing.ruling.hindrance == HINDRANCE_NO_LOCAL_QUEUE) {
        explain_no_local_queue(&hearing);
    } else if (hearing.ruling.hindrance == HINDRANCE_FLAVORS) {
        explain_lack(&hearing, hopeless);
    } else if (hearing.ruling.hindrance == HINDRANCE_INVALID) {
        report(&hearing, CAUSE_INVALID_OBJECT, "is refused by Kueue: %s", hearing.ruling.message);
        finding_remedy(findings, "Correct the job, and submit it again");
    } else {
        explain_queues(&hearing);
    }
}
