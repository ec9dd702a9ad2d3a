#include "core/sim/kueue/cycle.h"

#include "core/base/quantity.h"
#include "core/sim/kueue/share.h"

#include <stdlib.h>

/* The head of one queue. */
struct entry {
    struct quota_node *queue;
    struct pending_workload *waiting; /* NULL for the newcomer */
    int64_t priority;
    timestamp_ms since;

    struct arena *arena;            /* of its result */
    struct admission_result result; /* without `info` until it has been tried */
    usage_list usage;               /* by which it is ranked */
    int level;
    bool done;

    /* In the tournament. */
    struct quota_node *at; /* the node that it stands for; NULL once it has lost */
    struct share share;
    bool borrows, is_ranked;
};

struct run {
    struct kueue *kueue;
    const struct workload_info *newcomer;
    struct quota_node *newcomers_queue; /* NULL unless it competes */
    bool newcomer_failed, is_over;
    admission_result_list admitted;

    /* Of the present cycle. */
    struct arena arena;
    VEC(struct entry) entries;
    VEC(struct entry) reserved;
    size_t admitted_before;
};

static void add_shape(struct buf *key, struct arena *arena, const json_t *doc,
                      const char *const *paths)
{
    for (const char *const *path = paths; *path; path++)
        key_add_text(key, doc_at(doc, *path) ? doc_dump(arena, doc_at(doc, *path)) : "");
}

static struct equivalence_class *class_of(struct kueue *kueue, struct pending_workload *waiting)
{
    static const char *const of_set[] = { "count", "minCount", "topologyRequest", NULL };
    static const char *const of_pod[] = {
        "nodeSelector", "affinity", "tolerations", "runtimeClassName", "overhead", "resources", NULL
    };
    static const char *const of_container[] = { "resources", "restartPolicy", NULL };
    struct equivalence_class **class;
    struct arena scratch = { 0 };
    struct buf key = { 0 };

    if (waiting->class)
        return waiting->class;
    key_add_text(&key, waiting->workload->id.namespace);
    key_add_number(&key, (int64_t)waiting->queue->position);
    key_add_number(&key, waiting->priority);
    doc_each(set, doc_at(waiting->workload->doc, "spec.podSets")) {
        const json_t *spec = doc_at(set, "template.spec");
        container_list containers = pod_containers(&scratch, spec);

        add_shape(&key, &scratch, set, of_set);
        add_shape(&key, &scratch, spec, of_pod);
        key_add_number(&key, (int64_t)json_array_size(doc_at(spec, "initContainers")));
        vec_each(container, &containers)
            add_shape(&key, &scratch, *container, of_container);
    }
    class = map_get(&kueue->classes, buf_text(&key));
    if (!class) {
        class = map_put(kueue->arena, &kueue->classes, arena_strdup(kueue->arena, buf_text(&key)));
        *class = arena_new(kueue->arena, struct equivalence_class);
        vec_push(kueue->arena, &kueue->pending[waiting->queue->position].classes, *class);
    }
    buf_release(&key);
    arena_release(&scratch);
    return waiting->class = *class;
}

/* The first of its lacks that has eased enough for another try; NULL if none has. */
static const struct lack *eased_lack(const struct equivalence_class *class,
                                     const struct quota_node *queue)
{
    vec_each(lack, &class->lacks) {
        int64_t balance = quota_balance(queue, lack->pair);

        if (class->must_be_tried || balance >= lack->amount ||
            (class->may_preempt && balance > lack->most_free))
            return lack;
    }
    return NULL;
}

/* With as few pods as the set would settle for. */
static int64_t least_wanted(const struct set_assignment *set, const struct no_fit_reason *no_fit)
{
    if (set->request->least >= set->count)
        return quantity_add(no_fit->earlier, no_fit->wanted);
    return no_fit->wanted / set->count * set->request->least;
}

/* Whether more free quota could get the set into that flavor. */
static bool is_within_capacity(const struct set_assignment *set, const char *flavor)
{
    vec_each(no_fit, &set->no_fit_reasons)
        if (no_fit->type == NO_FIT_CAPACITY && streq(no_fit->flavor, flavor) &&
            least_wanted(set, no_fit) > no_fit->there)
            return false;
    return true;
}

