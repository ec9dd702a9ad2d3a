/* The state of a simulation: what each node holds, and the indexes over it. */
#include "core/sim/scheduler/cycle_state.h"

#include "core/base/buf.h"
#include "core/base/quantity.h"

size_t sim_slot(const string_list *slots, const char *resource)
{
    for (size_t i = 0; i < slots->count; i++)
        if (slots->items[i] == resource || streq(slots->items[i], resource))
            return i;
    return NO_SLOT;
}

/* Thousands of nodes have only a handful of sets of taints among them. */
static void group_by_taints(struct sim *sim)
{
    struct arena scratch = { 0 };
    struct string_set seen = { 0 };

    vec_each(host, &sim->nodes) {
        struct buf key = { 0 };

        vec_each(taint, &host->node->taints)
            buf_printf(&key, "%s\n%s\n%d\n", taint->key, taint->value, (int)taint->effect);
        host->taint_set = set_intern(&scratch, &seen, buf_finish(&key, &scratch));
        if (host->taint_set == sim->index->taint_sets.count)
            vec_push(sim->arena, &sim->index->taint_sets, &host->node->taints);
    }
    arena_release(&scratch);
}

static void add_nodes(struct sim *sim, struct object_span nodes)
{
    struct arena *arena = sim->arena;
    int64_t *amounts;

    sim->slots = strings_of(arena, (const char *[]){ "cpu", "memory", "pods", NULL });
    vec_each(object, &nodes)
        vec_each(resource, &as_node(*object)->allocatable)
            if (resource->amount > 0)
                strings_add_once(arena, &sim->slots, resource->name);
    vec_reserve(arena, &sim->nodes, nodes.count);
    amounts = arena_alloc(arena, sim->nodes.capacity, 2 * sim->slots.count * sizeof(*amounts));
    vec_each(object, &nodes) {
        *vec_add(arena, &sim->nodes) =
            (struct sim_node){ as_node(*object), &sim->slots, amounts, amounts + sim->slots.count };
        set_add(arena, &sim->index->node_names, (*object)->id.name);
        vec_each(resource, &as_node(*object)->allocatable)
            if (resource->amount > 0)
                amounts[sim_slot(&sim->slots, resource->name)] = resource->amount;
        amounts += 2 * sim->slots.count;
    }
}

static void add_pod(struct sim *sim, struct sim_node *node, const struct pod *pod);

static struct sim *sim_of_nodes(struct arena *arena, const struct cluster *cluster,
                                struct object_span nodes)
{
    struct sim *sim = arena_new(arena, struct sim);

    *sim = (struct sim){ arena, cluster, .index = arena_new(arena, struct sim_index),
                         cluster_scheduler_config(arena, cluster) };
    sim->index->node_objects = nodes;
    add_nodes(sim, nodes);
    group_by_taints(sim);
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        struct sim_node *node;

        if (pod_holds_resources(pod) && (node = sim_find_node(sim, pod->node_name)))
            add_pod(sim, node, pod);
        else if (pod_awaits_node(pod) && (node = sim_find_node(sim, pod->trouble->nominated)))
            vec_push(arena, &node->nominees, pod);
    }
    return sim;
}

uint64_t sim_draw(const struct sim *sim, const char *name)
{
    /* The last byte of a name reaches the high bits of its hash only through further rounds. */
    return text_hash(text_hash(TEXT_HASH_START * sim->luck, name), "scatter");
}

bool cluster_knows_capacity(const struct cluster *cluster)
{
    if (!cluster_knows(cluster, KIND_BIT(KIND_NODE)))
        return false;
    cluster_each(node, cluster, KIND_NODE)
        if (as_node(node)->allocatable.count > 0)
            return true;
    return !cluster->recorded || cluster_count(cluster, KIND_NODE) == 0;
}

bool cluster_can_simulate(const struct cluster *cluster, struct error *why)
{
    kind_set kinds = cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT ? KIND_BIT(KIND_NODE)
                                                                           : KINDS_CAPACITY;

    if (!cluster_knows(cluster, kinds))
        return why && cluster_require(cluster, kinds, why);
    if (cluster_knows_capacity(cluster))
        return true;
    return why && fail(why, ERROR_NOT_FOUND,
                       "the nodes in the files have no status, so their capacity is unknown");
}

