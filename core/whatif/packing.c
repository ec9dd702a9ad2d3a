#include "core/whatif/packing.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/kubernetes/scheduler_config.h"
#include "core/sim/devices/inventory.h"
#include "core/sim/scheduler/devices.h"

/* The scheduler, too, stops looking once it has about 100 nodes to choose from. */
enum { MOST_NODES_TOGETHER = 100, MOST_ROUNDS = 12, ACCELERATOR_WEIGHT = 10 };

/* Nodes of one model, among which their pods are placed again. */
struct batch {
    host_list nodes;
    pod_list pods; /* the oldest first */
};

static bool is_free(const struct sim *sim, const struct sim_node *node)
{
    for (size_t slot = 0; slot < sim->slots.count; slot++)
        if (node->used[slot] > 0 && is_accelerator(sim->slots.items[slot]))
            return false;
    if (cluster_count(sim->cluster, KIND_RESOURCE_CLAIM) > 0)
        vec_each(device, &slices_of_node(sim_dra(sim)->slices, sim_position(sim, node))->devices)
            if ((*device)->use->home && (*device)->use->takers > 0 &&
                drives_accelerators((*device)->slice->driver))
                return false;
    return true;
}

static int64_t count_free(const struct sim *sim, const struct batch *batch)
{
    int64_t count = 0;

    vec_each(node, &batch->nodes)
        count += is_free(sim, *node);
    return count;
}

/* Those that find no node are left out of `pods`. True if there was none. */
static bool place_again(struct sim *sim, const host_list *nodes, pod_list *pods)
{
    size_t all = pods->count;

    vec_each(pod, pods)
        sim_evict(sim, *pod);
    pods->count = 0;
    for (size_t i = 0; i < all; i++) {
        const struct pod *pod = pods->items[i];
        const struct sim_node *node = sim_place_among(sim, pod, nodes);

        if (node && !sim_doubt(sim, node, pod))
            pods->items[pods->count++] = pod;
    }
    return pods->count == all;
}

static int64_t free_after(struct simulation *simulation, const struct batch *batch,
                          const struct scheduler_config *config, string_list *notes)
{
    struct sim *sim = simulation->sim;
    const struct scheduler_config *own = sim->config;
    struct sim_mark start = sim_mark(sim);
    pod_list moving = { 0 };
    int64_t free = -1;

    vec_each(pod, &batch->pods)
        vec_push(simulation->arena, &moving, *pod);
    sim->config = config;
    for (int round = 0; free < 0 && round < MOST_ROUNDS; round++) {
        if (place_again(sim, &batch->nodes, &moving))
            free = count_free(sim, batch);
        sim_rollback(sim, start);
    }
    sim->config = own;
    if (free >= 0)
        return free;
    strings_add_once(simulation->arena, notes,
                     "some nodes whose pods did not all find room again; they count as they are");
    return count_free(sim, batch);
}

static int oldest_first(const void *left, const void *right)
{
    const struct object *a = &(*(const struct pod *const *)left)->object,
                        *b = &(*(const struct pod *const *)right)->object;
    int order = compare_int64(a->created, b->created);

    order = order ? order : strcmp(a->id.namespace, b->id.namespace);
    return order ? order : strcmp(a->id.name, b->id.name);
}

static void find_pods(struct simulation *simulation, struct batch *batch, string_list *notes)
{
    struct arena *arena = simulation->arena;

    vec_each(node, &batch->nodes) {
        vec_each(entry, &(*node)->pods) {
            const struct pod *pod = *entry;

            if (pod_is_daemon_or_static(pod) || pod->object.terminating ||
                pod_accelerators(arena, simulation->cluster, pod).count == 0)
                continue;
            sim_note_limits(arena, simulation->cluster, pod, notes);
            vec_push(arena, &batch->pods, pod);
        }
    }
    vec_sort(&batch->pods, oldest_first);
}

static void add_group(struct packing_group *sum, const struct packing_group *part)
{
    sum->nodes += part->nodes;
    sum->pods += part->pods;
    sum->free_now += part->free_now;
    sum->free_as_configured += part->free_as_configured;
    sum->free_packed += part->free_packed;
}

static void pack_model(struct simulation *simulation, const host_list *nodes,
                       const struct scheduler_config *packing, struct packing_group *group,
                       string_list *notes)
{
    for (size_t first = 0; first < nodes->count; first += MOST_NODES_TOGETHER) {
        struct batch batch = { { nodes->items + first,
                                 min_size(nodes->count - first, MOST_NODES_TOGETHER) } };

        find_pods(simulation, &batch, notes);
        add_group(group, &(struct packing_group){
                             NULL, (int64_t)batch.nodes.count, (int64_t)batch.pods.count,
                             count_free(simulation->sim, &batch),
                             free_after(simulation, &batch, simulation->sim->config, notes),
                             free_after(simulation, &batch, packing, notes) });
    }
}

struct packing_result whatif_packing(struct simulation *simulation)
{
    struct arena *arena = simulation->arena;
    const node_devices_list *by_node =
        inventory_by_node(arena, simulation->cluster, cluster_span(simulation->cluster, KIND_NODE));
    struct packing_result result = { 0 };
    const struct scheduler_config *packing;
    MAP(host_list) by_model = { 0 };
    resource_list weights = { 0 };

    resources_set(arena, &weights, "cpu", 1);
    resources_set(arena, &weights, "memory", 1);
    vec_each(node, &simulation->sim->nodes) {
        const node_devices_list *own = &by_node[sim_position(simulation->sim, node)];
        host_list *nodes;

        if (own->count == 0 || own->items->allocatable == 0 || !node_in_service(node->node))
            continue;
        if (own->items->uncounted || own->items->used < 0) {
            strings_add_once(arena, &result.not_modelled,
                             "the nodes of which it is unknown how many accelerators are free");
            continue;
        }
        vec_each(devices, own)
            if (!devices->dynamic)
                resources_set(arena, &weights, devices->identifier, ACCELERATOR_WEIGHT);
        nodes = map_put(arena, &by_model, own->items->model);
        vec_push(arena, nodes, node);
    }
    result.config = packing_config(arena, &weights);
    packing = scheduler_config_decode(arena, result.config, "packing", &(struct error){ 0 });
    vec_each(nodes, &by_model) {
        struct packing_group group = { map_key(&by_model, nodes) };

        pack_model(simulation, nodes, packing, &group, &result.not_modelled);
        add_group(&result.total, &group);
        vec_push(arena, &result.groups, group);
    }
    sim_note_doubts(arena, simulation->sim, &result.not_modelled);
    if (simulation->cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT)
        vec_push(arena, &result.not_modelled, NO_PODS_NOTE);
    return result;
}
