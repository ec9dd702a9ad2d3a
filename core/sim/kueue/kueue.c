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

static int compare_pending(const void *left, const void *right)
{
    const struct pending_workload *a = left, *b = right;

    return compare_turns(a, workload_tie_breaker(a->workload), b,
                         workload_tie_breaker(b->workload));
}

static bool is_ahead(const struct pending_workload *waiting, const struct workload_info *info)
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

static bool admits_namespace(struct arena *arena, const struct kueue *kueue,
                             const struct quota_node *queue, const char *name)
{
    const struct object *namespace = cluster_find(kueue->cluster, KIND_NAMESPACE, "", name);
    struct selector selector =
        selector_decode(arena, doc_at(queue->object->doc, "spec.namespaceSelector"));
    label_map labels = namespace_labels(arena, kueue->cluster, name);

    if (!namespace && !selector.nothing && !cluster_knows(kueue->cluster, KIND_BIT(KIND_NAMESPACE)))
        return true;
    return selector_matches_labels(&selector, &labels);
}

/* One from the wrong namespace is set aside, and one that backs off is not in the queue. */
static bool holds_up_others(struct arena *arena, const struct kueue *kueue,
                            const struct pending_workload *waiting)
{
    return !waiting->served && !as_workload(waiting->workload)->backs_off &&
           admits_namespace(arena, kueue, waiting->queue, waiting->workload->id.namespace);
}

static const struct object *blocking_head(const struct kueue *kueue,
                                          const struct admission_result *result)
{
    struct pending_queue *pending = &kueue->pending[result->queue->position];
    const struct workload_info *info = result->info;

    if (!streq(doc_text(result->queue->object->doc, "spec.queueingStrategy"), "StrictFIFO"))
        return NULL;
    for (size_t i = pending->passed; i < pending->workloads.count; i++) {
        const struct pending_workload *waiting = pending->workloads.items[i];

        if (!holds_up_others(info->arena, kueue, waiting))
            pending->passed += pending->passed == i;
        else if (waiting->workload != info->workload)
            return is_ahead(waiting, info) ? waiting->workload : NULL;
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
    if (!admits_namespace(arena, kueue, result->queue, info->namespace))
        return hinder(result, INADMISSIBLE_NAMESPACE,
                      "workload namespace doesn't match ClusterQueue selector");
    return !info->refusal || hinder(result, INADMISSIBLE_INVALID, info->refusal);
}

/* Sets the assignment and the victims for the counts after giving up `given_up` of `slack` pods. */
static bool try_counts(const struct kueue *kueue, struct admission_result *result,
                       const struct assignment *previous, int64_t given_up, int64_t slack)
{
    const struct workload_info *info = result->info;
    int64_t *counts = arena_alloc(info->arena, info->requests.count, sizeof(*counts));
    struct preemptor preemptor = { info, result->queue };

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
    vec_each(set, &result->assignment.sets)
        vec_each(assigned, &set->flavors)
            if (assigned->mode != MODE_FIT)
                usage_add(info->arena, &preemptor.lacking, assigned->pair, 0);
    result->victims = find_victims(info->arena, &preemptor);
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

static void admit(struct kueue *kueue, struct pending_workload *waiting,
                  const struct admission_result *result)
{
    vec_each(victim, &result->victims)
        quota_release(victim->admitted);
    quota_tree_reserve(kueue->tree,
                       (struct admitted_workload){ waiting->workload, result->queue,
                                                   result->assignment.usage, waiting->priority,
                                                   INT64_MAX },
                       waiting->position);
    waiting->served = true;
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

/* False if it must wait for a round that allows more borrowing than `level`. */
static bool take_turn(struct kueue *kueue, struct pending_workload *waiting, int level,
                      admission_result_list *admitted)
{
    struct arena *own = arena_new(kueue->arena, struct arena);
    struct admission_result result = kueue_try(
        kueue, workload_info_for(own, kueue->cluster, waiting->workload->doc, waiting->workload));

    if (result.inadmissible != ADMISSIBLE || result.assignment.level > level) {
        arena_release(own);
        return result.inadmissible != ADMISSIBLE;
    }
    arena_defer(kueue->arena, release_arena, own);
    admit(kueue, waiting, &result);
    vec_push(kueue->arena, admitted, result);
    return true;
}

/* Heads that borrow less go first: so each round lets in one more level of borrowing. */
admission_result_list kueue_run(struct kueue *kueue, const struct workload_info *last)
{
    admission_result_list admitted = { 0 };
    bool deferred = true;

    for (int level = 0; deferred; level++) {
        bool *held_up = arena_alloc(kueue->arena, kueue->tree->queues.count, sizeof(bool));

        deferred = false;
        vec_each(waiting, &kueue->line) {
            if (waiting->served || held_up[waiting->queue->position] ||
                (last && !is_ahead(waiting, last)))
                continue;
            if (!take_turn(kueue, waiting, level, &admitted))
                deferred = held_up[waiting->queue->position] = true;
        }
    }
    return admitted;
}

object_list kueue_ahead(const struct kueue *kueue, const struct quota_node *queue,
                        const struct workload_info *info, size_t most)
{
    object_list ahead = { 0 };

    vec_each(waiting, &kueue->pending[queue->position].workloads) {
        if (ahead.count == most || !is_ahead(*waiting, info))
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

static bool uses_topology(const struct kueue *kueue, const struct admission_result *result)
{
    bool found = false;

    doc_each(group, doc_at(result->queue->object->doc, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            found |= doc_at(flavor_spec(kueue->cluster, doc_text(flavor, "name")),
                            "topologyName") != NULL;
    vec_each(request, &result->info->requests)
        found |= strstr(doc_dump(kueue->arena, doc_at(request->set.pod, "metadata.annotations")),
                        "-topology\"") != NULL;
    return found;
}

void kueue_note_limits(const struct kueue *kueue, const struct admission_result *result,
                       string_list *notes)
{
    struct arena *arena = kueue->arena;
    string_list checks;
    struct error why;

    if (!result->queue)
        return;
    checks = queue_checks(arena, result->queue->object->doc);
    if (checks.count > 0)
        strings_add_once(
            arena, notes,
            arena_printf(arena, "the admission checks (%s) that follow the reservation of quota",
                         strings_phrase(arena, &checks, 4)));
    if (quota_root(result->queue)->shares_fairly)
        strings_add_once(arena, notes, "fair sharing");
    if (uses_topology(kueue, result))
        strings_add_once(arena, notes, "topology-aware scheduling");
    vec_each(request, &result->info->requests)
        if (request->pod->rules->device_claims.count > 0)
            strings_add_once(arena, notes, "the quota of dynamically allocated devices");
    if (!cluster_require(kueue->cluster, KINDS_KUEUE, &why))
        strings_add_once(arena, notes,
                         arena_printf(arena, "what could not be read: %s", why.message));
}
