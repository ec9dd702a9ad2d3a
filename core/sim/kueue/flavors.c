#include "core/sim/kueue/flavors.h"

#include "core/base/quantity.h"

/* One attempt's search for flavors. */
struct search {
    struct arena *arena;
    const struct quota_tree *tree;
    const struct quota_node *queue;
    const struct ticket *ticket;
    const json_t *fungibility;
    struct assignment result;
};

struct rank {
    enum mode mode;
    int level;
};

/* The resources of one group, in one flavor. */
struct offer {
    struct rank rank; /* that of its worst resource */
    int level;        /* the highest */
    grant_list grants;
};

static bool says(const struct search *search, const char *field, const char *word)
{
    return streq(doc_text(search->fungibility, field), word);
}

static bool is_better(const struct search *search, struct rank a, struct rank b)
{
    bool both_usable = a.mode > MODE_NO_CANDIDATES && b.mode > MODE_NO_CANDIDATES;

    if (a.mode == b.mode)
        return a.mode != MODE_NO_FIT && a.level < b.level;
    if (both_usable && a.level != b.level && says(search, "preference", "PreemptionOverBorrowing"))
        return a.level < b.level;
    return a.mode > b.mode;
}

static bool ends_search(const struct search *search, struct rank rank)
{
    bool content_to_preempt = says(search, "whenCanPreempt", "MayStopSearch") ||
                              says(search, "whenCanPreempt", "Preempt");

    return rank.mode > MODE_NO_CANDIDATES && (rank.mode == MODE_FIT || content_to_preempt) &&
           (rank.level == 0 || !says(search, "whenCanBorrow", "TryNextFlavor"));
}

static struct rank rank_by_preemption(const struct search *search, struct share share)
{
    share_list only = { &share, 1 };
    victim_list victims = find_victims(
        search->arena, &(struct newcomer){ search->ticket, search->queue, only, only });
    struct rank rank = { victims.count ? MODE_RECLAIM : MODE_NO_CANDIDATES };

    vec_each(victim, &victims) {
        rank.mode = victim->claim == CLAIM_HOME ? MODE_PREEMPT : rank.mode;
        holder_release(victim->holder);
    }
    rank.level = quota_lender(search->queue, share.pair, share.amount)->height;
    vec_each(victim, &victims)
        holder_restore(victim->holder);
    return rank;
}

static struct rank rank_grant(const struct search *search, const struct grant *grant,
                              lack_list *lacks)
{
    const struct quota_node *queue = search->queue;
    struct lack lack = {
        .type = LACK_CAPACITY,
        .resource = grant->resource,
        .flavor = grant->flavor,
        .earlier = shares_get(&search->result.usage, grant->pair),
        .wanted = grant->amount,
        .there = quota_capacity(queue, grant->pair),
    };
    int64_t amount = quantity_add(lack.earlier, lack.wanted);
    const struct quota_node *lender = quota_lender(queue, grant->pair, amount);

    if (amount <= lack.there) {
        lack.type = LACK_UNUSED;
        lack.there = quota_available(queue, grant->pair);
    }
    if (amount <= lack.there)
        return (struct rank){ MODE_FIT, lender->height };
    vec_push(search->arena, lacks, lack);
    if (lack.type == LACK_UNUSED && (amount <= queue->quotas[grant->pair].nominal ||
                                     lender->parent || queue_preempts_while_borrowing(queue)))
        return rank_by_preemption(search, (struct share){ grant->pair, amount });
    return (struct rank){ MODE_NO_FIT };
}

/* Only the conditions on the flavor's own keys count, so a term without any matches. */
static bool labels_suit(struct arena *arena, const label_map *labels, const struct pod *pod)
{
    vec_each(wanted, &pod->node_selector)
        if (labels_get(labels, wanted->key) &&
            !streq(labels_get(labels, wanted->key), wanted->value))
            return false;
    vec_each(term, &pod->rules->node_affinity) {
        struct selector own = { 0 };

        vec_each(requirement, &term->requirements)
            if (!requirement->on_name && labels_get(labels, requirement->key))
                vec_push(arena, &own.requirements, *requirement);
        if (selector_matches_labels(&own, labels))
            return true;
    }
    return pod->rules->node_affinity.count == 0;
}

