#include "core/change/manifests/export.h"

#include "core/base/map.h"

#include <inttypes.h>

enum { LONGEST_STEM = 200 };

/* What others refer to comes first. */
static const struct setting_kind {
    enum kind_id id;
    const char *file_prefix;
    const struct catalog_type *catalog; /* if only some objects of the kind are settings */
} setting_kinds[] = {
    { KIND_NAMESPACE, "10-namespace" },
    { KIND_RESOURCE_FLAVOR, "20-resourceflavor" },
    { KIND_ADMISSION_CHECK, "21-admissioncheck" },
    { KIND_WORKLOAD_PRIORITY, "22-workloadpriorityclass" },
    { KIND_COHORT, "23-cohort" },
    { KIND_CLUSTER_QUEUE, "24-clusterqueue" },
    { KIND_LOCAL_QUEUE, "25-localqueue" },
    { KIND_ACCELERATOR_PROFILE, "30-acceleratorprofile" },
    { KIND_LEGACY_HARDWARE_PROFILE, "31-dashboard-hardwareprofile" },
    { KIND_HARDWARE_PROFILE, "32-hardwareprofile" },
    { KIND_IMAGE_STREAM, "40-imagestream", &image_type },
    { KIND_TEMPLATE, "50-template", &runtime_type },
    { KIND_CLUSTER_SERVING_RUNTIME, "51-clusterservingruntime", &runtime_type },
    { KIND_SERVING_RUNTIME, "52-servingruntime", &runtime_type },
    /* It holds the order of profiles and runtimes, and which runtimes are disabled. */
    { KIND_DASHBOARD_CONFIG, "60-odhdashboardconfig" },
};

/* Prefixes of the labels and annotations that say who wrote an object, or when. */
static const char *const bookkeeping[] = {
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "argocd.argoproj.io/instance",
    "argocd.argoproj.io/managed-by",
    "argocd.argoproj.io/tracking-id",
    "helm.toolkit.fluxcd.io/",
    "kubectl.kubernetes.io/",
    "kubernetes.io/metadata.name",
    "kustomize.toolkit.fluxcd.io/name",
    "meta.helm.sh/",
    "olm.operatorgroup.uid/",
    "opendatahub.io/modified-date",
    "openshift.io/image.dockerRepositoryCheck",
    "openshift.io/sa.scc.",
    "platform.opendatahub.io/instance.",
};

size_t apply_rank(const struct kind *kind)
{
    size_t rank = 0;

    while (rank < COUNT_OF(setting_kinds) && kind != kind_get(setting_kinds[rank].id))
        rank++;
    return rank;
}

object_list export_objects(struct arena *arena, const struct cluster *cluster,
                           const char *namespace)
{
    struct string_set projects = { 0 };
    object_list settings = { 0 }, all = { 0 };

    for (size_t i = 0; i < COUNT_OF(setting_kinds); i++) {
        const struct setting_kind *kind = &setting_kinds[i];

        cluster_each(object, cluster, kind->id) {
            if (kind->id == KIND_NAMESPACE || object->terminating ||
                (kind->catalog && !kind->catalog->name_of(object)) ||
                (namespace && *object->id.namespace && !streq(namespace, object->id.namespace)))
                continue;
            set_add(arena, &projects, object->id.namespace);
            vec_push(arena, &settings, object);
        }
    }
    cluster_each(project, cluster, KIND_NAMESPACE)
        if (set_has(&projects, project->id.name))
            vec_push(arena, &all, project);
    vec_each(object, &settings)
        vec_push(arena, &all, *object);
    return all;
}

static bool is_bookkeeping(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
        if (starts_with(key, bookkeeping[i]))
            return true;
    return false;
}

static void drop_bookkeeping(struct arena *arena, json_t *doc, const char *path)
{
    string_list keys = doc_keys(arena, doc_at(doc, path));

    vec_each(key, &keys)
        if (is_bookkeeping(*key))
            json_object_del(doc_at(doc, path), *key);
    if (doc_is_empty(doc_at(doc, path)))
        doc_set(doc, path, NULL);
}

json_t *export_manifest(struct arena *arena, const json_t *doc)
{
    json_t *clean = manifest_clean(arena, doc);

    doc_set(clean, "metadata.ownerReferences", NULL);
    doc_set(clean, "metadata.finalizers", NULL);
    doc_set(clean, "metadata.generateName", NULL);
    drop_bookkeeping(arena, clean, "metadata.labels");
    drop_bookkeeping(arena, clean, "metadata.annotations");
    doc_each(tag, doc_at(clean, "spec.tags"))
        json_object_del(tag, "generation");
    if (kind_of_doc(doc) == kind_get(KIND_NAMESPACE))
        doc_set(clean, "spec", NULL);
    return clean;
}

const char *export_file_name(struct arena *arena, struct target target)
{
    const char *path = target_path(arena, target);
    char *stem = arena_strndup(arena, path, min_size(strlen(path), LONGEST_STEM));
    bool exact = strlen(path) <= LONGEST_STEM;

    /* A name that comes from files may hold anything. */
    for (char *at = stem; *at; at++) {
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789.-", *at))
            continue;
        exact &= *target.namespace && at == stem + strlen(target.namespace);
        *at = '_';
    }
    return arena_printf(
        arena, "%s_%s%s.yaml", setting_kinds[apply_rank(target.kind)].file_prefix, stem,
        exact ? "" : arena_printf(arena, "_%016" PRIx64, text_hash(TEXT_HASH_START, path)));
}

bool export_names_files_so(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(setting_kinds); i++)
        if (starts_with(name, arena_printf(arena, "%s_", setting_kinds[i].file_prefix)))
            return ends_with(name, ".yaml");
    return false;
}

bool setting_is_preinstalled(const struct object *object)
{
    return object_is(object, KIND_DASHBOARD_CONFIG) || *object->owner.kind ||
           *doc_text(object->doc, LABEL("platform.opendatahub.io/part-of")) ||
           streq(doc_text(object->doc, LABEL("opendatahub.io/ootb")), "true");
}
