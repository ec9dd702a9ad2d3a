#include "core/sim/devices/inventory.h"

#include "core/base/map.h"
#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"

typedef MAP(stock_list) stocks_by_node;

bool node_in_service(const struct node *node)
{
    vec_each(taint, &node->taints)
        if (taint_repels(taint) && taint_is_transient(taint))
            return false;
    return !node->cordoned && !node->not_ready;
}

static const char *device_key(struct arena *arena, const char *driver, const char *pool,
                              const char *device)
{
    return arena_printf(arena, "%s %s %s", driver, pool, device);
}

static bool takes_device(const json_t *result)
{
    return !doc_flag(result, "adminAccess", false);
}

static struct string_set claimed_devices(struct arena *arena, const struct cluster *cluster)
{
    struct string_set claimed = { 0 };

    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM)
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results"))
            if (takes_device(result))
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

static struct stock *find_stock(const stock_list *stocks, const char *identifier)
{
    vec_each(stock, stocks)
        if (streq(stock->identifier, identifier))
            return stock;
    return NULL;
}

static void add_dynamic(struct arena *arena, const struct cluster *cluster,
                        struct object_span nodes, const stocks_by_node *by_node)
{
    struct string_set claimed = claimed_devices(arena, cluster);
    object_list slices = current_slices(arena, cluster);

    vec_each(slice, &slices) {
        const json_t *spec = doc_at((*slice)->doc, "spec");
        const char *driver = doc_text(spec, "driver");

        if (!drives_accelerators(driver))
            continue;
        doc_each(device, doc_at(spec, "devices")) {
            stock_list *stocks =
                map_get(by_node, text_or(doc_text(device, "nodeName"), doc_text(spec, "nodeName")));
            struct stock *stock;

            if (!stocks)
                continue;
            if (!(stock = find_stock(stocks, driver))) {
                stock = vec_add(arena, stocks);
                *stock = (struct stock){ as_node(nodes.items[stocks - by_node->items]), driver, "",
                                         .dynamic = true };
            }
            stock->product =
                text_or(stock->product, doc_text(device, "attributes.productName.string"));
            stock->allocatable++;
            stock->used += set_has(&claimed, device_key(arena, driver, doc_text(spec, "pool.name"),
                                                        doc_text(device, "name")));
        }
    }
}

static void add_extended(struct arena *arena, const struct node *node, stock_list *stocks)
{
    resource_list offered = accelerators_among(arena, &node->allocatable);
    const char *withheld = stocks->count ? NULL : accelerator_withheld(node);

    if (withheld)
        resources_set(arena, &offered, withheld, 0);
    vec_each(resource, &offered)
        *vec_add(arena, stocks) =
            (struct stock){ node, resource->name, accelerator_product(node, resource->name),
                            resource->amount };
}

static void add_requests(const struct pod *pod, const stocks_by_node *by_node)
{
    vec_each(request, &pod->requests) {
        const stock_list *stocks =
            is_extended(request->name) ? map_get(by_node, pod->node_name) : NULL;
        struct stock *stock = stocks ? find_stock(stocks, request->name) : NULL;

        if (stock)
            stock->used = quantity_add(stock->used, request->amount);
    }
}

static int compare_stocks(const void *a, const void *b)
{
    return strcmp(((const struct stock *)a)->identifier, ((const struct stock *)b)->identifier);
}

static void settle_stock(const struct cluster *cluster, struct stock *stock)
{
    if (!cluster_knows(cluster, KIND_BIT(stock->dynamic ? KIND_RESOURCE_CLAIM : KIND_POD)))
        stock->used = stock->free = -1;
    else
        stock->free = max_int64(stock->allocatable - stock->used, 0);
}

stock_list *inventory_by_node(struct arena *arena, const struct cluster *cluster,
                              struct object_span nodes)
{
    stocks_by_node by_node = { 0 };

    vec_each(node, &nodes)
        *map_put(arena, &by_node, (*node)->id.name) = (stock_list){ 0 };
    add_dynamic(arena, cluster, nodes, &by_node);
    vec_each(stocks, &by_node)
        add_extended(arena, as_node(nodes.items[stocks - by_node.items]), stocks);
    cluster_each(pod, cluster, KIND_POD)
        if (pod_holds_resources(as_pod(pod)))
            add_requests(as_pod(pod), &by_node);
    vec_each(stocks, &by_node) {
        vec_each(stock, stocks)
            settle_stock(cluster, stock);
        vec_sort(stocks, compare_stocks);
    }
    return by_node.items;
}