static void note_lacks(const struct kueue *kueue, const struct entry *entry,
                       const struct set_assignment *set, const struct equivalence_class *before)
{
    struct equivalence_class *class = entry->waiting->class;

    vec_each(no_fit, &set->no_fit_reasons) {
        size_t pair = quota_tree_pair(kueue->tree, no_fit->flavor, no_fit->resource);
        struct lack lack = { pair, least_wanted(set, no_fit) };

        if (no_fit->type == NO_FIT_PLACEMENT && entry->result.assignment.mode != MODE_NO_FIT)
            vec_each(assigned, &set->flavors)
                *vec_add(kueue->arena, &class->lacks) =
                    (struct lack){ assigned->pair, assigned->amount, INT64_MAX };
        if (pair == NO_PAIR || !is_within_capacity(set, no_fit->flavor))
            continue;
        lack.most_free = quota_balance(entry->queue, pair);
        vec_each(old, &before->lacks)
            if (old->pair == pair)
                lack.most_free = max_int64(lack.most_free, old->most_free);
        vec_push(kueue->arena, &class->lacks, lack);
    }
}

static void set_aside(struct run *run, const struct entry *entry)
{
    const struct admission_result *result = &entry->result;
    struct equivalence_class *class = entry->waiting ? entry->waiting->class : NULL, before;

    if (!class) {
        run->newcomer_failed = true;
        return;
    }
    class->set_aside = true;
    if (!result->info)
        return;
    before = *class;
    *class = (struct equivalence_class){ before.first, before.arena, .set_aside = true,
                                         .may_preempt = queue_preempts(entry->queue),
                                         .lacks_more = result->retries > 0 ||
                                                       result->assignment.sets.count > 1 ||
                                                       result->assignment.placements.count > 0 };
    vec_each(set, &result->assignment.sets)
        note_lacks(run->kueue, entry, set, &before);
}

/* The first in the queue that is neither admitted nor set aside, or NULL. */
static struct pending_workload *first_waiting(const struct run *run, const struct quota_node *queue)
{
    struct pending_queue *pending = &run->kueue->pending[queue->position];

    for (; pending->next < pending->workloads.count; pending->next++) {
        struct pending_workload *waiting = pending->workloads.items[pending->next];

        if (waiting->served || (run->newcomer && waiting->workload == run->newcomer->workload))
            continue;
        if (!class_of(run->kueue, waiting)->set_aside)
            return waiting;
        if (kueue_is_held_up_by(run->kueue, waiting))
            break;
    }
    return NULL;
}

