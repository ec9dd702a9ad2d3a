#include "core/sim/kueue/placement.h"

#include "core/base/quantity.h"

#define NO_LEVEL SIZE_MAX
#define REQUIRED_TERMS                                                                             \
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

/* What a domain has room for, and what it is given. */
struct room {
    const struct topology_domain *domain;
    int64_t pods;
    int64_t units; /* slices down to the level of the slices, and pods below that */
    int64_t given; /* in units */
};

typedef VEC(struct room) room_list;

struct placer {
    struct arena *arena; /* for scratch */
    struct placement *placement;
    const struct topology *topology;
    const struct topology_request *request;
    size_t slice_level;
    bool empty;
    room_list *rooms; /* as the topology's domains */
    resource_list excluded;
};

static size_t level_named(const struct topology *topology, const char *label)
{
    if (!*label)
        return topology->levels.count - 1;
    for (size_t level = 0; level < topology->levels.count; level++)
        if (streq(topology->levels.items[level], label))
            return level;
    return NO_LEVEL;
}

bool topology_has_levels(const struct topology *topology, const struct topology_request *request)
{
    return level_named(topology, request->level) != NO_LEVEL &&
           level_named(topology, request->slice_level) != NO_LEVEL;
}

static int64_t exclude(struct placer *placer, const char *reason)
{
    resources_set(placer->arena, &placer->excluded, reason,
                  resources_get(&placer->excluded, reason) + 1);
    return 0;
}

/* Why the pod may not use the node, in Kueue's words; or NULL. */
static const char *node_objection(const struct placer *placer, const struct node *node)
{
    const struct pod *pod = placer->placement->request->pod;

    vec_each(taint, &node->taints)
        if (taint_repels(taint) && !tolerations_find(&pod->tolerations, taint) &&
            !tolerations_find(&placer->topology->tolerations, taint))
            return arena_printf(placer->arena, "taint \"%s\"", taint_text(placer->arena, taint));
    if (labels_mismatch(&node->object.labels, &pod->node_selector))
        return "nodeSelector";
    return terms_match(&pod->rules->node_affinity, &node->object) ? NULL : "affinity";
}

static int64_t times_within(const struct placer *placer, const struct topology_domain *leaf,
                            struct resource each)
{
    int64_t taken = quantity_add(resources_get(&leaf->usage->assumed, each.name),
                                 placer->empty ? 0 : resources_get(&leaf->usage->used, each.name));

    return clamp_int64(quantity_add(resources_get(&leaf->free, each.name), -taken) / each.amount, 0,
                       INT32_MAX);
}

/* `lacking` counts the leaves without room, by the resource that they lack. */
static int64_t leaf_room(struct placer *placer, const struct topology_domain *leaf,
                         resource_list *lacking)
{
    const char *objection = leaf->node ? node_objection(placer, leaf->node) : NULL, *limit = "pods";
    int64_t room = times_within(placer, leaf, (struct resource){ limit, 1 });

    if (objection)
        return exclude(placer, objection);
    vec_each(each, &placer->placement->request->on_node) {
        int64_t times = each->amount > 0 ? times_within(placer, leaf, *each) : INT64_MAX;

        if (times < room || (times == room && strcmp(each->name, limit) < 0)) {
            room = times;
            limit = each->name;
        }
    }
    if (room == 0)
        resources_set(placer->arena, lacking, limit, resources_get(lacking, limit) + 1);
    return room;
}

static void count_rooms(struct placer *placer)
{
    const struct topology *topology = placer->topology;
    resource_list lacking = { 0 };

    placer->rooms = arena_alloc(placer->arena, topology->levels.count, sizeof(room_list));
    for (size_t level = topology->levels.count; level-- > 0;) {
        vec_reserve(placer->arena, &placer->rooms[level], topology->domains[level].count);
        vec_each(domain, &topology->domains[level]) {
            struct room room = { domain, domain->usage ? leaf_room(placer, domain, &lacking) : 0 };

            for (size_t i = 0; i < domain->children; i++) {
                room.pods += placer->rooms[level + 1].items[domain->first_child + i].pods;
                room.units += placer->rooms[level + 1].items[domain->first_child + i].units;
            }
            if (level >= placer->slice_level)
                room.units = level == placer->slice_level ? room.pods / placer->request->slice_size
                                                          : room.pods;
            vec_push(placer->arena, &placer->rooms[level], room);
        }
    }
    vec_each(resource, &lacking)
        resources_set(placer->arena, &placer->excluded,
                      arena_printf(placer->arena, "resource \"%s\"", resource->name),
                      resource->amount);
}

