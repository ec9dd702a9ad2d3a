#include "core/sim/kueue/kueue.h"

#include "core/base/quantity.h"
#include "core/model/owners.h"

static int compare_turns(const struct pending_workload *a, const char *a_uid,
                         const struct pending_workload *b, const char *b_uid)
{
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    return strcmp(a_uid, b_uid);
}

int compare_pending(const void *left, const void *right)
{
    const struct pending_workload *a = left, *b = right;

    return compare_turns(a, workload_tie_breaker(a->workload), b,
                         workload_tie_breaker(b->workload));
}

bool is_ahead_of(const struct pending_workload *waiting, const struct workload_info *info)
{
    struct pending_workload own = { .priority = info->priority, .since = info->since };

    return waiting->workload != info->workload &&
           compare_turns(waiting, workload_tie_breaker(waiting->workload), &own,
                         info->workload ? workload_tie_breaker(info->workload) : info->uid) < 0;
}

/* The ClusterQueue in which the Workloads of a LocalQueue wait, or NULL. */
static struct quota_node *queue_behind(const struct kueue *kueue, const struct object *local)
{
    if (queue_is_stopped(local->doc))
        return NULL;
    return quota_tree_queue(kueue->tree, doc_text(local->doc, "spec.clusterQueue"));
}

static void join_line(struct kueue *kueue, const struct object *local)
{
    struct object_span workloads =
        cluster_within(kueue->cluster, KIND_WORKLOAD, local->id.namespace);
    struct quota_node *queue = queue_behind(kueue, local);

    if (!queue)
        return;
    vec_each(object, &workloads) {
        const struct kueue_workload *workload = as_workload(*object);

        if (workload->state == WORKLOAD_WAITING && streq(workload->local_queue, local->id.name))
            *vec_add(kueue->arena, &kueue->line) = (struct pending_workload){
                *object, queue, workload->priority, workload->since,
                (size_t)(object - cluster_items(kueue->cluster, KIND_WORKLOAD))
            };
    }
}

static struct kueue *without_line(struct arena *arena, const struct cluster *cluster, bool idle)
{
    struct kueue *kueue = arena_new(arena, struct kueue);

    *kueue = (struct kueue){ arena, cluster, quota_tree_new(arena, cluster, idle) };
    kueue->pending = arena_alloc(arena, kueue->tree->queues.count, sizeof(*kueue->pending));
    return kueue;
}

struct kueue *kueue_new(struct arena *arena, const struct cluster *cluster)
{
    struct kueue *kueue = without_line(arena, cluster, false);

    cluster_each(local, cluster, KIND_LOCAL_QUEUE)
        join_line(kueue, local);
    vec_sort(&kueue->line, compare_pending);
    vec_each(waiting, &kueue->line)
        vec_push(arena, &kueue->pending[waiting->queue->position].workloads, waiting);
    return kueue;
}

static bool admits_namespace(const struct kueue *kueue, const struct quota_node *queue,
                             const char *name)
{
    const struct object *namespace = cluster_find(kueue->cluster, KIND_NAMESPACE, "", name);
    struct arena scratch = { 0 };
    struct selector selector =
        selector_decode(&scratch, doc_at(queue->object->doc, "spec.namespaceSelector"));
    label_map labels = namespace_labels(&scratch, kueue->cluster, name);
    bool is_unknown = !namespace && !cluster_knows(kueue->cluster, KIND_BIT(KIND_NAMESPACE));
    bool admits = (is_unknown && !selector.nothing) || selector_matches_labels(&selector, &labels);

    arena_release(&scratch);
    return admits;
}

/* One from the wrong namespace is set aside, and one that backs off is not in the queue. */
bool kueue_is_held_up_by(const struct kueue *kueue, const struct pending_workload *waiting)
{
    return queue_is_strict(waiting->queue->object->doc) && !waiting->served &&
           !as_workload(waiting->workload)->backs_off &&
           admits_namespace(kueue, waiting->queue, waiting->workload->id.namespace);
}

