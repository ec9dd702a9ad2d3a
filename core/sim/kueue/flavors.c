#include "core/sim/kueue/flavors.h"

#include "core/base/quantity.h"

/* One attempt's search for flavors. */
struct flavor_search {
    struct arena *arena;
    struct quota_tree *tree;
    struct quota_node *queue;
    const struct workload_info *info;
    const json_t *fungibility;
    struct assignment result;
};

struct rank {
    enum fit_mode mode;
    int level;
};

/* The resources of one group, in one flavor. */
struct flavor_attempt {
    struct rank rank; /* that of its worst resource */
    int level;        /* the highest */
    flavor_assignment_list flavors;
};

static bool says(const struct flavor_search *search, const char *field, const char *word)
{
    return streq(doc_text(search->fungibility, field), word);
}

static bool is_better(const struct flavor_search *search, struct rank a, struct rank b)
{
    bool both_usable = a.mode > MODE_NO_CANDIDATES && b.mode > MODE_NO_CANDIDATES;

    if (a.mode == b.mode)
        return a.mode != MODE_NO_FIT && a.level < b.level;
    if (both_usable && a.level != b.level && says(search, "preference", "PreemptionOverBorrowing"))
        return a.level < b.level;
    return a.mode > b.mode;
}

static bool ends_search(const struct flavor_search *search, struct rank rank)
{
    bool content_to_preempt = says(search, "whenCanPreempt", "MayStopSearch") ||
                              says(search, "whenCanPreempt", "Preempt");

    return rank.mode > MODE_NO_CANDIDATES && (rank.mode == MODE_FIT || content_to_preempt) &&
           (rank.level == 0 || !says(search, "whenCanBorrow", "TryNextFlavor"));
}

static struct rank rank_by_preemption(const struct flavor_search *search, struct usage_entry entry)
{
    usage_list only = { &entry, 1 };
    victim_list victims =
        find_victims(search->arena,
                     &(struct preemptor){ search->tree, search->info, search->queue, only, only });
    struct rank rank = { victims.count ? MODE_RECLAIM : MODE_NO_CANDIDATES };

    vec_each(victim, &victims) {
        rank.mode = victim->reason == PREEMPT_IN_QUEUE ? MODE_PREEMPT : rank.mode;
        quota_release(victim->admitted);
    }
    rank.level = quota_lender(search->queue, entry.pair, entry.amount)->height;
    vec_each(victim, &victims)
        quota_restore(victim->admitted);
    return rank;
}

static struct rank rank_assignment(const struct flavor_search *search,
                                   const struct flavor_assignment *assigned,
                                   no_fit_list *no_fit_reasons)
{
    const struct quota_node *queue = search->queue;
    struct no_fit_reason no_fit = {
        .type = NO_FIT_CAPACITY,
        .resource = assigned->resource,
        .flavor = assigned->flavor,
        .earlier = usage_get(&search->result.usage, assigned->pair),
        .wanted = assigned->amount,
        .there = quota_capacity(queue, assigned->pair),
    };
    int64_t amount = quantity_add(no_fit.earlier, no_fit.wanted);
    const struct quota_node *lender = quota_lender(queue, assigned->pair, amount);

    if (amount <= no_fit.there) {
        no_fit.type = NO_FIT_UNUSED;
        no_fit.there = quota_available(queue, assigned->pair);
    }
    if (amount <= no_fit.there)
        return (struct rank){ MODE_FIT, lender->height };
    vec_push(search->arena, no_fit_reasons, no_fit);
    if (no_fit.type == NO_FIT_UNUSED &&
        (amount <= queue->quotas[assigned->pair].nominal || lender->parent ||
         queue_preempts_while_borrowing(search->tree, queue)))
        return rank_by_preemption(search, (struct usage_entry){ assigned->pair, amount });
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

static bool flavor_suits(const struct flavor_search *search, const char *name,
                         const struct pod *pod, no_fit_list *no_fit_reasons)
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
        vec_push(arena, no_fit_reasons, ((struct no_fit_reason){ NO_FIT_TAINT, "", name, *taint }));
    else if (!labels_suit(arena, &labels, pod))
        vec_push(arena, no_fit_reasons, ((struct no_fit_reason){ NO_FIT_AFFINITY, "", name }));
    else
        return true;
    return false;
}

