/* The search for every workload and node that is stuck. */
#include "core/diagnose/diagnosis.h"
#include "core/diagnose/node/node.h"
#include "core/model/workloads/status.h"

static bool is_plainly_well(const struct pod *pod, timestamp_ms now)
{
    if (pod_is_overdue(pod, now))
        return false;
    return pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready &&
                                           pod->trouble->containers.count == 0);
}

static int by_cause(const void *left, const void *right)
{
    const struct stuck_workload *a = left, *b = right;
    int order = (int)b->finding.severity - (int)a->finding.severity;

    if (!order && a->finding.cause != b->finding.cause)
        order = strcmp(cause_name(a->finding.cause), cause_name(b->finding.cause));
    order = order ? order : strcmp(a->workload->id.namespace, b->workload->id.namespace);
    return order ? order : strcmp(a->workload->id.name, b->workload->id.name);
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

/* A broken driver or validator makes several pods fail, and the node's row says it best. */
static bool repeats_nodes(const struct stuck_search *search, struct arena *arena,
                          const struct object *top, const struct finding *finding)
{
    struct diagnoser *diagnoser = search->diagnoser;
    pod_list pods;

    if (search->namespace || finding->target.kind != kind_get(KIND_POD))
        return false;
    if (object_is(top, KIND_POD))
        return node_answers_for(diagnoser, as_pod(top));
    if (!object_is(top, KIND_DAEMON_SET))
        return false;
    pods = owned_pods(arena, diagnoser->owners, top);
    vec_each(pod, &pods)
        if (!is_plainly_well(*pod, diagnoser->now) && !node_answers_for(diagnoser, *pod))
            return false;
    return true;
}

static void add_if_stuck(struct stuck_search *search, const struct object *object)
{
    struct diagnoser *diagnoser = search->diagnoser;
    struct arena scratch = { 0 };
    struct findings findings = { .arena = &scratch };

    if (object_is(object, KIND_POD) && is_plainly_well(as_pod(object), diagnoser->now))
        return;
    if (owner_of(diagnoser->cluster, object))
        return;
    diagnoser->brief = true;
    if (object_is(object, KIND_NODE))
        diagnose_node(diagnoser, as_node(object), &findings);
    else if (is_workload(diagnoser, &scratch, object))
        diagnose_workload(diagnoser, object, &findings);
    diagnoser->brief = false;
    findings_sort(&findings);
    if (findings.list.count > 0 && findings.list.items->severity > SEVERITY_NOTE &&
        !repeats_nodes(search, &scratch, object, findings.list.items))
        vec_push(diagnoser->arena, &search->found,
                 ((struct stuck_workload){ object,
                                           finding_copy(diagnoser->arena, findings.list.items) }));
    arena_release(&scratch);
}

bool stuck_search_next(struct stuck_search *search)
{
    const struct cluster *cluster = search->diagnoser->cluster;

    for (; search->kind < KIND_COUNT; search->kind++, search->position = 0) {
        struct object_span objects = search->namespace
                                         ? cluster_within(cluster, search->kind, search->namespace)
                                         : cluster_span(cluster, search->kind);

        if (((KINDS_WORKLOAD | KIND_BIT(KIND_NODE)) & KIND_BIT(search->kind)) &&
            search->position < objects.count) {
            add_if_stuck(search, objects.items[search->position++]);
            return true;
        }
    }
    vec_sort(&search->found, by_cause);
    return false;
}