static const struct object *blocking_head(const struct kueue *kueue,
                                          const struct admission_result *result)
{
    struct pending_queue *pending = &kueue->pending[result->queue->position];
    const struct workload_info *info = result->info;

    if (!queue_is_strict(result->queue->object->doc))
        return NULL;
    for (size_t i = pending->passed; i < pending->workloads.count; i++) {
        const struct pending_workload *waiting = pending->workloads.items[i];

        if (!kueue_is_held_up_by(kueue, waiting))
            pending->passed += pending->passed == i;
        else if (waiting->workload != info->workload)
            return is_ahead_of(waiting, info) ? waiting->workload : NULL;
    }
    return NULL;
}

static bool hinder(struct admission_result *result, enum inadmissible_reason inadmissible,
                   const char *message)
{
    result->inadmissible = inadmissible;
    if (message)
        result->reason = inadmissible < INADMISSIBLE_TURN ? "Inadmissible" : "Pending";
    result->message = message;
    return false;
}

static bool pass_queues(const struct kueue *kueue, struct admission_result *result)
{
    struct arena *arena = result->info->arena;
    const struct workload_info *info = result->info;
    const char *name;

    result->local_queue =
        cluster_find(kueue->cluster, KIND_LOCAL_QUEUE, info->namespace, info->queue);
    if (!result->local_queue)
        return hinder(result, INADMISSIBLE_NO_LOCAL_QUEUE,
                      arena_printf(arena, "LocalQueue %s doesn't exist", info->queue));
    name = doc_text(result->local_queue->doc, "spec.clusterQueue");
    result->queue = quota_tree_queue(kueue->tree, name);
    if (queue_is_stopped(result->local_queue->doc))
        return hinder(result, INADMISSIBLE_LOCAL_QUEUE_STOPPED,
                      arena_printf(arena, "LocalQueue %s is inactive", info->queue));
    if (!result->queue)
        return hinder(result, INADMISSIBLE_NO_CLUSTER_QUEUE,
                      arena_printf(arena, "ClusterQueue %s doesn't exist", name));
    if (result->queue->fault)
        return hinder(result, INADMISSIBLE_CLUSTER_QUEUE_INACTIVE,
                      arena_printf(arena, "ClusterQueue %s is inactive", name));
    if ((result->head = blocking_head(kueue, result)))
        return hinder(result, INADMISSIBLE_TURN, NULL);
    if (!admits_namespace(kueue, result->queue, info->namespace))
        return hinder(result, INADMISSIBLE_NAMESPACE,
                      "workload namespace doesn't match ClusterQueue selector");
    return !info->refusal || hinder(result, INADMISSIBLE_INVALID, info->refusal);
}

/* The placement that failed is still cited, so this makes new ones. */
static void place_without_victims(struct admission_result *result)
{
    placement_list failed = result->assignment.placements;

    result->assignment.placements = (placement_list){ 0 };
    vec_each(placement, &failed)
        vec_push(result->info->arena, &result->assignment.placements, *placement);
    vec_each(victim, &result->victims)
        quota_release(victim->admitted);
    assignment_place(result->info->arena, &result->assignment);
    vec_each(victim, &result->victims)
        quota_restore(victim->admitted);
}

/* Sets the assignment and the victims for the counts after giving up `given_up` of `slack` pods. */
static bool try_counts(const struct kueue *kueue, struct admission_result *result,
                       const struct assignment *previous, int64_t given_up, int64_t slack)
{
    const struct workload_info *info = result->info;
    int64_t *counts = arena_alloc(info->arena, info->requests.count, sizeof(*counts));
    struct preemptor preemptor = { kueue->tree, info, result->queue };

    for (size_t i = 0; i < info->requests.count; i++) {
        const struct pod_set_request *request = &info->requests.items[i];

        counts[i] = request->set.count -
                    (given_up ? (request->set.count - request->least) * given_up / slack : 0);
    }
    result->assignment =
        assign_flavors(info->arena, kueue->tree, result->queue, info, counts, previous);
    result->victims = (victim_list){ 0 };
    if (result->assignment.mode == MODE_FIT || result->assignment.mode == MODE_NO_FIT)
        return result->assignment.mode == MODE_FIT;
    preemptor.wanted = result->assignment.usage;
    preemptor.placements = result->assignment.placements;
    vec_each(set, &result->assignment.sets)
        vec_each(assigned, &set->flavors)
            if (assigned->mode != MODE_FIT)
                usage_add(info->arena, &preemptor.lacking, assigned->pair, 0);
    result->victims = find_victims(info->arena, &preemptor);
    if (result->victims.count > 0 && preemptor.placements.count > 0)
        place_without_victims(result);
    return result->victims.count > 0;
}