static bool covers_any(const struct flavor_search *search, const json_t *group,
                       const resource_list *requests)
{
    vec_each(request, requests)
        if (queue_group_for(search->queue->object->doc, request->name) == group)
            return true;
    return false;
}

static bool topology_suits(const struct flavor_search *search, const json_t *group,
                           const char *flavor, const struct pod_set_request *request,
                           no_fit_list *no_fit_reasons)
{
    bool has_one = doc_at(flavor_spec(search->tree->cluster, flavor), "topologyName") != NULL;
    const struct topology *topology =
        has_one ? topology_of_flavor(search->tree->topologies, flavor) : NULL;
    const char *objection = NULL;

    if (request->topology.mode == TOPOLOGY_NONE)
        objection = has_one && !search->queue->only_topologies
                        ? "supports only TopologyAwareScheduling"
                        : NULL;
    else if (!has_one && covers_any(search, group, &request->on_node))
        objection = "does not support TopologyAwareScheduling";
    else if (topology && !topology_has_levels(topology, &request->topology))
        objection = "does not contain the requested level";
    if (objection)
        *vec_add(search->arena, no_fit_reasons) =
            (struct no_fit_reason){ NO_FIT_TOPOLOGY_MISMATCH, "", flavor,
                                    .text = arena_printf(search->arena, "Flavor \"%s\" %s", flavor,
                                                         objection) };
    return !objection;
}

static struct flavor_attempt make_offer(const struct flavor_search *search, const json_t *group,
                                        const char *flavor, const resource_list *requests,
                                        no_fit_list *no_fit_reasons)
{
    struct flavor_attempt offer = { { MODE_FIT } };

    vec_each(request, requests) {
        struct flavor_assignment assigned = { request->name, flavor, request->amount,
                                              quota_tree_pair(search->tree, flavor,
                                                              request->name) };
        struct rank rank;

        if (queue_group_for(search->queue->object->doc, request->name) != group)
            continue;
        rank = rank_assignment(search, &assigned, no_fit_reasons);
        assigned.mode = rank.mode;
        if (is_better(search, offer.rank, rank))
            offer.rank = rank;
        if (rank.level > offer.level)
            offer.level = rank.level;
        vec_push(search->arena, &offer.flavors, assigned);
    }
    return offer;
}

