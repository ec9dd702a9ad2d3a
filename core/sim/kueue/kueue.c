#include "core/sim/kueue/kueue.h"

#include "core/base/quantity.h"

static int compare_turns(const struct waiter *a, const char *a_uid, const struct waiter *b,
                         const char *b_uid)
{
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    return strcmp(a_uid, b_uid);
}

static int compare_waiters(const void *left, const void *right)
{
    const struct waiter *a = left, *b = right;

    return compare_turns(a, workload_tie_breaker(a->workload), b,
                         workload_tie_breaker(b->workload));
}

static bool is_ahead(const struct waiter *waiter, const struct ticket *ticket)
{
    struct waiter own = { .priority = ticket->priority, .since = ticket->since };

    return waiter->workload != ticket->workload &&
           compare_turns(waiter, workload_tie_breaker(waiter->workload), &own,
                         ticket->workload ? workload_tie_breaker(ticket->workload) : ticket->uid) <
               0;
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
            *vec_add(kueue->arena, &kueue->line) =
                (struct waiter){ *object, queue, workload->priority, workload->since,
                                 (size_t)(object - cluster_items(kueue->cluster, KIND_WORKLOAD)) };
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
    vec_sort(&kueue->line, compare_waiters);
    vec_each(waiter, &kueue->line)
        vec_push(arena, &kueue->pending[waiter->queue->position].waiters, waiter);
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
                            const struct waiter *waiter)
{
    return !waiter->served && !as_workload(waiter->workload)->backs_off &&
           admits_namespace(arena, kueue, waiter->queue, waiter->workload->id.namespace);
}

static const struct object *blocking_head(const struct kueue *kueue, const struct ruling *ruling)
{
    struct pending_queue *pending = &kueue->pending[ruling->queue->position];
    const struct ticket *ticket = ruling->ticket;

    if (!streq(doc_text(ruling->queue->object->doc, "spec.queueingStrategy"), "StrictFIFO"))
        return NULL;
    for (size_t i = pending->passed; i < pending->waiters.count; i++) {
        const struct waiter *waiter = pending->waiters.items[i];

        if (!holds_up_others(ticket->arena, kueue, waiter))
            pending->passed += pending->passed == i;
        else if (waiter->workload != ticket->workload)
            return is_ahead(waiter, ticket) ? waiter->workload : NULL;
    }
    return NULL;
}

static bool hinder(struct ruling *ruling, enum hindrance hindrance, const char *message)
{
    ruling->hindrance = hindrance;
    if (message)
        ruling->reason = hindrance < HINDRANCE_TURN ? "Inadmissible" : "Pending";
    ruling->message = message;
    return false;
}

static bool pass_queues(const struct kueue *kueue, struct ruling *ruling)
{
    struct arena *arena = ruling->ticket->arena;
    const struct ticket *ticket = ruling->ticket;
    const char *name;

    ruling->local_queue =
        cluster_find(kueue->cluster, KIND_LOCAL_QUEUE, ticket->namespace, ticket->queue);
    if (!ruling->local_queue)
        return hinder(ruling, HINDRANCE_NO_LOCAL_QUEUE,
                      arena_printf(arena, "LocalQueue %s doesn't exist", ticket->queue));
    name = doc_text(ruling->local_queue->doc, "spec.clusterQueue");
    ruling->queue = quota_tree_queue(kueue->tree, name);
    if (queue_is_stopped(ruling->local_queue->doc))
        return hinder(ruling, HINDRANCE_LOCAL_QUEUE_STOPPED,
                      arena_printf(arena, "LocalQueue %s is inactive", ticket->queue));
    if (!ruling->queue)
        return hinder(ruling, HINDRANCE_NO_CLUSTER_QUEUE,
                      arena_printf(arena, "ClusterQueue %s doesn't exist", name));
    if (ruling->queue->fault)
        return hinder(ruling, HINDRANCE_CLUSTER_QUEUE_INACTIVE,
                      arena_printf(arena, "ClusterQueue %s is inactive", name));
    if ((ruling->head = blocking_head(kueue, ruling)))
        return hinder(ruling, HINDRANCE_TURN, NULL);
    if (!admits_namespace(arena, kueue, ruling->queue, ticket->namespace))
        return hinder(ruling, HINDRANCE_NAMESPACE,
                      "workload namespace doesn't match ClusterQueue selector");
    return !ticket->refusal || hinder(ruling, HINDRANCE_INVALID, ticket->refusal);
}