static bool flavor_suits(const struct search *search, const char *name, const struct pod *pod,
                         lack_list *lacks)
{
    struct arena *arena = search->arena;
    const json_t *spec = flavor_spec(search->tree->cluster, name);
    taint_list taints = taints_decode(arena, doc_at(spec, "nodeTaints"));
    toleration_list tolerations = tolerations_decode(arena, doc_at(spec, "tolerations"));
    label_map labels = labels_decode(arena, doc_at(spec, "nodeLabels"));
    const struct taint *taint;

    vec_each(toleration, &pod->tolerations)
        vec_push(arena, &tolerations, *toleration);
    taint = taints_blocking(&taints, &tolerations);
    if (taint)
        vec_push(arena, lacks, ((struct lack){ LACK_TAINT, "", name, *taint }));
    else if (!labels_suit(arena, &labels, pod))
        vec_push(arena, lacks, ((struct lack){ LACK_AFFINITY, "", name }));
    else
        return true;
    return false;
}

static struct offer make_offer(const struct search *search, const json_t *group, const char *flavor,
                               const resource_list *requests, lack_list *lacks)
{
    struct offer offer = { { MODE_FIT } };

    vec_each(request, requests) {
        struct grant grant = { request->name, flavor, request->amount,
                               quota_tree_pair(search->tree, flavor, request->name) };
        struct rank rank;

        if (queue_group_for(search->queue->object->doc, request->name) != group)
            continue;
        rank = rank_grant(search, &grant, lacks);
        grant.mode = rank.mode;
        if (is_better(search, offer.rank, rank))
            offer.rank = rank;
        if (rank.level > offer.level)
            offer.level = rank.level;
        vec_push(search->arena, &offer.grants, grant);
    }
    return offer;
}

/* Adds the best flavor of the group to the set; false if none will do. */
static bool search_group(struct search *search, const json_t *group, size_t start,
                         const resource_list *requests, struct set_assignment *set)
{
    const json_t *flavors = doc_at(group, "flavors");
    struct offer best = { { MODE_NO_FIT } };
    lack_list lacks = { 0 };
    size_t next = start;

    for (bool done = false; !done && next < json_array_size(flavors); next++) {
        const char *flavor = doc_text(json_array_get(flavors, next), "name");
        struct offer offer;

        if (!flavor_suits(search, flavor, set->demand->pod, &lacks))
            continue;
        offer = make_offer(search, group, flavor, requests, &lacks);
        done = ends_search(search, offer.rank);
        if (done || is_better(search, offer.rank, best.rank))
            best = offer;
    }
    if (best.rank.mode == MODE_NO_FIT) {
        set->lacks = lacks;
        return false;
    }
    vec_each(grant, &best.grants) {
        grant->resume = next < json_array_size(flavors) ? next : 0;
        vec_push(search->arena, &set->grants, *grant);
    }
    for (size_t i = 0; best.rank.mode != MODE_FIT && i < lacks.count; i++)
        vec_push(search->arena, &set->lacks, lacks.items[i]);
    if (best.level > search->result.level)
        search->result.level = best.level;
    return true;
}

/* Kueue keeps requests in this order, which decides the failure that it reports. */
static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = text_hash(TEXT_HASH_START, ((const struct resource *)left)->name);
    uint64_t b = text_hash(TEXT_HASH_START, ((const struct resource *)right)->name);

    return (a > b) - (a < b);
}

static const struct grant *grant_for(const struct set_assignment *set, const char *resource)
{
    for (size_t i = 0; set && i < set->grants.count; i++)
        if (streq(set->grants.items[i].resource, resource))
            return &set->grants.items[i];
    return NULL;
}

static bool assign_set(struct search *search, struct set_assignment *set,
                       const struct set_assignment *previous)
{
    const json_t *queue = search->queue->object->doc;
    resource_list requests = { 0 };

    resources_add(search->arena, &requests, &set->demand->each, set->count);
    if (queue_group_for(queue, "pods"))
        resources_set(search->arena, &requests, "pods", set->count);
    vec_sort(&requests, compare_hashes);
    vec_each(request, &requests) {
        const json_t *group = queue_group_for(queue, request->name);
        const struct grant *before = grant_for(previous, request->name);

        if (grant_for(set, request->name) || (!group && request->amount == 0))
            continue;
        if (!group) {
            set->lacks.count = 0;
            vec_push(
                search->arena, &set->lacks,
                ((struct lack){ LACK_UNCOVERED, request->name, "", .wanted = request->amount }));
            return false;
        }
        if (!search_group(search, group, before ? before->resume : 0, &requests, set))
            return false;
    }
    return true;
}