struct sim *sim_new(struct arena *arena, const struct cluster *cluster)
{
    return sim_of_nodes(arena, cluster, cluster_span(cluster, KIND_NODE));
}

struct sim *sim_of_node(struct arena *arena, const struct cluster *cluster,
                        const struct object *node)
{
    return sim_of_nodes(arena, cluster,
                        (struct object_span){
                            memcpy(arena_alloc(arena, 1, sizeof(node)), &node, sizeof(node)), 1 });
}

struct sim_node *sim_find_node(const struct sim *sim, const char *name)
{
    size_t position = set_position(&sim->index->node_names, name);

    return position == NOT_IN_SET ? NULL : &sim->nodes.items[position];
}

int64_t sim_used(const struct sim_node *node, const char *resource)
{
    size_t slot = sim_slot(node->slots, resource);

    return slot == NO_SLOT ? 0 : node->used[slot];
}

int64_t sim_free(const struct sim_node *node, const char *resource)
{
    size_t slot = sim_slot(node->slots, resource);

    return slot == NO_SLOT ? 0 : max_int64(node->allocatable[slot] - node->used[slot], 0);
}

/* Sums stick at the limit, so taking away can overshoot. */
static void adjust(int64_t *sum, int64_t amount, int sign)
{
    *sum = sign > 0 ? quantity_add(*sum, amount) : max_int64(*sum - amount, 0);
}

/* `pods->count` if it is not there. */
static size_t last_position(const pod_list *pods, const struct pod *pod)
{
    for (size_t i = pods->count; i-- > 0;)
        if (pods->items[i] == pod)
            return i;
    return pods->count;
}

static void forget(pod_list *pods, const struct pod *pod)
{
    size_t at = last_position(pods, pod);

    if (at < pods->count)
        memmove(pods->items + at, pods->items + at + 1,
                (--pods->count - at) * sizeof(*pods->items));
}

static void move_last_to(pod_list *pods, size_t position)
{
    const struct pod *pod = pods->items[pods->count - 1];

    memmove(pods->items + position + 1, pods->items + position,
            (pods->count - 1 - position) * sizeof(*pods->items));
    pods->items[position] = pod;
}

void node_account(struct arena *arena, struct sim_node *node, const struct pod *pod, int sign)
{
    vec_each(request, &pod->requests) {
        size_t slot = sim_slot(node->slots, request->name);

        if (slot != NO_SLOT)
            adjust(&node->used[slot], request->amount, sign);
    }
    adjust(&node->used[SLOT_PODS], 1, sign);
    adjust(&node->scored.cpu, pod->scored.cpu, sign);
    adjust(&node->scored.memory, pod->scored.memory, sign);
    if (sign > 0)
        vec_push(arena, &node->pods, pod);
    else
        forget(&node->pods, pod);
}

static struct namespace_pods *namespace_pods_of(const struct sim *sim, const char *namespace)
{
    struct sim_index *index = sim->index;
    struct namespace_pods *group;

    /* Pods come sorted by namespace. */
    if (index->namespaces.count > 0 &&
        streq(index->namespaces.items[index->last_namespace].namespace, namespace))
        return &index->namespaces.items[index->last_namespace];
    if (!(group = map_get(&index->namespaces, namespace))) {
        namespace = arena_strdup(sim->arena, namespace);
        group = map_put(sim->arena, &index->namespaces, namespace);
        *group = (struct namespace_pods){ namespace,
                                          namespace_labels(sim->arena, sim->cluster, namespace) };
    }
    index->last_namespace = (size_t)(group - index->namespaces.items);
    return group;
}

label_map sim_namespace_labels(const struct sim *sim, const char *namespace)
{
    return namespace_pods_of(sim, namespace)->labels;
}