static int compare_least_first(const void *left, const void *right)
{
    const struct room *a = left, *b = right;

    if (a->units != b->units)
        return a->units < b->units ? -1 : 1;
    if (a->pods != b->pods)
        return a->pods < b->pods ? -1 : 1;
    return a->domain < b->domain ? -1 : 1;
}

static int compare_most_first(const void *left, const void *right)
{
    const struct room *a = left, *b = right;

    if (a->units != b->units)
        return a->units > b->units ? -1 : 1;
    return compare_least_first(a, b);
}

/* The one with the least room that holds them all, or NULL. */
static const struct room *best_fit(const struct room *first, const struct room *end, int64_t units)
{
    const struct room *best = NULL;

    for (const struct room *room = first; room < end; room++)
        if (room->units >= units && (!best || compare_least_first(room, best) < 0))
            best = room;
    return best;
}

static void give(struct arena *arena, room_list *chosen, struct room room, int64_t units)
{
    room.given = units;
    if (units > 0)
        vec_push(arena, chosen, room);
}

static bool is_unconstrained(const struct placer *placer)
{
    return placer->request->mode != TOPOLOGY_REQUIRED &&
           placer->request->mode != TOPOLOGY_PREFERRED;
}

/* Adds to `chosen` the rooms that get some of the units: the largest, or if it `packs` the
 * smallest. */
static void spread(const struct placer *placer, room_list rooms, int64_t units, bool packs,
                   room_list *chosen)
{
    vec_sort(&rooms, packs ? compare_least_first : compare_most_first);
    for (const struct room *room = rooms.items, *end = room + rooms.count; room < end && units > 0;
         room++) {
        const struct room *last =
            !packs && room->units >= units ? best_fit(room, end, units) : room;

        give(placer->arena, chosen, *last, min_int64(last->units, units));
        units -= last->units;
    }
}

static void add_children(const struct placer *placer, size_t level, const struct room *parent,
                         room_list *children)
{
    for (size_t i = 0; i < parent->domain->children; i++)
        vec_push(placer->arena, children,
                 placer->rooms[level + 1].items[parent->domain->first_child + i]);
}

/* Whole slices are spread afresh over all the children; a slice's pods are packed within its
 * domain. */
static room_list descend(const struct placer *placer, size_t level, const room_list *parents,
                         int64_t units)
{
    room_list chosen = { 0 }, children = { 0 };

    vec_each(parent, parents) {
        add_children(placer, level, parent, &children);
        if (level < placer->slice_level)
            continue;
        spread(placer, children,
               parent->given * (level == placer->slice_level ? placer->request->slice_size : 1),
               true, &chosen);
        children.count = 0;
    }
    if (level < placer->slice_level)
        spread(placer, children, units, is_unconstrained(placer), &chosen);
    return chosen;
}

/* The domains that get the pods, and in `*level` their level. Empty if there is no room. */
static room_list choose_domains(const struct placer *placer, size_t *level, int64_t units)
{
    enum topology_mode mode = placer->request->mode;
    room_list chosen = { 0 };

    for (;; (*level)--) {
        const room_list *rooms = &placer->rooms[*level];
        const struct room *whole =
            rooms->count ? best_fit(rooms->items, rooms->items + rooms->count, units) : NULL;

        if (whole) {
            give(placer->arena, &chosen, *whole, units);
            return chosen;
        }
        if (mode != TOPOLOGY_PREFERRED || *level == 0)
            break;
    }
    if (mode != TOPOLOGY_REQUIRED && placer->placement->total_room >= units)
        spread(placer, placer->rooms[*level], units, is_unconstrained(placer), &chosen);
    return chosen;
}

