#include "core/model/family.h"

#include <stdio.h>

/* Owner references can form a loop. */
enum { MOST_GENERATIONS = 8, LONGEST_NAME = 256 };

const struct object *family_owner(const struct cluster *cluster, const char *namespace,
                                  const struct owner *owner)
{
    const struct kind *kind = *owner->kind ? kind_by_word(owner->kind) : NULL;
    const char *dash = strrchr(owner->name, '-');
    const struct object *found;
    char deployment[LONGEST_NAME];

    if (!kind || kind->cluster_wide)
        return NULL;
    found = cluster_find(cluster, kind_id_of(kind), namespace, owner->name);
    if (found)
        return *found->uid && *owner->uid && !streq(found->uid, owner->uid) ? NULL : found;
    if (kind_id_of(kind) == KIND_STATEFUL_SET)
        return cluster_find(cluster, KIND_NOTEBOOK, namespace, owner->name);
    if (kind_id_of(kind) != KIND_REPLICA_SET || !dash)
        return NULL;
    snprintf(deployment, sizeof(deployment), "%.*s", (int)(dash - owner->name), owner->name);
    return cluster_find(cluster, KIND_DEPLOYMENT, namespace, deployment);
}

static const struct object *by_label(const struct cluster *cluster, const struct object *object)
{
    static const struct {
        const char *label;
        enum kind_id kind;
    } links[] = {
        { "notebook-name", KIND_NOTEBOOK },
        { "serving.kserve.io/inferenceservice", KIND_INFERENCE_SERVICE },
        { "ray.io/cluster", KIND_RAY_CLUSTER },
        { "training.kubeflow.org/job-name", KIND_PYTORCH_JOB },
    };

    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const char *name = labels_get(&object->labels, links[i].label);
        const struct object *found =
            name ? cluster_find(cluster, links[i].kind, object->id.namespace, name) : NULL;

        if (found && found != object)
            return found;
    }
    return NULL;
}

const struct object *family_parent(const struct cluster *cluster, const struct object *object)
{
    const struct object *parent = family_owner(cluster, object->id.namespace, &object->owner);

    return parent ? parent : by_label(cluster, object);
}

const struct object *family_root(const struct cluster *cluster, const struct object *object)
{
    const struct object *parent;

    for (int i = 0; i < MOST_GENERATIONS && (parent = family_parent(cluster, object)); i++)
        object = parent;
    return object;
}

bool family_descends(const struct cluster *cluster, const struct object *object,
                     const struct object *ancestor)
{
    for (int i = 0; object && i <= MOST_GENERATIONS; i++, object = family_parent(cluster, object))
        if (target_equal(object->id, ancestor->id))
            return true;
    return false;
}

pod_list family_pods(struct arena *arena, const struct cluster *cluster,
                     const struct object *object)
{
    struct object_span neighbours = cluster_within(cluster, KIND_POD, object->id.namespace);
    pod_list pods = { 0 };

    vec_each(pod, &neighbours)
        if (family_descends(cluster, *pod, object))
            vec_push(arena, &pods, as_pod(*pod));
    return pods;
}

const char *family_label(struct arena *arena, const struct cluster *cluster, const struct pod *pod)
{
    const struct object *root = family_root(cluster, &pod->object);

    return arena_printf(arena, "%s/%s", root->id.namespace,
                        root == &pod->object ? text_or(root->owner.name, root->id.name)
                                             : root->id.name);
}
