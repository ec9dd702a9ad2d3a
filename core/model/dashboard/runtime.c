#include "core/model/dashboard/runtime.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/names.h"

#define INNER "objects[0]"
#define ORIGIN ANNOTATION("opendatahub.io/template-name")
#define KINDS_PLAIN (KINDS_RUNTIME & ~KIND_BIT(KIND_TEMPLATE))

bool runtime_is_template(const json_t *doc)
{
    return streq(doc_text(doc, "kind"), "Template");
}

json_t *runtime_inner(const json_t *doc)
{
    return runtime_is_template(doc) ? doc_at(doc, INNER) : doc_for_walking(doc);
}

const char *runtime_name(const json_t *doc)
{
    return doc_text(runtime_inner(doc), "metadata.name");
}

const char *runtime_display_name(const json_t *doc)
{
    return text_or(doc_text(runtime_inner(doc), RUNTIME_NAME), runtime_name(doc));
}

const char *runtime_annotation(const json_t *doc, const char *path)
{
    return text_or(doc_text(runtime_inner(doc), path), doc_text(doc, path));
}

bool runtime_needs_consent(const json_t *doc)
{
    return streq(runtime_annotation(doc, ANNOTATION("opendatahub.io/support-status")),
                 "unsupported") &&
           !streq(runtime_annotation(doc, RUNTIME_ACCEPTED), "true");
}

/* The copy that the dashboard makes for a deployed model is a user of a runtime, not one itself. */
static const char *name_of(const struct object *object)
{
    const json_t *doc = object->doc;

    if (!runtime_is_template(doc))
        return doc_at(doc, ORIGIN) ? NULL : object->id.name;
    if (!streq(doc_text(doc, DASHBOARD_LABEL), "true") ||
        !streq(doc_text(doc, INNER ".kind"), "ServingRuntime"))
        return NULL;
    return text_or(runtime_name(doc), NULL);
}

static bool holds_runtimes(const struct cluster *cluster, enum kind_id id)
{
    cluster_each(object, cluster, id)
        if (name_of(object))
            return true;
    return false;
}

static kind_set kinds(const struct cluster *cluster)
{
    bool plain = holds_runtimes(cluster, KIND_SERVING_RUNTIME) ||
                 holds_runtimes(cluster, KIND_CLUSTER_SERVING_RUNTIME);

    if (!cluster_serves(cluster, KIND_TEMPLATE))
        return KINDS_PLAIN;
    return plain && !holds_runtimes(cluster, KIND_TEMPLATE) && !dashboard_config(cluster)
               ? KINDS_PLAIN
               : KIND_BIT(KIND_TEMPLATE);
}

static struct catalog_item decode(struct arena *arena, const struct cluster *cluster,
                                  const struct object *object)
{
    const json_t *doc = object->doc;
    bool wrapped = runtime_is_template(doc);
    const char *path = wrapped ? INNER "." RECOMMENDED : RECOMMENDED;
    string_list disabled = dashboard_list(arena, cluster, RUNTIMES_DISABLED);

    return (struct catalog_item){
        .type = &runtime_type,
        .object = object,
        .name = runtime_name(doc),
        .display_name = runtime_display_name(doc),
        .recommended_path = path,
        .recommended = annotation_words(arena, doc, path),
        .enabled =
            wrapped ? !strings_contain(&disabled, runtime_name(doc)) && !runtime_needs_consent(doc)
                    : !doc_flag(doc, "spec.disabled", false),
        .state_unknown = wrapped && !dashboard_config(cluster) &&
                         !cluster_knows(cluster, KIND_BIT(KIND_DASHBOARD_CONFIG)),
        .preinstalled = streq(doc_text(doc, LABEL("opendatahub.io/ootb")), "true") ||
                        *doc_text(doc, LABEL("platform.opendatahub.io/part-of")),
    };
}

/* Those that the dashboard's order leaves out come first. */
static catalog_list list(struct arena *arena, const struct cluster *cluster)
{
    string_list order = dashboard_list(arena, cluster, RUNTIME_ORDER);
    catalog_list runtimes = { 0 }, ordered = { 0 };
    kind_set held = kinds(cluster);

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (held & KIND_BIT(id))
            cluster_each(object, cluster, id)
                if (name_of(object))
                    vec_push(arena, strings_contain(&order, name_of(object)) ? &ordered : &runtimes,
                             decode(arena, cluster, object));
    vec_each(name, &order)
        vec_each(runtime, &ordered)
            if (streq(runtime->name, *name))
                vec_push(arena, &runtimes, *runtime);
    return runtimes;
}

