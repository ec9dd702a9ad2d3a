#include "core/sim/devices/demand.h"

#include "core/base/map.h"
#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/devices/claimed.h"
#include "core/sim/kueue/workload_info.h"
#include "core/sim/scheduler/devices.h"
#include "core/sim/scheduler/shape.h"

static void add_requests(struct arena *arena, demand_list *demands, struct demand demand,
                         const resource_list *each, int64_t pods)
{
    vec_each(request, each) {
        if (request->amount <= 0 || pods <= 0 || !names_accelerator(request->name))
            continue;
        demand.identifier = request->name;
        demand.amount = quantity_times(request->amount, pods);
        vec_push(arena, demands, demand);
    }
}

static void add_workload(struct wish_counter *wishes, demand_list *demands,
                         const struct object *workload)
{
    struct arena *arena = wishes->arena;
    const struct cluster *cluster = wishes->cluster;
    const struct workload_info *info = workload_info_for(arena, cluster, workload->doc, workload);
    const struct object *local =
        cluster_find(cluster, KIND_LOCAL_QUEUE, info->namespace, info->queue);
    struct demand demand = { workload->id.namespace, .waiter = workload, .queued = true };

    if (local)
        demand.queue = cluster_find(cluster, KIND_CLUSTER_QUEUE, "",
                                    doc_text(local->doc, "spec.clusterQueue"));
    vec_each(request, &info->requests) {
        resource_list each =
            pod_has_claims(request->pod) ? pod_wishes(wishes, request->pod) : request->each;

        demand.pod = request->pod;
        add_requests(arena, demands, demand, &each, request->set.count);
    }
}

demand_list inventory_demand(struct arena *arena, const struct cluster *cluster)
{
    struct wish_counter wishes = { arena, cluster };
    demand_list demands = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        resource_list wanted;

        /* One that Kueue holds back counts through its Workload. */
        if (!pod_awaits_node(pod) ||
            strings_contain(&pod->rules->gates, "kueue.x-k8s.io/admission"))
            continue;
        wanted = pod_wishes(&wishes, pod);
        add_requests(arena, &demands,
                     (struct demand){ object->id.namespace, .pod = pod, .waiter = object }, &wanted,
                     1);
    }
    cluster_each(workload, cluster, KIND_WORKLOAD)
        if (as_workload(workload)->state == WORKLOAD_WAITING)
            add_workload(&wishes, &demands, workload);
    return demands;
}

static bool flavor_selects(const json_t *spec, const struct node *node)
{
    json_t *labels = doc_at(spec, "nodeLabels"), *value;
    const char *key;

    json_object_foreach(labels, key, value)
        if (!streq(labels_value(&node->object.labels, key), text_or(json_string_value(value), "")))
            return false;
    return true;
}

static bool queue_selects(const struct cluster *cluster, const struct demand *demand,
                          const struct node *node)
{
    doc_each(flavor, doc_at(queue_group_for(demand->queue->doc, demand->identifier), "flavors"))
        if (flavor_selects(flavor_spec(cluster, doc_text(flavor, "name")), node))
            return true;
    return false;
}

enum access { ACCESS_NONE, ACCESS_SELECTED, ACCESS_TOLERATED };

/* A flavor may bring tolerations, so taints do not count against queued work. */
static enum access access_to_node(const struct cluster *cluster, const struct demand *demand,
                                  const struct node *node)
{
    if (!pod_selects_node(demand->pod, node) ||
        (demand->queue && is_extended(demand->identifier) && !queue_selects(cluster, demand, node)))
        return ACCESS_NONE;
    return demand->queued || !lasting_obstacle(node, demand->pod) ? ACCESS_TOLERATED
                                                                  : ACCESS_SELECTED;
}

bool demand_could_use(const struct cluster *cluster, const struct demand *demand,
                      const struct node *node)
{
    return access_to_node(cluster, demand, node) == ACCESS_TOLERATED;
}

/* `claims` are its pod's, or NULL. */
static enum access access_to(const struct sim *sim, const struct demand *demand,
                             struct claim_needs *claims, const struct device_totals *model)
{
    enum access best = ACCESS_NONE;

    if (!streq(model->identifier, demand->identifier))
        return ACCESS_NONE;
    for (size_t i = 0; i < model->node_list.count && best < ACCESS_TOLERATED; i++) {
        const struct node *node = model->node_list.items[i];
        enum access access = access_to_node(sim->cluster, demand, node);

        if (access > best &&
            (!claims ||
             needs_room(claims, sim_position(sim, sim_find_node(sim, node_name(node))), 1, true)
                     .copies > 0))
            best = access;
    }
    return best;
}

/* Work that tolerates no node still waits for the models that it selects. */
static void add_to_models(struct arena *arena, const struct sim *sim, const struct demand *demand,
                          device_totals_list *models)
{
    enum access *accesses = arena_alloc(arena, models->count, sizeof(*accesses));
    struct claim_needs *claims = sim_claim_needs(arena, sim, demand->pod);
    enum access best = ACCESS_SELECTED;

    for (size_t i = 0; i < models->count; i++)
        if ((accesses[i] = access_to(sim, demand, claims, &models->items[i])) > best)
            best = accesses[i];
    for (size_t i = 0; i < models->count; i++)
        if (accesses[i] == best)
            models->items[i].waiting = quantity_add(models->items[i].waiting, demand->amount);
}

demand_list demands_by_shape(struct arena *arena, const struct sim *sim, const demand_list *demands)
{
    MAP(struct demand) by_shape = { 0 };

    vec_each(demand, demands) {
        struct demand *sum =
            map_put(arena, &by_shape,
                    arena_printf(arena, "%s %d %s %s", demand->identifier, demand->queued,
                                 demand->queue ? demand->queue->id.name : "",
                                 pod_room_shape(arena, sim, demand->pod)));
        int64_t amount = quantity_add(sum->amount, demand->amount);

        *sum = sum->pod ? *sum : *demand;
        sum->amount = amount;
    }
    return (demand_list){ by_shape.items, by_shape.count };
}

void count_waiting(struct arena *arena, const struct sim *sim, const demand_list *demands,
                   device_totals_list *models)
{
    demand_list by_shape = demands_by_shape(arena, sim, demands);

    vec_each(demand, &by_shape)
        add_to_models(arena, sim, demand, models);
    if (!cluster_knows(sim->cluster, KIND_BIT(KIND_POD)))
        vec_each(model, models)
            model->waiting = -1;
}
