#include "core/model/owners.h"

#include "core/base/map.h"
#include "core/model/kueue/workload.h"
#include "core/model/workloads/pod_set.h"

#include <stdio.h>

/* Owner references can form a loop. */
enum { MOST_DEPTH = 8, LONGEST_NAME = 256 };

struct child {
    const struct object *object;
    const struct object *owner; /* NULL if that is not in the cluster */
};

typedef VEC(struct child) child_list;

/* Owner references never leave a namespace. */
struct namespace_owners {
    MAP(child_list) children;   /* by the name of their owner */
    MAP(object_list) workloads; /* by the name and by the UID of their job */
};

struct owner_index {
    struct arena *arena;
    const struct cluster *cluster;
    MAP(struct namespace_owners *) namespaces;
};

static const struct object *unless_replaced(const struct object *found,
                                            const struct owner *reference)
{
    return *found->uid && *reference->uid && !streq(found->uid, reference->uid) ? NULL : found;
}

const struct object *owner_resolve(const struct cluster *cluster, const char *namespace,
                                   const struct owner *reference)
{
    const char *dash = strrchr(reference->name, '-');
    const struct object *found;
    struct object_span others;
    char deployment[LONGEST_NAME];
    const struct kind *kind;

    if (!*reference->kind)
        return NULL;
    kind = kind_named(reference->api_version, reference->kind);
    if (kind && kind->cluster_wide)
        return NULL;
    if (kind && (found = cluster_find(cluster, kind_id_of(kind), namespace, reference->name)))
        return unless_replaced(found, reference);
    others = cluster_namesakes(cluster, KIND_OTHER, namespace, reference->name);
    vec_each(other, &others)
        if (kind_is((*other)->id.kind, reference->api_version, reference->kind))
            return unless_replaced(*other, reference);
    if (kind == kind_get(KIND_STATEFUL_SET))
        return cluster_find(cluster, KIND_NOTEBOOK, namespace, reference->name);
    if (kind != kind_get(KIND_REPLICA_SET) || !dash)
        return NULL;
    snprintf(deployment, sizeof(deployment), "%.*s", (int)(dash - reference->name),
             reference->name);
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

const struct object *owner_of(const struct cluster *cluster, const struct object *object)
{
    const struct object *parent = owner_resolve(cluster, object->id.namespace, &object->owner);
    const struct object *labelled = parent && !parent->unread ? NULL : by_label(cluster, object);

    return labelled ? labelled : parent;
}

const struct object *top_owner(const struct cluster *cluster, const struct object *object)
{
    const struct object *parent;

    for (int i = 0; i < MOST_DEPTH && (parent = owner_of(cluster, object)); i++)
        object = parent;
    return object;
}

bool is_owned_by(const struct cluster *cluster, const struct object *object,
                 const struct object *owner)
{
    for (int i = 0; object && i <= MOST_DEPTH; i++, object = owner_of(cluster, object))
        if (target_equal(object->id, owner->id))
            return true;
    return false;
}

const struct object *ended_job_above(const struct cluster *cluster, const struct object *object)
{
    /* Whatever Kueue admits is a job, even if we do not know its kind. */
    const struct object *admitted =
        object_is(object, KIND_WORKLOAD) ? owner_of(cluster, object) : NULL;

    for (int i = 0; object && i <= MOST_DEPTH; i++, object = owner_of(cluster, object))
        if ((workload_kind_get(object->id.kind)->runs_once || object == admitted) &&
            workload_has_ended(object->doc))
            return object;
    return NULL;
}

bool is_simulated_with_owner(const struct cluster *cluster, const struct object *object)
{
    struct arena scratch = { 0 };
    bool found = false;

    for (int i = 0; !found && i < MOST_DEPTH && (object = owner_of(cluster, object)); i++)
        found = kind_among(object->id.kind, KINDS_WITH_PODS) &&
                (!object->id.kind->extra_role || !pod_sets_gap(&scratch, cluster, object->doc));
    arena_release(&scratch);
    return found;
}

const char *pod_workload_label(struct arena *arena, const struct cluster *cluster,
                               const struct pod *pod)
{
    const struct object *root = top_owner(cluster, &pod->object);

    return arena_printf(arena, "%s/%s", root->id.namespace,
                        root == &pod->object ? text_or(root->owner.name, root->id.name)
                                             : root->id.name);
}

struct owner_index *owner_index_new(struct arena *arena, const struct cluster *cluster)
{
    struct owner_index *index = arena_new(arena, struct owner_index);

    *index = (struct owner_index){ arena, cluster };
    return index;
}

static void index_object(const struct owner_index *index, struct namespace_owners *owners,
                         const struct object *object)
{
    struct child child = { object, owner_of(index->cluster, object) };
    const char *name = child.owner ? child.owner->id.name : object->owner.name;
    child_list *children;

    if (!*name)
        return;
    children = map_put(index->arena, &owners->children, name);
    vec_push(index->arena, children, child);
}

static void index_workload(struct arena *arena, struct namespace_owners *owners,
                           const struct object *workload)
{
    const char *keys[] = { workload->owner.name, workload->owner.uid,
                           labels_value(&workload->labels, LABEL_JOB_UID) };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        object_list *workloads = *keys[i] ? map_put(arena, &owners->workloads, keys[i]) : NULL;

        if (workloads)
            vec_push(arena, workloads, workload);
    }
}