static int compare_amounts(const void *left, const void *right)
{
    return compare_int64(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t median_share(struct arena *arena, const struct sim *sim, const char *identifier,
                            const char *resource, int64_t fallback)
{
    VEC(int64_t) shares = { 0 };

    vec_each(host, &sim->nodes) {
        if (sim_used(host, identifier) == 0)
            continue;
        vec_each(pod, &host->pods) {
            int64_t count = resources_get(&(*pod)->requests, identifier);

            if (count > 0 && resources_get(&(*pod)->requests, resource) >= count)
                vec_push(arena, &shares, resources_get(&(*pod)->requests, resource) / count);
        }
    }
    vec_sort(&shares, compare_amounts);
    return shares.count ? shares.items[(shares.count - 1) / 2] : fallback;
}

static struct supply *supply_for(struct arena *arena, supply_list *supplies, const char *identifier)
{
    vec_each(supply, supplies)
        if (streq(supply->identifier, identifier))
            return supply;
    *vec_add(arena, supplies) = (struct supply){ identifier };
    return &supplies->items[supplies->count - 1];
}

static void add_to_totals(struct supply *supply, const struct stock *stock)
{
    supply->nodes++;
    supply->allocatable = quantity_add(supply->allocatable, stock->allocatable);
    supply->used = stock->used < 0 ? -1 : quantity_add(supply->used, stock->used);
    supply->free = stock->used < 0 ? -1 : quantity_add(supply->free, stock->free);
}

static void add_usability(struct supply *supply, const struct stock *stock,
                          const struct sim_node *host)
{
    int64_t by_cpu = sim_free(host, "cpu") / supply->appetite.cpu;
    int64_t by_memory = sim_free(host, "memory") / supply->appetite.memory;
    int64_t usable = sim_free(host, "pods") > 0 ? min_int64(by_cpu, by_memory) : 0;

    if (stock->used < 0) {
        supply->out_of_service = supply->largest_block = supply->stranded = supply->pending = -1;
    } else if (!node_in_service(stock->node)) {
        supply->out_of_service = quantity_add(supply->out_of_service, stock->free);
    } else {
        supply->largest_block = max_int64(supply->largest_block, stock->free);
        supply->stranded = quantity_add(supply->stranded, max_int64(stock->free - usable, 0));
    }
}

static int compare_supplies(const void *a, const void *b)
{
    return strcmp(((const struct supply *)a)->identifier, ((const struct supply *)b)->identifier);
}

static supply_list sum_stocks(struct arena *arena, const stock_list *by_node, size_t nodes)
{
    supply_list supplies = { 0 };

    for (size_t i = 0; i < nodes; i++)
        vec_each(stock, &by_node[i])
            add_to_totals(supply_for(arena, &supplies, stock->identifier), stock);
    vec_sort(&supplies, compare_supplies);
    return supplies;
}

supply_list inventory_totals(struct arena *arena, const struct cluster *cluster)
{
    struct object_span nodes = cluster_span(cluster, KIND_NODE);

    return sum_stocks(arena, inventory_by_node(arena, cluster, nodes), nodes.count);
}

supply_list inventory_supplies(struct arena *arena, const struct sim *sim)
{
    /* What goes with a device if no pod holds one. */
    static const struct cpu_memory usual = { 1000, (int64_t)4 << 30 };
    struct object_span nodes = cluster_span(sim->cluster, KIND_NODE);
    const stock_list *by_node = inventory_by_node(arena, sim->cluster, nodes);
    holding_list holdings = inventory_holdings(arena, sim->cluster);
    supply_list supplies = sum_stocks(arena, by_node, nodes.count);

    vec_each(holding, &holdings) {
        struct supply *supply =
            holding->pending ? supply_for(arena, &supplies, holding->identifier) : NULL;

        if (supply)
            supply->pending = quantity_add(supply->pending, holding->pending);
    }
    vec_each(supply, &supplies)
        supply->appetite =
            (struct cpu_memory){ median_share(arena, sim, supply->identifier, "cpu", usual.cpu),
                                 median_share(arena, sim, supply->identifier, "memory",
                                              usual.memory) };
    for (size_t i = 0; i < nodes.count; i++)
        vec_each(stock, &by_node[i])
            add_usability(supply_for(arena, &supplies, stock->identifier), stock,
                          &sim->nodes.items[i]);
    vec_sort(&supplies, compare_supplies);
    return supplies;
}

/* Objects come by namespace, so only the end of the list needs searching. */
static struct holding *holding_for(struct arena *arena, holding_list *holdings,
                                   const char *namespace, const char *identifier)
{
    for (size_t i = holdings->count; i-- > 0 && streq(holdings->items[i].namespace, namespace);)
        if (streq(holdings->items[i].identifier, identifier))
            return &holdings->items[i];
    *vec_add(arena, holdings) = (struct holding){ namespace, identifier };
    return &holdings->items[holdings->count - 1];
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    int order = compare_int64(b->used, a->used);

    order = order ? order : strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->identifier, b->identifier);
}

holding_list inventory_holdings(struct arena *arena, const struct cluster *cluster)
{
    holding_list holdings = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        bool holds = pod_holds_resources(pod);

        vec_each(request, &pod->requests) {
            struct holding *holding;
            int64_t *sum;

            if (request->amount == 0 || !is_accelerator(request->name) ||
                !(holds || pod_awaits_node(pod)))
                continue;
            holding = holding_for(arena, &holdings, object->id.namespace, request->name);
            sum = holds ? &holding->used : &holding->pending;
            *sum = quantity_add(*sum, request->amount);
            holding->pods += holds;
        }
    }
    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM)
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results"))
            if (takes_device(result) && drives_accelerators(doc_text(result, "driver")))
                holding_for(arena, &holdings, claim->id.namespace, doc_text(result, "driver"))
                    ->used++;
    vec_sort(&holdings, compare_holdings);
    return holdings;
}
