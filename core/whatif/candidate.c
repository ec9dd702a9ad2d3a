#include "core/whatif/candidate.h"

#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/profile_webhook.h"
#include "core/model/kueue/queue.h"
#include "core/model/lookup.h"
#include "core/sim/scheduler/reach.h"

struct candidate candidate_of_profile(struct arena *arena, const struct profile *profile,
                                      const char *namespace, int64_t count)
{
    struct candidate candidate = { .target = profile->object->id, .profile = profile };
    struct candidate_job *job = vec_add(arena, &candidate.jobs);
    json_t *pod = profile_pod(arena, profile, count);
    struct problems problems = { .arena = arena };

    job->doc = arena_json(arena, json_pack("{ss ss}", "apiVersion", "batch/v1", "kind", "Job"));
    doc_set(job->doc, QUEUE_LABEL, doc_string(profile->queue));
    if (*profile->priority_class)
        vec_push(
            arena, &candidate.not_modelled,
            arena_printf(
                arena,
                "the profile's priority class %s, which OpenShift AI does not pass on to workloads",
                profile->priority_class));
    if (namespace) {
        doc_set(job->doc, "metadata.namespace", doc_string(namespace));
        doc_set(pod, "metadata.namespace", doc_string(namespace));
    }
    vec_push(arena, &job->sets, ((struct pod_set){ "main", 1, "spec", pod, 1 }));
    if (*profile->queue)
        candidate.queueing = QUEUEING_ALWAYS;
    tolerations_check(&problems, pod, "spec.tolerations");
    vec_each(problem, &problems.list)
        candidate.refusal = arena_printf(arena, "%s: %s", problem->path, problem->message);
    return candidate;
}

const struct candidate_job *candidate_add_job(struct arena *arena, const struct cluster *cluster,
                                              struct candidate *candidate, json_t *doc)
{
    struct candidate_job job = { doc };

    profile_webhook_apply(arena, cluster, doc);
    job.sets = pod_sets_of(arena, cluster, doc);

    if (job.sets.count == 0)
        return NULL;
    if (webhook_profile_is_missing(cluster, doc)) {
        const char *name = doc_text(doc, HARDWARE_LINK);

        /* Files may simply lack it. */
        if (cluster->recorded)
            vec_push(arena, &candidate->not_modelled,
                     arena_printf(arena, "the hardware profile %s, which is not known", name));
        else
            candidate->refusal = arena_printf(arena, "there is no hardware profile %s", name);
    }

    doc_each(claim, doc_at(doc, "spec.volumeClaimTemplates"))
        strings_add_once(
            arena, &candidate->not_modelled,
            arena_printf(arena,
                         "the claims from the template %s, assumed to be bindable on any node",
                         doc_text(claim, "metadata.name")));
    vec_push(arena, &candidate->jobs, job);
    return &candidate->jobs.items[candidate->jobs.count - 1];
}

void candidate_add_claim(struct arena *arena, struct candidate *candidate, const char *claim)
{
    vec_each(job, &candidate->jobs)
        vec_each(set, &job->sets)
            doc_each(volume, doc_at(set->pod, "spec.volumes"))
                if (streq(doc_text(volume, "persistentVolumeClaim.claimName"), claim))
                    doc_set(volume, "persistentVolumeClaim", NULL);
    vec_push(arena, &candidate->not_modelled,
             arena_printf(arena, "the new claim %s, assumed to be bindable on any node", claim));
}

const struct cluster *cluster_with_companions(struct arena *arena, const struct cluster *cluster,
                                              const struct candidate *candidate)
{
    struct cluster *fork = candidate->companions.count ? cluster_fork(arena, cluster) : NULL;

    vec_each(companion, &candidate->companions) {
        json_t *doc = manifest_clean(arena, *companion);
        const struct kind *kind = kind_of_doc(doc);

        if (!*doc_text(doc, "metadata.namespace"))
            doc_set(doc, "metadata.namespace", doc_string(candidate->target.namespace));
        if (kind != kind_get(KIND_RESOURCE_CLAIM) || !cluster_get(fork, target_of_doc(doc)))
            cluster_put(fork, object_new(kind, doc, true));
    }
    return fork ? fork : cluster;
}

