#include "core/whatif/unblock/occupant.h"

#include "core/sim/controllers/reaction.h"
#include "core/sim/controllers/stop.h"

static bool is_system(const struct pod *pod)
{
    enum { LOWEST_SYSTEM_PRIORITY = 1000000001 };

    return pod->priority >= LOWEST_SYSTEM_PRIORITY ||
           starts_with(pod->object.id.namespace, "kube-") ||
           starts_with(pod->object.id.namespace, "openshift-");
}

/* The pods of an owner that is not known, or a pod that has none. */
static pod_list pods_beside(const struct occupant_examiner *examiner, const struct pod *pod)
{
    struct object_span all = cluster_within(examiner->cluster, KIND_POD, pod->object.id.namespace);
    pod_list pods = { 0 };

    vec_each(other, &all)
        if (*other == &pod->object ||
            (*pod->object.owner.name && streq((*other)->owner.name, pod->object.owner.name)))
            vec_push(examiner->arena, &pods, as_pod(*other));
    return pods;
}

static struct stop_effect effect_of_stop(const struct occupant_examiner *examiner,
                                         const struct object *workload)
{
    const struct object *holder = working_switch(examiner->cluster, examiner->owners, workload);
    struct stop_effect effect = { .known = true };
    pod_list pods;

    if (holder)
        pods = pods_ended_by(examiner->arena, examiner->owners, holder);
    else if (!examiner->request->only_advises)
        return effect;
    else if (object_is(workload, KIND_POD))
        pods = pods_beside(examiner, as_pod(workload));
    else
        pods = owned_pods(examiner->arena, examiner->owners, workload);
    effect.workload = workload;
    vec_each(pod, &pods)
        if (pod_holds_resources(*pod))
            vec_push(examiner->arena, &effect.pods, *pod);
    effect.working = working_pods(examiner->request->idle, &effect.pods);
    return effect;
}

const struct use_index *idle_work_index(struct arena *arena, const struct cluster *cluster)
{
    const struct use_index *index = use_index_new(arena, cluster);
    hold_list holds =
        cluster_is_measured(cluster) ? inventory_holds(arena, cluster) : (hold_list){ 0 };

    vec_each(hold, &holds)
        if (use_of_pods(arena, index, &(pod_list){ &hold->pod, 1 }).idle == IDLE_YES)
            return index;
    return NULL;
}

size_t working_pods(const struct use_index *idle, const pod_list *pods)
{
    struct arena scratch = { 0 };
    bool counts = idle && use_of_pods(&scratch, idle, pods).idle != IDLE_YES;

    arena_release(&scratch);
    return counts ? pods->count : 0;
}

void occupant_examine(struct occupant_examiner *examiner, struct occupant *occupant)
{
    const struct pod *pod = occupant->pod;
    const struct room_request *request = examiner->request;
    struct reaction reaction = { examiner->arena, examiner->cluster };
    const struct object *workload;
    struct stop_effect *stop;
    enum loss loss;

    occupant->examined = true;
    /* Pods that are only simulated have no node of their own. */
    if (!*pod->node_name || pod->object.terminating || pod_is_daemon_or_static(pod) ||
        is_system(pod))
        return;
    workload = controlling_workload(examiner->cluster, &pod->object);
    if (target_equal(workload->id, request->workload->id))
        return;
    reaction_evict(&reaction, pod);
    loss = reaction.work.items->loss;
    occupant->movable = loss == LOSS_NONE || (request->may_fail && loss == LOSS_EMPTY_DIR);
    occupant->expendable = request->may_fail && loss >= LOSS_NO_CONTROLLER;
    stop = map_put(examiner->arena, &examiner->stops, target_key(examiner->arena, workload->id));
    if (!stop->known)
        *stop = effect_of_stop(examiner, workload);
    occupant->workload = stop->workload;
    occupant->siblings = stop->pods;
    occupant->working = stop->working;
}
