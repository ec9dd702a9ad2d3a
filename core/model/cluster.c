#include "core/model/cluster.h"

#include "core/model/gpu/metrics.h"

#include <stdlib.h>

void object_set_add(struct object_set *set, struct object *object)
{
    if (set->count == set->capacity) {
        set->capacity = max_size(16, 2 * set->capacity);
        set->items = xrealloc(set->items, set->capacity * sizeof(*set->items));
    }
    set->items[set->count++] = object;
}

void object_set_release(struct object_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        object_release(set->items[i]);
    free(set->items);
    *set = (struct object_set){ 0 };
}

static struct shared_set *shared_retain(struct shared_set *shared)
{
    if (shared)
        shared->references++;
    return shared;
}

static void shared_release(struct shared_set *shared)
{
    if (!shared || --shared->references > 0)
        return;
    object_set_release(&shared->objects);
    free(shared);
}

/* Takes over the objects, and empties the set. */
static struct shared_set *shared_new(struct object_set *objects)
{
    struct shared_set *shared = xcalloc(1, sizeof(*shared));

    *shared = (struct shared_set){ *objects, 1 };
    *objects = (struct object_set){ 0 };
    return shared;
}

static void add_each(struct object_set *set, const struct shared_set *shared)
{
    for (size_t i = 0; shared && i < shared->objects.count; i++)
        object_set_add(set, object_retain(shared->objects.items[i]));
}

/* The objects of a kind, copied first if another cluster shares them. */
static struct object_set *own_objects(struct cluster *cluster, enum kind_id id)
{
    struct shared_set **shared = &cluster->stores[id].shared;

    if (!*shared || (*shared)->references > 1) {
        struct object_set copy = { 0 };

        add_each(&copy, *shared);
        shared_release(*shared);
        *shared = shared_new(&copy);
    }
    return &(*shared)->objects;
}

static void replace_objects(struct cluster *cluster, enum kind_id id, struct shared_set *shared)
{
    if (cluster->is_fork)
        add_each(&cluster->removed, cluster->stores[id].shared);
    shared_release(cluster->stores[id].shared);
    cluster->stores[id].shared = shared;
}

static void drop_object(struct cluster *cluster, struct object *object)
{
    if (cluster->is_fork)
        object_set_add(&cluster->removed, object);
    else
        object_release(object);
}

void cluster_release(struct cluster *cluster)
{
    for (struct kind_store *store = cluster->stores; store < cluster->stores + KIND_COUNT;
         store++) {
        shared_release(store->shared);
        free(store->reason);
    }
    object_set_release(&cluster->removed);
    metrics_release(cluster->metrics);
    *cluster = (struct cluster){ .generation = cluster->generation + 1,
                                 .scheduler_config = cluster->scheduler_config };
}

static void release_fork(void *cluster)
{
    cluster_release(cluster);
}

static void share_kind(struct cluster *fork, const struct cluster *cluster, enum kind_id id)
{
    const struct kind_store *from = &cluster->stores[id];
    struct kind_store *to = &fork->stores[id];

    replace_objects(fork, id, shared_retain(from->shared));
    to->coverage = from->coverage;
    to->cause = from->cause;
    to->version = from->version;
    xreplace(&to->reason, from->reason);
}

struct cluster *cluster_fork(struct arena *arena, const struct cluster *cluster)
{
    struct cluster *fork = arena_new(arena, struct cluster);

    fork->generation = cluster->generation;
    fork->device_admission = cluster->device_admission;
    fork->recorded = cluster->recorded;
    fork->metrics = metrics_retain(cluster->metrics);
    fork->scheduler_config = cluster->scheduler_config;
    fork->is_fork = true;
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        share_kind(fork, cluster, id);
    arena_defer(arena, release_fork, fork);
    return fork;
}

void cluster_set_metrics(struct cluster *cluster, struct gpu_metrics *metrics)
{
    metrics_retain(metrics);
    metrics_release(cluster->metrics);
    cluster->metrics = metrics;
    cluster->generation++;
}

void cluster_adopt_loaded(struct cluster *fork, const struct cluster *cluster)
{
    if (!fork->metrics)
        fork->metrics = metrics_retain(cluster->metrics);
    fork->device_admission = cluster->device_admission;
    fork->recorded = cluster->recorded;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (fork->stores[id].coverage == COVERAGE_UNLOADED &&
            cluster->stores[id].coverage != COVERAGE_UNLOADED) {
            share_kind(fork, cluster, id);
            fork->generation++;
        }
    }
}