void candidate_tolerate(struct candidate *candidate, json_t *tolerations)
{
    vec_each(job, &candidate->jobs) {
        vec_each(set, &job->sets) {
            json_t *all = json_deep_copy(tolerations);

            json_array_extend(all, doc_at(set->pod, "spec.tolerations"));
            doc_set(set->pod, "spec.tolerations", all);
        }
    }
}

static const char *queue_path(const json_t *doc)
{
    return streq(doc_text(doc, "kind"), "Workload") ? "spec.queueName" : QUEUE_LABEL;
}

const char *job_queue(const json_t *doc)
{
    return doc_text(doc, queue_path(doc));
}

static void set_namespace(struct candidate_job *job, const char *namespace)
{
    doc_set(job->doc, "metadata.namespace", doc_string(namespace));
    vec_each(set, &job->sets)
        doc_set(set->pod, "metadata.namespace", doc_string(namespace));
}

static bool address_job(struct arena *arena, const struct cluster *cluster,
                        struct candidate_job *job, const char *queue, const char *namespace,
                        struct error *err)
{
    struct lookup lookup = { KIND_BIT(KIND_LOCAL_QUEUE), "localqueue", namespace };
    const struct object *local;

    queue = text_or(queue, doc_keep(arena, job->doc, queue_path(job->doc)));
    namespace = text_or(doc_keep(arena, job->doc, "metadata.namespace"), namespace);
    set_namespace(job, text_or(namespace, "default"));
    doc_set(job->doc, queue_path(job->doc), doc_string(queue));
    if (!strchr(queue, '/') && (namespace || !*queue))
        return true;
    if (!(local = lookup_object(cluster, &lookup, queue, err)))
        return !strchr(queue, '/') && err->code == ERROR_NOT_FOUND;
    set_namespace(job, local->id.namespace);
    doc_set(job->doc, queue_path(job->doc), doc_string(local->id.name));
    return true;
}

bool candidate_address(struct arena *arena, const struct cluster *cluster,
                       struct candidate *candidate, const char *queue, const char *namespace,
                       struct error *err)
{
    bool ok = true;

    /* A profile is offered in every namespace, so without one it is bound by the rules of none. */
    if (candidate->profile && !namespace && candidate->queueing != QUEUEING_ALWAYS)
        return true;
    vec_each(job, &candidate->jobs)
        ok &= address_job(arena, cluster, job, queue, namespace, err);
    if (!candidate->profile)
        candidate->target =
            target_copy(arena, target_of_doc(candidate->jobs.items[candidate->jobs.count - 1].doc));
    return ok;
}

const char *job_is_ignored(struct arena *arena, const struct cluster *cluster,
                           const struct candidate *candidate, const struct candidate_job *job)
{
    /* A profile can be used by any kind. */
    const struct kind *kind = candidate->profile ? NULL : kind_of_doc(job->doc);

    if (kind == kind_get(KIND_WORKLOAD))
        return NULL;
    return kueue_ignores(arena, cluster, doc_text(job->doc, "metadata.namespace"), kind);
}

bool job_is_queued(const struct cluster *cluster, const struct candidate *candidate,
                   const struct candidate_job *job)
{
    const char *namespace = doc_text(job->doc, "metadata.namespace");

    if (candidate->queueing == QUEUEING_NEVER)
        return false;
    if (candidate->queueing == QUEUEING_ALWAYS || *job_queue(job->doc))
        return true;
    /* Kueue leaves what has an owner to that owner. */
    if (doc_at(job->doc, "metadata.ownerReferences[0]"))
        return false;
    return cluster_find(cluster, KIND_LOCAL_QUEUE, namespace, "default") ||
           ((candidate->profile || kind_among(kind_of_doc(job->doc), KINDS_NEEDING_QUEUE)) &&
            project_requires_queue(cluster, namespace));
}

bool candidate_is_queued(const struct cluster *cluster, const struct candidate *candidate)
{
    vec_each(job, &candidate->jobs)
        if (job_is_queued(cluster, candidate, job))
            return true;
    return false;
}

const struct pod_set *candidate_only_set(const struct candidate *candidate)
{
    const struct candidate_job *job = candidate->jobs.items;

    return candidate->jobs.count == 1 && job->sets.count == 1 ? job->sets.items : NULL;
}
