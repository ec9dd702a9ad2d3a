#include "core/sim/inventory.h"

#include "core/base/quantity.h"
#include "core/model/vendor.h"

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

static json_t *claimed_devices(struct arena *arena, const struct cluster *cluster)
{
    json_t *claimed = arena_json(arena, json_object());

    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM)
        doc_each(result, doc_at(claim->doc, "status.allocation.devices.results"))
            if (takes_device(result))
                json_object_set_new(claimed,
                                    device_key(arena, doc_text(result, "driver"),
                                               doc_text(result, "pool"),
                                               doc_text(result, "device")),
                                    json_true());
    return claimed;
}

static const char *pool_key(struct arena *arena, const struct object *slice)
{
    return device_key(arena, doc_text(slice->doc, "spec.driver"),
                      doc_text(slice->doc, "spec.pool.name"), "");
}

static json_t *newest_generations(struct arena *arena, const struct cluster *cluster)
{
    json_t *newest = arena_json(arena, json_object());

    cluster_each(slice, cluster, KIND_RESOURCE_SLICE) {
        int64_t generation = doc_integer(slice->doc, "spec.pool.generation", 0);
        const char *key = pool_key(arena, slice);

        if (generation > json_integer_value(json_object_get(newest, key)))
            json_object_set_new(newest, key, json_integer(generation));
    }
    return newest;
}

static struct stock *driver_stock(struct arena *arena, stock_list *stocks,
                                  const struct sim_node *node, const char *driver)
{
    vec_each(stock, stocks)
        if (streq(stock->identifier, driver))
            return stock;
    *vec_add(arena, stocks) = (struct stock){ node, driver, "", .dynamic = true };
    return &stocks->items[stocks->count - 1];
}

static void add_dynamic(struct arena *arena, const struct sim *sim, stock_list *by_node)
{
    json_t *claimed = claimed_devices(arena, sim->cluster);
    json_t *newest = newest_generations(arena, sim->cluster);

    cluster_each(slice, sim->cluster, KIND_RESOURCE_SLICE) {
        const json_t *spec = doc_at(slice->doc, "spec");
        const char *driver = doc_text(spec, "driver");

        if (!drives_accelerators(driver) ||
            doc_integer(spec, "pool.generation", 0) <
                json_integer_value(json_object_get(newest, pool_key(arena, slice))))
            continue;
        doc_each(device, doc_at(spec, "devices")) {
            const struct sim_node *node = sim_find_node(
                sim, text_or(doc_text(device, "nodeName"), doc_text(spec, "nodeName")));
            struct stock *stock;

            if (!node)
                continue;
            stock = driver_stock(arena, &by_node[node - sim->nodes.items], node, driver);
            stock->product =
                text_or(stock->product, doc_text(device, "attributes.productName.string"));
            stock->allocatable++;
            stock->used +=
                json_object_get(claimed, device_key(arena, driver, doc_text(spec, "pool.name"),
                                                    doc_text(device, "name"))) != NULL;
        }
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

stock_list *inventory_by_node(struct arena *arena, const struct sim *sim)
{
    stock_list *by_node = arena_alloc(arena, sim->nodes.count, sizeof(*by_node));

    add_dynamic(arena, sim, by_node);
    vec_each(host, &sim->nodes) {
        stock_list *stocks = &by_node[host - sim->nodes.items];
        resource_list offered = accelerators_among(arena, &host->node->allocatable);
        const char *withheld = stocks->count ? NULL : accelerator_withheld(host->node);

        if (withheld)
            resources_set(arena, &offered, withheld, 0);
        vec_each(resource, &offered)
            *vec_add(arena, stocks) =
                (struct stock){ host, resource->name,
                                accelerator_product(host->node, resource->name), resource->amount,
                                sim_used(host, resource->name) };
        vec_each(stock, stocks)
            settle_stock(sim->cluster, stock);
        vec_sort(stocks, compare_stocks);
    }
    return by_node;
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

static struct supply *supply_for(struct arena *arena, const struct sim *sim, supply_list *supplies,
                                 const char *identifier)
{
    /* What goes with a device if no pod holds one. */
    static const struct cpu_memory usual = { 1000, (int64_t)4 << 30 };

    vec_each(supply, supplies)
        if (streq(supply->identifier, identifier))
            return supply;
    *vec_add(arena, supplies) = (struct supply){
        identifier,
        .appetite = { median_share(arena, sim, identifier, "cpu", usual.cpu),
                      median_share(arena, sim, identifier, "memory", usual.memory) },
    };
    return &supplies->items[supplies->count - 1];
}

static void add_stock(struct supply *supply, const struct stock *stock)
{
    int64_t by_cpu = sim_free(stock->node, "cpu") / supply->appetite.cpu;
    int64_t by_memory = sim_free(stock->node, "memory") / supply->appetite.memory;
    int64_t usable = sim_free(stock->node, "pods") > 0 ? min_int64(by_cpu, by_memory) : 0;

    supply->nodes++;
    supply->allocatable = quantity_add(supply->allocatable, stock->allocatable);
    if (stock->used < 0) {
        supply->used = supply->free = supply->out_of_service = supply->largest_block =
            supply->stranded = supply->pending = -1;
        return;
    }
    supply->used = quantity_add(supply->used, stock->used);
    supply->free = quantity_add(supply->free, stock->free);
    if (!node_in_service(stock->node->node)) {
        supply->out_of_service = quantity_add(supply->out_of_service, stock->free);
        return;
    }
    supply->largest_block = max_int64(supply->largest_block, stock->free);
    supply->stranded = quantity_add(supply->stranded, max_int64(stock->free - usable, 0));
}

static int compare_supplies(const void *a, const void *b)
{
    return strcmp(((const struct supply *)a)->identifier, ((const struct supply *)b)->identifier);
}

supply_list inventory_supplies(struct arena *arena, const struct sim *sim)
{
    const stock_list *by_node = inventory_by_node(arena, sim);
    holding_list holdings = inventory_holdings(arena, sim->cluster);
    supply_list supplies = { 0 };

    for (size_t i = 0; i < sim->nodes.count; i++)
        vec_each(stock, &by_node[i])
            add_stock(supply_for(arena, sim, &supplies, stock->identifier), stock);
    vec_each(holding, &holdings) {
        struct supply *supply =
            holding->pending ? supply_for(arena, sim, &supplies, holding->identifier) : NULL;

        if (supply && supply->pending >= 0)
            supply->pending = quantity_add(supply->pending, holding->pending);
    }
    vec_sort(&supplies, compare_supplies);
    return supplies;
}

static struct holding *holding_for(struct arena *arena, holding_list *holdings,
                                   const char *namespace, const char *identifier)
{
    for (size_t i = holdings->count; i-- > 0;)
        if (streq(holdings->items[i].namespace, namespace) &&
            streq(holdings->items[i].identifier, identifier))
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
