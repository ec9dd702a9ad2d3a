#include "core/sim/devices/holders.h"

#include "core/base/quantity.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"

/* A claim that several pods share counts for the first. */
static void add_claim(struct arena *arena, const struct cluster *cluster,
                      const struct object *claim, hold_list *holds)
{
    const struct pod *pod = NULL;

    doc_each(consumer, doc_at(claim->doc, "status.reservedFor"))
        if (!pod || !pod_holds_resources(pod))
            pod = reserving_pod(cluster, claim, consumer);
    if (!pod || !pod_holds_resources(pod))
        return;
    doc_each(result, doc_at(claim->doc, "status.allocation.devices.results"))
        if (claims_accelerator(result))
            vec_push(arena, holds, ((struct hold){ pod, doc_text(result, "driver"), 1 }));
}

hold_list inventory_holds(struct arena *arena, const struct cluster *cluster)
{
    hold_list holds = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);
        resource_list holdings = pod_holdings(arena, pod);

        vec_each(request, &holdings)
            if (request->amount > 0 && is_accelerator(request->name) && pod_holds_resources(pod))
                vec_push(arena, &holds, ((struct hold){ pod, request->name, request->amount }));
    }
    cluster_each(claim, cluster, KIND_RESOURCE_CLAIM)
        add_claim(arena, cluster, claim, &holds);
    return holds;
}

/* The holds of a pod follow each other unless it has claims, so `claiming` lists those pods. */
static void add_hold(struct arena *arena, struct workload_usage *usage, const struct hold *hold,
                     struct string_set *claiming, const struct node_devices *devices)
{
    timestamp_ms started = pod_started(hold->pod);

    resources_set(
        arena, &usage->accelerators, hold->identifier,
        quantity_add(resources_get(&usage->accelerators, hold->identifier), hold->amount));
    usage->total = quantity_add(usage->total, hold->amount);
    if (pod_has_claims(hold->pod)
            ? set_add(arena, claiming, target_path(arena, hold->pod->object.id))
            : usage->pods.count == 0 || usage->pods.items[usage->pods.count - 1] != hold->pod)
        vec_push(arena, &usage->pods, hold->pod);
    set_add(arena, &usage->nodes, hold->pod->node_name);
    if (started && (!usage->since || started < usage->since))
        usage->since = started;
    if (!devices)
        return;
    strings_add_once(arena, &usage->products, text_or(devices->product, devices->identifier));
    strings_add_once(arena, &usage->models, devices->model);
}

static int largest_first(const void *left, const void *right)
{
    const struct workload_usage *a = left, *b = right;
    int order = compare_int64(b->total, a->total);

    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strverscmp(a->workload->id.name, b->workload->id.name);
}

workload_usage_list inventory_by_workload(struct arena *arena, const struct cluster *cluster)
{
    const node_devices_list *by_node =
        inventory_by_node(arena, cluster, cluster_span(cluster, KIND_NODE));
    hold_list holds = inventory_holds(arena, cluster);
    MAP(struct workload_usage) by_workload = { 0 };
    struct string_set claiming = { 0 };
    workload_usage_list usages;

    vec_each(hold, &holds) {
        const struct object *top = top_owner(cluster, &hold->pod->object);
        struct workload_usage *usage = map_put(arena, &by_workload, target_key(arena, top->id));
        const char *node = hold->pod->node_name;

        usage->workload = top;
        usage->user = doc_text(top->doc, ANNOTATION("opendatahub.io/username"));
        add_hold(arena, usage, hold, &claiming,
                 cluster_find(cluster, KIND_NODE, "", node)
                     ? devices_named(&by_node[cluster_position(cluster, KIND_NODE, "", node)],
                                     hold->identifier)
                     : NULL);
    }
    usages = (workload_usage_list){ by_workload.items, by_workload.count };
    vec_sort(&usages, largest_first);
    return usages;
}
