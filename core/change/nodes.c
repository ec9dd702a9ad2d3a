#include "core/change/nodes.h"

#include "core/change/commit/action.h"
#include "core/model/attribution.h"
#include "core/whatif/nodes.h"

bool plan_cordon(struct plan *plan, struct target node, const char *reason, struct error *err)
{
    json_t *doc = plan_edit(plan, node, err);
    bool was_cordoned = doc_flag(doc, "spec.unschedulable", false);
    struct attribution old = attribution_decode(plan->arena, doc);

    if (!doc)
        return false;
    if (was_cordoned && (!text_or(reason, NULL) || streq(reason, old.reason)))
        return true;
    doc_set(doc, "spec.unschedulable", json_true());
    attribution_store(plan->arena, doc,
                      reason ? &(struct attribution){ plan->source->user, reason, plan->now }
                             : NULL);
    return plan_put(plan, doc, err);
}

bool plan_uncordon(struct plan *plan, struct target node, struct error *err)
{
    json_t *doc = plan_edit(plan, node, err);

    if (!doc || !doc_flag(doc, "spec.unschedulable", false))
        return doc != NULL;
    doc_set(doc, "spec.unschedulable", NULL);
    attribution_store(plan->arena, doc, NULL);
    /* The node controller would take its taint off a moment later; the impact needs it gone now. */
    node_remove_taints(doc, &(struct taint){ TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE });
    return plan_put(plan, doc, err);
}

bool plan_drain(struct plan *plan, const string_list *names, struct error *err)
{
    struct target first = { kind_get(KIND_NODE), "", names->items[0] };
    const struct cluster *cluster;
    struct string_set drained = { 0 };
    struct drain_result drain;
    bool has_pods = false, has_replacements = false;

    if (!cluster_can_simulate(plan->after, err))
        return false;
    vec_each(name, names) {
        set_add(plan->arena, &drained, *name);
        if (!plan_cordon(plan, (struct target){ first.kind, "", *name }, plan->reason, err))
            return false;
    }
    cluster = cluster_fork(plan->arena, plan->after);
    drain = whatif_drain(simulation_new(plan->arena, cluster), names);
    cluster_each(object, cluster, KIND_POD) {
        const struct pod *pod = as_pod(object);

        if (!set_has(&drained, pod->node_name) || pod_is_finished(pod) ||
            pod_is_daemon_or_static(pod))
            continue;
        has_pods = true;
        if (!object->terminating)
            plan_evict(plan, pod, true);
    }
    vec_each(move, &drain.evictions.moves)
        has_replacements |= move->outcome == MOVE_PLACED && !move->preemptor;
    if (has_pods)
        plan_wait_drained(plan, names, &drain.evictions.moves, DRAIN_ALL_PODS);
    if (has_replacements)
        plan_wait_replaced(plan, first, &drain.evictions.moves, REPLACEMENT_READY);
    return true;
}
