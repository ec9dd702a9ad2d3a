#include "core/sim/controllers/stop.h"

#include "core/model/kueue/workload.h"
#include "core/model/workloads/workload_kind.h"
#include "core/sim/controllers/claims.h"

bool switch_is_off(const json_t *doc)
{
    if (kind_of_doc(doc) == kind_get(KIND_WORKLOAD))
        return !doc_flag(doc, "spec.active", true);
    return kind_among(kind_of_doc(doc), KINDS_WITH_PODS) && workload_is_paused(doc);
}

const struct object *controlling_workload(const struct cluster *cluster,
                                          const struct object *object)
{
    const struct object *top = top_owner(cluster, object), *owner;

    if (!object_is(top, KIND_CRON_JOB))
        return top;
    while (object != top && (owner = owner_of(cluster, object)) != top)
        object = owner;
    return object;
}

const struct object *switch_holder(struct owner_index *owners, const struct object *workload)
{
    const struct workload_kind *kind = workload_kind_get(workload->id.kind);
    const struct object *queued = workload_below(owners, workload);

    /* A pod stands for its job here, if that is not known. */
    if (queued && as_workload(queued)->state != WORKLOAD_FINISHED &&
        (kind->kueue_suspends || object_is(workload, KIND_WORKLOAD) ||
         (object_is(workload, KIND_POD) && *workload->owner.kind &&
          !streq(queued->owner.kind, "Pod"))))
        return queued;
    return kind->stop.type == STOP_NONE ? NULL : workload;
}

const char *switch_obstacle(const struct object *workload, const struct object *holder)
{
    const json_t *doc = workload->doc;

    if (holder != workload)
        return NULL;
    if (workload_has_ended(doc))
        return "has ended, so it can be neither stopped nor started; submit it again instead";
    if (streq(doc_text(doc, NOTEBOOK_STOP), NOTEBOOK_LOCK))
        return "is still locked by its controller, which has not finished setting it up";
    /* KubeRay stores the field, and then fails the job or ignores it. */
    if (object_is(workload, KIND_RAY_JOB) && !switch_is_off(doc) &&
        (!doc_flag(doc, "spec.shutdownAfterJobFinishes", false) ||
         !doc_is_empty(doc_at(doc, "spec.clusterSelector"))))
        return "cannot be suspended: KubeRay allows that only with shutdownAfterJobFinishes and "
               "without a clusterSelector";
    return NULL;
}

const struct object *working_switch(const struct cluster *cluster, struct owner_index *owners,
                                    const struct object *workload)
{
    const struct object *holder = switch_holder(owners, workload);

    if (!holder || switch_obstacle(workload, holder) || switch_is_off(holder->doc))
        return NULL;
    /* An owner that is not known would start it again. */
    if (holder == workload && !object_is(holder, KIND_WORKLOAD) && *workload->owner.kind &&
        !owner_of(cluster, workload))
        return NULL;
    return holder;
}

pod_list pods_ended_by(struct arena *arena, struct owner_index *owners, const struct object *holder)
{
    pod_list all = pods_of_workload(arena, owners, holder), ended = { 0 };

    vec_each(pod, &all)
        if (!pod_is_finished(*pod) && !object_is(holder, KIND_CRON_JOB))
            vec_push(arena, &ended, *pod);
    return ended;
}

void cluster_stop(struct cluster *fork, struct owner_index *owners, const struct object *holder)
{
    struct arena scratch = { 0 };
    pod_list pods = pods_ended_by(&scratch, owners, holder);
    object_list workloads = owned_objects(
        &scratch, owners, holder, object_is(holder, KIND_CRON_JOB) ? 0 : KIND_BIT(KIND_WORKLOAD));

    vec_each(pod, &pods) {
        cluster_release_claims(fork, *pod);
        cluster_remove(fork, (*pod)->object.id);
    }
    vec_each(workload, &workloads) {
        const struct object *now = cluster_get(fork, (*workload)->id);
        json_t *doc = doc_copy(&scratch, now ? now->doc : NULL);

        doc_set(doc, "status", NULL);
        if (doc && *workload == holder)
            cluster_put(fork, object_new(holder->id.kind, doc, true));
        else
            cluster_remove(fork, (*workload)->id);
    }
    arena_release(&scratch);
}
