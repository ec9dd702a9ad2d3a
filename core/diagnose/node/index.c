/* Pods, events and claims by node, so that no rule has to search the cluster. */
#include "core/diagnose/node/rules.h"

#include "core/diagnose/usage_by_owner.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/owners.h"

/* The controller ties a DaemonSet's pod to its node by affinity. */
static const char *intended_node(const struct pod *pod)
{
    if (*pod->node_name)
        return pod->node_name;
    vec_each(term, &pod->rules->node_affinity)
        vec_each(requirement, &term->requirements)
            if (requirement->on_name && requirement->values.count == 1)
                return requirement->values.items[0];
    return "";
}

static bool requests_devices(const struct pod *pod)
{
    vec_each(request, &pod->requests)
        if (request->amount > 0 && is_extended(request->name))
            return true;
    return pod_has_claims(pod);
}

static struct daemon *daemon_named(struct arena *arena, struct node_index *index,
                                   const char *namespace, const char *name)
{
    const char *path = arena_printf(arena, "%s/%s", namespace, name);
    struct daemon *daemon = map_put(arena, &index->daemons, path);

    daemon->path = path;
    return daemon;
}

static void index_pod(struct arena *arena, struct node_index *index, const struct pod *pod)
{
    static const char *const single_pods[] = { "device-plugin", "nvidia-", "kmm-worker", NULL };
    const struct object *object = &pod->object;
    bool in_set = streq(object->owner.kind, "DaemonSet"), has_devices = requests_devices(pod);
    struct node_record *record;
    struct daemon *daemon;

    if (is_lsf_scheduler(pod->scheduler)) {
        index->has_lsf_pods = true;
        if ((record = map_get(&index->nodes, pod->node_name)))
            record->has_lsf_pods = true;
    }
    if (!in_set && !has_devices && !contains_any(object->id.name, single_pods))
        return;
    if (!(record = map_get(&index->nodes, intended_node(pod))))
        return;
    if (has_devices && !in_set) {
        if (pod_holds_resources(pod))
            vec_push(arena, &record->holders, pod);
        else if (streq(pod->trouble->reason, "UnexpectedAdmissionError"))
            vec_push(arena, &record->rejected, pod);
        return;
    }
    daemon = daemon_named(arena, index, object->id.namespace,
                          in_set ? object->owner.name : object->id.name);
    daemon->sample = pod;
    daemon->is_single_pod = !in_set;
    *vec_add(arena, &record->daemon_pods) =
        (struct daemon_pod){ pod, (size_t)(daemon - index->daemons.items) };
}

static void index_others(struct arena *arena, struct node_index *index,
                         const struct cluster *cluster)
{
    struct node_record *record;

    cluster_each(object, cluster, KIND_EVENT) {
        const struct event *event = as_event(object);

        if (streq(event->about.kind, "Node") &&
            (record = map_get(&index->nodes, event->about.name)))
            vec_push(arena, &record->events, event);
    }
    cluster_each(claim, cluster, KIND_NODE_CLAIM)
        if ((record = map_get(&index->nodes, doc_text(claim->doc, "status.nodeName"))))
            record->claim = claim;
    cluster_each(slice, cluster, KIND_RESOURCE_SLICE)
        if (drives_accelerators(doc_text(slice->doc, "spec.driver")) &&
            (record = map_get(&index->nodes, doc_text(slice->doc, "spec.nodeName"))))
            record->has_slices = true;
}

struct node_index *node_index_of(struct diagnoser *diagnoser)
{
    const struct cluster *cluster = diagnoser->cluster;
    struct arena *arena = diagnoser->arena;
    struct node_index *index = diagnoser->nodes;

    if (index)
        return index;
    index = diagnoser->nodes = arena_new(arena, struct node_index);
    cluster_each(node, cluster, KIND_NODE)
        map_put(arena, &index->nodes, node->id.name)->node = as_node(node);
    cluster_each(set, cluster, KIND_DAEMON_SET)
        daemon_named(arena, index, set->id.namespace, set->id.name)->set = set;
    cluster_each(pod, cluster, KIND_POD)
        index_pod(arena, index, as_pod(pod));
    index_others(arena, index, cluster);
    vec_each(record, &index->nodes)
        events_sort(&record->events);
    return index;
}

struct node_record *node_record_of(struct diagnoser *diagnoser, const struct node *node)
{
    struct node_index *index = node_index_of(diagnoser);

    return &index->nodes.items[set_position(&index->nodes.set, node_name(node))];
}

event_list node_events(struct diagnoser *diagnoser, const struct node *node)
{
    return node_record_of(diagnoser, node)->events;
}

bool is_recent(const struct diagnoser *diagnoser, timestamp_ms moment)
{
    return moment && diagnoser->now - moment < NODE_START_MS;
}

bool node_has_slices(struct diagnoser *diagnoser, const struct node *node)
{
    return node_record_of(diagnoser, node)->has_slices;
}

void cite_holders(const struct diagnoser *diagnoser, const struct node_record *record,
                  struct findings *findings)
{
    struct arena *arena = findings->arena;
    usage_by_owner holders = { 0 };

    vec_each(pod, &record->holders) {
        resource_list devices = pod_accelerators(arena, diagnoser->cluster, *pod);

        vec_each(device, &devices)
            owner_usage_add(arena, &holders, pod_workload_label(arena, diagnoser->cluster, *pod),
                            device->amount);
    }
    if (holders.count > 0)
        finding_evidence(findings, "Its GPUs are still held by %s",
                         owner_usage_text(arena, &holders, "devices"));
}
