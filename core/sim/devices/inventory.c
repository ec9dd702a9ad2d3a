#include "core/sim/devices/inventory.h"

#include "core/base/map.h"
#include "core/base/quantity.h"
#include "core/model/gpu/health.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/sim/devices/claimed.h"
#include "core/sim/devices/lsf_hosts.h"
#include "core/sim/dra/slices.h"

bool node_in_service(const struct node *node)
{
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && taint_purpose(taint) != TAINT_LASTING)
            return false;
    return !node->cordoned && !node->not_ready;
}

static const char *device_key(struct arena *arena, const char *driver, const char *pool,
                              const char *device)
{
    return arena_printf(arena, "%s %s %s", driver, pool, device);
}

static struct string_set claimed_devices(struct arena *arena, const struct cluster *cluster)
{
    struct string_set claimed = { 0 };

    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM)
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results"))
            if (claims_accelerator(result))
                set_add(arena, &claimed,
                        device_key(arena, doc_text(result, "driver"), doc_text(result, "pool"),
                                   doc_text(result, "device")));
    return claimed;
}

static const char *pool_key(struct arena *arena, const struct object *slice)
{
    return device_key(arena, doc_text(slice->doc, "spec.driver"),
                      doc_text(slice->doc, "spec.pool.name"), "");
}

/* A driver that republishes a pool leaves the slices of its older generations for a while. */
static object_list current_slices(struct arena *arena, const struct cluster *cluster)
{
    MAP(int64_t) newest = { 0 };
    object_list current = { 0 };

    cluster_each(slice, cluster, KIND_RESOURCE_SLICE) {
        int64_t *generation = map_put(arena, &newest, pool_key(arena, slice));

        *generation = max_int64(*generation, doc_integer(slice->doc, "spec.pool.generation", 0));
    }
    cluster_each(slice, cluster, KIND_RESOURCE_SLICE)
        if (doc_integer(slice->doc, "spec.pool.generation", 0) >=
            *map_put(arena, &newest, pool_key(arena, slice)))
            vec_push(arena, &current, slice);
    return current;
}

struct node_devices *devices_named(const node_devices_list *device_list, const char *identifier)
{
    vec_each(devices, device_list)
        if (streq(devices->identifier, identifier))
            return devices;
    return NULL;
}

/* An attribute in the driver's own domain, or "". */
static const char *attribute_text(const char *driver, const json_t *device, const char *name)
{
    return doc_text(attribute_in(device_fields(device), driver, name), "string");
}

static void add_dynamic(struct arena *arena, const struct cluster *cluster,
                        struct object_span nodes, const devices_by_node *by_node)
{
    struct string_set claimed = claimed_devices(arena, cluster);
    object_list slices = current_slices(arena, cluster);

    vec_each(slice, &slices) {
        const json_t *spec = doc_at((*slice)->doc, "spec");
        const char *driver = doc_text(spec, "driver");

        if (!drives_accelerators(driver))
            continue;
        doc_each(device, doc_at(spec, "devices")) {
            node_devices_list *device_list =
                map_get(by_node, text_or(doc_text(device_fields(device), "nodeName"),
                                         doc_text(spec, "nodeName")));
            struct node_devices *devices;

            if (!device_list)
                continue;
            if (!(devices = devices_named(device_list, driver))) {
                devices = vec_add(arena, device_list);
                *devices =
                    (struct node_devices){ as_node(nodes.items[device_list - by_node->items]),
                                           driver, "", .dynamic = true };
            }
            devices->product =
                text_or(devices->product, attribute_text(driver, device, "productName"));
            devices->partitioned |= streq(attribute_text(driver, device, "type"), "mig");
            devices->allocatable++;
            devices->used +=
                set_has(&claimed, device_key(arena, driver, doc_text(spec, "pool.name"),
                                             doc_text(device, "name")));
        }
    }
}