/* Without fair sharing, a newcomer lets all that are ahead of it go first, and overtakes nobody. */
static bool find_head(const struct run *run, struct quota_node *queue, struct entry *entry)
{
    struct pending_workload *waiting = first_waiting(run, queue);
    bool is_behind = waiting && run->newcomer && !is_ahead_of(waiting, run->newcomer);

    if (queue == run->newcomers_queue && (!waiting || is_behind)) {
        *entry = (struct entry){ queue, NULL, run->newcomer->priority, run->newcomer->since };
        if (!run->newcomer_failed)
            return true;
        if (queue_is_strict(queue->object->doc))
            return false;
    }
    if (!waiting || (is_behind && !run->kueue->tree->config.fair_strategies))
        return false;
    *entry = (struct entry){ queue, waiting, waiting->priority, waiting->since };
    return true;
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

/* Reading a Workload costs more than trying it, and a head may be tried many times. */
static const struct workload_info *info_of(struct kueue *kueue,
                                           const struct pending_workload *waiting)
{
    struct equivalence_class *class = waiting->class;

    if (class->first && class->first->workload == waiting->workload)
        return class->first;
    if (!class->arena)
        arena_defer(kueue->arena, release_arena,
                    class->arena = arena_new(kueue->arena, struct arena));
    arena_release(class->arena);
    return class->first = workload_info_for(class->arena, kueue->cluster, waiting->workload->doc,
                                            waiting->workload);
}

static void try_entry(struct run *run, struct entry *entry)
{
    struct workload_info *info;

    if (!entry->arena)
        entry->arena = arena_new(run->kueue->arena, struct arena);
    info = arena_new(entry->arena, struct workload_info);
    *info = *(entry->waiting ? info_of(run->kueue, entry->waiting) : run->newcomer);
    info->arena = entry->arena;
    run->kueue->tries++;
    entry->result = kueue_try(run->kueue, info);
    entry->usage = entry->result.assignment.usage;
    entry->level = entry->result.assignment.level;
}

/* Many may want what one Workload gave back, so such a head is tried only once its turn comes. */
static void nominate(struct run *run, struct entry *entry)
{
    const struct lack *lack =
        entry->waiting ? eased_lack(entry->waiting->class, entry->queue) : NULL;

    if (!lack) {
        try_entry(run, entry);
        /* Each retry with later flavors takes Kueue a cycle. */
        if (entry->waiting && entry->waiting->cycles < entry->result.retries) {
            entry->waiting->cycles++;
            entry->done = true;
        }
        return;
    }
    usage_add(&run->arena, &entry->usage, lack->pair, lack->amount);
    entry->level = quota_lender(entry->queue, lack->pair, lack->amount)->height;
}

/* By the node that it stands for, as that would be with the entry admitted. */
static void rank(const struct run *run, struct entry *entry)
{
    bool is_own = entry->at == entry->queue;

    if (!run->kueue->tree->config.fair_strategies || (is_own && entry->is_ranked))
        return;
    quota_charge_queue(entry->queue, &entry->usage, 1);
    entry->share = dominant_share(run->kueue->tree, entry->at);
    entry->borrows = false;
    vec_each(wanted, &entry->usage)
        entry->borrows |= wanted->amount > 0 && !quota_covers(entry->at, wanted->pair, 0);
    quota_charge_queue(entry->queue, &entry->usage, -1);
    entry->is_ranked = is_own;
}

static bool goes_first(const struct run *run, const struct entry *a, const struct entry *b)
{
    int order = a->level - b->level;

    if (run->kueue->tree->config.fair_strategies)
        order =
            a->borrows != b->borrows ? a->borrows - b->borrows : share_compare(a->share, b->share);
    if (order != 0)
        return order < 0;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->since < b->since;
}

/* Each cohort of this height passes on the best of its children's heads. False if none is left to
 * climb. */
static bool play_round(struct run *run, struct entry **winners, int height)
{
    bool climbing = false;

    vec_each(entry, &run->entries) {
        struct entry **winner;

        if (!entry->at || !entry->at->parent || entry->at->parent->height != height)
            continue;
        rank(run, entry);
        winner = &winners[entry->at->parent->index];
        if (*winner && !goes_first(run, entry, *winner)) {
            entry->at = NULL;
            continue;
        }
        if (*winner)
            (*winner)->at = NULL;
        *winner = entry;
    }
    vec_each(entry, &run->entries) {
        if (entry->at && entry->at->parent && entry->at->parent->height == height) {
            entry->at = entry->at->parent;
            winners[entry->at->index] = NULL;
        }
        climbing |= entry->at && entry->at->parent;
    }
    return climbing;
}

/* A head that waits for quota of its own keeps borrowers off that for the rest of the cycle. */
static void reserve_for_cycle(struct run *run, const struct entry *entry)
{
    struct entry *reserved;

    if (entry->result.inadmissible != INADMISSIBLE_FLAVORS ||
        entry->result.assignment.mode == MODE_NO_FIT || entry->queue->reclaims == POLICY_ANY)
        return;
    reserved = vec_add(&run->arena, &run->reserved);
    reserved->queue = entry->queue;
    vec_each(wanted, &entry->usage) {
        const struct quota *quota = &entry->queue->quotas[wanted->pair];
        int64_t most = entry->level == 0 ? quota->nominal
                       : quota->borrowing_limit == NO_LIMIT
                           ? INT64_MAX
                           : quantity_add(quota->nominal, quota->borrowing_limit);

        usage_add(&run->arena, &reserved->usage, wanted->pair,
                  clamp_int64(most - quota->used, 0, wanted->amount));
    }
    quota_charge_queue(reserved->queue, &reserved->usage, 1);
}

static bool still_fits(const struct entry *entry)
{
    vec_each(wanted, &entry->usage)
        if (wanted->amount > quota_available(entry->queue, wanted->pair))
            return false;
    return true;
}

static void admit(struct run *run, struct entry *entry)
{
    struct kueue *kueue = run->kueue;

    vec_each(victim, &entry->result.victims)
        quota_release(victim->admitted);
    quota_tree_reserve(kueue->tree, admitted_as(&entry->result, entry->waiting->workload),
                       entry->waiting->position);
    entry->waiting->served = true;
    vec_push(kueue->arena, &run->admitted, entry->result);
    arena_defer(kueue->arena, release_arena, entry->arena);
    entry->arena = entry->waiting->class->arena = NULL;
    entry->waiting->class->first = NULL;
    vec_each(other, &run->entries)
        other->is_ranked &= entry->result.victims.count == 0;
}

/* One that no longer fits, or only meets what is reserved for now, is its queue's head again in the
 * next cycle. */
static void take_turn(struct run *run, struct entry *entry)
{
    const struct admission_result *result = &entry->result;
    bool has_changed = run->admitted.count > run->admitted_before;

    entry->done = true;
    if (!result->info || (has_changed && result->inadmissible == ADMISSIBLE &&
                          result->victims.count + result->assignment.placements.count > 0)) {
        try_entry(run, entry);
        if (result->inadmissible != ADMISSIBLE && run->reserved.count > 0)
            return;
    }
    if (result->inadmissible != ADMISSIBLE) {
        set_aside(run, entry);
        reserve_for_cycle(run, entry);
    } else if (result->victims.count > 0 || still_fits(entry)) {
        if (entry->waiting)
            admit(run, entry);
        else
            run->is_over = true;
    }
}

/* Sets aside what has lost its chance. False if no entry is left that could be admitted. */
static bool enter_tournament(struct run *run)
{
    bool has_hope = false;

    vec_each(entry, &run->entries) {
        if (!entry->done && !entry->result.info &&
            !eased_lack(entry->waiting->class, entry->queue)) {
            if (run->reserved.count == 0)
                set_aside(run, entry);
            entry->done = true;
        }
        entry->at = entry->done ? NULL : entry->queue;
        has_hope |= !entry->done && entry->result.inadmissible == ADMISSIBLE;
    }
    return has_hope && !run->is_over;
}

static void end_cycle(struct run *run)
{
    vec_each(reserved, &run->reserved)
        quota_charge_queue(reserved->queue, &reserved->usage, -1);
    vec_each(entry, &run->entries) {
        if (!entry->done && entry->result.inadmissible != ADMISSIBLE)
            set_aside(run, entry);
        if (entry->arena)
            arena_release(entry->arena);
    }
    arena_release(&run->arena);
    run->entries = (__typeof__(run->entries)){ 0 };
    run->reserved = (__typeof__(run->reserved)){ 0 };
}

/* False if no queue had a head. */
static bool run_cycle(struct run *run, struct entry **winners)
{
    struct entry head;

    vec_each(queue, &run->kueue->tree->queues) {
        if (!find_head(run, *queue, &head))
            continue;
        nominate(run, &head);
        vec_push(&run->arena, &run->entries, head);
    }
    if (run->entries.count == 0)
        return false;
    run->admitted_before = run->admitted.count;
    while (enter_tournament(run)) {
        for (int height = 1; play_round(run, winners, height); height++)
            continue;
        vec_each(entry, &run->entries)
            if (entry->at)
                take_turn(run, entry);
    }
    end_cycle(run);
    return !run->is_over;
}

admission_result_list kueue_run(struct kueue *kueue, const struct workload_info *newcomer)
{
    struct run run = { kueue, newcomer };
    struct entry **winners = xcalloc(kueue->tree->node_count + 1, sizeof(struct entry *));

    if (newcomer && kueue->tree->config.fair_strategies)
        run.newcomers_queue = kueue_try(kueue, newcomer).queue;
    while (run_cycle(&run, winners))
        continue;
    free(winners);
    return run.admitted;
}

void kueue_requeue_after(struct kueue *kueue, const struct admitted_workload *released)
{
    /* Queues of different cohorts may place pods on the same nodes. */
    const quota_node_list *queues =
        released->leaves.count > 0 ? &kueue->tree->queues : &quota_root(released->queue)->queues;

    vec_each(queue, queues) {
        struct pending_queue *pending = &kueue->pending[(*queue)->position];

        vec_each(entry, &pending->classes) {
            struct equivalence_class *class = *entry;

            class->must_be_tried |=
                class->lacks_more || (class->may_preempt && *queue == released->queue);
            if (!class->set_aside || !(class->lacks_more || eased_lack(class, *queue)))
                continue;
            class->set_aside = false;
            pending->next = 0;
        }
    }
}

void kueue_requeue_victim(struct kueue *kueue, const struct admitted_workload *victim)
{
    struct pending_queue *pending = &kueue->pending[victim->queue->position];
    struct pending_workload *waiting = arena_new(kueue->arena, struct pending_workload);
    const struct object *workload = victim->workload;
    size_t at = pending->workloads.count;

    *waiting = (struct pending_workload){
        workload, victim->queue, victim->priority, as_workload(workload)->since,
        cluster_position(kueue->cluster, KIND_WORKLOAD, workload->id.namespace, workload->id.name)
    };
    vec_push(kueue->arena, &pending->workloads, waiting);
    for (; at > 0 && compare_pending(waiting, pending->workloads.items[at - 1]) < 0; at--)
        pending->workloads.items[at] = pending->workloads.items[at - 1];
    pending->workloads.items[at] = waiting;
    pending->passed = pending->next = 0;
}
