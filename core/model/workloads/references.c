#include "core/model/workloads/references.h"

#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/profile_webhook.h"

static bool has_tag(const struct object *image, const char *tag)
{
    /* The status goes on listing a tag for a moment after it was taken from the spec. */
    if (doc_at(image->doc, "spec.tags") || !doc_at(image->doc, "status.tags"))
        return doc_find(doc_at(image->doc, "spec.tags"), "name", tag) != NULL;
    return doc_find(doc_at(image->doc, "status.tags"), "tag", tag) != NULL;
}

/* The notebook controller looks a workbench's image up again whenever that is updated. */
static const char *missing_image(struct arena *arena, const struct cluster *cluster,
                                 const json_t *doc)
{
    const char *reference = doc_text(doc, NOTEBOOK_IMAGE), *slash = strrchr(reference, '/');
    const char *chosen = text_or(doc_text(doc, IMAGE_LINK), slash ? slash + 1 : reference);
    const char *colon = strchr(chosen, ':'),
               *name = arena_strndup(arena, chosen, strcspn(chosen, ":"));
    const char *homes[] = { doc_text(doc, "metadata.namespace"),
                            text_or(dashboard_namespace(cluster), ""), "" };

    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        const struct object *image = cluster_find(cluster, KIND_IMAGE_STREAM, homes[i], name);

        if (image && (!colon || has_tag(image, colon + 1)))
            return NULL;
    }
    return arena_printf(arena, "the image %s", chosen);
}

static bool serves(const struct object *runtime, const char *name, const char *format)
{
    bool supported = !*format;

    doc_each(entry, doc_at(runtime->doc, "spec.supportedModelFormats"))
        supported |= streq(doc_text(entry, "name"), format) &&
                     (*name || doc_flag(entry, "autoSelect", false));
    return supported && (!*name || streq(runtime->id.name, name)) &&
           !doc_flag(runtime->doc, "spec.disabled", false);
}

static const char *missing_runtime(struct arena *arena, const struct cluster *cluster,
                                   const json_t *doc)
{
    const char *name = doc_text(doc, "spec.predictor.model.runtime");
    const char *format = doc_text(doc, "spec.predictor.model.modelFormat.name");
    struct object_span own =
        cluster_within(cluster, KIND_SERVING_RUNTIME, doc_text(doc, "metadata.namespace"));

    if (!*name && !*format)
        return NULL;
    vec_each(runtime, &own)
        if (serves(*runtime, name, format))
            return NULL;
    cluster_each(runtime, cluster, KIND_CLUSTER_SERVING_RUNTIME)
        if (serves(runtime, name, format))
            return NULL;
    return arena_printf(arena, "an enabled runtime%s%s%s%s", *name ? " " : "", name,
                        *format ? " that supports " : "", format);
}

const char *workload_missing_reference(struct arena *arena, const struct cluster *cluster,
                                       const json_t *doc)
{
    const struct kind *kind = kind_of_doc(doc);

    if (webhook_profile_is_missing(cluster, doc))
        return arena_printf(arena, "the hardware profile %s", doc_text(doc, HARDWARE_LINK));
    if (kind == kind_get(KIND_NOTEBOOK))
        return missing_image(arena, cluster, doc);
    return kind == kind_get(KIND_INFERENCE_SERVICE) ? missing_runtime(arena, cluster, doc) : NULL;
}
