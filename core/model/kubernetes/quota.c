#include "core/model/kubernetes/quota.h"

#include "core/base/map.h"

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

struct project {
    const char *name;
    const struct object *object; /* NULL if it was not read */
    label_map labels;
    const json_t *annotations;
};

static struct project project_named(struct arena *arena, const struct cluster *cluster,
                                    const char *name)
{
    const struct object *object = cluster_find(cluster, KIND_NAMESPACE, "", name);

    return (struct project){ name, object, namespace_labels(arena, cluster, name),
                             object ? doc_at(object->doc, "metadata.annotations") : NULL };
}

static bool selects(const struct object *object, const struct project *project)
{
    const struct cluster_quota *quota = (const struct cluster_quota *)object;

    if (!*project->name)
        return false;
    if (!project->object &&
        doc_find(doc_at(object->doc, "status.namespaces"), "namespace", project->name))
        return true;
    vec_each(wanted, &quota->annotations) {
        const char *value = json_string_value(json_object_get(project->annotations, wanted->key));

        if (!value || !streq(value, wanted->value))
            return false;
    }
    return selector_matches_labels(&quota->labels, &project->labels);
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
    struct project project;

    vec_each(quota, &own)
        vec_push(arena, &quotas, *quota);
    if (cluster_count(cluster, KIND_CLUSTER_QUOTA) == 0)
        return quotas;
    project = project_named(arena, cluster, namespace);
    cluster_each(quota, cluster, KIND_CLUSTER_QUOTA)
        if (selects(quota, &project))
            vec_push(arena, &quotas, quota);
    return quotas;
}

bool quota_limits_project(const struct cluster *cluster, const struct object *quota,
                          const char *namespace)
{
    struct arena scratch = { 0 };
    struct project project;
    bool covers;

    if (!is_shared(quota))
        return streq(quota->id.namespace, namespace);
    project = project_named(&scratch, cluster, namespace);
    covers = selects(quota, &project);
    arena_release(&scratch);
    return covers;
}

string_list projects_of_quota(struct arena *arena, const struct cluster *cluster,
                              const struct object *quota)
{
    const struct object *const *pods = cluster_items(cluster, KIND_POD);
    struct string_set names = { 0 };
    string_list covered = { 0 };

    if (!is_shared(quota))
        return strings_of(arena, (const char *[]){ quota->id.namespace, NULL });
    cluster_each(namespace, cluster, KIND_NAMESPACE)
        set_add(arena, &names, namespace->id.name);
    /* Files may hold a project's pods without its Namespace. */
    for (size_t i = 0; i < cluster_count(cluster, KIND_POD);
         i += cluster_within(cluster, KIND_POD, pods[i]->id.namespace).count)
        set_add(arena, &names, pods[i]->id.namespace);
    vec_each(name, &names.keys)
        if (quota_limits_project(cluster, quota, *name))
            vec_push(arena, &covered, *name);
    return covered;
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