/* KServe looks a name up in the model's namespace first. */
static bool serves(const struct cluster *cluster, const struct object *runtime,
                   const struct object *model)
{
    const char *name = doc_text(model->doc, "spec.predictor.model.runtime");
    const struct object *local =
        cluster_find(cluster, KIND_SERVING_RUNTIME, model->id.namespace, name);

    if (!streq(name, runtime->id.name))
        return false;
    return *runtime->id.namespace ? streq(runtime->id.namespace, model->id.namespace) : !local;
}

static void add_models(struct arena *arena, const struct cluster *cluster,
                       const struct object *runtime, profile_user_list *found)
{
    struct object_span models =
        *runtime->id.namespace
            ? cluster_within(cluster, KIND_INFERENCE_SERVICE, runtime->id.namespace)
            : cluster_span(cluster, KIND_INFERENCE_SERVICE);

    vec_each(model, &models)
        if (serves(cluster, runtime, *model))
            vec_push(arena, found, model_user(arena, *model));
}

static profile_user_list users(struct arena *arena, const struct user_index *index,
                               const struct catalog_item *runtime)
{
    const struct cluster *cluster = index->cluster;
    profile_user_list found = { 0 };

    if (!runtime_is_template(runtime->object->doc)) {
        add_models(arena, cluster, runtime->object, &found);
        return found;
    }
    cluster_each(copy, cluster, KIND_SERVING_RUNTIME) {
        if (!streq(doc_text(copy->doc, ORIGIN), runtime->name) ||
            !dashboard_offers_in(cluster, runtime->object->id.namespace, copy->id.namespace))
            continue;
        vec_push(arena, &found, ((struct profile_user){ .object = copy }));
        add_models(arena, cluster, copy, &found);
    }
    return found;
}

const struct catalog_type runtime_type = { "runtime", "Runtime", "model-serving", kinds, name_of,
                                           list,      users };

json_t *runtime_wrap(struct arena *arena, const json_t *inner)
{
    json_t *doc = json_pack("{ss ss s{ss} s[o] s[]}", "apiVersion", "template.openshift.io/v1",
                            "kind", "Template", "metadata", "name", name_random(arena, "template-"),
                            "objects", json_deep_copy(inner), "parameters");

    doc_set(doc, DASHBOARD_LABEL, json_string("true"));
    doc_set(
        doc, RUNTIME_PLATFORMS,
        json_string(doc_flag(inner, "spec.multiModel", false) ? "[\"multi\"]" : "[\"single\"]"));
    doc_set(doc, RUNTIME_PROTOCOL, json_string("REST"));
    return arena_json(arena, doc);
}

static void check_named_items(struct problems *problems, const json_t *doc, const char *path)
{
    if (!check_required(problems, doc, path, JSON_ARRAY))
        return;
    for (size_t i = 0; i < json_array_size(doc_at(doc, path)); i++)
        check_required(problems, doc, arena_printf(problems->arena, "%s[%zu].name", path, i),
                       JSON_STRING);
}

/* The rest of the spec is KServe's to judge, in the dry run. */
static void check_plain(const json_t *doc, struct problems *problems)
{
    if (!streq(doc_text(doc, "apiVersion"), "serving.kserve.io/v1alpha1"))
        problem_add(problems, "apiVersion", "must be serving.kserve.io/v1alpha1");
    check_metadata(problems, doc);
    if (!check_required(problems, doc, "spec", JSON_OBJECT))
        return;
    check_named_items(problems, doc, "spec.containers");
    check_named_items(problems, doc, "spec.supportedModelFormats");
    if (json_is_array(doc_at(doc, "spec.containers")) && !doc_at(doc, "spec.containers[0]"))
        problem_add(problems, "spec.containers", "needs at least one container");
    check_optional(problems, doc, "spec.multiModel", JSON_TRUE);
    check_optional(problems, doc, "spec.disabled", JSON_TRUE);
    tolerations_check(problems, doc, "spec.tolerations");
}

void runtime_check(const json_t *doc, struct problems *problems)
{
    size_t first;

    if (!runtime_is_template(doc)) {
        check_plain(doc, problems);
        return;
    }
    check_metadata(problems, doc);
    if (!streq(doc_text(doc, INNER ".kind"), "ServingRuntime")) {
        problem_add(problems, INNER ".kind", "must be ServingRuntime");
        return;
    }
    first = problems->list.count;
    check_plain(runtime_inner(doc), problems);
    for (size_t i = first; i < problems->list.count; i++)
        problems->list.items[i].path =
            arena_printf(problems->arena, INNER ".%s", problems->list.items[i].path);
}
