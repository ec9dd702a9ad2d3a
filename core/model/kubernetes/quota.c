#include "core/model/kubernetes/quota.h"

void cluster_quota_decode(struct object *object, const json_t *doc)
{
    struct cluster_quota *quota = (struct cluster_quota *)object;
    const json_t *labels = doc_at(doc, "spec.selector.labels");

    quota->annotations = labels_decode(&object->arena, doc_at(doc, "spec.selector.annotations"));
    if (json_is_object(labels))
        quota->labels = selector_decode(&object->arena, labels);
}

static bool is_shared(const struct object *quota)
{
    return object_is(quota, KIND_CLUSTER_QUOTA);
}

/* Manifests leave out the label with the name, and adding it costs too much to do for every quota.
 */
static bool matches_labels(const struct cluster *cluster, const struct selector *selector,
                           const char *name, const struct object *namespace)
{
    struct arena scratch = { 0 };
    label_map labels = namespace ? namespace->labels : (label_map){ 0 };
    bool matches;

    vec_each(requirement, &selector->requirements)
        if (streq(requirement->key, "kubernetes.io/metadata.name") &&
            !labels_get(&labels, requirement->key))
            labels = namespace_labels(&scratch, cluster, name);
    matches = selector_matches_labels(selector, &labels);
    arena_release(&scratch);
    return matches;
}

/* `namespace` is NULL if it was not read. */
static bool selects(const struct cluster *cluster, const struct object *object, const char *name,
                    const struct object *namespace)
{
    const struct cluster_quota *quota = (const struct cluster_quota *)object;

    if (!*name)
        return false;
    if (!namespace && doc_find(doc_at(object->doc, "status.namespaces"), "namespace", name))
        return true;
    vec_each(wanted, &quota->annotations) {
        const json_t *metadata = json_object_get(namespace ? namespace->doc : NULL, "metadata");
        const char *value = json_string_value(
            json_object_get(json_object_get(metadata, "annotations"), wanted->key));

        if (!value || !streq(value, wanted->value))
            return false;
    }
    return matches_labels(cluster, &quota->labels, name, namespace);
}

object_list resource_quotas(struct arena *arena, const struct cluster *cluster)
{
    object_list quotas = { 0 };

    cluster_each(quota, cluster, KIND_RESOURCE_QUOTA)
        vec_push(arena, &quotas, quota);
    cluster_each(quota, cluster, KIND_CLUSTER_QUOTA)
        vec_push(arena, &quotas, quota);
    return quotas;
}

object_list quotas_of_project(struct arena *arena, const struct cluster *cluster,
                              const char *namespace)
{
    struct object_span own = cluster_within(cluster, KIND_RESOURCE_QUOTA, namespace);
    object_list quotas = { 0 };
    const struct object *object = cluster_find(cluster, KIND_NAMESPACE, "", namespace);

    vec_each(quota, &own)
        vec_push(arena, &quotas, *quota);
    cluster_each(quota, cluster, KIND_CLUSTER_QUOTA)
        if (selects(cluster, quota, namespace, object))
            vec_push(arena, &quotas, quota);
    return quotas;
}

bool quota_limits_project(const struct cluster *cluster, const struct object *quota,
                          const char *namespace)
{
    return is_shared(quota) ? selects(cluster, quota, namespace,
                                      cluster_find(cluster, KIND_NAMESPACE, "", namespace))
                            : streq(quota->id.namespace, namespace);
}

string_list projects_of_quota(struct arena *arena, const struct cluster *cluster,
                              const struct object *quota)
{
    struct object_span pods = cluster_span(cluster, KIND_POD),
                       namespaces = cluster_span(cluster, KIND_NAMESPACE);
    string_list names = { 0 };

    if (!is_shared(quota))
        return strings_of(arena, (const char *[]){ quota->id.namespace, NULL });
    vec_each(namespace, &namespaces)
        if (selects(cluster, quota, (*namespace)->id.name, *namespace))
            vec_push(arena, &names, (*namespace)->id.name);
    /* Files may hold a project's pods without its Namespace. */
    for (size_t i = 0; cluster->recorded && i < pods.count;) {
        const char *name = pods.items[i]->id.namespace;

        if (selects(cluster, quota, name, NULL) && !cluster_find(cluster, KIND_NAMESPACE, "", name))
            vec_push(arena, &names, name);
        i += cluster_within(cluster, KIND_POD, name).count;
    }
    return names;
}

const json_t *quota_spec(const struct object *quota)
{
    return doc_at(quota->doc, is_shared(quota) ? "spec.quota" : "spec");
}

const char *quota_hard_path(const struct object *quota)
{
    return is_shared(quota) ? "spec.quota.hard" : "spec.hard";
}

resource_list quota_hard(struct arena *arena, const struct object *quota)
{
    return resources_decode(arena, doc_at(quota_spec(quota), "hard"));
}

const json_t *quota_status_used(const struct object *quota)
{
    return doc_at(quota->doc, is_shared(quota) ? "status.total.used" : "status.used");
}

const char *quota_title(struct arena *arena, const struct object *quota)
{
    return arena_printf(arena, "%s %s", quota->id.kind->name, quota->id.name);
}
