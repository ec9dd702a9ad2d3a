#include "core/whatif/stored.h"

#include "core/model/workloads/workload_kind.h"

/* Kueue writes its flavors into a job that it admits; the Workload has what was asked for. */
static json_t *as_queued(struct simulation *simulation, const struct object *job,
                         struct candidate *candidate)
{
    const struct object *workload = workload_kind_get(job->id.kind)->kueue_suspends
                                        ? workload_below(simulation->owners, job)
                                        : NULL;
    const struct object *class = cluster_find(simulation->cluster, KIND_WORKLOAD_PRIORITY, "",
                                              doc_text(job->doc, PRIORITY_LABEL));
    json_t *doc = doc_copy(simulation->arena, workload ? workload->doc : job->doc);

    if (workload && *job_queue(job->doc))
        doc_set(doc, "spec.queueName", doc_string(job_queue(job->doc)));
    if (workload && class) {
        int64_t *priority = arena_new(simulation->arena, int64_t);

        *priority = doc_integer(class->doc, "value", 0);
        candidate->priority = priority;
    }
    return doc;
}

struct candidate candidate_of_stored(struct simulation *simulation, const struct object *workload)
{
    struct candidate candidate = { .replaces = workload };
    json_t *doc = workload->doc ? as_queued(simulation, workload, &candidate) : NULL;

    if (doc && candidate_add_job(simulation->arena, simulation->cluster, &candidate, doc))
        candidate_address(simulation->arena, simulation->cluster, &candidate, NULL,
                          workload->id.namespace, &(struct error){ 0 });
    candidate.target = workload->id;
    return candidate;
}