struct assignment assign_flavors(struct arena *arena, const struct quota_tree *tree,
                                 const struct quota_node *queue, const struct ticket *ticket,
                                 const int64_t *counts, const struct assignment *previous)
{
    struct search search = {
        .arena = arena,
        .tree = tree,
        .queue = queue,
        .ticket = ticket,
        .fungibility = doc_at(queue->object->doc, "spec.flavorFungibility"),
        .result.mode = MODE_FIT,
    };
    struct assignment *result = &search.result;

    for (size_t i = 0; i < ticket->demands.count && result->mode != MODE_NO_FIT; i++) {
        struct set_assignment set = { &ticket->demands.items[i], counts[i] };

        if (!assign_set(&search, &set,
                        previous && i < previous->sets.count ? &previous->sets.items[i] : NULL)) {
            set.grants.count = 0;
            result->mode = MODE_NO_FIT;
        }
        vec_each(grant, &set.grants) {
            if (grant->mode < result->mode)
                result->mode = grant->mode;
            shares_add(arena, &result->usage, grant->pair, grant->amount);
        }
        vec_push(arena, &result->sets, set);
    }
    return *result;
}

static const char *lack_text(struct arena *arena, const struct lack *lack)
{
    const char *resource = lack->resource;

    switch (lack->type) {
    case LACK_UNCOVERED:
        return arena_printf(arena, "resource %s unavailable in ClusterQueue", resource);
    case LACK_TAINT:
        return arena_printf(arena, "untolerated taint {%s %s %s <nil>} in flavor %s",
                            lack->taint.key, lack->taint.value, effect_name(lack->taint.effect),
                            lack->flavor);
    case LACK_AFFINITY:
        return arena_printf(arena, "flavor %s doesn't match node affinity", lack->flavor);
    case LACK_CAPACITY:
        return arena_printf(arena,
                            "insufficient quota for %s in flavor %s, previously considered podsets "
                            "requests (%s) + current podset request (%s) > maximum capacity (%s)",
                            resource, lack->flavor, amount_format(arena, resource, lack->earlier),
                            amount_format(arena, resource, lack->wanted),
                            amount_format(arena, resource, lack->there));
    case LACK_UNUSED:
        break;
    }
    return arena_printf(
        arena, "insufficient unused quota for %s in flavor %s, %s more needed", resource,
        lack->flavor,
        amount_format(arena, resource, quantity_add(lack->earlier, lack->wanted) - lack->there));
}

const char *assignment_message(struct arena *arena, const struct assignment *assignment)
{
    string_list sets = { 0 };

    vec_each(set, &assignment->sets) {
        string_list items = { 0 };

        vec_each(lack, &set->lacks)
            vec_push(arena, &items, lack_text(arena, lack));
        strings_sort_bytewise(&items);
        if (items.count > 0)
            vec_push(arena, &sets,
                     arena_printf(arena, "couldn't assign flavors to pod set %s: %s",
                                  set->demand->set.name, strings_join(arena, &items, ", ")));
    }
    return strings_join(arena, &sets, "; ");
}

json_t *assigned_pod(struct arena *arena, const struct cluster *cluster,
                     const struct set_assignment *set)
{
    json_t *pod = doc_copy(arena, set->demand->set.pod);

    if (!json_is_array(doc_at(pod, "spec.tolerations")))
        doc_set(pod, "spec.tolerations", json_array());
    vec_each(grant, &set->grants) {
        const json_t *spec = flavor_spec(cluster, grant->flavor);
        label_map labels = labels_decode(arena, doc_at(spec, "nodeLabels"));

        labels_store(arena, &labels, pod, "spec.nodeSelector");
        json_array_extend(doc_at(pod, "spec.tolerations"), doc_at(spec, "tolerations"));
    }
    return pod;
}
