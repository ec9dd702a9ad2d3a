/* The search for every workload and node that is stuck. */
#include "core/base/quantity.h"
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod_claims.h"
#include "core/model/workloads/status.h"

static bool is_plainly_well(const struct pod *pod, timestamp_ms now)
{
    if (pod_is_overdue(pod, now))
        return false;
    return pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready &&
                                           pod->trouble->containers.count == 0);
}

static int worst_first(const void *left, const void *right)
{
    const struct stuck_workload *a = left, *b = right;
    int order = (int)b->finding.severity - (int)a->finding.severity;

    order = order ? order : compare_int64(b->accelerators, a->accelerators);
    order = order ? order : compare_int64(a->workload->created, b->workload->created);
    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
}

void stuck_sort(stuck_list *list)
{
    vec_sort(list, worst_first);
}

/* An object of an unknown kind is a workload if it owns one, or if it should and complains. */
static bool is_workload(struct diagnoser *diagnoser, struct arena *arena, const struct object *top)
{
    object_list members;

    if (!object_is(top, KIND_OTHER))
        return true;
    members = owned_objects(arena, diagnoser->owners, top, KINDS_WORKLOAD);
    vec_each(member, &members) {
        const struct object *object = *member;

        if (!object_is(object, KIND_OTHER))
            return true;
        if (*object->id.namespace && describes_pods(object->doc) &&
            (status_fault_of(arena, object->doc).decisive || latest_warning(diagnoser, object)))
            return true;
    }
    return false;
}

bool is_top_workload(struct diagnoser *diagnoser, const struct object *object)
{
    struct arena scratch = { 0 };
    bool is_top = !owner_of(diagnoser->cluster, object) && is_workload(diagnoser, &scratch, object);

    arena_release(&scratch);
    return is_top;
}

static int64_t accelerators_in(const resource_list *resources)
{
    int64_t sum = 0;

    vec_each(resource, resources)
        if (is_accelerator(resource->name))
            sum = quantity_add(sum, resource->amount);
    return sum;
}

static int64_t accelerators_of(struct diagnoser *diagnoser, struct arena *arena,
                               const struct object *object)
{
    int64_t sum = 0;
    resource_list held;
    pod_set_list sets;
    pod_list pods;

    if (object_is(object, KIND_NODE))
        return accelerators_in(&as_node(object)->capacity);
    pods = pods_of_workload(arena, diagnoser->owners, object);
    held = pods_accelerators(arena, diagnoser->cluster, &pods);
    vec_each(device, &held)
        sum = quantity_add(sum, device->amount);
    if (pods.count > 0 || !object->doc)
        return sum;
    sets = pod_sets_of(arena, diagnoser->cluster, object->doc);
    vec_each(set, &sets) {
        resource_list limits =
            pod_containers_total(arena, doc_at(set->pod, "spec"), "resources.limits");

        sum = quantity_add(sum, quantity_times(accelerators_in(&limits), set->count));
    }
    return sum;
}

void stuck_add(struct diagnoser *diagnoser, stuck_list *list, const struct object *object,
               const struct finding *finding)
{
    struct arena scratch = { 0 };

    vec_push(diagnoser->arena, list,
             ((struct stuck_workload){ object, finding_copy(diagnoser->arena, finding),
                                       accelerators_of(diagnoser, &scratch, object) }));
    arena_release(&scratch);
}

void add_if_stuck(struct diagnoser *diagnoser, stuck_list *list, const struct object *object)
{
    struct arena scratch = { 0 };
    struct findings findings = { .arena = &scratch };

    if (object_is(object, KIND_POD) && is_plainly_well(as_pod(object), diagnoser->now))
        return;
    diagnoser->brief = true;
    if (object_is(object, KIND_NODE))
        diagnose_node(diagnoser, as_node(object), &findings);
    else
        diagnose_workload(diagnoser, object, &findings);
    diagnoser->brief = false;
    findings_sort(&findings);
    if (findings.list.count > 0 && findings.list.items->severity > SEVERITY_NOTE)
        stuck_add(diagnoser, list, object, findings.list.items);
    arena_release(&scratch);
}

/* A broken driver or validator makes several pods fail, and the node's row says it best. */
static bool repeats_nodes(struct diagnoser *diagnoser, const struct stuck_workload *entry)
{
    pod_list pods;

    if (entry->finding.target.kind != kind_get(KIND_POD))
        return false;
    if (object_is(entry->workload, KIND_POD))
        return node_answers_for(diagnoser, as_pod(entry->workload));
    if (!object_is(entry->workload, KIND_DAEMON_SET))
        return false;
    pods = owned_pods(diagnoser->arena, diagnoser->owners, entry->workload);
    vec_each(pod, &pods)
        if (!is_plainly_well(*pod, diagnoser->now) && !node_answers_for(diagnoser, *pod))
            return false;
    return true;
}

stuck_list list_stuck(struct diagnoser *diagnoser, const char *namespace)
{
    stuck_list found = { 0 }, kept = { 0 };

    for (kind_set rest = KINDS_WORKLOAD | KIND_BIT(KIND_NODE); rest; rest &= rest - 1) {
        struct object_span objects =
            namespace ? cluster_within(diagnoser->cluster, kind_first(rest), namespace)
                      : cluster_span(diagnoser->cluster, kind_first(rest));

        vec_each(object, &objects) {
            /* This is much quicker than looking for its owner. */
            if (object_is(*object, KIND_POD) && is_plainly_well(as_pod(*object), diagnoser->now))
                continue;
            if (is_top_workload(diagnoser, *object))
                add_if_stuck(diagnoser, &found, *object);
        }
    }
    vec_each(entry, &found)
        if (namespace || !repeats_nodes(diagnoser, entry))
            vec_push(diagnoser->arena, &kept, *entry);
    stuck_sort(&kept);
    return kept;
}