/* Adds the best flavor of the group to the set; false if none will do. */
static bool search_group(struct flavor_search *search, const json_t *group, size_t start,
                         const resource_list *requests, struct set_assignment *set)
{
    const json_t *flavors = doc_at(group, "flavors");
    struct flavor_attempt best = { { MODE_NO_FIT } };
    no_fit_list no_fit_reasons = { 0 };
    size_t next = start;

    for (bool done = false; !done && next < json_array_size(flavors); next++) {
        const char *flavor = doc_text(json_array_get(flavors, next), "name");
        struct flavor_attempt offer;

        if (!topology_suits(search, group, flavor, set->request, &no_fit_reasons) ||
            !flavor_suits(search, flavor, set->request->pod, &no_fit_reasons))
            continue;
        offer = make_offer(search, group, flavor, requests, &no_fit_reasons);
        done = ends_search(search, offer.rank);
        if (done || is_better(search, offer.rank, best.rank))
            best = offer;
    }
    if (best.rank.mode == MODE_NO_FIT) {
        set->no_fit_reasons = no_fit_reasons;
        return false;
    }
    vec_each(assigned, &best.flavors) {
        assigned->resume = next < json_array_size(flavors) ? next : 0;
        vec_push(search->arena, &set->flavors, *assigned);
    }
    for (size_t i = 0; best.rank.mode != MODE_FIT && i < no_fit_reasons.count; i++)
        vec_push(search->arena, &set->no_fit_reasons, no_fit_reasons.items[i]);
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

static const struct flavor_assignment *assignment_for(const struct set_assignment *set,
                                                      const char *resource)
{
    for (size_t i = 0; set && i < set->flavors.count; i++)
        if (streq(set->flavors.items[i].resource, resource))
            return &set->flavors.items[i];
    return NULL;
}

static bool assign_set(struct flavor_search *search, struct set_assignment *set,
                       const struct set_assignment *previous)
{
    const json_t *queue = search->queue->object->doc;
    resource_list requests = { 0 };

    resources_add(search->arena, &requests, &set->request->each, set->count);
    if (queue_group_for(queue, "pods"))
        resources_set(search->arena, &requests, "pods", set->count);
    vec_sort(&requests, compare_hashes);
    vec_each(request, &requests) {
        const json_t *group = queue_group_for(queue, request->name);
        const struct flavor_assignment *before = assignment_for(previous, request->name);

        if (assignment_for(set, request->name) ||
            (!group && (request->amount == 0 || search->tree->config.ignores_undeclared)))
            continue;
        if (!group) {
            set->no_fit_reasons.count = 0;
            vec_push(search->arena, &set->no_fit_reasons,
                     ((struct no_fit_reason){ NO_FIT_UNCOVERED, request->name, "",
                                              .wanted = request->amount }));
            return false;
        }
        if (!search_group(search, group, before ? before->resume : 0, &requests, set))
            return false;
    }
    return true;
}

/* Adds the set to the placements. False if Kueue cannot tell in which topology it belongs. */
static bool request_placement(struct flavor_search *search, struct set_assignment *set)
{
    struct arena *arena = search->arena;
    const struct cluster *cluster = search->tree->cluster;
    const json_t *queue = search->queue->object->doc;
    const struct topology *topology;
    string_list flavors = { 0 };

    vec_each(assigned, &set->flavors)
        if (doc_at(flavor_spec(cluster, assigned->flavor), "topologyName"))
            strings_add_once(arena, &flavors, assigned->flavor);
    strings_sort_bytewise(&flavors);
    if (flavors.count != 1) {
        *vec_add(arena, &set->no_fit_reasons) = (struct no_fit_reason){
            NO_FIT_ERROR, "", "",
            .text = flavors.count == 0
                        ? "no TAS flavor assigned"
                        : arena_printf(arena, "more than one TAS flavor assigned: %s",
                                       strings_join(arena, &flavors, ", "))
        };
        return false;
    }
    if (queue_has_check_by(arena, cluster, queue, MULTI_KUEUE) ||
        queue_has_check_by(arena, cluster, queue, PROVISIONING_REQUEST))
        return true;
    topology = topology_of_flavor(search->tree->topologies, flavors.items[0]);
    if (topology && topologies_can_place(cluster))
        *vec_add(arena, &search->result.placements) =
            (struct placement){ topology, set->request, set->count };
    else
        search->result.placement_unknown = true;
    return true;
}

static int compare_placements(const void *left, const void *right)
{
    const struct placement *a = left, *b = right;
    int order = strcmp(a->topology->flavor, b->topology->flavor);

    return order ? order : (a->request > b->request) - (a->request < b->request);
}

static struct set_assignment *set_of(const struct assignment *assignment,
                                     const struct placement *placement)
{
    return &assignment->sets.items[placement->request - assignment->sets.items->request];
}

bool assignment_place(struct arena *arena, struct assignment *assignment)
{
    const struct placement *failed = place_pod_sets(arena, &assignment->placements, false);

    if (failed)
        *vec_add(arena, &set_of(assignment, failed)->no_fit_reasons) =
            (struct no_fit_reason){ NO_FIT_PLACEMENT, "", failed->topology->flavor,
                                    .text = placement_message(arena, failed), .placement = failed };
    else
        vec_each(placement, &assignment->placements)
            set_of(assignment, placement)->placement = placement;
    return !failed;
}

/* Flavors are chosen by quota alone. Whatever then finds no room may preempt for all that it needs.
 */
static void place_by_topology(struct flavor_search *search)
{
    struct assignment *result = &search->result;

    vec_each(set, &result->sets)
        if (set->count > 0 &&
            (set->request->topology.mode != TOPOLOGY_NONE || search->queue->only_topologies) &&
            !request_placement(search, set))
            result->mode = MODE_NO_FIT;
    vec_sort(&result->placements, compare_placements);
    if (result->mode == MODE_NO_FIT || result->placements.count == 0 ||
        (result->mode == MODE_FIT && assignment_place(search->arena, result)))
        return;
    result->mode = pod_sets_have_room(&result->placements, true) ? MODE_PREEMPT : MODE_NO_FIT;
    vec_each(placement, &result->placements)
        vec_each(assigned, &set_of(result, placement)->flavors)
            assigned->mode = MODE_PREEMPT;
}

struct assignment assign_flavors(struct arena *arena, struct quota_tree *tree,
                                 struct quota_node *queue, const struct workload_info *info,
                                 const int64_t *counts, const struct assignment *previous)
{
    struct flavor_search search = {
        .arena = arena,
        .tree = tree,
        .queue = queue,
        .info = info,
        .fungibility = doc_at(queue->object->doc, "spec.flavorFungibility"),
        .result.mode = MODE_FIT,
    };
    struct assignment *result = &search.result;

    for (size_t i = 0; i < info->requests.count && result->mode != MODE_NO_FIT; i++) {
        struct set_assignment set = { &info->requests.items[i], counts[i] };

        if (!assign_set(&search, &set,
                        previous && i < previous->sets.count ? &previous->sets.items[i] : NULL)) {
            set.flavors.count = 0;
            result->mode = MODE_NO_FIT;
        }
        vec_each(assigned, &set.flavors) {
            if (assigned->mode < result->mode)
                result->mode = assigned->mode;
            usage_add(arena, &result->usage, assigned->pair, assigned->amount);
        }
        vec_push(arena, &result->sets, set);
    }
    if (result->mode != MODE_NO_FIT)
        place_by_topology(&search);
    return *result;
}

static const char *no_fit_text(struct arena *arena, const struct no_fit_reason *no_fit)
{
    const char *resource = no_fit->resource;

    switch (no_fit->type) {
    case NO_FIT_UNCOVERED:
        return arena_printf(arena, "resource %s unavailable in ClusterQueue", resource);
    case NO_FIT_TAINT:
        return arena_printf(arena, "untolerated taint {%s %s %s <nil>} in flavor %s",
                            no_fit->taint.key, no_fit->taint.value,
                            effect_name(no_fit->taint.effect), no_fit->flavor);
    case NO_FIT_AFFINITY:
        return arena_printf(arena, "flavor %s doesn't match node affinity", no_fit->flavor);
    case NO_FIT_CAPACITY:
        return arena_printf(arena,
                            "insufficient quota for %s in flavor %s, previously considered podsets "
                            "requests (%s) + current podset request (%s) > maximum capacity (%s)",
                            resource, no_fit->flavor,
                            amount_format(arena, resource, no_fit->earlier),
                            amount_format(arena, resource, no_fit->wanted),
                            amount_format(arena, resource, no_fit->there));
    case NO_FIT_TOPOLOGY_MISMATCH:
    case NO_FIT_PLACEMENT:
    case NO_FIT_ERROR:
        return no_fit->text;
    case NO_FIT_UNUSED:
        break;
    }
    return arena_printf(
        arena, "insufficient unused quota for %s in flavor %s, %s more needed", resource,
        no_fit->flavor,
        amount_format(arena, resource,
                      quantity_add(no_fit->earlier, no_fit->wanted) - no_fit->there));
}

const char *assignment_message(struct arena *arena, const struct assignment *assignment)
{
    string_list sets = { 0 };

    vec_each(set, &assignment->sets) {
        string_list items = { 0 };

        vec_each(no_fit, &set->no_fit_reasons) {
            if (no_fit->type == NO_FIT_ERROR)
                return arena_printf(arena, "failed to assign flavors to pod set %s: %s",
                                    set->request->set.name, no_fit->text);
            vec_push(arena, &items, no_fit_text(arena, no_fit));
        }
        strings_sort_bytewise(&items);
        if (items.count > 0)
            vec_push(arena, &sets,
                     arena_printf(arena, "couldn't assign flavors to pod set %s: %s",
                                  set->request->set.name, strings_join(arena, &items, ", ")));
    }
    return strings_join(arena, &sets, "; ");
}

json_t *assigned_pod(struct arena *arena, const struct cluster *cluster,
                     const struct set_assignment *set)
{
    json_t *pod = doc_copy(arena, set->request->set.pod);

    if (!json_is_array(doc_at(pod, "spec.tolerations")))
        doc_set(pod, "spec.tolerations", json_array());
    vec_each(assigned, &set->flavors) {
        const json_t *spec = flavor_spec(cluster, assigned->flavor);
        label_map labels = labels_decode(arena, doc_at(spec, "nodeLabels"));

        labels_store(arena, &labels, pod, "spec.nodeSelector");
        json_array_extend(doc_at(pod, "spec.tolerations"), doc_at(spec, "tolerations"));
    }
    if (set->placement)
        placement_pin(set->placement, pod);
    return pod;
}