static void measure_level(const struct placer *placer, size_t level)
{
    struct placement *placement = placer->placement;

    *placement = (struct placement){ placement->topology, placement->request, placement->count,
                                     .level = level };
    vec_each(room, &placer->rooms[level]) {
        placement->total_room += room->units;
        if (!placement->largest || room->units > placement->largest_room) {
            placement->largest = room->domain;
            placement->largest_room = room->units;
        }
    }
}

static int compare_leaves(const void *left, const void *right)
{
    return ((const struct leaf_count *)left)->leaf < ((const struct leaf_count *)right)->leaf ? -1
                                                                                              : 1;
}

static void place(struct arena *arena, struct placement *placement, bool empty)
{
    const struct topology *topology = placement->topology;
    const struct topology_request *request = &placement->request->topology;
    struct arena scratch = { 0 };
    struct placer placer = {
        &scratch, placement, topology, request, level_named(topology, request->slice_level), empty
    };
    size_t level =
        *request->slice_level && !*request->level ? 0 : level_named(topology, request->level);
    size_t last = topology->levels.count - 1;
    int64_t units = placement->count / request->slice_size;
    room_list chosen;

    count_rooms(&placer);
    measure_level(&placer, level);
    chosen =
        level <= placer.slice_level ? choose_domains(&placer, &level, units) : (room_list){ 0 };
    for (; level < last; level++)
        chosen = descend(&placer, level, &chosen, units);
    vec_each(room, &chosen)
        *vec_add(arena, &placement->leaves) = (struct leaf_count){
            room->domain, room->given * (placer.slice_level == last ? request->slice_size : 1)
        };
    vec_sort(&placement->leaves, compare_leaves);
    if (chosen.count == 0)
        placement->excluded = resources_copy(arena, &placer.excluded);
    arena_release(&scratch);
}

/* Equal for pod sets that are placed alike. */
static const char *placement_key(struct arena *arena, const struct placement *placement, bool empty)
{
    const struct pod_set_request *request = placement->request;
    struct buf key = { 0 };

    key_add_text(&key, placement->topology->flavor);
    key_add_number(&key, placement->count);
    key_add_number(&key, 2 * (int64_t)request->topology.mode + empty);
    key_add_text(&key, request->topology.level);
    key_add_text(&key, request->topology.slice_level);
    key_add_number(&key, request->topology.slice_size);
    key_add_text(&key, labels_text(arena, &request->pod->node_selector));
    key_add_text(&key, terms_text(arena, &request->pod->rules->node_affinity));
    vec_each(each, &request->on_node) {
        key_add_text(&key, each->name);
        key_add_number(&key, each->amount);
    }
    vec_each(toleration, &request->pod->tolerations)
        key_add_text(&key, toleration_format(arena, toleration));
    return buf_finish(&key, arena);
}

struct latest_placement {
    struct arena arena;
    uint64_t state; /* plus one; 0 before the first */
    struct placement placement;
};

static void release_latest(void *latest)
{
    arena_release(&((struct latest_placement *)latest)->arena);
}

/* Many that wait are alike, and placing visits every node, so the latest result for each is kept.
 */
static bool place_or_recall(struct arena *arena, struct placement *placement, bool empty)
{
    struct topologies *all = placement->topology->all;
    const struct pod_set_request *request = placement->request;
    const char *key = placement_key(arena, placement, empty);
    uint64_t state = 1 + 3 * all->assumed_state + (empty ? 0 : all->used_state);
    struct latest_placement *latest =
        map_get(&all->placements, key) ? *map_get(&all->placements, key) : NULL;

    if (!latest) {
        arena_defer(all->arena, release_latest,
                    latest = arena_new(all->arena, struct latest_placement));
        *map_put(all->arena, &all->placements, arena_strdup(all->arena, key)) = latest;
    }
    if (latest->state != state) {
        arena_release(&latest->arena);
        latest->placement = *placement;
        place(&latest->arena, &latest->placement, empty);
        latest->state = state;
    }
    *placement = latest->placement;
    placement->request = request;
    placement->excluded = resources_copy(arena, &placement->excluded);
    placement->leaves = (__typeof__(placement->leaves)){ 0 };
    vec_each(part, &latest->placement.leaves)
        vec_push(arena, &placement->leaves, *part);
    return placement->leaves.count > 0;
}

