#include "core/model/dashboard/profile_webhook.h"

#include "core/model/dashboard/profile_user.h"
#include "core/model/kueue/queue.h"
#include "core/model/workloads/workload_kind.h"

/* NULL unless the webhook serves its kind, and it names a hardware profile. */
static const struct workload_kind *served_kind_of(const json_t *workload)
{
    const struct workload_kind *kind = workload_kind_of(workload);

    return kind->profile_spec && *doc_text(workload, HARDWARE_LINK) ? kind : NULL;
}

static const struct object *linked(const struct cluster *cluster, enum kind_id id,
                                   const json_t *workload)
{
    const char *name = doc_text(workload, HARDWARE_LINK);
    const char *home = doc_text(workload, HARDWARE_LINK_NAMESPACE);
    const struct object *found =
        cluster_find(cluster, id, text_or(home, doc_text(workload, "metadata.namespace")), name);

    /* Manifests often leave the namespace to be filled in later. */
    if (!found && !*home)
        found = cluster_find(cluster, id, text_or(dashboard_namespace(cluster), ""), name);
    return found ? found : cluster_find(cluster, id, "", name);
}

const struct object *webhook_profile(const struct cluster *cluster, const json_t *workload)
{
    return served_kind_of(workload) ? linked(cluster, KIND_HARDWARE_PROFILE, workload) : NULL;
}

bool webhook_profile_is_missing(const struct cluster *cluster, const json_t *workload)
{
    return served_kind_of(workload) &&
           cluster->stores[KIND_HARDWARE_PROFILE].coverage == COVERAGE_COMPLETE &&
           !linked(cluster, KIND_HARDWARE_PROFILE, workload) &&
           !linked(cluster, KIND_LEGACY_HARDWARE_PROFILE, workload);
}

/* It never changes an amount that is there, nor removes one. */
static void add_resources(struct arena *arena, json_t *spec, const char *main,
                          const struct profile *profile)
{
    vec_each(request, &profile->requests) {
        const char *asked =
            doc_path_join(arena, arena_printf(arena, "%s.resources.requests", main), request->name);
        const char *limit =
            doc_path_join(arena, arena_printf(arena, "%s.resources.limits", main), request->name);
        const char *amount = amount_format(arena, request->name, request->amount);

        if (doc_at(spec, asked) || doc_at(spec, limit))
            continue;
        doc_set(spec, asked, doc_string(amount));
        if (is_extended(request->name))
            doc_set(spec, limit, doc_string(amount));
    }
}

static void merge_scheduling(struct arena *arena, json_t *spec, const struct profile *profile)
{
    toleration_list own = tolerations_decode(arena, doc_at(spec, "tolerations"));

    doc_each(item, profile_stored_tolerations(profile))
        if (!tolerations_contain(&own, &profile->tolerations.items[item_index]))
            json_array_append_new(doc_array(spec, "tolerations"), json_deep_copy(item));
    labels_store(arena, &profile->node_selector, spec, "nodeSelector");
}

void profile_webhook_apply(struct arena *arena, const struct cluster *cluster, json_t *workload)
{
    const struct object *object = webhook_profile(cluster, workload);
    const struct workload_kind *kind = served_kind_of(workload);
    int release = dashboard_release(cluster);
    bool merges = release >= RELEASE(3, 4), clears = !merges && release >= RELEASE(3, 2);
    struct profile profile;
    json_t *spec;

    if (!object)
        return;
    profile = profile_decode(arena, object);
    if (!json_is_object(doc_at(workload, kind->profile_spec)))
        doc_set(workload, kind->profile_spec, json_object());
    spec = doc_at(workload, kind->profile_spec);
    if (kind_of_doc(workload) == kind_get(KIND_LLM_SERVICE) &&
        !doc_at(spec, kind->profile_container))
        doc_set(spec, "containers", json_pack("[{ss}]", "name", "main"));
    if (json_is_object(doc_at(spec, kind->profile_container)))
        add_resources(arena, spec, kind->profile_container, &profile);
    if (clears || (!merges && profile.tolerations.count > 0))
        doc_set(spec, "tolerations", NULL);
    if (clears || (!merges && profile.node_selector.count > 0))
        doc_set(spec, "nodeSelector", NULL);
    if (clears || *profile.queue)
        doc_set(workload, QUEUE_LABEL, *profile.queue ? doc_string(profile.queue) : NULL);
    merge_scheduling(arena, spec, &profile);
}