/* The list that a pod belongs in for its affinity terms; NULL if it has none. */
static bound_pod_list *affinity_list(const struct sim *sim, struct namespace_pods *home,
                                     const struct pod *pod)
{
    const pod_term_list *lists[] = { &pod->rules->affinity, &pod->rules->anti_affinity,
                                     &pod->rules->preferences };
    bound_pod_list *list = NULL;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        vec_each(term, lists[i]) {
            if (!term->namespace_selector.nothing || term->namespaces.count != 1 ||
                !streq(term->namespaces.items[0], home->namespace))
                return &sim->index->with_foreign_affinity;
            list = &home->with_local_affinity;
        }
    }
    return list;
}

static void add_pod(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    struct bound_pod bound = { pod, (size_t)(node - sim->nodes.items) };
    struct namespace_pods *group = namespace_pods_of(sim, pod->object.id.namespace);
    bound_pod_list *with_affinity = affinity_list(sim, group, pod);

    node_account(sim->arena, node, pod, 1);
    vec_push(sim->arena, &group->pods, bound);
    if (with_affinity)
        vec_push(sim->arena, with_affinity, bound);
}

static void move_out(bound_pod_list *pods, struct bound_pod bound)
{
    for (size_t i = pods->count; i-- > 0;) {
        if (pods->items[i].pod == bound.pod && pods->items[i].node == bound.node) {
            pods->items[i] = pods->items[--pods->count];
            return;
        }
    }
}

static void remove_pod(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    struct bound_pod bound = { pod, (size_t)(node - sim->nodes.items) };
    struct namespace_pods *group = namespace_pods_of(sim, pod->object.id.namespace);
    bound_pod_list *with_affinity = affinity_list(sim, group, pod);

    node_account(sim->arena, node, pod, -1);
    move_out(&group->pods, bound);
    if (with_affinity)
        move_out(with_affinity, bound);
}

static void log_change(struct sim *sim, struct sim_change change)
{
    if (sim->index->marked)
        vec_push(sim->arena, &sim->index->changes, change);
}

/* The nominees that the pod is among; NULL if it is nominated nowhere. */
static pod_list *nominees_with(const struct sim *sim, const struct pod *pod)
{
    struct sim_node *node =
        *pod->trouble->nominated ? sim_find_node(sim, pod->trouble->nominated) : NULL;

    return node ? &node->nominees : NULL;
}

void sim_bind(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    pod_list *nominees = nominees_with(sim, pod);
    struct sim_change change = { CHANGE_BIND, node, pod, SIZE_MAX };

    if (nominees && last_position(nominees, pod) < nominees->count) {
        change.position = last_position(nominees, pod);
        forget(nominees, pod);
    }
    if (pod_has_claims(pod)) {
        change.dra_changes = sim_dra(sim)->changes.count;
        dra_bind(sim_dra(sim), sim_position(sim, node), pod);
    }
    add_pod(sim, node, pod);
    log_change(sim, change);
}

void sim_unbind(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    struct sim_change change = { CHANGE_UNBIND, node, pod, last_position(&node->pods, pod) };

    if (change.position == node->pods.count)
        return;
    if (pod_has_claims(pod)) {
        change.dra_changes = sim_dra(sim)->changes.count;
        dra_unbind(sim_dra(sim), sim_position(sim, node), pod);
    }
    remove_pod(sim, node, pod);
    log_change(sim, change);
}

void sim_evict(struct sim *sim, const struct pod *pod)
{
    struct sim_node *node = sim_find_node(sim, pod->node_name);

    if (node)
        sim_unbind(sim, node, pod);
}

void sim_close_node(struct sim *sim, struct sim_node *node)
{
    struct node *closed = arena_new(sim->arena, struct node);

    log_change(sim, (struct sim_change){ CHANGE_CLOSE, node, .open = node->node,
                                         .most_pods = node->allocatable[SLOT_PODS] });
    *closed = *node->node;
    closed->cordoned = true;

    node->node = closed;
    node->allocatable[SLOT_PODS] = 0;
}

