#include "core/change/manifests/drift.h"

#include "core/change/manifests/apply.h"

/* Unlike `apply`, this sees the labels and annotations that only the cluster has. */
static void drop_unmentioned(struct arena *arena, json_t *wanted, const json_t *manifest)
{
    static const char *const maps[] = { "metadata.labels", "metadata.annotations" };
    const struct kind *kind = kind_of_doc(manifest);
    json_t *completed = doc_copy(arena, manifest);

    if (kind->complete)
        kind->complete(completed);
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        string_list keys = doc_keys(arena, doc_at(wanted, maps[i]));

        vec_each(key, &keys) {
            const char *path = doc_path_join(arena, maps[i], *key);

            if (!json_equal(doc_at(completed, path), doc_at(wanted, path)))
                doc_set(wanted, path, json_deep_copy(doc_at(completed, path)));
        }
    }
}

static void compare_one(struct arena *arena, struct source *source, const struct object *object,
                        const struct manifest *manifest, struct comparison *comparison)
{
    json_t *applied = manifest_applied(arena, source, manifest->doc, object->doc);
    struct drift drift = { DRIFT_CHANGED, object->id, manifest,
                           export_manifest(arena, object->doc) };

    /* Operators and OpenShift label these as they like. */
    if (!object_is(object, KIND_NAMESPACE) && !setting_is_preinstalled(object))
        drop_unmentioned(arena, applied, manifest->doc);
    drift.wanted = export_manifest(arena, applied);
    if (json_equal(drift.stored, drift.wanted))
        comparison->equal++;
    else
        vec_push(arena, &comparison->drifts, drift);
}

struct comparison compare_settings(struct arena *arena, struct source *source,
                                   const struct cluster *cluster, const manifest_list *manifests,
                                   const char *namespace)
{
    object_list settings = export_objects(arena, cluster, namespace);
    struct comparison comparison = { 0 };
    struct string_set in_files = { 0 };

    vec_each(manifest, manifests) {
        struct target target = target_of_doc(manifest->doc);
        const struct object *object = cluster_get(cluster, target);

        if (namespace && *target.namespace && !streq(namespace, target.namespace))
            continue;
        set_add(arena, &in_files, target_key(arena, target));
        if (object)
            compare_one(arena, source, object, manifest, &comparison);
        else if (!cluster_knows(cluster, KIND_BIT(kind_id_of(target.kind))))
            vec_push(arena, &comparison.unknown, target_text(arena, target));
        else
            *vec_add(arena, &comparison.drifts) =
                (struct drift){ DRIFT_ONLY_IN_FILES, target, manifest,
                                .wanted = export_manifest(arena, manifest->doc) };
    }
    vec_each(setting, &settings) {
        const struct object *object = *setting;

        if (object_is(object, KIND_NAMESPACE) || set_has(&in_files, target_key(arena, object->id)))
            continue;
        if (setting_is_preinstalled(object))
            vec_push(arena, &comparison.preinstalled, target_text(arena, object->id));
        else
            *vec_add(arena, &comparison.drifts) =
                (struct drift){ DRIFT_ONLY_IN_CLUSTER, object->id,
                                .stored = export_manifest(arena, object->doc) };
    }
    return comparison;
}