static void add_extended(struct arena *arena, const struct node *node,
                         node_devices_list *device_list)
{
    resource_list offered = accelerators_among(arena, &node->allocatable);
    const char *withheld = device_list->count ? NULL : accelerator_withheld(node);

    if (withheld)
        resources_set(arena, &offered, withheld, 0);
    vec_each(resource, &offered)
        *vec_add(arena, device_list) =
            (struct node_devices){ node, resource->name, accelerator_product(node, resource->name),
                                   .allocatable = resource->amount,
                                   .lost = node_devices_lost(arena, node, resource->name) };
}

static void add_requests(const struct pod *pod, const devices_by_node *by_node)
{
    vec_each(request, &pod->requests) {
        const node_devices_list *device_list =
            is_extended(request->name) ? map_get(by_node, pod->node_name) : NULL;
        struct node_devices *devices =
            device_list ? devices_named(device_list, request->name) : NULL;

        if (devices)
            devices->used = quantity_add(devices->used, request->amount);
    }
}

static int compare_devices(const void *a, const void *b)
{
    return strcmp(((const struct node_devices *)a)->identifier,
                  ((const struct node_devices *)b)->identifier);
}

static void finish_devices(struct arena *arena, const struct cluster *cluster,
                           struct node_devices *devices)
{
    devices->model = accelerator_model(arena, devices->identifier, devices->product);
    if (devices->partitioned)
        devices->model = arena_printf(arena, "%s MIG", devices->model);
    if (!cluster_knows(cluster, KIND_BIT(devices->dynamic ? KIND_RESOURCE_CLAIM : KIND_POD)))
        devices->used = devices->free = -1;
    else
        devices->free =
            devices->uncounted ? -1 : max_int64(devices->allocatable - devices->used, 0);
}

node_devices_list *inventory_by_node(struct arena *arena, const struct cluster *cluster,
                                     struct object_span nodes)
{
    devices_by_node by_node = { 0 };

    vec_each(node, &nodes)
        *map_put(arena, &by_node, (*node)->id.name) = (node_devices_list){ 0 };
    add_dynamic(arena, cluster, nodes, &by_node);
    vec_each(device_list, &by_node)
        add_extended(arena, as_node(nodes.items[device_list - by_node.items]), device_list);
    cluster_each(pod, cluster, KIND_POD)
        if (pod_holds_resources(as_pod(pod)))
            add_requests(as_pod(pod), &by_node);
    count_lsf_gpus(arena, cluster, &by_node, nodes);
    vec_each(device_list, &by_node) {
        vec_each(devices, device_list)
            finish_devices(arena, cluster, devices);
        vec_sort(device_list, compare_devices);
    }
    return by_node.items;
}