static const struct namespace_owners *owners_in(struct owner_index *index, const char *namespace)
{
    struct namespace_owners **known = map_get(&index->namespaces, namespace), *owners;

    if (known)
        return *known;
    owners = arena_new(index->arena, struct namespace_owners);
    namespace = arena_strdup(index->arena, namespace);
    *map_put(index->arena, &index->namespaces, namespace) = owners;
    /* Backwards, so that a job's Workload comes before its pods. */
    for (enum kind_id id = KIND_COUNT; id-- > 0;) {
        struct object_span objects;

        if (id == KIND_EVENT || kind_get(id)->cluster_wide)
            continue;
        objects = cluster_within(index->cluster, id, namespace);
        vec_each(object, &objects) {
            index_object(index, owners, *object);
            if (id == KIND_WORKLOAD)
                index_workload(index->arena, owners, *object);
        }
    }
    return owners;
}

/* These two may hold those of a namesake too. */

static child_list children_named(struct owner_index *index, const char *namespace, const char *name)
{
    const struct namespace_owners *owners = owners_in(index, namespace);
    const child_list *children = map_get(&owners->children, name);

    return children ? *children : (child_list){ 0 };
}

static object_list workloads_for(struct owner_index *index, const char *namespace, const char *job)
{
    const struct namespace_owners *owners = owners_in(index, namespace);
    const object_list *workloads = map_get(&owners->workloads, job);

    return workloads ? *workloads : (object_list){ 0 };
}

/* An object has one owner, so a loop of references can only lead back to the top. */
static void add_subtree(struct arena *arena, struct owner_index *index, struct tree_entry top,
                        owner_tree *tree)
{
    struct target id = top.object->id;
    child_list children = children_named(index, id.namespace, id.name);

    vec_push(arena, tree, top);
    vec_each(child, &children)
        if (child->owner && kind_equal(child->owner->id.kind, id.kind) && top.depth < MOST_DEPTH &&
            !target_equal(child->object->id, tree->items->object->id))
            add_subtree(arena, index, (struct tree_entry){ child->object, top.depth + 1 }, tree);
}

static int by_kind_and_name(const void *left, const void *right)
{
    const struct object *const *a = left, *const *b = right;
    int order = compare_int64(kind_id_of((*a)->id.kind), kind_id_of((*b)->id.kind));

    return order ? order : strcmp((*a)->id.name, (*b)->id.name);
}

owner_tree owned_tree(struct arena *arena, struct owner_index *index, const struct object *owner)
{
    owner_tree tree = { 0 };

    add_subtree(arena, index, (struct tree_entry){ owner }, &tree);
    return tree;
}

object_list owned_objects(struct arena *arena, struct owner_index *index,
                          const struct object *owner, kind_set kinds)
{
    owner_tree tree = owned_tree(arena, index, owner);
    object_list objects = { 0 };

    vec_each(entry, &tree)
        if (kind_among(entry->object->id.kind, kinds))
            vec_push(arena, &objects, entry->object);
    vec_sort(&objects, by_kind_and_name);
    return objects;
}

pod_list owned_pods(struct arena *arena, struct owner_index *index, const struct object *owner)
{
    object_list objects = owned_objects(arena, index, owner, KIND_BIT(KIND_POD));
    pod_list pods = { 0 };

    vec_each(object, &objects)
        vec_push(arena, &pods, as_pod(*object));
    return pods;
}