static int compare_names(const struct object *object, const char *namespace, const char *name)
{
    int order = strcmp(object->id.namespace, namespace);

    return order ? order : strcmp(object->id.name, name);
}

/* Only among KIND_OTHER can two objects of one name differ. */
static int compare_targets(struct target a, struct target b)
{
    int order = strcmp(a.namespace, b.namespace);

    order = order ? order : strcmp(a.name, b.name);
    order = order ? order : strcmp(a.kind->name, b.kind->name);
    return order ? order : strcmp(a.kind->group, b.kind->group);
}

struct arrival {
    struct object *object;
    size_t order;
};

static int compare_arrivals(const void *left, const void *right)
{
    const struct arrival *a = left, *b = right;
    int order = compare_targets(a->object->id, b->object->id);

    return order ? order : compare_int64((int64_t)a->order, (int64_t)b->order);
}

static void sort_and_drop_repeats(struct object_set *set)
{
    struct arrival *arrivals = xcalloc(set->count, sizeof(*arrivals));
    size_t count = set->count;

    for (size_t i = 0; i < count; i++)
        arrivals[i] = (struct arrival){ set->items[i], i };
    qsort(arrivals, count, sizeof(*arrivals), compare_arrivals);
    set->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && target_equal(arrivals[i].object->id, arrivals[i + 1].object->id))
            object_release(arrivals[i].object);
        else
            set->items[set->count++] = arrivals[i].object;
    }
    free(arrivals);
}

static bool is_strictly_sorted(const struct object_set *set)
{
    for (size_t i = 1; i < set->count; i++)
        if (compare_targets(set->items[i - 1]->id, set->items[i]->id) >= 0)
            return false;
    return true;
}

void cluster_fill(struct cluster *cluster, enum kind_id id, struct object_set *objects)
{
    /* A server's lists mostly are, and sorting 30,000 pods would hold up a key. */
    if (!is_strictly_sorted(objects))
        sort_and_drop_repeats(objects);
    replace_objects(cluster, id, shared_new(objects));
    cluster->generation++;
}

void cluster_cover(struct cluster *cluster, enum kind_id id, enum coverage coverage,
                   const struct error *why)
{
    struct kind_store *store = &cluster->stores[id];

    store->coverage = coverage;
    store->cause = why ? why->code : ERROR_NONE;
    xreplace(&store->reason, why ? why->message : NULL);
    cluster->generation++;
}