leaf_claim_list placement_claims(struct arena *arena, const placement_list *placements)
{
    leaf_claim_list claims = { 0 };

    vec_each(placement, placements)
        vec_each(part, &placement->leaves)
            *vec_add(arena, &claims) =
                (struct leaf_claim){ part->leaf->usage, placement->request->on_node, part->count };
    return claims;
}

struct placement *place_pod_sets(struct arena *arena, placement_list *placements, bool empty)
{
    vec_each(placement, placements) {
        placement_list earlier = { placements->items, (size_t)(placement - placements->items) };
        leaf_claim_list claims = placement_claims(arena, &earlier);
        bool placed;

        leaf_claims_assume(&claims, 1);
        placed = place_or_recall(arena, placement, empty);
        leaf_claims_assume(&claims, -1);
        if (!placed)
            return placement;
    }
    return NULL;
}

bool pod_sets_have_room(const placement_list *placements, bool empty)
{
    struct arena scratch = { 0 };
    placement_list copy = { 0 };
    bool room;

    vec_each(placement, placements)
        vec_push(&scratch, &copy, *placement);
    room = !place_pod_sets(&scratch, &copy, empty);
    arena_release(&scratch);
    return room;
}

const char *placement_message(struct arena *arena, const struct placement *placement)
{
    const struct topology *topology = placement->topology;
    const struct topology_request *request = &placement->request->topology;
    const char *unit = request->slice_size > 1 ? "slice" : "pod", *verdict;
    long long room =
        request->mode == TOPOLOGY_REQUIRED ? placement->largest_room : placement->total_room;
    long long units = placement->count / request->slice_size;
    string_list reasons = { 0 };

    if (placement->level > level_named(topology, request->slice_level))
        return arena_printf(arena, "podset slice topology %s is above the podset topology %s",
                            request->slice_level, request->level);
    if (!placement->largest)
        return arena_printf(arena, "no topology domains at level: %s",
                            topology->levels.items[placement->level]);
    verdict = room > 0
                  ? arena_printf(arena, "topology \"%s\" allows to fit only %lld out of %lld %s(s)",
                                 topology->name, room, units, unit)
                  : arena_printf(arena, "topology \"%s\" doesn't allow to fit any of %lld %s(s)",
                                 topology->name, units, unit);
    vec_each(reason, &placement->excluded)
        vec_push(arena, &reasons,
                 arena_printf(arena, "%s: %lld", reason->name, (long long)reason->amount));
    strings_sort_bytewise(&reasons);
    if (reasons.count == 0)
        return verdict;
    return arena_printf(arena, "%s. Total nodes: %zu; excluded: %s", verdict,
                        topology->domains[topology->levels.count - 1].count,
                        strings_join(arena, &reasons, ", "));
}

void placement_pin(const struct placement *placement, json_t *pod)
{
    const string_list *levels = &placement->topology->levels;
    json_t *terms = doc_array(pod, REQUIRED_TERMS);

    if (json_array_size(terms) == 0)
        json_array_append_new(terms, json_object());
    for (size_t level = placement->topology->by_node ? levels->count - 1 : 0; level < levels->count;
         level++) {
        json_t *values = json_array();

        vec_each(part, &placement->leaves)
            json_array_append_new(values, doc_string(part->leaf->path.items[level]));
        doc_each(term, terms)
            json_array_append_new(doc_array(term, "matchExpressions"),
                                  json_pack("{so ss sO}", "key", doc_string(levels->items[level]),
                                            "operator", "In", "values", values));
        json_decref(values);
    }
}