pod_list workload_pods(struct arena *arena, struct owner_index *index,
                       const struct object *workload)
{
    const struct object *job = owner_of(index->cluster, workload);
    child_list siblings = children_named(index, workload->id.namespace, workload->owner.name);
    pod_list pods = { 0 };

    if (job)
        return owned_pods(arena, index, job);
    vec_each(sibling, &siblings)
        if (object_is(sibling->object, KIND_POD) &&
            streq(sibling->object->owner.kind, workload->owner.kind))
            vec_push(arena, &pods, as_pod(sibling->object));
    return pods;
}

pod_list pods_of_workload(struct arena *arena, struct owner_index *index,
                          const struct object *object)
{
    return (object_is(object, KIND_WORKLOAD) ? workload_pods : owned_pods)(arena, index, object);
}

/* Manifests have no UIDs, so there the name must do. */
static bool was_made_for(const struct object *workload, const json_t *job)
{
    const char *uid = doc_text(job, "metadata.uid");
    const char *owner =
        text_or(workload->owner.uid, labels_value(&workload->labels, LABEL_JOB_UID));

    if (*uid && *owner)
        return streq(uid, owner);
    return streq(workload->owner.kind, doc_text(job, "kind")) &&
           streq(workload->owner.name, doc_text(job, "metadata.name"));
}

const struct object *workload_of_job(struct owner_index *index, const json_t *job)
{
    static const char *const keys[] = { "metadata.name", "metadata.uid" };
    const struct object *found = NULL;

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        object_list workloads =
            workloads_for(index, doc_text(job, "metadata.namespace"), doc_text(job, keys[i]));

        vec_each(workload, &workloads)
            if (was_made_for(*workload, job) && (!found || (*workload)->created >= found->created))
                found = *workload;
    }
    return found;
}

/* A Notebook's Workload belongs to its StatefulSet or its pod. */
const struct object *workload_below(struct owner_index *index, const struct object *job)
{
    struct arena scratch = { 0 };
    object_list workloads = owned_objects(&scratch, index, job, KIND_BIT(KIND_WORKLOAD));
    object_list labelled = workloads_for(index, job->id.namespace, job->uid);
    const struct object *found = NULL;

    vec_each(workload, &labelled)
        if (streq(job->uid, labels_value(&(*workload)->labels, LABEL_JOB_UID)))
            vec_push(&scratch, &workloads, *workload);
    /* Its owner is not known, and may be what Kueue admits. */
    if (*job->owner.kind && !owner_of(index->cluster, job)) {
        object_list beside = workloads_for(index, job->id.namespace, job->owner.name);

        vec_each(workload, &beside)
            if (streq((*workload)->owner.kind, job->owner.kind) &&
                streq((*workload)->owner.uid, job->owner.uid))
                vec_push(&scratch, &workloads, *workload);
    }
    vec_each(workload, &workloads)
        if (!found || as_workload(*workload)->state < as_workload(found)->state)
            found = *workload;
    arena_release(&scratch);
    return found;
}

static void add_queues(struct arena *arena, const struct cluster *cluster,
                       const struct tree_entry *entry, owner_tree *tree)
{
    const struct object *workload = entry->object, *shared;
    const struct object *local = cluster_find(cluster, KIND_LOCAL_QUEUE, workload->id.namespace,
                                              as_workload(workload)->local_queue);

    if (!local)
        return;
    vec_push(arena, tree, ((struct tree_entry){ local, entry->depth + 1 }));
    shared =
        cluster_find(cluster, KIND_CLUSTER_QUEUE, "", doc_text(local->doc, "spec.clusterQueue"));
    if (shared)
        vec_push(arena, tree, ((struct tree_entry){ shared, entry->depth + 2 }));
}

owner_tree owner_tree_of(struct arena *arena, struct owner_index *index,
                         const struct object *object)
{
    owner_tree owned = owned_tree(arena, index, top_owner(index->cluster, object)), tree = { 0 };

    vec_each(entry, &owned) {
        if (entry->depth > 0 && !kind_among(entry->object->id.kind, KINDS_WORKLOAD))
            continue;
        vec_push(arena, &tree, *entry);
        if (object_is(entry->object, KIND_WORKLOAD))
            add_queues(arena, index->cluster, entry, &tree);
    }
    return tree;
}
