#include "core/sim/devices/lsf_hosts.h"

#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"

/* NVIDIA's feature discovery counts the cards without the device plugin; -1 if it has not. */
static int64_t labelled_count(const struct node *node)
{
    int64_t count;

    return parse_integer(labels_value(&node->object.labels, "nvidia.com/gpu.count"), &count) &&
                   count >= 0
               ? count
               : -1;
}

static bool lacks_plugin(const struct node *node)
{
    return resources_get(&node->capacity, LSF_GPU) == 0 && !offers_from_vendor(node, "");
}

static bool has_unoffered_gpus(const struct node *node)
{
    return lacks_plugin(node) &&
           (labelled_count(node) > 0 || streq(text_or(accelerator_withheld(node), ""), LSF_GPU));
}

static struct node_devices *gpus_of(struct arena *arena, node_devices_list *list,
                                    const struct node *node)
{
    struct node_devices *devices = devices_named(list, LSF_GPU);

    if (!devices)
        *(devices = vec_add(arena, list)) =
            (struct node_devices){ node, LSF_GPU, accelerator_product(node, LSF_GPU) };
    return devices;
}

static void leave_to_lsf(struct node_devices *devices)
{
    int64_t count = labelled_count(devices->node);

    devices->uncounted = count < 0;
    devices->allocatable = count < 0 ? devices->used : count;
    devices->lost = 0;
}

void count_lsf_gpus(struct arena *arena, const struct cluster *cluster,
                    const devices_by_node *by_node, struct object_span nodes)
{
    struct string_set taken = { 0 };
    bool has_lsf = false;

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        node_devices_list *list;
        struct node_devices *devices;

        has_lsf |= pod->lsf_gpus != NULL;
        if (!pod->lsf_gpus || !pod_holds_resources(pod) ||
            !(list = map_get(by_node, pod->node_name)))
            continue;
        devices = gpus_of(arena, list, as_node(nodes.items[list - by_node->items]));
        if (pod->lsf_gpus->devices.count == 0)
            devices->used = quantity_add(devices->used, pod->lsf_gpus->count);
        vec_each(device, &pod->lsf_gpus->devices)
            devices->used +=
                set_add(arena, &taken, arena_printf(arena, "%s %s", pod->node_name, *device));
        if (lacks_plugin(devices->node))
            leave_to_lsf(devices);
    }
    /* Where plugins work, an idle node without one is more likely broken than LSF's. */
    if (!has_lsf || cluster_offers(cluster, LSF_GPU))
        return;
    for (size_t i = 0; i < nodes.count; i++)
        if (has_unoffered_gpus(as_node(nodes.items[i])))
            leave_to_lsf(gpus_of(arena, &by_node->items[i], as_node(nodes.items[i])));
}

static string_list uncounted_lsf_hosts(struct arena *arena, const struct cluster *cluster)
{
    struct object_span nodes = cluster_span(cluster, KIND_NODE);
    const node_devices_list *by_node = inventory_by_node(arena, cluster, nodes);
    string_list names = { 0 };

    for (size_t i = 0; i < nodes.count; i++)
        vec_each(devices, &by_node[i])
            if (devices->uncounted)
                vec_push(arena, &names, node_name(devices->node));
    return names;
}

const struct cluster *cluster_as_lsf_sees_it(struct arena *arena, const struct cluster *cluster,
                                             string_list *uncounted)
{
    struct cluster *fork = cluster_fork(arena, cluster);

    *uncounted = uncounted_lsf_hosts(arena, cluster);
    cluster_each(object, cluster, KIND_NODE) {
        struct node *node;

        if (!has_unoffered_gpus(as_node(object)))
            continue;
        if (labelled_count(as_node(object)) < 0) {
            vec_push(arena, uncounted, object->id.name);
            continue;
        }
        node = (struct node *)object_derive(object);
        node->allocatable = resources_copy(&node->object.arena, &node->allocatable);
        resources_set(&node->object.arena, &node->allocatable, LSF_GPU, labelled_count(node));
        cluster_put(fork, &node->object);
    }
    *uncounted = strings_distinct(arena, uncounted);
    cluster_each(object, cluster, KIND_POD)
        if (as_pod(object)->lsf_gpus)
            cluster_put(fork, pod_requesting_lsf_gpus(as_pod(object)));
    return fork;
}

struct object *pod_requesting_lsf_gpus(const struct pod *original)
{
    struct pod *pod = (struct pod *)object_derive(&original->object);

    pod->requests = pod_holdings(&pod->object.arena, original);
    pod->lsf_gpus = NULL;
    return &pod->object;
}
