/* What plans wait for. */
#include "core/change/commit/action.h"

#include "core/diagnose/diagnoser.h"
#include "core/model/kueue/workload.h"
#include "core/model/owners.h"
#include "core/whatif/share.h"

static const struct target *kept_target(struct plan *plan, const struct object *object)
{
    struct target *target = arena_new(plan->arena, struct target);

    *target = target_copy(plan->arena, object->id);
    return target;
}

static const char *pod_title(struct arena *arena, const struct pod *pod)
{
    return target_text(arena, pod->object.id);
}

static const char *still_running(struct arena *arena, const struct cluster *cluster,
                                 const void *context, bool *hopeless)
{
    const struct object *object = cluster_get(cluster, *(const struct target *)context), *queued;
    struct owner_index *owners = owner_index_new(arena, cluster);
    pod_list pods = object ? pods_of_workload(arena, owners, object) : (pod_list){ 0 };

    *hopeless = !object;
    if (!object)
        return "the workload has been deleted";
    vec_each(pod, &pods)
        if (!pod_is_finished(*pod))
            return arena_printf(arena, "%s is still there", pod_title(arena, *pod));
    queued = workload_below(owners, object);
    if (queued && doc_at(queued->doc, "status.admission") &&
        !doc_flag(queued->doc, "spec.active", true))
        return arena_printf(arena, "Kueue has not yet taken back the quota of %s", queued->id.name);
    return NULL;
}

void plan_wait_stopped(struct plan *plan, const struct object *workload)
{
    plan_wait(
        plan, workload->id, "it has stopped",
        &(struct wait_request){ KINDS_WITH_PODS, still_running, kept_target(plan, workload) });
}

static bool is_ready(const struct pod *pod)
{
    return !pod->object.terminating &&
           (pod->phase == POD_SUCCEEDED || (pod->phase == POD_RUNNING && !pod->trouble->not_ready));
}

static const char *not_running(struct arena *arena, const struct cluster *cluster,
                               const void *context, bool *hopeless)
{
    const struct object *object = cluster_get(cluster, *(const struct target *)context);
    struct diagnoser *diagnoser = diagnoser_new(arena, cluster);
    pod_list pods = object ? pods_of_workload(arena, diagnoser->owners, object) : (pod_list){ 0 };
    struct findings findings = { .arena = arena };
    size_t ready = 0, unready = 0;

    *hopeless = !object || workload_outcome(object->doc) == OUTCOME_FAILED;
    if (!object)
        return "the workload has been deleted";
    if (workload_outcome(object->doc) == OUTCOME_SUCCEEDED)
        return NULL;
    vec_each(pod, &pods) {
        ready += is_ready(*pod);
        unready += !is_ready(*pod) && !pod_is_finished(*pod) && !(*pod)->object.terminating;
    }
    diagnoser->brief = true;
    diagnose_workload(diagnoser, object, &findings);
    findings_sort(&findings);
    vec_each(finding, &findings.list)
        if (finding->severity == SEVERITY_ERROR || finding->cause == CAUSE_STARTING || ready == 0 ||
            unready > 0)
            return finding->summary;
    return ready > 0 && unready == 0
               ? NULL
               : arena_printf(arena, "%zu of its pods are ready, and %zu are not", ready, unready);
}

void plan_wait_running(struct plan *plan, const struct object *workload)
{
    plan_wait(plan, workload->id, "it runs",
              &(struct wait_request){ KINDS_DIAGNOSIS & ~KIND_BIT(KIND_EVENT), not_running,
                                      kept_target(plan, workload) });
}

/* A StatefulSet gives a replacement the same name. */
static const char *pod_identity(struct arena *arena, const struct pod *pod)
{
    return arena_printf(arena, "%s %s", target_path(arena, pod->object.id), pod->object.uid);
}

static struct string_set evicted_among(struct arena *arena, const move_list *moves)
{
    struct string_set evicted = { 0 };

    vec_each(move, moves)
        if (!move->preemptor)
            set_add(arena, &evicted, pod_identity(arena, move->pod));
    return evicted;
}

struct drain_wait {
    struct string_set nodes, evicted;
    enum drain_scope scope;
};

static const char *not_drained(struct arena *arena, const struct cluster *cluster,
                               const void *context, bool *hopeless)
{
    const struct drain_wait *wait = context;
    string_list left = { 0 };

    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (!set_has(&wait->nodes, pod->node_name) || pod_is_finished(pod) ||
            pod_is_daemon_or_static(pod) ||
            (wait->scope == DRAIN_GPU_PODS && !pod_holds_nvidia_devices(pod)))
            continue;
        *hopeless = !object->terminating && !set_has(&wait->evicted, pod_identity(arena, pod));
        if (*hopeless)
            return arena_printf(
                arena,
                wait->scope == DRAIN_ALL_PODS
                    ? "%s has come to %s since the drain was planned; drain the node again"
                    : "%s has come to %s since the change was planned; run the command again",
                pod_title(arena, pod), pod->node_name);
        vec_push(arena, &left, target_path(arena, object->id));
    }
    return left.count
               ? arena_printf(arena, "%zu pod%s not gone yet: %s", left.count,
                              left.count == 1 ? " has" : "s have", strings_phrase(arena, &left, 3))
               : NULL;
}