size_t cluster_position(const struct cluster *cluster, enum kind_id id, const char *namespace,
                        const char *name)
{
    const struct object *const *items = cluster_items(cluster, id);
    size_t low = 0, high = cluster_count(cluster, id);

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_names(items[middle], namespace, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct object *cluster_find(const struct cluster *cluster, enum kind_id id,
                                  const char *namespace, const char *name)
{
    struct object_span all = cluster_span(cluster, id);
    size_t at = cluster_position(cluster, id, namespace, name);

    return at < all.count && compare_names(all.items[at], namespace, name) == 0 ? all.items[at]
                                                                                : NULL;
}

struct object_span cluster_namesakes(const struct cluster *cluster, enum kind_id id,
                                     const char *namespace, const char *name)
{
    size_t first = cluster_position(cluster, id, namespace, name), end = first;

    while (end < cluster_count(cluster, id) &&
           compare_names(cluster_items(cluster, id)[end], namespace, name) == 0)
        end++;
    return (struct object_span){ cluster_items(cluster, id) + first, end - first };
}

/* Where the object is, or would be. */
static size_t target_position(const struct cluster *cluster, struct target target)
{
    enum kind_id id = kind_id_of(target.kind);
    size_t at = cluster_position(cluster, id, target.namespace, target.name);

    while (at < cluster_count(cluster, id) &&
           compare_targets(cluster_items(cluster, id)[at]->id, target) < 0)
        at++;
    return at;
}

const struct object *cluster_get(const struct cluster *cluster, struct target target)
{
    struct object_span namesakes = { 0 };

    if (target.kind)
        namesakes =
            cluster_namesakes(cluster, kind_id_of(target.kind), target.namespace, target.name);
    vec_each(object, &namesakes)
        if (kind_equal((*object)->id.kind, target.kind))
            return *object;
    return NULL;
}

struct object_span cluster_within(const struct cluster *cluster, enum kind_id id,
                                  const char *namespace)
{
    /* Names are UTF-8, in which that byte never occurs. */
    size_t first = cluster_position(cluster, id, namespace, ""),
           end = cluster_position(cluster, id, namespace, "\xff");

    return (struct object_span){ cluster_items(cluster, id) + first, end - first };
}

string_list cluster_names(struct arena *arena, const struct cluster *cluster, enum kind_id id)
{
    string_list names = { 0 };

    cluster_each(object, cluster, id)
        vec_push(arena, &names, object->id.name);
    return names;
}

bool cluster_has_namespace(const struct cluster *cluster, const char *namespace)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (cluster_within(cluster, id, namespace).count > 0)
            return true;
    return cluster_find(cluster, KIND_NAMESPACE, "", namespace) != NULL;
}

bool is_system_namespace(const char *name)
{
    return starts_with(name, "kube-") || starts_with(name, "openshift-") ||
           streq(name, "openshift");
}

label_map namespace_labels(struct arena *arena, const struct cluster *cluster, const char *name)
{
    const struct object *namespace = cluster_find(cluster, KIND_NAMESPACE, "", name);
    label_map labels =
        labels_decode(arena, namespace ? doc_at(namespace->doc, "metadata.labels") : NULL);

    labels_set(arena, &labels,
               (struct label){ "kubernetes.io/metadata.name", arena_strdup(arena, name) });
    return labels;
}

void cluster_put(struct cluster *cluster, struct object *object)
{
    enum kind_id id = kind_id_of(object->id.kind);
    struct object_set *set = own_objects(cluster, id);
    size_t at = target_position(cluster, object->id);

    if (at < set->count && target_equal(set->items[at]->id, object->id)) {
        drop_object(cluster, set->items[at]);
    } else {
        object_set_add(set, object);
        memmove(set->items + at + 1, set->items + at, (set->count - 1 - at) * sizeof(*set->items));
    }
    set->items[at] = object;
    cluster->generation++;
}

void cluster_remove(struct cluster *cluster, struct target target)
{
    enum kind_id id = kind_id_of(target.kind);
    size_t at = target_position(cluster, target);
    struct object_set *set;

    if (!cluster_get(cluster, target))
        return;
    set = own_objects(cluster, id);
    if (at >= set->count)
        return;
    drop_object(cluster, set->items[at]);
    memmove(set->items + at, set->items + at + 1, (--set->count - at) * sizeof(*set->items));
    cluster->generation++;
}

static bool fail_with_reason(const struct cluster *cluster, enum kind_id id, struct error *err)
{
    const struct kind_store *store = &cluster->stores[id];

    if (!store->reason)
        return fail(err, ERROR_CONNECTION, "%s have not been read yet", kind_get(id)->plural);
    return fail(err, store->cause, "%s", store->reason);
}

/* KIND_COUNT if all are known. */
static enum kind_id first_unknown(const struct cluster *cluster, kind_set kinds)
{
    enum kind_id id = 0;

    while (id < KIND_COUNT &&
           (!(kinds & KIND_BIT(id)) || cluster->stores[id].coverage == COVERAGE_COMPLETE ||
            !cluster_serves(cluster, id)))
        id++;
    return id;
}

bool cluster_has_loaded(const struct cluster *cluster, kind_set kinds)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if ((kinds & KIND_BIT(id)) && cluster->stores[id].coverage == COVERAGE_UNLOADED)
            return false;
    return true;
}

bool cluster_knows(const struct cluster *cluster, kind_set kinds)
{
    return first_unknown(cluster, kinds) == KIND_COUNT;
}

kind_set cluster_unknown(const struct cluster *cluster, kind_set kinds)
{
    kind_set unknown = 0;

    for (enum kind_id id; (id = first_unknown(cluster, kinds & ~unknown)) != KIND_COUNT;)
        unknown |= KIND_BIT(id);
    return unknown;
}

bool cluster_require(const struct cluster *cluster, kind_set kinds, struct error *err)
{
    return cluster_knows(cluster, kinds) ||
           fail_with_reason(cluster, first_unknown(cluster, kinds), err);
}

bool cluster_require_any(const struct cluster *cluster, kind_set kinds, struct error *err)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if ((kinds & KIND_BIT(id)) && cluster_has_read(cluster, id))
            return true;
    return cluster_require(cluster, kinds, err) &&
           fail_with_reason(cluster, kind_first(kinds), err);
}

const char *cluster_api_version(struct arena *arena, const struct cluster *cluster, enum kind_id id)
{
    return kind_api_version(arena, kind_get(id),
                            text_or(cluster->stores[id].version, kind_get(id)->versions[0]));
}