/* Sets the assignment and the victims for the counts after giving up `given_up` of `slack` pods. */
static bool try_counts(const struct kueue *kueue, struct ruling *ruling,
                       const struct assignment *previous, int64_t given_up, int64_t slack)
{
    const struct ticket *ticket = ruling->ticket;
    int64_t *counts = arena_alloc(ticket->arena, ticket->demands.count, sizeof(*counts));
    struct newcomer newcomer = { ticket, ruling->queue };

    for (size_t i = 0; i < ticket->demands.count; i++) {
        const struct demand *demand = &ticket->demands.items[i];

        counts[i] = demand->set.count -
                    (given_up ? (demand->set.count - demand->least) * given_up / slack : 0);
    }
    ruling->assignment =
        assign_flavors(ticket->arena, kueue->tree, ruling->queue, ticket, counts, previous);
    ruling->victims = (victim_list){ 0 };
    if (ruling->assignment.mode == MODE_FIT || ruling->assignment.mode == MODE_NO_FIT)
        return ruling->assignment.mode == MODE_FIT;
    newcomer.wanted = ruling->assignment.usage;
    vec_each(set, &ruling->assignment.sets)
        vec_each(grant, &set->grants)
            if (grant->mode != MODE_FIT)
                shares_add(ticket->arena, &newcomer.lacking, grant->pair, 0);
    ruling->victims = find_victims(ticket->arena, &newcomer);
    return ruling->victims.count > 0;
}