void plan_wait_drained(struct plan *plan, const string_list *nodes, const move_list *moves,
                       enum drain_scope scope)
{
    struct drain_wait *wait = arena_new(plan->arena, struct drain_wait);

    wait->evicted = evicted_among(plan->arena, moves);
    wait->scope = scope;
    vec_each(node, nodes)
        set_add(plan->arena, &wait->nodes, arena_strdup(plan->arena, *node));
    plan_wait(plan, (struct target){ kind_get(KIND_NODE), "", nodes->items[0] },
              arena_printf(plan->arena, "the %spods have left %s",
                           scope == DRAIN_GPU_PODS ? "GPU " : "",
                           strings_phrase(plan->arena, nodes, 3)),
              &(struct wait_request){ KIND_BIT(KIND_POD), not_drained, wait });
}

/* Of one controller. A pod that was not ready cannot be expected to have a ready replacement. */
struct replacement_count {
    size_t scheduled, ready;
};

struct replacement_wait {
    struct string_set namespaces, evicted, known; /* the last holds all pods that had a node */
    MAP(struct replacement_count) wanted;
};

static const char *controller_title(struct arena *arena, const struct pod *pod)
{
    return arena_printf(arena, "%s %s/%s", pod->object.owner.kind, pod->object.id.namespace,
                        pod->object.owner.name);
}

static const char *not_replaced(struct arena *arena, const struct cluster *cluster,
                                const void *context, bool *hopeless)
{
    const struct replacement_wait *wait = context;
    struct replacement_count *have = arena_alloc(arena, wait->wanted.count, sizeof(*have));

    *hopeless = false;
    vec_each(namespace, &wait->namespaces.keys) {
        struct object_span pods = cluster_within(cluster, KIND_POD, *namespace);

        vec_each(object, &pods) {
            const struct pod *pod = as_pod(*object);
            size_t at = set_position(&wait->wanted.set, controller_title(arena, pod));

            if (set_has(&wait->evicted, pod_identity(arena, pod)) && !pod_is_finished(pod))
                return arena_printf(arena, "%s is still there", pod_title(arena, pod));
            if (at == NOT_IN_SET || set_has(&wait->known, pod_identity(arena, pod)))
                continue;
            have[at].scheduled += *pod->node_name && pod->phase != POD_FAILED;
            have[at].ready += is_ready(pod);
        }
    }
    for (size_t i = 0; i < wait->wanted.count; i++) {
        const struct replacement_count *wanted = &wait->wanted.items[i];

        if (have[i].scheduled < wanted->scheduled || have[i].ready < wanted->ready)
            return arena_printf(
                arena, "of %zu replacement%s for %s, %zu found a node and %zu became ready",
                wanted->scheduled, plural(wanted->scheduled), map_key(&wait->wanted, wanted),
                have[i].scheduled, have[i].ready);
    }
    return NULL;
}

void plan_wait_replaced(struct plan *plan, struct target subject, const move_list *moves,
                        enum replacement_state state)
{
    struct arena *arena = plan->arena;
    struct replacement_wait *wait = arena_new(arena, struct replacement_wait);

    wait->evicted = evicted_among(arena, moves);
    vec_each(move, moves) {
        struct replacement_count *wanted;

        set_add(arena, &wait->namespaces, arena_strdup(arena, move->pod->object.id.namespace));
        if (move->outcome != MOVE_PLACED || move->preemptor)
            continue;
        wanted = map_put(arena, &wait->wanted, controller_title(arena, move->pod));
        wanted->scheduled++;
        wanted->ready += state == REPLACEMENT_READY && is_ready(move->pod);
    }
    vec_each(namespace, &wait->namespaces.keys) {
        struct object_span pods = cluster_within(plan->before, KIND_POD, *namespace);

        vec_each(object, &pods)
            if (*as_pod(*object)->node_name)
                set_add(arena, &wait->known, pod_identity(arena, as_pod(*object)));
    }
    plan_wait(plan, subject,
              state == REPLACEMENT_READY
                  ? "the replacements are ready"
                  : "the evicted pods are gone, and their replacements have other nodes",
              &(struct wait_request){ KIND_BIT(KIND_POD), not_replaced, wait });
}
