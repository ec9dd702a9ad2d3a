/* The state of a simulation: what each node holds, and the indexes over it. */
#include "core/sim/attempt.h"

#include "core/base/quantity.h"

size_t sim_slot(const string_list *slots, const char *resource)
{
    for (size_t i = 0; i < slots->count; i++)
        if (slots->items[i] == resource || streq(slots->items[i], resource))
            return i;
    return NO_SLOT;
}

static bool same_taints(const taint_list *a, const taint_list *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].effect != b->items[i].effect || !streq(a->items[i].key, b->items[i].key) ||
            !streq(a->items[i].value, b->items[i].value))
            return false;
    return true;
}

/* Thousands of nodes have only a handful of sets of taints among them. */
static void group_by_taints(struct sim *sim)
{
    enum { MOST_TRIED = 32 };

    vec_each(host, &sim->nodes) {
        const taint_list *taints = &host->node->taints;
        size_t tried = min_size(sim->index->taint_sets.count, MOST_TRIED);

        while (host->taint_set < tried &&
               !same_taints(sim->index->taint_sets.items[host->taint_set], taints))
            host->taint_set++;
        if (host->taint_set == tried) {
            host->taint_set = sim->index->taint_sets.count;
            vec_push(sim->arena, &sim->index->taint_sets, taints);
        }
    }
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
        vec_each(resource, &as_node(*object)->allocatable)
            if (resource->amount > 0)
                amounts[sim_slot(&sim->slots, resource->name)] = resource->amount;
        amounts += 2 * sim->slots.count;
    }
}

/* Where the node is, or would go. */
static struct sim_node **slot_of_name(const struct sim_index *index, const char *name)
{
    size_t at = text_hash(TEXT_HASH_START, name) & index->name_mask;

    while (index->by_name[at] && !streq(node_name(index->by_name[at]->node), name))
        at = (at + 1) & index->name_mask;
    return &index->by_name[at];
}

/* Every pod looks up its node, and a binary search for each took half of all the time. */
static void index_names(struct sim *sim)
{
    size_t size = 1;

    while (size <= 2 * sim->nodes.count)
        size *= 2;
    sim->index->by_name = arena_alloc(sim->arena, size, sizeof(*sim->index->by_name));
    sim->index->name_mask = size - 1;
    vec_each(host, &sim->nodes)
        *slot_of_name(sim->index, node_name(host->node)) = host;
}

static struct sim *sim_of_nodes(struct arena *arena, const struct cluster *cluster,
                                struct object_span nodes)
{
    struct sim *sim = arena_new(arena, struct sim);

    *sim = (struct sim){ arena, cluster, .index = arena_new(arena, struct sim_index) };
    add_nodes(sim, nodes);
    index_names(sim);
    group_by_taints(sim);
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        struct sim_node *node;

        if (pod_holds_resources(pod) && (node = sim_find_node(sim, pod->node_name)))
            sim_bind(sim, node, pod);
        else if (pod_awaits_node(pod) && (node = sim_find_node(sim, pod->trouble->nominated)))
            vec_push(arena, &node->nominees, pod);
    }
    return sim;
}

struct sim *sim_new(struct arena *arena, const struct cluster *cluster)
{
    return sim_of_nodes(arena, cluster, cluster_span(cluster, KIND_NODE));
}

struct sim *sim_of_node(struct arena *arena, const struct cluster *cluster,
                        const struct object *node)
{
    return sim_of_nodes(arena, cluster, (struct object_span){ &node, 1 });
}

struct sim_node *sim_find_node(const struct sim *sim, const char *name)
{
    return *slot_of_name(sim->index, name);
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

static void forget(pod_list *pods, const struct pod *pod)
{
    for (size_t i = pods->count; i-- > 0;) {
        if (pods->items[i] == pod) {
            memmove(pods->items + i, pods->items + i + 1,
                    (--pods->count - i) * sizeof(*pods->items));
            return;
        }
    }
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

static struct tenancy *tenancy_of(const struct sim *sim, const char *namespace)
{
    struct sim_index *index = sim->index;
    size_t low = 0, high = index->tenancies.count;
    struct tenancy *slot;

    /* Pods come sorted by namespace. */
    if (index->last_tenancy < high &&
        streq(index->tenancies.items[index->last_tenancy].namespace, namespace))
        return &index->tenancies.items[index->last_tenancy];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(index->tenancies.items[middle].namespace, namespace);

        if (order == 0)
            return &index->tenancies.items[index->last_tenancy = middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    vec_add(sim->arena, &index->tenancies);
    slot = &index->tenancies.items[low];
    memmove(slot + 1, slot, (index->tenancies.count - 1 - low) * sizeof(*slot));
    *slot = (struct tenancy){ arena_strdup(sim->arena, namespace),
                              namespace_labels(sim->arena, sim->cluster, namespace) };
    return slot;
}

label_map sim_namespace_labels(const struct sim *sim, const char *namespace)
{
    return tenancy_of(sim, namespace)->labels;
}

static bool is_opinionated(const struct pod *pod)
{
    return pod->rules->affinity.count || pod->rules->anti_affinity.count ||
           pod->rules->preferences.count;
}

void sim_bind(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    struct resident resident = { pod, (size_t)(node - sim->nodes.items) };
    struct tenancy *tenancy = tenancy_of(sim, pod->object.id.namespace);
    struct sim_node *nominated =
        *pod->trouble->nominated ? sim_find_node(sim, pod->trouble->nominated) : NULL;

    node_account(sim->arena, node, pod, 1);
    vec_push(sim->arena, &tenancy->residents, resident);
    if (is_opinionated(pod))
        vec_push(sim->arena, &sim->index->opinionated, resident);
    if (nominated)
        forget(&nominated->nominees, pod);
}

static void move_out(resident_list *residents, struct resident resident)
{
    for (size_t i = residents->count; i-- > 0;) {
        if (residents->items[i].pod == resident.pod && residents->items[i].node == resident.node) {
            residents->items[i] = residents->items[--residents->count];
            return;
        }
    }
}

void sim_unbind(struct sim *sim, struct sim_node *node, const struct pod *pod)
{
    struct resident resident = { pod, (size_t)(node - sim->nodes.items) };

    node_account(sim->arena, node, pod, -1);
    move_out(&tenancy_of(sim, pod->object.id.namespace)->residents, resident);
    if (is_opinionated(pod))
        move_out(&sim->index->opinionated, resident);
}

static struct topology *topology_new(const struct sim *sim, const char *key)
{
    struct topology *topology = arena_new(sim->arena, struct topology);
    json_t *domains = json_object();

    topology->key = arena_strdup(sim->arena, key);
    topology->domain_of = arena_alloc(sim->arena, sim->nodes.count, sizeof(size_t));
    for (size_t i = 0; i < sim->nodes.count; i++) {
        const char *value = labels_get(&sim->nodes.items[i].node->object.labels, key);

        if (value && !json_object_get(domains, value))
            json_object_set_new_nocheck(domains, value,
                                        json_integer((json_int_t)topology->domains++));
        topology->domain_of[i] =
            value ? (size_t)json_integer_value(json_object_get(domains, value)) : NO_DOMAIN;
    }
    json_decref(domains);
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