/* The full counts, or else the largest that fit, found by bisection. */
static bool attempt(const struct kueue *kueue, struct admission_result *result,
                    const struct assignment *previous)
{
    int64_t slack = 0;
    bool found = try_counts(kueue, result, previous, 0, 0);

    vec_each(request, &result->info->requests)
        slack = quantity_add(slack, request->set.count - request->least);
    if (found || slack == 0 || slack > INT32_MAX)
        return found;
    for (int64_t low = 0, high = slack + 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        struct admission_result smaller = *result;

        if (try_counts(kueue, &smaller, previous, middle, slack)) {
            *result = smaller;
            found = true;
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return found;
}

/* Where a further attempt would start each search; "" if all would start from the top. */
static const char *resume_points(struct arena *arena, const struct assignment *assignment)
{
    string_list points = { 0 };

    vec_each(set, &assignment->sets)
        vec_each(assigned, &set->flavors)
            if (assigned->resume > 0)
                vec_push(arena, &points,
                         arena_printf(arena, "%td %s %zu", set - assignment->sets.items,
                                      assigned->resource, assigned->resume));
    return strings_join(arena, &points, ",");
}

/* Kueue tries again while a search has flavors left, which can go round for ever. */
static bool attempt_until_settled(const struct kueue *kueue, struct admission_result *result)
{
    string_list seen = strings_of(result->info->arena, (const char *[]){ "", NULL });
    struct assignment previous = { 0 };

    while (!attempt(kueue, result, &previous)) {
        const char *points = resume_points(result->info->arena, &result->assignment);

        if (strings_contain(&seen, points))
            return false;
        vec_push(result->info->arena, &seen, points);
        previous = result->assignment;
        result->retries++;
    }
    return true;
}

static void rule(const struct kueue *kueue, struct admission_result *result)
{
    struct arena *arena = result->info->arena;

    if (!attempt_until_settled(kueue, result)) {
        hinder(result, INADMISSIBLE_FLAVORS, assignment_message(arena, &result->assignment));
    } else if (result->victims.count > 0) {
        result->reason = "Pending";
        result->message =
            arena_printf(arena, "%s. Pending the preemption of %zu workload(s)",
                         assignment_message(arena, &result->assignment), result->victims.count);
    } else {
        result->reason = "QuotaReserved";
        result->message =
            arena_printf(arena, "Quota reserved in ClusterQueue %s", result->queue->name);
    }
}

struct admission_result kueue_try(struct kueue *kueue, const struct workload_info *info)
{
    struct admitted_workload *own = quota_tree_admitted(kueue->tree, info->workload);
    bool holds_quota = own && !own->released;
    struct admission_result result = { info };

    if (!pass_queues(kueue, &result))
        return result;
    if (holds_quota)
        quota_release(own);
    rule(kueue, &result);
    if (holds_quota)
        quota_restore(own);
    return result;
}

struct admission_result kueue_try_idle(struct kueue *kueue, const struct workload_info *info)
{
    if (!kueue->idle)
        kueue->idle = without_line(kueue->arena, kueue->cluster, true);
    return kueue_try(kueue->idle, info);
}

struct admitted_workload admitted_as(const struct admission_result *result,
                                     const struct object *workload)
{
    return (struct admitted_workload){ workload,
                                       result->queue,
                                       result->assignment.usage,
                                       result->info->priority,
                                       INT64_MAX,
                                       .leaves = placement_claims(result->info->arena,
                                                                  &result->assignment.placements) };
}

object_list kueue_ahead(const struct kueue *kueue, const struct quota_node *queue,
                        const struct workload_info *info, size_t most)
{
    object_list ahead = { 0 };

    vec_each(waiting, &kueue->pending[queue->position].workloads) {
        if (ahead.count == most || !is_ahead_of(*waiting, info))
            break;
        if (!(*waiting)->served)
            vec_push(info->arena, &ahead, (*waiting)->workload);
    }
    return ahead;
}

admitted_list kueue_ended_holders(struct kueue *kueue, const struct quota_node *queue)
{
    const struct quota_node *root = quota_root(queue);
    /* One list serves the whole cohort. */
    admitted_list **ended =
        &kueue->pending[(root->queues.count ? root->queues.items[0] : queue)->position].ended;

    if (*ended)
        return **ended;
    *ended = arena_new(kueue->arena, admitted_list);
    vec_each(member, &root->queues)
        vec_each(admitted, &(*member)->admitted)
            if (ended_job_above(kueue->cluster, (*admitted)->workload))
                vec_push(kueue->arena, *ended, *admitted);
    return **ended;
}

const char *admission_verdict(const struct admission_result *result)
{
    if (result->inadmissible != ADMISSIBLE)
        return "pending";
    return result->victims.count > 0 ? "preempts" : "admitted";
}

/* Such a head keeps borrowers off the quota that it waits for, for as long as it waits. */
static bool cohort_has_strict_head(const struct kueue *kueue, const struct quota_node *own)
{
    vec_each(queue, &quota_root(own)->queues) {
        const struct pending_queue *pending = &kueue->pending[(*queue)->position];

        if (*queue != own && pending->workloads.count > 0 &&
            kueue_is_held_up_by(kueue, pending->workloads.items[pending->workloads.count - 1]))
            return true;
    }
    return false;
}

/* NULL if Kueue's configuration could be read. */
static const char *assumed_config(const struct kueue *kueue)
{
    const struct kueue_config *config = &kueue->tree->config;

    if (config->source)
        return NULL;
    return arena_printf(
        kueue->arena,
        "Kueue's configuration, since %s; assumed are %s and no excluded or transformed resources",
        kueue_config_gap(kueue->cluster),
        config->fair_strategies ? "fair sharing with both strategies, as the queues report shares,"
                                : "no fair sharing");
}

void kueue_note_limits(const struct kueue *kueue, const struct admission_result *result,
                       string_list *notes)
{
    struct arena *arena = kueue->arena;
    string_list limits = strings_copy(arena, &kueue->tree->config.not_modelled), checks;
    struct error why;

    if (!result->queue)
        return;
    checks = queue_checks(arena, result->queue->object->doc);
    if (checks.count > 0)
        vec_push(arena, &limits,
                 arena_printf(arena,
                              "the admission checks (%s) that follow the reservation of quota",
                              strings_phrase(arena, &checks, 4)));
    vec_push(arena, &limits, assumed_config(kueue));
    if (doc_at(result->queue->object->doc, "spec.admissionScope"))
        vec_push(arena, &limits, "admission fair sharing, which orders a queue by past usage");
    if (result->inadmissible == ADMISSIBLE && result->assignment.level > 0 &&
        cohort_has_strict_head(kueue, result->queue))
        vec_push(arena, &limits, "the quota that a waiting StrictFIFO queue keeps from borrowers");
    if (result->assignment.placement_unknown)
        vec_push(
            arena, &limits,
            "topology-aware scheduling, since the Topology, the nodes or their pods are unknown");
    vec_each(request, &result->info->requests) {
        vec_push(arena, &limits, request->topology.not_modelled);
        if (request->pod->rules->device_claims.count > 0)
            vec_push(arena, &limits, "the quota of dynamically allocated devices");
    }
    if (!cluster_require(kueue->cluster,
                         KINDS_KUEUE & ~(KIND_BIT(KIND_KUEUE_CONFIG) | KIND_BIT(KIND_TOPOLOGY)),
                         &why))
        vec_push(arena, &limits, arena_printf(arena, "what could not be read: %s", why.message));
    vec_each(limit, &limits)
        if (*limit)
            strings_add_once(arena, notes, *limit);
}