void sim_lift_cordon(struct sim *sim, struct sim_node *node)
{
    struct node *open = arena_new(sim->arena, struct node);

    *open = *node->node;
    open->cordoned = false;
    open->taints = (taint_list){ 0 };
    vec_each(taint, &node->node->taints)
        if (!streq(taint->key, TAINT_UNSCHEDULABLE))
            vec_push(sim->arena, &open->taints, *taint);
    node->node = open;
    node->taint_set = sim->index->taint_sets.count;
    vec_push(sim->arena, &sim->index->taint_sets, &open->taints);
}

struct sim_mark sim_mark(struct sim *sim)
{
    sim->index->marked = true;
    return (struct sim_mark){ sim->index->changes.count };
}

static void reverse(struct sim *sim, const struct sim_change *change)
{
    struct sim_node *node = change->node;

    if (change->type != CHANGE_CLOSE && pod_has_claims(change->pod))
        dra_rollback(sim_dra(sim), change->dra_changes);
    switch (change->type) {
    case CHANGE_BIND:
        remove_pod(sim, node, change->pod);
        if (change->position != SIZE_MAX) {
            pod_list *nominees = nominees_with(sim, change->pod);

            vec_push(sim->arena, nominees, change->pod);
            move_last_to(nominees, change->position);
        }
        break;
    case CHANGE_UNBIND:
        add_pod(sim, node, change->pod);
        move_last_to(&node->pods, change->position);
        break;
    case CHANGE_CLOSE:
        node->node = change->open;
        node->allocatable[SLOT_PODS] = change->most_pods;
        break;
    }
}

void sim_rollback(struct sim *sim, struct sim_mark mark)
{
    struct sim_index *index = sim->index;

    while (index->changes.count > mark.changes)
        reverse(sim, &index->changes.items[--index->changes.count]);
}

static struct topology *topology_new(const struct sim *sim, const char *key)
{
    struct topology *topology = arena_new(sim->arena, struct topology);
    struct string_set domains = { 0 };

    topology->key = arena_strdup(sim->arena, key);
    topology->domain_of = arena_alloc(sim->arena, sim->nodes.count, sizeof(size_t));
    for (size_t i = 0; i < sim->nodes.count; i++) {
        const char *value = labels_get(&sim->nodes.items[i].node->object.labels, key);

        topology->domain_of[i] = value ? set_intern(sim->arena, &domains, value) : NO_DOMAIN;
    }
    topology->domains = domains.keys.count;
    return topology;
}

const struct topology *sim_topology(const struct sim *sim, const char *key)
{
    struct topology *topology;

    vec_each(known, &sim->index->topologies)
        if (streq((*known)->key, key))
            return *known;
    topology = topology_new(sim, key);
    vec_push(sim->arena, &sim->index->topologies, topology);
    return topology;
}

/* Spares a pass over all nodes for most images that are nowhere. */
static bool may_be_held(const struct sim *sim, uint64_t name)
{
    enum { SLOTS = 65521 };

    if (!sim->index->image_slots) {
        sim->index->image_slots = arena_alloc(sim->arena, SLOTS, sizeof(bool));
        vec_each(host, &sim->nodes)
            vec_each(image, &host->node->images)
                sim->index->image_slots[image->name % SLOTS] = true;
    }
    return sim->index->image_slots[name % SLOTS];
}

const struct image_spread *sim_image(const struct sim *sim, uint64_t name)
{
    static const struct image_spread nowhere;
    struct image_spread *spread;
    size_t holders = 0;
    int64_t bytes = 0;

    if (!may_be_held(sim, name))
        return &nowhere;
    vec_each(known, &sim->index->images)
        if (known->name == name)
            return known;
    spread = vec_add(sim->arena, &sim->index->images);
    spread->name = name;
    for (size_t i = 0; i < sim->nodes.count; i++) {
        vec_each(image, &sim->nodes.items[i].node->images) {
            if (image->name != name)
                continue;
            if (holders++ == 0) {
                spread->held = arena_alloc(sim->arena, sim->nodes.count, sizeof(bool));
                bytes = image->bytes > 0 && image->bytes < INT64_MAX / 2 ? image->bytes : 0;
            }
            spread->held[i] = true;
            break;
        }
    }
    if (holders > 0)
        spread->weight = (int64_t)((double)bytes * ((double)holders / (double)sim->nodes.count));
    return spread;
}
