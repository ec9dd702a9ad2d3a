#include "core/diagnose/queue/quota_health.h"

#include "core/base/quantity.h"
#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/kueue/workload.h"
#include "core/sim/scheduler/sim.h"

/* With the cards that are lost or paused, which a quota is still meant for. */
static int64_t hardware_of(const struct cluster *cluster, const label_map *labels,
                           const char *resource)
{
    int64_t total = 0;

    cluster_each(object, cluster, KIND_NODE)
        if (!labels_mismatch(&object->labels, labels))
            total = quantity_add(total,
                                 max_int64(resources_get(&as_node(object)->capacity, resource),
                                           resources_get(&as_node(object)->allocatable, resource)));
    return total;
}

static void examine_flavor_size(const struct cluster *cluster, const struct object *flavor,
                                const resource_list *quotas, struct findings *findings)
{
    label_map labels = labels_decode(findings->arena, doc_at(flavor->doc, "spec.nodeLabels"));

    vec_each(quota, quotas) {
        int64_t hardware = hardware_of(cluster, &labels, quota->name);

        /* A flavor without any node has a finding of its own, or waits for an autoscaler. */
        if (hardware == 0 || quota->amount <= hardware)
            continue;
        finding_add(
            findings, SEVERITY_WARNING, CAUSE_QUOTA_EXCEEDS_HARDWARE, flavor->id,
            "The ClusterQueues have a quota of %lld %s in flavor %s, and its nodes have %lld",
            (long long)quota->amount, quota->name, flavor->id.name, (long long)hardware);
        finding_remedy(findings, "Kueue will admit work that finds no node: lower the quotas, "
                                 "unless more nodes will come");
    }
}

static void examine_resource_quota_size(const struct cluster *cluster, const struct object *quota,
                                        resource_list *totals, struct findings *findings)
{
    resource_list limits = quota_hard(findings->arena, quota);

    vec_each(hard, &limits) {
        const char *resource =
            starts_with(hard->name, "requests.") ? hard->name + strlen("requests.") : "";
        int64_t hardware;

        if (!is_accelerator(resource))
            continue;
        if (!resources_find(totals, resource))
            resources_set(findings->arena, totals, resource,
                          hardware_of(cluster, &(label_map){ 0 }, resource));
        hardware = resources_get(totals, resource);
        if (hardware > 0 && hard->amount > hardware)
            finding_add(findings, SEVERITY_WARNING, CAUSE_QUOTA_EXCEEDS_HARDWARE, quota->id,
                        "%s allows %lld %s, and all nodes together have %lld, so it limits nothing",
                        target_text(findings->arena, quota->id), (long long)hard->amount, resource,
                        (long long)hardware);
    }
}

void examine_quota_size(const struct cluster *cluster, struct findings *findings)
{
    struct arena *arena = findings->arena;
    MAP(resource_list) by_flavor = { 0 };
    object_list quotas = resource_quotas(arena, cluster);
    resource_list totals = { 0 };

    if (!cluster_knows_capacity(cluster))
        return;
    cluster_each(queue, cluster, KIND_CLUSTER_QUEUE) {
        doc_each(group, doc_at(queue->doc, "spec.resourceGroups")) {
            doc_each(flavor, doc_at(group, "flavors")) {
                doc_each(entry, doc_at(flavor, "resources")) {
                    struct resource quota = { doc_text(entry, "name") };

                    if (is_accelerator(quota.name) &&
                        amount_from_json(quota.name, doc_at(entry, "nominalQuota"), &quota.amount))
                        resources_add(arena, map_put(arena, &by_flavor, doc_text(flavor, "name")),
                                      &(resource_list){ &quota, 1 }, 1);
                }
            }
        }
    }
    cluster_each(flavor, cluster, KIND_RESOURCE_FLAVOR)
        if (map_get(&by_flavor, flavor->id.name))
            examine_flavor_size(cluster, flavor, map_get(&by_flavor, flavor->id.name), findings);
    vec_each(quota, &quotas)
        examine_resource_quota_size(cluster, *quota, &totals, findings);
}

static bool is_charged(const struct cluster *cluster, struct owner_index *owners,
                       const struct pod *pod)
{
    /* Kueue marks the pods that it admits one by one. */
    return streq(labels_value(&pod->object.labels, "kueue.x-k8s.io/managed"), "true") ||
           workload_below(owners, top_owner(cluster, &pod->object));
}

void examine_bypass(const struct cluster *cluster, struct owner_index *owners,
                    const char *namespace, struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct object_span pods = cluster_within(cluster, KIND_POD, namespace);
    MAP(usage_by_owner) holders = { 0 };
    resource_list outside = { 0 };

    if (!cluster_knows(cluster, KIND_BIT(KIND_WORKLOAD)))
        return;
    vec_each(object, &pods) {
        const struct pod *pod = as_pod(*object);
        resource_list held = pod_holds_resources(pod) && !(*object)->terminating
                                 ? pod_accelerators(arena, cluster, pod)
                                 : (resource_list){ 0 };

        if (held.count == 0 || pod_is_daemon_or_static(pod) || is_charged(cluster, owners, pod))
            continue;
        resources_add(arena, &outside, &held, 1);
        vec_each(device, &held)
            owner_usage_add(arena, map_put(arena, &holders, device->name),
                            pod_workload_label(arena, cluster, pod), device->amount);
    }
    if (outside.count == 0)
        return;
    finding_add(findings, SEVERITY_WARNING, CAUSE_QUEUE_BYPASSED, namespace_target(namespace),
                "Project %s holds %s outside its queue", namespace,
                resources_text(arena, &outside));
    vec_each(usage, &holders)
        finding_evidence(findings, "Held by %s",
                         owner_usage_text(arena, usage, map_key(&holders, usage)));
    finding_remedy(findings, "Kueue does not count them: `requeue` that work, or limit the project "
                             "with a ResourceQuota");
}

void examine_bypasses(const struct cluster *cluster, struct findings *findings)
{
    struct arena scratch = { 0 };
    struct owner_index *owners = owner_index_new(&scratch, cluster);
    const char *last = "";

    cluster_each(queue, cluster, KIND_LOCAL_QUEUE) {
        if (!streq(queue->id.namespace, last))
            examine_bypass(cluster, owners, queue->id.namespace, findings);
        last = queue->id.namespace;
    }
    arena_release(&scratch);
}