/* The full counts, or else the largest that fit, found by bisection. */
static bool attempt(const struct kueue *kueue, struct ruling *ruling,
                    const struct assignment *previous)
{
    int64_t slack = 0;
    bool found = try_counts(kueue, ruling, previous, 0, 0);

    vec_each(demand, &ruling->ticket->demands)
        slack = quantity_add(slack, demand->set.count - demand->least);
    if (found || slack == 0 || slack > INT32_MAX)
        return found;
    for (int64_t low = 0, high = slack + 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        struct ruling smaller = *ruling;

        if (try_counts(kueue, &smaller, previous, middle, slack)) {
            *ruling = smaller;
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
        vec_each(grant, &set->grants)
            if (grant->resume > 0)
                vec_push(arena, &points,
                         arena_printf(arena, "%td %s %zu", set - assignment->sets.items,
                                      grant->resource, grant->resume));
    return strings_join(arena, &points, ",");
}

/* Kueue tries again while a search has flavors left, which can go round for ever. */
static bool attempt_until_settled(const struct kueue *kueue, struct ruling *ruling)
{
    string_list seen = strings_of(ruling->ticket->arena, (const char *[]){ "", NULL });
    struct assignment previous = { 0 };

    while (!attempt(kueue, ruling, &previous)) {
        const char *points = resume_points(ruling->ticket->arena, &ruling->assignment);

        if (strings_contain(&seen, points))
            return false;
        vec_push(ruling->ticket->arena, &seen, points);
        previous = ruling->assignment;
    }
    return true;
}

static void rule(const struct kueue *kueue, struct ruling *ruling)
{
    struct arena *arena = ruling->ticket->arena;

    if (!attempt_until_settled(kueue, ruling)) {
        hinder(ruling, HINDRANCE_FLAVORS, assignment_message(arena, &ruling->assignment));
    } else if (ruling->victims.count > 0) {
        ruling->reason = "Pending";
        ruling->message =
            arena_printf(arena, "%s. Pending the preemption of %zu workload(s)",
                         assignment_message(arena, &ruling->assignment), ruling->victims.count);
    } else {
        ruling->reason = "QuotaReserved";
        ruling->message =
            arena_printf(arena, "Quota reserved in ClusterQueue %s", ruling->queue->name);
    }
}

struct ruling kueue_judge(struct kueue *kueue, const struct ticket *ticket)
{
    struct holder *own = quota_tree_holder(kueue->tree, ticket->workload);
    bool holds_quota = own && !own->released;
    struct ruling ruling = { ticket };

    if (!pass_queues(kueue, &ruling))
        return ruling;
    if (holds_quota)
        holder_release(own);
    rule(kueue, &ruling);
    if (holds_quota)
        holder_restore(own);
    return ruling;
}

struct ruling kueue_judge_idle(struct kueue *kueue, const struct ticket *ticket)
{
    if (!kueue->idle)
        kueue->idle = without_line(kueue->arena, kueue->cluster, true);
    return kueue_judge(kueue->idle, ticket);
}

static void admit(struct kueue *kueue, struct waiter *waiter, const struct ruling *ruling)
{
    vec_each(victim, &ruling->victims)
        holder_release(victim->holder);
    quota_tree_hold(kueue->tree,
                    (struct holder){ waiter->workload, ruling->queue, ruling->assignment.usage,
                                     waiter->priority, INT64_MAX },
                    waiter->position);
    waiter->served = true;
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

/* False if it must wait for a round that allows more borrowing than `level`. */
static bool take_turn(struct kueue *kueue, struct waiter *waiter, int level, ruling_list *admitted)
{
    struct arena *own = arena_new(kueue->arena, struct arena);
    struct ruling ruling = kueue_judge(
        kueue, ticket_for(own, kueue->cluster, waiter->workload->doc, waiter->workload));

    if (ruling.hindrance != HINDRANCE_NONE || ruling.assignment.level > level) {
        arena_release(own);
        return ruling.hindrance != HINDRANCE_NONE;
    }
    arena_defer(kueue->arena, release_arena, own);
    admit(kueue, waiter, &ruling);
    vec_push(kueue->arena, admitted, ruling);
    return true;
}

/* Heads that borrow less go first: so each round lets in one more level of borrowing. */
ruling_list kueue_run(struct kueue *kueue, const struct ticket *last)
{
    ruling_list admitted = { 0 };
    bool deferred = true;

    for (int level = 0; deferred; level++) {
        bool *held_up = arena_alloc(kueue->arena, kueue->tree->queues.count, sizeof(bool));

        deferred = false;
        vec_each(waiter, &kueue->line) {
            if (waiter->served || held_up[waiter->queue->position] ||
                (last && !is_ahead(waiter, last)))
                continue;
            if (!take_turn(kueue, waiter, level, &admitted))
                deferred = held_up[waiter->queue->position] = true;
        }
    }
    return admitted;
}

const char *ruling_verdict(const struct ruling *ruling)
{
    if (ruling->hindrance != HINDRANCE_NONE)
        return "pending";
    return ruling->victims.count > 0 ? "preempts" : "admitted";
}

static bool uses_topology(const struct kueue *kueue, const struct ruling *ruling)
{
    bool found = false;

    doc_each(group, doc_at(ruling->queue->object->doc, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            found |= doc_at(flavor_spec(kueue->cluster, doc_text(flavor, "name")),
                            "topologyName") != NULL;
    vec_each(demand, &ruling->ticket->demands)
        found |= strstr(doc_dump(kueue->arena, doc_at(demand->set.pod, "metadata.annotations")),
                        "-topology\"") != NULL;
    return found;
}

void kueue_note_limits(const struct kueue *kueue, const struct ruling *ruling, string_list *notes)
{
    struct arena *arena = kueue->arena;
    string_list checks;
    struct error why;

    if (!ruling->queue)
        return;
    checks = queue_checks(arena, ruling->queue->object->doc);
    if (checks.count > 0)
        strings_add_once(
            arena, notes,
            arena_printf(arena, "the admission checks (%s) that follow the reservation of quota",
                         strings_phrase(arena, &checks, 4)));
    if (quota_root(ruling->queue)->shares_fairly)
        strings_add_once(arena, notes, "fair sharing");
    if (uses_topology(kueue, ruling))
        strings_add_once(arena, notes, "topology-aware scheduling");
    vec_each(demand, &ruling->ticket->demands)
        if (demand->pod->rules->device_claims.count > 0)
            strings_add_once(arena, notes, "the quota of dynamically allocated devices");
    if (!cluster_require(kueue->cluster, KINDS_KUEUE, &why))
        strings_add_once(arena, notes,
                         arena_printf(arena, "what could not be read: %s", why.message));
}
