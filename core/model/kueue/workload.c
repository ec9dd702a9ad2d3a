#include "core/model/kueue/workload.h"

#include "core/model/resources.h"

static void decode_usage(struct kueue_workload *workload, const json_t *doc,
                         const json_t *assignment)
{
    struct arena *arena = &workload->object.arena;
    const char *name = doc_text(assignment, "name");
    resource_list usage = resources_decode(arena, doc_at(assignment, "resourceUsage"));
    int64_t asked = doc_integer(doc_find(doc_at(doc, "spec.podSets"), "name", name), "count", 1);
    int64_t admitted = doc_integer(assignment, "count", asked);
    int64_t reclaimed =
        doc_integer(doc_find(doc_at(doc, "status.reclaimablePods"), "name", name), "count", 0);
    int64_t left = max_int64(asked, 0) - clamp_int64(reclaimed, 0, max_int64(asked, 0));
    bool shrunk = left < admitted && doc_at(doc, "status.reclaimablePods");

    workload->has_topology |= doc_at(assignment, "topologyAssignment") != NULL;
    vec_each(resource, &usage) {
        const json_t *flavor = json_object_get(doc_at(assignment, "flavors"), resource->name);

        *vec_add(arena, &workload->usage) =
            (struct flavor_usage){ arena_strdup(arena, text_or(json_string_value(flavor), "")),
                                   resource->name,
                                   shrunk ? resource->amount / admitted * left : resource->amount };
    }
}

void kueue_workload_decode(struct object *object, const json_t *doc)
{
    struct kueue_workload *workload = (struct kueue_workload *)object;
    const json_t *evicted = condition_holding(doc, "Evicted");
    const char *reason = doc_text(evicted, "reason");
    timestamp_ms reserved =
        timestamp_parse(doc_text(condition_holding(doc, "QuotaReserved"), "lastTransitionTime"));

    workload->state = workload_state(doc);
    workload->local_queue = doc_keep(&object->arena, doc, "spec.queueName");
    workload->cluster_queue = doc_keep(&object->arena, doc, "status.admission.clusterQueue");
    doc_each(assignment, doc_at(doc, "status.admission.podSetAssignments"))
        decode_usage(workload, doc, assignment);
    workload->priority = doc_integer(doc, "spec.priority", 0);
    workload->since = streq(reason, "PodsReadyTimeout") || streq(reason, "AdmissionCheck")
                          ? timestamp_parse(doc_text(evicted, "lastTransitionTime"))
                          : object->created;
    workload->reserved = reserved ? reserved : INT64_MAX;
    workload->evicted = evicted != NULL;
    workload->backs_off = doc_at(doc, "status.requeueState.requeueAt") != NULL;
}
