/* The pod sets of Kubernetes' own kinds, and of those that group them. */
#include "core/base/quantity.h"
#include "core/model/workloads/pod_set_reader.h"

#define JOB_SET_EXCLUSIVE ANNOTATION("alpha.jobset.sigs.k8s.io/exclusive-topology")

static const char exclusive_note[] =
    "exclusive-topology, which gives each group of pods a domain of its own";

void read_pod(struct pod_set_reader *reader)
{
    reader_add_spec(reader, "main", 1, "spec", doc_at(reader->doc, "metadata"));
}

static struct pod_set *add_replicas(struct pod_set_reader *reader, const char *controller)
{
    struct pod_set *set = reader_add_template(
        reader, "main", doc_integer(reader->doc, "spec.replicas", 1), "spec.template");

    /* The scheduler spreads the pods of one such controller by default. */
    if (set)
        doc_set(set->pod, "metadata.ownerReferences",
                json_pack("[{ss so}]", "kind", controller, "name",
                          doc_string(doc_text(reader->doc, "metadata.name"))));
    return set;
}

void read_deployment(struct pod_set_reader *reader)
{
    struct pod_set *set = add_replicas(reader, "ReplicaSet");

    if (set)
        set->together = 1;
}

void read_stateful_set(struct pod_set_reader *reader)
{
    add_replicas(reader, "StatefulSet");
}

static struct pod_set *add_jobs(struct pod_set_reader *reader, const char *name, int64_t jobs,
                                const char *path)
{
    const json_t *spec = doc_at(reader->doc, path);
    int64_t parallelism = doc_integer(spec, "parallelism", 1);
    int64_t each = min_int64(doc_integer(spec, "completions", parallelism), parallelism);

    return reader_add_template(reader, name, quantity_times(max_int64(jobs, 0), each),
                               reader_path(reader, path, "template"));
}

void read_job(struct pod_set_reader *reader)
{
    add_jobs(reader, "main", 1, "spec");
}

void read_cron_job(struct pod_set_reader *reader)
{
    add_jobs(reader, "main", 1, "spec.jobTemplate.spec");
}

void reader_add_job_set(struct pod_set_reader *reader, const char *path)
{
    const json_t *spec = doc_at(reader->doc, path);
    bool in_order = streq(doc_text(spec, "startupPolicy.startupPolicyOrder"), "InOrder");

    doc_each(job, doc_at(spec, "replicatedJobs")) {
        struct pod_set *set = add_jobs(
            reader, doc_keep(reader->arena, job, "name"), doc_integer(job, "replicas", 1),
            arena_printf(reader->arena, "%s.replicatedJobs[%zu].template.spec", path, job_index));

        if (!set)
            continue;
        set->optional = !doc_is_empty(doc_at(job, "dependsOn")) || (in_order && job_index > 0);
        if (doc_find(doc_at(job, "dependsOn"), "status", "Complete"))
            set->not_modelled =
                "that some jobs start only when others have ended: all are placed at once";
        if (doc_at(reader->doc, JOB_SET_EXCLUSIVE) || doc_at(job, "template." JOB_SET_EXCLUSIVE))
            set->not_modelled = exclusive_note;
    }
}

void read_job_set(struct pod_set_reader *reader)
{
    reader_add_job_set(reader, "spec");
    /* JobSet makes a Job Indexed by default, and the API server then insists on completions. */
    doc_each(job, doc_at(reader->doc, "spec.replicatedJobs")) {
        const json_t *spec = doc_at(job, "template.spec");

        if (doc_at(spec, "parallelism") && !doc_at(spec, "completions") &&
            !streq(doc_text(spec, "completionMode"), "NonIndexed"))
            reader->gap = arena_printf(
                reader->arena,
                "its job %s has parallelism but no completions, so the API server would refuse it",
                doc_text(job, "name"));
    }
}

/* Each replica is a group of `size` pods, of which the first is the leader. */
void read_leader_worker_set(struct pod_set_reader *reader)
{
    int64_t groups = doc_integer(reader->doc, "spec.replicas", 1);
    int64_t workers = max_int64(doc_integer(reader->doc, "spec.leaderWorkerTemplate.size", 1), 1);
    struct pod_set *set =
        reader_add_template(reader, "leader", groups, "spec.leaderWorkerTemplate.leaderTemplate");

    if (set) {
        set->together = 1;
        workers--;
    }
    set = reader_add_template(reader, set ? "worker" : "main", quantity_times(groups, workers),
                              "spec.leaderWorkerTemplate.workerTemplate");
    if (!set)
        return;
    set->together = workers;
    if (doc_at(reader->doc, ANNOTATION("leaderworkerset.sigs.k8s.io/exclusive-topology")) ||
        doc_at(reader->doc, ANNOTATION("leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology")))
        set->not_modelled = exclusive_note;
}

static void add_wrapped(struct pod_set_reader *reader, const json_t *wrapped, const char *path)
{
    json_t *doc = doc_copy(reader->arena, wrapped);
    const struct workload_kind *kind = workload_kind_of(doc);
    struct pod_set_reader inner = { reader->arena, reader->cluster, doc, .gap = reader->gap };

    doc_set(doc, "metadata.namespace", json_deep_copy(doc_at(reader->doc, "metadata.namespace")));
    if (kind->read_pod_sets)
        kind->read_pod_sets(&inner);
    else
        inner.gap = text_or(inner.gap, pod_sets_gap(reader->arena, reader->cluster, doc));
    reader->gap = inner.gap;
    vec_each(set, &inner.sets) {
        set->path = reader_path(reader, path, set->path);
        set->together = 0;
        vec_push(reader->arena, &reader->sets, *set);
    }
}

/* A component may declare where its pod templates are, and must if its kind is not a common one. */
void read_app_wrapper(struct pod_set_reader *reader)
{
    struct arena *arena = reader->arena;

    doc_each(component, doc_at(reader->doc, "spec.components")) {
        const char *path = arena_printf(arena, "spec.components[%zu]", component_index);

        doc_each(set, doc_at(component, "podSets"))
            if (!reader_add_template(reader, "", doc_integer(set, "replicas", 1),
                                     reader_path(reader, path, doc_text(set, "path"))))
                reader->gap = arena_printf(arena, "%s has no pod template at %s", path,
                                           doc_text(set, "path"));
        if (doc_is_empty(doc_at(component, "podSets")) &&
            json_is_object(doc_at(component, "template")))
            add_wrapped(reader, doc_at(component, "template"),
                        reader_path(reader, path, "template"));
    }
    vec_each(set, &reader->sets)
        set->name = arena_printf(arena, "%s-%td", doc_text(reader->doc, "metadata.name"),
                                 set - reader->sets.items);
}

void read_kueue_workload(struct pod_set_reader *reader)
{
    doc_each(set, doc_at(reader->doc, "spec.podSets"))
        reader_add_template(reader, text_or(doc_keep(reader->arena, set, "name"), "main"),
                            doc_integer(set, "count", 1),
                            arena_printf(reader->arena, "spec.podSets[%zu].template", set_index));
}