static int compare_amounts(const void *left, const void *right)
{
    return compare_int64(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t median_share(struct arena *arena, const struct sim *sim,
                            const struct device_totals *totals, const char *resource,
                            int64_t fallback)
{
    const char *identifier = totals->identifier;
    VEC(int64_t) shares = { 0 };

    vec_each(node, &totals->node_list) {
        const struct sim_node *host = sim_find_node(sim, node_name(*node));

        if (is_extended(identifier) && sim_used(host, identifier) == 0)
            continue;
        vec_each(pod, &host->pods) {
            resource_list held = pod_has_claims(*pod) ? pod_accelerators(arena, sim->cluster, *pod)
                                                      : (*pod)->requests;
            int64_t count = resources_get(&held, identifier);

            if (count > 0 && resources_get(&(*pod)->requests, resource) >= count)
                vec_push(arena, &shares, resources_get(&(*pod)->requests, resource) / count);
        }
    }
    vec_sort(&shares, compare_amounts);
    return shares.count ? shares.items[(shares.count - 1) / 2] : fallback;
}

/* `model` is "" for the totals of an identifier. */
static struct device_totals *totals_for(struct arena *arena, device_totals_list *all_totals,
                                        const char *identifier, const char *model)
{
    vec_each(totals, all_totals)
        if (streq(totals->identifier, identifier) && streq(totals->model, model))
            return totals;
    *vec_add(arena, all_totals) = (struct device_totals){ identifier, model, "" };
    return &all_totals->items[all_totals->count - 1];
}

static void add_to_totals(struct arena *arena, struct device_totals *totals,
                          const struct node_devices *devices)
{
    if (*totals->model)
        totals->product = devices->product;
    vec_push(arena, &totals->node_list, devices->node);
    if (devices->uncounted)
        vec_push(arena, &totals->uncounted, node_name(devices->node));
    totals->allocatable = quantity_add(totals->allocatable, devices->allocatable);
    totals->lost = quantity_add(totals->lost, devices->lost);
    totals->used = devices->used < 0 ? -1 : quantity_add(totals->used, devices->used);
    totals->free =
        devices->free < 0 || totals->free < 0 ? -1 : quantity_add(totals->free, devices->free);
}

static void add_usability(struct device_totals *totals, const struct node_devices *devices,
                          const struct sim_node *host)
{
    int64_t by_cpu = sim_free(host, "cpu") / totals->median_request.cpu;
    int64_t by_memory = sim_free(host, "memory") / totals->median_request.memory;
    int64_t usable = sim_free(host, "pods") > 0 ? min_int64(by_cpu, by_memory) : 0;

    if (devices->uncounted && devices->used >= 0)
        return;
    if (devices->used < 0) {
        totals->out_of_service = totals->largest_block = totals->stranded = totals->pending = -1;
    } else if (!node_in_service(devices->node)) {
        totals->out_of_service = quantity_add(totals->out_of_service, devices->free);
    } else {
        totals->largest_block = max_int64(totals->largest_block, devices->free);
        totals->stranded = quantity_add(totals->stranded, max_int64(devices->free - usable, 0));
    }
}

static int compare_totals(const void *a, const void *b)
{
    return strcmp(((const struct device_totals *)a)->identifier,
                  ((const struct device_totals *)b)->identifier);
}

enum grouping { BY_IDENTIFIER, BY_MODEL };

static struct device_totals *group_of(struct arena *arena, device_totals_list *all_totals,
                                      const struct node_devices *devices, enum grouping grouping)
{
    return totals_for(arena, all_totals, devices->identifier,
                      grouping == BY_MODEL ? devices->model : "");
}

static device_totals_list sum_devices(struct arena *arena, const node_devices_list *by_node,
                                      size_t nodes, enum grouping grouping)
{
    device_totals_list all_totals = { 0 };

    for (size_t i = 0; i < nodes; i++)
        vec_each(devices, &by_node[i])
            add_to_totals(arena, group_of(arena, &all_totals, devices, grouping), devices);
    vec_sort(&all_totals, compare_totals);
    return all_totals;
}

device_totals_list inventory_totals(struct arena *arena, const struct cluster *cluster)
{
    struct object_span nodes = cluster_span(cluster, KIND_NODE);

    return sum_devices(arena, inventory_by_node(arena, cluster, nodes), nodes.count, BY_IDENTIFIER);
}

static device_totals_list sum_with_usability(struct arena *arena, const struct sim *sim,
                                             enum grouping grouping)
{
    /* What goes with a device if no pod holds one. */
    static const struct cpu_memory usual = { 1000, (int64_t)4 << 30 };
    struct object_span nodes = cluster_span(sim->cluster, KIND_NODE);
    const node_devices_list *by_node = inventory_by_node(arena, sim->cluster, nodes);
    device_totals_list all_totals = sum_devices(arena, by_node, nodes.count, grouping);

    vec_each(totals, &all_totals)
        totals->median_request =
            (struct cpu_memory){ median_share(arena, sim, totals, "cpu", usual.cpu),
                                 median_share(arena, sim, totals, "memory", usual.memory) };
    for (size_t i = 0; i < nodes.count; i++)
        vec_each(devices, &by_node[i])
            add_usability(group_of(arena, &all_totals, devices, grouping), devices,
                          &sim->nodes.items[i]);
    return all_totals;
}

device_totals_list inventory_details(struct arena *arena, const struct sim *sim)
{
    namespace_usage_list usages = inventory_by_namespace(arena, sim->cluster);
    device_totals_list all_totals = sum_with_usability(arena, sim, BY_IDENTIFIER);

    vec_each(usage, &usages) {
        struct device_totals *totals =
            usage->pending ? totals_for(arena, &all_totals, usage->identifier, "") : NULL;

        if (totals && totals->pending >= 0)
            totals->pending = quantity_add(totals->pending, usage->pending);
    }
    vec_sort(&all_totals, compare_totals);
    return all_totals;
}

static int most_plentiful_first(const void *left, const void *right)
{
    const struct device_totals *a = left, *b = right;
    int order =
        compare_int64(quantity_add(b->allocatable, b->lost), quantity_add(a->allocatable, a->lost));

    order = order ? order : strcmp(a->model, b->model);
    return order ? order : compare_totals(a, b);
}

device_totals_list inventory_by_model(struct arena *arena, const struct sim *sim)
{
    device_totals_list all_totals = sum_with_usability(arena, sim, BY_MODEL);

    vec_sort(&all_totals, most_plentiful_first);
    return all_totals;
}

/* Objects come by namespace, so only the end of the list needs searching. */
static struct namespace_usage *usage_for(struct arena *arena, namespace_usage_list *usages,
                                         const char *namespace, const char *identifier)
{
    for (size_t i = usages->count; i-- > 0 && streq(usages->items[i].namespace, namespace);)
        if (streq(usages->items[i].identifier, identifier))
            return &usages->items[i];
    *vec_add(arena, usages) = (struct namespace_usage){ namespace, identifier };
    return &usages->items[usages->count - 1];
}

static int compare_usage(const void *left, const void *right)
{
    const struct namespace_usage *a = left, *b = right;
    int order = compare_int64(b->used, a->used);

    order = order ? order : strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->identifier, b->identifier);
}

static void count_claiming_pod(struct arena *arena, const struct cluster *cluster,
                               namespace_usage_list *usages, const struct pod *pod)
{
    resource_list held = pod_accelerators(arena, cluster, pod);

    vec_each(device, &held)
        if (!is_extended(device->name))
            usage_for(arena, usages, pod->object.id.namespace, device->name)->pods++;
}

/* A claim holds its devices with any number of pods, or none. */
static void add_claimed(struct arena *arena, const struct cluster *cluster,
                        namespace_usage_list *usages)
{
    struct string_set keys = { 0 };

    if (cluster_count(cluster, KIND_RESOURCE_CLAIM) == 0)
        return;
    vec_each(usage, usages)
        set_add(arena, &keys, device_key(arena, usage->namespace, usage->identifier, ""));
    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM) {
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results")) {
            const char *driver = doc_text(result, "driver");
            size_t at;

            if (!claims_accelerator(result))
                continue;
            at = set_intern(arena, &keys, device_key(arena, claim->id.namespace, driver, ""));
            if (!usages->items || at == usages->count)
                *vec_add(arena, usages) = (struct namespace_usage){ claim->id.namespace, driver };
            usages->items[at].used++;
        }
    }
}

namespace_usage_list inventory_by_namespace(struct arena *arena, const struct cluster *cluster)
{
    struct wish_counter wishes = { arena, cluster };
    namespace_usage_list usages = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        bool holds = pod_holds_resources(pod);
        resource_list holdings =
            pod_awaits_node(pod) ? pod_wishes(&wishes, pod) : pod_holdings(arena, pod);

        vec_each(request, &holdings) {
            struct namespace_usage *usage;
            int64_t *sum;

            if (request->amount == 0 || !names_accelerator(request->name) ||
                !(holds || pod_awaits_node(pod)))
                continue;
            usage = usage_for(arena, &usages, object->id.namespace, request->name);
            sum = holds ? &usage->used : &usage->pending;
            *sum = quantity_add(*sum, request->amount);
            usage->pods += holds;
        }
        if (holds && pod_has_claims(pod))
            count_claiming_pod(arena, cluster, &usages, pod);
    }
    add_claimed(arena, cluster, &usages);
    vec_sort(&usages, compare_usage);
    return usages;
}
